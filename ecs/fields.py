"""Field declarations: the one source for reading YAML, column types, saves, the hash and the docs."""

import dataclasses
import typing
from collections.abc import Callable, Sequence
from dataclasses import MISSING, dataclass
from functools import cache
from operator import attrgetter
from typing import Any, TypeAlias

from numpy.typing import DTypeLike, NDArray

Entity: TypeAlias = int
NO_ENTITY = 0

Array: TypeAlias = NDArray[Any]
Row: TypeAlias = Any
"""One record of a columnar table. Kernels read its fields as attributes."""


@dataclass(frozen=True, slots=True)
class Options:
    doc: str = ""
    min: float | None = None
    max: float | None = None
    key: str | None = None
    dtype: DTypeLike | None = None
    shape: tuple[int, ...] = ()
    internal: bool = False
    derived: bool = False
    read_only: bool = False


@dataclass(frozen=True, slots=True)
class Field:
    name: str
    type: Any
    options: Options
    make_default: Callable[[], Any] | None

    @property
    def key(self) -> str:
        """The field's name in YAML."""
        return self.options.key or self.name

    @property
    def in_content(self) -> bool:
        return not (self.options.internal or self.options.derived)


def field(
    *,
    default: Any = MISSING,
    factory: Any = MISSING,
    doc: str = "",
    min: float | None = None,
    max: float | None = None,
    key: str | None = None,
    dtype: DTypeLike | None = None,
    shape: tuple[int, ...] = (),
    internal: bool = False,
    derived: bool = False,
    read_only: bool = False,
) -> Any:
    """Declare a field with more than a default.

    `key` is its name in YAML, where that differs. `dtype` and `shape` set its column in a columnar
    component. Content cannot set an `internal` field. A `derived` one is a cache: snapshots and the hash
    leave it out, and a restore resets it to its default. A `read_only` column cannot be written through its
    entity.
    """
    options = Options(doc, min, max, key, dtype, shape, internal, derived, read_only)
    return dataclasses.field(default=default, default_factory=factory, metadata={Options: options})


def fields_of(cls: Any) -> tuple[Field, ...]:
    """The declared fields of a dataclass, with their annotations resolved."""
    return _resolve_fields(cls)


@cache
def _resolve_fields(cls: Any) -> tuple[Field, ...]:
    hints = typing.get_type_hints(cls)
    return tuple(
        Field(each.name, hints[each.name], each.metadata.get(Options, Options()), _default_maker(each))
        for each in dataclasses.fields(cls)
    )


def _default_maker(declared: "dataclasses.Field[Any]") -> Callable[[], Any] | None:
    if declared.default_factory is not MISSING:
        return declared.default_factory
    return None if declared.default is MISSING else lambda: declared.default


def values_getter(names: Sequence[str]) -> Callable[[Any], tuple[Any, ...]]:
    """Like `attrgetter`, but it gives a tuple for any number of names."""
    if len(names) > 1:
        return attrgetter(*names)
    return (lambda value: (getattr(value, names[0]),)) if names else (lambda _: ())
