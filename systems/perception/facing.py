"""Which way ents face. They turn only after the tick's deeds, so that all decide on the view that they took in."""

import math

import numpy as np

from ...components.motion import Act, Intent, Mover, Position
from ...components.senses import ALL_ROUND, Direction, Facing, LookingRound, Sight
from ...components.tilemap import DIRECTIONS, NOWHERE, Grid, TileMap, is_open
from ...ecs import Entity, Phase, World, kernel, on_add, system
from ...ecs.fields import Array, Row
from ...ecs.jit.kernels import helper
from ..terrain.geometry import NOT_A_STEP, can_step, coordinates, corners, heading_of
from .queries import could_not_miss, resting_place
from .vision import scenery_of

_BY_EIGHTHS = (0, 4, 1, 5, 2, 6, 3, 7)
"""The ways, from the east round by the south."""
_EIGHTHS_OF = np.argsort(_BY_EIGHTHS)


def look_at(world: World, entity: Entity, tile: int) -> None:
    """Have an ent face a tile at the end of this tick, wherever it steps."""
    if facing := world.try_get(entity, Facing):
        facing.looks_at = tile


def turn_to(world: World, entity: Entity, direction: Direction) -> None:
    world.get(entity, Facing).turns_to = direction


def look_further_round(world: World, entity: Entity) -> None:
    """Have an ent face the next of its four sides."""
    if facing := world.try_get(entity, Facing):
        facing.turns_to = (facing.direction + 1) % DIRECTIONS


def turns_to_see(world: World, entity: Entity, tile: int) -> bool:
    """For a tile within reach: if it is behind the ent's back, have it turn that way."""
    is_behind = not could_not_miss(world, entity, tile)
    if is_behind:
        look_at(world, entity, tile)
    return is_behind


@system(Phase.ACT, after=("movement", "handling"), needs=(Facing, TileMap))
def turning(world: World) -> None:
    """Turn each ent to what it is watching or handling, or else the way that it stepped."""
    facings, intents, rows = world.table(Facing), world.table(Intent), world.rows(Position, Mover, Intent, Facing)
    actions = intents["action"][rows[2]]
    for row in rows[2][(actions > Act.MOVE) & (actions < Act.SHOOT)].tolist():
        entity, tile = intents["entity"].item(row), intents["tile"].item(row)
        look_at(world, entity, resting_place(world, intents["thing"].item(row)) or tile)
    _turn(scenery_of(world).grid, world.table(Position), world.table(Mover), intents, facings, rows)
    if world.has_any(LookingRound):
        own, sweeps = world.rows(Facing, LookingRound)
        eighths = _EIGHTHS_OF[facings["direction"][own]] + world.table(LookingRound)["eighths"][sweeps]
        facings["direction"][own] = np.take(_BY_EIGHTHS, eighths, mode="wrap")


@kernel(allocates=False)
def _turn(grid: Grid, positions: Array, movers: Array, intents: Array, facings: Array, rows: Array) -> None:
    for index in range(rows.shape[1]):
        position, intent, facing = positions[rows[0, index]], intents[rows[2, index]], facings[rows[3, index]]
        way = way_towards(grid, position.tile, facing.looks_at) if facing.looks_at else int(np.int64(facing.turns_to))
        if position.tile != position.previous:
            way = heading_of(grid, position.tile - position.previous) if way == NOT_A_STEP else way
        elif intent.action == Act.MOVE:
            way = _way_when_held_up(grid, position.tile, intent.tile, movers[rows[1, index]], way)
        if way != NOT_A_STEP:
            facing.direction = way
        facing.looks_at, facing.turns_to = NOWHERE, NOT_A_STEP


@helper
def _way_when_held_up(grid: Grid, here: int, onward: int, mover: Row, watching: int) -> int:
    """An ent that runs into something looks at it, or it would never learn what is in its way."""
    way = heading_of(grid, onward - here)
    if way == NOT_A_STEP or can_step(grid, here, way, mover.costs):
        return way if watching == NOT_A_STEP else watching
    if way >= DIRECTIONS:
        for corner in corners(grid, here, way):
            if not is_open(grid.tiles[corner]):
                return heading_of(grid, corner - here)
    return way


@kernel(allocates=False)
def way_towards(grid: Grid, here: int, tile: int) -> int:
    """The nearest of the eight directions. NOT_A_STEP for the tile itself, and for another floor."""
    (x, y, floor), (other_x, other_y, other_floor) = coordinates(grid, here), coordinates(grid, tile)
    if tile == here or floor != other_floor:
        return NOT_A_STEP
    return _BY_EIGHTHS[round(math.atan2(other_y - y, other_x - x) * 4 / math.pi) & 7]


def direction_to(world: World, here: int, tile: int) -> Direction | None:
    way = way_towards(scenery_of(world).grid, here, tile)
    return None if way == NOT_A_STEP else Direction(way)


def note_turns(world: World) -> None:
    """Give each Sight the way that its ent faces now."""
    sights = world.table(Sight)
    has_cone = sights["cone"] < ALL_ROUND
    if not has_cone.any():
        return
    has_cone[world.rows(Sight, Facing)[0]] = False
    for entity in sights["entity"][has_cone].tolist():  # its cone was written after it was made
        face_somewhere(world, entity)
    own, facings = world.rows(Sight, Facing)
    directions = world.table(Facing)["direction"][facings]
    sights["missed"][own[(directions != sights["facing"][own]) & (sights["cone"][own] < ALL_ROUND)]] = True
    sights["facing"][own] = directions


@on_add(Sight)
def face_somewhere(world: World, entity: Entity) -> None:
    if world.get(entity, Sight).cone < ALL_ROUND and world.has(entity, Mover) and not world.has(entity, Facing):
        world.add(entity, Facing())
