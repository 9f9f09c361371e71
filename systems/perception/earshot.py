"""The one rule of how far a sound carries: by the shortest walk, with more for each shut door."""

import math
from typing import NamedTuple

import numpy as np

from ...components.tilemap import DIRECTIONS, STRAIGHT, Grid, Terrain, TileMap
from ...ecs import World, kernel
from ...ecs.fields import Array
from ...ecs.jit.kernels import inlined
from ...ecs.jit.references import pinned
from ..terrain.geometry import corners, neighbour, span_of, ways_from
from .vision import is_opaque, scenery_of

SHUT_DOOR = 5
"""The tiles that a closed or locked door adds to the way."""
ROUNDING = 1e-9


class Flood(NamedTuple):
    """Space for one sound. Between uses every way is infinite, and nothing is queued."""

    ways: Array  # by tile: how far the sound has come
    is_queued: Array
    queue: Array  # a ring
    reached: Array


def flood_space(world: World) -> Flood:
    """A cache."""
    size = len(world.resource(TileMap).tiles)
    return pinned(Flood(np.full(size, np.inf), np.zeros(size, np.bool_), *np.empty((2, size), np.int32)))


@kernel(allocates=False)
def spread(grid: Grid, flood: Flood, source: int, limit: float) -> int:
    """Fill in `ways` up to a limit. Returns how many tiles are `reached`, whose ways the caller must reset."""
    ways, queue, size = flood.ways, flood.queue, len(flood.queue)
    ways[source], queue[0], flood.reached[0] = 0.0, source, source
    head, tail, count = 0, 1, 1
    while head != tail:
        tile, head = queue[head], head + 1 if head + 1 < size else 0
        flood.is_queued[tile] = False
        for way in range(ways_from(grid, tile) if ways[tile] + 1 <= limit + ROUNDING else 0):
            onward = neighbour(grid, tile, way)
            total = ways[tile] + _length(grid, tile, way, onward)
            if total <= limit + ROUNDING and total < ways[onward] - ROUNDING:
                if ways[onward] == math.inf:
                    flood.reached[count], count = onward, count + 1
                ways[onward] = total
                if not flood.is_queued[onward]:
                    flood.is_queued[onward], queue[tail], tail = True, onward, tail + 1 if tail + 1 < size else 0
    return count


@inlined
def _length(grid: Grid, tile: int, way: int, onward: int) -> float:
    """Sound takes stairs but no links, and passes over furniture and any ground."""
    if grid.tiles[onward].terrain == Terrain.WALL or (way >= grid.moves and span_of(grid, tile, way) != STRAIGHT):
        return math.inf
    door = SHUT_DOOR if is_opaque(grid, onward) else 0
    if not DIRECTIONS <= way < grid.moves:
        return 1.0 + door
    one, other = corners(grid, tile, way)
    return math.inf if is_opaque(grid, one) or is_opaque(grid, other) else math.sqrt(2) + door


def earshot(world: World, source: int, limit: float) -> tuple[Array, Array]:
    """The tiles that a sound reaches within a limit, and how far it has come to each."""
    flood = world.cache(flood_space)
    tiles = flood.reached[: spread(scenery_of(world).grid, flood, int(source), float(limit))].copy()
    ways, flood.ways[tiles] = flood.ways[tiles], np.inf
    return tiles, ways
