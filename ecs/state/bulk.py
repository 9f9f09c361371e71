"""Freezes and thaws many values a field at a time, so that the loops over them run in C.

The results are those of `freezing`, which is also left all that is rare or odd.
"""

import dataclasses
from collections import deque
from collections.abc import Callable, Iterable, Mapping, Sequence
from enum import Enum
from itertools import chain, islice, repeat
from operator import attrgetter, itemgetter
from typing import Any

from .freezing import ATOMS, SEQUENCES, Tag, freeze, is_plain_dataclass, state_fields, tag_of, thaw, without_guards

FEW = 12
"""Fewer values are quicker one by one."""
_after_the_tag = itemgetter(slice(1, None))


def grouped(values: Sequence[Any], kinds: Sequence[Any]) -> dict[Any, Sequence[Any]]:
    """The values of each kind, in their order."""
    if kinds and kinds.count(kinds[0]) == len(kinds):
        return {kinds[0]: values}
    groups: dict[Any, Any] = {kind: [] for kind in dict.fromkeys(kinds)}
    deque(map(list.append, map(groups.__getitem__, kinds), values), maxlen=0)
    return groups


def interleaved(groups: Mapping[Any, Iterable[Any]], kinds: Sequence[Any]) -> list[Any]:
    """Undoes `grouped`."""
    if len(groups) == 1:
        return list(*groups.values())
    sources = {kind: iter(group) for kind, group in groups.items()}
    return list(map(next, map(sources.__getitem__, kinds)))


def classes_of(frozen: Sequence[Any]) -> list[Any]:
    """The class in each tag, or None where there is no tag."""
    return [each[0].cls if type(each) is tuple else None for each in frozen]


def untagged(frozen: Sequence[Any]) -> tuple[list[int], list[Any]]:
    """How many contents each has, and all of those in one list."""
    contents = list(map(_after_the_tag, frozen))
    return list(map(len, contents)), list(chain.from_iterable(contents))


def tagged(tag: Tag, lengths: Sequence[int], contents: Sequence[Any]) -> list[Any]:
    """Undoes `untagged`."""
    rest, empty = iter(contents), (tag,)
    if len(set(lengths)) == 1 and 0 < lengths[0] < FEW:
        return list(zip(repeat(tag), *[rest] * lengths[0]))
    return [(tag, *islice(rest, length)) if length else empty for length in lengths]


def freeze_all(values: Sequence[Any], outer: tuple[type, ...] = ()) -> Sequence[Any]:
    """`outer` has the classes of what they are inside."""
    if len(values) < FEW:
        return list(map(freeze, values))
    if ATOMS.issuperset(kinds := list(map(type, values))):
        return values
    return interleaved({cls: _freeze_alike(cls, group, outer) for cls, group in grouped(values, kinds).items()}, kinds)


def _freeze_alike(cls: Any, values: Sequence[Any], outer: tuple[type, ...]) -> Iterable[Any]:
    if outer.count(cls) > 1:  # they may hold themselves, and would multiply with each level
        return map(freeze, values)
    tag, outer = tag_of(cls), (*outer, cls)
    if (cls in SEQUENCES or cls is dict) and not any(values):
        return [(tag,)] * len(values)
    if cls is list or cls is tuple:
        return tagged(tag, list(map(len, values)), freeze_all(list(chain.from_iterable(values)), outer))
    if cls is dict:
        contents = list(chain.from_iterable(chain.from_iterable(map(dict.items, values))))
        return tagged(tag, [2 * len(each) for each in values], freeze_all(contents, outer))
    if issubclass(cls, Enum):
        return _once_for_each(freeze, values)
    if is_plain_dataclass(cls) and (names := state_fields(cls)):
        return zip(repeat(tag), *[freeze_all(list(map(attrgetter(name), values)), outer) for name in names])
    return map(freeze, values)


def thaw_all(frozen: Sequence[Any]) -> Sequence[Any]:
    if len(frozen) < FEW:
        return list(map(thaw, frozen))
    if ATOMS.issuperset(map(type, frozen)):
        return frozen
    kinds = classes_of(frozen)
    return interleaved({cls: _thaw_alike(cls, group) for cls, group in grouped(frozen, kinds).items()}, kinds)


def _thaw_alike(cls: Any, frozen: Sequence[Any]) -> Iterable[Any]:
    if cls in SEQUENCES or cls is dict:
        if max(map(len, frozen)) == 1:
            return [cls() for _ in frozen]
        lengths, contents = untagged(frozen)
        rest = iter(thaw_all(contents))
        if cls is dict:
            entries = zip(rest, rest)
            return [dict(islice(entries, length // 2)) for length in lengths]
        return [cls(islice(rest, length)) for length in lengths]
    if cls is not None and issubclass(cls, Enum):
        return _once_for_each(thaw, frozen)
    if is_plain_dataclass(cls) and len(names := state_fields(cls) or ()) == len(dataclasses.fields(cls)):
        columns = {name: thaw_all(list(map(itemgetter(index), frozen))) for index, name in enumerate(names, 1)}
        return instances(cls, len(frozen), columns)
    return map(thaw, frozen)


def _once_for_each(convert: Callable[[Any], Any], values: Sequence[Any]) -> Iterable[Any]:
    return map({each: convert(each) for each in set(values)}.__getitem__, values)


def instances(cls: type, count: int, columns: Mapping[str, Iterable[Any]]) -> list[Any]:
    """So many of a dataclass, with these values in each field. Its constructor is not run."""
    unguarded = without_guards(cls)
    made: list[Any] = list(map(object.__new__, repeat(unguarded, count)))
    for name, values in columns.items():
        deque(map(setattr, made, repeat(name), values), maxlen=0)
    if unguarded is not cls:
        deque(map(setattr, made, repeat("__class__"), repeat(cls)), maxlen=0)
    return made
