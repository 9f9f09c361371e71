"""A snapshot as JSON and arrays, and back. Classes and fields go by name.

In the JSON, a value is itself if it is a number, text, a truth value or null. Anything else is a list of a tag
and its contents: `["tuple", 1, 2]`, `["type Goal", {"tiles": ...}]`. A columnar component is an array a field.

A plain component that many entities have is stored as a column of values, which takes one of these forms:

    [value, ...]                                    each as above
    {"tag": ..., "fields": {name: column}}          instances of one dataclass or named tuple
    {"tag": ..., "lengths": [...], "items": column} of one other tag, with all their contents in a row
    {"kinds": [index, ...], "parts": [column, ...]} a mixture, with the part that each comes from
"""

from collections import Counter, deque
from collections.abc import Callable, Mapping, Sequence
from enum import Enum
from itertools import chain, repeat
from operator import itemgetter
from typing import Any

import numpy as np

from ..definitions import component_options
from ..fields import Array, Entity, fields_of
from ..identity import identities as identities_of
from ..tables import row_type
from .bulk import FEW, classes_of, grouped, interleaved, tagged, untagged
from .freezing import SEQUENCES, FrozenArray, Tag, freeze, pairs, state_fields, tag_of
from .snapshots import Snapshot

_SEQUENCES = {cls.__name__: tag_of(cls) for cls in SEQUENCES}
_COLLECTIONS = {cls.__name__: cls for cls in (*SEQUENCES, dict, deque)}
_AS_IN_JSON = frozenset({type(None), bool, int, float, str})
POOL = "bytes"
"""The array that holds the bytes of all arrays inside plain components and resources."""


class Unfit(ValueError):
    """State and classes do not fit each other. The message is for the user."""


def encode(snapshot: Snapshot, classes: Mapping[str, type]) -> tuple[dict[str, Any], dict[str, Array]]:
    writer = _Writer(classes)
    columns = {cls: ["entity", *(state_fields(cls) or ())] for cls in snapshot.tables}
    state = {
        "tick": snapshot.tick,
        "next_entity": snapshot.next_entity,
        "entities": snapshot.entities,
        "names": [[entity, each.name, *each.lineage] for entity, each in sorted(snapshot.identities.items())],
        "tables": {writer.name_of(cls): names for cls, names in columns.items()},
        "components": {
            writer.name_of(cls): [[entity, writer.value(frozen)] for entity, frozen in sorted(values.items())]
            for cls, values in snapshot.plain.items()
            if len(values) < FEW
        },
        "columns": {
            writer.name_of(cls): [sorted(values), writer.column(list(map(values.__getitem__, sorted(values))))]
            for cls, values in snapshot.plain.items()
            if len(values) >= FEW
        },
        "resources": [writer.value(frozen) for frozen in snapshot.resources.values()],
    }
    arrays = {
        f"{writer.name_of(cls)}.{column}": rows[column]
        for cls, rows in snapshot.tables.items()
        for column in columns[cls]
    }
    return state, arrays | {POOL: np.frombuffer(writer.pool, np.uint8)}


