"""A search over the joint positions of a few ents on a few tiles, one step of one ent at a time."""

import heapq
from dataclasses import dataclass

from ...components.motion import FAR

MOST_STATES = 4000
_GREED = 2

Move = tuple[int, int, int]
"""Which ent, from which tile, to which."""


@dataclass(frozen=True, slots=True)
class Puzzle:
    """The first ent leads: it must get to where less than `to_beat` remains, and no other may end worse off."""

    steps: list[dict[int, list[int]]]
    """For each ent, where it can step from each tile."""
    unit: int
    starts: tuple[int, ...]
    remaining: list[dict[int, int]]
    resting: list[bool]
    to_beat: int


def solve(puzzle: Puzzle, *, displace_resting: bool) -> list[Move] | None:
    """The moves of a solution: none if there is none, and None if the search ran out.

    With `displace_resting`, ents that have nothing to do may end anywhere.
    """
    limits = [
        FAR if displace_resting and resting else remaining[start]
        for start, remaining, resting in zip(puzzle.starts, puzzle.remaining, puzzle.resting)
    ]
    limits[0] = min(limits[0], puzzle.to_beat) - 1
    excess = [
        {tile: max(cost - limit, 0) for tile, cost in each.items()} for each, limit in zip(puzzle.remaining, limits)
    ]
    if min(excess[0].values()) > 0:
        return []

    came_by: dict[tuple[int, ...], Move | None] = {puzzle.starts: None}
    frontier = [(0, 0, sum(each[start] for each, start in zip(excess, puzzle.starts)), puzzle.starts)]
    while frontier and len(came_by) < MOST_STATES:
        _, spent, left, state = heapq.heappop(frontier)
        if left == 0:
            return _retrace(came_by, state)
        for index, tile in enumerate(state):
            for beside in puzzle.steps[index][tile]:
                after = (*state[:index], beside, *state[index + 1 :])
                if beside not in state and after not in came_by:
                    came_by[after] = index, tile, beside
                    still_left = left + excess[index][beside] - excess[index][tile]
                    heapq.heappush(
                        frontier, (spent + 1 + _GREED * still_left // puzzle.unit, spent + 1, still_left, after)
                    )
    return None if frontier else []


def _retrace(came_by: dict[tuple[int, ...], Move | None], state: tuple[int, ...]) -> list[Move]:
    moves = []
    while move := came_by[state]:
        moves.append(move)
        index, start, _ = move
        state = (*state[:index], start, *state[index + 1 :])
    return moves[::-1]
