"""Openings: the steps by which routes may pass from one cluster into another. Each depends only on the tiles near it.

With 4 moves a straight run of plain border is one opening, since any way across it is as good as another. With 8 it
would bend routes into stairsteps. They cross at the ends of a run and on a lattice instead, whose rows, columns and
diagonals go on unbroken from sector to sector.
"""

import numpy as np

from ...components.tilemap import DIAGONAL, DIRECTIONS, MAX_STAIRS_AT_A_TILE, STRAIGHT, Grid, TileMap
from ...ecs import kernel
from ...ecs.fields import Array
from ...ecs.jit.kernels import helper, inlined
from ..terrain.geometry import coordinates

NO_CLUSTER = -1
LATTICE = 8


def openings_from(tilemap: TileMap, cells: Array, clusters: Array, tiles: Array) -> Array:
    """Those whose first tile is one of these, in their order."""
    if len(clusters) == 1 and len(tilemap.links) == 1:
        return np.empty((0, 6), np.int64)
    arguments = tilemap.grid, cells, clusters, tilemap.varied, tiles.astype(np.int64)
    rows = np.empty((len(tiles) // 2, 6), np.int64)
    if (count := _list_openings(*arguments, rows)) > len(rows):
        _list_openings(*arguments, rows := np.empty((count, 6), np.int64))
    return rows[:count].copy()


@kernel(allocates=False)
def _list_openings(grid: Grid, cells: Array, clusters: Array, varied: Array, tiles: Array, rows: Array) -> int:
    """Returns how many there are, even if `rows` is too short for them."""
    count = 0
    for tile in tiles:
        if cells[tile].cluster == NO_CLUSTER:
            continue
        for axis in range(2):
            across, along = grid.stride if axis else 1, 1 if axis else grid.stride
            width = _width(grid, cells, varied, tile, across, along) if _is_border(cells, tile, across) else 0
            if width:
                count = _write(rows, count, tile, tile + across, width, along, STRAIGHT, STRAIGHT)
        for right in (1, -1):
            if grid.moves > DIRECTIONS and _is_diagonal_opening(grid, cells, clusters, tile, right):
                count = _write(rows, count, tile, tile + grid.stride + right, 1, 1, DIAGONAL, DIAGONAL)
        for slot in range(MAX_STAIRS_AT_A_TILE if grid.stair[tile] else 0):
            other = grid.links[grid.stair[tile], slot]
            for back in range(MAX_STAIRS_AT_A_TILE if tile < other else 0):
                if grid.links[grid.stair[other], back] == tile:
                    there, returning = grid.spans[grid.stair[tile], slot], grid.spans[grid.stair[other], back]
                    count = _write(rows, count, tile, other, 1, 1, there, returning)
    return count


@helper
def _write(rows: Array, count: int, tile: int, other: int, width: int, step: int, there: int, back: int) -> int:
    if count < len(rows):
        row = rows[count]
        row[0], row[1], row[2], row[3], row[4], row[5] = tile, other, width, step, there, back
    return count + 1


@inlined
def _is_border(cells: Array, tile: int, across: int) -> bool:
    own = cells[tile].cluster
    return bool(
        own != NO_CLUSTER and cells[tile + across].cluster != own and cells[tile + across].cluster != NO_CLUSTER
    )


@helper
def _runs_on(cells: Array, varied: Array, tile: int, across: int, onward: int) -> bool:
    """From a border tile. One that has ever varied is an opening of its own, so a wide one is whole in every view."""
    if cells[onward].cluster != cells[tile].cluster or cells[onward + across].cluster != cells[tile + across].cluster:
        return False
    return not (varied[tile] or varied[tile + across] or varied[onward] or varied[onward + across])


@helper
def _width(grid: Grid, cells: Array, varied: Array, tile: int, across: int, along: int) -> int:
    """Of the opening that starts at a border tile, or 0."""
    is_first = not _runs_on(cells, varied, tile, across, tile - along)
    if grid.moves > DIRECTIONS:
        x, y, _ = coordinates(grid, tile)
        is_on_lattice = (y if across == 1 else x) % LATTICE == LATTICE - 1
        return 1 if is_first or is_on_lattice or not _runs_on(cells, varied, tile, across, tile + along) else 0
    width = 1 if is_first else 0
    while width and _runs_on(cells, varied, tile + (width - 1) * along, across, tile + width * along):
        width += 1
    return width


@helper
def _is_diagonal_opening(grid: Grid, cells: Array, clusters: Array, tile: int, right: int) -> bool:
    """Downwards, if it or a tile that it passes leaves the cluster. Rooms have them all, so their routes are exact."""
    own, leaves, touches_a_room = cells[tile].cluster, False, False
    for each in (tile, tile + right, tile + grid.stride, tile + grid.stride + right):
        if cells[each].cluster == NO_CLUSTER:
            return False
        leaves |= cells[each].cluster != own
        touches_a_room |= not clusters[cells[each].cluster].is_sector
    x, y, _ = coordinates(grid, tile)
    return leaves and (touches_a_room or (x - y if right > 0 else x + y + 1) % LATTICE == 0)
