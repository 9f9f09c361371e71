"""The commanders that learn nothing."""

from dataclasses import dataclass

import numpy as np

from ...ecs.fields import Array
from .command import commander
from .situation import Situation

ADVANCE, HOLD, FALL_BACK = 1.0, 0.5, 0.0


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
    """Defend where threatened, and push where stronger."""
    ours, theirs = situation.along_roads(situation.strength), situation.along_roads(situation.enemy_strength)
    return np.where(ours > theirs, ADVANCE, HOLD)
