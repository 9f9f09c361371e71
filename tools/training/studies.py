"""The two experiments of Eigirdas (2013), and three more that say what each stage of learning is worth."""

import math
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Executor
from dataclasses import replace
from functools import cached_property, partial
from itertools import product
from typing import Any

import numpy as np

from ...components.battle.state import BLUE, RED, SIDES, MatchState
from ...content.battle.network_files import BUNDLED, read_networks
from ...ecs.fields import Array
from ...ecs.randomness import stream_seed
from ...systems.nn_command import Situation, baselines
from ...systems.nn_command.command import Commander
from ...systems.nn_command.genetic import Genetics, genetic, solve
from ...systems.nn_command.trials import Trials
from ..arena import Venue, match_seeds
from ..matches import wilson_interval
from ..parallel.recipe import Recipe
from .budget import Budget, Report
from .fitting import Fit, fit
from .opponents import YARDSTICKS, play_against, yardsticks
from .presets import PRESETS, Preset
from .solutions import Solutions
from .solving import gather_solutions
from .syllabus import Syllabus
from .teaching import fit_shared, teach

Row = dict[str, Any]
THESIS, DEFAULT = PRESETS["thesis"], PRESETS["default"]
_REPEATS = 3  # networks for each cell, as in the thesis
_ARENA = 200
_CURVE = (3, 10, 30, 100, 300, 1000, 3000, 10_000, 30_000)
_CURVE_ITERATIONS = 300_000  # hundreds of noisy examples never get under the thesis's error
_LIVE_DISCOUNT = 4  # a live search plays fewer matches, as each costs a hundredfold
_SEARCH_STARTS = (10, 30, 50, 70)  # seconds into a match


