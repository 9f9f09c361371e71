"""Checks of paths, by a breadth-first search that shares no code with the pathfinder."""

import numpy as np

from ...ecs import kernel
from ...ecs.fields import Array
from .grounds import Ground, Trip
from .results import check

NO_PATH = -1


@kernel
def _breadth_first(is_open: Array, width: int, start: int, goal: int) -> int:
    """Steps between two cells of a flattened map that has a closed border."""
    unseen, queue = is_open.copy(), np.empty(len(is_open), np.int64)
    queue[0], unseen[start] = start, False
    first, last, steps = 0, 1, 0
    while first < last:
        ring = queue[first:last]
        first = last
        for cell in ring:
            if cell == goal:
                return steps
            for beside in (cell - 1, cell + 1, cell - width, cell + width):
                if unseen[beside]:
                    queue[last], unseen[beside] = beside, False
                    last += 1
        steps += 1
    return NO_PATH


def shortest_lengths(ground: Ground, trips: list[Trip]) -> list[int]:
    """The fewest steps for each trip, or NO_PATH."""
    bordered = np.pad(ground.is_open, 1)
    xs, ys = np.array(trips).T + 1
    starts, goals = np.ravel_multi_index((ys, xs), bordered.shape).tolist()
    return [_breadth_first(bordered.ravel(), bordered.shape[1], start, goal) for start, goal in zip(starts, goals)]


def walked_lengths(ground: Ground, trips: list[Trip], paths: list[Array | None]) -> list[int]:
    """The steps of each path. It must join the ends of its trip, one open tile at a time."""
    lengths = []
    for (start, goal), path in zip(trips, paths, strict=True):
        what = f"the path from {start} to {goal} on {ground.name}"
        if path is None:
            check(shortest_lengths(ground, [(start, goal)]) == [NO_PATH], f"{what} was not found")
            lengths.append(NO_PATH)
            continue
        check(np.array_equal(path[[0, -1], :2], (start, goal)), f"{what} has other ends")
        check((abs(np.diff(path, axis=0)).sum(axis=1) == 1).all(), f"{what} has a gap")
        check(ground.is_open[path[:, 1], path[:, 0]].all(), f"{what} crosses a wall")
        lengths.append(len(path) - 1)
    return lengths
