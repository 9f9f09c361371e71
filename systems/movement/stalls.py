"""Finds ents that right of way has not got moving, and solves their knot or reports that they are blocked."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ...components.battle.siege import Fighter
from ...components.motion import FAR, Act, Destination, Intent, Mover, Position, Route, Trouble, revise
from ...components.tilemap import NOWHERE, Grid, TileMap, is_open
from ...ecs import Entity, Phase, World, field, kernel, resource, system
from ...ecs.fields import NO_ENTITY, Array
from ..navigation.detours import avoid
from ..navigation.guides import remaining_from
from ..navigation.route_guides import current_navigation
from ..perception.vision import scenery_of
from ..terrain.geometry import neighbour, steps_from, ways_from
from .bodies import NOBODY, Bodies, bodies_by_tile, bodies_of, body, gives_way_to
from .joint_search import Puzzle, solve

STALLED_AFTER = 10
TICKS_FOR_A_STEP_BACK = 3
"""An ent that was pushed back gets this much longer for each step, to go there and back in traffic."""
CHECK_EVERY = 5
MOST_ENTS = 4
MOST_TILES = 48
CROWD_GRACE = 40
"""A knot of more ents than the joint search takes gets this much longer to come loose before it counts as blocked."""


@dataclass(slots=True)
class Manoeuvre:
    """Steps as (ent, from, to), which work if they are taken in this order."""

    steps: list[tuple[Entity, int, int]]
    goals: dict[Entity, object]
    hindered: int = 0


@resource
class Manoeuvres:
    running: list[Manoeuvre] = field(factory=list)


def _stall_limit(setback: Any) -> Any:
    return STALLED_AFTER + TICKS_FOR_A_STEP_BACK * setback


@system(Phase.PLAN, after="avoidance", needs=(Mover, TileMap))
def untangling(world: World) -> None:
    """Solve stalls by a joint search, or report them as blocked."""
    manoeuvres = world.resource(Manoeuvres)
    if world.tick % CHECK_EVERY == 0:
        _reconsider_ways(world)
    if world.tick % CHECK_EVERY == 0 and (world.table(Route)["stalled"] >= STALLED_AFTER).any():
        taken = {entity for each in manoeuvres.running for entity in each.goals}
        for knot in _knots(world):
            if taken.isdisjoint(knot) and (manoeuvre := _untangle(world, knot)):
                manoeuvres.running.append(manoeuvre)
    if manoeuvres.running:
        manoeuvres.running = [each for each in manoeuvres.running if _carry_on(world, each)]


def _knots(world: World) -> list[list[Entity]]:
    """Groups of ents close to each other, of whom some have stalled and none is getting anywhere."""
    bodies = bodies_of(world)
    count = bodies.rows.shape[1]
    groups, queue = np.zeros(count, np.int32), np.empty(count, np.int32)
    stalled = (bodies.routes["stalled"] >= _stall_limit(bodies.routes["setback"]))[bodies.rows[3]]
    _find_knots(scenery_of(world).grid, bodies, stalled, bodies_by_tile(world, bodies), groups, queue)
    queueing = bodies.rows[3, (groups <= 0) & (bodies.routes["trouble"][bodies.rows[3]] == Trouble.BLOCKED.value)]
    bodies.routes["trouble"][queueing] = Trouble.NONE
    entities = bodies.positions["entity"][bodies.rows[0]]
    return [entities[groups == group].tolist() for group in np.unique(groups[groups > 0])]


@kernel(allocates=False)
def _find_knots(grid: Grid, bodies: Bodies, stalled: Array, by_tile: Array, groups: Array, queue: Array) -> None:
    """Number each knot from 1 in `groups`. A group in which anyone is getting on is a queue, and gets -1."""
    for first in range(len(groups)):
        if groups[first] or not stalled[first]:
            continue
        groups[first], queue[0], head, tail = first + 1, first, 0, 1
        anyone_gets_on = a_walker_gets_on = a_walker_waits = False
        while head < tail:
            position, _, _, route = body(bodies, queue[head])
            gets_on = 0 < route.remaining < FAR and not stalled[queue[head]]
            anyone_gets_on |= gets_on
            a_walker_gets_on |= gets_on and route.walking
            a_walker_waits |= stalled[queue[head]] and route.walking
            head += 1
            for way in range(ways_from(grid, position.tile)):
                beside = neighbour(grid, position.tile, way)
                for onward in range(-1, ways_from(grid, beside) if is_open(grid.tiles[beside]) else 0):
                    other = by_tile[beside if onward < 0 else neighbour(grid, beside, onward)]
                    if other != NOBODY and not groups[other]:
                        groups[other], queue[tail] = first + 1, other
                        tail += 1
        # Ents that are only pushed off their spots and step back are no sign that a walker's turn will come.
        is_queue = a_walker_gets_on if a_walker_waits else anyone_gets_on
        for member in range(tail if is_queue else 0):
            groups[queue[member]] = -1


def _can_take_part(world: World, entity: Entity, leader: Entity) -> bool:
    is_willing = gives_way_to(world, entity, leader) or world.get(entity, Route).backs_off
    return entity == leader or (is_willing and world.get(entity, Intent).action <= Act.MOVE)


def _one_side_backs_off(world: World, knot: list[Entity], leader: Entity) -> bool:
    """Walkers of opposed teams are never pushed, so those who have waited less give way of their own will.

    If that is not enough, the others do too. Soldiers hold their ground.
    """
    walkers = [each for each in knot if world.get(each, Route).walking and not world.has(each, Fighter)]
    teams = {each: world.get(each, Mover).team for each in walkers if world.get(each, Mover).team}
    firm = [each for each in teams if world.get(each, Mover).yields and not world.get(each, Route).backs_off]
    if not firm or {world.get(each, Mover).team for each in knot} <= {0, *(teams[each] for each in firm[:1])}:
        return False
    route = world.get(leader, Route)
    opposed = [each for each in firm if teams[each] != world.get(leader, Mover).team]
    if not opposed and route.stalled < _stall_limit(route.setback) + STALLED_AFTER:
        return False
    for each in opposed or firm:
        route = world.get(each, Route)
        route.backs_off, route.urgency = True, route.urgency % 1
    return True


def _untangle(world: World, knot: list[Entity]) -> Manoeuvre | None:
    routes = {entity: world.get(entity, Route) for entity in knot}
    stalled = [entity for entity, route in routes.items() if route.stalled >= _stall_limit(route.setback)]
    stalled.sort(key=lambda entity: (not routes[entity].walking, -routes[entity].urgency))
    leader = stalled[world.tick // CHECK_EVERY % len(stalled) if len(knot) > MOST_ENTS else 0]
    if _one_side_backs_off(world, knot, stalled[0]):
        return None
    puzzle, members = _puzzle(world, leader)
    steps = solve(puzzle, displace_resting=False)
    if not steps and routes[leader].walking and any(puzzle.resting):
        steps = solve(puzzle, displace_resting=True)
    if steps:
        for route in (routes[entity] for entity in stalled):
            hopeless = route.walking and route.stalled >= _stall_limit(route.setback) + 2 * CROWD_GRACE
            route.trouble = Trouble.BLOCKED if hopeless else Trouble.NONE
        goals: dict[Entity, object] = {entity: world.get(entity, Destination).goal for entity in members}
        return Manoeuvre([(members[index], start, end) for index, start, end in steps], goals)
    if not any(_go_another_way(world, entity, knot) for entity in reversed(stalled[:MOST_ENTS])):
        for entity in stalled:
            if len(knot) <= MOST_ENTS or routes[entity].stalled >= _stall_limit(routes[entity].setback) + CROWD_GRACE:
                routes[entity].trouble = Trouble.BLOCKED
    return None


def _puzzle(world: World, leader: Entity) -> tuple[Puzzle, list[Entity]]:
    """The tiles round the leader and the nearest ents on them. Those that cannot take part are walls."""
    tilemap = world.resource(TileMap)
    members, tiles, grid = [leader], [world.get(leader, Position).tile], scenery_of(world).grid
    for tile in tiles:
        for beside in steps_from(grid, tile, world.get(leader, Mover).costs):
            if beside in tiles or len(tiles) >= MOST_TILES:
                continue
            if (other := int(tilemap.occupant[beside])) != NO_ENTITY:
                if len(members) == MOST_ENTS or not _can_take_part(world, other, leader):
                    continue
                members.append(other)
            tiles.append(beside)
    nav, routes = (
        current_navigation(world),
        [world.get(entity, Route) for entity in members],
    )
    costs = {each.tobytes(): each for each in (world.get(entity, Mover).costs for entity in members)}
    steps = {
        key: {tile: [each for each in steps_from(grid, tile, own) if each in tiles] for tile in tiles}
        for key, own in costs.items()
    }
    puzzle = Puzzle(
        steps=[steps[world.get(entity, Mover).costs.tobytes()] for entity in members],
        unit=tilemap.unit,
        starts=tuple(world.get(entity, Position).tile for entity in members),
        remaining=[{tile: remaining_from(nav, route.guide, tile) for tile in tiles} for route in routes],
        resting=[not route.walking for route in routes],
        to_beat=routes[0].best,
    )
    return puzzle, members


def _go_another_way(world: World, entity: Entity, knot: list[Entity]) -> bool:
    """Treat the tiles of the others as shut, if that leaves the ent a route."""
    tilemap, before = world.resource(TileMap), world.get(entity, Destination).avoided
    here = world.get(entity, Position).tile
    ahead = [*tilemap.neighbours(here), *(end for end, span in tilemap.ends(here) if span > 0)]
    in_the_way = [tile for tile in ahead if tilemap.occupant[tile] in knot and tile not in before]
    return bool(in_the_way) and avoid(world, entity, in_the_way)


def _reconsider_ways(world: World) -> None:
    """An ent that is left with no route goes back to the ways that it gave up because of other ents."""
    routes, tiles = world.table(Route), world.resource(TileMap).tiles
    for entity in routes["entity"][routes["trouble"] == Trouble.NO_ROUTE.value].tolist():
        destination = world.get(entity, Destination)
        if (obstructed := [tile for tile in destination.avoided if not is_open(tiles[tile])]) != destination.avoided:
            destination.avoided = obstructed
            revise(world, entity)


def _carry_on(world: World, manoeuvre: Manoeuvre) -> bool:
    """Write the intents for this tick. False once it is over, or something has got in its way."""
    tiles = {}
    for entity, goal in manoeuvre.goals.items():
        position = world.try_get(entity, Position)
        if position is None or world.get(entity, Destination).goal != goal:
            return False
        tiles[entity] = position.tile
    left: list[tuple[Entity, int, int]] = []
    for entity, start, end in manoeuvre.steps:
        if tiles[entity] != end or any(entity == earlier[0] for earlier in left):
            left.append((entity, start, end))
    manoeuvre.hindered = 0 if len(left) < len(manoeuvre.steps) else manoeuvre.hindered + 1
    manoeuvre.steps = left
    if not left or manoeuvre.hindered > STALLED_AFTER:
        return False

    targets = dict.fromkeys(tiles, NOWHERE)
    waiting: set[Entity] = set()
    reserved: set[int] = set()
    for entity, start, end in left:  # a step can be taken early if no earlier one involves its ent or its tile
        if entity not in waiting and end not in reserved and tiles[entity] == start:
            targets[entity] = end
        waiting.add(entity)
        reserved |= {start, end}
    for entity, target in targets.items():
        intent = world.get(entity, Intent)
        intent.action, intent.tile = Act.MOVE if target else Act.WAIT, target
        intent.firm = intent.routed = True
    return True
