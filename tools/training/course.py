"""The state of the third stage: the networks that are learning, and how far they have come."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ...components.battle.state import SIDES
from ...ecs.fields import Array
from ...systems.nn_command.network import Network
from .learner import Learner
from .policy_gradient import POOL

MATCHES_A_BOUT, BOUTS_A_SIDE = 128, 2  # in a round


@dataclass(slots=True, eq=False)
class Pupil:
    """One network's state of learning."""

    side: int
    policy: Learner
    critic: Learner
    best: Network
    best_score: float = -1.0
    selves: list[Network] = field(default_factory=list)
    losing: Array = field(default_factory=lambda: np.full(len(POOL), 0.5))
    """The recent share of matches not won, against each of the pool."""

    def network(self) -> Network:
        """As it plays now."""
        return self.policy.network(self.best.input_set)


@dataclass(slots=True)
class Course:
    """All that a checkpoint holds."""

    seed: int
    pupils: list[Pupil]
    """Blue's and red's by turns."""
    planned_rounds: int
    rounds: int = 0
    progress: float = 0.0
    """From 0 to 1: how far noise and learning rate have come down."""
    tests: list[dict[str, float]] = field(default_factory=list)
    """At each test: the `matches` played so far, and the share won against each yardstick."""
    origin: dict[str, Any] = field(default_factory=dict)
    """How it was started."""

    @property
    def matches(self) -> int:
        return self.rounds * MATCHES_A_BOUT * BOUTS_A_SIDE * len(SIDES)

    def leaders(self) -> list[Pupil]:
        """Each side's best pupil."""
        by_side = ([pupil for pupil in self.pupils if pupil.side == side] for side in range(len(SIDES)))
        return [max(pupils, key=lambda pupil: pupil.best_score) for pupils in by_side]

    def best_networks(self) -> tuple[Network, ...]:
        return tuple(pupil.best for pupil in self.leaders())

    def at_work(self, round_number: int) -> list[Pupil]:
        """Blue's and red's pupil of a round."""
        first = round_number * len(SIDES) % len(self.pupils)
        return self.pupils[first : first + len(SIDES)]
