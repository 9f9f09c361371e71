"""Finds sequences of moves that turn a stock of tokens into those wanted, by searching backwards from the goal.

This is backward coverability in a Petri net. A state is what must be at hand before the remaining moves. One that needs
no less than an earlier state is dropped, so the search ends even if moves form cycles, and misses no goal.
"""

import heapq
import math
from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from itertools import count

import numpy as np

Token = Hashable
MOST_STATES = 4000
MOST_CHAINS, STATES_FOR_A_BETTER_ONE = 6, 30


@dataclass(frozen=True, slots=True)
class Move:
    """What it needs but does not use up is in both lists."""

    takes: tuple[Token, ...]
    gives: tuple[Token, ...]
    cost: float
    meaning: object = None


@dataclass(frozen=True, slots=True)
class Supply:
    """Tokens that are there for the taking."""

    costs: tuple[float, ...]
    """Of the first few, in ascending order. The others cost as much as the last."""
    count: int

    def cost_of(self, count: int) -> float:
        return sum(self.costs[:count]) + max(count - len(self.costs), 0) * self.costs[-1]


class TooManyStates(Exception):
    """The search was cut off with no chain found."""


def unit_costs(moves: Sequence[Move], stock: Mapping[Token, Supply]) -> dict[Token, float]:
    """What one more of each token costs to make, if the stock never ran out. It leaves out what nothing can make."""
    made: dict[Token, float] = {}
    for _ in range(len(moves)):
        before = dict(made)
        for move in moves:
            had = (
                min(made.get(each, math.inf), stock[each].costs[0] if each in stock else math.inf)
                for each in move.takes
            )
            cost = move.cost + sum(had)
            for token, gain in (Counter(move.gives) - Counter(move.takes)).items():
                if cost / gain < made.get(token, math.inf):
                    made[token] = cost / gain
        if made == before:
            break
    return made


def find_chains(moves: Sequence[Move], stock: Mapping[Token, Supply], goal: Sequence[Token]) -> list[list[Move]]:
    """A few of the cheapest, each in the order of doing. None if there is no chain."""
    tokens = list(dict.fromkeys([*goal, *(token for move in moves for token in (*move.takes, *move.gives))]))
    made = unit_costs(moves, stock)

    def counts(some: Sequence[Token]) -> tuple[int, ...]:
        return tuple(map(some.count, tokens))

    at_hand = [stock[each].count if each in stock else 0 for each in tokens]
    effects = [(counts(move.takes), counts(move.gives), move) for move in moves]
    gains = [[index for index, (a, b) in enumerate(zip(takes, gives)) if b > a] for takes, gives, _ in effects]

    def estimate(needs: tuple[int, ...]) -> float:
        total = 0.0
        for token, needed, there in zip(tokens, needs, at_hand):
            if needed:
                total += stock[token].cost_of(min(needed, there)) if there else 0
                total += (needed - there) * made.get(token, math.inf) if needed > there else 0
        return total

    # Among equals the latest goes first, which leads straight down one branch.
    serials, start = count(0, -1), counts(goal)
    frontier: list[tuple[float, int, float, tuple[int, ...], list[Move]]] = [(0.0, 0, 0.0, start, [])]
    expanded, states, last_state = np.empty((64, len(tokens)), np.int64), 0, MOST_STATES
    chains: list[list[Move]] = []
    while frontier and states < last_state and len(chains) < MOST_CHAINS:
        _, _, spent, needs, chain = heapq.heappop(frontier)
        if (expanded[:states] <= needs).all(axis=1).any():
            continue
        if states == len(expanded):
            expanded = np.concatenate([expanded, expanded])
        expanded[states], states = needs, states + 1
        if all(needed <= there for needed, there in zip(needs, at_hand)):
            chains.append(chain)
            last_state = min(last_state, states + STATES_FOR_A_BETTER_ONE)
        for (takes, gives, move), gained in zip(effects, gains):
            if any(needs[index] for index in gained):
                earlier = tuple(max(needed - given, 0) + taken for needed, taken, given in zip(needs, takes, gives))
                if (left := estimate(earlier)) < math.inf:
                    cost = spent + move.cost
                    heapq.heappush(frontier, (round(cost + left, 6), next(serials), cost, earlier, [move, *chain]))
    if frontier and not chains:
        raise TooManyStates
    return chains
