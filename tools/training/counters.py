"""The search for scripts that beat a commander, for the league and for `exploit`.

A match is a noisy measure. So a script keeps its record for as long as it survives, and is judged by all of it.
"""

from dataclasses import dataclass

import numpy as np

from ...components.battle.state import NOBODY
from ...ecs.fields import Array
from ...systems.nn_command.scripts import GENES, random_scripts

_SURVIVORS = 0.6
_NEWCOMERS = 0.2  # of the places that fall free; children get the rest
_DOUBT = 2.0  # lost matches that are added to each record, so that one lucky win is not enough
_REDRAWN, _NUDGED, _NUDGE = 0.06, 0.25, 0.08  # shares of a child's genes, and the deviation of a nudge
_NEAR_MISS = 0.05  # the worth of a draw, or of all the zones, beside 1 for a win: it guides while all is lost


def points_of(results: Array, side: int, zones: int) -> Array:
    """What each match was worth to the script that played this side."""
    near_miss = (results["winner"] == NOBODY) + results["zones"][:, side] / zones
    return np.asarray(np.where(results["winner"] == side, 1.0, _NEAR_MISS * near_miss))


@dataclass(slots=True)
class Counters:
    """A population of scripts for one side of one field."""

    genes: Array
    """`[script, gene]`"""
    points: Array
    matches: Array

    @classmethod
    def at_random(cls, count: int, dice: np.random.Generator) -> "Counters":
        return cls(random_scripts(count, dice), np.zeros(count), np.zeros(count))

    def record(self, scripts: Array, points: Array, memory: float = 1.0) -> None:
        """Add matches. `memory` is the weight that is left to the earlier ones, if the commander has changed since."""
        self.points = memory * self.points + np.bincount(scripts, points, len(self.genes))
        self.matches = memory * self.matches + np.bincount(scripts, minlength=len(self.genes))

    def ranking(self) -> Array:
        """The best first."""
        return np.argsort(-self.points / (self.matches + _DOUBT), kind="stable")

    def breed(self, dice: np.random.Generator, strangers: Array | None = None) -> None:
        """Replace the worst. `strangers` are scripts that did well elsewhere, and come in before random ones."""
        survivors, fallen = np.split(self.ranking(), [round(_SURVIVORS * len(self.genes))])
        shape = len(fallen), GENES
        mother, father = self.genes[survivors[(len(survivors) * dice.random((2, len(fallen))) ** 2).astype(int)]]
        children = np.where(dice.random(shape) < 0.5 * dice.random((len(fallen), 1)), father, mother)
        children += (dice.random(shape) < _NUDGED) * dice.normal(0, _NUDGE, shape)
        children = np.where(dice.random(shape) < _REDRAWN, dice.random(shape), children.clip(0, 1))
        newcomers = random_scripts(round(_NEWCOMERS * len(fallen)), dice)
        if strangers is not None:
            newcomers = np.vstack([strangers, newcomers])[: len(fallen) // 2]
        children[: len(newcomers)] = newcomers
        self.genes[fallen], self.points[fallen], self.matches[fallen] = children, 0, 0
