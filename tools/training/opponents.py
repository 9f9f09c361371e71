"""Whom a network plays, to learn and to be judged."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...components.battle.plan import Battle
from ...components.battle.state import SIDES
from ...ecs.fields import Array
from ...systems.nn_command import Situation, baselines
from ...systems.nn_command.command import Commander
from ..arena import Arena

BASELINES: dict[str, Commander] = {name: getattr(baselines, name) for name in ("rush", "hold", "random", "scripted")}
PLANS = "fixed plans"
YARDSTICKS = (*BASELINES, PLANS)
SELVES, SCRIPTS, COUNTERS, ITSELF, HOARDERS = "earlier selves", "random scripts", "counters", "itself", "hoarders"
RAIDERS, LATECOMERS = "raiders", "latecomers"
POOL = dict(zip(YARDSTICKS, (5.0, 0.1, 0.3, 1.5, 0.7)))
POOL |= {SELVES: 0.3, SCRIPTS: 1.2, COUNTERS: 4.5, ITSELF: 0.5, HOARDERS: 1.2, RAIDERS: 2.0, LATECOMERS: 2.0}
"""The league, with the odds of meeting each opponent if all were beaten equally often. Checkpoints keep its order."""


@dataclass(frozen=True, slots=True)
class Plans:
    """A commander with fixed coefficients of its own for each match."""

    coefficients: Array

    @classmethod
    def at_random(cls, arena: Arena, dice: np.random.Generator) -> "Plans":
        """Half have any coefficients, and half only 0, 0.5 and 1, as people write them."""
        shape = arena.size, len(arena.world.resource(Battle).graph.roads)
        return cls(np.where(dice.random((arena.size, 1)) < 0.5, dice.random(shape), dice.integers(0, 3, shape) / 2))

    def __call__(self, situation: Situation) -> Array:
        return np.asarray(self.coefficients[situation.matches])


def yardsticks(arena: Arena, dice: np.random.Generator) -> list[Commander]:
    """In the order of `YARDSTICKS`."""
    return [*BASELINES.values(), Plans.at_random(arena, dice)]


def play_against(
    arena: Arena, mind: Commander, side: int, opponents: Sequence[Commander], chosen: Array, seeds: Sequence[int]
) -> Array:
    """The results of a match for each seed, against the opponent that is `chosen` for it."""
    return arena.play(seeds, [mind, *opponents], places_against(side, chosen))


def places_against(side: int, chosen: Array) -> Array:
    """For `Arena.reset`: the first commander has this side, and the others are the opponents to choose from."""
    places = np.zeros((len(chosen), len(SIDES)), int)
    places[:, 1 - side] = 1 + chosen
    return places
