"""Runs a world to its end, for whoever wants to follow it tick by tick."""

import time
from collections.abc import Callable, Iterable

from ..content.loading.scenario import Scenario
from ..ecs import Event, World

__all__ = ["run"]

Observer = Callable[[World, list[Event]], None]
"""Called at the start, with no events, and after each tick."""


def last_tick(world: World, ticks: int | None = None) -> int | None:
    """The tick at which a run stops at the latest: `ticks` from now, or else the scenario's limit."""
    scenario = world.try_resource(Scenario)
    return world.tick + ticks if ticks is not None else scenario.ticks if scenario else None


def run(world: World, ticks: int | None = None, observers: Iterable[Observer] = ()) -> float:
    """Step until the run is finished or out of ticks. Returns the seconds that the ticks took."""
    observers, limit, seconds = list(observers), last_tick(world, ticks), 0.0
    events: list[Event] = []
    while True:
        for observe in observers:
            observe(world, events)
        start = time.perf_counter()
        if world.finished or (limit is not None and world.tick >= limit):
            return seconds
        events = world.step()
        seconds += time.perf_counter() - start
