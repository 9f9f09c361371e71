"""Landmarks: distances from a few tiles, whose differences bound any distance from below.

They are chosen on the map as drawn, and measured over every tile that has ever been open. So closing a tile
costs nothing, opening one only lowers the distances behind it, and a repaired table equals a new one.
"""

import numpy as np

from ...components.tilemap import Grid, TileMap
from ...ecs import kernel
from ...ecs.fields import Array
from ...ecs.jit.kernels import inlined
from ..terrain.geometry import neighbour, ways_from

LANDMARKS = 32  # one cache line for each tile
UNREACHED = 2**16 - 1
_DIAGONALS = 2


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


@kernel(allocates=False)
def lower(grid: Grid, is_open: Array, distance: Array, sources: Array, queue: Array) -> None:
    """Lower `distance` until no open tile is more than 1 above a neighbour. Only `sources` may be to blame."""
    for source in sources:
        queue[0], head, tail = source, 0, 1
        while head < tail:
            tile = queue[head]
            head += 1
            onward = min(distance[tile] + 1, UNREACHED - 1)
            for way in range(ways_from(grid, tile) if distance[tile] != UNREACHED else 0):
                beside = neighbour(grid, tile, way)
                if is_open[beside] and onward < distance[beside]:
                    distance[beside], queue[tail] = onward, beside
                    tail += 1


def manhattan_table(tilemap: TileMap, is_open: Array, queue: Array) -> Array:
    """A table whose only bound is Manhattan distance, lowered to allow for stairs that do not line up."""
    table = _new_table(len(is_open))
    y, x = np.divmod(np.arange(len(is_open)) % tilemap.floor_size, tilemap.stride)
    for column, diagonal in enumerate((x + y, x + tilemap.height + 1 - y)):
        distance = np.minimum(diagonal, UNREACHED - 1).astype(np.uint16)
        lower(tilemap.grid, is_open, distance, np.flatnonzero(tilemap.stair), queue)
        table[:, column] = distance
    return table


def landmark_table(tilemap: TileMap, queue: Array) -> Array:
    """For the map as drawn. Each landmark is as far as can be from the others."""
    table = manhattan_table(tilemap, tilemap.drawn, queue)

    def distances_from(tile: np.intp) -> Array:
        distance = np.full(len(table), UNREACHED, np.uint16)
        distance[tile] = 0
        lower(tilemap.grid, tilemap.drawn, distance, np.array([tile]), queue)
        return distance

    rooms = np.where(tilemap.drawn, tilemap.room + 1, 0)
    largest_room = np.bincount(rooms, minlength=2)[1:].argmax() + 1
    nearest = distances_from((rooms == largest_room).argmax())
    nearest[nearest == UNREACHED] = 0
    for column in range(_DIAGONALS, LANDMARKS):
        table[:, column] = distance = distances_from(nearest.argmax())
        nearest = np.minimum(nearest, distance) if column > _DIAGONALS else np.where(distance < UNREACHED, distance, 0)
    return table


def take_in_opened(tilemap: TileMap, table: Array, is_open: Array, opened: Array, queue: Array) -> None:
    """Repair a table for tiles that have been walls until now."""
    sources = np.array([tile for each in opened.tolist() for tile in (*tilemap.neighbours(each), each)])
    _lower_rows(tilemap.grid, is_open, table, sources[is_open[sources]], queue)


@kernel
def _lower_rows(grid: Grid, is_open: Array, table: Array, sources: Array, queue: Array) -> None:
    """`lower` for all columns at once, which fetches each row from memory once."""
    for source in sources:
        onward = table[source].copy()
        queue[0], head, tail, ring_end = source, 0, 1, 0
        while head < tail:
            if head == ring_end:
                ring_end = tail
                for column in range(LANDMARKS):
                    onward[column] += onward[column] < UNREACHED - 1
            tile = queue[head]
            head += 1
            for way in range(ways_from(grid, tile)):
                beside = neighbour(grid, tile, way)
                if is_open[beside] and _lower_row(table, beside, onward):
                    queue[tail], tail = beside, tail + 1
