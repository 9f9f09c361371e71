"""Checks a world's values against their annotations, and those that are indices against their ranges."""

import types
import typing
from collections import deque
from collections.abc import Callable, Mapping
from enum import Enum
from functools import cache
from typing import Any, Literal

import numpy as np

from ...ecs.definitions import is_ours
from ...ecs.fields import Array, fields_of, values_getter
from ...ecs.schema.hints import unaliased
from ...ecs.state.codec import Unfit
from ...ecs.state.freezing import state_fields

Test = Callable[[Any], Any]
_LARGEST = 2**62
_NUMBERS: Any = (int, float, np.integer, np.floating, np.bool_)
_PLAIN = {type(None), bool, float, str}
_COLLECTIONS = (list, tuple, set, frozenset, deque)


def require(condition: object, fault: str) -> None:
    if not condition:
        raise Unfit(fault)


def between(low: int, end: int) -> Test:
    return lambda values: (low <= values) & (values < end)


def _is_whole(value: Any) -> bool:
    return (type(value) is int or isinstance(value, _NUMBERS)) and -_LARGEST <= value <= _LARGEST and not value % 1


def _always_fitting(hint: Any) -> frozenset[type]:
    """The types whose every value fits, which spares most fields a call."""
    if typing.get_origin(hint) in (typing.Union, types.UnionType):
        return frozenset().union(*map(_always_fitting, typing.get_args(hint)))
    return frozenset({hint} & _PLAIN if hint is not Any else _PLAIN | {int})


class StateChecker:
    """Of plugins' classes it checks only the indices, since Python does not hold them to their annotations.

    `meanings` has, by class and field, annotations that say more than the declared ones. They are made of the keys
    of `ranges`, whose tests take a number or an array. `rules` test a whole value once its fields have passed.
    """

    def __init__(
        self, meanings: Mapping[type, Mapping[str, Any]], ranges: Mapping[Any, Test], rules: Mapping[type, Test]
    ) -> None:
        self._meanings, self._ranges, self._rules = meanings, ranges, rules
        self._test_of: Callable[[Any], Test] = cache(self._make_test)

    def check_table(self, cls: type, rows: Array) -> None:
        for declared in fields_of(cls) if is_ours(cls) else ():
            column, options = rows[declared.name], declared.options
            fits = np.isfinite(column)
            if meaning := self._meanings.get(cls, {}).get(declared.name):
                fits &= self._ranges[meaning](column)
            elif isinstance(declared.type, type) and issubclass(declared.type, Enum):
                fits &= np.isin(column, [member.value for member in declared.type])
            if options.min is not None:
                fits &= column >= options.min
            if options.max is not None:
                fits &= column <= options.max
            require(fits.all(), f"{cls.__name__}.{declared.name} is out of range")

    def check(self, value: object) -> None:
        self._test_of(type(value))(value)

    def _anything(self, value: Any) -> bool:
        if isinstance(value, dict):
            value = [*value, *value.values()]
        if type(value) in _COLLECTIONS:
            return all(map(self._anything, value))
        cls: Any = type(value)
        return state_fields(cls) is None or self._test_of(cls)(value)

    def _make_test(self, hint: Any) -> Test:
        hint = unaliased(hint)
        if origin := typing.get_origin(hint):
            return self._generic(origin, typing.get_args(hint))
        if hint in self._ranges:
            in_range = self._ranges[hint]
            return lambda value: isinstance(value, (int, np.integer)) and abs(int(value)) < _LARGEST and in_range(value)
        if hint is Any or hint is object:
            return self._anything
        if state_fields(hint) is not None:
            return self._record(hint)
        if issubclass(hint, Enum):
            return list(hint).__contains__
        if issubclass(hint, int):
            return _is_whole
        kind: Any = _NUMBERS if issubclass(hint, float) else str if issubclass(hint, str) else hint
        return lambda value: isinstance(value, kind) and self._anything(value)

    def _generic(self, origin: Any, arguments: tuple[Any, ...]) -> Test:
        if origin is Literal:
            return lambda value: isinstance(value, str) and value in arguments
        if origin is np.ndarray:
            return lambda value: isinstance(value, np.ndarray)
        tests = [self._field_test(each) for each in arguments if each is not Ellipsis]
        if origin in (typing.Union, types.UnionType):

            def fits_any(value: Any) -> bool:
                for test in tests:  # a generator takes twice as long
                    if test(value):
                        return True
                return False

            return fits_any
        if origin is dict:
            return lambda value: (
                isinstance(value, dict)
                and (not value or (all(map(tests[0], value)) and all(map(tests[1], value.values()))))
            )
        if origin is tuple and Ellipsis not in arguments:
            return lambda value: (
                isinstance(value, tuple)
                and len(value) == len(tests)
                and all(test(item) for test, item in zip(tests, value))
            )
        kind: Any = (list, tuple) if origin is list else origin
        return lambda value: isinstance(value, kind) and (not value or all(map(tests[0], value)))

    def _field_test(self, hint: Any) -> Test:
        """A class is looked at only when one of its values turns up, as it may hold more of its kind."""
        if isinstance(hint, type) and state_fields(hint) is not None:
            cls = typing.get_type_hints(hint.read)["return"] if hasattr(hint, "read") else hint  # perhaps its base
            return lambda value: isinstance(value, cls) and self._test_of(type(value))(value)
        return self._test_of(hint)

    def _record(self, cls: type) -> Test:
        hints = typing.get_type_hints(cls) if is_ours(cls) else {}
        for base in reversed(cls.__mro__):
            hints |= self._meanings.get(base, {})
        names = state_fields(cls) or ()
        tests = [
            (name, self._field_test(hints.get(name, Any)), _always_fitting(hints.get(name, Any))) for name in names
        ]
        rule, values_of = self._rules.get(cls), values_getter(names)

        def test(value: Any) -> bool:
            for (name, fits, fitting), item in zip(tests, values_of(value)):
                if type(item) not in fitting and not fits(item):
                    raise Unfit(f"{cls.__name__}.{name} is out of range, or of the wrong type")
            if rule and not rule(value):
                raise Unfit(f"the fields of a {cls.__name__} do not agree")
            return True

        return test
