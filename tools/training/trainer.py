"""Runs the stages one after another, and keeps their results in files."""

import hashlib
import logging
import math
from collections.abc import Sequence
from concurrent.futures import Executor
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import numpy as np

from ...components.battle.plan import Battle
from ...components.battle.state import SIDES
from ...components.battle.zones import ZoneGraph
from ...content.battle import network_files
from ...content.battle.field_archives import reading_for_fields
from ...content.battle.network_files import AnyNetwork, NetworkFile, networks_in, read_networks, write_networks
from ...content.loading.scenario import Source
from ...ecs.randomness import stream_seed
from ...ecs.schema.nodes import error_at
from ...systems.nn_command.network import Network
from ...systems.nn_command.shared_network import SharedNetwork
from ...systems.nn_command.situation import input_names
from ..arena import recipe_of
from ..outputs import check_writable
from ..parallel.executor import Workers, executor
from ..parallel.recipe import Recipe
from .budget import Budget, Report, silent
from .checkpoints import checkpoint_beside, read_checkpoint, set_aside, write_checkpoint
from .course import BOUTS_A_ROUND, Course
from .fitting import Fit, check_size, fit, layer_sizes
from .improving import enrol, improve
from .learner import Learner
from .presets import Preset
from .shared_learner import SharedLearner
from .solution_files import read_solutions
from .solutions import Solutions
from .solving import gather_solutions
from .syllabus import Syllabus
from .teaching import fit_shared, teach

RESUME = "Resume"
"""The stage that `progress` is told of once, with where the course stands."""
_BEFORE_IMPROVING = 0.15  # the most of the time that solving and fitting may take
_SOLVING = 0.7  # of that
_HEAD_START = 0.7  # of a shared network that has been through a league: the first rates would undo what it knows
_LATER_SETTINGS = ("income=0.0", "melee=False", "noise=0")  # off, and so left out of a fingerprint as in release 0.1


