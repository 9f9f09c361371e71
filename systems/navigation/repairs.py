"""Mends a layout for one tile. The result is just what `lay_out` would give, so a repair never changes a route."""

from dataclasses import replace
from itertools import pairwise

import numpy as np

from ...components.tilemap import DIRECTIONS, NO_ROOM, TileMap
from .layout import LARGEST_WHOLE_ROOM, NO_CLUSTER, Layout, group_tiles, with_exits


def take_in_varied(tilemap: TileMap, layout: Layout, tile: int) -> tuple[Layout, set[int]] | None:
    """The layout now that a tile has varied, and the clusters that differ in it. None if it must be made anew.

    The old layout must not be used afterwards.
    """
    return (_split_openings if tilemap.drawn[tile] else _add_tile)(tilemap, layout, tile)


def _split_openings(tilemap: TileMap, layout: Layout, tile: int) -> tuple[Layout, set[int]]:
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
    return with_exits(tilemap, replace(layout, openings=openings)) if reshaped else layout, reshaped


def _add_tile(tilemap: TileMap, layout: Layout, tile: int) -> tuple[Layout, set[int]] | None:
    """For a wall that has been dug out, if it joins a cluster and moves no other tile into another."""
    room, sizes, around = tilemap.room.item(tile), layout.room_sizes, tilemap.neighbours(tile)[:DIRECTIONS]
    beside_door = any(tilemap.varied[each] and tilemap.room[each] == NO_ROOM for each in around)
    if beside_door or tilemap.room.max() + 1 >= len(sizes) or sizes[room + 1] == LARGEST_WHOLE_ROOM:
        return None
    group = group_tiles(tilemap, np.array([tile]), sizes)[0].item()
    own = int(layout.groups.searchsorted(group))
    if own == len(layout.groups) or layout.groups[own] != group:
        return None
    place = layout.clusters["first_member"][own] + layout.tiles_of(own).searchsorted(tile)
    layout = replace(layout, members=np.insert(layout.members, place, tile))
    sizes[room + 1] += 1
    layout.clusters["size"][own] += 1
    layout.clusters["first_member"][own + 1 :] += 1
    cluster, tiles = layout.cells["cluster"], layout.tiles_of(own)
    cluster[tile], layout.cells["local"][tiles] = own, np.arange(len(tiles))
    across = [each for each in around if cluster[each] not in (own, NO_CLUSTER)]
    for other in across:
        layout = _add_opening(tilemap, layout, min(tile, other), max(tile, other))
    return with_exits(tilemap, layout) if across else layout, {own, *cluster[across].tolist()}


def _add_opening(tilemap: TileMap, layout: Layout, inside: int, outside: int) -> Layout:
    stride, openings = tilemap.stride, layout.openings
    tiles, gaps = openings[:, 0], openings[:, 1] - openings[:, 0]
    eastward = np.count_nonzero(gaps == 1)
    if outside - inside == 1:
        columns, column = tiles[:eastward] % stride, inside % stride
        place = np.count_nonzero((columns < column) | ((columns == column) & (tiles[:eastward] < inside)))
    else:
        place = eastward + np.count_nonzero((gaps == stride) & (tiles < inside))
    opening = inside, outside, 1, stride if outside - inside == 1 else 1
    return replace(layout, openings=np.insert(openings, place, opening, axis=0))
