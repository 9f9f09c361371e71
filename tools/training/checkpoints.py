"""A course of improvement in a file, to be resumed."""

from dataclasses import fields
from pathlib import Path
from typing import Any

import numpy as np

from ...components.battle import SIDES
from ...components.zones import ZoneGraph
from ...content.archives import check_field, read_archive, write_archive
from ...content.network_files import network_arrays, network_from
from ...ecs.fields import Array
from ...ecs.source import error_at
from .course import Course, Pupil
from .learner import Learner

KIND, FORMAT = "training state", 1
_LEARNERS = ("policy", "critic")


def checkpoint_beside(out: Path) -> Path:
    return out.with_name(f"{out.stem}.checkpoint.npz")


def write_checkpoint(path: Path, graph: ZoneGraph, course: Course) -> None:
    arrays: dict[str, Array] = {}
    for number, pupil in enumerate(course.pupils):
        for role in _LEARNERS:
            arrays |= {
                f"{number}_{role}_{each.name}": getattr(getattr(pupil, role), each.name) for each in fields(Learner)
            }
        for name, network in [("best", pupil.best), *((f"self{n}", each) for n, each in enumerate(pupil.selves))]:
            arrays |= network_arrays(f"{number}_{name}", network)
    header = {
        "field": graph.outline(),
        "inputs": course.pupils[0].best.input_set,
        **{name: getattr(course, name) for name in ("seed", "rounds", "progress", "tests")},
        "pupils": [[pupil.best_score, len(pupil.selves), pupil.losing.tolist()] for pupil in course.pupils],
    }
    write_archive(path, KIND, FORMAT, header, arrays, compress=False)


def read_checkpoint(path: Path, graph: ZoneGraph) -> Course:
    if not path.exists():
        raise error_at(str(path), "there is no checkpoint to resume; train without --resume first")
    header, arrays = read_archive(path, KIND, FORMAT)
    check_field(header, graph, path)
    try:
        pupils = [_pupil(number, arrays, header["inputs"], *notes) for number, notes in enumerate(header["pupils"])]
        return Course(header["seed"], pupils, 0, header["rounds"], header["progress"], header["tests"])
    except (KeyError, TypeError, ValueError) as error:
        raise error_at(str(path), f"this checkpoint is damaged: {error}") from None


def _pupil(number: int, arrays: dict[str, Array], inputs: Any, score: float, selves: int, losing: list[float]) -> Pupil:
    policy, critic = (
        Learner(*(arrays[f"{number}_{role}_{each.name}"] for each in fields(Learner))) for role in _LEARNERS
    )
    earlier = [network_from(f"{number}_self{n}", arrays, inputs) for n in range(selves)]
    return Pupil(
        number % len(SIDES),
        policy,
        critic,
        network_from(f"{number}_best", arrays, inputs),
        score,
        earlier,
        np.array(losing),
    )