def train(
    scenario: Source | Recipe | Sequence[Source | Recipe],
    out: str | Path,
    preset: Preset | None = None,
    *,
    general: bool = False,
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
    """Solve, fit and improve a commander, on one scenario or a list. From the fit on, `out` holds the best so far.

    The scenario `generated` is an endless supply of fields. With it, or with `general`, the file is tied to no field.
    `solutions` replaces the first stage. `start`, a file of networks or `trained`, replaces the first two, as does a
    preset with no examples, which starts from random weights. `resume` goes on from the checkpoint beside `out`,
    up to the rounds of the preset, or without one, up to those that were planned. Otherwise an earlier `out` and
    its checkpoint are kept, with `.previous` in their names.
    `progress` is told the stage, the share of it that is done, and a remark. `command` is noted in the file.
    Other keywords are those of `load`.
    """
    budget, out = Budget(60 * minutes), Path(out)
    several = [scenario] if isinstance(scenario, str) or not isinstance(scenario, Sequence) else scenario
    recipes = [recipe_of(each, loading) for each in several]
    if not recipes:
        raise ValueError("training needs at least one scenario")
    if sum(map(bool, (solutions, start, resume))) > 1:
        raise ValueError("solutions, start and resume are different places to start from; give one")
    check_writable(out)
    with executor(Workers.of(workers, scheduler), BOUTS_A_ROUND, warm_up=recipes[0].load) as pool:
        syllabus, checkpoint = Syllabus(recipes), checkpoint_beside(out)
        course = read_checkpoint(checkpoint, syllabus.graphs) if resume else None
        preset = preset or (Preset(rounds=course.planned_rounds) if course else Preset())
        general = general or syllabus.generates or bool(course and course.origin.get("general"))
        origin: dict[str, Any] = {
            "command": command,
            "seed": course.seed if course else syllabus.seed,
            "settings": asdict(preset),
            "battle": _fingerprint(syllabus),
        }
        if course:
            _check_resumable(course, recipes[0], syllabus, checkpoint)
            networks, course.planned_rounds, syllabus.seed = course.best_networks(), preset.rounds, course.seed
            origin = course.origin = origin | course.origin | {"resumed": {"command": command, "rounds": preset.rounds}}
            progress(RESUME, 1, f"at round {course.rounds:,} of {preset.rounds:,}")
        elif start:
            earlier = _starting_networks(Path(start), syllabus)
            networks, origin["improved_before"] = earlier.networks, _has_been_improved(earlier)
        else:
            early = budget.share(_BEFORE_IMPROVING if preset.rounds else 1)
            networks, notes = _first_networks(syllabus, preset, solutions, general, pool, early, progress)
            origin |= notes
        if isinstance(networks[0], Network):
            _check_one_field(syllabus, general)
        ties, origin["general"] = [] if general else syllabus.graphs, general
        if not course:
            set_aside(out)
        write_networks(out, ties, made := _file_of(course) if course else NetworkFile(networks, origin))
        if preset.rounds:
            progress("Improve", 0, "")
            if not course:
                is_expert = origin.get("improved_before") and isinstance(networks[0], SharedNetwork)
                course = enrol(networks, preset.rounds, syllabus, pool)
                course = replace(course, origin=origin, head_start=_HEAD_START if is_expert else 0.0)
            for _ in improve(course, syllabus, pool, budget, progress):
                write_networks(out, ties, made := _file_of(course))
                write_checkpoint(checkpoint, syllabus.graphs, course)
    return made


def _file_of(course: Course) -> NetworkFile:
    return NetworkFile(course.best_networks(), course.origin | {"tests": course.tests, "matches": course.matches})


def _fingerprint(syllabus: Syllabus) -> str:
    """Of what a network does not record, but plays by: the ground, the forces and the rules."""
    return " ".join([*map(_battle_fingerprint, syllabus.battles), *["generated"] * syllabus.generates])


def _battle_fingerprint(battle: Battle) -> str:
    types = [each.type for each in battle.soldier_types]
    squads = [[(squad.due, squad.soldiers) for squad in side] for side in battle.squads]
    ground = battle.graph.zones.tolist(), battle.graph.exits.tolist(), battle.graph.fire.sum(axis=2).round(1).tolist()
    text = repr((ground, types, squads, battle.rules, battle.tactics))
    for setting in _LATER_SETTINGS:
        text = text.replace(f", {setting}", "")
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def _check_resumable(course: Course, recipe: Recipe, syllabus: Syllabus, checkpoint: Path) -> None:
    if recipe.seed not in (None, course.seed):
        raise error_at(str(checkpoint), f"this training has seed {course.seed}, and cannot go on with {recipe.seed}")
    if len(course.counters) not in (0, len(SIDES) * syllabus.slots):
        raise error_at(str(checkpoint), "this training began with other scenarios; name the same, or use --start")
    if course.origin.get("battle") not in (None, _fingerprint(syllabus)):
        message = "%s: warning: this training began with other ground, forces or rules, and goes on with the present"
        logging.getLogger(__name__).warning(message, checkpoint)


def _check_one_field(syllabus: Syllabus, general: bool) -> None:
    if general or syllabus.slots > 1:
        which = "--preset thesis, --multiplier, and solutions or networks that were made with those or by release 0.1"
        raise error_at(syllabus.name, f"only the shared network plays several fields; {which} are for one")


def _starting_networks(path: Path, syllabus: Syllabus) -> NetworkFile:
    """A shared network can start on any field, whichever it is tied to."""
    if str(path) == network_files.TRAINED and not path.is_file():
        path = network_files.BUNDLED
    with reading_for_fields(path, network_files.KIND, network_files.FORMAT, []) as (header, arrays):
        if header.get("inputs") == network_files.SHARED_INPUTS:
            return networks_in(header, arrays, None)
    _check_one_field(syllabus, general=False)
    return read_networks(path, syllabus.graphs[0])


def _has_been_improved(file: NetworkFile) -> bool:
    return isinstance(file.origin, dict) and bool(file.origin.get("matches") or file.origin.get("improved_before"))


def _first_networks(
    syllabus: Syllabus,
    preset: Preset,
    solutions: str | Path | None,
    general: bool,
    pool: Executor,
    budget: Budget,
    report: Report,
) -> tuple[tuple[AnyNetwork, ...], dict[str, Any]]:
    """Blue's and red's, with notes for the file."""
    found, seed = None, syllabus.seed
    if solutions and preset.examples:
        if syllabus.slots > 1:
            raise error_at(str(solutions), "solutions belong to one field, so name only that scenario")
        whole = read_solutions(Path(solutions), syllabus.graphs[0])
        found = Solutions.joined([whole.of_side(side, preset.examples) for side in range(len(SIDES))])
    is_scored = found.scores.size if found else preset.genetics.whole_plans or not preset.examples
    if not (is_shared := bool(preset.is_shared and is_scored)):
        _check_one_field(syllabus, general)
    check_size(None if is_shared else syllabus.graphs[0], preset, syllabus.name)

    if not preset.examples:
        if is_shared:
            dice = np.random.default_rng(stream_seed(seed, "weights"))
            return (SharedLearner.at_random(preset.least_hidden, dice).network(),) * len(SIDES), {}
        return tuple(_untrained(syllabus.graphs[0], preset, stream_seed(seed, f"weights {side}")) for side in SIDES), {}
    if not is_shared:
        if not found:
            *_, found = gather_solutions(syllabus, 0, preset, pool, budget.share(_SOLVING), report)
        fits, used = _fit_both(found, syllabus.graphs[0], preset, seed, pool, budget, report), [found]
    elif found:
        fits, used = [fit_shared([found], preset, stream_seed(seed, "fit"), budget.left)] * len(SIDES), [found]
    else:
        fitted, used = teach(syllabus, preset, pool, budget, report)
        fits = [fitted] * len(SIDES)
    examples = np.bincount(np.concatenate([each.side for each in used]), minlength=len(SIDES)).tolist()
    notes = {
        side: {"examples": count, "error": each.error, "iterations": each.iterations}
        for side, count, each in zip(SIDES, examples, fits)
    }
    return tuple(each.network for each in fits), {"fit": notes}


def _fit_both(
    solutions: Solutions, graph: ZoneGraph, preset: Preset, seed: int, pool: Executor, budget: Budget, report: Report
) -> list[Fit]:
    report("Fit", 0, "")
    seconds = budget.left / len(SIDES)
    tasks = [
        pool.submit(fit, solutions.of_side(side), graph, preset, stream_seed(seed, f"fit {name}"), seconds)
        for side, name in enumerate(SIDES)
    ]
    fits = [task.result() for task in tasks]
    report("Fit", 1, f"errors {' and '.join(f'{each.error:.3f}' for each in fits)}")
    return fits


def _untrained(graph: ZoneGraph, preset: Preset, seed: int) -> Network:
    dice = np.random.default_rng(seed)
    sample = dice.random((100, len(input_names(graph, preset.input_set))), np.float32)
    return Learner.at_random(sample, layer_sizes(graph, preset), dice).network(preset.input_set)
