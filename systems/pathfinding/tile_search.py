"""A* over tiles, for single paths across open ground and as a baseline. Its paths are shortest ones."""

from typing import NamedTuple

import numpy as np

from ...components.tilemap import DIAGONAL, DIRECTIONS, MAX_COST, MAX_WAYS, NOWHERE, Grid, TileMap
from ...ecs import World, kernel
from ...ecs.fields import Array
from ...ecs.jit.kernels import helper, inlined
from ...ecs.jit.references import pinned
from ..navigation.layout import LARGEST_WHOLE_ROOM, ever_open
from ..terrain.edit_watch import EditWatch
from ..terrain.geometry import (
    CLEAR,
    IMPASSABLE,
    PLAIN_COSTS,
    TICKS,
    coordinates,
    cost_of_step,
    entries_for,
    neighbour,
    span_of,
    ways_from,
)
from .jump_points import (
    ANY_HEADING,
    LONGEST_JUMP,
    PASSABLE_CORNER,
    RUN,
    is_cut_off,
    is_worth_trying,
    jump,
    measure_runs,
)
from .landmarks import (
    DIAGONAL_WEIGHT,
    LANDMARKS,
    UNREACHED,
    Ring,
    estimate,
    landmark_table,
    straight_table,
    take_in_opened,
)

VISIT = np.dtype([("stamp", np.int32), ("parent", np.int32), ("trail", np.int64)])
"""The trail is the cost so far, and in its lowest bits the heading."""
ENTRY = np.dtype([("tile", np.int32), ("below", np.int32)])
_HEADING_BITS = 4
_EMPTY = 0
_FEW = 64
_MOST_TABLES_OF_COSTS = 16
_LAST_STAMP = 2**31 - 10
_NOT_FOUND = 2**60
# With 8 moves. 19601 / 13860 is √2 to nine places, and a bucket is about a seventh of a step wide.
_STRAIGHT, _DIAGONAL, _BUCKET_BITS = 13860, 19601, 11


class Workspace(NamedTuple):
    grid: Grid
    table: Array  # of landmarks
    runs: Array
    visits: Array
    entries: Array
    buckets: Array
    counters: Array  # the stamp of the last search, and the tiles that it expanded


@inlined
def _step(space: Workspace, tile: int, way: int, heading: int, right: int, down: int) -> tuple[int, int]:
    """Where a way leads, by a jump unless `heading` is negative, and what that costs. Or NOWHERE."""
    grid, runs = space.grid, space.runs
    span = span_of(grid, tile, way)
    if way >= grid.moves or heading < 0:
        onward, steps = (
            NOWHERE if span == DIAGONAL and is_cut_off(grid, runs, tile, way) else neighbour(grid, tile, way),
            1,
        )
    elif is_worth_trying(grid, runs, tile, heading, way):
        onward, steps = jump(grid, runs, tile, way, right, down)
    else:
        return NOWHERE, 0
    last = cost_of_step(runs[0, np.uint64(onward)].cost, span, grid.unit, grid.diagonal)
    before = (steps - 1) * (grid.diagonal if span == DIAGONAL else grid.unit)
    return NOWHERE if last == IMPASSABLE else onward, before + last


