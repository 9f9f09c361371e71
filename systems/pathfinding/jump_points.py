"""Jump points (after Harabor and Grastien, 2011), for 4 or 8 moves, stairs, links and tiles of any cost.

Of all equally short paths, a search needs only the one that makes its leading steps as early as it can: north or south
with 4 moves, and diagonal ones with 8. That one leaves a straight line only round a corner, so the search can jump
along such lines, and over those that lead nowhere.
"""

import numpy as np

from ...components.tilemap import DIRECTIONS, NOWHERE, Grid
from ...ecs import kernel
from ...ecs.fields import Array
from ...ecs.jit.kernels import inlined
from ..terrain.geometry import IMPASSABLE, corners, side_step, step_of

RUN = np.dtype([("cost", np.uint8), ("flags", np.uint8), ("onward", np.int8), ("back", np.int8)])
"""The cost of entering a tile, and the steps from it to the next jump point, or minus those to a dead end.

The runs are a row of these for east and west, and with 8 moves a second for south and north.
"""
LONGEST_JUMP = np.iinfo(np.int8).max
ANY_HEADING = 15
"""At the start of a path, and like any way from `Grid.moves` up, after stairs."""
PASSABLE_CORNER = 1
_NEAR_ODD = 2  # with 8 moves: it or a tile round it is neither plain floor nor solid, so every way is tried from it


@inlined
def _turns_a_corner(runs: Array, tile: int, step: int, turn: int) -> bool:
    """Whether turning after a straight step is cheaper than turning before it."""
    instead = runs[0, np.uint64(tile - step + turn)].cost
    cheaper = (instead == IMPASSABLE) | (instead > runs[0, np.uint64(tile)].cost)
    return bool(cheaper & (runs[0, np.uint64(tile + turn)].cost != IMPASSABLE))


@inlined
def _run_into(grid: Grid, runs: Array, tile: int, step: int, turn: int, onward: int) -> int:
    """The run of the tile before this one, whose own is `onward`."""
    own = runs[0, tile]
    if own.cost == IMPASSABLE:
        return 0
    if own.cost > 1 or own.flags & _NEAR_ODD or grid.stair[tile] or abs(onward) == LONGEST_JUMP:
        return 1
    if _turns_a_corner(runs, tile, step, turn) or _turns_a_corner(runs, tile, step, -turn):
        return 1
    return onward + 1 if onward > 0 else onward - 1


@inlined
def _measure_line(grid: Grid, runs: Array, axis: int, first: int, length: int) -> None:
    step, turn, line = grid.stride if axis else 1, 1 if axis else grid.stride, runs[axis]
    last = first + (length - 1) * step
    for gap in range(0, (length - 1) * step, step):
        line[last - gap - step].onward = _run_into(grid, runs, last - gap, step, turn, line[last - gap].onward)
        line[first + gap + step].back = _run_into(grid, runs, first + gap, -step, turn, line[first + gap].back)


@kernel(allocates=False)
def measure_runs(grid: Grid, runs: Array, rows: Array, columns: Array) -> None:
    """Rows are counted through all floors, with their borders, and a column is given by its first tile.

    A tile bears on its own row and column, and on the two beside each.
    """
    for row in rows:
        for tile in range(row * grid.stride, (row + 1) * grid.stride if grid.moves > DIRECTIONS else 0):
            runs[0, tile].flags &= PASSABLE_CORNER
            for way in range(-1, grid.moves if runs[0, tile].cost != IMPASSABLE else -1):
                near = runs[0, tile + step_of(grid.stride, way) * (way >= 0)]
                if near.cost > 1 or (near.cost == 1) != bool(near.flags & PASSABLE_CORNER):
                    runs[0, tile].flags |= _NEAR_ODD
    for row in rows:
        _measure_line(grid, runs, 0, row * grid.stride, grid.stride)
    for column in columns:
        _measure_line(grid, runs, 1, column, grid.floor_size // grid.stride)


@inlined
def is_cut_off(grid: Grid, runs: Array, tile: int, way: int) -> bool:
    """Of a diagonal step."""
    one, other = corners(grid, tile, way)
    return not runs[0, np.uint64(one)].flags & runs[0, np.uint64(other)].flags & PASSABLE_CORNER


@inlined
def is_worth_trying(grid: Grid, runs: Array, tile: int, heading: int, way: int) -> bool:
    """Whether a path that came to a tile with this heading may have to go on that way."""
    if heading >= grid.moves or way == heading or runs[0, np.uint64(tile)].flags & _NEAR_ODD:
        return True
    if grid.moves == DIRECTIONS and heading & 1:
        return way != heading ^ 2
    if heading >= DIRECTIONS:
        return way == heading & 3 or way == (heading + 1) & 3
    turn = way
    if way >= DIRECTIONS:  # only the two diagonals ahead, each with the side that it leans to
        turn = way + 1 if way & 3 == heading else way if (way + 1) & 3 == heading else heading
    is_a_turn = bool((turn ^ heading) & 1)
    return is_a_turn and _turns_a_corner(runs, tile, side_step(grid.stride, heading), side_step(grid.stride, turn))


@inlined
def _run(runs: Array, tile: int, side: int) -> int:
    line = runs[side & 1, np.uint64(tile)]
    return int(np.int64(line.back if side & 2 else line.onward))


@inlined
def jump(grid: Grid, runs: Array, tile: int, way: int, right: int, down: int) -> tuple[int, int]:
    """The next jump point one way, or a tile that cannot be entered, and the steps to it.

    Each tile before it costs 1. The goal lies so far to the `right` and `down`, or far off if on another floor.
    """
    step = step_of(grid.stride, way)
    if way < DIRECTIONS and (grid.moves > DIRECTIONS or not way & 1):
        run, ahead, aside = _run(runs, tile, way), down if way & 1 else right, right if way & 1 else down
        to_goal = -ahead if way & 2 else ahead
        steps = to_goal if aside == 0 and 0 < to_goal <= abs(run) else run
        return tile + steps * step if steps > 0 else NOWHERE, steps
    # It stops level with the goal, and wherever a line to either hand leads somewhere.
    to_row, to_column = down if step > 0 else -down, right if way == 4 or way == 7 else -right
    one, other, steps = (way, way + 1, 0) if way >= DIRECTIONS else (0, 2, 0)
    while way < DIRECTIONS or not is_cut_off(grid, runs, tile, way):
        tile, steps = tile + step, steps + 1
        here = runs[0, np.uint64(tile)]
        if (here.cost != 1) | (_run(runs, tile, one) > 0) | (_run(runs, tile, other) > 0) | (steps == LONGEST_JUMP):
            return tile, steps
        if grid.stair[np.uint64(tile)] or steps == to_row:
            return tile, steps
        if way >= DIRECTIONS and (steps == to_column or here.flags & _NEAR_ODD):
            return tile, steps
    return NOWHERE, steps
