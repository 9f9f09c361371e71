"""For tests of mods and plugins: a world from a drawing, runs with a limit, and failures that show the map."""

import difflib
import string
import textwrap
from collections.abc import Callable, Mapping
from typing import Any

from ..components.motion import Mover, Position
from ..components.tilemap import SYMBOLS, Terrain, TileMap
from ..content import load
from ..content.maps.drawings import SYMBOL_OF
from ..ecs import Event, World
from ..ecs.schema.nodes import error_at
from ..ecs.schema.reading import Reader
from ..systems.reporting.event_text import likely_misspelling, sentence
from ..systems.timeline import Timeline

__all__ = ["Scene", "picture", "scene"]

_MARKERS = set(string.ascii_uppercase) - SYMBOLS.keys()
_LOCKED_DOOR = "="
_EVENTS_SHOWN = 12
_ENTITIES_SHOWN = 40


def scene(
    drawing: str | Mapping[str, str],
    entities: Mapping[str, Any] | None = None,
    *,
    legend: Mapping[str, Any] | None = None,
    rooms: Mapping[str, Any] | None = None,
    doors: Mapping[str, Any] | None = None,
    areas: Mapping[str, Any] | None = None,
    stairs: list[Any] | None = None,
    links: list[Any] | None = None,
    moves: int = 4,
    plugins: object = (),
    mods: Any = (),
    trust: bool = False,
    **sections: Any,
) -> "Scene":
    """A scene from a drawing, or from a drawing for each floor. Common indentation is dropped.

    A capital letter other than X is a floor tile and a place of that name, unless the legend has it.
    Other keywords are keys of a scenario, such as `prototypes`, `timeline`, `systems` and `seed`.
    """
    drawings = {"ground": drawing} if isinstance(drawing, str) else drawing
    floors = {name: textwrap.dedent(text).strip("\n").split("\n") for name, text in drawings.items()}
    places: dict[str, list[int]] = {}
    for level, rows in enumerate(floors.values()):
        for y, row in enumerate(rows):
            for x, symbol in enumerate(row):
                if symbol in _MARKERS and symbol not in (legend or ()):
                    if symbol in places:
                        raise error_at("drawing", f"{symbol} marks both {places[symbol]} and {[x, y, level]}")
                    places[symbol] = [x, y, level]
    unmarked = str.maketrans(dict.fromkeys(places, "."))
    parts: dict[str, Any] = {
        "legend": legend,
        "rooms": rooms,
        "doors": doors,
        "areas": areas,
        "stairs": stairs,
        "places": places,
    }
    parts |= {"links": links, "moves": moves}
    parts["floors"] = {name: [row.translate(unmarked) for row in rows] for name, rows in floors.items()}
    return Scene(load({"map": parts, "entities": entities, **sections}, plugins=plugins, mods=mods, trust=trust))


