"""The third stage: both sides' networks play a growing pool of opponents, and learn from the results.

A network soon settles on a favourite way to attack, and not always on the best. So each side starts with several
pupils that lean to different roads. They take turns, and after the try-outs only the best goes on.
"""

from collections.abc import Iterator, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass
from functools import partial

import numpy as np

from ...components.battle.state import SIDES
from ...ecs.fields import Array
from ...ecs.randomness import stream_seed
from ...systems.nn_command.network import Network
from ..arena import Venue, match_seeds
from ..parallel.executor import Job, interleave
from .budget import Budget, Report
from .course import BOUTS_A_SIDE, Course, Pupil
from .learner import Learner
from .opponents import YARDSTICKS, play_against, yardsticks
from .policy_gradient import POOL, Bout, Experience, Lesson, learn, play_bout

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
_PAST_MATCHES = 100  # the weight of the past in that share
_SELVES_A_BOUT, _MOST_SELVES = 2, 20
_CRITIC_LAYERS = [64, 64, 1]
_TEST_NOISE = 0.01  # a later network that tests within this of the best is taken to be no worse


def enrol(networks: Sequence[Network], rounds: int, venue: Venue, seed: int, pool: Executor) -> Course:
    """Start a course. A first bout shows what the inputs are like."""
    bouts = [
        Bout(venue, side, network, (networks[1 - side],), _BASE_ODDS, _NOISE[0], stream_seed(seed, f"enrol {side}"))
        for side, network in enumerate(networks)
    ]
    played, dice, pupils = list(pool.map(play_bout, bouts)), np.random.default_rng(stream_seed(seed, "enrol")), []
    for candidate in range(_CANDIDATES if rounds >= _ROUNDS_FOR_TRYOUTS else 1):
        for bout, seen in zip(bouts, played):
            policy = Learner.of(bout.network, seen.inputs[:, : bout.network.width])
            if candidate:
                policy.layers()[-1][-1] += dice.normal(0, _LEANING, seen.sums.shape[1])
            pupils.append(
                Pupil(bout.side, policy, Learner.at_random(seen.briefing(), _CRITIC_LAYERS, dice), bout.network)
            )
    return Course(seed, pupils, rounds)


def improve(course: Course, venue: Venue, pool: Executor, budget: Budget, report: Report) -> Iterator[None]:
    """Go on until the course has had its rounds or the time is up. Yields after each test, for a checkpoint."""
    if not course.tests:
        _Term(course, venue, None, report).run(pool)
        yield
    schedule = _Schedule(course, budget.left)
    while schedule.progress_at(course.rounds) is not None:
        _Term(course, venue, schedule, report).run(pool)
        if course.rounds % _rounds_a_term(course) == 0 and course.progress >= _TRYOUTS:
            course.pupils = course.leaders()
        yield


def _rounds_a_term(course: Course) -> int:
    return _TEST_EVERY * len(course.pupils) // len(SIDES)


class _Schedule:
    """Whether each round is played, and at what point of the course. The first to ask settles it for all."""

    def __init__(self, course: Course, seconds: float) -> None:
        self._course, self._budget, self._first = course, Budget(seconds), course.rounds
        self._resumed_at = min(course.progress, course.rounds / max(course.planned_rounds, 1))
        self._settled: dict[int, float | None] = {}

    def progress_at(self, round_number: int) -> float | None:
        if round_number not in self._settled:
            self._settled[round_number] = self._settle(round_number)
        return self._settled[round_number]

    def _settle(self, round_number: int) -> float | None:
        course, budget = self._course, self._budget
        pace = budget.spent / (course.rounds - self._first) if course.rounds > self._first else 0.0
        to_finish = round_number + 1 - course.rounds + len(course.pupils)  # in rounds, with a last test
        if round_number >= course.planned_rounds or budget.left <= to_finish * pace:
            return None
        by_time = self._resumed_at + (1 - self._resumed_at) * budget.spent / budget.seconds
        return max(round_number / course.planned_rounds, by_time)


