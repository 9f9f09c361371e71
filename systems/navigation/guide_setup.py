"""Starts a guide, and tells whether an old one can be kept."""

import numpy as np

from ...components.motion import FAR
from ...components.tilemap import DIRECTIONS, NOWHERE
from ...ecs import kernel
from ...ecs.fields import Array, Row
from ...ecs.jit.kernels import helper, inlined
from ..terrain.geometry import IMPASSABLE, corners
from .atlas import NO_GUIDE, NO_LABELS, Atlas
from .fields import Canvas, cost_on_entering, crossing_start, seed, spread
from .guides import EVERYWHERE, Navigation, are_clear, page_bit
from .labels import OPEN, UNREACHED_LABEL, add_stretch, exits_of_stretch, forget_labels, label_of, make_room, stretches
from .layout import SECTOR
from .openings import NO_CLUSTER

NO_ROOM_LEFT, DOES_NOT_HOLD = -1, -2


@kernel(allocates=False)
def open_guide(
    atlas: Atlas,
    members: Array,
    canvas: Canvas,
    view: int,
    goal: Array,
    margin: int,
    rectangle: tuple[int, int],
    labelled: bool,
    is_kept: bool,
) -> int:
    """Start the next guide, and return its index or NO_ROOM_LEFT. Unless it `is_kept`, the one after replaces it.

    Its pages hold the exact field over the goal's clusters, and the sectors within `margin` or in the rectangle.
    """
    index, chosen = atlas.tally[0].guides, atlas.heap
    guide = atlas.guides[index]
    guide.start, guide.view_row = atlas.tally[0].pool_used, view
    guide.pages = _choose_pages(atlas, canvas.stride, goal, margin, rectangle, chosen)
    guide.size, guide.page_bits = 2 * guide.pages, 0
    for page in range(guide.pages):
        guide.size += atlas.clusters[chosen[page]].size
        guide.page_bits |= page_bit(chosen[page])
    guide.entrances, guide.directory, guide.exhausted = guide.size, NO_LABELS, True
    if labelled:
        for page in range(guide.pages):
            guide.size += atlas.clusters[chosen[page]].exits
        guide.directory, guide.size = guide.size, guide.size + stretches(atlas)
    if guide.start + guide.size > len(atlas.pool):
        return NO_ROOM_LEFT

    for page in range(guide.pages):
        cluster, block = atlas.clusters[chosen[page]], atlas.views[guide.view_row, chosen[page]]
        for local in range(cluster.size):
            tile = members[cluster.first_member + local]
            canvas.cost[tile], canvas.distance[tile] = atlas.blocks[block + local], FAR
    seeds = 0
    for tile in goal:
        seeds = seed(canvas, tile, seeds)
    spread(canvas, seeds)
    if labelled:
        _note_entrances(atlas, canvas, guide, chosen)
        forget_labels(atlas, guide)
        atlas.tally[0].used = atlas.tally[0].kept
    _copy_pages(atlas, members, canvas, guide, chosen)
    if is_kept:
        _keep_next(atlas)
    return int(index)


@inlined
def _keep_next(atlas: Atlas) -> None:
    tally = atlas.tally[0]
    tally.pool_used += atlas.guides[tally.guides].size
    tally.guides += 1


@helper
def _note_entrances(atlas: Atlas, canvas: Canvas, guide: Row, chosen: Array) -> None:
    entrance = guide.start + guide.entrances
    for page in range(guide.pages):
        cluster = atlas.clusters[chosen[page]]
        for door in range(cluster.first_exit, cluster.first_exit + cluster.exits):
            atlas.pool[entrance], entrance = cost_on_entering(canvas, atlas.exits[door]), entrance + 1


@helper
def _copy_pages(atlas: Atlas, members: Array, canvas: Canvas, guide: Row, chosen: Array) -> None:
    """Also wipes the canvas. The anchor is the middle tile of the goal's cluster, or else the last before it."""
    own, offset = atlas.pool[guide.start :], 2 * guide.pages
    guide.anchor, guide.lender, guide.handicap = NOWHERE, NO_GUIDE, 0
    for page in range(guide.pages):
        cluster = atlas.clusters[chosen[page]]
        own[2 * page], own[2 * page + 1] = chosen[page], offset
        for local in range(cluster.size):
            tile = members[cluster.first_member + local]
            own[offset + local], canvas.cost[tile] = canvas.distance[tile], IMPASSABLE
            if canvas.distance[tile] < FAR:
                guide.handicap = max(guide.handicap, canvas.distance[tile] + 1)
                if page == 0 and (guide.anchor == NOWHERE or 2 * local <= cluster.size + SECTOR):
                    guide.anchor = tile
        offset += cluster.size


