"""A course of improvement in a file, to be resumed."""

from collections.abc import Mapping, Sequence
from dataclasses import fields
from pathlib import Path
from typing import Any

import numpy as np

from ...components.battle.state import SIDES
from ...components.battle.zones import ZoneGraph
from ...content.battle.field_archives import numbers_in, reading_for_fields, ties_to
from ...content.battle.network_files import (
    LARGEST_SHARED_WEIGHT,
    LARGEST_WEIGHT,
    MAX_WEIGHTS,
    inputs_of,
    network_arrays,
    network_from,
)
from ...content.io.archives import write_archive
from ...ecs.fields import Array
from ...ecs.schema.nodes import error_at
from ...systems.nn_command.scripts import GENES
from ...systems.nn_command.shared_network import SharedNetwork, layer_shapes
from .counters import Counters
from .course import COUNTERS_A_SIDE, UNKNOWN_LOSSES, Course, Pupil
from .exploration import briefing_width
from .learner import LEAST_SPREAD, Learner, dense_shapes
from .opponents import POOL, SELVES, YARDSTICKS
from .policy_gradient import Policy
from .shared_learner import SharedLearner

KIND, FORMAT = "training state", 2
_LARGEST_COUNT = 2**53
_POOL_OF_FORMAT_1 = list(POOL).index(SELVES) + 1
_NOTED = ("seed", "planned_rounds", "rounds", "progress", "head_start", "tests", "origin")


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


def write_checkpoint(path: Path, graphs: Sequence[ZoneGraph], course: Course) -> None:
    arrays = {
        f"counters_{each.name}": np.array([getattr(counters, each.name) for counters in course.counters])
        for each in fields(Counters)
    }
    for number, pupil in enumerate(course.pupils):
        for role, learner in (("policy", pupil.policy), ("critic", pupil.critic)):
            arrays |= {f"{number}_{role}_{each.name}": getattr(learner, each.name) for each in fields(learner)}
        for name, network in [("best", pupil.best), *((f"self{n}", each) for n, each in enumerate(pupil.selves))]:
            arrays |= network_arrays(f"{number}_{name}", network)
    header = {
        **ties_to(graphs),
        "inputs": inputs_of(course.pupils[0].best),
        **{name: getattr(course, name) for name in _NOTED},
        "populations": len(course.counters),
        "pupils": [
            {"best_score": pupil.best_score, "selves": len(pupil.selves), "losing": pupil.losing.tolist()}
            for pupil in course.pupils
        ],
    }
    write_archive(path, KIND, FORMAT, header, arrays, compress=False)