class _Writer:
    def __init__(self, classes: Mapping[str, type]) -> None:
        self._names = {cls: name for name, cls in classes.items()}
        self.pool = bytearray()
        self._writers: dict[type, Callable[[list[Any]], list[Any]]] = {}

    def name_of(self, cls: type) -> str:
        if cls not in self._names:
            raise Unfit(
                f"the world holds a {cls.__name__}, which could not be found again on loading; define it in a "
                "plugin's file, or name it in the annotation of a field"
            )
        return self._names[cls]

    def value(self, frozen: Any) -> Any:
        if type(frozen) is FrozenArray:
            return ["array", describe_dtype(frozen.dtype), frozen.shape, *self._stow(frozen.data)]
        if type(frozen) is not tuple:
            return ["bytes", *self._stow(frozen)] if type(frozen) is bytes else frozen
        tag, *contents = frozen
        for index, item in enumerate(contents):
            if type(item) not in _AS_IN_JSON:
                contents[index] = self.value(item)
        if (write := self._writers.get(cls := tag.cls)) is None:
            write = self._writers[cls] = self._writer_of(cls)
        return write(contents)

    def column(self, frozen: Sequence[Any]) -> Any:
        if _AS_IN_JSON.issuperset(map(type, frozen)):
            return list(frozen)
        if len(frozen) < FEW:
            return list(map(self.value, frozen))
        groups = grouped(frozen, kinds := classes_of(frozen))
        if len(groups) > 1:
            indices = {cls: index for index, cls in enumerate(groups)}
            return {"kinds": list(map(indices.get, kinds)), "parts": list(map(self.column, groups.values()))}
        if (cls := kinds[0]) in _COLLECTIONS.values() or (cls and issubclass(cls, Enum | int)):
            lengths, items = untagged(frozen)
            return {"tag": self._tag_of(cls), "lengths": lengths, "items": self.column(items)}
        if cls and (names := state_fields(cls)):
            fields = {name: self.column(list(map(itemgetter(index), frozen))) for index, name in enumerate(names, 1)}
            return {"tag": self._tag_of(cls), "fields": fields}
        return list(map(self.value, frozen))

    def _tag_of(self, cls: type) -> str:
        return cls.__name__ if cls in _COLLECTIONS.values() else self.name_of(cls)

    def _writer_of(self, cls: Any) -> Callable[[list[Any]], list[Any]]:
        if cls is dict:
            return lambda contents: ["dict", *map(list, pairs(contents))] if contents else ["dict"]
        name = self._tag_of(cls)
        if cls in SEQUENCES or cls is deque or issubclass(cls, Enum | int):
            return lambda contents: [name, *contents]
        names = state_fields(cls)
        return lambda contents: [name, dict(pairs(contents) if names is None else zip(names, contents))]

    def _stow(self, data: bytes) -> tuple[int, int]:
        self.pool += data
        return len(self.pool) - len(data), len(self.pool)


def describe_dtype(dtype: np.dtype[Any]) -> Any:
    """NumPy's own descriptions forget alignment, which is part of a kernel's signature."""
    if dtype.subdtype:
        return [describe_dtype(dtype.subdtype[0]), dtype.subdtype[1]]
    if not dtype.fields:
        return dtype.str
    columns = [[name, describe_dtype(entry[0]), entry[1]] for name, entry in dtype.fields.items()]
    return {"columns": columns, "size": dtype.itemsize, "aligned": dtype.isalignedstruct}


def dtype_of(description: Any) -> np.dtype[Any]:
    if isinstance(description, list):
        return np.dtype((dtype_of(description[0]), tuple(description[1])))
    if isinstance(description, dict):
        names, formats, offsets = zip(*description["columns"])
        layout: Any = {"names": names, "formats": [dtype_of(each) for each in formats], "offsets": offsets}
        description = layout | {"itemsize": description["size"], "aligned": bool(description["aligned"])}
    dtype: np.dtype[Any] = np.dtype(description)
    if dtype.hasobject:
        raise ValueError("an array of objects")
    return dtype


def decode(state: Mapping[str, Any], arrays: Mapping[str, Array], classes: Mapping[str, type]) -> Snapshot:
    """A field that the state lacks takes its default, and so does a component that another requires.

    Nothing is dropped: a class or a field that no longer exists takes a migration.
    Raises `Unfit`, or for a malformed state whatever that leads to.
    """
    reader = _Reader(classes, arrays)
    entities = tuple(state["entities"])
    tables = {reader.class_named(name): reader.table(name, columns) for name, columns in state["tables"].items()}
    plain = {
        reader.class_named(name): reader.component(name, [each for each, _ in rows], [value for _, value in rows])
        for name, rows in state["components"].items()
    }
    for name, (holding, column) in state.get("columns", {}).items():
        plain[reader.class_named(name)] = reader.component(name, holding, column)
    named = state["names"]
    made = identities_of([each[1] for each in named], [tuple(each[2:]) for each in named])
    identities = dict(zip(map(itemgetter(0), named), made))
    resources = {frozen[0].cls: frozen for frozen in map(reader.value, state["resources"])}

    holders = [identities, *plain.values(), *(rows["entity"].tolist() for rows in tables.values())]
    known, counts = set(entities), (state["tick"], state["next_entity"], *entities)
    if (
        not all(type(count) is int and 0 <= count < 2**63 for count in counts)
        or max(entities, default=0) >= state["next_entity"]
        or not all(known.issuperset(each) for each in holders)
        or any((np.diff(rows["entity"]) <= 0).any() for rows in tables.values())
        or any(component_options(cls).columnar == (cls in plain) for cls in (*tables, *plain))
    ):
        raise ValueError("the entities and their components do not agree")
    _add_required(tables, plain)
    return Snapshot(state["tick"], state["next_entity"], entities, identities, tables, plain, resources)


