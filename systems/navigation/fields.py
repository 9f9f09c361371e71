"""Door fields: for each exit of a cluster, the cost of getting there from each of its tiles.

One version of a cluster is a block of integers: each tile's entry; then for each tile its cost to
each exit; then for each exit the cost of reaching it after coming in by each other.
"""

from typing import Any, NamedTuple

import numpy as np

from ...components.motion import FAR
from ...components.tilemap import DIAGONAL, DIRECTIONS, STRAIGHT
from ...ecs import kernel
from ...ecs.fields import Array, Row
from ...ecs.jit.kernels import helper, inlined
from ..terrain.geometry import CLEAR, IMPASSABLE, TICKS, cost_of_step, side_step, toll


class Canvas(NamedTuple):
    """Scratch space with an entry for each tile. Between uses, `cost` is IMPASSABLE everywhere."""

    cost: Array
    distance: Array
    queued: Array
    queue: Array
    stride: int
    moves: int
    unit: int
    diagonal: int


def block_size(size: int, exits: int) -> int:
    return size + size * exits + exits * exits


@kernel(allocates=False, inline=True)
def field_start(cluster: Row, block: int, local: int) -> int:
    """Where a tile's costs to the exits begin."""
    return int(block + cluster.size + local * cluster.exits)


@inlined
def crossing_start(cluster: Row, block: int, exit_slot: int) -> int:
    """Where the costs of reaching one exit from the entrances begin."""
    return int(block + cluster.size * (1 + cluster.exits) + exit_slot * cluster.exits)


@helper
def seed(canvas: Canvas, tile: int, seeds: int) -> int:
    """Make a tile a target of the next `spread`, if it can be entered. Returns the new number of targets."""
    if canvas.cost[tile] & TICKS == IMPASSABLE or canvas.queued[tile]:
        return seeds
    canvas.distance[tile], canvas.queued[tile], canvas.queue[seeds] = 0, True, tile
    return seeds + 1


@helper
def spread(canvas: Canvas, seeds: int) -> None:
    """Lower `distance` to the cost of reaching the nearest target, over the tiles that have a cost.

    A tile is queued again whenever it improves. With equal costs that is a breadth-first search.
    """
    cost, distance, queued, queue = canvas.cost, canvas.distance, canvas.queued, canvas.queue
    head, tail = 0, seeds
    one, stride = np.uint64(1), np.uint64(canvas.stride)  # unsigned, so that no index is checked for its sign
    while head != tail:
        tile = np.uint64(queue[np.uint64(head)])
        head = 0 if head + 1 == len(queue) else head + 1
        queued[tile] = False
        through = distance[tile] + cost_of_step(cost[tile], STRAIGHT, canvas.unit, canvas.diagonal)
        entry, unit = cost[tile], canvas.unit  # a step from the east goes west, and so on
        tail = _lower(canvas, tile + one, through + toll(entry, 2, unit), tail)
        tail = _lower(canvas, tile + stride, through + toll(entry, 3, unit), tail)
        tail = _lower(canvas, tile - one, through + toll(entry, 0, unit), tail)
        tail = _lower(canvas, tile - stride, through + toll(entry, 1, unit), tail)
        if canvas.moves > DIRECTIONS:
            through = distance[tile] + cost_of_step(cost[tile], DIAGONAL, canvas.unit, canvas.diagonal)
            for way in range(DIRECTIONS, canvas.moves):
                first, second = side_step(canvas.stride, way), side_step(canvas.stride, way + 1)
                if cost[np.int64(tile) + first] & cost[np.int64(tile) + second] & CLEAR:
                    tail = _lower(
                        canvas, np.uint64(np.int64(tile) + first + second), through + toll(entry, way ^ 2, unit), tail
                    )


@inlined
def _lower(canvas: Canvas, tile: Any, through: int, tail: int) -> int:
    if through < canvas.distance[tile] and canvas.cost[tile] & TICKS != IMPASSABLE:
        canvas.distance[tile] = through
        if not canvas.queued[tile]:
            canvas.queued[tile], canvas.queue[np.uint64(tail)] = True, tile
            return 0 if tail + 1 == len(canvas.queue) else tail + 1
    return tail


@kernel(allocates=False)
def fill_block(block: Array, cluster: Row, tiles: Array, exits: Array, canvas: Canvas) -> None:
    """Work out a block whose tile costs are in place."""
    for local in range(len(tiles)):
        canvas.cost[tiles[local]] = block[local]
    for slot in range(len(exits)):
        for tile in tiles:
            canvas.distance[tile] = FAR
        seeds = 0
        for index in range(exits[slot].width):
            seeds = seed(canvas, exits[slot].tile + index * exits[slot].step, seeds)
        spread(canvas, seeds)
        for local in range(len(tiles)):
            block[field_start(cluster, 0, local) + slot] = canvas.distance[tiles[local]]
        for entrance in range(len(exits)):
            block[crossing_start(cluster, 0, slot) + entrance] = cost_on_entering(canvas, exits[entrance])
    for tile in tiles:
        canvas.cost[tile] = IMPASSABLE


@helper
def cost_on_entering(canvas: Canvas, entrance: Row) -> int:
    """A wide entrance costs its worst tile. With less, an ent could find no way downhill from there."""
    worst = 0
    for index in range(entrance.width):
        tile = entrance.tile + index * entrance.step
        step = cost_of_step(canvas.cost[tile], entrance.span, canvas.unit, canvas.diagonal)
        worst = max(
            worst,
            FAR
            if step == IMPASSABLE
            else step + toll(canvas.cost[tile], entrance.way, canvas.unit) + canvas.distance[tile],
        )
    return min(worst, FAR)
