"""Runs the stages one after another, and keeps their results in files."""

import hashlib
import logging
import math
from concurrent.futures import Executor
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import numpy as np

from ...components.battle.plan import Battle
from ...components.battle.state import SIDES
from ...components.battle.zones import ZoneGraph
from ...content.battle.network_files import NetworkFile, read_networks, write_networks
from ...content.loading.scenario import Scenario, Source
from ...ecs.randomness import stream_seed
from ...ecs.schema.nodes import error_at
from ...systems.nn_command.network import Network
from ...systems.nn_command.situation import input_names
from ..arena import Venue, recipe_of, without_commanders
from ..outputs import check_writable
from ..parallel.executor import Workers, executor
from ..parallel.recipe import Recipe
from .budget import Budget, Report, silent
from .checkpoints import checkpoint_beside, read_checkpoint, set_aside, write_checkpoint
from .course import BOUTS_A_SIDE, MATCHES_A_BOUT, Course
from .fitting import check_size, fit, layer_sizes
from .improving import enrol, improve
from .learner import Learner
from .presets import Preset
from .solution_files import read_solutions
from .solutions import Solutions
from .solving import gather_solutions

RESUME = "Resume"
"""The stage that `progress` is told of once, with where the course stands."""
_BEFORE_IMPROVING = 0.15  # the most of the time that solving and fitting may take
_SOLVING = 0.7  # of that


def train(
    scenario: Source | Recipe,
    out: str | Path,
    preset: Preset | None = None,
    *,
    solutions: str | Path | None = None,
    start: str | Path | None = None,
    resume: bool = False,
    minutes: float = math.inf,
    workers: int | Workers | None = 1,
    scheduler: str | None = None,
    progress: Report = silent,
    command: str | None = None,
    **loading: Any,
) -> NetworkFile:
    """Solve, fit and improve both sides' networks. From the fit on, `out` always holds the best so far.

    `solutions` replaces the first stage. `start`, a file of networks, replaces the first two, as does a preset
    with no examples, which starts from random weights. `resume` goes on from the checkpoint beside `out`,
    up to the rounds of the preset, or without one, up to those that were planned. Otherwise an earlier `out` and
    its checkpoint are kept, with `.previous` in their names.
    `progress` is told the stage, the share of it that is done, and a remark. `command` is noted in the file.
    Other keywords are those of `load`.
    """
    budget, out, recipe = Budget(60 * minutes), Path(out), recipe_of(scenario, loading)
    if sum(map(bool, (solutions, start, resume))) > 1:
        raise ValueError("solutions, start and resume are different places to start from; give one")
    check_writable(out)
    with executor(Workers.of(workers, scheduler), BOUTS_A_SIDE * len(SIDES), warm_up=recipe.load) as pool:
        recipe, world = without_commanders(recipe)
        battle, checkpoint = world.resource(Battle), checkpoint_beside(out)
        graph = battle.graph
        course = read_checkpoint(checkpoint, graph) if resume else None
        seed = course.seed if course else world.seed
        preset = preset or (Preset(rounds=course.planned_rounds) if course else Preset())
        if not (course or start):
            check_size(graph, preset, world.resource(Scenario).name)
        origin: dict[str, Any] = {
            "command": command,
            "seed": seed,
            "settings": asdict(preset),
            "battle": _fingerprint(battle),
        }
        if course:
            _check_resumable(course, recipe, battle, checkpoint)
            networks, course.planned_rounds = course.best_networks(), preset.rounds
            course.origin = origin | course.origin | {"resumed": {"command": command, "rounds": preset.rounds}}
            progress(RESUME, 1, f"at round {course.rounds:,} of {preset.rounds:,}")
        elif start:
            networks = read_networks(Path(start), graph).networks
        elif preset.examples:
            early = budget.share(_BEFORE_IMPROVING if preset.rounds else 1)
            if solutions:
                found = read_solutions(Path(solutions), graph)
            else:
                *_, found = gather_solutions(recipe, graph, seed, preset, pool, early.share(_SOLVING), progress)
            networks, origin["fit"] = _fit_both(found, graph, preset, seed, pool, early, progress)
        else:
            networks = tuple(_untrained(graph, preset, stream_seed(seed, f"weights {side}")) for side in SIDES)
        if not course:
            set_aside(out)
        write_networks(out, graph, made := _file_of(course) if course else NetworkFile(networks, origin))
        if preset.rounds:
            progress("Improve", 0, "")
            venue = Venue(recipe, MATCHES_A_BOUT)
            course = course or replace(enrol(networks, preset.rounds, venue, seed, pool), origin=origin)
            for _ in improve(course, venue, pool, budget, progress):
                write_networks(out, graph, made := _file_of(course))
                write_checkpoint(checkpoint, graph, course)
    return made


def _file_of(course: Course) -> NetworkFile:
    return NetworkFile(course.best_networks(), course.origin | {"tests": course.tests, "matches": course.matches})


def _fingerprint(battle: Battle) -> str:
    """Of what a network does not record, but plays by: the ground, the forces and the rules."""
    types = [each.type for each in battle.soldier_types]
    squads = [[(squad.due, squad.soldiers) for squad in side] for side in battle.squads]
    ground = battle.graph.zones.tolist(), battle.graph.exits.tolist(), battle.graph.fire.sum(axis=2).round(1).tolist()
    return hashlib.sha256(repr((ground, types, squads, battle.rules, battle.tactics)).encode()).hexdigest()[:16]


def _check_resumable(course: Course, recipe: Recipe, battle: Battle, checkpoint: Path) -> None:
    if recipe.seed not in (None, course.seed):
        raise error_at(str(checkpoint), f"this training has seed {course.seed}, and cannot go on with {recipe.seed}")
    if course.origin.get("battle") not in (None, _fingerprint(battle)):
        message = "%s: warning: this training began with other ground, forces or rules, and goes on with the present"
        logging.getLogger(__name__).warning(message, checkpoint)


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
