"""The trace of a run: JSON Lines, with the state at the start and after each tick."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from ..ecs import Event, World
from ..ecs.atomic import replacing
from ..systems.roll_call import whereabouts
from .running import Observer


def to_json(data: object) -> str:
    def plain(value: object) -> Any:
        return value.tolist() if isinstance(value, np.ndarray | np.generic) else str(value)

    return json.dumps(data, default=plain)


def frame(world: World, events: list[Event]) -> dict[str, Any]:
    ents, items = whereabouts(world)
    return {"tick": world.tick, "ents": ents, "items": items, "events": [event.record() for event in events]}


@contextmanager
def tracing(path: Path) -> Iterator[Observer]:
    with replacing(path) as temporary, temporary.open("w", encoding="utf-8", newline="\n") as file:
        yield lambda world, events: print(to_json(frame(world, events)), file=file)
