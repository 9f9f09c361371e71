"""Tries coefficients out on the real pipeline, and measures what they change."""

from dataclasses import astuple, dataclass

import numpy as np

from ...components.battle import BY_HAND, SIDES, Board, Ending, Force, MatchState
from ...ecs import World
from ...ecs.fields import Array
from ...ecs.twins import twin_of
from .command import Commanders
from .situation import Situation

_TRIAL_DICE = 1  # a stream of the commander's draws


@dataclass(frozen=True, slots=True, kw_only=True)
class Fitness:
    """The weight of each measure. The first five are the thesis's."""

    held: float = 10.0
    """The share of all zones."""
    health: float = 1.0
    """In fresh squads."""
    can_deal: float = 3.0
    """Damage a second, in fresh squads."""
    can_take: float = -3.0
    enemy_distance: float = 2.0
    enemy_health: float = 0.0
    victory: float = 0.0
    """1 for a match won, -1 for one lost."""

    def of(self, situation: Situation) -> Array:
        """The weighted sum for each match. A chromosome's fitness is the change in it."""
        survey, rows, side, unit = situation.survey, situation.matches, situation.side, situation.battle.squad_health
        under_fire = (survey.threat[rows] * survey.exposure[rows]).sum(axis=2) / unit
        winner = situation.world.table(MatchState)["winner"][rows]
        measures = (
            situation.held.mean(axis=1),
            situation.strength.sum(axis=1),
            under_fire[:, 1 - side],
            under_fire[:, side],
            situation.enemy_distance,
            situation.enemy_strength.sum(axis=1),
            (winner == side).astype(float) - (winner == 1 - side),
        )
        return np.asarray(sum(weight * measure for weight, measure in zip(astuple(self), measures)))


def _carry_on(situation: Situation) -> Array:
    """Stands in if a timeline hands a side back to its commander during a trial."""
    return situation.coefficients


class _Sandbox:
    def __init__(self, world: World) -> None:
        self.world = twin_of(world)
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