class Scene:
    """Any world, with a record of its events. In a `with` block, any failure also shows the map."""

    def __init__(self, world: World) -> None:
        self.world = world
        self.events: list[Event] = []
        world.on(None, self.events.append)

    def __enter__(self) -> "Scene":
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        if error is not None and not isinstance(error, _Failure):
            error.add_note(str(self))

    def __repr__(self) -> str:
        """The map and the latest events. pytest shows this when an assertion on the scene fails."""
        told = [(event.tick, words) for event in self.events if (words := sentence(self.world, event))]
        lines = [f"{tick:>6}  {words}" for tick, words in told[-_EVENTS_SHOWN:]]
        return "\n".join([f"After tick {self.world.tick}:", picture(self.world), *lines])

    def at(self, name: str) -> tuple[int, int, int] | None:
        """The x, y and floor of an entity, or None while it is held."""
        position = self.world.try_get(self.world.named(name), Position)
        return (position.x, position.y, position.floor) if position else None

    def step(self, ticks: int = 1) -> list[Event]:
        return self.world.step(ticks)

    def run(self, *, limit: int = 1000) -> int:
        """Step until the run is finished, and return the tick. Fails after `limit` more ticks."""
        __tracebackhide__ = True
        return self._run(lambda: self.world.finished, limit, "the run did not finish")

    def run_until(self, until: str | Callable[[], object], /, *, limit: int = 1000, **details: Any) -> int:
        """Step until a test is true, or a new event of a kind has these details, and return the tick."""
        __tracebackhide__ = True
        if not isinstance(until, str):
            if details:
                raise TypeError(f"details such as {next(iter(details))}= go with a kind of event, not with a test")
            return self._run(until, limit, "the condition did not come true")
        looked_at = len(self.events)

        def has_happened() -> bool:
            nonlocal looked_at
            fresh, looked_at = self.events[looked_at:], len(self.events)
            return any(_fits(event, until, details) for event in fresh)

        return self._run(has_happened, limit, f"there was no {_in_words(until, details)}")

    def find(self, kind: str, /, **details: Any) -> list[Event]:
        """The events so far of this kind that have these details, `who` and `tick` among them."""
        return [event for event in self.events if _fits(event, kind, details)]

    def expect(self, kind: str, /, **details: Any) -> Event:
        """The first such event. Fails if there has been none."""
        __tracebackhide__ = True
        if found := self.find(kind, **details):
            return found[0]
        others = "".join(f"\n  there was {event.record()}" for event in self.find(kind)[:_EVENTS_SHOWN])
        raise _Failure(f"there was no {_in_words(kind, details)}{others}\n{self}")

    def expect_no(self, kind: str, /, **details: Any) -> None:
        """Fails if there has been such an event, or if a likely typo means that there never could be."""
        __tracebackhide__ = True
        if doubt := self._typo_in(kind, details):
            raise ValueError(f"{doubt} If that is no slip, write `assert not scene.find(...)`.")
        if found := self.find(kind, **details):
            raise _Failure(f"expected no {_in_words(kind, details)}, but there was {found[0].record()}\n{self}")

    def _typo_in(self, kind: str, details: Mapping[str, Any]) -> str | None:
        of_kind, world = self.find(kind), self.world
        if not of_kind and (meant := likely_misspelling(world, kind)):
            return f"There are no '{kind}' events; did you mean {meant}?"
        keys = {
            "who",
            "tick",
            "what",
            "reason",
            "room",
            "behaviour",
            *(key for each in of_kind for key in each.details),
        }
        for key in sorted(details.keys() - keys):
            if close := difflib.get_close_matches(key, keys, 1, 0.75):
                return f"Events have no '{key}'; did you mean {close[0]}?"
        timeline, who = world.try_resource(Timeline), details.get("who")
        to_come = [getattr(each, "name", None) for due in timeline.entries.values() for each in due] if timeline else []
        known = (*to_come, *(event.who for event in self.events))
        if who is not None and not (isinstance(who, str) and (Reader(world).knows(who) or who in known)):
            return f"There has been no entity named {who!r}."
        return None

    def _run(self, is_over: Callable[[], object], limit: int, complaint: str) -> int:
        __tracebackhide__ = True
        last_tick = self.world.tick + limit
        while not is_over():
            if self.world.tick >= last_tick:
                raise _Failure(f"{complaint} within {limit} ticks\n{self}")
            self.world.step()
        return self.world.tick


class _Failure(AssertionError):
    """Its message already has the picture."""


def _fits(event: Event, kind: str, details: Mapping[str, Any]) -> bool:
    return event.kind == kind and details.items() <= event.record().items()


def _in_words(kind: str, details: Mapping[str, Any]) -> str:
    wanted = ", ".join(f"{key}={value!r}" for key, value in details.items())
    return f"'{kind}' event" + (f" with {wanted}" if wanted else "")


def picture(world: World) -> str:
    """The map as text. Ents are capitals and things small letters, by their initials, and `=` is a locked door."""
    tilemap = world.try_resource(TileMap)
    if tilemap is None:
        return "(this world has no map)"
    floors = [
        [
            [_LOCKED_DOOR if tile["locked"] else SYMBOL_OF[Terrain(tile["terrain"]).name.lower()] for tile in row]
            for row in floor
        ]
        for floor in tilemap.by_floor(tilemap.tiles)
    ]
    captions = []
    for entity, at in sorted(world.query(Position), key=lambda found: world.has(found[0], Mover)):
        name = world.name_of(entity)
        letter = (name.upper() if world.has(entity, Mover) else name.lower())[:1]
        floors[at.floor][at.y][at.x] = letter
        captions.append(f"{letter} {name} [{at.x}, {at.y}, {at.floor}]")
    lines = []
    for name, floor in zip(tilemap.floors, floors):
        lines += [f"{name}:"] if len(floors) > 1 else []
        lines += map("".join, floor)
    return "\n".join([*lines, *captions[-_ENTITIES_SHOWN:]])