def read_checkpoint(path: Path, graphs: Sequence[ZoneGraph]) -> Course:
    """Raises `ContentError` if the file is damaged, or was made for other fields."""
    if not path.exists():
        raise error_at(str(path), "there is no checkpoint to resume; train without --resume first")
    with reading_for_fields(path, KIND, FORMAT, graphs) as (header, arrays):
        is_old = header["format"] == 1
        counters = [] if is_old else _counters(arrays, _count(header, "populations", least=1))
        league = (_POOL_OF_FORMAT_1,) if is_old else (len(counters) // len(SIDES), len(SIDES), len(POOL))
        if not isinstance(header.get("seed"), int):
            raise ValueError("'seed' should be a whole number")
        pupils = [
            _pupil(number, notes, arrays, header.get("inputs"), graphs[0] if graphs else None, league)
            for number, notes in enumerate(_records(header, "pupils"))
        ]
        course = Course(
            header["seed"],
            [_with_whole_league(pupil) for pupil in pupils] if is_old else pupils,
            _count(header, "planned_rounds"),
            _count(header, "rounds"),
            _share(header, "progress"),
            [
                {"matches": _count(test, "matches"), **{name: _share(test, name) for name in YARDSTICKS}}
                for test in _records(header, "tests")
            ],
            origin if isinstance(origin := header.get("origin"), dict) else {},
            counters,
            0.0 if is_old else _share(header, "head_start"),
        )
        if len(pupils) % course.seats:
            raise ValueError(f"the {len(SIDES)} sides should have equally many pupils")
        return course


def _with_whole_league(pupil: Pupil) -> Pupil:
    """From format 1, whose league was smaller. The critic gets an input for each new opponent, with no weight yet."""
    old, added = pupil.critic, len(POOL) - len(pupil.losing)
    at, zeros = [old.sizes[0] * old.sizes[1]], np.zeros(added * old.sizes[1], np.float32)
    pupil.critic = Learner(
        np.array([old.sizes[0] + added, *old.sizes[1:]]),
        np.pad(old.centre, (0, added)),
        np.pad(old.spread, (0, added), constant_values=1),
        weights=np.insert(old.weights, at, zeros),
        moments=np.array([np.insert(each, at, zeros) for each in old.moments]),
        steps=old.steps,
    )
    pupil.losing = np.tile(np.pad(pupil.losing, (0, added), constant_values=UNKNOWN_LOSSES), (1, len(SIDES), 1))
    return pupil


def _records(header: Mapping[str, Any], name: str) -> list[dict[str, Any]]:
    records = header.get(name)
    if not (records and isinstance(records, list) and all(isinstance(each, dict) for each in records)):
        raise ValueError(f"'{name}' should be a list of records")
    return records


def _count(values: Mapping[str, Any], name: str, least: int = 0) -> int:
    return int(numbers_in(values, name, (), least, _LARGEST_COUNT, np.int64))


def _share(values: Mapping[str, Any], name: str) -> float:
    return float(numbers_in(values, name, (), 0, 1, np.float64))


def _counters(arrays: Mapping[str, Array], populations: int) -> list[Counters]:
    shape = populations, COUNTERS_A_SIDE
    genes = numbers_in(arrays, "counters_genes", (*shape, GENES), 0, 1, float)
    records = (
        numbers_in(arrays, f"counters_{name}", shape, 0, _LARGEST_COUNT, float) for name in ("points", "matches")
    )
    return [Counters(*each) for each in zip(genes, *records)]


def _pupil(
    number: int,
    notes: Mapping[str, Any],
    arrays: Mapping[str, Array],
    inputs: Any,
    graph: ZoneGraph | None,
    league: tuple[int, ...],
) -> Pupil:
    """`league` is the shape of its losses, whose last axis is the opponents."""
    best = network_from(f"{number}_best", arrays, inputs, graph)
    if isinstance(best, SharedNetwork):
        policy: Policy = SharedLearner(
            np.array(best.units), **_adam(f"{number}_policy", arrays, layer_shapes(best.units), LARGEST_SHARED_WEIGHT)
        )
    else:
        policy = _learner(f"{number}_policy", arrays, best.width, best.layers[-1].shape[1])
    return Pupil(
        policy,
        _learner(f"{number}_critic", arrays, briefing_width(best, graph) + league[-1], 1),
        best,
        numbers_in(notes, "losing", league, 0, 1, np.float64),
        _share(notes, "best_score"),
        [network_from(f"{number}_self{n}", arrays, inputs, graph) for n in range(_count(notes, "selves", least=1))],
    )


def _learner(prefix: str, arrays: Mapping[str, Array], inputs: int, outputs: int) -> Learner:
    depth = np.size(arrays.get(f"{prefix}_sizes", ()))
    sizes = numbers_in(arrays, f"{prefix}_sizes", (max(depth, 2),), 1, MAX_WEIGHTS, np.int64)
    if (sizes[0], sizes[-1]) != (inputs, outputs):
        raise ValueError(f"'{prefix}' should have {inputs} inputs and {outputs} outputs")
    return Learner(
        sizes,
        numbers_in(arrays, f"{prefix}_centre", (inputs,), 0, 1),
        numbers_in(arrays, f"{prefix}_spread", (inputs,), LEAST_SPREAD, 1),
        **_adam(prefix, arrays, dense_shapes(sizes.tolist()), LARGEST_WEIGHT),
    )


def _adam(prefix: str, arrays: Mapping[str, Array], shapes: list[tuple[int, int]], largest: float) -> dict[str, Array]:
    count = sum(rows * columns for rows, columns in shapes)
    weights = numbers_in(arrays, f"{prefix}_weights", (count,), -largest, largest)
    moments = numbers_in(arrays, f"{prefix}_moments", (2, count), -LARGEST_WEIGHT, LARGEST_WEIGHT)
    if (moments[1] < 0).any():
        raise ValueError(f"'{prefix}_moments' has a negative square")
    return {"weights": weights, "moments": moments, "steps": np.array(_count(arrays, f"{prefix}_steps"))}
