"""The third stage: networks play a league of opponents, and learn from the results.

The league holds the baselines, random scripts of several styles, the network's earlier selves, and counters: scripts
that are bred against it all the while, from the very matches that it learns from. Most losses on a field are to one or
two kinds of opponent, and not to the same on the next, so each side of each field has its own odds of meeting them.

A network of one field soon settles on a favourite way to attack, and not always on the best. So each side starts with
several pupils that lean to different roads. They take turns, and after the try-outs only the best goes on.
"""

from collections.abc import Iterator, Sequence
from concurrent.futures import Executor
from functools import partial
from itertools import product

import numpy as np

from ...components.battle.state import SIDES
from ...content.battle.network_files import AnyNetwork
from ...ecs.fields import Array
from ...ecs.randomness import stream_seed
from ...systems.nn_command.scripts import random_scripts
from ...systems.nn_command.shared_network import SharedNetwork
from ..arena import Venue, match_seeds
from ..parallel.executor import Job, interleave
from .budget import Budget, Report
from .counters import Counters
from .course import BOUTS_A_ROUND, COUNTERS_A_SIDE, MATCHES_A_BOUT, UNKNOWN_LOSSES, Course, Pupil
from .exploration import exploration_of
from .learner import Learner
from .opponents import COUNTERS, ITSELF, POOL, YARDSTICKS, play_against, yardsticks
from .policy_gradient import Bout, Experience, Lesson, Outcome, Policy, learn, play_bout
from .shared_learner import SharedLearner
from .syllabus import Syllabus, Turn

_TEST_EVERY, _LONGEST_TERM = 10, 50  # rounds
_SETTLED = 300  # rounds, after which every term is of the longest
_TEST_BATCHES = 2  # for each side, at least
_CANDIDATES = 4  # for each side, in a course of at least
_ROUNDS_FOR_TRYOUTS = 200
_TRYOUTS = 0.24  # of the course
_LEANING = 1.0  # the deviation of what is added to a candidate's output biases
_LEAST_ATTENTION = 0.06  # added to the share of matches lost, which scales an opponent's odds
_PAST_MATCHES = 12  # the weight of the past in that share, which must show a new field's dangers within a visit
_SELVES_A_BOUT, _MOST_SELVES = 1, 20
_COUNTERS_MEMORY = 0.8  # what a bout leaves of the counters' records
_STRANGERS = 2  # the most scripts that join the counters for having won a bout's match
_CRITIC_LAYERS = [64, 64, 1]


def enrol(networks: Sequence[AnyNetwork], rounds: int, syllabus: Syllabus, pool: Executor) -> Course:
    """Start a course for blue's and red's networks. A first bout shows what the inputs are like."""
    seed, is_shared = syllabus.seed, isinstance(networks[0], SharedNetwork)
    dice, venue = np.random.default_rng(stream_seed(seed, "enrol")), syllabus.venue(0, MATCHES_A_BOUT)
    scripts, odds = random_scripts(COUNTERS_A_SIDE, dice), _base_odds(networks[0])
    bouts = [
        Bout(venue, side, network, (networks[1 - side],), scripts, odds, 0, stream_seed(seed, f"enrol {side}"))
        for side, network in enumerate(networks[:1] if is_shared else networks)
    ]
    played, pupils = [outcome.experience for outcome in pool.map(play_bout, bouts)], []
    for candidate in range(_CANDIDATES if rounds >= _ROUNDS_FOR_TRYOUTS and not is_shared else 1):
        for bout, seen in zip(bouts, played):
            policy = _policy_of(bout.network, seen, _LEANING * bool(candidate), dice)
            losing = np.full((syllabus.slots, len(SIDES), len(POOL)), UNKNOWN_LOSSES)
            pupils.append(Pupil(policy, Learner.at_random(seen.briefing, _CRITIC_LAYERS, dice), bout.network, losing))
    return Course(seed, pupils, rounds)


def _policy_of(network: AnyNetwork, seen: Experience, leaning: float, dice: np.random.Generator) -> Policy:
    if isinstance(network, SharedNetwork):
        return SharedLearner.of(network)
    policy = Learner.of(network, seen.inputs)
    policy.layers()[-1][-1] += dice.normal(0, leaning, seen.played.shape[1])
    return policy


def _base_odds(network: AnyNetwork) -> Array:
    """In the order of `POOL`. A network for one side cannot play itself."""
    return np.array([odds * (name != ITSELF or isinstance(network, SharedNetwork)) for name, odds in POOL.items()])


