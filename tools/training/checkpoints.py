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
from .improving import Course, Pupil
from .learner import Learner

KIND, FORMAT = "training state", 1
_LEARNERS = ("policy", "critic")


def checkpoint_beside(out: Path) -> Path:
    return out.with_name(f"{out.stem}.checkpoint.npz")


def write_checkpoint(path: Path, graph: ZoneGraph, course: Course) -> None:
    arrays: dict[str, Array] = {}
    for side, pupil in zip(SIDES, course.pupils):
        for role in _LEARNERS:
            arrays |= {
                f"{side}_{role}_{each.name}": getattr(getattr(pupil, role), each.name) for each in fields(Learner)
            }
        for name, network in [("best", pupil.best), *((f"self{n}", each) for n, each in enumerate(pupil.selves))]:
            arrays |= network_arrays(f"{side}_{name}", network)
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
        pupils = [_pupil(side, arrays, header["inputs"], *notes) for side, notes in zip(SIDES, header["pupils"])]
        return Course(header["seed"], pupils, header["rounds"], header["progress"], header["tests"])
    except (KeyError, TypeError, ValueError) as error:
        raise error_at(str(path), f"this checkpoint is damaged: {error}") from None


def _pupil(side: str, arrays: dict[str, Array], inputs: Any, score: float, selves: int, losing: list[float]) -> Pupil:
    policy, critic = (
        Learner(*(arrays[f"{side}_{role}_{each.name}"] for each in fields(Learner))) for role in _LEARNERS
    )
    earlier = [network_from(f"{side}_self{number}", arrays, inputs) for number in range(selves)]
    return Pupil(policy, critic, network_from(f"{side}_best", arrays, inputs), score, earlier, np.array(losing))
