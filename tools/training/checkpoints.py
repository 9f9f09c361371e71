"""A course of improvement in a file, to be resumed."""

from collections.abc import Mapping
from dataclasses import fields
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np

from ...components.battle.state import SIDES
from ...components.battle.zones import ZoneGraph
from ...content.battle.field_archives import numbers_in, reading_for_field
from ...content.battle.network_files import LARGEST_WEIGHT, MAX_WEIGHTS, network_arrays, network_from
from ...content.io.archives import write_archive
from ...ecs.fields import Array
from ...ecs.schema.nodes import error_at
from ...systems.nn_command.situation import input_names
from .course import Course, Pupil
from .learner import LEAST_SPREAD, Learner
from .opponents import YARDSTICKS
from .policy_gradient import POOL

KIND, FORMAT = "training state", 1
_LARGEST_COUNT = 2**53


def checkpoint_beside(out: Path) -> Path:
    return out.with_name(f"{out.stem}.checkpoint.npz")


def backup_of(out: Path) -> Path:
    return out.with_name(f"{out.stem}.previous{out.suffix}")


def set_aside(out: Path) -> None:
    """Rename the networks of an earlier training, and its checkpoint with them, so that it can still be resumed."""
    backup, checkpoint = backup_of(out), checkpoint_beside(out)
    if out.is_file():
        out.replace(backup)
        checkpoint_beside(backup).unlink(missing_ok=True)
    if checkpoint.is_file():
        checkpoint.replace(checkpoint_beside(backup))


def write_checkpoint(path: Path, graph: ZoneGraph, course: Course) -> None:
    arrays: dict[str, Array] = {}
    for number, pupil in enumerate(course.pupils):
        for role, learner in (("policy", pupil.policy), ("critic", pupil.critic)):
            arrays |= {f"{number}_{role}_{each.name}": getattr(learner, each.name) for each in fields(Learner)}
        for name, network in [("best", pupil.best), *((f"self{n}", each) for n, each in enumerate(pupil.selves))]:
            arrays |= network_arrays(f"{number}_{name}", network)
    header = {
        "field": graph.outline(),
        "inputs": course.pupils[0].best.input_set,
        **{name: getattr(course, name) for name in ("seed", "planned_rounds", "rounds", "progress", "tests", "origin")},
        "pupils": [
            {"best_score": pupil.best_score, "selves": len(pupil.selves), "losing": pupil.losing.tolist()}
            for pupil in course.pupils
        ],
    }
    write_archive(path, KIND, FORMAT, header, arrays, compress=False)


def read_checkpoint(path: Path, graph: ZoneGraph) -> Course:
    """Raises `ContentError` if the file is damaged, or was made for another field."""
    if not path.exists():
        raise error_at(str(path), "there is no checkpoint to resume; train without --resume first")
    with reading_for_field(path, KIND, FORMAT, graph) as (header, arrays):
        notes = _records(header, "pupils")
        if len(notes) % len(SIDES):
            raise ValueError("the sides should have equally many pupils")
        if not isinstance(header.get("seed"), int):
            raise ValueError("'seed' should be a whole number")
        return Course(
            header["seed"],
            [_pupil(number, each, arrays, header.get("inputs"), graph) for number, each in enumerate(notes)],
            _count(header, "planned_rounds"),
            _count(header, "rounds"),
            _share(header, "progress"),
            [
                {"matches": _count(test, "matches"), **{name: _share(test, name) for name in YARDSTICKS}}
                for test in _records(header, "tests")
            ],
            origin if isinstance(origin := header.get("origin"), dict) else {},
        )


def _records(header: Mapping[str, Any], name: str) -> list[dict[str, Any]]:
    records = header.get(name)
    if not (records and isinstance(records, list) and all(isinstance(each, dict) for each in records)):
        raise ValueError(f"'{name}' should be a list of records")
    return records


def _count(values: Mapping[str, Any], name: str, least: int = 0) -> int:
    return int(numbers_in(values, name, (), least, _LARGEST_COUNT, np.int64))


def _share(values: Mapping[str, Any], name: str) -> float:
    return float(numbers_in(values, name, (), 0, 1, np.float64))


def _pupil(number: int, notes: Mapping[str, Any], arrays: Mapping[str, Array], inputs: Any, graph: ZoneGraph) -> Pupil:
    best = network_from(f"{number}_best", arrays, inputs, graph)
    return Pupil(
        number % len(SIDES),
        _learner(f"{number}_policy", arrays, best.width, len(graph.roads)),
        _learner(f"{number}_critic", arrays, len(input_names(graph, "full")) + len(POOL), 1),
        best,
        _share(notes, "best_score"),
        [network_from(f"{number}_self{n}", arrays, inputs, graph) for n in range(_count(notes, "selves", least=1))],
        numbers_in(notes, "losing", (len(POOL),), 0, 1, np.float64),
    )


def _learner(prefix: str, arrays: Mapping[str, Array], inputs: int, outputs: int) -> Learner:
    depth = np.size(arrays.get(f"{prefix}_sizes", ()))
    sizes = numbers_in(arrays, f"{prefix}_sizes", (max(depth, 2),), 1, MAX_WEIGHTS, np.int64)
    if (sizes[0], sizes[-1]) != (inputs, outputs):
        raise ValueError(f"'{prefix}' should have {inputs} inputs and {outputs} outputs")
    weights = sum((reads + 1) * units for reads, units in pairwise(sizes.tolist()))
    learner = Learner(
        sizes,
        numbers_in(arrays, f"{prefix}_centre", (inputs,), 0, 1),
        numbers_in(arrays, f"{prefix}_spread", (inputs,), LEAST_SPREAD, 1),
        numbers_in(arrays, f"{prefix}_weights", (weights,), -LARGEST_WEIGHT, LARGEST_WEIGHT),
        numbers_in(arrays, f"{prefix}_moments", (2, weights), -LARGEST_WEIGHT, LARGEST_WEIGHT),
        np.array(_count(arrays, f"{prefix}_steps")),
    )
    if (learner.moments[1] < 0).any():
        raise ValueError(f"'{prefix}_moments' has a negative square")
    return learner
