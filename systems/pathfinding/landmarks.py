"""Landmarks: distances from a few tiles, whose differences bound any distance from below.

They are chosen on the map as drawn, and measured over every tile that has ever been open. So closing a tile
costs nothing, opening one only lowers the distances behind it, and a repaired table equals a new one.
"""

from typing import NamedTuple

import numpy as np

from ...components.tilemap import DIRECTIONS, Grid, Terrain, TileMap
from ...ecs import kernel
from ...ecs.fields import Array
from ...ecs.jit.kernels import inlined
from ..terrain.building import enclosures_of
from ..terrain.geometry import corners, neighbour, ways_from

LANDMARKS = 32  # one cache line for each tile
UNREACHED = 2**16 - 1
STRAIGHT_WEIGHT, DIAGONAL_WEIGHT = 12, 17


class Ring(NamedTuple):
    """A queue with room for every tile once."""

    tiles: Array
    is_queued: Array


@inlined
def estimate(table: Array, one: int, other: int) -> int:
    """`abs(table[one] - table[other]).max()`. Kept to 16 bits, the loop compiles to vector (SIMD) instructions."""
    largest = np.uint16(0)
    for landmark in range(LANDMARKS):
        first, second = table[one, landmark], table[other, landmark]
        largest = max(largest, np.uint16(max(first, second) - min(first, second)))
    return int(np.int64(largest))


@inlined
def _lower_row(table: Array, tile: int, most: Array) -> bool:
    """Cap `table[tile]` at the row `most`, and say whether it changed. It has no branch, for the same reason."""
    drop = np.uint16(0)
    for landmark in range(LANDMARKS):
        old = table[tile, landmark]
        table[tile, landmark] = new = min(old, most[landmark])
        drop = max(drop, np.uint16(old - new))
    return bool(drop)


def _new_table(tiles: int) -> Array:
    """Zeros, with each row within one cache line."""
    spare = np.zeros((tiles + 1) * LANDMARKS, np.uint16)
    skip = -spare.ctypes.data % (2 * LANDMARKS) // 2
    return spare[skip : skip + tiles * LANDMARKS].reshape(tiles, LANDMARKS)


@inlined
def weights(grid: Grid) -> tuple[int, int]:
    """Of a straight and a diagonal step. They are coarse, so that distances fit 16 bits."""
    return (1, 1) if grid.moves == DIRECTIONS else (STRAIGHT_WEIGHT, DIAGONAL_WEIGHT)


@inlined
def _is_a_way(grid: Grid, is_open: Array, tile: int, way: int) -> bool:
    """Links count both ways, and as one step."""
    if DIRECTIONS <= way < grid.moves:
        one, other = corners(grid, tile, way)
        if not (is_open[one] and is_open[other]):
            return False
    return bool(is_open[neighbour(grid, tile, way)])


@inlined
def _enqueue(ring: Ring, tile: int, tail: int) -> int:
    if ring.is_queued[tile]:
        return tail
    ring.is_queued[tile], ring.tiles[tail] = True, tile
    return 0 if tail + 1 == len(ring.tiles) else tail + 1


@inlined
def _dequeue(ring: Ring, head: int) -> tuple[int, int]:
    tile = int(np.int64(ring.tiles[head]))
    ring.is_queued[tile] = False
    return tile, 0 if head + 1 == len(ring.tiles) else head + 1


@kernel(allocates=False)
def lower(grid: Grid, is_open: Array, distance: Array, sources: Array, ring: Ring) -> None:
    """Lower `distance` until no open tile is more than a step above a neighbour. Only `sources` may be to blame."""
    (straight, diagonal), head, tail = weights(grid), 0, 0
    for source in sources:
        tail = _enqueue(ring, source, tail)
    while head != tail:
        tile, head = _dequeue(ring, head)
        for way in range(ways_from(grid, tile) if distance[tile] != UNREACHED else 0):
            beside = neighbour(grid, tile, way)
            onward = min(distance[tile] + (diagonal if DIRECTIONS <= way < grid.moves else straight), UNREACHED - 1)
            if onward < distance[beside] and _is_a_way(grid, is_open, tile, way):
                distance[beside], tail = onward, _enqueue(ring, beside, tail)


