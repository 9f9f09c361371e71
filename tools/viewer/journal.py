"""What a picture needs of a run's past: its events, its numbers, and where walkers were held up."""

from collections.abc import Iterator

import numpy as np

from ...components.motion import Position, Route
from ...components.tilemap import TileMap
from ...ecs import Event, World
from .history import History

_TICKS_KEPT, _EVENTS_KEPT_A_TICK = 2000, 200


class Journal:
    def __init__(self, world: World) -> None:
        tilemap = world.try_resource(TileMap)
        self.delays = np.zeros(len(tilemap.tiles) if tilemap else 0, np.int32)
        """For each tile, the ticks that walkers have spent on it without getting nearer their goals."""
        self._events: dict[int, list[Event]] = {}
        self.history = History(world)

    def note(self, world: World, events: list[Event]) -> None:
        """Call after each tick."""
        self.history.note(world)
        self._events.pop(world.tick, None)
        self._events[world.tick] = events[-_EVENTS_KEPT_A_TICK:]
        if len(self._events) > _TICKS_KEPT:
            del self._events[next(iter(self._events))]
        if len(self.delays):
            position_rows, route_rows = world.rows(Position, Route)
            routes = world.table(Route)
            held_up = (routes["walking"] & (routes["stalled"] > 0))[route_rows]
            self.delays[world.table(Position)["tile"][position_rows[held_up]]] += 1

    def events_until(self, tick: int) -> Iterator[Event]:
        """The latest first."""
        while tick in self._events:
            yield from reversed(self._events[tick])
            tick -= 1
