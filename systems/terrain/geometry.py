"""Steps between tiles, and the one rule of who can enter a tile."""

import numpy as np

from ...components.tilemap import DIRECTIONS, MAX_WAYS, Grid, Terrain, TileMap
from ...ecs import kernel
from ...ecs.fields import Array, Row
from ...ecs.jit.kernels import inlined

IMPASSABLE = 0


@inlined
def ticks_to_enter(tile: Row, ticks_per_thing: int, has_key: bool) -> int:
    """For an ent that clears each thing in so many ticks (0 if it cannot), or else IMPASSABLE."""
    if tile.terrain == Terrain.WALL or tile.fixed > 0:
        return IMPASSABLE
    if (tile.locked and not has_key) or (tile.clutter > 0 and ticks_per_thing == 0):
        return IMPASSABLE
    return int(np.int64(tile.cost) + np.int64(tile.locked) + np.int64(tile.clutter) * ticks_per_thing)


@kernel(allocates=False, inline=True)
def is_open(tile: Row) -> bool:
    """Whether an ent could step there now, with nothing to clear or unlock first."""
    return ticks_to_enter(tile, 0, False) != IMPASSABLE


@kernel
def entry_costs(tiles: Array, ticks_per_thing: int, keys: Array) -> Array:
    costs = np.empty(len(tiles), np.int32)
    for index in range(len(tiles)):
        has_key = False
        for key in keys:
            has_key |= key == tiles[index].key
        costs[index] = ticks_to_enter(tiles[index], ticks_per_thing, has_key)
    return costs


def plain_costs(tiles: Array) -> Array:
    """Ticks to enter each tile, for an ent that neither clears nor unlocks."""
    return entry_costs(tiles, 0, np.zeros(0, np.int64))


@inlined
def ways_from(grid: Grid, tile: int) -> int:
    """How many ways to try from a tile. Those that do not exist lead to a wall."""
    return MAX_WAYS if grid.stair[tile] else DIRECTIONS


@inlined
def side_step(stride: int, side: int) -> int:
    """East, south, west or north, as a difference of tiles."""
    length = stride if side & 1 else 1
    return -length if side & 2 else length


@inlined
def neighbour(grid: Grid, tile: int, way: int) -> int:
    if way < DIRECTIONS:
        return tile + side_step(grid.stride, way)
    return int(grid.links[grid.stair[tile], way - DIRECTIONS])


@inlined
def are_neighbours(grid: Grid, tile: int, other: int) -> bool:
    gap = abs(other - tile)
    if (gap == 1) | (gap == grid.stride):
        return other > 0
    for way in range(DIRECTIONS, ways_from(grid, tile)):
        if neighbour(grid, tile, way) == other:
            return other > 0
    return False


@inlined
def side_of(grid: Grid, step: int) -> int:
    """The inverse of `side_step`, or DIRECTIONS if it is no step to a side. It has no branches to mispredict."""
    return DIRECTIONS - 4 * (step == 1) - 3 * (step == grid.stride) - 2 * (step == -1) - (step == -grid.stride)


@inlined
def coordinates(grid: Grid, tile: int) -> tuple[int, int, int]:
    # Unsigned 32-bit division is several times quicker than Python's signed kind.
    floor = np.uint32(tile) // np.uint32(grid.floor_size)
    rest = np.uint32(tile - np.int64(floor) * grid.floor_size)
    y = rest // np.uint32(grid.stride)
    return int(np.int64(rest) - np.int64(y) * grid.stride - 1), int(np.int64(y) - 1), int(np.int64(floor))


def positions_of(tilemap: TileMap, tiles: Array) -> Array:
    """Rows of x, y, floor."""
    floor, rest = np.divmod(tiles, tilemap.floor_size)
    y, x = np.divmod(rest, tilemap.stride)
    return np.column_stack([x - 1, y - 1, floor]).astype(np.int32)
