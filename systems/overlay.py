"""Lets a system show what it is thinking: `overlay(world, "hunger").circle(ent, colour="#f80")`.

Marks last for one tick. They are no part of the state, so the hash and saves are the same with or without them.
"""

from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple

from ..components.look import Look, check_colour
from ..components.motion import Position
from ..ecs import Entity, World
from ..ecs.definitions import hook
from ..ecs.fields import Array

__all__ = ["Overlay", "overlay"]

Where = Entity | Position | str | Sequence[float] | Array
"""An entity, the name of an entity, place, door or zone, or `(x, y)` or `(x, y, floor)`. On a battlefield, metres."""
DEFAULT_COLOUR = "#ff7a1a"


class Mark(NamedTuple):
    kind: Literal["circle", "line", "tiles", "text"]
    points: tuple[Where, ...]
    colour: str
    size: float = 0.0
    text: str = ""


class Overlay:
    """A named set of marks, which a viewer can switch on and off."""

    def __init__(self) -> None:
        self.tick = -1
        self.marks: list[Mark] = []

    def circle(self, at: Where, radius: float = 0.6, *, colour: str = DEFAULT_COLOUR) -> None:
        """A ring. The radius is in tiles, or on a battlefield in metres."""
        self._add("circle", [at], colour, float(radius))

    def line(self, *points: Where, width: float = 2.0, colour: str = DEFAULT_COLOUR) -> None:
        """A line through the points. The width is in pixels."""
        self._add("line", points, colour, float(width))

    def tiles(self, tiles: Iterable[Where], *, colour: str = DEFAULT_COLOUR) -> None:
        """Tint these tiles."""
        self._add("tiles", tiles, colour)

    def text(self, at: Where, text: object, *, colour: str = DEFAULT_COLOUR) -> None:
        self._add("text", [at], colour, text=str(text))

    def _add(
        self,
        kind: Literal["circle", "line", "tiles", "text"],
        points: Iterable[Where],
        colour: str,
        size: float = 0.0,
        text: str = "",
    ) -> None:
        check_colour(colour)
        self.marks.append(Mark(kind, tuple(map(_copy_of, points)), colour, size, text))


def _copy_of(where: Where) -> Where:
    """The caller may go on to change its lists and arrays, and an ent to move."""
    if isinstance(where, Position):
        return where.as_content()
    return tuple(where) if isinstance(where, Iterable) and not isinstance(where, str) else where


def _overlays(_: World) -> dict[str, Overlay]:
    return {}


def overlay(world: World, name: str) -> Overlay:
    """The overlay of this name, to draw on for this tick."""
    overlays = world.cache(_overlays)
    if name not in overlays:
        overlays[name] = Overlay()
    found = overlays[name]
    if found.tick != world.tick:
        found.tick, found.marks = world.tick, []
    return found


def marks_of(world: World) -> dict[str, list[Mark]]:
    """For each overlay, what was drawn on it in the last tick."""
    return {name: each.marks if each.tick == world.tick else [] for name, each in world.cache(_overlays).items()}


def _note_looks(world: World, entities: list[Entity]) -> None:
    Look.changes += 1


@hook("on_add", Look, bulk=_note_looks)
def note_new_look(world: World, entity: Entity) -> None:
    Look.changes += 1


@hook("on_remove", Look, bulk=_note_looks)
def note_lost_look(world: World, entity: Entity) -> None:
    Look.changes += 1