class _Term:
    """The rounds up to a test, and that test.

    A side meets the other only as it was at earlier tests. So until the term ends, neither waits for the other.
    """

    def __init__(self, course: Course, venue: Venue, schedule: _Schedule | None, report: Report) -> None:
        self._course, self._venue, self._schedule, self._report = course, venue, schedule, report
        self._rounds_played = [course.rounds] * len(SIDES)
        self._end = (course.rounds // _rounds_a_term(course) + 1) * _rounds_a_term(course)
        self._shares: dict[Pupil, Array] = {}

    def run(self, pool: Executor) -> None:
        interleave(pool, [self._side(side) for side in range(len(SIDES))])
        _grade(self._course, self._shares)

    def _side(self, side: int) -> Job:
        course = self._course
        for number in range(self._rounds_played[side], self._end):
            if not self._schedule or (progress := self._schedule.progress_at(number)) is None:
                break
            yield from _play_round(course, self._venue, side, number, progress)
            self._rounds_played[side] += 1
            if min(self._rounds_played) > course.rounds:
                course.rounds, course.progress = number + 1, progress
                scores = ", ".join(f"{name} {course.tests[-1][name]:.0%}" for name in YARDSTICKS)
                self._report("Improve", max(progress, course.rounds / course.planned_rounds), scores)
        pupils = course.pupils[side :: len(SIDES)]
        shares = yield [
            partial(_sit_exam, self._venue, side, pupil.network(), stream_seed(course.seed, f"test {batch}"))
            for pupil in pupils
            for batch in range(_TEST_BATCHES)
        ]
        self._shares |= zip(pupils, np.reshape(shares, (len(pupils), _TEST_BATCHES, -1)).mean(axis=1))


@dataclass(frozen=True, slots=True)
class _Draw:
    """What chance decides of one side's round."""

    bouts: list[tuple[tuple[Network, ...], int]]
    """For each, the other side's earlier selves, and a seed."""
    lesson_seed: int


def _draw_round(course: Course, number: int) -> list[_Draw]:
    """For blue and red."""
    dice = np.random.default_rng(stream_seed(course.seed, f"round {number}"))

    def bout(rival: Pupil) -> tuple[tuple[Network, ...], int]:
        chosen = dice.integers(len(rival.selves), size=_SELVES_A_BOUT)
        return tuple(rival.selves[each] for each in chosen), int(dice.integers(2**62))

    bouts = [[bout(rival) for _ in range(BOUTS_A_SIDE)] for rival in reversed(course.at_work(number))]
    return [_Draw(each, int(dice.integers(2**62))) for each in bouts]


def _play_round(course: Course, venue: Venue, side: int, number: int, progress: float) -> Job:
    pupil, draw = course.at_work(number)[side], _draw_round(course, number)[side]
    noise, rate = (float(np.interp(progress, (0, 1), ends)) for ends in (_NOISE, _RATE))
    network, odds = pupil.network(), _BASE_ODDS * (_LEAST_ATTENTION + pupil.losing)
    bouts = [Bout(venue, side, network, selves, odds, noise, seed) for selves, seed in draw.bouts]
    seen = Experience.joined((yield [partial(play_bout, bout) for bout in bouts]))
    met = np.bincount(seen.opponent, seen.last, len(POOL))
    lost = np.bincount(seen.opponent, seen.last & ~seen.won, len(POOL))
    pupil.losing = (_PAST_MATCHES * pupil.losing + lost) / (_PAST_MATCHES + met)
    lesson = Lesson(pupil.policy, pupil.critic, seen, noise, rate, draw.lesson_seed)
    [(pupil.policy, pupil.critic)] = yield [partial(learn, lesson)]


def _sit_exam(venue: Venue, side: int, network: Network, seed: int) -> Array:
    """The share of matches won against each yardstick, without noise."""
    arena = venue.arena()
    opponents, chosen = yardsticks(arena, np.random.default_rng(seed)), np.arange(arena.size) % len(YARDSTICKS)
    results = play_against(arena, network, side, opponents, chosen, match_seeds(seed, "exam", arena.size))
    return np.bincount(chosen, results["winner"] == side) / np.bincount(chosen)


def _grade(course: Course, shares: dict[Pupil, Array]) -> None:
    """Keep each pupil's best network, and let the present ones join the pool."""
    for pupil in course.pupils:
        network, score = pupil.network(), float(shares[pupil].mean())
        if score >= pupil.best_score - _TEST_NOISE:
            pupil.best, pupil.best_score = network, max(score, pupil.best_score)
        if len(pupil.selves) == _MOST_SELVES:
            del pupil.selves[::2]
        pupil.selves.append(network)
    leading = np.mean([shares[pupil] for pupil in course.leaders()], axis=0)
    course.tests.append({"matches": course.matches, **dict(zip(YARDSTICKS, leading.tolist()))})