@helper
def _search(space: Workspace, start: int, goal: int, jumping: bool) -> bool:
    """The open list is a ring of stacks by the estimated total, so among equals the search goes deepest first.

    With 8 moves a stack holds a small range of totals, so a tile may be opened again, and the search goes on until no
    stack is left that could beat its best.
    """
    grid, visits, entries, buckets = space.grid, space.visits, space.entries, space.buckets
    reached = space.counters[0] = space.counters[0] + 2
    closed, expanded, best, ring = reached + 1, 0, _NOT_FOUND, len(buckets) - 1
    scale, bits = (1, 0) if grid.moves == DIRECTIONS else (_DIAGONAL // DIAGONAL_WEIGHT, _BUCKET_BITS)
    goal_x, goal_y, goal_floor = coordinates(grid, goal)
    level = highest = estimate(space.table, start, goal) * scale >> bits
    visits[start].stamp, visits[start].trail = reached, ANY_HEADING
    entries[1].tile, entries[1].below, buckets[level & ring] = start, _EMPTY, 1
    used = waiting = 1
    while waiting:
        while buckets[level & ring] == _EMPTY:
            level += 1
        if level << bits >= best:
            break
        top = entries[buckets[level & ring]]
        tile, buckets[level & ring], waiting = top.tile, top.below, waiting - 1
        own = visits[np.uint64(tile)]
        so_far, heading = own.trail >> _HEADING_BITS, own.trail & ANY_HEADING if jumping else -1
        if own.stamp == closed or (best != _NOT_FOUND and so_far + estimate(space.table, tile, goal) * scale >= best):
            continue
        own.stamp, expanded = closed, expanded + 1
        if tile == goal:
            best = so_far
            continue
        if used + MAX_WAYS >= len(entries):
            raise MemoryError("the open list of a path search is full")
        x, y, floor = coordinates(grid, tile)
        right, down = (goal_x - x, goal_y - y) if floor == goal_floor else (_NOT_FOUND, _NOT_FOUND)
        for way in range(ways_from(grid, tile)):
            onward, cost = _step(space, tile, way, heading, right, down)
            if onward == NOWHERE:
                continue
            visit, spent = visits[np.uint64(onward)], so_far + cost
            if visit.stamp >= reached and visit.trail >> _HEADING_BITS <= spent:
                continue
            visit.stamp, visit.trail, visit.parent = reached, spent << _HEADING_BITS | way, tile
            total = spent + estimate(space.table, onward, goal) * scale >> bits
            used, waiting, highest = used + 1, waiting + 1, max(highest, total)
            entries[used].tile, entries[used].below, buckets[total & ring] = onward, buckets[total & ring], used
    for total in range(level, highest + 1):
        buckets[total & ring] = _EMPTY
    space.counters[1] = expanded
    return best != _NOT_FOUND


@helper
def _trace(space: Workspace, start: int, goal: int, path: Array) -> int:
    """Write the path from the last row backwards, and return its first."""
    row, tile = len(path), goal
    x, y, floor = coordinates(space.grid, goal)
    while tile != start:
        visit = space.visits[tile]
        from_x, from_y, from_floor = coordinates(space.grid, visit.parent)
        right, down = np.sign(from_x - x), np.sign(from_y - y)
        is_link = visit.trail & ANY_HEADING >= space.grid.moves
        for step in range(1 if is_link else max(abs(from_x - x), abs(from_y - y))):
            row -= 1
            path[row, 0], path[row, 1], path[row, 2] = x + step * right, y + step * down, floor
        tile, x, y, floor = visit.parent, from_x, from_y, from_floor
    path[row - 1, 0], path[row - 1, 1], path[row - 1, 2] = x, y, floor
    return row - 1


@kernel
def find_tiles(space: Workspace, start: int, goal: int, jumping: bool) -> Array:
    """Rows of x, y, floor from the start, which must not be a wall, to the goal, or none."""
    if space.counters[0] > _LAST_STAMP:
        space.counters[0] = 0
        for visit in space.visits:
            visit.stamp = 0
    space.counters[1] = 0
    apart = (space.table[start, LANDMARKS - 1] == UNREACHED) != (space.table[goal, LANDMARKS - 1] == UNREACHED)
    shut = space.runs[0, goal].cost == IMPASSABLE and start != goal
    if apart or shut or not _search(space, start, goal, jumping):
        return np.empty((0, 3), np.int32)
    path = np.empty(((space.visits[goal].trail >> _HEADING_BITS) // space.grid.unit + 1, 3), np.int32)
    return path[_trace(space, start, goal, path) :]


class _Runs:
    """The jump points for one table of a mover's costs."""

    def __init__(self, tilemap: TileMap, shared: Workspace, costs: bytes) -> None:
        self.costs, self.watch = costs, EditWatch(tilemap)
        self.members = shared._replace(runs=np.zeros((tilemap.moves // DIRECTIONS, len(tilemap.tiles)), RUN))
        self.space = pinned(self.members)
        self.take_in(tilemap, np.arange(len(tilemap.tiles)))

    def take_in(self, tilemap: TileMap, tiles: Array) -> None:
        runs, entries = self.members.runs[0], entries_for(tilemap.tiles[tiles], costs=self.costs)
        is_clear = (entries & CLEAR > 0) & ~tilemap.closed[tiles] & (tilemap.moves > DIRECTIONS)
        differs = (runs["cost"][tiles] != entries & TICKS) | (runs["flags"][tiles] & PASSABLE_CORNER != is_clear)
        changed = tiles[differs]
        runs["cost"][changed], runs["flags"][changed] = entries[differs] & TICKS, is_clear[differs]
        rows = _with_those_beside(changed // tilemap.stride)
        tops = changed - changed % tilemap.floor_size + changed % tilemap.stride
        measure_runs(
            self.space.grid,
            self.members.runs,
            rows,
            _with_those_beside(tops[: len(tops) * (len(self.members.runs) - 1)]),
        )


def _with_those_beside(lines: Array) -> Array:
    few = set(lines.tolist()) if len(lines) < _FEW else np.flatnonzero(np.bincount(lines)).tolist()
    return np.array(list({line + beside for line in few for beside in (-1, 0, 1)}), np.int64)


class TileSearch:
    """The cache for searches over the tiles of the true map."""

    _covered: Array  # the tiles that the landmarks have been measured over

    def __init__(self, world: World) -> None:
        tilemap = world.resource(TileMap)
        size = len(tilemap.tiles)
        self._ring = Ring(np.empty(size + 1, np.int32), np.zeros(size, np.bool_))
        self._watch = EditWatch(tilemap)
        self._shape_revision: object = None
        self._links = np.zeros(0, np.int32)

    def restored(self) -> None:
        """Nothing to do: the restored map has new revisions."""

    def sync(self, tilemap: TileMap) -> None:
        if self._shape_revision is not tilemap.shape_revision:
            self._shape_revision = tilemap.shape_revision
            self._take_up_shape(tilemap)
            self._watch.catch_up(tilemap)
            self.has_open_ground = max(tilemap.room_sizes, default=0) > LARGEST_WHOLE_ROOM

    def space(self, tilemap: TileMap, costs: bytes) -> Workspace:
        """Call `sync` first."""
        if (runs := self._by_costs.get(costs)) is None:
            if len(self._by_costs) == _MOST_TABLES_OF_COSTS:
                del self._by_costs[next(iter(self._by_costs))]
            runs = self._by_costs[costs] = _Runs(tilemap, self._shared, costs)
        elif runs.watch.is_behind(tilemap):
            runs.take_in(tilemap, runs.watch.unread(tilemap))
            runs.watch.catch_up(tilemap)
        return runs.space

    def _take_up_shape(self, tilemap: TileMap) -> None:
        tiles = self._watch.unread(tilemap)
        if not np.array_equal(self._links, tilemap.links) or (self._covered[tiles] > ever_open(tilemap, tiles)).any():
            self._start_over(tilemap)
            tiles = np.flatnonzero(tilemap.varied)
        if len(opened := tiles[self._covered[tiles] < ever_open(tilemap, tiles)]):
            self._covered[opened] = True
            take_in_opened(tilemap, self._shared.table, self._covered, opened, self._ring)

    def _start_over(self, tilemap: TileMap) -> None:
        size, has_diagonals = len(tilemap.tiles), tilemap.moves > DIRECTIONS
        self._links, self._covered = tilemap.links.copy(), tilemap.drawn.copy()
        self._by_costs: dict[bytes, _Runs] = {}
        # Its tiles and doors are never read.
        grid = tilemap.grid._replace(stair=tilemap.stair.copy(), links=self._links, spans=tilemap.spans.copy())
        grid = grid._replace(unit=_STRAIGHT, diagonal=_DIAGONAL) if has_diagonals else grid
        # More than the totals on the open list can differ by.
        longest = (2 * (LONGEST_JUMP + MAX_COST) + int(tilemap.spans.max())) * max(grid.unit, grid.diagonal)
        buckets = np.zeros(2 << (longest >> _BUCKET_BITS * has_diagonals).bit_length() - 1, np.int32)
        entries = np.empty((4 if has_diagonals else 1) * tilemap.moves * size + tilemap.links.size + 16, ENTRY)
        scratch = np.zeros(size, VISIT), entries, buckets, np.zeros(2, np.int64)
        self._shared = Workspace(grid, landmark_table(tilemap, self._ring), np.zeros(0), *scratch)

    def without_landmarks(self, tilemap: TileMap) -> Workspace:
        self.space(tilemap, PLAIN_COSTS)
        table = straight_table(tilemap, ever_open(tilemap), self._ring)
        return pinned(self._by_costs[PLAIN_COSTS].members._replace(table=table))

    def expanded_tiles(self) -> Array:
        """Those of the last search."""
        visits, counters = self._shared.visits, self._shared.counters
        return np.flatnonzero(visits["stamp"] == counters[0] + 1) if counters[1] else np.zeros(0, np.int64)
