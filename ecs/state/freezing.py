"""Turns plain data into an immutable tree and back. Snapshots, the hash and saves all work on that tree.

Numbers, text, bytes and None stand for themselves, and an array is a `FrozenArray`. Anything else is a tuple of a
`Tag` and these contents:

    list, tuple, set         its items
    dict, plain object       each key or attribute's name, followed by its value
    dataclass, named tuple   its values, in the order of `state_fields`
    deque                    its bound, and then its items
    enum member              its value
    subclass of int          the plain number

Bare tuples keep both the making and the printing of the tree, which is what gets hashed, out of Python code.
"""

import dataclasses
import hashlib
from collections import deque
from collections.abc import Callable, Iterable
from enum import Enum
from functools import cache, partial
from itertools import chain, repeat
from operator import call
from typing import Any

import numpy as np

from ..fields import Options, values_getter

SEQUENCES = (list, tuple, set, frozenset)
ATOMS = frozenset({type(None), bool, int, float, str, bytes})


class Tag(str):
    """A class, which prints as its bare name, since a plugin's module can have several names."""

    cls: type


@cache
def tag_of(cls: type) -> Tag:
    tag = Tag(cls.__name__)
    tag.cls = cls
    return tag


@dataclasses.dataclass(frozen=True, slots=True)
class FrozenArray:
    dtype: np.dtype[Any]
    shape: tuple[int, ...]
    data: bytes

    def __repr__(self) -> str:
        return f"array({self.dtype}, {self.shape}, {hashlib.sha256(self.data).hexdigest()})"


def _is_derived(declared: "dataclasses.Field[Any]") -> bool:
    return bool(declared.metadata.get(Options, Options()).derived)


@cache
def _derived_defaults(cls: Any) -> dict[str, Callable[[], Any]]:
    derived = filter(_is_derived, dataclasses.fields(cls) if dataclasses.is_dataclass(cls) else ())
    return {
        each.name: each.default_factory if callable(each.default_factory) else repeat(each.default).__next__
        for each in derived
    }


@cache
def state_fields(cls: Any) -> tuple[str, ...] | None:
    """The names of the fields that are state, for a dataclass or a named tuple."""
    if dataclasses.is_dataclass(cls):
        return tuple(each.name for each in dataclasses.fields(cls) if not _is_derived(each))
    return getattr(cls, "_fields", None) if issubclass(cls, tuple) else None


@cache
def is_plain_dataclass(cls: Any) -> bool:
    return dataclasses.is_dataclass(cls) and not issubclass(cls, Enum | int | tuple)  # type: ignore[arg-type]


@cache
def without_guards(cls: Any) -> Any:
    """For a frozen class, or one with a `__setattr__`: a subclass with neither, which is far quicker to fill in.

    An instance is then given the real class as its `__class__`.
    """
    if cls.__setattr__ is object.__setattr__:
        return cls
    members = {"__slots__": (), "__setattr__": object.__setattr__, "__delattr__": object.__delattr__}
    return type(cls)(cls.__name__, (cls,), members)


def freeze(value: Any) -> Any:
    return value if type(value) in ATOMS else _freezer(type(value))(value)  # type: ignore[arg-type]


@cache
def _freezer(cls: Any) -> Callable[[Any], Any]:
    tag, names = tag_of(cls), state_fields(cls)

    def tagged(items: Iterable[Any]) -> tuple[Any, ...]:
        frozen = [tag]
        for item in items:
            frozen.append(item if type(item) in ATOMS else _freezer(type(item))(item))  # type: ignore[arg-type]
        return tuple(frozen)

    def array_or_object(value: Any) -> Any:
        if cls is np.ndarray and not value.dtype.hasobject:
            return FrozenArray(value.dtype, value.shape, value.tobytes())
        if cls.__new__ is object.__new__ and hasattr(value, "__dict__") and not callable(value):
            return tagged(chain.from_iterable(vars(value).items()))
        raise TypeError(
            f"a {cls.__name__} cannot be part of the world's state; use numbers, text, lists, dicts, sets, "
            "arrays and dataclasses"
        )

    empty = (tag,)
    if cls is list or cls is tuple:
        return lambda value: tagged(value) if value else empty
    if cls is dict:
        return lambda value: tagged(chain.from_iterable(value.items())) if value else empty
    if cls is set or cls is frozenset:
        return lambda value: (tag, *sorted(map(freeze, value), key=repr)) if value else empty
    if cls is deque:
        return lambda value: tagged((value.maxlen, *value))
    if issubclass(cls, Enum):
        return lambda value: tagged((value._value_,))
    if issubclass(cls, int):
        return lambda value: (tag, int(value))
    if names is not None:
        values_of = values_getter(names)
        return lambda value: tagged(values_of(value))
    if issubclass(cls, np.generic):
        return lambda value: freeze(value.item())
    return array_or_object


