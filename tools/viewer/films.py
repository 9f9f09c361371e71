"""Pictures and films of a world, with no display and no GL."""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from PIL import Image

from ...ecs import Event, World
from ...ecs.schema.nodes import error_at
from ..outputs import check_writable
from ..running import Observer
from .atlas import Atlas
from .canvas import Canvas
from .encoders import FRAMES_A_SECOND, Encoder, gif, mp4, save_png
from .framing import Framing, draw_frame
from .journal import Journal
from .panel import Panel
from .player import check_speed
from .raster import render
from .stage import Stage

FILM_SPEED = 10
TICK = "{tick}"


class _Studio:
    """Follows one world, and draws it when asked."""

    def __init__(self, framing: Framing) -> None:
        self._framing, self._atlas = framing, Atlas()
        self._panel = Panel() if framing.select is not None else None
        self.stage: Stage | None = None
        self._is_set_up = False

    def follow(self, world: World, events: list[Event]) -> None:
        if self.stage is None:
            self.stage = Stage(world, Journal(world))
        else:
            self.stage.journal.note(world, events)

    def set_up(self) -> None:
        """Not before the film's first tick, since what it selects may only appear on the way there."""
        if self.stage is not None and not self._is_set_up:
            self._framing.set_up(self.stage)
            self._is_set_up = True

    def shoot(self, phase: float = 1.0) -> Image.Image:
        assert self.stage is not None
        self.set_up()
        canvas, self.stage.phase = Canvas(self._atlas, *self._framing.size), phase
        draw_frame(canvas, self.stage, self._panel)
        return render(canvas.scene())


def picture(world: World, **framing: Any) -> Image.Image:
    """The world as it is now. A notebook shows the result.

    The keywords are `size=(960, 600)`, `select="anna"`, `follow`, `overlays=["routes"]`, `floor`, `zoom` and `plain`.
    """
    studio = _Studio(Framing(**framing))
    studio.follow(world, [])
    return studio.shoot()


def check_film(path: Path) -> None:
    """Raise `ContentError` unless a film could be written there."""
    if path.suffix.lower() not in (".gif", ".mp4", ".png"):
        raise error_at(str(path), "a recording is a .gif, .mp4 or .png file")
    check_writable(path)


@contextmanager
def recording(path: str | Path, *, speed: float = FILM_SPEED, start: int = 0, **framing: Any) -> Iterator[Observer]:
    """Yields an observer for `run`, which films what it is shown from the tick `start`, at `speed` ticks a second.

    A .png holds the last tick, or with `{tick}` in its name there is one for each. Other keywords are `picture`'s.
    """
    path, options = Path(path), Framing(**framing)
    check_film(path)
    check_speed(speed)
    studio, suffix = _Studio(options), path.suffix.lower()
    if suffix == ".png":
        yield _observer(studio, start, partial(_save_if_numbered, studio, path))
        if TICK not in path.name:
            save_png(_shot_of_last_tick(studio, path), path)
        return
    with gif(path) if suffix == ".gif" else mp4(path, options.size) as add:
        reel = _Reel(studio, add, speed)
        yield _observer(studio, start, reel.film)
        if not reel.is_up_to_date:
            add(_shot_of_last_tick(studio, path))


def _observer(studio: _Studio, start: int, film: Callable[[int], object]) -> Observer:
    def observe(world: World, events: list[Event]) -> None:
        studio.follow(world, events)
        if world.tick >= start:
            studio.set_up()
            film(world.tick)

    return observe


def _save_if_numbered(studio: _Studio, path: Path, tick: int) -> None:
    if TICK in path.name:
        save_png(studio.shoot(), path.with_name(path.name.replace(TICK, f"{tick:05}")))


def _shot_of_last_tick(studio: _Studio, path: Path) -> Image.Image:
    if studio.stage is None:
        raise error_at(str(path), "nothing was recorded, as the observer was never called")
    return studio.shoot()


class _Reel:
    """Takes frames at an even rate, however that falls among the ticks."""

    def __init__(self, studio: _Studio, add: Encoder, speed: float) -> None:
        self._studio, self._add, self._ticks_a_frame = studio, add, speed / FRAMES_A_SECOND
        self._frames, self._ticks = 0, -1
        self.is_up_to_date = False

    def film(self, _: int) -> None:
        self._ticks, self.is_up_to_date = self._ticks + 1, False
        while (phase := self._frames * self._ticks_a_frame - self._ticks + 1) <= 1 + 1e-9:
            self._add(self._studio.shoot(phase))
            self._frames, self.is_up_to_date = self._frames + 1, math.isclose(phase, 1)
