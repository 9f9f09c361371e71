"""The trace of a run: JSON Lines, with the state at the start and after each tick."""

import dataclasses
import json
import math
from collections import deque
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from enum import Enum
from pathlib import Path
from typing import Any

import numpy as np

from ..ecs import Event, World
from ..ecs.atomic_write import replacing
from ..systems.reporting.ent_status import whereabouts
from .running import Observer


def plain(value: Any) -> Any:
    """A copy that JSON can hold, and that shares nothing with the world. What is not a finite number is None."""
    if isinstance(value, Enum):
        return value.name.lower()
    if isinstance(value, np.ndarray | np.generic):
        return plain(value.tolist())
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if isinstance(value, str | int | None):
        return value
    if isinstance(value, Mapping):
        return {str(plain(key)): plain(item) for key, item in value.items()}
    if isinstance(value, set | frozenset):
        return sorted(map(plain, value), key=repr)
    if isinstance(value, list | tuple | deque | range):
        return [plain(item) for item in value]
    if dataclasses.is_dataclass(value):
        return {each.name: plain(getattr(value, each.name)) for each in dataclasses.fields(value)}
    return str(value)


def to_json(data: object) -> str:
    return json.dumps(data, default=plain)


def frame(world: World, events: list[Event]) -> dict[str, Any]:
    ents, items = whereabouts(world)
    return {"tick": world.tick, "ents": ents, "items": items, "events": [plain(event.record()) for event in events]}


@contextmanager
def tracing(path: Path) -> Iterator[Observer]:
    with replacing(path) as temporary, temporary.open("w", encoding="utf-8", newline="\n") as file:
        yield lambda world, events: print(to_json(frame(world, events)), file=file)
