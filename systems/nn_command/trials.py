"""Tries coefficients out on the real pipeline, in a twin of the world."""

import numpy as np

from ...components.battle.state import BY_HAND, SIDES, Board, Ending, Force, MatchState
from ...ecs import World
from ...ecs.cloning import empty_clone
from ...ecs.fields import Array
from .command import Commanders
from .fitness import Fitness
from .situation import Situation

_TRIAL_DICE = 1  # a stream of the commander's draws


def _carry_on(situation: Situation) -> Array:
    """Stands in if a timeline hands a side back to its commander during a trial."""
    return situation.coefficients


class _Sandbox:
    def __init__(self, world: World) -> None:
        self.world = empty_clone(world)
        self.world.add_resource(Commanders(SIDES, (_carry_on,) * len(SIDES)), constant=True)

    def restored(self) -> None:
        """Each trial restores it anyway."""


class Trials:
    """Plays on from one situation again and again, in a twin of its world, which is left as it is.

    The enemy keeps its present coefficients. All trials have the same dice, which are not the match's own.
    """

    def __init__(self, situation: Situation, fitness: Fitness, seconds: int, stream: int = _TRIAL_DICE) -> None:
        self._side, self._rows, self._fitness, self._seconds = situation.side, situation.matches, fitness, seconds
        self._world = world = situation.world.cache(_Sandbox).world
        world.restore(situation.world.snapshot())
        matches = world.table(MatchState)
        matches["ending"][np.setdiff1d(np.arange(len(matches)), self._rows)] = Ending.DRAW  # so that they cost nothing
        matches["dice"][self._rows] = situation.random(1, stream)[:, 0] * 2**53
        world.table(Force)["commander"] = BY_HAND
        self._start = world.snapshot()
        self._before = fitness.of(situation)

    def __call__(self, coefficients: Array) -> Array:
        """The fitness of `[match, road]` coefficients, for each match."""
        world = self._world
        world.restore(self._start)
        world.resource(Board).coefficients[self._rows, self._side] = coefficients
        world.step(self._seconds)
        return np.asarray(self._fitness.of(Situation(world, self._side, self._rows)) - self._before)
