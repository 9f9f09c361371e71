"""What a crowd adds to a frame of the window: `python -m entworld.tools.viewer.benchmark [WALKERS [SIDE]]`."""

import sys
import time
from contextlib import ExitStack, closing
from typing import Any

import numpy as np

from ...content import load
from ...ecs.fields import Array
from .viewer import Viewer
from .watching import WINDOW_SIZE
from .window import Window

_OBSTACLES, _WARM_UP = 0.1, 10


def crowd_scenario(walkers: int, side: int) -> dict[str, Any]:
    """A square strewn with pillars, on which everyone walks to the farthest corner."""
    pillars = np.random.default_rng(0).random((side, side)) < 4 * _OBSTACLES
    pillars[::2] = pillars[:, ::2] = False  # so that no part is cut off
    half, last = side // 2, side - 1
    spans = {"low": (0, half - 1), "high": (half, last)}
    areas, entities = {}, {}
    for number, (across, down) in enumerate((x, y) for x in spans for y in spans):
        (left, right), (top, bottom), name = spans[across], spans[down], f"{across}_{down}"
        areas[name] = [[left, top], [right, bottom]]
        goal = [0 if left else last // 2 * 2, 0 if top else last // 2 * 2]
        entities[name] = {"is": "walker", "count": (walkers + number) // 4, "in": [name], "do": [{"go_to": goal}]}
    rows = ["".join(row) for row in np.where(pillars, "#", ".")]
    return {"map": {"floors": {"ground": rows}, "areas": areas}, "entities": entities}


def frame_times(walkers: int = 10_000, side: int = 256, frames: int = 100) -> dict[str, dict[str, float]]:
    """Median milliseconds of a `tick`, of a frame of the `map` alone, and of a `frame` with the crowd and its tick.

    They are given by the `wall` clock and as `cpu` time. The three take turns, so that other load falls on them alike.
    """
    times: dict[str, list[Array]] = {"map": [], "tick": [], "frame": []}
    unwatched = load(crowd_scenario(walkers, side))
    with ExitStack() as stack:
        empty, crowded = (
            stack.enter_context(closing(Window(Viewer(load(crowd_scenario(count, side))), WINDOW_SIZE)))
            for count in (0, walkers)
        )

        def crowded_frame() -> None:
            crowded.viewer.step_once()
            crowded.show()

        for _ in range(_WARM_UP + frames):
            for name, work in (("map", empty.show), ("tick", unwatched.step), ("frame", crowded_frame)):
                start = _clocks()
                work()
                times[name].append(_clocks() - start)
    medians = {name: np.median(each[_WARM_UP:], axis=0).tolist() for name, each in times.items()}
    return {clock: {name: each[place] for name, each in medians.items()} for place, clock in enumerate(("wall", "cpu"))}


def _clocks() -> Array:
    return np.array((1000 * time.perf_counter(), 1000 * time.process_time()))


if __name__ == "__main__":
    for clock, found in frame_times(*map(int, sys.argv[1:])).items():
        figures = ", ".join(f"{name} {each:.1f} ms" for name, each in found.items())
        print(f"{clock}: {figures}; twice the map plus a tick is {2 * found['map'] + found['tick']:.1f} ms")
