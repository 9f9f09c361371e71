"""Learning from play, by proximal policy optimisation (Schulman et al., 2017).

The network plays with noise on its outputs. A second network, the critic, learns to foresee the result, and the
first is moved towards the noise after which things went better than foreseen.
"""

from collections.abc import Sequence
from dataclasses import dataclass, fields

import numpy as np

from ...components.battle.plan import Battle
from ...components.battle.state import HOLD, NOBODY
from ...ecs.fields import Array
from ...systems.nn_command import Situation
from ...systems.nn_command.network import Network
from ...systems.nn_command.products import weighted_sums
from ..arena import Arena, Venue, match_seeds
from .learner import Learner, sigmoid
from .opponents import YARDSTICKS, play_against, yardsticks

SELVES = "earlier selves"
POOL = (*YARDSTICKS, SELVES)

_TRUST = 0.2  # how far one round may change the likelihood of a decision
_FORESIGHT = 0.85  # the weight of each later decision in the credit for this one
_DRAW = 0.2  # its worth, beside 1 for a win
_MARGIN = 0.2  # the worth of all the field's zones, beside 1 for a win: it guides while every match is lost
_DECISIVENESS = 1e-4  # a pull on the outputs, since noise changes nothing where they are saturated
_IN_STEP = 2.0  # more noise on all roads together, or a halt or a charge of the whole force is seldom tried
_LATE_STARTS, _LONGEST_WAIT = 0.4, 0.5  # shares of the matches, and of the time limit
_EPOCHS, _BATCH = 3, 512
_CRITIC_RATE = 1e-3


@dataclass(frozen=True, slots=True)
class Bout:
    """A task: one side plays a batch of matches."""

    venue: Venue
    side: int
    network: Network
    selves: tuple[Network, ...]
    """Of the other side."""
    odds: Array
    """Of meeting each of `POOL`."""
    noise: float
    seed: int


@dataclass(frozen=True, slots=True)
class Experience:
    """A row for each decision, match after match."""

    inputs: Array
    """All of them, of which the network may read only the first."""
    sums: Array
    """What was played, before the sigmoid."""
    last: Array
    reward: Array
    opponent: Array
    won: Array

    def briefing(self) -> Array:
        """What the critic reads: all inputs, and who the opponent is."""
        return np.hstack([self.inputs, np.eye(len(POOL), dtype=np.float32)[self.opponent]])

    @staticmethod
    def joined(parts: Sequence["Experience"]) -> "Experience":
        return Experience(
            *(np.concatenate([getattr(part, each.name) for part in parts]) for each in fields(Experience))
        )


def _stretched(rows: Array, factor: float) -> Array:
    """Rows with their means multiplied by a factor, and their differences from those means unchanged."""
    return np.asarray(rows + (factor - 1) * rows.mean(axis=1, keepdims=True))


class _Explorer:
    """The network with noise on its outputs. In some matches it holds at first, and takes over later.

    Noise alone never waits for a minute on end. So it would not see what a force can do once it has gathered,
    and would settle for an early dash.
    """

    def __init__(self, network: Network, noise: float, arena: Arena, dice: np.random.Generator) -> None:
        self._network, self._noise, self._dice = network, noise, dice
        longest = _LONGEST_WAIT * arena.world.resource(Battle).rules.time_limit
        self._takes_over_at = dice.uniform(0, longest, arena.size) * (dice.random(arena.size) < _LATE_STARTS)
        self.decisions: list[tuple[Array, Array, Array]] = []

    def __call__(self, situation: Situation) -> Array:
        in_charge = situation.clock >= self._takes_over_at[situation.matches]
        inputs, layers = situation.inputs()[in_charge], self._network.layers
        hidden = self._network.activations(inputs[:, : self._network.width])[-2]
        sums = weighted_sums(hidden, layers[-1])
        sums += self._noise * _stretched(self._dice.standard_normal(sums.shape, np.float32), _IN_STEP)
        self.decisions.append((situation.matches[in_charge], inputs, sums))
        coefficients = np.full((len(situation), sums.shape[1]), HOLD)
        coefficients[in_charge] = sigmoid(sums)
        return coefficients


