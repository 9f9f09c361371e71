"""Finds ents that right of way has not got moving, and solves their knot or reports that they are blocked."""

from contextlib import suppress
from functools import partial
from itertools import compress
from typing import Any

import numpy as np

from ...components.battle.siege import Fighter
from ...components.motion import FAR, Destination, Mover, Position, Route, Trouble, revise
from ...components.tilemap import NOWHERE, Grid, TileMap, is_open
from ...ecs import Entity, Phase, World, kernel, system
from ...ecs.fields import NO_ENTITY, Array
from ..navigation.detours import avoid
from ..navigation.guides import remaining_from
from ..navigation.route_guides import current_navigation
from ..perception.vision import scenery_of
from ..terrain.geometry import neighbour, steps_from, ways_from
from .bodies import NOBODY, Bodies, bodies_by_tile, bodies_of, body
from .joint_search import MOST_STATES, Puzzle, solve
from .manoeuvres import Manoeuvre, Manoeuvres, carry_on
from .passing import Budget, RanOut
from .unjamming import can_take_part, is_plainly_hopeless, lead_through

STALLED_AFTER = 10
TICKS_FOR_A_STEP_BACK = 3
"""An ent that was pushed back gets this much longer for each step, to go there and back in traffic."""
RESTLESS_AFTER = 40
"""Ents at rest that keep pushing each other off their spots have stalled too, though each gets back now and then."""
QUEUEING_IN_LANES = 100
CHECK_EVERY = 5
BUDGET = 100_000
"""For all the plans of one tick that lead ents through a crowd: the tiles looked at, and the steps tried."""
NO_SOLUTION, SEARCH_RAN_OUT = "no_solution", "search_ran_out"
MOST_ENTS = 4
MOST_TILES = 48
CROWD_GRACE = 40
"""A knot of more ents than the joint search takes gets this much longer to come loose before it counts as blocked."""


def _are_stalled(routes: Array) -> Array:
    is_restless = (routes["restless"] >= RESTLESS_AFTER) & (routes["remaining"] > 0) & (routes["spot"] != NOWHERE)
    return (routes["stalled"] >= _stall_limit(routes["setback"]) + QUEUEING_IN_LANES * routes["in_lanes"]) | is_restless  # type: ignore[no-any-return]


def _stall_limit(setback: Any) -> Any:
    return STALLED_AFTER + TICKS_FOR_A_STEP_BACK * setback


@system(Phase.PLAN, after="avoidance", needs=(Mover, TileMap))
def untangling(world: World) -> None:
    """Solve stalls by a joint search, or report them as blocked."""
    manoeuvres = world.resource(Manoeuvres)
    if world.tick % CHECK_EVERY == 0:
        _reconsider_ways(world)
    if world.tick % CHECK_EVERY == 0 and _are_stalled(world.table(Route)).any():
        knots, budget = _knots(world), Budget(BUDGET)
        first = world.tick // CHECK_EVERY % max(len(knots), 1)  # they take turns at the budget
        for knot in knots[first:] + knots[:first]:
            if any(not each.goals.keys().isdisjoint(knot) for each in manoeuvres.running if each.is_cordoned):
                for entity in knot:
                    _set_blocked(world, entity, "")
            is_taken = any(not each.goals.keys().isdisjoint(knot) for each in manoeuvres.running)
            if not is_taken and budget.left > 0 and (manoeuvre := _untangle(world, knot, budget)):
                manoeuvres.running.append(manoeuvre)
    if manoeuvres.running:
        manoeuvres.running = [each for each in manoeuvres.running if carry_on(world, each)]


def _knots(world: World) -> list[list[Entity]]:
    """Groups of ents close to each other, of whom some have stalled and none is getting anywhere."""
    bodies = bodies_of(world)
    count = bodies.rows.shape[1]
    groups, queue = np.zeros(count, np.int32), np.empty(count, np.int32)
    stalled = _are_stalled(bodies.routes)[bodies.rows[3]]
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
            a_walker_waits |= stalled[queue[head]] and (route.walking or route.restless >= RESTLESS_AFTER)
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


