"""Guides: the cost to go to one goal in one view of the map, from wherever an ent may be pushed.

A guide is a label for each exit and an exact field round the goal. The labels come from an A* search over the
exits, backwards from the goal, which goes on only as far as some ent has asked. Settled labels are exact
however far it has got, so a guide is a pure cache, and all ents with the same goal and view share it.
"""

from typing import NamedTuple

import numpy as np

from ...components.motion import FAR
from ...components.tilemap import Grid
from ...ecs import kernel
from ...ecs.fields import Array, Row
from ...ecs.kernels import helper, inlined
from ...ecs.references import by_reference
from ..terrain.geometry import IMPASSABLE, coordinates
from .fields import Canvas, cost_on_entering, crossing_start, field_start, seed, spread
from .floors import Floors, bound_landings, bound_to_exit
from .layout import NO_CLUSTER, SECTOR

GUIDE = np.dtype(
    [
        ("labels", np.int64),  # where its labels begin in the pool; (cluster, offset) pairs of its pages follow
        ("view_row", np.int32),
        ("pages", np.int32),
        ("size", np.int32),
        ("exhausted", np.bool_),  # every label that can be settled is
    ],
    align=True,
)
UNSETTLED = -1
CONFINED = 0

# A label is twice the cost to go, plus one while it may still fall.
_OPEN = 1
_UNREACHED = 2 * FAR + _OPEN
# A heap key is the estimated total, then the estimate of what is left, then the exit.
_EXIT_BITS, _BOUND_BITS = 24, 10


class Atlas(NamedTuple):
    """The hierarchy and its guides, as kernels see them."""

    cells: Array
    clusters: Array
    exits: Array
    blocks: Array
    views: Array
    guides: Array
    pool: Array
    heap: Array


class Navigation(NamedTuple):
    grid: Grid
    atlas: Atlas
    floors: Floors


@kernel(allocates=False, inline=True)
def cost_in_view(atlas: Atlas, view: int, tile: int) -> int:
    """Ticks to enter a tile, or IMPASSABLE."""
    cell = atlas.cells[tile]
    return IMPASSABLE if cell.cluster == NO_CLUSTER else int(atlas.blocks[atlas.views[view, cell.cluster] + cell.local])


@kernel(allocates=False)
def remaining(nav: Navigation, guide: int, tile: int) -> int:
    """`remaining_from`, for calls from Python."""
    return remaining_from(by_reference(nav), guide, tile)


@kernel(allocates=False)
def search(nav: Navigation, guide: int, origin: int, whole_cluster: bool, directed: bool) -> None:
    """`_settle_labels`, for calls from Python."""
    _settle_labels(by_reference(nav), guide, origin, whole_cluster, directed)


@helper
def remaining_from(nav: Navigation, guide: int, tile: int) -> int:
    """Ticks from a tile to the guide's goal, or FAR. From any other tile, some step lowers it by its cost."""
    cost = known_remaining(nav.atlas, nav.atlas.guides[guide], tile, True)
    if cost == UNSETTLED:
        _settle_labels(nav, guide, tile, True, True)
        cost = known_remaining(nav.atlas, nav.atlas.guides[guide], tile, True)
    return cost


@inlined
def known_remaining(atlas: Atlas, guide: Row, tile: int, must_be_exact: bool) -> int:
    """By the labels so far: an upper bound, or if it must be exact and might not be, UNSETTLED."""
    cell = atlas.cells[tile]
    if cell.cluster == NO_CLUSTER:
        return FAR
    best = FAR
    pages = guide.labels + len(atlas.exits)
    for page in range(pages, pages + 2 * guide.pages, 2):
        if atlas.pool[page] == cell.cluster:
            best = atlas.pool[guide.labels + atlas.pool[page + 1] + cell.local]
    cluster = atlas.clusters[cell.cluster]
    field = field_start(cluster, atlas.views[guide.view_row, cell.cluster], cell.local)
    labels = guide.labels + cluster.first_exit
    nearest_open = FAR
    for slot in range(cluster.exits):
        to_exit, label = atlas.blocks[np.uint64(field + slot)], atlas.pool[np.uint64(labels + slot)]
        best = min(best, to_exit + (label >> 1))
        nearest_open = min(nearest_open, to_exit if label & _OPEN else FAR)
    return UNSETTLED if must_be_exact and nearest_open < best and not guide.exhausted else int(best)


@helper
def _push(heap: Array, count: int, total: int, bound: int, door: int) -> int:
    key = (min(total, FAR) << _BOUND_BITS | min(bound, (1 << _BOUND_BITS) - 1)) << _EXIT_BITS | door
    hole = count
    while hole and heap[(hole - 1) >> 1] > key:
        heap[hole] = heap[(hole - 1) >> 1]
        hole = (hole - 1) >> 1
    heap[hole] = key
    return count + 1


@helper
def _pop(heap: Array, count: int) -> int:
    left = count - 1
    hole, last = 0, heap[left]
    while 2 * hole + 1 < left:
        child = 2 * hole + 1
        child += heap[child + 1] < heap[child]  # one past the end still holds `last`, which stops the loop
        if heap[child] >= last:
            break
        heap[hole], hole = heap[child], child
    heap[hole] = last
    return left


