"""Guides: the cost to go to one goal in one view of the map, from wherever an ent may be pushed.

A guide is a label for each exit and an exact field round the goal. The labels come from an A* search over the
exits, backwards from the goal, which goes on only as far as some ent has asked. Settled labels are exact
however far it has got, so a guide is a pure cache, and all ents with the same goal and view share it.
"""

from typing import NamedTuple

import numpy as np

from ...components.motion import FAR
from ...components.tilemap import DIAGONAL, NOWHERE, Grid
from ...ecs import kernel
from ...ecs.fields import Array, Row
from ...ecs.jit.addresses import address_of, call_at
from ...ecs.jit.kernels import helper, inlined
from ...ecs.jit.references import pinned
from ..terrain.geometry import (
    CLEAR,
    IMPASSABLE,
    LANE_SHIFT,
    TICKS,
    coordinates,
    corners,
    cost_of_step,
    neighbour,
    span_of,
    straight_cost,
    toll,
)
from .atlas import NO_GUIDE, NO_LABELS, Atlas
from .fields import crossing_start, field_start
from .floors import Floors, bound_landings, bound_to_exit
from .labels import OPEN, UNREACHED_LABEL, exits_of_stretch, label_base, label_of, make_room, open_label
from .openings import NO_CLUSTER

UNSETTLED = -1
CONFINED, EVERYWHERE = 0, -1
"""As `Goal.exact_within`: only the goal's own cluster and no labels, or pages for every cluster."""
STEPS_TO_SPARE = 6
"""An ent asks about the tiles round it too, and to take a search up again costs more than to go a little further."""
# A heap key is the estimated total, then the estimate of what is left, then the exit.
_EXIT_BITS, _BOUND_BITS = 24, 10


class Navigation(NamedTuple):
    grid: Grid
    atlas: Atlas
    floors: Floors
    search_at: int


def navigation_of(grid: Grid, atlas: Atlas, floors: Floors, *, has_guides: bool = True) -> Navigation:
    """It carries the address of `search`, which is large and has many callers. Without guides nothing calls it."""
    bare = pinned(Navigation(grid, atlas, floors, 0))
    if not has_guides:
        return bare
    return pinned(Navigation(bare.grid, bare.atlas, bare.floors, address_of(search, bare, 0, 0, 0, True)))


@kernel(allocates=False, inline=True)
def entry_in_view(atlas: Atlas, view: int, tile: int) -> int:
    cell = atlas.cells[tile]
    return IMPASSABLE if cell.cluster == NO_CLUSTER else int(atlas.blocks[atlas.views[view, cell.cluster] + cell.local])


def cost_in_view(atlas: Atlas, view: int, tile: int) -> int:
    """Ticks to enter a tile, or IMPASSABLE."""
    return entry_in_view(atlas, view, tile) & TICKS


@inlined
def are_clear(atlas: Atlas, view: int, one: int, other: int) -> bool:
    """Whether a diagonal step can pass between these tiles."""
    return bool(entry_in_view(atlas, view, one) & entry_in_view(atlas, view, other) & CLEAR)


@kernel(allocates=False, inline=True)
def step_in_view(nav: Navigation, view: int, tile: int, way: int) -> int:
    """What a step costs, or IMPASSABLE."""
    grid = nav.grid
    span = span_of(grid, tile, way)
    entry = entry_in_view(nav.atlas, view, neighbour(grid, tile, way))
    cost = cost_of_step(entry, span, grid.unit, grid.diagonal)
    if entry >> LANE_SHIFT and cost != IMPASSABLE and way < grid.moves:
        cost += toll(entry, way, grid.unit)
    if span == DIAGONAL and cost != IMPASSABLE:
        one, other = corners(grid, tile, way)
        return cost if are_clear(nav.atlas, view, one, other) else IMPASSABLE
    return cost


@inlined
def is_cut_off(atlas: Atlas, view: int, door: Row) -> bool:
    """Whether an exit is a diagonal step that something beside it forbids. That may lie in any cluster."""
    if door.corner == NOWHERE:
        return False
    return not are_clear(atlas, view, door.corner, door.tile + atlas.exits[door.mate].tile - door.corner)


@kernel(allocates=False)
def remaining_from(nav: Navigation, guide: int, tile: int) -> int:
    """The cost from a tile to the guide's goal, or FAR. From any other tile, some step lowers it by its cost."""
    cost = known_remaining(nav, nav.atlas.guides[guide], tile, True)
    if cost == UNSETTLED:
        lender = nav.atlas.guides[guide].lender
        call_at(nav.search_at, (nav, guide if lender == NO_GUIDE else lender, tile, STEPS_TO_SPARE, True))
        cost = known_remaining(nav, nav.atlas.guides[guide], tile, True)
    return cost


@inlined
def known_remaining(nav: Navigation, guide: Row, tile: int, must_be_exact: bool) -> int:
    """By the labels so far: an upper bound, or if it must be exact and might not be, UNSETTLED."""
    atlas = nav.atlas
    cell = atlas.cells[tile]
    if cell.cluster == NO_CLUSTER:
        return FAR
    best, handicap, source = _on_pages(atlas, guide, cell), 0, guide
    if guide.directory == NO_LABELS:
        if best < FAR or guide.lender == NO_GUIDE:
            return best
        source, handicap = atlas.guides[guide.lender], guide.handicap
        best = _on_pages(atlas, source, cell)
    cluster = atlas.clusters[cell.cluster]
    field = field_start(cluster, atlas.views[source.view_row, cell.cluster], cell.local)
    first, blocks, labels = label_base(atlas, source, cell.cluster) + cluster.first_exit, atlas.blocks, atlas.labels
    least = np.int32(2 * FAR)  # doubled like the labels, and in 32 bits, so that the loop is vectorised
    for slot in range(cluster.exits):
        to_exit, label = blocks[np.uint64(field + slot)], labels[np.uint64(first + slot)]
        least = min(least, np.int32(2 * to_exit + label))
    best = min(best, int(least) >> 1)
    if must_be_exact and not (source.exhausted or _is_within_frontier(nav.grid, source, tile, best)):
        for slot in range(cluster.exits):
            if labels[np.uint64(first + slot)] & OPEN and blocks[np.uint64(field + slot)] < best:
                return UNSETTLED
    return min(best + handicap, FAR)