def play_bout(bout: Bout) -> Experience:
    arena, dice = bout.venue.arena(), np.random.default_rng(bout.seed)
    opponent = dice.choice(len(POOL), arena.size, p=bout.odds / bout.odds.sum())
    chosen = opponent + (opponent == POOL.index(SELVES)) * dice.integers(len(bout.selves), size=arena.size)
    explorer, seeds = _Explorer(bout.network, bout.noise, arena, dice), match_seeds(bout.seed, "bout", arena.size)
    results = play_against(arena, explorer, bout.side, [*yardsticks(arena, dice), *bout.selves], chosen, seeds)

    won, zones = results["winner"] == bout.side, results["zones"]
    lead = (zones[:, bout.side] - zones[:, 1 - bout.side]) / len(arena.world.resource(Battle).graph.names)
    reward = won + _DRAW * (results["winner"] == NOBODY) + _MARGIN * lead
    matches, inputs, sums = map(np.concatenate, zip(*explorer.decisions))
    order = np.argsort(matches, kind="stable")
    matches, inputs, sums = matches[order], inputs[order], sums[order]
    last = np.append(matches[1:] != matches[:-1], True)
    return Experience(inputs, sums, last, reward[matches] * last, opponent[matches], won[matches])


def advantages(foreseen: Array, reward: Array, last: Array) -> Array:
    """How much better than foreseen things went after each decision (generalised advantage estimation)."""
    surprise = reward + np.where(last, 0, np.roll(foreseen, -1)) - foreseen
    credit, later = np.empty(len(surprise)), 0.0
    for row, (value, ends) in reversed(list(enumerate(zip(surprise.tolist(), last.tolist())))):
        credit[row] = later = value + (0.0 if ends else _FORESIGHT * later)
    return credit


def log_likelihood(means: Array, played: Array, noise: float) -> Array:
    """Up to a constant."""
    return np.asarray(-(_stretched(played - means, 1 / _IN_STEP) ** 2).sum(axis=1) / (2 * noise**2))


def policy_loss(means: Array, played: Array, before: Array, credit: Array, noise: float) -> tuple[float, Array]:
    """The clipped objective as a loss, and its slopes by the means. `before` is the log-likelihood in play."""
    ratio = np.exp(np.minimum(log_likelihood(means, played, noise) - before, 10))
    free, clipped = ratio * credit, ratio.clip(1 - _TRUST, 1 + _TRUST) * credit
    loss = -np.minimum(free, clipped).sum() + _DECISIVENESS * (means**2).sum()
    towards_played = _stretched(played - means, 1 / _IN_STEP**2) / noise**2
    slopes = -(free * (free <= clipped))[:, None] * towards_played + 2 * _DECISIVENESS * means
    return float(loss) / len(means), slopes / len(means)


@dataclass(frozen=True, slots=True)
class Lesson:
    """A task: one side learns from its experience."""

    policy: Learner
    critic: Learner
    experience: Experience
    noise: float
    rate: float
    seed: int


def learn(lesson: Lesson) -> tuple[Learner, Learner]:
    """The policy and the critic after the lesson."""
    policy, critic, seen, dice = lesson.policy, lesson.critic, lesson.experience, np.random.default_rng(lesson.seed)
    inputs, briefing = seen.inputs[:, : policy.sizes[0]], seen.briefing()
    foreseen = critic.forward(briefing)[-1][:, 0]
    credit = advantages(foreseen, seen.reward, seen.last)
    worth, credit = foreseen + credit, (credit - credit.mean()) / (credit.std() + 1e-6)
    before = log_likelihood(policy.forward(inputs)[-1], seen.sums, lesson.noise)
    for _ in range(_EPOCHS):
        for rows in np.array_split(dice.permutation(len(credit)), max(len(credit) // _BATCH, 1)):
            values = policy.forward(inputs[rows])
            slopes = policy_loss(values[-1], seen.sums[rows], before[rows], credit[rows], lesson.noise)[1]
            policy.descend(policy.backward(values, slopes), lesson.rate)
            values = critic.forward(briefing[rows])
            critic.descend(critic.backward(values, (values[-1] - worth[rows, None]) / len(rows)), _CRITIC_RATE)
    return policy, critic
