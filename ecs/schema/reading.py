"""Reads nodes as declared types. YAML, dicts and `world.apply` all pass through here.

A type with a class method `read(node, reader)` reads itself.
"""

import dataclasses
import difflib
import math
import re
import types
import typing
from collections.abc import Callable, Collection, Iterable
from enum import Enum
from functools import cache, cached_property
from typing import TYPE_CHECKING, Any, Literal, TypeVar

import numpy as np

from ..fields import Field, Options, fields_of
from .distributions import draw
from .hints import unaliased
from .nodes import ContentError, Node, Problem, Problems, unknown

if TYPE_CHECKING:
    from ..world import World

T = TypeVar("T")
_UNBOUNDED = Options()
_TRUTH = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
_DECIMAL = re.compile(r"[-+]?(\d[\d_]*\.?\d*|\.\d+)([eE][-+]?\d+)?")
_WHOLE = re.compile(r"[-+]?\d{1,19}")
_LARGEST_INTEGER = 2**63 - 1


@cache
def content_fields(cls: Any) -> dict[str, Field]:
    """The fields that content can set, by their keys."""
    return {each.key: each for each in fields_of(cls) if each.in_content}


@cache
def _required_fields(cls: Any) -> dict[str, str]:
    """Their keys, by their names."""
    return {each.name: each.key for each in fields_of(cls) if not each.make_default}


def read_bool(node: Node) -> bool:
    if isinstance(node.value, bool):
        return node.value
    if isinstance(node.value, str) and node.value.strip().lower() in _TRUTH:
        return _TRUTH[node.value.strip().lower()]
    raise node.expected("true or false")


def read_float(node: Node) -> float:
    value = node.value
    if isinstance(value, str) and _DECIMAL.fullmatch(value.strip()):
        value = float(value.replace("_", ""))
    if isinstance(value, bool) or not isinstance(value, int | float) or not abs(value) < 1e300:
        raise node.expected("a number")
    return float(value)


def read_int(node: Node) -> int:
    value = node.value
    if type(value) is str and len(value) < 10 and value.isdecimal():
        return int(value)
    if isinstance(value, str) and _WHOLE.fullmatch(value.strip()):
        value = int(value)
    if type(value) is not int:
        value = read_float(node)
        if not value.is_integer():
            raise node.expected("a whole number")
    if abs(value) > _LARGEST_INTEGER:
        raise node.error(f"{node.value} is too large")
    return int(value)


def bounds_of(options: Options) -> tuple[float, float]:
    low = -math.inf if options.min is None else options.min
    high = math.inf if options.max is None else options.max
    if options.dtype is not None and np.issubdtype(options.dtype, np.integer):
        column = np.iinfo(options.dtype)
        low, high = max(low, column.min), min(high, column.max)
    return low, high