@helper
def _choose_pages(
    atlas: Atlas, stride: int, goal: Array, margin: int, rectangle: tuple[int, int], chosen: Array
) -> int:
    """List the clusters of the goal's tiles, and round those in sectors also the margin and the rectangle."""
    cells, clusters = atlas.cells, atlas.clusters
    if margin == EVERYWHERE:
        for cluster in range(len(clusters)):
            chosen[cluster] = cluster
        return len(clusters)
    count, is_among_sectors = 0, False
    for tile in goal:
        own = cells[tile].cluster
        count = _choose(own, chosen, count)
        if own != NO_CLUSTER and clusters[own].is_sector:
            count = _choose_all(cells, stride, tile - margin * (stride + 1), 2 * margin, 2 * margin, chosen, count)
            is_among_sectors = True
    first, last = rectangle
    if is_among_sectors and first != NOWHERE:
        count = _choose_all(cells, stride, first, (last - first) % stride, (last - first) // stride, chosen, count)
    return count


@helper
def _choose_all(cells: Array, stride: int, corner: int, width: int, height: int, chosen: Array, count: int) -> int:
    for down in range(0, height + 1, SECTOR // 2):
        for right in range(0, width + 1, SECTOR // 2):
            near = corner + down * stride + right
            count = _choose(cells[near].cluster if 0 <= near < len(cells) else NO_CLUSTER, chosen, count)
    return count


@helper
def _choose(cluster: int, chosen: Array, count: int) -> int:
    for page in range(count - 1, -1, -1):
        if chosen[page] == cluster:
            return count
    chosen[count] = cluster
    return count + (cluster != NO_CLUSTER)


@helper
def _holds_in_view(atlas: Atlas, index: int, view: int, has_diagonals: bool) -> bool:
    """Whether all that a guide has worked out so far is just as true in another view."""
    guide = atlas.guides[index]
    if guide.directory == NO_LABELS:
        return False
    for number in range(len(atlas.clusters)):
        old, new = atlas.views[guide.view_row, number], atlas.views[view, number]
        if old == new:
            continue
        cluster = atlas.clusters[number]
        for page in range(guide.pages):
            if atlas.pool[guide.start + 2 * page] == number:
                return False
        for slot in range(cluster.exits):
            label = label_of(atlas, guide, cluster.first_exit + slot)
            if has_diagonals and label != UNREACHED_LABEL:  # the change may cut off a step between other clusters
                return False
            if not label & OPEN:
                start = crossing_start(cluster, 0, slot)
                for offset in range(start, start + cluster.exits):
                    if atlas.blocks[old + offset] != atlas.blocks[new + offset]:
                        return False
    return True


@kernel(allocates=False)
def copy_guide(atlas: Atlas, earlier: int, view: int, has_diagonals: bool) -> int:
    """Keep a copy of a guide for another view. Returns its index, DOES_NOT_HOLD or NO_ROOM_LEFT."""
    if not _holds_in_view(atlas, earlier, view, has_diagonals):
        return DOES_NOT_HOLD
    index, start = atlas.tally[0].guides, atlas.tally[0].pool_used
    old, new = atlas.guides[earlier], atlas.guides[index]
    new.size = old.size
    if start + old.size > len(atlas.pool):
        return NO_ROOM_LEFT
    make_room(atlas, earlier)
    atlas.guides[index] = old
    new.start, new.view_row, atlas.tally[0].used = start, view, atlas.tally[0].kept
    for offset in range(old.size):
        atlas.pool[start + offset] = atlas.pool[old.start + offset]
    for stretch in range(old.first_stretch, old.last_stretch + 1):
        source, (first, end) = atlas.pool[old.start + old.directory + stretch], exits_of_stretch(atlas, stretch)
        if source:
            base = add_stretch(atlas, index, stretch)
            for door in range(first, end):
                atlas.labels[base + door] = atlas.labels[source + door]
    atlas.tally[0].kept = atlas.tally[0].used
    _keep_next(atlas)
    return int(index)


@kernel
def diagonally_beside(nav: Navigation, view: int, tiles: Array) -> Array:
    """The tiles from which a diagonal step would lead to one of these, if it could be entered."""
    grid, found, count = nav.grid, np.empty(DIRECTIONS * len(tiles), np.int32), 0
    for tile in tiles:
        for way in range(DIRECTIONS, grid.moves if grid.stride < tile < len(grid.tiles) - grid.stride - 1 else 0):
            one, other = corners(grid, tile, way)
            if are_clear(nav.atlas, view, one, other):
                found[count], count = one + other - tile, count + 1
    return found[:count]