def improve(course: Course, syllabus: Syllabus, pool: Executor, budget: Budget, report: Report) -> Iterator[None]:
    """Go on until the course has had its rounds or the time is up. Yields after each test, for a checkpoint."""
    for number in range(len(course.counters), len(SIDES) * syllabus.slots):
        dice = np.random.default_rng(stream_seed(course.seed, f"counters {number}"))
        course.counters.append(Counters.at_random(COUNTERS_A_SIDE, dice))
    if not course.tests:
        _Term(course, syllabus, None, report).run(pool)
        yield
    schedule = _Schedule(course, budget.left, syllabus)
    while schedule.progress_at(course.rounds) is not None:
        term = _Term(course, syllabus, schedule, report)
        term.run(pool)
        if course.rounds == term.end and course.progress >= _TRYOUTS:
            course.pupils = course.leaders()
        yield


def _exams(syllabus: Syllabus) -> list[int]:
    """The field of each batch of a side's test."""
    return syllabus.exams() * -(-_TEST_BATCHES // len(syllabus.exams()))


class _Schedule:
    """Whether each round is played, and at what point of the course. The first to ask settles it for all."""

    def __init__(self, course: Course, seconds: float, syllabus: Syllabus) -> None:
        self._course, self._budget, self._first = course, Budget(seconds), course.rounds
        self._resumed_at = min(course.progress, course.rounds / max(course.planned_rounds, 1))
        self._test_cost = len(_exams(syllabus)) / _TEST_BATCHES  # in rounds, for each pupil
        self._settled: dict[int, float | None] = {}

    def progress_at(self, round_number: int) -> float | None:
        if round_number not in self._settled:
            self._settled[round_number] = self._settle(round_number)
        return self._settled[round_number]

    def _settle(self, round_number: int) -> float | None:
        course, budget = self._course, self._budget
        pace = budget.spent / (course.rounds - self._first) if course.rounds > self._first else 0.0
        to_finish = round_number + 1 - course.rounds + len(course.pupils) * self._test_cost
        if round_number >= course.planned_rounds or budget.left <= to_finish * pace:
            return None
        by_time = self._resumed_at + (1 - self._resumed_at) * budget.spent / budget.seconds
        return max(round_number / course.planned_rounds, by_time)


class _Term:
    """The rounds up to a test, and that test.

    A seat meets the other only as it was at earlier tests. So until the term ends, neither waits for the other.
    """

    def __init__(self, course: Course, syllabus: Syllabus, schedule: _Schedule | None, report: Report) -> None:
        self._course, self._syllabus, self._schedule, self._report = course, syllabus, schedule, report
        self._rounds_played = [course.rounds] * course.seats
        early = min(_TEST_EVERY * len(_exams(syllabus)) // _TEST_BATCHES, _LONGEST_TERM)  # a larger test is rarer
        length = (early if course.rounds < _SETTLED else _LONGEST_TERM) * len(course.pupils) // course.seats
        self.end = (course.rounds // length + 1) * length
        self._shares: dict[Pupil, Array] = {}

    def run(self, pool: Executor) -> None:
        interleave(pool, [self._seat(seat) for seat in range(self._course.seats)])
        _grade(self._course, self._shares)

    def _seat(self, seat: int) -> Job:
        course, syllabus = self._course, self._syllabus
        for number in range(self._rounds_played[seat], self.end):
            if not self._schedule or (progress := self._schedule.progress_at(number)) is None:
                break
            yield from _play_round(course, syllabus, seat, number, progress)
            self._rounds_played[seat] += 1
            if min(self._rounds_played) > course.rounds:
                course.rounds, course.progress = number + 1, progress
                scores = ", ".join(f"{name} {course.tests[-1][name]:.0%}" for name in YARDSTICKS)
                self._report("Improve", max(progress, course.rounds / course.planned_rounds), scores)
        pupils = course.pupils[seat :: course.seats]
        papers = list(product(enumerate(_exams(syllabus)), range(seat, len(SIDES), course.seats)))
        shares = yield [
            partial(_sit_exam, syllabus.venue(field, MATCHES_A_BOUT), side, pupil.network(), course.seed, batch)
            for pupil in pupils
            for (batch, field), side in papers
        ]
        self._shares |= zip(pupils, np.reshape(shares, (len(pupils), len(papers), -1)).mean(axis=1))


def _play_round(course: Course, syllabus: Syllabus, seat: int, number: int, progress: float) -> Job:
    pupil, dice = (
        course.at_work(number, seat),
        np.random.default_rng(stream_seed(course.seed, f"round {number} {seat}")),
    )
    network, progress = pupil.network(), course.head_start + (1 - course.head_start) * progress
    turns = [syllabus.turn(BOUTS_A_ROUND * number + each) for each in range(BOUTS_A_ROUND)]
    turns = [turn for turn in turns if turn.side % course.seats == seat]
    pupil.losing[[turn.slot for turn in turns if turn.is_new]] = pupil.losing.mean(axis=(0, 1))

    def bout(turn: Turn) -> Bout:
        earlier = course.at_work(number, 1 - turn.side).selves
        selves = tuple(earlier[each] for each in dice.integers(len(earlier), size=_SELVES_A_BOUT))
        venue, counters = syllabus.venue(turn.field, MATCHES_A_BOUT), _counters_of(course, turn.slot, turn.side)
        odds = _base_odds(network) * (_LEAST_ATTENTION + pupil.losing[turn.slot, turn.side])
        return Bout(venue, turn.side, network, selves, counters.genes, odds, progress, int(dice.integers(2**62)))

    outcomes: list[Outcome] = yield [partial(play_bout, bout(turn)) for turn in turns]
    for turn, outcome in zip(turns, outcomes):
        met, lost = (np.bincount(outcome.opponent, weights, len(POOL)) for weights in (None, ~outcome.won))
        losing = pupil.losing[turn.slot, turn.side]
        losing[:] = (_PAST_MATCHES * losing + lost) / (_PAST_MATCHES + met)
    _breed_counters(course, turns, outcomes, dice)
    seen = [outcome.experience for outcome in outcomes]
    lesson = Lesson(pupil.policy, pupil.critic, exploration_of(network), seen, progress, int(dice.integers(2**62)))
    [(pupil.policy, pupil.critic)] = yield [partial(learn, lesson)]


def _counters_of(course: Course, slot: int, side: int) -> Counters:
    return course.counters[len(SIDES) * slot + side]


def _breed_counters(course: Course, turns: list[Turn], outcomes: list[Outcome], dice: np.random.Generator) -> None:
    """A population takes in random scripts that have won, and the leader of another slot."""
    strangers: dict[tuple[int, int], Array] = {}
    for (slot, side, *_), outcome in zip(turns, outcomes):
        met = outcome.opponent == list(POOL).index(COUNTERS)
        _counters_of(course, slot, side).record(outcome.counter[met], outcome.points[met], _COUNTERS_MEMORY)
        strangers[slot, side] = outcome.strangers[:_STRANGERS]
    for (slot, side), found in strangers.items():
        others = [each for each in course.counters[side :: len(SIDES)] if each is not _counters_of(course, slot, side)]
        leaders = [others[each].genes[others[each].ranking()[:1]] for each in dice.permutation(len(others))[:1]]
        _counters_of(course, slot, side).breed(dice, np.vstack([found, *leaders]))


def _sit_exam(venue: Venue, side: int, network: AnyNetwork, seed: int, batch: int) -> Array:
    """The share of matches won against each yardstick, as the network will play."""
    arena, seed = venue.arena(), stream_seed(seed, f"test {batch}")
    opponents, chosen = yardsticks(arena, np.random.default_rng(seed)), np.arange(arena.size) % len(YARDSTICKS)
    results = play_against(arena, network, side, opponents, chosen, match_seeds(seed, "exam", arena.size))
    return np.bincount(chosen, results["winner"] == side) / np.bincount(chosen)


def _grade(course: Course, shares: dict[Pupil, Array]) -> None:
    """Keep each pupil's best network, and let the present ones join the league."""
    for pupil in course.pupils:
        network, score = pupil.network(), float(shares[pupil].mean())
        if score >= pupil.best_score - exploration_of(network).pace.tolerance:
            pupil.best, pupil.best_score = network, max(score, pupil.best_score)
        if len(pupil.selves) == _MOST_SELVES:
            del pupil.selves[::2]
        pupil.selves.append(network)
    leading = np.mean([shares[pupil] for pupil in course.leaders()], axis=0)
    course.tests.append({"matches": course.matches, **dict(zip(YARDSTICKS, leading.tolist()))})