class Reader:
    """Reads values for one world. Distributions are drawn as they are read."""

    def __init__(self, world: "World", coming_names: Collection[str] | None = (), *, trial: bool = False) -> None:
        """`coming_names` are entities yet to be made, and None allows any name.

        A `trial` leaves the world's dice alone.
        """
        self.world = world
        self.coming_names = coming_names
        self.draws = 0
        self._is_trial = trial

    @cached_property
    def _trial_dice(self) -> np.random.Generator:
        return np.random.default_rng(0)

    def knows(self, name: str) -> bool:
        """Whether there is, was or will be an entity of this name."""
        return name in (self.coming_names or ()) or self.world._knows_name(name)

    def read(self, kind: Any, node: Node, options: Options = _UNBOUNDED) -> Any:
        return (_WAYS.get(id(kind)) or _learn_way(kind))[1](self, node, options)

    def entry(self, kind: Any, node: Node, options: Options) -> Any:
        """Read a value of a dict."""
        return self.read(kind, node, options)

    def record(self, cls: type[T], node: Node) -> T:
        """Read a mapping as a dataclass, reporting every faulty field."""
        if isinstance(node.value, cls):
            return node.value
        values = self.given_fields(cls, node)
        required = _required_fields(cls)  # type: ignore[arg-type]
        if not values.keys() >= required.keys():
            missing = [key for name, key in required.items() if name not in values]
            raise node.error(f"{cls.__name__} needs {' and '.join(map(repr, missing))}")
        try:
            return cls(**values)
        except ValueError as error:  # from the class's own __post_init__
            raise node.error(str(error)) from None

    def given_fields(self, cls: type, node: Node) -> dict[str, Any]:
        fields, values = content_fields(cls), {}
        problems: list[Problem] = []
        if fields and type(node.value) is not dict and not (node.is_mapping or node.is_null):
            raise node.expected(f"a mapping with keys from {', '.join(fields)}")
        for key, entry in node.mapping().items():
            try:
                if entry.value is None and key.isdecimal():
                    raise entry.key_error("a comma separates entries; write a fraction with a point, as 0.5")
                if (declared := fields.get(key)) is None:
                    raise entry.key_error(unknown(f"{cls.__name__} field", key, fields))
                values[declared.name] = self.read(declared.type, entry, declared.options)
            except ContentError as error:
                problems += error.problems
        if problems:
            raise ContentError(*problems)
        return values

    def abbreviated(self, cls: type[T], node: Node) -> T:
        """Read a dataclass, or else just the value of its first field: `wait: 3` for `wait: {ticks: 3}`."""
        keys = content_fields(cls).keys()  # type: ignore[arg-type]
        if not keys or node.is_null or (node.is_mapping and not (node.value and keys.isdisjoint(node.value))):
            return self.record(cls, node)
        try:
            return self.record(cls, Node({next(iter(keys)): node}, node.place))
        except ContentError:
            if node.is_mapping and any(difflib.get_close_matches(key, keys, cutoff=0.8) for key in node.value):
                return self.record(cls, node)  # its fields were meant after all, and this names the misspelt one
            raise

    def definition(self, kind: str, node: Node) -> Any:
        """Read `{name: arguments}`, or a bare name, as an instance of a registered class of that kind."""
        if node.is_mapping and len(node.value) == 1:
            ((name, arguments),) = node.value.items()
        elif isinstance(node.value, str):
            name, arguments = node.value, Node(None, node.place)
        elif node.is_mapping and node.value:
            raise node.error(f"each {kind} stands in an entry of its own, but this has {', '.join(node.value)}")
        else:
            raise node.expected(f"one {kind}, as `name: arguments`")
        cls = self.world.registry[kind].find(name, arguments.key_place or arguments.place)
        if "read_arguments" in cls.__dict__:
            return cls.read_arguments(arguments, self)
        return self.abbreviated(cls, arguments)

    def each(self, kind: Any, nodes: list[Node], options: Options = _UNBOUNDED) -> list[Any]:
        return self._each(self.read, kind, nodes, options)

    def _each(self, read: Callable[..., Any], kind: Any, nodes: Iterable[Node], options: Options) -> list[Any]:
        values, problems = [], None
        for node in nodes:
            try:
                values.append(read(kind, node, options))
            except ContentError as error:
                problems = problems or Problems()
                problems.found += error.problems
                if problems.are_enough:
                    break
        if problems:
            problems.raise_any()
        return values

    def _number(self, kind: type, node: Node, options: Options) -> float:
        low, high = bounds_of(options)
        if node.is_mapping:
            self.draws += 1
            dice = self._trial_dice if self._is_trial else self.world.random("content")
            value = draw(node, read_float, dice, low, high, whole=kind is int)
            return round(value) if kind is int else float(value)
        value = read_int(node) if kind is int else read_float(node)
        if not low <= value <= high:
            raise node.expected(f"at least {low}" if value < low else f"at most {high}")
        return value

    def _dict(self, key_kind: Any, value_kind: Any, node: Node, options: Options) -> dict[Any, Any]:
        entries = node.mapping()
        keys = self.each(key_kind, [Node(key, entry.key_place or entry.place) for key, entry in entries.items()])
        return dict(zip(keys, self._each(self.entry, value_kind, entries.values(), options)))

    def _tuple(self, kinds: tuple[Any, ...], node: Node, options: Options) -> tuple[Any, ...]:
        if not node.is_list or len(node.value) != len(kinds):
            raise node.expected(f"a list of {len(kinds)} values")
        return tuple(self.read(kind, item, options) for kind, item in zip(kinds, node.value))

    def _array(self, node: Node, options: Options) -> Any:
        values = self.each(float, node.items(), options)
        if options.shape and options.shape != (len(values),):
            raise node.expected(f"a list of {options.shape[0]} numbers")
        return np.array(values, options.dtype)


Way = Callable[[Reader, Node, Options], Any]
_WAYS: dict[int, tuple[Any, Way]] = {}
"""How to read each type. They go by identity, since unions are equal whatever their order."""
_MOST_WAYS = 4096


