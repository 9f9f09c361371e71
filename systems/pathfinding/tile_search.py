"""A* over tiles, for single paths across open ground and as a baseline. Its paths are shortest ones."""

from typing import NamedTuple

import numpy as np

from ...components.tilemap import DIRECTIONS, MAX_COST, Grid, TileMap
from ...ecs import World, kernel
from ...ecs.fields import Array
from ...ecs.jit.kernels import helper
from ...ecs.jit.references import pinned
from ..navigation.layout import LARGEST_WHOLE_ROOM, ever_open
from ..terrain.edit_watch import EditWatch
from ..terrain.geometry import IMPASSABLE, coordinates, neighbour, plain_costs, ways_from
from .jump_points import ANY_HEADING, LONGEST_JUMP, RUN, is_worth_trying, jump, measure_runs
from .landmarks import LANDMARKS, UNREACHED, estimate, landmark_table, manhattan_table, take_in_opened

VISIT = np.dtype([(name, np.int32) for name in ("stamp", "spent", "parent", "heading")])
ENTRY = np.dtype([("tile", np.int32), ("below", np.int32)])
_BUCKETS = 1 << (2 * (LONGEST_JUMP + MAX_COST)).bit_length()  # more than the totals on the open list can differ by
_RING = _BUCKETS - 1
_EMPTY = 0
_LAST_STAMP = 2**31 - 10


class Workspace(NamedTuple):
    grid: Grid
    table: Array  # of landmarks
    runs: Array
    visits: Array
    entries: Array
    buckets: Array
    counters: Array  # the stamp of the last search, and the tiles that it expanded


@helper
def _search(space: Workspace, start: int, goal: int, jumping: bool) -> bool:
    """The open list is a ring of stacks, one for each total, so among equals the search goes deepest first."""
    grid, runs, visits, entries, buckets = space.grid, space.runs, space.visits, space.entries, space.buckets
    reached = space.counters[0] = space.counters[0] + 2
    closed, expanded, goal_row = reached + 1, 0, goal - goal % grid.stride
    level = highest = estimate(space.table, start, goal)
    visits[start].stamp, visits[start].spent, visits[start].heading = reached, 0, ANY_HEADING
    entries[1].tile, entries[1].below, buckets[level & _RING] = start, _EMPTY, 1
    used = waiting = 1
    while waiting and visits[goal].stamp != closed:
        while buckets[level & _RING] == _EMPTY:
            level += 1
        top = entries[buckets[level & _RING]]
        tile, buckets[level & _RING] = top.tile, top.below
        waiting -= 1
        own = visits[np.uint64(tile)]
        if own.stamp == closed:
            continue
        own.stamp, expanded = closed, expanded + 1
        for way in range(ways_from(grid, tile)):
            if way >= DIRECTIONS or not jumping:
                onward, steps = neighbour(grid, tile, way), 1
            elif is_worth_trying(grid, runs, tile, own.heading, way):
                onward, steps = jump(grid, runs, tile, way, goal, goal_row)
            else:
                continue
            if runs[np.uint64(onward)].cost == IMPASSABLE:
                continue
            visit, spent = visits[np.uint64(onward)], own.spent + steps - 1 + runs[np.uint64(onward)].cost
            if visit.stamp == closed or (visit.stamp == reached and visit.spent <= spent):
                continue
            visit.stamp, visit.spent, visit.parent, visit.heading = reached, spent, tile, way
            total = spent + estimate(space.table, onward, goal)
            used, waiting, highest = used + 1, waiting + 1, max(highest, total)
            entries[used].tile, entries[used].below, buckets[total & _RING] = onward, buckets[total & _RING], used
    for total in range(level, highest + 1):
        buckets[total & _RING] = _EMPTY
    space.counters[1] = expanded
    return bool(visits[goal].stamp == closed)