def _add_required(tables: dict[type, Array], plain: dict[type, dict[Entity, Any]]) -> None:
    def holders_of(cls: type) -> set[Entity]:
        return set(tables[cls]["entity"].tolist() if cls in tables else plain.get(cls, ()))

    pending = [*tables, *plain]
    for cls in pending:  # grows as requirements are met
        for required in component_options(cls).requires:
            if not (lacking := sorted(holders_of(cls) - holders_of(required))):
                continue
            pending.append(required)
            if component_options(required).columnar:
                added = _rows(required, {"entity": np.array(lacking)})
                rows = np.concatenate([tables.get(required, added[:0]), added], dtype=added.dtype)
                tables[required] = rows[np.argsort(rows["entity"])]
            else:
                plain.setdefault(required, {}).update(dict.fromkeys(lacking, freeze(required())))


def _default(cls: Any, name: str) -> Any:
    if name in getattr(cls, "_field_defaults", ()):
        return cls._field_defaults[name]
    for declared in () if issubclass(cls, tuple) else fields_of(cls):
        if declared.name == name and declared.make_default:
            return declared.make_default()
    raise Unfit(f"it has no {cls.__name__}.{name}, and that field has no default")


def _rows(cls: type, columns: Mapping[str, Array]) -> Array:
    rows = np.zeros(len(columns["entity"]), row_type(cls))
    rows["entity"] = columns["entity"]
    for declared in fields_of(cls):
        name = declared.name
        if name not in columns or declared.options.derived:
            rows[name] = _default(cls, name)
        elif columns[name].shape == rows[name].shape and np.can_cast(columns[name], rows[name].dtype, "same_kind"):
            rows[name] = columns[name]
        else:
            raise Unfit(f"its {cls.__name__}.{name} has another type or size than that field has now")
    return rows


def unfolded(column: Any) -> list[Any]:
    """A column in its first form, which is the one that migrations edit."""
    if type(column) is list:
        return column
    if "parts" in column:
        return _mixed(column, unfolded)
    tag = column["tag"]
    if fields := column.get("fields"):
        return [[tag, dict(zip(fields, row))] for row in zip(*map(unfolded, fields.values()), strict=True)]
    lengths, items = column["lengths"], unfolded(column["items"])
    _check_lengths(tag, lengths, items)
    rows = (list(each[1:]) for each in tagged(tag, lengths, items))
    return [[tag, *(map(list, pairs(row)) if tag == "dict" else row)] for row in rows]


def _mixed(column: Any, read: Callable[[Any], Sequence[Any]]) -> list[Any]:
    parts = dict(enumerate(map(read, column["parts"])))
    if Counter(column["kinds"]) != {kind: len(part) for kind, part in parts.items()}:
        raise ValueError("the parts of a column do not agree")
    return interleaved(parts, column["kinds"])


def _check_lengths(tag: str, lengths: list[int], items: Sequence[Any]) -> None:
    step = 2 if tag == "dict" else 1
    if sum(lengths) != len(items) or not all(
        type(each) is int and each >= 0 and not each % step for each in set(lengths)
    ):
        raise ValueError("the lengths of a column do not agree")