class Studies:
    """Each public method is one study, and returns its table as rows."""

    def __init__(self, recipe: Recipe, pool: Executor, report: Report, *, matches: int, examples: int) -> None:
        """`matches` are played for each win rate, and the curve goes up to `examples`."""
        self._syllabus = syllabus = Syllabus([recipe], may_generate=False)
        self._pool, self._report, self._matches, self._examples = pool, report, matches, examples
        self._graph, self._seed = syllabus.graphs[0], syllabus.seed
        self._venue = syllabus.venue(0, min(_ARENA, matches))

    def _map(self, stage: str, task: Callable[..., Any], arguments: Sequence[tuple[Any, ...]]) -> list[Any]:
        results = []
        for result in self._pool.map(task, *zip(*arguments)):
            results.append(result)
            self._report(stage, len(results) / len(arguments), "")
        return results

    def _solutions(self, preset: Preset, count: int) -> Solutions:
        wanted = replace(preset, examples=count)
        *_, found = gather_solutions(self._syllabus, 0, wanted, self._pool, Budget(), self._report)
        return found

    def _fits(self, stage: str, solutions: Solutions, cells: Sequence[tuple[Preset, int, int]]) -> list[Fit]:
        """A fit for each preset, side and repeat."""
        tasks = [
            (solutions.of_side(side, preset.examples), self._graph, preset, stream_seed(self._seed, f"{side} {repeat}"))
            for preset, side, repeat in cells
        ]
        return self._map(stage, fit, tasks)

    def _fitted_pairs(self, stage: str, solutions: Solutions, preset: Preset, repeats: int) -> list[list[Commander]]:
        """Blue's and red's commander, for each repeat."""
        if preset.is_shared:
            both = Solutions.joined([solutions.of_side(side, preset.examples) for side in (BLUE, RED)])
            tasks = [([both], preset, stream_seed(self._seed, f"shared {repeat}")) for repeat in range(repeats)]
            return [[each.network] * len(SIDES) for each in self._map(stage, fit_shared, tasks)]
        fits = self._fits(stage, solutions, [*product([preset], (BLUE, RED), range(repeats))])
        return [[each.network for each in fits[repeat::repeats]] for repeat in range(repeats)]

    @cached_property
    def _thesis_solutions(self) -> Solutions:
        return self._solutions(THESIS, 14)

    def training_times(self) -> list[Row]:
        """The thesis's first: the time to reach its error, by examples and multiplier."""
        presets = [replace(THESIS, examples=e, multiplier=m) for m, e in product(range(1, 5), range(4, 15, 2))]
        cells = [(preset, BLUE, repeat) for preset in presets for repeat in range(_REPEATS)]
        fits = self._fits("Training times", self._thesis_solutions, cells)
        groups = [fits[at : at + _REPEATS] for at in range(0, len(fits), _REPEATS)]
        return [
            {
                "multiplier": preset.multiplier,
                "examples": min(preset.examples, len(self._thesis_solutions.of_side(BLUE))),
                "reached": sum(each.error < preset.target_error for each in group),
                "cpu_seconds": round(sum(each.cpu_seconds for each in group) / _REPEATS, 3),
                "iterations": sum(each.iterations for each in group) // _REPEATS,
            }
            for preset, group in zip(presets, groups)
        ]

    def wins_table(self) -> list[Row]:
        """The thesis's second: blue's wins in 100 matches, by the examples that each side was fitted to."""
        counts = {BLUE: range(3, 10), RED: range(4, 10)}
        cells = [(replace(THESIS, examples=count), side, 0) for side in counts for count in counts[side]]
        fits = self._fits("Fit for the table of wins", self._thesis_solutions, cells)
        networks = {(side, preset.examples): each.network for (preset, side, _), each in zip(cells, fits)}
        seeds, venue = match_seeds(self._seed, "table", 100), self._syllabus.venue(0, 100)
        pairs = [(venue, networks[BLUE, b], networks[RED, r], seeds) for r, b in product(counts[RED], counts[BLUE])]
        wins = iter(self._map("Table of wins", _blue_wins, pairs))
        return [{"red_examples": r, **{f"blue_{b}": next(wins) for b in counts[BLUE]}} for r in counts[RED]]

    def examples_curve(self) -> list[Row]:
        """The share of matches won, by the examples fitted: the mean of three fits."""
        rows = []
        for name, preset in PRESETS.items():
            solutions = self._solutions(preset, self._examples)
            found = min(len(solutions.of_side(side)) for side in (BLUE, RED))
            for count in [*(each for each in _CURVE if each < found), found]:
                settings = replace(preset, examples=count, most_iterations=_CURVE_ITERATIONS, most_epochs=None)
                pairs = self._fitted_pairs("Fit for the curve", solutions, settings, _REPEATS)
                won, _, played = np.sum(
                    [self._record(pair, math.ceil(self._matches / _REPEATS)) for pair in pairs], axis=0
                )
                rows.append(
                    {"preset": name, "examples": count, **dict(zip(YARDSTICKS, (won / played).round(3).tolist()))}
                )
        return rows

    def genetic_search(self) -> list[Row]:
        """By how much the genetic algorithm's best chromosome beats that of a random search with the same budget."""
        rows = []
        for name, preset in PRESETS.items():
            tasks = [
                (self._venue, preset.genetics, side, start, stream_seed(self._seed, f"search {side} {start}"))
                for side, start in product((BLUE, RED), _SEARCH_STARTS)
            ]
            fitness = np.concatenate(self._map(f"Genetic search ({name})", _compare_searches, tasks), axis=-1)
            for dice, (evolved, searched) in zip(("the search's own", "new"), fitness):
                gain = evolved - searched
                means = {"genetic": evolved.mean(), "random_search": searched.mean(), "gain": gain.mean()}
                means["margin_95"] = 1.96 * gain.std() / math.sqrt(len(gain))
                figures = {key: round(float(value), 3) for key, value in means.items()}
                rows.append({"preset": name, "dice": dice, "situations": len(gain), **figures})
        return rows

    def stages(self, improved: Sequence[Commander] | None = None) -> list[Row]:
        """Wins and losses over both sides after each stage. `improved` is by default the bundled network."""
        live: dict[str, Commander] = {"random search, live": _live_random_search, "genetic, live": genetic}
        minds: dict[str, Sequence[Commander]] = {
            name: [mind] * len(SIDES) for name, mind in {"scripted": baselines.scripted, **live}.items()
        }
        thesis, default = (replace(each, examples=min(each.examples, self._examples)) for each in (THESIS, DEFAULT))
        [minds["thesis preset"]] = self._fitted_pairs("Fit", self._solutions(thesis, thesis.examples), thesis, 1)
        minds["fitted"] = [teach(self._syllabus, default, self._pool, Budget(), self._report)[0].network] * len(SIDES)
        minds["improved"] = improved or read_networks(BUNDLED, self._graph).networks
        matches = dict.fromkeys(minds, self._matches) | dict.fromkeys(live, math.ceil(self._matches / _LIVE_DISCOUNT))
        return [row for name, pair in minds.items() for row in self._win_rates(name, pair, matches[name])]

    def _win_rates(self, name: str, pair: Sequence[Commander], matches: int) -> list[Row]:
        """Of blue's and red's commander together, against each yardstick."""
        return [
            {
                "commander": name,
                "against": opponent,
                "matches": played,
                "wins": won,
                "losses": lost,
                "interval": [round(end, 3) for end in wilson_interval(won, played)],
            }
            for opponent, (won, lost, played) in zip(YARDSTICKS, self._record(pair, matches).T.tolist())
        ]

    def _record(self, pair: Sequence[Commander], matches: int) -> Array:
        """`[won, lost, played]` by yardstick, on seeds and fixed plans that no training uses."""
        chosen = np.arange(len(YARDSTICKS)).repeat(math.ceil(matches / len(SIDES)))
        tasks = [
            (self._venue, mind, side, chosen[at : at + self._venue.size], stream_seed(self._seed, f"study {side} {at}"))
            for side, mind in enumerate(pair)
            for at in range(0, len(chosen), self._venue.size)
        ]
        return np.asarray(np.sum(self._map("Matches", _tally, tasks), axis=0))


