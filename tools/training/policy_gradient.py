"""Learning from play, by proximal policy optimisation (Schulman et al., 2017).

The network tries things out. A second network, the critic, learns to foresee the result, and the first is moved
towards the attempts after which things went better than foreseen. The critic reads the shared network's hidden units,
and its errors train them too, which teaches them what matters in a battle sooner than wins and losses alone.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from ...components.battle.plan import Battle
from ...components.battle.state import HOLD, NOBODY, Ending, Soldier, Squad
from ...content.battle.network_files import AnyNetwork
from ...ecs.fields import Array
from ...systems.nn_command import Situation
from ...systems.nn_command.road_survey import RoadSurvey
from ...systems.nn_command.scripts import Scripts, as_hoarders, as_latecomers, as_raiders, random_scripts
from ..arena import Arena, Venue, match_seeds
from .adam import batches_over
from .counters import points_of
from .exploration import Exploration, by_overview, exploration_of, rebriefed
from .learner import Learner
from .opponents import (
    COUNTERS,
    HOARDERS,
    ITSELF,
    LATECOMERS,
    POOL,
    RAIDERS,
    SCRIPTS,
    SELVES,
    places_against,
    yardsticks,
)
from .shared_learner import SharedLearner

Policy = Learner | SharedLearner

_TRUST = 0.2  # how far one round may change the likelihood of a decision
_FORESIGHT = 0.85  # the weight of each later decision in the credit for this one
_DRAW = 0.2  # its worth, beside 1 for a win
_MARGIN = 0.2, 0.05  # the worth of all zones, at the start and at the end: it guides while every match is lost
_LONGEST_WAIT = 0.5  # of the time limit
_MATCH_PACE, _SQUAD_PACE = (0.9, 1.35), (0.8, 1.2)  # factors on the speed; soldiers cut the corners of a graph
_LEAST_BATCHES = 3  # in an epoch, or a field whose matches are short would be learnt slowly
_CRITIC_RATE = 1e-3
CRITICS_SAY = 5.0  # the weight of its error in the shared network's loss; about that of a credit, once scaled
_WARM_UP = 40  # steps over which the rate rises, while the critic knows nothing yet


@dataclass(frozen=True, slots=True)
class Bout:
    """A task: one side plays a batch of matches."""

    venue: Venue
    side: int
    network: AnyNetwork
    selves: tuple[AnyNetwork, ...]
    """Of the other side."""
    counters: Array
    """The genes of their scripts."""
    odds: Array
    """Of meeting each of `POOL`."""
    progress: float
    seed: int


class Experience(NamedTuple):
    """A row for each decision on one field, match after match."""

    inputs: Array
    briefing: Array
    """What the critic reads, which includes who the opponent is."""
    played: Array
    likelihood: Array
    """Its logarithm, in play."""
    last: Array
    reward: Array


class Outcome(NamedTuple):
    """Of a bout. The arrays have a row for each match."""

    experience: Experience
    opponent: Array
    won: Array
    counter: Array
    """Which of the counters it was, if it was one."""
    points: Array
    """The opponent's."""
    strangers: Array
    """The genes of the random scripts that won."""


def _at(progress: float, ends: tuple[float, float]) -> float:
    return float(np.interp(progress, (0, 1), ends))


