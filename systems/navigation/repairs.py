"""Mends a layout for one tile. The result is just what `lay_out` would give, so a repair never changes a route."""

from dataclasses import replace

import numpy as np

from ...components.tilemap import NO_ROOM, TileMap
from ...ecs.fields import Array
from ..terrain.regions import area_tiles
from .layout import LARGEST_WHOLE_ROOM, SECTOR, Layout, group_tiles, with_exits
from .openings import NO_CLUSTER, openings_from


def take_in_varied(tilemap: TileMap, layout: Layout, tile: int) -> tuple[Layout, set[int]] | None:
    """The layout now that a tile has varied, and the clusters that differ in it. None if it must be made anew.

    The old layout must not be used afterwards.
    """
    reshaped = set()
    if not tilemap.drawn[tile]:
        if (larger := _add_tile(tilemap, layout, tile)) is None:
            return None
        layout, reshaped = larger, {larger.cells["cluster"].item(tile)}
    cluster = layout.cells["cluster"]
    near = tile + np.add.outer(np.arange(-1, 2) * tilemap.stride, np.arange(-1, 2)).ravel()
    if set(cluster[near].tolist()) <= {cluster.item(tile), NO_CLUSTER}:
        return layout, reshaped
    openings, differing = _openings_anew(tilemap, layout, tile)
    reshaped |= {cluster.item(end) for opening in differing for end in opening[:2]}
    return with_exits(tilemap, replace(layout, openings=openings)) if differing else layout, reshaped


def _openings_anew(tilemap: TileMap, layout: Layout, tile: int) -> tuple[Array, set[tuple[int, ...]]]:
    """All the openings, with those near a tile worked out again, and the ones that have come or gone."""
    first, last = square = tilemap.square_round(tile, SECTOR)
    start, end = layout.openings[:, 0].searchsorted([first, last + 1])
    rows = layout.openings[start:end]
    columns = rows[:, 0] % tilemap.stride
    is_near = (first % tilemap.stride <= columns) & (columns <= last % tilemap.stride)
    new = openings_from(tilemap, layout.cells, layout.clusters, area_tiles(tilemap, square))
    merged = np.concatenate([rows[~is_near], new])
    merged = merged[np.argsort(merged[:, 0], kind="stable")]
    differing = set(map(tuple, rows[is_near].tolist())) ^ set(map(tuple, new.tolist()))
    return np.concatenate([layout.openings[:start], merged, layout.openings[end:]]), differing


def _add_tile(tilemap: TileMap, layout: Layout, tile: int) -> Layout | None:
    """For a wall that has been dug out, if it joins a cluster and moves no other tile into another."""
    room, sizes, around = tilemap.room.item(tile), layout.room_sizes, tilemap.sides(tile)
    beside_door = any(tilemap.varied[each] and tilemap.room[each] == NO_ROOM for each in around)
    if beside_door or len(tilemap.room_sizes) >= len(sizes) or sizes[room + 1] == LARGEST_WHOLE_ROOM:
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
    return layout
