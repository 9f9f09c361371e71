"""How well a side stands, as the genetic algorithm sees it."""

from dataclasses import astuple, dataclass

import numpy as np

from ...components.battle.state import MatchState
from ...ecs.fields import Array
from .situation import Situation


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
