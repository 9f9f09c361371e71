"""Values that remember where they were written, and the errors that point there."""

import difflib
import itertools
import reprlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import PurePath
from typing import Any

import numpy as np

from .distributions import DISTRIBUTIONS

_PLAIN = frozenset({int, str, float})
_CONTAINERS = frozenset({list, tuple, dict})
MAX_NESTING = 64
MAX_PROBLEMS = 200
_NULLS = ("~", "null", "Null", "NULL")
_MOST_COMPARED = 2000  # names, when looking for the one that was meant


# Places and nodes are never changed either. They are made by the million, which `frozen` makes four times as slow.
@dataclass(slots=True, unsafe_hash=True)
class Place:
    """A position in a file. Values given in Python have a dotted path for `file`, and no line."""

    file: str
    line: int = 0
    column: int = 0
    pack: str = ""

    def __str__(self) -> str:
        return f"{self.file}:{self.line}:{self.column}" if self.line else self.file


@dataclass(frozen=True, slots=True)
class Problem:
    place: Place
    message: str

    def __str__(self) -> str:
        return f"{self.place}: {self.message}"


class ContentError(ValueError):
    """Bad input. `problems` holds each fault with its place."""

    def __init__(self, *problems: Problem) -> None:
        self.problems = tuple(dict.fromkeys(problems))
        super().__init__(*self.problems)

    def __str__(self) -> str:
        return "\n".join(map(str, self.problems))


class Obstructed(ContentError):
    """An entity cannot be made just now, since another is in its way."""


class Refused(ValueError):
    """A well-formed request that the world cannot meet. A `passing` cause may be gone by the next tick."""

    def __init__(self, message: str, *, passing: bool = False) -> None:
        super().__init__(message)
        self.passing = passing


class Problems:
    """Collects errors, so that one run reports them all."""

    def __init__(self) -> None:
        self.found: list[Problem] = []

    def gather(self) -> "Problems":
        """A `ContentError` ends the `with` block, and its problems are kept."""
        return self

    def __enter__(self) -> None:
        return None

    def __exit__(self, _: object, error: BaseException | None, __: object) -> bool:
        if isinstance(error, ContentError):
            self.found.extend(error.problems)
            return True
        return False

    @property
    def are_enough(self) -> bool:
        """Whether a long list of entries can be left unread, since nobody would read more errors."""
        if len(self.found) >= MAX_PROBLEMS:
            self.found[:] = dict.fromkeys(self.found)
        return len(self.found) >= MAX_PROBLEMS

    def raise_any(self) -> None:
        if self.found:
            raise ContentError(*self.found)


def error_at(place: Place | str, message: str) -> ContentError:
    return ContentError(Problem(Place(place) if isinstance(place, str) else place, message))


def unknown(what: str, name: str, known: Iterable[str]) -> str:
    """The message for a name that nothing defines, with the likeliest correction."""
    by_folded = {option.casefold(): option for option in sorted(itertools.islice(known, _MOST_COMPARED))}
    message = f"unknown {what} '{name}'"
    if close := difflib.get_close_matches(name.casefold(), by_folded, n=1):
        return f"{message}; did you mean {by_folded[close[0]]}?"
    if 0 < len(by_folded) <= 16:
        return f"{message}; expected one of {', '.join(by_folded.values())}"
    return message