def _learn_way(kind: Any) -> tuple[Any, Way]:
    if len(_WAYS) >= _MOST_WAYS:
        _WAYS.clear()
    return _WAYS.setdefault(id(kind), (kind, _way_of(unaliased(kind))))


def _way_of(kind: Any) -> Way:
    if kind is int or kind is float:
        return lambda reader, node, options: reader._number(kind, node, options)
    if kind is str:
        return lambda _, node, __: node.text()
    if kind is bool:
        return lambda _, node, __: read_bool(node)
    if kind is Any or kind is object:
        return lambda _, node, __: _guess(node)
    if origin := kind if kind in (list, dict, set, tuple) else typing.get_origin(kind):
        return _generic_way(origin, typing.get_args(kind))
    if hasattr(kind, "read"):
        return lambda reader, node, _: kind.read(node, reader)
    if isinstance(kind, type) and issubclass(kind, Enum):
        return _choice_among({member.name.lower(): member for member in kind})
    if isinstance(kind, type) and dataclasses.is_dataclass(kind):
        return lambda reader, node, _: reader.record(kind, node)
    return _refusal_of(kind)


def _generic_way(origin: Any, arguments: tuple[Any, ...]) -> Way:
    if origin is Literal:
        return _choice_among({str(choice): choice for choice in arguments})
    if origin in (typing.Union, types.UnionType):
        return _first_that_fits(arguments)
    if origin is dict:
        key_kind, value_kind = arguments or (str, Any)
        return lambda reader, node, options: reader._dict(key_kind, value_kind, node, options)
    if origin is tuple and arguments and arguments[-1] is not Ellipsis:
        return lambda reader, node, options: reader._tuple(arguments, node, options)
    if origin in (list, tuple, set, frozenset):
        kind = arguments[0] if arguments else Any
        return lambda reader, node, options: origin(reader._each(reader.read, kind, node.items(), options))
    return Reader._array if origin is np.ndarray else _refusal_of(origin)


def _choice_among(choices: dict[str, Any]) -> Way:
    def read(_: Reader, node: Node, __: Options) -> Any:
        for text in (node.text(), node.text().strip().lower()):
            if text in choices:
                return choices[text]
        raise node.error(unknown("value", node.text(), choices))

    return read


def _first_that_fits(kinds: tuple[Any, ...]) -> Way:
    *earlier, last = (kind for kind in kinds if kind is not type(None))
    is_optional = type(None) in kinds

    def read(reader: Reader, node: Node, options: Options) -> Any:
        if is_optional and node.is_null:
            return None
        for kind in earlier:
            try:
                return reader.read(kind, node, options)
            except ContentError:
                continue
        return reader.read(last, node, options)

    return read


def _refusal_of(kind: Any) -> Way:
    def refuse(_: Reader, node: Node, __: Options) -> None:
        raise node.error(f"a value of type {getattr(kind, '__name__', kind)} cannot be given in content")

    return refuse


def _guess(node: Node) -> Any:
    """With no declared type, only what is plainly a number or true or false stops being text."""
    if node.is_mapping:
        return {key: _guess(entry) for key, entry in node.value.items()}
    if node.is_list:
        return [_guess(entry) for entry in node.value]
    if node.quoted or node.is_null:
        return node.plain()
    if node.value in ("true", "false", "True", "False", "TRUE", "FALSE"):
        return read_bool(node)
    if isinstance(node.value, str) and re.fullmatch(r"-?(0|[1-9]\d*)(\.\d+)?([eE][-+]?\d+)?", node.value):
        return read_int(node) if node.value.lstrip("-").isdigit() else read_float(node)
    return node.value


def refuse_entity_number(node: Node, world: "World") -> None:
    """Names can be numbers, so an entity's own number cannot stand for it."""
    if type(node.value) is int and not node.place.line and world.exists(node.value):
        raise node.error(f"give an entity by its name: world.name_of({node.value}) is '{world.name_of(node.value)}'")


class EntityName(str):
    """A field of this type holds the name of an entity, and content must define that entity."""

    @classmethod
    def read(cls, node: Node, reader: Reader) -> str:
        name = node.text()
        if reader.coming_names is not None and not reader.knows(name):
            refuse_entity_number(node, reader.world)
            raise node.error(unknown("entity", name, [*reader.coming_names, *reader.world.names()]))
        return name


class PrototypeName(str):
    """A field of this type holds the qualified name of a prototype."""

    @classmethod
    def read(cls, node: Node, reader: Reader) -> str:
        return reader.world.registry["prototype"].qualify(node.text(), node.place)
