"""Runs the stages one after another, and keeps their results in files."""

import math
from concurrent.futures import Executor
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np

from ...components.battle import SIDES
from ...components.battle_plan import Battle
from ...components.zones import ZoneGraph
from ...content.network_files import NetworkFile, read_networks, write_networks
from ...ecs.chance import stream_seed
from ...systems.nn_command import Network
from ...systems.nn_command.situation import input_names
from ..arena import without_commanders
from ..executor import Workers, executor
from ..recipe import Recipe
from .budget import Budget, Report, silent
from .checkpoints import checkpoint_beside, read_checkpoint, write_checkpoint
from .fitting import fit, layer_sizes
from .improving import BOUTS_A_SIDE, MATCHES_A_ROUND, enrol, improve, training_venue
from .learner import Learner
from .presets import PRESETS, Preset
from .solutions import Solutions, read_solutions
from .solving import gather_solutions

_BEFORE_IMPROVING = 0.15  # the most of the time that solving and fitting may take
_SOLVING = 0.7  # of that


@dataclass(frozen=True, slots=True)
class Training:
    networks: tuple[Network, ...]
    """Blue's and red's."""
    origin: dict[str, Any]
    """As in their file: the seed, the settings, and what each stage came to."""


def train(
    recipe: Recipe,
    out: Path,
    preset: Preset = PRESETS["default"],
    *,
    solutions: Path | None = None,
    start: Path | None = None,
    resume: bool = False,
    minutes: float = math.inf,
    workers: Workers = Workers(1),  # noqa: B008
    report: Report = silent,
    command: str | None = None,
) -> Training:
    """Solve, fit and improve both sides' networks. From the fit on, `out` always holds the best so far.

    `solutions` replaces the first stage. `start`, a file of networks, replaces the first two, as does a preset
    with no examples, which starts from random weights. `resume` goes on from the checkpoint beside `out`.
    """
    budget = Budget(60 * minutes)
    recipe, world = without_commanders(recipe)
    graph, checkpoint = world.resource(Battle).graph, checkpoint_beside(out)
    course = read_checkpoint(checkpoint, graph) if resume else None
    given = read_solutions(solutions, graph) if solutions else None
    seed = course.seed if course else world.seed
    origin: dict[str, Any] = {"command": command, "seed": seed, "settings": asdict(preset)}
    with executor(workers, BOUTS_A_SIDE * len(SIDES)) as pool:
        if course:
            networks = tuple(pupil.best for pupil in course.leaders())
            origin |= {"tests": course.tests, "matches": course.rounds * MATCHES_A_ROUND}
        elif start:
            networks = read_networks(start, graph).networks
        elif preset.examples:
            early = budget.share(_BEFORE_IMPROVING if preset.rounds else 1)
            if given is None:
                *_, given = gather_solutions(recipe, graph, seed, preset, pool, early.share(_SOLVING), report)
            networks, origin["fit"] = _fit_both(given, graph, preset, seed, pool, early, report)
        else:
            networks = tuple(_untrained(graph, preset, stream_seed(seed, f"weights {side}")) for side in SIDES)
        write_networks(out, graph, NetworkFile(networks, origin))
        if preset.rounds:
            report("Improve", 0, "")
            venue = training_venue(recipe)
            course = course or enrol(networks, preset.rounds, venue, seed, pool)
            origin["tests"] = course.tests
            for _ in improve(course, preset.rounds, venue, pool, budget, report):
                networks = tuple(pupil.best for pupil in course.leaders())
                origin["matches"] = course.rounds * MATCHES_A_ROUND
                write_networks(out, graph, NetworkFile(networks, origin))
                write_checkpoint(checkpoint, graph, course)
    return Training(networks, origin)


def _fit_both(
    solutions: Solutions, graph: ZoneGraph, preset: Preset, seed: int, pool: Executor, budget: Budget, report: Report
) -> tuple[tuple[Network, ...], dict[str, Any]]:
    report("Fit", 0, "")
    examples = [solutions.of_side(side, preset.examples) for side in range(len(SIDES))]
    seconds = budget.left / len(SIDES)
    tasks = [
        pool.submit(fit, each, graph, preset, stream_seed(seed, f"fit {side}"), seconds)
        for side, each in zip(SIDES, examples)
    ]
    fits = [task.result() for task in tasks]
    report("Fit", 1, f"errors {' and '.join(f'{each.error:.3f}' for each in fits)}")
    notes = {
        side: {"examples": len(taken), "error": each.error, "iterations": each.iterations}
        for side, taken, each in zip(SIDES, examples, fits)
    }
    return tuple(each.network for each in fits), notes


def _untrained(graph: ZoneGraph, preset: Preset, seed: int) -> Network:
    dice = np.random.default_rng(seed)
    sample = dice.random((100, len(input_names(graph, preset.inputs))), np.float32)
    return Learner.at_random(sample, layer_sizes(graph, preset), dice).network(preset.inputs)