@dataclass(slots=True)
class Node:
    """A scalar, a list of nodes or a dict of nodes.

    Scalars from YAML are the text as typed: the type of the field that reads one decides its value.
    """

    value: Any
    place: Place
    key_place: Place | None = None
    quoted: bool = False
    folded: bool = False
    """Whether YAML has joined the lines of this text into one."""

    @classmethod
    def of(cls, data: Any, place: Place | str, *, quoted: bool = True) -> "Node":
        """Wrap plain Python data. Unless `quoted`, its text is read as if it came from YAML."""
        return _wrapped(data, Place(place) if isinstance(place, str) else place, MAX_NESTING, quoted)

    @property
    def is_null(self) -> bool:
        return self.value is None or (not self.quoted and type(self.value) is str and self.value in _NULLS)

    @property
    def is_mapping(self) -> bool:
        return isinstance(self.value, dict)

    @property
    def is_list(self) -> bool:
        return isinstance(self.value, list)

    def error(self, message: str) -> ContentError:
        return error_at(self.place, message)

    def key_error(self, message: str) -> ContentError:
        return error_at(self.key_place or self.place, message)

    def expected(self, what: str) -> ContentError:
        found = "a mapping" if self.is_mapping else "a list" if self.is_list else reprlib.repr(self.value)
        return self.error(f"expected {what}, found {'nothing' if self.value is None else found}")

    def text(self) -> str:
        if type(self.value) is str:
            return self.value
        if isinstance(self.value, bool) or not isinstance(self.value, str | int | float):
            raise self.expected("text")
        return str(self.value)

    def items(self) -> list["Node"]:
        """The entries of a list. One value stands for a list of one, and nothing for an empty list."""
        if isinstance(self.value, list):
            return list(self.value)
        return [] if self.is_null else [self]

    def mapping(self, *allowed: str) -> dict[str, "Node"]:
        """The entries of a mapping. With `allowed`, any other key is an error."""
        entries: dict[str, Node] = self.value
        if not isinstance(entries, dict):
            if self.is_null:
                return {}
            raise self.expected("a mapping")
        if allowed and (strays := [key for key in entries if key not in allowed]):
            errors = (entries[key].key_error(unknown("key", key, allowed)) for key in strays)
            raise ContentError(*(error.problems[0] for error in errors))
        return entries

    def merged_with(self, later: "Node") -> "Node":
        """The one rule of merging: mappings merge, and anything else, a distribution too, is replaced."""
        if not (isinstance(self.value, dict) and self.value and isinstance(later.value, dict)):
            return later
        if later.value and later.value.keys() <= DISTRIBUTIONS.keys():
            return later
        entries = dict(self.value)
        for key, value in later.value.items():
            entries[key] = entries[key].merged_with(value) if key in entries else value
        return Node(entries, later.place, later.key_place)

    def flattened(self) -> list["Node"]:
        """It and all the nodes inside it, level by level."""
        nodes = [self]
        for node in nodes:
            if type(value := node.value) is dict:
                nodes += value.values()
            elif type(value) is list:
                nodes += value
        return nodes

    def plain(self) -> Any:
        """The data without its places."""
        if self.is_mapping:
            return {key: value.plain() for key, value in self.value.items()}
        if self.is_list:
            return [value.plain() for value in self.value]
        return None if self.is_null else self.value


def _wrapped(data: Any, at: Place, levels_left: int, quoted: bool) -> Node:
    if (kind := type(data)) is Node:
        return data  # type: ignore[no-any-return]
    if levels_left < 0:
        raise error_at(at, f"nested more than {MAX_NESTING} deep")
    if kind in _PLAIN:
        return Node(data, at, None, quoted)
    if kind not in _CONTAINERS and isinstance(data, (np.generic, np.ndarray)) and data.ndim < 2:
        data = data.tolist()
    elif kind not in _CONTAINERS and hasattr(kind, "as_content"):
        data = data.as_content()
    file, pack, levels_left = at.file, at.pack, levels_left - 1
    if isinstance(data, (list, tuple)):
        items: list[Node] = []
        for value in data:
            inside = at if at.line else Place(f"{file}[{len(items)}]", 0, 0, pack)
            items.append(_wrapped(value, inside, levels_left, quoted))
        return Node(items, at)
    if isinstance(data, (dict, Mapping)):
        entries = {}
        for key, value in data.items():
            entries[str(key)] = _wrapped(
                value, at if at.line else Place(f"{file}.{key}", 0, 0, pack), levels_left, quoted
            )
        return Node(entries, at)
    return Node(str(data) if isinstance(data, PurePath) else data, at, quoted=quoted)
