"""The third stage: both sides' networks play a growing pool of opponents, and learn from the results.

A network soon settles on a favourite way to attack, and not always on the best. So each side starts with several
pupils that lean to different roads. They take turns, and after the try-outs only the best goes on.
"""

from collections.abc import Iterator, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, field

import numpy as np

from ...components.battle import SIDES
from ...ecs.chance import stream_seed
from ...ecs.fields import Array
from ...systems.nn_command import Network
from ..arena import Venue, match_seeds
from ..recipe import Recipe
from .budget import Budget, Report
from .learner import Learner
from .opponents import YARDSTICKS, play_against, yardsticks
from .policy_gradient import POOL, Bout, Experience, Lesson, learn, play_bout

MATCHES_A_BOUT, BOUTS_A_SIDE = 128, 2
MATCHES_A_ROUND = MATCHES_A_BOUT * BOUTS_A_SIDE * len(SIDES)
_TEST_EVERY = 10  # rounds
_TEST_BATCHES = 2
_CANDIDATES = 4  # for each side, in a course of at least
_ROUNDS_FOR_TRYOUTS = 200
_TRYOUTS = 0.24  # of the course
_LEANING = 1.0  # the deviation of what is added to a candidate's output biases
_NOISE = 1.2, 0.5  # at the start and at the end
_RATE = 2.5e-3, 1e-4
_BASE_ODDS = np.array([2.0, 0.3, 1.0, 1.5, 2.0, 0.5])  # in the order of `POOL`
_LEAST_ATTENTION = 0.1  # added to the share of matches lost, which scales an opponent's odds
_SELVES_A_BOUT, _MOST_SELVES = 2, 20
_CRITIC_LAYERS = [64, 64, 1]
_TEST_NOISE = 0.01  # a later network that tests within this of the best is taken to be no worse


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


@dataclass(slots=True)
class Course:
    """All that a checkpoint holds."""

    seed: int
    pupils: list[Pupil]
    rounds: int = 0
    progress: float = 0.0
    """From 0 to 1: how far noise and learning rate have come down."""
    tests: list[dict[str, float]] = field(default_factory=list)
    """At each test: the `matches` played so far, and the share won against each yardstick."""

    def leaders(self) -> list[Pupil]:
        """Each side's best pupil."""
        by_side = ([pupil for pupil in self.pupils if pupil.side == side] for side in range(len(SIDES)))
        return [max(pupils, key=lambda pupil: pupil.best_score) for pupils in by_side]

    def at_work(self) -> list[Pupil]:
        """Blue's and red's pupil of the next round."""
        first = self.rounds * len(SIDES) % len(self.pupils)
        return self.pupils[first : first + len(SIDES)]


def training_venue(recipe: Recipe) -> Venue:
    return Venue(recipe, MATCHES_A_BOUT)


def enrol(networks: Sequence[Network], rounds: int, venue: Venue, seed: int, pool: Executor) -> Course:
    """Start a course. A first bout shows what the inputs are like."""
    bouts = [
        Bout(venue, side, network, (networks[1 - side],), _BASE_ODDS, _NOISE[0], stream_seed(seed, f"enrol {side}"))
        for side, network in enumerate(networks)
    ]
    played, dice, pupils = list(pool.map(play_bout, bouts)), np.random.default_rng(stream_seed(seed, "enrol")), []
    for candidate in range(_CANDIDATES if rounds >= _ROUNDS_FOR_TRYOUTS else 1):
        for bout, seen in zip(bouts, played):
            policy = Learner.of(bout.network, seen.inputs)
            if candidate:
                policy.layers()[-1][-1] += dice.normal(0, _LEANING, seen.sums.shape[1])
            pupils.append(
                Pupil(bout.side, policy, Learner.at_random(seen.briefing, _CRITIC_LAYERS, dice), bout.network)
            )
    return Course(seed, pupils)


