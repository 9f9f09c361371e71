"""A run that can be rewound: it returns to a snapshot, and plays the recorded input again."""

import time
from dataclasses import dataclass
from typing import Any

from ...ecs import ContentError, Event, Snapshot, World
from ...ecs.fields import Array
from ...systems.brain.running import BehaviourError
from ..running import Observer, last_tick
from .journal import Journal

_LEAST_TICKS_APART = 20
_MOST_CHECKPOINTS = 32
_STEPPING_FOR_A_SNAPSHOT = 10
"""A snapshot waits until the ticks since the last have taken this many times as long as that did."""


@dataclass(frozen=True, slots=True)
class _Checkpoint:
    snapshot: Snapshot
    delays: Array


class Playback:
    def __init__(self, world: World, ticks: int | None = None) -> None:
        self.world, self.journal, self.limit = world, Journal(world), last_tick(world, ticks)
        self.first = self.furthest = world.tick
        """The ticks between which it can seek."""
        self.inputs: dict[int, list[dict[str, Any]]] = {}
        """The actions that were applied after each tick."""
        self._applied = False
        """Whether the world has had this tick's inputs."""
        self._checkpoints: dict[int, _Checkpoint] = {}
        self._take_checkpoint()

    @property
    def at_end(self) -> bool:
        """Whether a run with no window would stop here, and there is no input to carry out."""
        world = self.world
        if world.tick < self.furthest or world.tick in self.inputs:
            return False
        return world.finished or (self.limit is not None and world.tick >= self.limit)

    @property
    def waiting_inputs(self) -> list[dict[str, Any]]:
        """What has been applied since the last tick or rewind."""
        return self.inputs[self.world.tick] if self._applied else []

    def apply(self, **action: Any) -> None:
        """Act in the next tick. After a rewind, this starts a new future in place of the old."""
        tick = self.world.tick
        self.world.apply(**action)
        now = {tick: [*self.waiting_inputs, action]}
        self.inputs = {at: actions for at, actions in self.inputs.items() if at < tick} | now
        self._checkpoints = {at: each for at, each in self._checkpoints.items() if at <= tick}
        self.furthest, self._applied = tick, True

    def step(self) -> list[Event]:
        world, start = self.world, time.perf_counter()
        for action in () if self._applied else self.inputs.get(world.tick, ()):
            world.apply(**action)
        tick = world.tick
        try:
            events = world.step()
        except (ContentError, BehaviourError):  # the tick is half done, so go back to before it
            self.furthest = tick
            self.inputs = {at: actions for at, actions in self.inputs.items() if at < tick}
            self.seek(tick)
            raise
        self.journal.note(world, events)
        self._applied = False
        if world.tick > self.furthest:
            self.furthest = world.tick
            self._stepping_due -= time.perf_counter() - start
            if self._stepping_due <= 0 and world.tick >= max(self._checkpoints) + _LEAST_TICKS_APART:
                self._take_checkpoint()
        return events

    def _take_checkpoint(self) -> None:
        start = time.perf_counter()
        self._checkpoints[self.world.tick] = _Checkpoint(self.world.snapshot(), self.journal.delays.copy())
        self._stepping_due = _STEPPING_FOR_A_SNAPSHOT * (time.perf_counter() - start)
        if len(self._checkpoints) > _MOST_CHECKPOINTS:  # the one that leaves the smallest gap goes
            ticks = list(self._checkpoints)
            del self._checkpoints[min(zip(ticks, ticks[1:], ticks[2:]), key=lambda three: three[2] - three[0])[1]]

    def seek(self, tick: int) -> None:
        """Go to a tick that has been played."""
        tick = min(max(tick, self.first), self.furthest)
        if tick == self.world.tick:
            return
        # From before the tick and not from the tick itself, since overlays and reasons are not in a snapshot.
        start = max((at for at in self._checkpoints if at < tick), default=self.first)
        if not start <= self.world.tick < tick:
            self._restore(start)
        while self.world.tick < tick:
            self.step()

    def _restore(self, tick: int) -> None:
        self.world.restore(self._checkpoints[tick].snapshot)
        self.journal.delays[:], self._applied = self._checkpoints[tick].delays, False

    def replay(self, observers: list[Observer]) -> None:
        """Show the observers the whole run up to the present tick, as `run` would have."""
        last, events = self.world.tick, list[Event]()
        self._restore(self.first)
        while True:
            for observe in observers:
                observe(self.world, events)
            if self.world.tick >= last:
                return
            events = self.step()
