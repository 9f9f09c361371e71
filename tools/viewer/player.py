"""Plays a run against the clock, and takes it back."""

import time
from collections.abc import Callable

from ...ecs import Event
from ...ecs.schema.nodes import error_at
from .bars import Transport
from .playback import Playback

_MOST_SECONDS_A_FRAME = 0.05
_SLOWEST_STEP = 0.15
_TICKS_A_TIMING = 10


def check_speed(speed: float) -> None:
    if not 0.1 <= speed <= 10_000:
        raise error_at("speed", "expected from 0.1 to 10000 ticks a second")


class Player:
    def __init__(self, playback: Playback, speed: float, paused: bool) -> None:
        check_speed(speed)
        self.playback, self.speed, self.paused = playback, speed, paused
        self.milliseconds: dict[str, float] = {}
        """What each system has lately taken in a tick."""
        self._since_tick = 1.0
        """In ticks at the present speed."""
        self._timed: tuple[int, dict[str, float]] = 0, playback.world.timings()

    @property
    def phase(self) -> float:
        return min(self._since_tick, 1.0)

    @property
    def running(self) -> bool:
        return not (self.paused or self.playback.at_end)

    def advance(self, seconds: float, before_tick: Callable[[], None]) -> list[Event]:
        """Play the ticks that are due. Those that the machine cannot keep up with are not made up for."""
        events: list[Event] = []
        if not self.running:
            self._since_tick = min(self._since_tick + seconds * max(self.speed, 1 / _SLOWEST_STEP), 1.0)
            return events
        self._since_tick += seconds * self.speed
        deadline = time.perf_counter() + _MOST_SECONDS_A_FRAME
        while self._since_tick >= 1 and self.running:
            before_tick()
            events += self._step()
            self._since_tick -= 1
            if time.perf_counter() > deadline:
                self._since_tick = min(self._since_tick, 1.0)
                break
        return events

    def step_once(self) -> list[Event]:
        self.paused, self._since_tick = True, 0.0
        return self._step()

    def _step(self) -> list[Event]:
        events = self.playback.step()
        ticks, before = self._timed
        self._timed = ticks + 1, before
        if ticks + 1 >= _TICKS_A_TIMING or not self.running or not self.milliseconds:
            now = self.playback.world.timings()
            self.milliseconds = {name: 1000 * (now[name] - before[name]) / (ticks + 1) for name in now}
            self._timed = 0, now
        return events

    def seek(self, tick: int) -> None:
        self.playback.seek(tick)
        self.paused, self._since_tick, self._timed = True, 1.0, (0, self.playback.world.timings())

    def transport(self) -> Transport:
        playback = self.playback
        last = playback.first + 50
        while last < playback.furthest:  # it doubles, so that the scrubber's scale seldom changes
            last = 2 * last - playback.first
        last = max(min(last, playback.limit or last), playback.furthest, playback.first + 1)
        return Transport(playback.first, playback.furthest, last, list(playback.inputs), not self.running, self.speed)
