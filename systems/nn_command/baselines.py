"""The commanders that learn nothing."""

from dataclasses import dataclass

import numpy as np

from ...components.battle.state import ADVANCE, HOLD
from ...ecs.fields import Array
from .command import commander
from .situation import Situation

_ALARM, _DANGER = 0.75, 0.45  # the enemy's distance at which `scripted` stops: if it can afford to, and in any case
_DOMINANCE = 2.0  # times the enemy's strength
_LATE = 1 / 3  # of the time limit


@commander
def rush(situation: Situation) -> float:
    """Advance on every road."""
    return ADVANCE


@commander
def hold(situation: Situation) -> float:
    """Stand on every road."""
    return HOLD


@commander
def random(situation: Situation) -> Array:
    """New coefficients by chance at each decision."""
    return situation.random(len(situation.graph.roads))


@dataclass(frozen=True, slots=True)
class Fixed:
    """The same coefficients throughout."""

    coefficients: tuple[float, ...]

    def __call__(self, situation: Situation) -> tuple[float, ...]:
        return self.coefficients


@commander
def scripted(situation: Situation) -> Array:
    """Defend where threatened, and push where stronger.

    All roads leave the base, so guarding it means holding on all of them.
    """
    in_the_field = np.arange(len(situation.graph.names)) != situation.graph.bases[1 - situation.side]
    ours = situation.along_roads(situation.strength)
    theirs = situation.along_roads(situation.enemy_strength * in_the_field)
    late = situation.clock >= _LATE * situation.battle.rules.time_limit
    must_gain_ground = late & (situation.held.sum(axis=1) < situation.enemy_held.sum(axis=1))
    dominant = situation.strength.sum(axis=1) > _DOMINANCE * situation.enemy_strength.sum(axis=1)
    threatened = situation.enemy_distance < np.where(must_gain_ground | dominant, _DANGER, _ALARM)
    return np.where((ours > theirs) & ~threatened[:, None], ADVANCE, HOLD)
