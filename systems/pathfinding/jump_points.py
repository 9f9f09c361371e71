"""Jump points (after Harabor and Grastien, 2011), for four ways, stairs and tiles of any cost.

Of all equally short paths, a search needs only the one that goes north or south as early as it can. That one
leaves a row only round a corner, so the search can jump along rows, and over the rows that lead nowhere.
"""

import numpy as np

from ...components.tilemap import DIRECTIONS, NOWHERE, Grid
from ...ecs import kernel
from ...ecs.fields import Array
from ...ecs.jit.kernels import inlined
from ..terrain.geometry import IMPASSABLE, side_step

RUN = np.dtype([("cost", np.int16), ("east", np.int8), ("west", np.int8)])
"""The cost of entering a tile, and the steps from it to the next jump point, or minus those to a dead end."""
LONGEST_JUMP = np.iinfo(np.int8).max
ANY_HEADING = DIRECTIONS
"""At the start of a path, and like any higher way, after stairs."""


@inlined
def _turns_a_corner(runs: Array, tile: int, step: int, turn: int) -> bool:
    """Whether turning after a step along a row is cheaper than turning before it."""
    instead = runs[np.uint64(tile - step + turn)].cost
    cheaper = (instead == IMPASSABLE) | (instead > runs[np.uint64(tile)].cost)
    return bool(cheaper & (runs[np.uint64(tile + turn)].cost != IMPASSABLE))


@inlined
def _run_into(grid: Grid, runs: Array, tile: int, step: int, onward: int) -> int:
    """The run of the tile before this one, whose own is `onward`."""
    if runs[tile].cost == IMPASSABLE:
        return 0
    if runs[tile].cost > 1 or grid.stair[tile] or abs(onward) == LONGEST_JUMP:
        return 1
    if _turns_a_corner(runs, tile, step, grid.stride) or _turns_a_corner(runs, tile, step, -grid.stride):
        return 1
    return onward + 1 if onward > 0 else onward - 1


@kernel(allocates=False)
def measure_runs(grid: Grid, runs: Array, rows: Array) -> None:
    """Rows are counted through all floors, with their borders. A tile bears on its own and on the two beside it."""
    for row in rows:
        first, last = row * grid.stride, (row + 1) * grid.stride - 1
        for gap in range(grid.stride - 1):
            runs[last - gap - 1].east = _run_into(grid, runs, last - gap, 1, runs[last - gap].east)
            runs[first + gap + 1].west = _run_into(grid, runs, first + gap, -1, runs[first + gap].west)


@inlined
def is_worth_trying(grid: Grid, runs: Array, tile: int, heading: int, side: int) -> bool:
    """Whether a path that came to a tile with this heading may have to go on to that side."""
    if heading >= ANY_HEADING:
        return True
    if side & 1 and not heading & 1:
        return _turns_a_corner(runs, tile, side_step(grid.stride, heading), side_step(grid.stride, side))
    return side != heading ^ 2


@inlined
def jump(grid: Grid, runs: Array, tile: int, side: int, goal: int, goal_row: int) -> tuple[int, int]:
    """The next jump point to one side, or a tile that cannot be entered, and the steps to it.

    Each tile on the way costs 1. `goal_row` is the first tile of the goal's row.
    """
    step = side_step(grid.stride, side)
    if not side & 1:
        run = np.int64(runs[np.uint64(tile)].west if side else runs[np.uint64(tile)].east)
        to_goal = (goal - tile) * step
        steps = int(to_goal if 0 < to_goal <= abs(run) else run)
        return tile + steps * step if steps > 0 else NOWHERE, steps
    steps = 0
    while True:
        tile, steps = tile + step, steps + 1
        here = runs[np.uint64(tile)]
        if (here.cost != 1) | (here.east > 0) | (here.west > 0) | (steps == LONGEST_JUMP):
            return tile, steps
        if grid.stair[np.uint64(tile)] or 0 <= tile - goal_row < grid.stride:
            return tile, steps