class _Explorer:
    """The network as it tries things out. In some matches it holds at first, and takes over later.

    Chance alone never waits for a minute on end. So it would not see what a force can do once it has gathered,
    and would settle for an early dash.
    """

    def __init__(self, bout: Bout, arena: Arena, dice: np.random.Generator) -> None:
        self._exploration, self._dice = exploration_of(bout.network), dice
        self._noise = _at(bout.progress, self._exploration.pace.noise)
        self._on_points = _at(bout.progress, self._exploration.pace.on_points)
        longest = _LONGEST_WAIT * arena.world.resource(Battle).rules.time_limit
        is_late = dice.random(arena.size) < self._exploration.pace.late_starts
        self._takes_over_at = dice.uniform(0, longest, arena.size) * is_late
        self._decisions: list[list[Array]] = []

    def __call__(self, situation: Situation) -> Array:
        in_charge = situation.clock >= self._takes_over_at[situation.matches]
        inputs, briefing, outputs, played, coefficients = self._exploration.attempt(situation, self._noise, self._dice)
        likelihood = self._exploration.log_likelihood(outputs, played, self._noise)[0]
        self._decisions.append([each[in_charge] for each in (situation.matches, inputs, briefing, played, likelihood)])
        return np.where(in_charge[:, None], coefficients, HOLD)

    def experience(self, results: Array, side: int, opponent: Array, margin: float) -> list[Experience]:
        """None if it made no decision. `margin` is the worth of a zone."""
        if not self._decisions:
            return []
        lead = results["zones"][:, side] - results["zones"][:, 1 - side]
        win = np.where(results["ending"] == Ending.BASE.value, 1, self._on_points)
        reward = win * (results["winner"] == side) + _DRAW * (results["winner"] == NOBODY) + margin * lead
        columns = list(map(np.concatenate, zip(*self._decisions)))
        order = np.argsort(columns[0], kind="stable")
        matches, inputs, briefing, played, likelihood = (column[order] for column in columns)
        briefing = np.hstack([briefing, np.eye(len(POOL), dtype=np.float32)[opponent[matches]]])
        last = np.diff(matches, append=-1) != 0
        return [Experience(inputs, briefing, played, likelihood, last, reward[matches] * last)]


def play_bout(bout: Bout) -> Outcome:
    arena, dice = bout.venue.arena(), np.random.default_rng(bout.seed)
    opponent = dice.choice(len(POOL), arena.size, p=bout.odds / bout.odds.sum())
    meets = {name: opponent == number for number, name in enumerate(POOL)}
    counter = (meets[COUNTERS].cumsum() + dice.integers(len(bout.counters))) % len(bout.counters)
    genes = np.where(meets[COUNTERS][:, None], bout.counters[counter], random_scripts(arena.size, dice))
    crossing = arena.world.cache(RoadSurvey).crossing / arena.world.resource(Battle).rules.time_limit
    styles = {HOARDERS: as_hoarders(genes), RAIDERS: as_raiders(genes), LATECOMERS: as_latecomers(genes, crossing)}
    for name, restyled in styles.items():
        genes[meets[name]] = restyled[meets[name]]
    explorer, twin = _Explorer(bout, arena, dice), _Explorer(bout, arena, dice)
    minds = [*yardsticks(arena, dice), Scripts(genes), twin, *bout.selves]
    first = len(minds) - len(bout.selves)
    places: list[Any] = [first - 2, first - 1, first + dice.integers(len(bout.selves), size=arena.size)]
    is_stranger = np.any([meets[name] for name in (SCRIPTS, *styles)], axis=0)
    is_script = is_stranger | meets[COUNTERS]
    chosen = np.select([is_script, meets[ITSELF], meets[SELVES]], places, opponent)
    arena.reset(match_seeds(bout.seed, "bout", arena.size), [explorer, *minds], places_against(bout.side, chosen))
    if arena.is_derived:
        _vary_pace(arena, dice)
    results = arena.play_on()

    zones, other = len(arena.world.resource(Battle).graph.names), 1 - bout.side
    margin = _at(bout.progress, _MARGIN) / zones
    seen = explorer.experience(results, bout.side, opponent, margin) + twin.experience(results, other, opponent, margin)
    return Outcome(
        Experience(*map(np.concatenate, zip(*seen))),
        opponent,
        results["winner"] == bout.side,
        counter,
        points_of(results, other, zones),
        genes[is_stranger & (results["winner"] == other)],
    )


def _vary_pace(arena: Arena, dice: np.random.Generator) -> None:
    """On tiles no march takes just the time that the graph says, so a network must not learn to win by a second."""
    squads, soldiers = arena.world.table(Squad), arena.world.table(Soldier)
    factors = dice.uniform(*_MATCH_PACE, arena.size)[squads["match"]] * dice.uniform(*_SQUAD_PACE, len(squads))
    squads["speed"] *= factors
    soldiers["speed"] *= factors[soldiers["squad"]]