class _Reader:
    def __init__(self, classes: Mapping[str, type], arrays: Mapping[str, Array]) -> None:
        self._classes = classes
        self._arrays = arrays
        self._pool = arrays[POOL].tobytes()
        self._unread = len(self._pool)
        self._records: dict[str, tuple[Tag, tuple[str, ...] | None]] = {}

    def class_named(self, name: str) -> type:
        if name not in self._classes:
            raise Unfit(f"it holds a {name}, which nothing here defines")
        return self._classes[name]

    def _check_known(self, name: str, given: Any, known: Any) -> None:
        if strays := sorted(set(given) - set(known)):
            raise Unfit(f"it holds {self._classes[name].__name__}.{strays[0]}, but there is no such field any more")

    def table(self, name: str, columns: list[str]) -> Array:
        cls = self.class_named(name)
        self._check_known(name, columns, row_type(cls).names)
        return _rows(cls, {column: self._arrays[f"{name}.{column}"] for column in columns})

    def component(self, name: str, entities: list[Entity], column: Any) -> dict[Entity, Any]:
        frozen = self.column(column)
        if set(classes_of(frozen)) - {self.class_named(name)}:
            raise ValueError(f"something else among the {name}")
        return dict(zip(entities, frozen, strict=True))

    def column(self, column: Any) -> Sequence[Any]:
        """Each value takes up room in the file, so a small one cannot unpack to any size."""
        if type(column) is list:
            return column if _AS_IN_JSON.issuperset(map(type, column)) else list(map(self.value, column))
        if "parts" in column:
            return _mixed(column, self.column)
        cls: Any = _COLLECTIONS.get(tag := column["tag"]) or self.class_named(tag)
        if "fields" in column:
            if (names := state_fields(cls)) is None or issubclass(cls, Enum | int):
                raise ValueError(f"a {tag} has no fields")
            self._check_known(tag, column["fields"], names)
            given = {name: self.column(each) for name, each in column["fields"].items()}
            (count,) = set(map(len, given.values()))
            fields = [given[name] if name in given else [freeze(_default(cls, name))] * count for name in names]
            return list(zip(repeat(tag_of(cls)), *fields))
        lengths, items = column["lengths"], self.column(column["items"])
        _check_lengths(tag, lengths, items)
        if tag not in _COLLECTIONS and not (issubclass(cls, Enum | int) and set(lengths) == {1}):
            raise ValueError(f"a {tag} has no items")
        return tagged(tag_of(cls), lengths, items)

    def value(self, value: Any) -> Any:
        if type(value) is dict:
            raise ValueError("a mapping without a tag")
        if type(value) is not list:
            return value
        tag, *contents = value
        if record := self._records.get(tag):
            own_tag, names = record
            if tuple(given := contents[0]) == names:
                return own_tag, *[item if type(item) in _AS_IN_JSON else self.value(item) for item in given.values()]
        if tag in _SEQUENCES:
            return (_SEQUENCES[tag], *map(self.value, contents)) if contents else (_SEQUENCES[tag],)
        if tag == "dict":
            return tag_of(dict), *(self.value(each) for key, item in contents for each in (key, item))
        if tag == "deque":
            return tag_of(deque), *map(self.value, contents)
        if tag == "bytes":
            return self._fetch(*contents)
        if tag == "array":
            return FrozenArray(dtype_of(contents[0]), tuple(contents[1]), self._fetch(*contents[2:]))
        cls: Any = self.class_named(tag)
        if issubclass(cls, Enum | int):
            return tag_of(cls), self.value(contents[0])
        self._records[tag] = tag_of(cls), state_fields(cls)
        return tag_of(cls), *self._fields(tag, cls, contents[0])

    def _fetch(self, start: int, end: int) -> bytes:
        data = self._pool[start:end]
        self._unread -= len(data)
        if self._unread < 0:  # else a small file could unpack to any size
            raise ValueError("arrays overlap")
        return data

    def _fields(self, name: str, cls: Any, given: dict[str, Any]) -> list[Any]:
        if (names := state_fields(cls)) is None:
            if any(key.startswith("__") for key in given):
                raise ValueError("a special attribute")
            return list(chain.from_iterable((key, self.value(item)) for key, item in given.items()))
        if tuple(given) != names:
            self._check_known(name, given, names)
        return [self.value(given[key]) if key in given else freeze(_default(cls, key)) for key in names]