def improve(
    course: Course, rounds: int, venue: Venue, pool: Executor, budget: Budget, report: Report
) -> Iterator[None]:
    """Go on until the course has had `rounds` or the time is up. Yields after each test, for a checkpoint."""
    if not course.tests:
        _test(course, venue, pool)
        yield
    resumed_at, timed, pace = min(course.progress, course.rounds / max(rounds, 1)), Budget(budget.left), 0.0
    while course.rounds < rounds and timed.left > (1 + len(course.pupils)) * pace:  # for a round and a last test
        by_time = resumed_at + (1 - resumed_at) * timed.spent / timed.seconds
        course.progress, started = max(course.rounds / rounds, by_time), timed.spent
        _play_round(course, venue, pool)
        pace = timed.spent - started
        if course.rounds % (_TEST_EVERY * len(course.pupils) // len(SIDES)) == 0:
            _test(course, venue, pool)
            if course.progress >= _TRYOUTS:
                course.pupils = course.leaders()
            yield
        scores = ", ".join(f"{name} {course.tests[-1][name]:.0%}" for name in YARDSTICKS)
        report("Improve", max(course.progress, course.rounds / rounds), scores)
    if course.tests[-1]["matches"] < course.rounds * MATCHES_A_ROUND:
        _test(course, venue, pool)
        yield


def _play_round(course: Course, venue: Venue, pool: Executor) -> None:
    dice = np.random.default_rng(stream_seed(course.seed, f"round {course.rounds}"))
    noise, rate = (float(np.interp(course.progress, (0, 1), ends)) for ends in (_NOISE, _RATE))
    bouts, pupils = [], course.at_work()
    for side, pupil in enumerate(pupils):
        network, rivals = pupil.policy.network(pupil.best.input_set), pupils[1 - side].selves
        odds = _BASE_ODDS * (_LEAST_ATTENTION + pupil.losing)
        for _ in range(BOUTS_A_SIDE):
            selves = tuple(rivals[each] for each in dice.integers(len(rivals), size=_SELVES_A_BOUT))
            bouts.append(Bout(venue, side, network, selves, odds, noise, int(dice.integers(2**62))))
    played, lessons = list(pool.map(play_bout, bouts)), []
    for side, pupil in enumerate(pupils):
        seen = Experience.joined([part for bout, part in zip(bouts, played) if bout.side == side])
        met = np.bincount(seen.opponent, seen.last, len(POOL))
        lost = np.bincount(seen.opponent, seen.last & ~seen.won, len(POOL))
        pupil.losing = (100 * pupil.losing + lost) / (100 + met)  # the past counts as 100 matches
        lessons.append(Lesson(pupil.policy, pupil.critic, seen, noise, rate, int(dice.integers(2**62))))
    for pupil, learnt in zip(pupils, pool.map(learn, lessons)):
        pupil.policy, pupil.critic = learnt
    course.rounds += 1


def _test(course: Course, venue: Venue, pool: Executor) -> None:
    """Play without noise, keep each pupil's best network, and let the present ones join the pool."""
    networks = [pupil.policy.network(pupil.best.input_set) for pupil in course.pupils]
    exams = [
        _Exam(venue, pupil.side, network, stream_seed(course.seed, f"test {batch}"))
        for pupil, network in zip(course.pupils, networks)
        for batch in range(_TEST_BATCHES)
    ]
    shares = np.reshape(list(pool.map(_sit_exam, exams)), (len(networks), _TEST_BATCHES, -1)).mean(axis=1)
    for pupil, network, score in zip(course.pupils, networks, shares.mean(axis=1).tolist()):
        if score >= pupil.best_score - _TEST_NOISE:
            pupil.best, pupil.best_score = network, max(score, pupil.best_score)
        if len(pupil.selves) == _MOST_SELVES:
            del pupil.selves[::2]
        pupil.selves.append(network)
    leading = shares[[course.pupils.index(pupil) for pupil in course.leaders()]].mean(axis=0)
    course.tests.append({"matches": course.rounds * MATCHES_A_ROUND, **dict(zip(YARDSTICKS, leading.tolist()))})


@dataclass(frozen=True, slots=True)
class _Exam:
    venue: Venue
    side: int
    network: Network
    seed: int


def _sit_exam(exam: _Exam) -> Array:
    """The share of matches won against each yardstick."""
    arena = exam.venue.arena()
    opponents, chosen = yardsticks(arena, np.random.default_rng(exam.seed)), np.arange(arena.size) % len(YARDSTICKS)
    results = play_against(
        arena, exam.network, exam.side, opponents, chosen, match_seeds(exam.seed, "exam", arena.size)
    )
    return np.bincount(chosen, results["winner"] == exam.side) / np.bincount(chosen)
