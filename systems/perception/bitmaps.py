"""Sets of tiles as bits, in which a kernel finds the few members within a square at a word for each row."""

import numpy as np

from ...components.tilemap import Grid, TileMap
from ...ecs import World, kernel
from ...ecs.fields import Array
from ...ecs.jit.kernels import helper, inlined
from ..terrain.geometry import coordinates

_WORD, _SHIFT = 64, 6
_DE_BRUIJN = 0x03F79D71B4CB0A89
_LOWEST_BIT = np.argsort([(_DE_BRUIJN << bit) % 2**_WORD >> _WORD - _SHIFT for bit in range(_WORD)]).astype(np.int8)


def empty_bitmap(world: World) -> Array:
    return np.zeros(len(world.resource(TileMap).tiles) // _WORD + 1, np.uint64)


def _scratch(world: World) -> Array:
    return empty_bitmap(world)


def bitmap_of(world: World, tiles: Array) -> Array:
    """Valid until the next call."""
    bits = world.cache(_scratch)
    bits.fill(0)
    _add_all(bits, np.ascontiguousarray(tiles, np.int32))
    return bits


def add_tile(bits: Array, tile: int) -> None:
    bits[tile >> _SHIFT] |= np.uint64(1 << tile % _WORD)


@kernel(allocates=False)
def _add_all(bits: Array, tiles: Array) -> None:
    for tile in tiles:
        bits[tile >> _SHIFT] |= np.uint64(1) << np.uint64(tile & _WORD - 1)


@inlined
def has_tile(bits: Array, tile: int) -> bool:
    return bool(bits[tile >> _SHIFT] >> np.uint64(tile & _WORD - 1) & np.uint64(1))


@helper
def list_square(grid: Grid, bits: Array, centre: int, radius: int, found: Array) -> int:
    """List the members within so many columns and rows of a tile, on its floor and in ascending order."""
    x, y, _ = coordinates(grid, centre)
    left, right, count = max(-radius, -x), min(radius, grid.stride - 3 - x) + 1, 0
    for down in range(max(-radius, -y), min(radius, grid.floor_size // grid.stride - 3 - y) + 1):
        first, end = centre + down * grid.stride + left, centre + down * grid.stride + right
        while first < end:
            width = min(end - first, _WORD - (first & _WORD - 1))
            word = bits[np.uint64(first >> _SHIFT)] >> np.uint64(first & _WORD - 1)
            word &= ~np.uint64(0) >> np.uint64(_WORD - width)
            while word:
                rest = word & (word - np.uint64(1))
                found[count] = first + _LOWEST_BIT[(word ^ rest) * np.uint64(_DE_BRUIJN) >> np.uint64(_WORD - _SHIFT)]
                word, count = rest, count + 1
            first += width
    return count
