"""Turns plain data into an immutable tree and back. Snapshots, the hash and saves all work on that tree."""

import dataclasses
from collections import deque
from enum import Enum
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from .fields import Options


class Frozen(NamedTuple):
    """A container or an object: its class, and its frozen contents.

    The contents of a dict are (key, value) pairs; of an object, (field name, value) pairs; of an array, its
    dtype, shape and bytes; of a deque, its bound and its items; of an enum member, its value.
    """

    cls: type
    contents: Any

    def __repr__(self) -> str:
        return f"{self.cls.__name__}{self.contents!r}"


_ATOMS = frozenset({type(None), bool, int, float, str, bytes})


@cache
def _dataclass_fields(cls: Any) -> tuple[tuple[str, ...], tuple["dataclasses.Field[Any]", ...]]:
    """The names of the fields that are state, and the fields that are derived."""
    declared = dataclasses.fields(cls)
    derived = tuple(each for each in declared if each.metadata.get(Options, Options()).derived)
    return tuple(each.name for each in declared if each not in derived), derived


def freeze(value: Any) -> Any:
    cls: Any = type(value)
    if cls in _ATOMS:
        return value
    if cls is list or cls is tuple:
        return Frozen(cls, tuple([freeze(item) for item in value]))
    if cls is dict:
        return Frozen(cls, tuple([(freeze(key), freeze(item)) for key, item in value.items()]))
    if hasattr(cls, "__dataclass_fields__"):
        return Frozen(cls, tuple([(name, freeze(getattr(value, name))) for name in _dataclass_fields(cls)[0]]))
    if cls is set or cls is frozenset:
        return Frozen(cls, tuple(sorted(map(freeze, value), key=repr)))
    if cls is deque:
        return Frozen(cls, (value.maxlen, freeze(list(value))))
    if isinstance(value, Enum):
        return Frozen(cls, value.value)
    if isinstance(value, np.generic):
        return value.item()
    if cls is np.ndarray and not value.dtype.hasobject:
        return Frozen(cls, (value.dtype, value.shape, value.tobytes()))
    if isinstance(value, tuple) and hasattr(cls, "_fields"):
        return Frozen(cls, tuple((name, freeze(item)) for name, item in zip(cls._fields, value)))
    if cls.__new__ is object.__new__ and hasattr(value, "__dict__") and not callable(value):
        return Frozen(cls, tuple((name, freeze(item)) for name, item in vars(value).items()))
    raise TypeError(
        f"a {cls.__name__} cannot be part of the world's state; use numbers, text, lists, dicts, sets, "
        "arrays and dataclasses"
    )


def thaw(frozen: Any) -> Any:
    if type(frozen) is not Frozen:
        return frozen
    cls: Any = frozen.cls
    contents = frozen.contents
    if cls in (list, tuple, set, frozenset):
        return cls([thaw(item) for item in contents])
    if cls is dict:
        return {thaw(key): thaw(item) for key, item in contents}
    if cls is deque:
        return deque(thaw(contents[1]), contents[0])
    if cls is np.ndarray:
        dtype, shape, data = contents
        return np.frombuffer(bytearray(data), dtype).reshape(shape)
    if issubclass(cls, Enum):
        return cls(contents)
    if issubclass(cls, tuple):
        return cls(**{name: thaw(item) for name, item in contents})
    value = object.__new__(cls)
    for name, item in contents:
        object.__setattr__(value, name, thaw(item))
    if hasattr(cls, "__dataclass_fields__"):
        for each in _dataclass_fields(cls)[1]:
            default = each.default if each.default_factory is dataclasses.MISSING else each.default_factory()
            object.__setattr__(value, each.name, default)
    return value


def clone(value: Any) -> Any:
    """A deep copy of plain data."""
    return thaw(freeze(value))
