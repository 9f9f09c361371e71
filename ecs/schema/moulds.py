"""What `world.spawn` keeps of a call, so that the next one with the same keys needs no nodes.

A mould takes only plain values that are in order. All else goes to the reader, which also words the errors.
"""

from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum
from typing import TYPE_CHECKING, Any

import numpy as np

from ..fields import Field
from .nodes import ContentError, Node
from .prototypes import EntitySpec, Maker
from .reading import Reader, bounds_of, content_fields

if TYPE_CHECKING:
    from ..world import World

PlainReader = Callable[["World", Any], Any]
"""Gives None for a value that it leaves to the reader. A type can have one, as its class method `read_plain`."""
_WHOLE_NUMBERS = frozenset({int, *(np.dtype(code).type for code in np.typecodes["AllInteger"])})
_NUMBERS = _WHOLE_NUMBERS | {float, np.float64}
_LARGEST = 2**53
_MOST_MOULDS = 256


def spawn_node(prototype: str | list[str], content: dict[str, Any]) -> Node:
    return Node.of({"is": prototype, **{key.rstrip("_"): value for key, value in content.items()}}, "spawn")


def plain_reader(declared: Field) -> PlainReader | None:
    kind = declared.type
    if kind is int or kind is float:
        low, high = bounds_of(declared.options)
        low, high, taken = max(low, -_LARGEST), min(high, _LARGEST), _WHOLE_NUMBERS if kind is int else _NUMBERS
        return lambda _, value: kind(value) if type(value) in taken and low <= value <= high else None
    if kind is bool or kind is str:
        return lambda _, value: value if type(value) is kind else None
    return getattr(kind, "read_plain", None)


@dataclass(slots=True)
class Varying:
    """A component of which the call gives some fields."""

    cls: type
    inherited: dict[str, Any]
    given: list[tuple[str, str | None, Field, PlainReader]]
    """The keyword, the key within its value unless it is a short form, and the field."""


@dataclass(slots=True)
class Mould:
    fixed: EntitySpec
    stem: str
    varying: list[Varying]
    makers: list[tuple[type, Maker]] | None = None

    def cast(self, world: "World", content: dict[str, Any]) -> dict[type, Any] | None:
        """The parts of a new entity, or None if the reader is needed."""
        if (held := self._cast_varying(world, content)) is None:
            return None
        if self.makers is None:
            held |= world.prototypes.parts(self.fixed, Reader(world))
            self.makers = world.prototypes.makers(self.fixed)
        else:
            for cls, make in self.makers:
                held[cls] = make()
        return held

    def sample(self, world: "World", content: dict[str, Any]) -> dict[type, Any] | None:
        """Components to make many from, so None also if it draws anything."""
        reader, held = Reader(world, trial=True), self._cast_varying(world, content)
        fixed = world.prototypes.build(self.fixed, reader)
        return None if held is None or reader.draws else held | {type(each): each for each in fixed}

    def _cast_varying(self, world: "World", content: dict[str, Any]) -> dict[type, Any] | None:
        held = {}
        for each in self.varying:
            values = each.inherited.copy()
            for keyword, key, declared, read in each.given:
                if (value := read(world, content[keyword] if key is None else content[keyword][key])) is None:
                    return None
                values[declared.name] = value
            try:
                held[each.cls] = each.cls(**values)
            except (ValueError, TypeError):
                return None
        return held


class Moulds:
    def __init__(self) -> None:
        self._known: dict[tuple[object, ...], Mould | None] = {}

    def mould(self, world: "World", prototype: object, content: dict[str, Any]) -> Mould | None:
        if type(prototype) is not str:
            return None
        shape: tuple[object, ...] = (prototype, *content)
        for value in content.values():
            shape += (*value, None) if type(value) is dict else (0,)
        if (known := self._known.get(shape)) is None and shape not in self._known:
            if len(self._known) == _MOST_MOULDS:
                self._known.clear()
            try:
                known = self._known[shape] = _make_mould(world, prototype, content)
            except ContentError:
                return None
        return known


def _make_mould(world: "World", prototype: str, content: dict[str, Any]) -> Mould | None:
    prototypes, given = world.prototypes, dict[type, dict[str, tuple[str, str | None]]]()
    hollow = {keyword: dict.fromkeys(value, 0) if type(value) is dict else 0 for keyword, value in content.items()}
    for keyword, value in content.items():
        if short := prototypes.short_forms().get(keyword.rstrip("_")):
            given.setdefault(short[0], {})[short[1]] = keyword, None
        elif type(value) is dict and all(type(key) is str for key in value):
            (cls,) = prototypes.resolve(Node.of({keyword.rstrip("_"): {}}, "spawn")).components
            given.setdefault(cls, {}).update({key: (keyword, key) for key in value})
        else:
            return None
    whole, varying = prototypes.resolve(spawn_node(prototype, hollow)), []
    for cls, keys in given.items():
        node, declared, reader = whole.components.pop(cls), content_fields(cls), Reader(world, trial=True)
        others = {key: entry for key, entry in node.mapping().items() if key not in keys}
        inherited = reader.given_fields(cls, Node(others, node.place))
        readers = {key: read for key in keys if key in declared and (read := plain_reader(declared[key]))}
        is_shareable = all(isinstance(value, int | float | str | Enum | None) for value in inherited.values())
        if reader.draws or not is_shareable or len(readers) < len(keys):
            return None
        varying.append(Varying(cls, inherited, [(*keys[key], declared[key], readers[key]) for key in keys]))
    return Mould(whole, whole.stem, varying)
