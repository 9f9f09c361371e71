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
from .prototypes import Blueprint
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
    fixed: Blueprint
    varying: list[Varying]
    makers: list[Callable[[], Any]] | None = None


class Moulds:
    def __init__(self) -> None:
        self._known: dict[tuple[object, ...], Mould | None] = {}

    def cast(self, world: "World", prototype: object, content: dict[str, Any]) -> tuple[Blueprint, list[Any]] | None:
        """The components of a new entity, or None if the reader is needed."""
        if (mould := self.mould(world, prototype, content)) is None:
            return None
        if (components := _cast_varying(world, mould, content)) is None:
            return None
        if mould.makers is None:
            components += world.prototypes.build(mould.fixed, Reader(world))
            mould.makers = world.prototypes.makers(mould.fixed)
        else:
            for make in mould.makers:
                components.append(make())
        return mould.fixed, components

    def sample(self, world: "World", prototype: str, content: dict[str, Any]) -> tuple[Mould, dict[type, Any]] | None:
        """The same to make many from, so None also if it draws anything."""
        if (mould := self.mould(world, prototype, content)) is None:
            return None
        reader, components = Reader(world, trial=True), _cast_varying(world, mould, content)
        fixed = world.prototypes.build(mould.fixed, reader)
        return (
            None if components is None or reader.draws else (mould, {type(each): each for each in components + fixed})
        )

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


def _cast_varying(world: "World", mould: Mould, content: dict[str, Any]) -> list[Any] | None:
    components = []
    for each in mould.varying:
        values = each.inherited.copy()
        for keyword, key, declared, read in each.given:
            if (value := read(world, content[keyword] if key is None else content[keyword][key])) is None:
                return None
            values[declared.name] = value
        try:
            components.append(each.cls(**values))
        except (ValueError, TypeError):
            return None
    return components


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
    return Mould(whole, varying)
