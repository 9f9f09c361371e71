"""Paces in metres a second, and pedestrians, who slow in a crowd and on stairs."""

import math

import numpy as np

from ...components.motion import Act, Intent, Mover, Position, Route
from ...components.tilemap import STRAIGHT, TileMap, is_open
from ...components.units import Pace, Pedestrian, units_of
from ...ecs import Entity, Phase, Refused, World, kernel, on_add, system
from ...ecs.fields import NO_ENTITY, Array, Row
from ...ecs.jit.kernels import helper, inlined
from ..perception.vision import Scenery, has_line_of_sight, scenery_of
from ..terrain.geometry import ticks_of_step, way_to
from .bodies import Bodies, body

# Weidmann (1993): at D people a square metre, speed is the share 1 - exp(-1.913 (1 / D - 1 / 5.4)) of the free one.
STEEPNESS, JAM_DENSITY = 1.913, 5.4
SLOWEST = 0.05
"""The least share, so that a crush can still thin out."""
LOOKS_AHEAD, LOOKS_ROUND = 0.25, 1.25
"""In metres, of the disc in which it counts: how far beyond its new tile the middle lies, and the radius."""
SMALLEST_TILE = 0.1
"""In metres. Each step looks along a line to every tile of that disc."""
SECONDS_BEFORE_PUSHING = 3
STAIRS = "stairs"
LEVEL, _FLIGHT = -(2**31), 2**24


@on_add(Pace)
def set_pace(world: World, entity: Entity) -> None:
    pace = world.get(entity, Pace)
    world.get(entity, Mover).speed = pace.metres_per_second / units_of(world).top_speed
    if pace.crowding == "none":
        world.discard(entity, Pedestrian)
    elif units_of(world).metres_per_tile < SMALLEST_TILE:
        raise Refused(f"a pedestrian takes up one tile, so crowding needs `metres_per_tile` of {SMALLEST_TILE} or more")
    else:
        world.add(entity, Pedestrian(pace.up_stairs, pace.down_stairs))


@system(Phase.PLAN, after="going_round", before="untangling", needs=(Pedestrian, TileMap))
def standing_firm(world: World) -> None:
    """Let nobody push a pedestrian who stands, unless it has held a walker up for some seconds."""
    positions, routes, intents = map(world.table, (Position, Route, Intent))
    rows, route_rows, intent_rows, _ = world.rows(Position, Route, Intent, Pedestrian)
    is_firm = ~routes["walking"][route_rows] & (intents["action"][intent_rows] == Act.NONE.value)
    if not is_firm.any():
        return
    is_held_up = routes["stalled"] >= SECONDS_BEFORE_PUSHING / units_of(world).seconds_per_tick
    is_firm &= ~np.isin(positions["tile"][rows], routes["next"][is_held_up])
    intents["firm"][intent_rows[is_firm]] = True


@system(Phase.ACT, after="movement", needs=(Pedestrian, TileMap))
def crowding(world: World) -> None:
    """Lengthen the steps that pedestrians have just begun, by the density round them and by stairs."""
    types, metres = (Position, Mover, Intent, Route, Pedestrian), units_of(world).metres_per_tile
    positions, movers, intents, routes, pedestrians = map(world.table, types)
    bodies, occupant = Bodies(positions, movers, intents, routes, world.rows(*types)), world.resource(TileMap).occupant
    _slow_down(scenery_of(world), occupant, world.cache(_Heights).of(world), bodies, pedestrians, metres)