def _slopes(tilemap: TileMap) -> list[tuple[int, int]]:
    """The straight distance is the largest difference along one of these."""
    if tilemap.moves == DIRECTIONS:
        return [(1, 1), (1, -1)]
    long, short = STRAIGHT_WEIGHT, DIAGONAL_WEIGHT - STRAIGHT_WEIGHT
    return [(long, short), (long, -short), (short, long), (short, -long)]


def straight_table(tilemap: TileMap, is_open: Array, ring: Ring) -> Array:
    """A table whose only bound is the straight distance, lowered to allow for stairs that do not line up."""
    table = _new_table(len(is_open))
    y, x = np.divmod(np.arange(len(is_open)) % tilemap.floor_size, tilemap.stride)
    for column, (across, down) in enumerate(_slopes(tilemap)):
        height = across * x + down * (y if down > 0 else y - tilemap.height - 1)
        distance = np.minimum(height, UNREACHED - 1).astype(np.uint16)
        lower(tilemap.grid, is_open, distance, np.flatnonzero(tilemap.stair), ring)
        table[:, column] = distance
    return table


def landmark_table(tilemap: TileMap, ring: Ring) -> Array:
    """For the map as drawn. Each landmark is as far as can be from the others."""
    table, first = straight_table(tilemap, tilemap.drawn, ring), len(_slopes(tilemap))

    def distances_from(tile: np.intp) -> Array:
        distance = np.full(len(table), UNREACHED, np.uint16)
        distance[tile] = 0
        lower(tilemap.grid, tilemap.drawn, distance, np.array([tile]), ring)
        return distance

    rooms = enclosures_of(np.where(tilemap.drawn, Terrain.FLOOR, Terrain.WALL), tilemap.stride) + 1
    largest_room = np.bincount(rooms, minlength=2)[1:].argmax() + 1
    nearest = distances_from((rooms == largest_room).argmax())
    nearest[nearest == UNREACHED] = 0
    for column in range(first, LANDMARKS):
        table[:, column] = distance = distances_from(nearest.argmax())
        nearest = np.minimum(nearest, distance) if column > first else np.where(distance < UNREACHED, distance, 0)
    return table


def take_in_opened(tilemap: TileMap, table: Array, is_open: Array, opened: Array, ring: Ring) -> None:
    """Repair a table for tiles that have been walls until now."""
    near = opened[:, None] + np.add.outer(np.arange(-1, 2) * tilemap.stride, np.arange(-1, 2)).ravel()
    sources = np.concatenate([near.ravel(), tilemap.links[tilemap.stair[opened]].ravel()])
    _lower_rows(tilemap.grid, is_open, table, sources[is_open[sources]], ring)


@kernel
def _lower_rows(grid: Grid, is_open: Array, table: Array, sources: Array, ring: Ring) -> None:
    """`lower` for all columns at once, which fetches each row from memory once."""
    onward, head, tail = np.empty((2, LANDMARKS), np.uint16), 0, 0
    for source in sources:
        tail = _enqueue(ring, source, tail)
    while head != tail:
        tile, head = _dequeue(ring, head)
        for kind in range(grid.moves // DIRECTIONS):
            weight = np.uint16(weights(grid)[kind])
            for column in range(LANDMARKS):
                own = table[tile, column]
                onward[kind, column] = max(own, np.uint16(min(own, np.uint16(UNREACHED - 1 - weight)) + weight))
        for way in range(ways_from(grid, tile)):
            beside, kind = neighbour(grid, tile, way), 1 if DIRECTIONS <= way < grid.moves else 0
            if _is_a_way(grid, is_open, tile, way) and _lower_row(table, beside, onward[kind]):
                tail = _enqueue(ring, beside, tail)
