"""Checks a world's values against their annotations, and those that are indices against their ranges."""

import types
import typing
from collections import deque
from collections.abc import Callable, Iterable, Mapping, Sequence
from enum import Enum
from functools import cache
from itertools import chain
from operator import attrgetter
from typing import Any, Literal

import numpy as np

from ...ecs.definitions import is_ours
from ...ecs.fields import Array, fields_of
from ...ecs.schema.hints import unaliased
from ...ecs.state.bulk import grouped
from ...ecs.state.codec import Unfit
from ...ecs.state.freezing import state_fields

Test = Callable[[Any], Any]
BulkTest = Callable[[Sequence[Any]], Any]
"""Whether all of these values fit. They are of one type, and there is at least one."""
_LARGEST = 2**62
_NUMBERS: Any = (int, float, np.integer, np.floating, np.bool_)
_COLLECTIONS = (list, tuple, set, frozenset, deque)


def require(condition: object, fault: str) -> None:
    if not condition:
        raise Unfit(fault)


def between(low: int, end: int) -> Test:
    return lambda values: (low <= values) & (values < end)


def _are_whole(values: Sequence[Any]) -> bool:
    if type(values[0]) in (int, bool):
        return bool(min(values) >= -_LARGEST and max(values) <= _LARGEST)
    return all(isinstance(each, _NUMBERS) and -_LARGEST <= each <= _LARGEST and not each % 1 for each in values)


def _all_fit(test: BulkTest, values: Iterable[Any]) -> bool:
    listed = list(values)
    return all(map(test, grouped(listed, list(map(type, listed))).values()))


class StateChecker:
    """Of plugins' classes it checks only the indices, since Python does not hold them to their annotations.

    `meanings` has, by class and field, annotations that say more than the declared ones. They are made of the keys
    of `ranges`, whose tests take a number or an array. `rules` test a whole value once its fields have passed.
    """

    def __init__(
        self, meanings: Mapping[type, Mapping[str, Any]], ranges: Mapping[Any, Test], rules: Mapping[type, Test]
    ) -> None:
        self._meanings, self._ranges, self._rules = meanings, ranges, rules
        self._test_of: Callable[[Any], BulkTest] = cache(self._make_test)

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

    def check(self, values: Sequence[object]) -> None:
        """Values are checked a field at a time, so that most loops over them run in C."""
        _all_fit(self._anything, values)

    def _anything(self, values: Sequence[Any]) -> bool:
        cls: Any = type(values[0])
        if issubclass(cls, dict):
            return _all_fit(self._anything, chain(*values, *map(cls.values, values)))
        if cls in _COLLECTIONS:
            return _all_fit(self._anything, chain.from_iterable(values))
        return state_fields(cls) is None or self._test_of(cls)(values)

    def _make_test(self, hint: Any) -> BulkTest:
        hint = unaliased(hint)
        if origin := typing.get_origin(hint):
            return self._generic(origin, typing.get_args(hint))
        if hint in self._ranges:
            in_range = self._ranges[hint]
            return lambda values: (
                isinstance(values[0], (int, np.integer))
                and max(-int(min(values)), int(max(values))) < _LARGEST
                and all(map(in_range, set(values)))
            )
        if hint is Any or hint is object:
            return self._anything
        if state_fields(hint) is not None:
            return self._record(hint)
        if issubclass(hint, Enum):
            members = list(hint)
            return lambda values: all(map(members.__contains__, values))
        if issubclass(hint, int):
            return _are_whole
        kind: Any = _NUMBERS if issubclass(hint, float) else str if issubclass(hint, str) else hint
        return lambda values: isinstance(values[0], kind) and self._anything(values)

    def _generic(self, origin: Any, arguments: tuple[Any, ...]) -> BulkTest:
        if origin is Literal:
            return lambda values: isinstance(values[0], str) and set(values) <= set(arguments)
        if origin is np.ndarray:
            return lambda values: isinstance(values[0], np.ndarray)
        tests = [self._field_test(each) for each in arguments if each is not Ellipsis]
        if origin in (typing.Union, types.UnionType):
            return lambda values: (
                any(test(values) for test in tests) or all(any(test([each]) for test in tests) for each in values)
            )
        if origin is dict:
            return lambda values: (
                isinstance(values[0], dict)
                and _all_fit(tests[0], chain.from_iterable(values))
                and _all_fit(tests[1], chain.from_iterable(map(dict.values, values)))
            )
        if origin is tuple and Ellipsis not in arguments:
            return lambda values: (
                isinstance(values[0], tuple)
                and set(map(len, values)) == {len(tests)}
                and all(map(_all_fit, tests, zip(*values)))
            )
        kind: Any = (list, tuple) if origin is list else origin
        return lambda values: isinstance(values[0], kind) and _all_fit(tests[0], chain.from_iterable(values))

    def _field_test(self, hint: Any) -> BulkTest:
        """A class is looked at only when one of its values turns up, as it may hold more of its kind."""
        if isinstance(hint, type) and state_fields(hint) is not None:
            cls = typing.get_type_hints(hint.read)["return"] if hasattr(hint, "read") else hint  # perhaps its base
            return lambda values: isinstance(values[0], cls) and self._test_of(type(values[0]))(values)
        return self._test_of(hint)

    def _record(self, cls: type) -> BulkTest:
        hints = typing.get_type_hints(cls) if is_ours(cls) else {}
        for base in reversed(cls.__mro__):
            hints |= self._meanings.get(base, {})
        tests = {name: self._field_test(hints.get(name, Any)) for name in state_fields(cls) or ()}
        rule = self._rules.get(cls)

        def test(values: Sequence[Any]) -> bool:
            for name, fits in tests.items():
                if not _all_fit(fits, map(attrgetter(name), values)):
                    raise Unfit(f"{cls.__name__}.{name} is out of range, or of the wrong type")
            if rule and not all(map(rule, values)):
                raise Unfit(f"the fields of a {cls.__name__} do not agree")
            return True

        return test