@helper
def _trace(space: Workspace, start: int, goal: int, path: Array) -> int:
    """Write the path from the last row backwards, and return its first."""
    row, tile = len(path), goal
    x, y, floor = coordinates(space.grid, goal)
    while tile != start:
        visit = space.visits[tile]
        from_x, from_y, from_floor = coordinates(space.grid, visit.parent)
        right, down = np.sign(from_x - x), np.sign(from_y - y)
        for step in range(abs(from_x - x) + abs(from_y - y) if visit.heading < DIRECTIONS else 1):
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
    shut = space.runs[goal].cost == IMPASSABLE and start != goal
    if apart or shut or not _search(space, start, goal, jumping):
        return np.empty((0, 3), np.int32)
    path = np.empty((space.visits[goal].spent + 1, 3), np.int32)
    return path[_trace(space, start, goal, path) :]


class TileSearch:
    """The cache for searches over the tiles of the true map."""

    space: Workspace
    _covered: Array  # the tiles that the landmarks have been measured over

    def __init__(self, world: World) -> None:
        tilemap = world.resource(TileMap)
        size = len(tilemap.tiles)
        self._queue = np.empty(size + 1, np.int32)
        self._runs = np.zeros(size, RUN)
        self._runs["cost"] = plain_costs(tilemap.tiles)
        self._watch = EditWatch(tilemap)
        self._shape_revision: object = None
        self._links = np.zeros(0, np.int32)

    def restored(self) -> None:
        """Nothing to do: the restored map has new revisions."""

    def sync(self, tilemap: TileMap) -> None:
        if self._shape_revision is not tilemap.shape_revision:
            self._shape_revision = tilemap.shape_revision
            self._take_up_shape(tilemap)
        if self._watch.is_behind(tilemap):
            changed, _ = self._watch.catch_up(tilemap)
            self._runs["cost"][changed] = plain_costs(tilemap.tiles[changed])
            rows = {row + beside for row in (changed // tilemap.stride).tolist() for beside in (-1, 0, 1)}
            measure_runs(self.space.grid, self._runs, np.array(list(rows), np.int64))

    def _take_up_shape(self, tilemap: TileMap) -> None:
        tiles = self._watch.unread(tilemap)
        if not np.array_equal(self._links, tilemap.links) or (self._covered[tiles] > ever_open(tilemap, tiles)).any():
            self._start_over(tilemap)
            tiles = np.flatnonzero(tilemap.varied)
        if len(opened := tiles[self._covered[tiles] < ever_open(tilemap, tiles)]):
            self._covered[opened] = True
            take_in_opened(tilemap, self.space.table, self._covered, opened, self._queue)

    def _start_over(self, tilemap: TileMap) -> None:
        size = len(tilemap.tiles)
        self._links, self._covered = tilemap.links.copy(), tilemap.drawn.copy()
        visits, entries = np.zeros(size, VISIT), np.empty(DIRECTIONS * size + tilemap.links.size + 2, ENTRY)
        scratch = visits, entries, np.zeros(_BUCKETS, np.int32), np.zeros(2, np.int64)
        grid = tilemap.grid._replace(stair=tilemap.stair.copy(), links=self._links)  # its tiles are never read
        self._members = Workspace(grid, landmark_table(tilemap, self._queue), self._runs, *scratch)
        self.space = pinned(self._members)
        measure_runs(self.space.grid, self._runs, np.arange(size // tilemap.stride, dtype=np.int64))
        room_sizes = np.bincount(tilemap.room[tilemap.drawn] + 1)[1:]
        self.has_open_ground = room_sizes.max(initial=0) > LARGEST_WHOLE_ROOM

    def without_landmarks(self, tilemap: TileMap) -> Workspace:
        return pinned(self._members._replace(table=manhattan_table(tilemap, ever_open(tilemap), self._queue)))

    def expanded_tiles(self) -> Array:
        """Those of the last search."""
        closed = self.space.visits["stamp"] == self.space.counters[0] + 1
        return np.flatnonzero(closed) if self.space.counters[1] else np.zeros(0, np.int64)
