"""A snapshot as JSON and arrays, and back. Classes and fields go by name.

In the JSON, a value is itself if it is a number, text, a truth value or null. Anything else is a list of a tag
and its contents: `["tuple", 1, 2]`, `["type Goal", {"tiles": ...}]`. A columnar component is an array a field.
"""

from collections import deque
from collections.abc import Callable, Mapping
from enum import Enum
from itertools import chain
from typing import Any

import numpy as np

from ..definitions import component_options
from ..fields import Array, Entity, fields_of
from ..identity import Identity
from ..tables import row_type
from .freezing import SEQUENCES, FrozenArray, Tag, freeze, pairs, state_fields, tag_of
from .snapshots import Snapshot

_SEQUENCES = {cls.__name__: tag_of(cls) for cls in SEQUENCES}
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

    def _writer_of(self, cls: Any) -> Callable[[list[Any]], list[Any]]:
        if cls is dict:
            return lambda contents: ["dict", *map(list, pairs(contents))] if contents else ["dict"]
        name = cls.__name__ if cls in SEQUENCES or cls is deque else self.name_of(cls)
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
        reader.class_named(name): {entity: reader.instance(name, value) for entity, value in values}
        for name, values in state["components"].items()
    }
    identities = {entity: Identity(name, tuple(lineage)) for entity, name, *lineage in state["names"]}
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

    def instance(self, name: str, value: Any) -> Any:
        if value[0] != name:
            raise ValueError(f"a {value[0]} among the {name}")
        return self.value(value)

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
