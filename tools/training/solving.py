"""The first stage: the genetic algorithm plays matches, and its decisions are kept as examples."""

import math
from collections.abc import Iterator
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ...components.battle.plan import Battle
from ...components.battle.state import SIDES, MatchState
from ...content.loading.scenario import Source
from ...ecs.fields import Array
from ...systems.nn_command import Situation, genetic
from ...systems.nn_command.command import Commander
from ...systems.nn_command.road_inputs import road_inputs
from ...systems.nn_command.situation import input_names
from ..arena import Venue, match_seeds, recipe_of
from ..outputs import check_writable
from ..parallel.executor import Workers, executor
from ..parallel.recipe import Recipe
from .budget import Budget, Report, silent
from .opponents import BASELINES
from .presets import Preset
from .solution_files import write_solutions
from .solutions import Solutions
from .syllabus import Syllabus

_MOST_MATCHES = 96  # in one batch
_EXAMPLES_A_MATCH = 4  # for one side; a low guess, to size the batches
_SPARE = 2  # a match ends once it alone has given this many times the examples that are wanted
_BATCHES_AT_ONCE = 2
_STRAGGLERS = 0.2  # a batch ends when this share of its matches is left: few cost nearly as much as many


@dataclass(frozen=True, slots=True)
class _Batch:
    venue: Venue
    preset: Preset
    pupil: Commander | None
    seeds: list[int]
    seconds: float


class _Recorder:
    """A commander that solves each situation and keeps the solution. It plays that, or else what its pupil would."""

    def __init__(self, batch: _Batch) -> None:
        self._genetics, self._pupil, self._seeds = batch.preset.genetics, batch.pupil, np.array(batch.seeds)
        if self._pupil:  # nobody would play a bred chromosome, and the pupil learns from the plans
            self._genetics = replace(self._genetics, evaluations=1)
        self.found: list[Solutions] = []
        self.matches: list[Array] = []

    def __call__(self, situation: Situation) -> ArrayLike:
        solution = genetic.solve(situation, self._genetics, every_plan=True)
        coefficients, fitness, relevance, scores = (array.astype(np.float32) for array in solution)
        sides, seeds = np.full(len(situation), situation.side), self._seeds[situation.matches]
        reads = road_inputs(situation).flat() if scores.size else scores
        self.found.append(
            Solutions(
                sides, seeds, situation.clock, fitness, situation.inputs(), coefficients, relevance, reads, scores
            )
        )
        self.matches.append(situation.matches)
        return self._pupil(situation) if self._pupil else solution.coefficients


def _solve_batch(batch: _Batch) -> Solutions:
    """The solutions of some matches, match by match and in the order of time."""
    budget, arena = Budget(batch.seconds), batch.venue.arena()
    recorder, sparring = _Recorder(batch), batch.preset.sparring
    pairings = [(0, 0), *(pair for other in range(1, len(sparring) + 1) for pair in ((0, other), (other, 0)))]
    places = np.resize(pairings, (len(batch.seeds), len(SIDES)))
    arena.reset(batch.seeds, [recorder, *(BASELINES[name] for name in sparring)], places)
    rules = arena.world.resource(Battle).rules
    for _ in range(min(rules.time_limit, _SPARE * batch.preset.examples * rules.decide_every)):
        arena.world.step()
        if (arena.world.table(MatchState)["ending"] == 0).mean() <= _STRAGGLERS or not budget.left:
            break
    return Solutions.joined(recorder.found).take(np.argsort(np.concatenate(recorder.matches), kind="stable"))


def gather_solutions(
    syllabus: Syllabus,
    field: int,
    preset: Preset,
    pool: Executor,
    budget: Budget,
    report: Report,
    pupil: Commander | None = None,
    lesson: int = 0,
) -> Iterator[Solutions]:
    """Ever more solutions, until each side has enough, the time is up, or no new situations turn up.

    With a `pupil`, they are of the situations that it gets into. Each `lesson` has other seeds.
    """
    size = min(_MOST_MATCHES, math.ceil(preset.examples / _EXAMPLES_A_MATCH / _BATCHES_AT_ONCE))
    venue, seed = syllabus.venue(field, size), syllabus.seed + lesson
    width = len(input_names(syllabus.graph_of(field), preset.input_set))
    sides: list[Solutions] = []
    report("Solve", 0, "")
    for turn in range(preset.examples):
        seeds = [match_seeds(seed, f"solve {turn} {each}", size) for each in range(_BATCHES_AT_ONCE)]
        batches = [_Batch(venue, preset, pupil, each, budget.left / len(seeds)) for each in seeds]
        known, merged = sum(map(len, sides)), Solutions.joined([*sides, *pool.map(_solve_batch, batches)])
        sides = [
            merged.of_side(side).distinct(width, preset.similar).take(slice(preset.examples))
            for side in range(len(SIDES))
        ]
        fewest = min(map(len, sides))
        report("Solve", fewest / preset.examples, f"{fewest} solutions a side")
        yield Solutions.joined(sides)
        if fewest == preset.examples or sum(map(len, sides)) == known or not budget.left:
            return


def solve(
    scenario: Source | Recipe,
    out: str | Path | None = None,
    preset: Preset | None = None,
    *,
    minutes: float = math.inf,
    workers: int | Workers | None = 1,
    scheduler: str | None = None,
    progress: Report = silent,
    **loading: Any,
) -> Solutions:
    """Both sides' solutions. `out` is written as they grow, so an interruption keeps those found so far.

    The keywords are those of `train`.
    """
    budget, recipe, preset = Budget(60 * minutes), recipe_of(scenario, loading), preset or Preset()
    if not preset.examples:
        raise ValueError("this preset asks for no examples")
    if out:
        check_writable(Path(out))
    with executor(Workers.of(workers, scheduler), _BATCHES_AT_ONCE, warm_up=recipe.load) as pool:
        syllabus = Syllabus([recipe], may_generate=False)
        for solutions in gather_solutions(syllabus, 0, preset, pool, budget, progress):
            if out:
                write_solutions(Path(out), syllabus.graphs[0], solutions)
    return solutions
