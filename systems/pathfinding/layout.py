"""Cuts the map into clusters, and finds the exits between them.

A small room is one cluster, and a large one is cut into sectors. The layout covers every tile that has ever
been open, so it serves all views of the map at once: a view only changes what tiles cost.
"""

from dataclasses import dataclass

import numpy as np

from ...components.tilemap import NO_ROOM, TileMap
from ...ecs.fields import Array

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

    exits = _exits(tilemap, np.ascontiguousarray(cells["cluster"]))
    clusters["first_exit"] = np.searchsorted(exits["cluster"], np.arange(len(clusters)))
    clusters["exits"] = np.diff(clusters["first_exit"], append=len(exits))
    return Layout(cells, clusters, members, exits)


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


def _exits(tilemap: TileMap, cluster: Array) -> Array:
    stairs = [
        (tile, other, 1, 1)
        for tile in np.flatnonzero(tilemap.stair).tolist()
        for other in tilemap.links[tilemap.stair[tile]].tolist()
        if tile < other
    ]
    openings = np.concatenate(
        [
            _openings(tilemap, cluster, 1, tilemap.stride),
            _openings(tilemap, cluster, tilemap.stride, 1),
            np.array(stairs, np.int64).reshape(-1, 4),
        ]
    )
    exits = np.zeros(2 * len(openings), EXIT)
    exits["tile"] = openings[:, :2].ravel()
    exits["width"], exits["step"] = np.repeat(openings[:, 2], 2), np.repeat(openings[:, 3], 2)
    exits["cluster"] = cluster[exits["tile"]]
    exits["floor"], first = np.divmod(exits["tile"], tilemap.floor_size)
    exits["top"], exits["left"] = np.divmod(first - tilemap.stride - 1, tilemap.stride)
    last = first + (exits["width"] - 1) * exits["step"]
    exits["bottom"], exits["right"] = np.divmod(last - tilemap.stride - 1, tilemap.stride)
    order = np.argsort(exits["cluster"], kind="stable")
    exits = exits[order]
    exits["mate"] = np.argsort(order)[order ^ 1]
    return exits