def advantages(foreseen: Array, reward: Array, last: Array) -> Array:
    """How much better than foreseen things went after each decision (generalised advantage estimation)."""
    surprise = reward + np.where(last, 0, np.roll(foreseen, -1)) - foreseen
    credit, later = np.empty(len(surprise)), 0.0
    for row, (value, ends) in reversed(list(enumerate(zip(surprise.tolist(), last.tolist())))):
        credit[row] = later = value + (0.0 if ends else _FORESIGHT * later)
    return credit


def policy_loss(
    exploration: Exploration, outputs: Array, played: Array, before: Array, credit: Array, noise: float
) -> tuple[float, Array]:
    """The clipped objective as a sum of losses, and its slopes by the outputs. `before` is the likelihood in play."""
    likelihood, towards_played = exploration.log_likelihood(outputs, played, noise)
    ratio = np.exp(np.minimum(likelihood - before, 10))
    free, clipped = ratio * credit, ratio.clip(1 - _TRUST, 1 + _TRUST) * credit
    penalty, by_penalty = exploration.penalty(outputs, noise)
    slopes = by_penalty - (free * (free <= clipped))[:, None] * towards_played
    return penalty - float(np.minimum(free, clipped).sum()), slopes


@dataclass(frozen=True, slots=True)
class Lesson:
    """A task: a network learns from its experience."""

    policy: Policy
    critic: Learner
    exploration: Exploration
    experience: Sequence[Experience]
    progress: float
    seed: int


def learn(lesson: Lesson) -> tuple[Policy, Learner]:
    """The policy and the critic after the lesson."""
    policy: Any = lesson.policy  # each kind takes back its own kind of values
    critic, pace, dice = lesson.critic, lesson.exploration.pace, np.random.default_rng(lesson.seed)
    noise, rate = _at(lesson.progress, pace.noise), _at(lesson.progress, pace.rate)
    briefing, before, last, reward = (
        np.concatenate([getattr(seen, name) for seen in lesson.experience])
        for name in ("briefing", "likelihood", "last", "reward")
    )
    foreseen = critic.forward(briefing)[-1][:, 0]
    credit = advantages(foreseen, reward, last)
    worth, credit = foreseen + credit, (credit - credit.mean()) / (credit.std() + 1e-6)
    size = max(min(pace.batch, len(credit) // _LEAST_BATCHES), 1)
    descend = policy.descend_evenly if isinstance(policy, SharedLearner) else policy.descend
    for _ in range(pace.epochs):
        for batch, pieces in batches_over([len(seen.last) for seen in lesson.experience], size, dice):
            gradients = np.zeros_like(policy.weights), np.zeros_like(critic.weights)
            for seen, (own_rows, rows) in zip(lesson.experience, pieces):
                values, played = policy.forward(seen.inputs[own_rows]), seen.played[own_rows]
                slopes = policy_loss(lesson.exploration, values[-1], played, before[rows], credit[rows], noise)[1]
                parts = gradients_of(policy, critic, values, slopes, briefing[rows], worth[rows])
                for total, part in zip(gradients, parts):
                    total += part / len(batch)
            descend(gradients[0], rate * min((int(policy.steps) + 1) / _WARM_UP, 1))
            critic.descend(gradients[1], _CRITIC_RATE)
    return policy, critic


def gradients_of(
    policy: Policy, critic: Learner, values: Any, slopes: Array, briefing: Array, worth: Array
) -> tuple[Array, Array]:
    """The policy's and the critic's, summed over the rows. The critic's loss is half its squared error."""
    if isinstance(policy, SharedLearner):
        briefing = rebriefed(briefing, values.overview)
    judged = critic.forward(briefing)
    errors = judged[-1] - worth[:, None]
    if isinstance(policy, SharedLearner):
        critics_slopes = CRITICS_SAY * by_overview(critic.by_inputs(judged, errors), values.overview)
        return policy.backward(values, slopes, critics_slopes), critic.backward(judged, errors)
    return policy.backward(values, slopes), critic.backward(judged, errors)