@inlined
def _is_within_frontier(grid: Grid, guide: Row, tile: int, cost: int) -> bool:
    """If an open label led to less than this cost, a way through the tile would undercut the frontier."""
    x, y, floor = coordinates(grid, tile)
    to_here = straight_cost(grid, abs(x - guide.x), abs(y - guide.y))
    return bool(floor == guide.floor and to_here + cost <= guide.frontier)


@inlined
def page_bit(cluster: int) -> int:
    return 1 << (cluster & 63)


@inlined
def _on_pages(atlas: Atlas, guide: Row, cell: Row) -> int:
    if guide.page_bits & page_bit(cell.cluster):
        if guide.pages == len(atlas.clusters) and atlas.pool[guide.start + 2 * cell.cluster] == cell.cluster:
            return int(np.int64(atlas.pool[guide.start + atlas.pool[guide.start + 2 * cell.cluster + 1] + cell.local]))
        for page in range(guide.start, guide.start + 2 * guide.pages, 2):
            if atlas.pool[page] == cell.cluster:
                return int(np.int64(atlas.pool[guide.start + atlas.pool[page + 1] + cell.local]))
    return FAR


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


@kernel(allocates=False)
def search(nav: Navigation, index: int, origin: int, to_spare: int, directed: bool) -> None:
    """Go on settling labels until the cost from `origin` is exact, and that of ways longer by `to_spare` steps.

    Unless `directed`, this is Dijkstra's search, and from NOWHERE it settles all.
    The open list is not kept: it is the labels that are open.
    """
    atlas, guide, landings = nav.atlas, nav.atlas.guides[index], nav.floors.landings
    if guide.exhausted:
        return
    make_room(atlas, index)
    if not guide.is_begun:
        _begin(atlas, index)
    labels, exits, heap = atlas.labels, atlas.exits, atlas.heap
    x, y, floor = guide.x, guide.y, guide.floor = coordinates(nav.grid, origin)
    bound_landings(nav.floors, nav.grid, origin)
    coarser = 0 if nav.grid.unit == 1 else 7  # so that the bounds that break ties fit into their bits
    count, home, wanted = 0, atlas.cells[origin].cluster, 0
    for stretch in range(guide.first_stretch, guide.last_stretch + 1):
        base, (first, end) = atlas.pool[guide.start + guide.directory + stretch], exits_of_stretch(atlas, stretch)
        for door in range(first, end if base else first):
            if labels[base + door] != UNREACHED_LABEL and labels[base + door] & OPEN:
                bound = bound_to_exit(nav.grid, landings, x, y, floor, exits[door]) if directed else 0
                count = _push(heap, count, (labels[base + door] >> 1) + bound, bound >> coarser, door)
    for door in range(atlas.clusters[home].first_exit, atlas.clusters[home].first_exit + atlas.clusters[home].exits):
        wanted += label_of(atlas, guide, door) & OPEN
    wanted += home == NO_CLUSTER
    best = known_remaining(nav, guide, origin, False)

    while count:
        door, total = heap[0] & ((1 << _EXIT_BITS) - 1), heap[0] >> (_EXIT_BITS + _BOUND_BITS)
        if wanted == 0 or total >= best + to_spare * nav.grid.unit:
            guide.frontier = total
            return
        count = _pop(heap, count)
        own = label_base(atlas, guide, exits[door].cluster) + door
        if not labels[own] & OPEN:
            continue
        labels[own] -= OPEN
        cluster = atlas.clusters[exits[door].cluster]
        crossings = crossing_start(cluster, atlas.views[guide.view_row, exits[door].cluster], door - cluster.first_exit)
        for slot in range(cluster.exits):
            cost = (labels[own] >> 1) + atlas.blocks[crossings + slot]
            earlier = exits[cluster.first_exit + slot].mate
            if cost < label_of(atlas, guide, earlier) >> 1 and not is_cut_off(atlas, guide.view_row, exits[earlier]):
                open_label(atlas, index, earlier, cost)
                bound = bound_to_exit(nav.grid, landings, x, y, floor, exits[earlier]) if directed else 0
                count = _push(heap, count, cost + bound, bound >> coarser, earlier)
        if exits[door].cluster == home:
            wanted -= 1
            best = known_remaining(nav, guide, origin, False)
    guide.exhausted = True


@helper
def _begin(atlas: Atlas, index: int) -> None:
    """Open the labels of the ways onto the pages."""
    guide = atlas.guides[index]
    entrance, guide.is_begun = guide.start + guide.entrances, True
    for page in range(guide.pages):
        cluster = atlas.clusters[atlas.pool[guide.start + 2 * page]]
        for door in range(cluster.first_exit, cluster.first_exit + cluster.exits):
            if not is_cut_off(atlas, guide.view_row, atlas.exits[door]):
                open_label(atlas, index, atlas.exits[door].mate, atlas.pool[entrance])
            entrance += 1
