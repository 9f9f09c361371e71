"""Carries out the plans that get ents past each other."""

from dataclasses import dataclass

import numpy as np

from ...components.motion import Act, Destination, Intent, Position, Route, Trouble
from ...components.tilemap import NOWHERE, TileMap
from ...ecs import Entity, World, field, resource
from ...ecs.fields import NO_ENTITY
from .bodies import is_held_by_its_step

MOST_HINDERED = 10


@dataclass(slots=True)
class Manoeuvre:
    """Steps as (ent, from, to), which work if they are taken in this order."""

    steps: list[tuple[Entity, int, int]]
    goals: dict[Entity, object]
    hindered: int = 0
    is_cordoned: bool = False
    """Others are kept off the tiles that it still needs."""

    def tiles(self) -> set[int]:
        return {tile for _, start, end in self.steps for tile in (start, end)}


@resource
class Manoeuvres:
    running: list[Manoeuvre] = field(factory=list)


def carry_on(world: World, manoeuvre: Manoeuvre) -> bool:
    """Write the intents for this tick. False once it is over, or something has got in its way."""
    tiles = {}
    for entity, goal in manoeuvre.goals.items():
        position = world.try_get(entity, Position)
        if position is None or (world.get(entity, Destination).goal != goal and not manoeuvre.is_cordoned):
            return False
        tiles[entity] = position.tile
    left, has_more = list[tuple[Entity, int, int]](), set[Entity]()
    for step in manoeuvre.steps:
        if step[0] in has_more or tiles[step[0]] != step[2]:
            left.append(step)
        has_more.add(step[0])
    is_going = len(left) < len(manoeuvre.steps) or any(is_held_by_its_step(world, entity) for entity in tiles)
    manoeuvre.steps, manoeuvre.hindered = left, 0 if is_going else manoeuvre.hindered + 1
    if not left or manoeuvre.hindered > MOST_HINDERED:
        return False
    if manoeuvre.is_cordoned:
        manoeuvre.goals = {entity: manoeuvre.goals[entity] for entity, _, _ in left}
        _keep_others_off(world, manoeuvre)
    targets = _steps_due(left, tiles)
    for entity in manoeuvre.goals:
        intent, target = world.get(entity, Intent), targets.get(entity, NOWHERE)
        intent.action, intent.tile = Act.MOVE if target else Act.WAIT, target
        intent.firm = intent.routed = True
        if manoeuvre.is_cordoned:
            _stop_the_clocks(world.get(entity, Route))
    return True


def _stop_the_clocks(route: Route) -> None:
    """This tick counts against nobody. To set them back would keep a hopeless stall going for ever."""
    route.stalled, route.crowded_out, route.restless = max(route.stalled - 1, 0), max(route.crowded_out - 1, 0), 0
    route.trouble = Trouble.NONE if route.trouble == Trouble.BLOCKED else route.trouble


def _steps_due(steps: list[tuple[Entity, int, int]], tiles: dict[Entity, int]) -> dict[Entity, int]:
    """A step can be taken early if no earlier one is its own ent's, or still needs the tile after this tick."""
    targets, waiting, reserved = {}, set[Entity](), set[int]()
    for entity, start, end in steps:
        if entity not in waiting and end not in reserved and tiles[entity] == start:
            targets[entity] = end
        else:
            reserved.add(start)
        waiting.add(entity)
        reserved.add(end)
    return targets


def _keep_others_off(world: World, manoeuvre: Manoeuvre) -> None:
    """Those beside its tiles cannot be pushed, and wait if their own step leads onto one."""
    tilemap, needed = world.resource(TileMap), manoeuvre.tiles()
    own = np.fromiter(needed, np.int64)
    around = np.add.outer(own, np.add.outer(np.arange(-1, 2) * tilemap.stride, np.arange(-1, 2))).ravel()
    beside = np.concatenate([around, tilemap.links[tilemap.stair[own]].ravel()])
    for entity in set(tilemap.occupant[beside].tolist()) - manoeuvre.goals.keys() - {NO_ENTITY}:
        intent = world.get(entity, Intent)
        intent.firm = True
        if intent.action == Act.MOVE and intent.tile in needed:
            intent.action, intent.tile = Act.WAIT, NOWHERE
            _stop_the_clocks(world.get(entity, Route))
