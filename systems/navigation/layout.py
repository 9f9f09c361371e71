"""Cuts the map into clusters, and finds the exits between them.

A small room is one cluster, and a large one is cut into sectors. The layout covers every tile that has ever
been open, so it serves all views of the map at once: a view only changes what tiles cost.
"""

from dataclasses import dataclass, replace

import numpy as np

from ...components.tilemap import DIAGONAL, NO_ROOM, NOWHERE, Grid, TileMap
from ...ecs import kernel
from ...ecs.fields import Array
from ..terrain.geometry import coordinates, heading_of
from .openings import NO_CLUSTER, openings_from

LARGEST_WHOLE_ROOM = 1024
SECTOR = 16

CELL = np.dtype([("cluster", np.int32), ("local", np.int32)])
CLUSTER = np.dtype([(name, np.int32) for name in ("first_member", "size", "first_exit", "exits", "is_sector")])
EXIT = np.dtype(
    [
        ("cluster", np.int32),
        ("mate", np.int32),  # the exit that leads back
        ("tile", np.int32),  # the first of `width` tiles on this side, `step` apart
        ("width", np.int32),
        ("step", np.int32),
        ("span", np.int32),  # of the step that comes in by it
        ("way", np.int32),  # the same, or NOT_A_STEP for stairs and links
        ("corner", np.int32),  # if that is diagonal, one of the two tiles that it passes, and else NOWHERE
        *[(name, np.int32) for name in ("left", "top", "right", "bottom", "floor")],
    ]
)


@dataclass(frozen=True, slots=True)
class Layout:
    cells: Array
    clusters: Array
    members: Array
    exits: Array
    openings: Array
    """Rows of (tile, tile across, width, step, span there, span back), by their first tile. Each gives two exits."""
    groups: Array
    """That of each cluster, in ascending order."""
    room_sizes: Array
    """By room + 1, so that doors come first."""

    def tiles_of(self, cluster: int) -> Array:
        first, size = self.clusters[cluster].item()[:2]
        return self.members[first : first + size]

    def exits_of(self, cluster: int) -> range:
        first, count = self.clusters[cluster].item()[2:4]
        return range(first, first + count)


def ever_open(tilemap: TileMap, tiles: Array | slice = slice(None)) -> Array:
    return np.asarray(tilemap.drawn[tiles] | tilemap.varied[tiles])


def lay_out(tilemap: TileMap) -> Layout:
    tiles = np.flatnonzero(ever_open(tilemap))
    room_sizes = np.bincount(tilemap.room[tiles] + 1, minlength=len(tilemap.room_sizes) + 1)
    groups, is_sector = group_tiles(tilemap, tiles, room_sizes)
    order = np.argsort(groups, kind="stable")
    members, groups = tiles[order].astype(np.int32), groups[order]
    starts = np.flatnonzero(np.diff(groups, prepend=-1))
    clusters = np.zeros(len(starts), CLUSTER)
    clusters["first_member"], clusters["size"] = starts, np.diff(starts, append=len(members))
    clusters["is_sector"] = is_sector[order][starts]

    cells = np.zeros(len(tilemap.tiles), CELL)
    cells["cluster"] = NO_CLUSTER
    cells["cluster"][members] = np.repeat(np.arange(len(starts)), clusters["size"])
    cells["local"][members] = np.arange(len(members)) - np.repeat(starts, clusters["size"])

    openings = openings_from(tilemap, cells, clusters, tiles)
    return with_exits(
        tilemap, Layout(cells, clusters, members, np.empty(0, EXIT), openings, groups[starts], room_sizes)
    )


def group_tiles(tilemap: TileMap, tiles: Array, room_sizes: Array) -> tuple[Array, Array]:
    """A number for each tile that is the same within a cluster, and whether that cluster is a sector."""
    room = tilemap.room[tiles].astype(np.int64)
    for offset in (1, tilemap.stride, -1, -tilemap.stride):  # a door goes with a room beside it
        doors = room == NO_ROOM
        room[doors] = tilemap.room[tiles[doors] + offset]
    is_sector = (room_sizes[room + 1] > LARGEST_WHOLE_ROOM) | (room == NO_ROOM)
    row, x = np.divmod(tiles, tilemap.stride)
    floor, y = np.divmod(row, tilemap.height + 2)
    corner = floor * tilemap.floor_size + (y - 1) // SECTOR * tilemap.stride + (x - 1) // SECTOR
    return (room + 1) * len(tilemap.tiles) + np.where(is_sector, corner, 0), is_sector


def with_exits(tilemap: TileMap, layout: Layout) -> Layout:
    """The layout with the exits that its openings give."""
    clusters, cluster = layout.clusters.copy(), layout.cells["cluster"][layout.openings[:, :2].ravel()]
    clusters["exits"] = np.bincount(cluster, minlength=len(clusters))
    clusters["first_exit"] = np.cumsum(clusters["exits"]) - clusters["exits"]
    exits = np.empty(len(cluster), EXIT)
    if len(exits):
        _fill_exits(tilemap.grid, layout.cells, layout.openings, clusters["first_exit"].copy(), exits)
    return replace(layout, clusters=clusters, exits=exits)


@kernel(allocates=False)
def _fill_exits(grid: Grid, cells: Array, openings: Array, next_slot: Array, exits: Array) -> None:
    """Each cluster's exits are in the order of the openings."""
    for index in range(len(openings)):
        width, step, mate = openings[index, 2], openings[index, 3], 0
        for side in range(2):
            tile = openings[index, side]
            slot = next_slot[cells[tile].cluster]
            next_slot[cells[tile].cluster] += 1
            door = exits[slot]
            door.cluster, door.tile, door.width, door.step = cells[tile].cluster, tile, width, step
            door.span = openings[index, 5 - side]
            door.way = heading_of(grid, tile - openings[index, 1 - side])
            door.corner = openings[index, 0] + grid.stride if door.span == DIAGONAL else NOWHERE
            door.left, door.top, door.floor = coordinates(grid, tile)
            door.right, door.bottom, _ = coordinates(grid, tile + (width - 1) * step)
            if side:
                door.mate, exits[mate].mate = mate, slot
            mate = slot