@helper
def _settle_labels(nav: Navigation, index: int, origin: int, whole_cluster: bool, directed: bool) -> None:
    """Go on settling labels until the cost from `origin` is exact, or those of its whole cluster are.

    Unless `directed`, this is Dijkstra's search. The open list is not kept: it is the labels that are open.
    """
    atlas, guide, landings = nav.atlas, nav.atlas.guides[index], nav.floors.landings
    labels, exits, heap = atlas.pool[guide.labels :], atlas.exits, atlas.heap
    x, y, floor = coordinates(nav.grid, origin)
    bound_landings(nav.floors, nav.grid, origin)
    count, home, wanted = 0, atlas.cells[origin].cluster, 0
    for door in range(len(exits)):
        if labels[door] & _OPEN and labels[door] != _UNREACHED:
            bound = bound_to_exit(landings, x, y, floor, exits[door]) if directed else 0
            count = _push(heap, count, (labels[door] >> 1) + bound, bound, door)
    for door in range(atlas.clusters[home].first_exit, atlas.clusters[home].first_exit + atlas.clusters[home].exits):
        wanted += labels[door] & _OPEN
    best = FAR if whole_cluster else known_remaining(atlas, guide, origin, False)

    while count:
        door, total = heap[0] & ((1 << _EXIT_BITS) - 1), heap[0] >> (_EXIT_BITS + _BOUND_BITS)
        if wanted == 0 or (total >= best and not whole_cluster):
            return
        count = _pop(heap, count)
        if not labels[door] & _OPEN:
            continue
        labels[door] -= _OPEN
        cluster = atlas.clusters[exits[door].cluster]
        crossings = crossing_start(cluster, atlas.views[guide.view_row, exits[door].cluster], door - cluster.first_exit)
        for slot in range(cluster.exits):
            cost = (labels[door] >> 1) + atlas.blocks[crossings + slot]
            earlier = exits[cluster.first_exit + slot].mate
            if cost < labels[earlier] >> 1:
                labels[earlier] = 2 * cost + _OPEN
                bound = bound_to_exit(landings, x, y, floor, exits[earlier]) if directed else 0
                count = _push(heap, count, cost + bound, bound, earlier)
        if exits[door].cluster == home:
            wanted -= 1
            best = known_remaining(atlas, guide, origin, False)
    guide.exhausted = True


@kernel(allocates=False)
def open_guide(atlas: Atlas, grid: Grid, members: Array, canvas: Canvas, index: int, goal: Array, margin: int) -> bool:
    """Start the guide whose `labels` and `view` are set. False if the pool has too little room left.

    The exact field covers the sectors within `margin`. With CONFINED, the guide is only that of the goal's cluster.
    """
    guide, chosen, confined = atlas.guides[index], atlas.heap, margin == CONFINED
    guide.pages = _choose_pages(atlas, grid, goal, margin, chosen)
    guide.size = len(atlas.exits) + 2 * guide.pages
    for page in range(guide.pages):
        guide.size += atlas.clusters[chosen[page]].size
    if guide.labels + guide.size > len(atlas.pool):
        return False

    for page in range(guide.pages):
        cluster, block = atlas.clusters[chosen[page]], atlas.views[guide.view_row, chosen[page]]
        for local in range(cluster.size):
            tile = members[cluster.first_member + local]
            canvas.cost[tile], canvas.distance[tile] = atlas.blocks[block + local], FAR
    seeds = 0
    for tile in goal:
        seeds = seed(canvas, tile, seeds)
    spread(canvas, seeds)

    own = atlas.pool[guide.labels :]
    for door in range(len(atlas.exits)):
        own[door] = _UNREACHED
    offset = len(atlas.exits) + 2 * guide.pages
    for page in range(guide.pages):
        cluster = atlas.clusters[chosen[page]]
        own[len(atlas.exits) + 2 * page], own[len(atlas.exits) + 2 * page + 1] = chosen[page], offset
        for door in range(cluster.first_exit, cluster.first_exit + (0 if confined else cluster.exits)):
            own[atlas.exits[door].mate] = 2 * cost_on_entering(canvas, atlas.exits[door]) + _OPEN
        for local in range(cluster.size):
            tile = members[cluster.first_member + local]
            own[offset + local], canvas.cost[tile] = canvas.distance[tile], IMPASSABLE
        offset += cluster.size
    guide.exhausted = confined
    return True


@helper
def _choose_pages(atlas: Atlas, grid: Grid, goal: Array, margin: int, chosen: Array) -> int:
    """List the clusters of the goal's tiles, and the sectors within a margin of them."""
    count = 0
    for tile in goal:
        own = atlas.cells[tile].cluster
        reach = margin if own != NO_CLUSTER and atlas.clusters[own].is_sector else 0
        for down in range(-reach, reach + 1, SECTOR // 2):
            for right in range(-reach, reach + 1, SECTOR // 2):
                near = tile + down * grid.stride + right
                cluster = atlas.cells[near].cluster if 0 <= near < len(atlas.cells) else NO_CLUSTER
                page = count - 1
                while page >= 0 and chosen[page] != cluster:
                    page -= 1
                if cluster != NO_CLUSTER and page < 0:
                    chosen[count] = cluster
                    count += 1
    return count


@kernel(allocates=False)
def holds_in_view(atlas: Atlas, index: int, view: int) -> bool:
    """Whether all that a guide has worked out so far is just as true in another view."""
    guide = atlas.guides[index]
    pages = guide.labels + len(atlas.exits)
    for number in range(len(atlas.clusters)):
        cluster, old, new = atlas.clusters[number], atlas.views[guide.view_row, number], atlas.views[view, number]
        if old == new:
            continue
        for page in range(guide.pages):
            if atlas.pool[pages + 2 * page] == number:
                return False
        for slot in range(cluster.exits):
            if not atlas.pool[guide.labels + cluster.first_exit + slot] & _OPEN:
                start = crossing_start(cluster, 0, slot)
                for offset in range(start, start + cluster.exits):
                    if atlas.blocks[old + offset] != atlas.blocks[new + offset]:
                        return False
    return True


def settled_exits(atlas: Atlas, index: int) -> Array:
    first = atlas.guides["labels"][index]
    return np.flatnonzero(atlas.pool[first : first + len(atlas.exits)] & _OPEN == 0)
