"""Which way ents face and what they are doing, for the viewer and for host games alike."""

import math
from typing import NamedTuple

import numpy as np

from ..components.fighting import Arms
from ..components.motion import Mover, Position, Route
from ..components.reservations import Reservations, Standing
from ..components.senses import Direction, Facing
from ..components.tilemap import DIRECTIONS, TileMap
from ..ecs import Entity, World, kernel
from ..ecs.fields import Array
from ..systems.steps.labour import use_under_way
from ..systems.terrain.geometry import headings_of

ACTIVITIES = "idle", "walk", "use"
IDLE, WALK, USE = range(3)
ATTACK = "attack"
_SOUTH = Direction.SOUTH.value
_WAYS = np.array([[6, 3, 7], [2, -1, 0], [5, 1, 4]])
"""The `Direction` of each `[dy + 1, dx + 1]`."""


class Stances(NamedTuple):
    facing: Array
    """As a `Direction`."""
    activity: Array
    progress: Array
    verbs: dict[int, str]
    """Of those that are using something or have just struck, by their places in the arrays."""


def stances(world: World, rows: Array) -> Stances:
    """For some rows of `world.table(Position)`."""
    tilemap, positions = world.resource(TileMap), world.table(Position)
    found = Stances(np.empty(len(rows), np.int64), np.empty(len(rows), np.int64), np.empty(len(rows)), {})
    tables = positions, world.table(Mover), world.table(Route)
    _note_steps(rows, world.rows(Position, Mover, Route), *tables, tilemap.tiles, tilemap.moves, *found[:3])
    entities, lines = positions["entity"][rows].tolist(), world.resource(Reservations).lines.values()
    if len(entities) > len(lines):
        users = {ticket.ent for line in lines for ticket in line if ticket.standing == Standing.USING}
    else:
        users = set(entities)
    for index, entity in enumerate(entities) if users else ():
        if entity in users:
            _note_use(world, entity, int(positions["tile"][rows[index]]), found, index)
    if world.has_any(Arms):
        _note_blows(world, entities, found)
    if world.has_any(Facing):
        directions = np.full(len(positions), -1)
        of_position, of_facing = world.rows(Position, Facing)
        directions[of_position] = world.table(Facing)["direction"][of_facing]
        np.copyto(found.facing, directions[rows], where=directions[rows] >= 0)
    return found


@kernel(allocates=False)
def _note_steps(
    rows: Array,
    ents: Array,
    positions: Array,
    movers: Array,
    routes: Array,
    tiles: Array,
    moves: int,
    facing: Array,
    activity: Array,
    progress: Array,
) -> None:
    """`ents` has the rows of the three tables, in the order of the first."""
    for index in range(len(rows)):
        facing[index], activity[index], progress[index] = _SOUTH, IDLE, 0
        nth = np.searchsorted(ents[0], rows[index])
        if nth == ents.shape[1] or ents[0, nth] != rows[index]:
            continue
        position, mover, route = positions[rows[index]], movers[ents[1, nth]], routes[ents[2, nth]]
        ticks = (mover.costs[tiles[position.tile].ground] or tiles[position.tile].cost) / mover.speed
        if 0 <= route.heading < moves:
            facing[index] = route.heading
            ticks *= math.sqrt(2) if route.heading >= DIRECTIONS else 1
        is_on_its_way = route.walking and route.stalled == 0 and route.heading >= 0  # as in a slow step's last tick
        if position.tile != position.previous or mover.debt > 0 or is_on_its_way:
            activity[index], progress[index] = WALK, 1 - mover.debt / max(ticks, mover.debt + 1)


def _note_blows(world: World, entities: list[Entity], found: Stances) -> None:
    tilemap, arms = world.resource(TileMap), world.table(Arms)
    blows = arms[arms["struck_at"] == world.tick]
    ends = {entity: tiles for entity, *tiles in blows[["entity", "struck_from", "target_tile"]].tolist()}
    for index, entity in enumerate(entities) if ends else ():
        if entity in ends:
            (x, y, _), (to_x, to_y, _) = map(tilemap.position_of, ends[entity])
            found.verbs[index] = ATTACK
            if (x, y) != (to_x, to_y):
                found.facing[index] = _WAYS[np.sign(to_y - y) + 1, np.sign(to_x - x) + 1]


def _note_use(world: World, ent: Entity, tile: int, found: Stances, index: int) -> None:
    if not (use := use_under_way(world, ent)):
        return
    thing, found.verbs[index], found.progress[index] = use
    found.activity[index] = USE
    if other := world.try_get(thing, Position):
        right, down = headings_of(world.resource(TileMap).stride, other.tile - tile)
        found.facing[index] = _WAYS[down + 1, right + 1] if right or down else found.facing[index]
