"""A* over tiles, for single paths across open ground and as a baseline."""

from typing import NamedTuple

import numpy as np

from ...components.tilemap import MAX_WAYS, SIDES, Grid, TileMap
from ...ecs import World, kernel
from ...ecs.fields import Array
from ..terrain.geometry import IMPASSABLE, coordinates, neighbour, plain_costs
from ..terrain.watching import EditWatch
from .landmarks import LANDMARKS, UNREACHED, estimate, landmark_table, manhattan_table, take_in_opened
from .layout import LARGEST_WHOLE_ROOM, ever_open

VISIT = np.dtype(
    [("stamp", np.int32), ("spent", np.int32), ("parent", np.int32), ("cost", np.int16), ("ways", np.int16)]
)
ENTRY = np.dtype([("tile", np.int32), ("below", np.int32)])
HASTE_SHIFT = 5
"""A hasty search adds 1/32 to its estimates, so its path is at most 1/32 too long."""
ALWAYS_EXACT_WITHIN = 48
_BUCKETS = 1 << 13  # more than the totals on the open list can differ by
_RING = _BUCKETS - 1
_EMPTY = 0


class Workspace(NamedTuple):
    visits: Array
    entries: Array
    buckets: Array
    counters: Array  # the stamp of the last search, and the tiles that it expanded


@kernel(allocates=False)
def _search(grid: Grid, table: Array, space: Workspace, start: int, goal: int, hasty: bool) -> bool:
    """The open list is a ring of stacks, one for each total, so among equals the search goes deepest first."""
    visits, entries, buckets = space.visits, space.entries, space.buckets
    reached = space.counters[0] = space.counters[0] + 2
    closed, expanded = reached + 1, 0
    bound = estimate(table, start, goal)
    shift = HASTE_SHIFT if hasty and bound > ALWAYS_EXACT_WITHIN else 31
    level = lowest = highest = bound + (bound >> shift)
    visits[start].stamp, visits[start].spent = reached, 0
    entries[1].tile, entries[1].below, buckets[level & _RING] = start, _EMPTY, 1
    used = waiting = 1
    while waiting and visits[goal].stamp != closed:
        while buckets[level & _RING] == _EMPTY:
            level += 1
        top = entries[buckets[level & _RING]]
        tile, buckets[level & _RING] = top.tile, top.below
        waiting -= 1
        if visits[tile].stamp == closed:
            continue
        visits[tile].stamp = closed
        expanded += 1
        for way in range(visits[tile].ways):
            beside = neighbour(grid, tile, way)
            visit = visits[np.uint64(beside)]
            spent = visits[tile].spent + visit.cost
            if visit.cost == IMPASSABLE or visit.stamp == closed or (visit.stamp == reached and visit.spent <= spent):
                continue
            visit.stamp, visit.spent, visit.parent = reached, spent, tile
            bound = estimate(table, beside, goal)
            total = spent + bound + (bound >> shift)
            used, waiting = used + 1, waiting + 1
            entries[used].tile, entries[used].below, buckets[total & _RING] = beside, buckets[total & _RING], used
            level, lowest, highest = min(level, total), min(lowest, total), max(highest, total)
    for total in range(lowest, min(highest + 1, lowest + _BUCKETS)):
        buckets[total & _RING] = _EMPTY
    space.counters[1] = expanded
    return bool(visits[goal].stamp == closed)


@kernel
def find_tiles(grid: Grid, table: Array, space: Workspace, start: int, goal: int, hasty: bool) -> Array:
    """Rows of x, y, floor from the start to the goal, or none."""
    space.counters[1] = 0
    apart = (table[start, LANDMARKS - 1] == UNREACHED) != (table[goal, LANDMARKS - 1] == UNREACHED)
    shut = space.visits[goal].cost == IMPASSABLE and start != goal
    if apart or shut or not _search(grid, table, space, start, goal, hasty):
        return np.empty((0, 3), np.int32)
    path = np.empty((space.visits[goal].spent + 1, 3), np.int32)
    row, tile = len(path), goal
    while True:
        row -= 1
        path[row, 0], path[row, 1], path[row, 2] = coordinates(grid, tile)
        if tile == start:
            return path[row:]
        tile = space.visits[tile].parent


class TileSearch:
    """The cache for searches over the tiles of the true map."""

    space: Workspace
    _covered: Array

    def __init__(self, world: World) -> None:
        tilemap = world.resource(TileMap)
        size = len(tilemap.tiles)
        self._queue = np.empty(size + 1, np.int32)
        self._visits = np.zeros(size, VISIT)
        self._visits["cost"] = plain_costs(tilemap.tiles)
        self._watch = EditWatch(tilemap)
        self._shape_revision: object = None
        self._links = np.zeros(0, np.int32)

    def restored(self) -> None:
        """Nothing to do: the restored map has new revisions."""

    def sync(self, tilemap: TileMap) -> None:
        if self._watch.is_behind(tilemap):
            changed, _ = self._watch.catch_up(tilemap)
            self._visits["cost"][changed] = plain_costs(tilemap.tiles[changed])
        if self._shape_revision is not tilemap.shape_revision:
            self._shape_revision, self.grid = tilemap.shape_revision, tilemap.grid
            self._repair_landmarks(tilemap)
        if self.space.counters[0] > 2**31 - 10:
            self._visits["stamp"] = self.space.counters[0] = 0

    def _repair_landmarks(self, tilemap: TileMap) -> None:
        is_open = ever_open(tilemap)
        if not np.array_equal(self._links, tilemap.links) or (self._covered > is_open).any():
            self._links, self._covered = tilemap.links.copy(), tilemap.drawn
            self.table = landmark_table(tilemap, self._queue)
            self._visits["stamp"], self._visits["ways"] = 0, np.where(tilemap.stair, MAX_WAYS, SIDES)
            entries = np.empty(4 * len(is_open) + tilemap.links.size + 2, ENTRY)
            self.space = Workspace(self._visits, entries, np.zeros(_BUCKETS, np.int32), np.zeros(2, np.int64))
            room_sizes = np.bincount(tilemap.room[tilemap.drawn] + 1)[1:]
            self.has_open_ground = room_sizes.max(initial=0) > LARGEST_WHOLE_ROOM
        if len(opened := np.flatnonzero(is_open != self._covered)):
            take_in_opened(tilemap, self.table, is_open, opened, self._queue)
        self._covered = is_open

    def plain_table(self, tilemap: TileMap) -> Array:
        return manhattan_table(tilemap, ever_open(tilemap), self._queue)

    def expanded_tiles(self) -> Array:
        """Those of the last search."""
        closed = self._visits["stamp"] == self.space.counters[0] + 1
        return np.flatnonzero(closed) if self.space.counters[1] else np.zeros(0, np.int64)