def thaw(frozen: Any) -> Any:
    if type(frozen) is tuple:
        tag, *contents = frozen
        for index, item in enumerate(contents):
            if type(item) not in ATOMS:
                contents[index] = thaw(item)
        return _maker(tag.cls)(contents)
    if type(frozen) is FrozenArray:
        return np.frombuffer(bytearray(frozen.data), frozen.dtype).reshape(frozen.shape)
    return frozen


@cache
def _maker(cls: Any) -> Callable[[list[Any]], Any]:
    """What makes a value of this class from its thawed contents. An object's constructor is not run."""
    names = state_fields(cls)
    derived = _derived_defaults(cls)
    put = setattr if cls.__setattr__ is object.__setattr__ else object.__setattr__

    def make_object(contents: list[Any]) -> Any:
        value = object.__new__(cls)
        for name, item in pairs(contents) if names is None else zip(names, contents):
            put(value, name, item)
        for name, make_default in derived.items():
            put(value, name, make_default())
        return value

    if cls in SEQUENCES:
        return cls  # type: ignore[no-any-return]
    if cls is dict:
        return lambda contents: dict(pairs(contents)) if contents else {}
    if cls is deque:
        return lambda contents: deque(contents[1:], contents[0])
    if issubclass(cls, Enum | int | tuple):
        return lambda contents: cls(*contents)
    return make_object


def copier(frozen: Any) -> Callable[[], Any]:
    """`thaw` for what is needed many times: it walks the tree once, and the copies share what cannot change."""
    if _is_immutable(frozen):
        return repeat(thaw(frozen)).__next__
    if type(frozen) is not tuple:
        return partial(thaw, frozen)
    cls, contents = frozen[0].cls, frozen[1:]
    if not contents and cls in (list, dict, set):
        return cls  # type: ignore[no-any-return]
    if cls is list:
        items = list(map(copier, contents))
        return lambda: list(map(call, items))
    if cls is dict:
        keys, values = (list(map(copier, contents[start::2])) for start in (0, 1))
        return lambda: dict(zip(map(call, keys), map(call, values)))
    if not is_plain_dataclass(cls):
        return partial(thaw, frozen)
    are_shared = tuple(map(_is_immutable, contents))
    parts = [thaw(item) if is_shared else copier(item) for item, is_shared in zip(contents, are_shared)]
    return _copier_factory(cls, are_shared)(*parts, *_derived_defaults(cls).values())


def _is_immutable(frozen: Any) -> bool:
    if type(frozen) is not tuple:
        return type(frozen) in ATOMS
    return _is_sealed(frozen[0].cls) and all(map(_is_immutable, frozen[1:]))


@cache
def _is_sealed(cls: Any) -> bool:
    if is_plain_dataclass(cls):
        return cls.__dataclass_params__.frozen and not _derived_defaults(cls)
    return issubclass(cls, Enum | int | tuple | frozenset)


@cache
def _copier_factory(cls: Any, are_shared: tuple[bool, ...]) -> Callable[..., Callable[[], Any]]:
    """Takes a value for each field that is shared, and a copier for each other, the derived ones last.

    It is written out as `dataclass` writes a constructor, since a loop over the fields takes five times as long.
    """
    names, unguarded = (*(state_fields(cls) or ()), *_derived_defaults(cls)), without_guards(cls)
    are_shared += (False,) * len(_derived_defaults(cls))
    lines = [
        f"def factory({', '.join(f'part{index}' for index in range(len(names)))}):",
        "  def copy():",
        "    value = new(unguarded)",
        *(f"    value.{name} = part{index}{'' if are_shared[index] else '()'}" for index, name in enumerate(names)),
        "" if unguarded is cls else "    value.__class__ = cls",
        "    return value",
        "  return copy",
    ]
    scope = {"new": object.__new__, "unguarded": unguarded, "cls": cls}
    exec("\n".join(lines), scope)
    return scope["factory"]  # type: ignore[no-any-return]


def pairs(contents: list[Any]) -> Iterable[tuple[Any, Any]]:
    """The keys and values in the contents of a dict or a plain object."""
    return zip(contents[::2], contents[1::2])


def clone(value: Any) -> Any:
    """A deep copy of plain data."""
    return thaw(freeze(value))
