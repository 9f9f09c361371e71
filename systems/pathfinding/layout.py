"""Cuts the map into clusters, and finds the exits between them.

A small room is one cluster, and a large one is cut into sectors. The layout covers every tile that has ever
been open, so it serves all views of the map at once: a view only changes what tiles cost.
"""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from ...components.tilemap import NO_ROOM, Grid, TileMap
from ...ecs import kernel
from ...ecs.fields import Array
from ..terrain.geometry import coordinates

LARGEST_WHOLE_ROOM = 1024
SECTOR = 16
NO_CLUSTER = -1

CELL = np.dtype([("cluster", np.int32), ("local", np.int32)])
CLUSTER = np.dtype([(name, np.int32) for name in ("first_member", "size", "first_exit", "exits", "is_sector")])
EXIT = np.dtype(
    [
        ("cluster", np.int32),
        ("mate", np.int32),  # the exit that leads back
        ("tile", np.int32),  # the first of `width` tiles on this side, `step` apart
        ("width", np.int32),
        ("step", np.int32),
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
    """Rows of (tile, tile across, width, step). Each gives two exits."""

    def tiles_of(self, cluster: int) -> Array:
        first, size = self.clusters[cluster].item()[:2]
        return self.members[first : first + size]

    def exits_of(self, cluster: int) -> range:
        first, count = self.clusters[cluster].item()[2:4]
        return range(first, first + count)


def ever_open(tilemap: TileMap) -> Array:
    return tilemap.drawn | tilemap.varied


def lay_out(tilemap: TileMap) -> Layout:
    tiles = np.flatnonzero(ever_open(tilemap))
    groups, is_sector = _groups(tilemap, tiles)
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

    return _with_exits(tilemap, cells, clusters, members, _all_openings(tilemap, cells["cluster"].copy()))


def split_openings(tilemap: TileMap, layout: Layout, tile: int) -> tuple[Layout, set[int]]:
    """What `lay_out` would give now that an open tile has varied, and the clusters whose exits differ in it."""
    cluster = layout.cells["cluster"]
    if set(cluster[tilemap.neighbours(tile)].tolist()) <= {cluster.item(tile), NO_CLUSTER}:
        return layout, set()
    openings, reshaped = layout.openings, set()
    beyond = tile - openings[:, :2]
    rows, sides = np.nonzero((beyond >= 0) & (beyond < openings[:, 2:3] * openings[:, 3:]))
    for row, side in zip(rows[::-1].tolist(), sides[::-1].tolist()):
        inside, outside, width, step = openings[row].tolist()
        place, aside = divmod(beyond.item(row, side), step)
        if width > 1 and not aside:
            runs = [(first, end) for first, end in pairwise((0, place, place + 1, width)) if first < end]
            parts = [(inside + first * step, outside + first * step, end - first, step) for first, end in runs]
            openings = np.concatenate([openings[:row], parts, openings[row + 1 :]])
            reshaped |= {cluster.item(inside), cluster.item(outside)}
    if not reshaped:
        return layout, reshaped
    return _with_exits(tilemap, layout.cells, layout.clusters.copy(), layout.members, openings), reshaped


def _groups(tilemap: TileMap, tiles: Array) -> tuple[Array, Array]:
    """A number for each tile that is the same within a cluster, and whether that cluster is a sector."""
    room = tilemap.room[tiles].astype(np.int64)
    sizes = np.bincount(room + 1, minlength=1)
    for offset in (1, tilemap.stride, -1, -tilemap.stride):  # a door goes with a room beside it
        doors = room == NO_ROOM
        room[doors] = tilemap.room[tiles[doors] + offset]
    is_sector = (sizes[room + 1] > LARGEST_WHOLE_ROOM) | (room == NO_ROOM)
    row, x = np.divmod(tiles, tilemap.stride)
    floor, y = np.divmod(row, tilemap.height + 2)
    corner = floor * tilemap.floor_size + (y - 1) // SECTOR * tilemap.stride + (x - 1) // SECTOR
    return (room + 1) * len(tilemap.tiles) + np.where(is_sector, corner, 0), is_sector


def _openings(tilemap: TileMap, cluster: Array, across: int, along: int) -> Array:
    """Rows of (tile, tile across, width, step) for each straight run of border between two clusters.

    A tile that has ever varied is an opening of its own, so a wide one is whole in every view.
    """
    inside = np.flatnonzero((cluster[:-across] != cluster[across:]) & (cluster[:-across] != NO_CLUSTER))
    inside = inside[cluster[inside + across] != NO_CLUSTER]
    if along > 1:
        inside = inside[np.argsort(inside % along, kind="stable")]
    outside = inside + across
    plain = ~(tilemap.varied[inside] | tilemap.varied[outside])
    continues = (np.diff(inside) == along) & plain[1:] & plain[:-1]
    continues &= (np.diff(cluster[inside]) == 0) & (np.diff(cluster[outside]) == 0)
    starts = np.flatnonzero(np.concatenate([[True], ~continues])[: len(inside)])
    widths = np.diff(starts, append=len(inside))
    return np.column_stack([inside[starts], outside[starts], widths, np.full(len(starts), along)])


def _all_openings(tilemap: TileMap, cluster: Array) -> Array:
    stairs = [
        (tile, other, 1, 1)
        for tile in np.flatnonzero(tilemap.stair).tolist()
        for other in tilemap.links[tilemap.stair[tile]].tolist()
        if tile < other
    ]
    return np.concatenate(
        [
            _openings(tilemap, cluster, 1, tilemap.stride),
            _openings(tilemap, cluster, tilemap.stride, 1),
            np.array(stairs, np.int64).reshape(-1, 4),
        ]
    )


def _with_exits(tilemap: TileMap, cells: Array, clusters: Array, members: Array, openings: Array) -> Layout:
    cluster = cells["cluster"][openings[:, :2].ravel()]
    clusters["exits"] = np.bincount(cluster, minlength=len(clusters))
    clusters["first_exit"] = np.cumsum(clusters["exits"]) - clusters["exits"]
    exits = np.empty(len(cluster), EXIT)
    _fill_exits(tilemap.grid, cells, openings, clusters["first_exit"].copy(), exits)
    return Layout(cells, clusters, members, exits, openings)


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
            door.left, door.top, door.floor = coordinates(grid, tile)
            door.right, door.bottom, _ = coordinates(grid, tile + (width - 1) * step)
            if side:
                door.mate, exits[mate].mate = mate, slot
            mate = slot