def _untangle(world: World, knot: list[Entity], budget: Budget) -> Manoeuvre | None:
    """A joint search finds the shortest way out for a few. Leading them through one by one serves for any number."""
    routes, table = {entity: world.get(entity, Route) for entity in knot}, world.table(Route)
    stalled = list(compress(knot, _are_stalled(table[table["entity"].searchsorted(knot)])))
    stalled.sort(key=lambda entity: (not routes[entity].walking, -routes[entity].urgency))
    leaders = [entity for entity in stalled if routes[entity].walking] or stalled
    leader = leaders[world.tick // CHECK_EVERY % len(leaders) if len(knot) > MOST_ENTS else 0]
    if _one_side_backs_off(world, knot, stalled[0]):
        return None
    is_small = len(knot) <= MOST_ENTS
    if not (is_small or routes[leader].restless >= RESTLESS_AFTER or _is_overdue(routes[leader], CROWD_GRACE)):
        return None
    away = [each for each in dict.fromkeys((leader, *stalled, *knot)) if 0 < routes[each].remaining < FAR]
    attempts = [partial(_joint_manoeuvre, world, leader), partial(lead_through, world, away or [leader], budget)]
    is_simple = is_small and routes[leader].walking and not _is_overdue(routes[leader], CROWD_GRACE)
    for attempt in attempts if is_simple else reversed(attempts):
        if manoeuvre := attempt():
            for entity in stalled:
                is_hopeless = not manoeuvre.is_cordoned and _is_overdue(routes[entity], 2 * CROWD_GRACE)
                _set_blocked(world, entity, SEARCH_RAN_OUT if is_hopeless and routes[entity].walking else "")
            return manoeuvre
    # A detour counts as getting on, and in a crowd someone could always find another.
    is_past_detours = not is_small and any(_is_overdue(routes[each], 3 * CROWD_GRACE) for each in stalled)
    for entity in knot if is_past_detours else ():
        _drop_detours(world, entity)
    if any(each.is_cordoned for each in world.resource(Manoeuvres).running):  # which may be what is in the way
        for entity in stalled:
            _set_blocked(world, entity, "")
    elif is_past_detours or not any(_go_another_way(world, entity, knot) for entity in reversed(stalled[:MOST_ENTS])):
        for entity in stalled:
            if len(knot) <= MOST_ENTS or _is_overdue(routes[entity], CROWD_GRACE):
                is_known = routes[entity].trouble == Trouble.BLOCKED and entity != leader
                why = world.get(entity, Destination).why_blocked if is_known else _why_blocked(world, entity, budget)
                _set_blocked(world, entity, why or SEARCH_RAN_OUT)
    return None


def _is_overdue(route: Route, ticks: int) -> bool:
    return bool(route.stalled >= _stall_limit(route.setback) + ticks)


def _set_blocked(world: World, entity: Entity, why: str) -> None:
    world.get(entity, Route).trouble = Trouble.BLOCKED if why else Trouble.NONE
    world.get(entity, Destination).why_blocked = why


def _why_blocked(world: World, entity: Entity, budget: Budget) -> str:
    with suppress(RanOut):
        if is_plainly_hopeless(world, entity, budget):
            return NO_SOLUTION
        budget.spend(MOST_STATES)
        puzzle, _, is_whole = _puzzle(world, entity, most_ents=MOST_TILES)
        if is_whole and solve(puzzle, displace_resting=False) == []:
            return NO_SOLUTION
    return SEARCH_RAN_OUT


def _joint_manoeuvre(world: World, leader: Entity) -> Manoeuvre | None:
    puzzle, members, _ = _puzzle(world, leader, most_ents=MOST_ENTS)
    steps = solve(puzzle, displace_resting=False)
    if not steps and world.get(leader, Route).walking and any(puzzle.resting):
        steps = solve(puzzle, displace_resting=True)
    goals: dict[Entity, object] = {entity: world.get(entity, Destination).goal for entity in members}
    return Manoeuvre([(members[index], start, end) for index, start, end in steps], goals) if steps else None


def _puzzle(world: World, leader: Entity, *, most_ents: int) -> tuple[Puzzle, list[Entity], bool]:
    """The tiles round the leader, the nearest ents on them, and whether that is all. Any other ents are walls."""
    tilemap = world.resource(TileMap)
    members, tiles, grid = [leader], [world.get(leader, Position).tile], scenery_of(world).grid
    for tile in tiles:
        for beside in steps_from(grid, tile, world.get(leader, Mover).costs):
            if beside in tiles or len(tiles) >= MOST_TILES:
                continue
            if (other := int(tilemap.occupant[beside])) != NO_ENTITY:
                if len(members) == most_ents or not can_take_part(world, other, leader):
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
    return puzzle, members, len(tiles) < MOST_TILES and len(members) < most_ents


def _go_another_way(world: World, entity: Entity, knot: list[Entity]) -> bool:
    """Treat the tiles of the others as shut, if that leaves the ent a route."""
    tilemap, before = world.resource(TileMap), world.get(entity, Destination).avoided
    here = world.get(entity, Position).tile
    ahead = [*tilemap.neighbours(here), *(end for end, span in tilemap.ends(here) if span > 0)]
    in_the_way = [tile for tile in ahead if tilemap.occupant[tile] in knot and tile not in before]
    return bool(in_the_way) and avoid(world, entity, in_the_way)


def _reconsider_ways(world: World) -> None:
    """An ent that is left with no route goes back to the ways that it gave up because of other ents."""
    routes = world.table(Route)
    for entity in routes["entity"][routes["trouble"] == Trouble.NO_ROUTE.value].tolist():
        _drop_detours(world, entity)


def _drop_detours(world: World, entity: Entity) -> None:
    """Those round other ents, and not round what it cannot clear."""
    destination, tiles = world.get(entity, Destination), world.resource(TileMap).tiles
    if (obstructed := [tile for tile in destination.avoided if not is_open(tiles[tile])]) != destination.avoided:
        destination.avoided = obstructed
        revise(world, entity)