@kernel(allocates=False)
def _slow_down(
    scenery: Scenery, occupant: Array, heights: Array, bodies: Bodies, pedestrians: Array, metres: float
) -> None:
    """The last of the `rows` is of Pedestrian."""
    grid, ahead, radius = scenery.grid, LOOKS_AHEAD / metres, max(LOOKS_ROUND / metres, 1.0)
    for index in range(bodies.rows.shape[1]):
        (position, mover, intent, route), pedestrian = body(bodies, index), pedestrians[bodies.rows[4, index]]
        start, end, remaining = position.previous, position.tile, route.remaining
        gained, pedestrian.remaining = (pedestrian.remaining - remaining) / grid.unit, remaining
        way = way_to(grid, start, end)
        if start == end or way < 0:
            continue
        density = _share_taken(scenery, occupant, position, ahead if way < grid.moves else 0.0, radius) / metres**2
        share = share_of_speed(density)
        if heights[end] != LEVEL and heights[start] != LEVEL:
            rise = (
                heights[end] - heights[start] if way < grid.moves else end // grid.floor_size - start // grid.floor_size
            )
            share *= pedestrian.up_stairs if rise > 0 else pedestrian.down_stairs
        if way < grid.moves or grid.spans[grid.stair[start], way - grid.moves] == STRAIGHT:  # a link has its own time
            # The measured speeds are of headway, so the time that a dodge loses is already in them.
            free = ticks_of_step(grid, start, way, mover.costs)
            mover.debt += max((free if intent.succeeded else min(gained, free)) / share - free, 0) / mover.speed


@inlined
def share_of_speed(density: float) -> float:
    return max(1 - math.exp(-STEEPNESS * (1 / max(density, 1e-3) - 1 / JAM_DENSITY)), SLOWEST)


@helper
def _share_taken(scenery: Scenery, occupant: Array, position: Row, ahead: float, radius: float) -> float:
    """Of the open tiles in sight within a disc, apart from its own."""
    grid, step = scenery.grid, position.tile - position.previous
    down = (step + grid.stride // 2) // grid.stride
    right, reach = step - down * grid.stride, int(radius + abs(ahead))
    scale = ahead / math.hypot(down, right)
    taken = room = 0
    for row in range(max(-reach, -position.y), min(reach, grid.floor_size // grid.stride - 3 - position.y) + 1):
        for column in range(max(-reach, -position.x), min(reach, grid.stride - 3 - position.x) + 1):
            tile = position.tile + row * grid.stride + column
            is_within = (row - down * scale) ** 2 + (column - right * scale) ** 2 <= radius**2
            if (
                is_within
                and tile != position.tile
                and is_open(grid.tiles[tile])
                and has_line_of_sight(scenery, position.tile, tile)
            ):
                room, taken = room + 1, taken + (occupant[tile] != NO_ENTITY)
    return taken / max(room, 1)


class _Heights:
    """On stairs, and on the ground `stairs`, a number that rises with each step upwards. Elsewhere LEVEL."""

    def __init__(self, _: World) -> None:
        self._revision: object = None

    def of(self, world: World) -> Array:
        tilemap = world.resource(TileMap)
        if self._revision is not tilemap.terrain_revision:
            self._revision, self._heights = tilemap.terrain_revision, _heights_on_flights(tilemap)
        return self._heights


def _heights_on_flights(tilemap: TileMap) -> Array:
    """A flight rises towards stairs that lead up, and away from those that lead down."""
    is_flight = tilemap.tiles["ground"] == (tilemap.grounds.index(STAIRS) if STAIRS in tilemap.grounds else -1)
    heights = np.where(is_flight, 0, LEVEL).astype(np.int32)
    front = {}
    for tile in np.flatnonzero(tilemap.stair).tolist():
        if ends := [end for end, span in tilemap.ends(tile) if span == STRAIGHT]:
            front[tile] = (
                (_FLIGHT, -1) if max(ends) // tilemap.floor_size > tile // tilemap.floor_size else (-_FLIGHT, 1)
            )
    while front:
        is_flight[list(front)], heights[list(front)] = False, [height for height, _ in front.values()]
        front = {
            beside: (height + slope, slope)
            for tile, (height, slope) in front.items()
            for beside in tilemap.sides(tile)
            if is_flight[beside]
        }
    return heights
