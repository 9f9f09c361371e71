"""The state of the third stage: the networks that are learning, their league, and how far they have come."""

from dataclasses import dataclass, field
from typing import Any

from ...components.battle.state import SIDES
from ...content.battle.network_files import AnyNetwork
from ...ecs.fields import Array
from ...systems.nn_command.network import Network
from .counters import Counters
from .learner import Learner
from .policy_gradient import Policy
from .shared_learner import SharedLearner

MATCHES_A_BOUT, BOUTS_A_ROUND = 128, 4
COUNTERS_A_SIDE = 16  # of each slot
UNKNOWN_LOSSES = 0.5


@dataclass(slots=True, eq=False)
class Pupil:
    """One network's state of learning."""

    policy: Policy
    critic: Learner
    best: AnyNetwork
    losing: Array
    """`[slot, side, opponent]`: the recent share of matches not won, against each of the pool."""
    best_score: float = -1.0
    selves: list[AnyNetwork] = field(default_factory=list)

    def network(self) -> AnyNetwork:
        """As it plays now."""
        if isinstance(self.policy, SharedLearner):
            return self.policy.network()
        assert isinstance(self.best, Network)
        return self.policy.network(self.best.input_set)


@dataclass(slots=True)
class Course:
    """All that a checkpoint holds."""

    seed: int
    pupils: list[Pupil]
    """Those of each seat by turns."""
    planned_rounds: int
    rounds: int = 0
    progress: float = 0.0
    """From 0 to 1."""
    tests: list[dict[str, float]] = field(default_factory=list)
    """At each test: the `matches` played so far, and the share won against each yardstick."""
    origin: dict[str, Any] = field(default_factory=dict)
    """How it was started."""
    counters: list[Counters] = field(default_factory=list)
    """For each slot of the syllabus, those that blue meets and those that red does."""
    head_start: float = 0.0
    """How far noise and learning rate were down at the start, from 0 to 1."""

    @property
    def seats(self) -> int:
        """How many networks command the two sides. A side's seat is its number modulo this."""
        return 1 if isinstance(self.pupils[0].policy, SharedLearner) else len(SIDES)

    @property
    def matches(self) -> int:
        return self.rounds * MATCHES_A_BOUT * BOUTS_A_ROUND

    def leaders(self) -> list[Pupil]:
        """Each seat's best pupil."""
        return [max(self.pupils[seat :: self.seats], key=lambda pupil: pupil.best_score) for seat in range(self.seats)]

    def best_networks(self) -> tuple[AnyNetwork, ...]:
        """Blue's and red's."""
        return tuple(self.leaders()[side % self.seats].best for side in range(len(SIDES)))

    def at_work(self, round_number: int, side: int) -> Pupil:
        return self.pupils[round_number * self.seats % len(self.pupils) + side % self.seats]