def _blue_wins(venue: Venue, blue: Commander, red: Commander, seeds: list[int]) -> int:
    return int((venue.arena().play(seeds, [blue, red])["winner"] == BLUE).sum())


def _tally(venue: Venue, mind: Commander, side: int, chosen: Array, seed: int) -> Array:
    arena = venue.arena()
    opponents = yardsticks(arena, np.random.default_rng(seed))
    winner = play_against(arena, mind, side, opponents, chosen, match_seeds(seed, "study", len(chosen)))["winner"]
    count = partial(np.bincount, minlength=len(YARDSTICKS))
    return np.array([count(chosen[winner == side]), count(chosen[winner == 1 - side]), count(chosen)])


def _at_random(genetics: Genetics) -> Genetics:
    """A random search with the same budget."""
    return replace(genetics, population=genetics.evaluations, whole_plans=False)


def _live_random_search(situation: Situation) -> Array:
    return solve(situation, _at_random(Genetics())).coefficients


def _compare_searches(venue: Venue, genetics: Genetics, side: int, start: int, seed: int) -> Array:
    """`[dice, method, situation]`: the fitness of each method's choice, as it measured it and with new dice."""
    arena = venue.arena()
    arena.reset(match_seeds(seed, "search", arena.size), [baselines.random] * 2)
    arena.world.step(start)
    situation = Situation(arena.world, side, np.flatnonzero(arena.world.table(MatchState)["ending"] == 0))
    if not len(situation):
        return np.zeros((2, 2, 0))
    found = [solve(situation, each) for each in (genetics, _at_random(genetics))]
    again = Trials(situation, genetics.fitness, genetics.seconds, stream=2)
    return np.array([[each.fitness for each in found], [again(each.coefficients) for each in found]])


def as_markdown(rows: Sequence[Mapping[str, Any]]) -> str:
    lines = [list(rows[0]), ["---"] * len(rows[0]), *(row.values() for row in rows)]
    return "\n".join(f"| {' | '.join(map(str, line))} |" for line in lines)
