"""Columnar components: one record array each, with rows in entity order, and handles to single rows."""

from bisect import bisect_left
from enum import IntEnum
from functools import cache
from typing import Any

import numpy as np

from .definitions import component_options, is_ours
from .fields import Array, Entity, Field, fields_of

_COLUMN_TYPES = {bool: np.bool_, int: np.int64, float: np.float64}


def _is_enum(declared: Field) -> bool:
    return isinstance(declared.type, type) and issubclass(declared.type, IntEnum)


@cache
def row_type(cls: type) -> np.dtype[np.void]:
    """The record type of a columnar component: `entity`, then its fields."""
    columns: list[tuple[Any, ...]] = [("entity", np.int32)]
    for declared in fields_of(cls):
        dtype = declared.options.dtype or (np.int8 if _is_enum(declared) else _COLUMN_TYPES.get(declared.type))
        if dtype is None or declared.name == "entity":
            raise TypeError(
                f"{cls.__name__}.{declared.name}: a column holds a bool, an int, a float, an IntEnum or an "
                "array with a dtype and a shape, and is not named 'entity'"
            )
        columns.append((declared.name, dtype, declared.options.shape))
    return np.dtype(columns, align=True)


@cache
def _bounded_fields(cls: type) -> list[Field]:
    """Our kernels rely on the bounds of our columns. Those of a plugin's only hold for content."""
    fields = fields_of(cls) if is_ours(cls) else ()
    return [each for each in fields if each.options.min is not None or each.options.max is not None]


def _check_bounds(cls: type, declared: Field, value: Any) -> None:
    low, high = declared.options.min, declared.options.max
    if not ((low is None or value >= low) and (high is None or value <= high)):
        bounds = f"at least {low}" if high is None else f"from {low} to {high}"
        raise ValueError(f"{cls.__name__}.{declared.name} must be {bounds}, not {value}")


def _cells(column: Array) -> Any:
    return column.data if column.ndim == 1 and column.dtype.char in "?bBhHiIlLqQfd" else column


class Table:
    """The rows of one columnar component."""

    def __init__(self, cls: type) -> None:
        self.cls = cls
        self.entities: list[Entity] = []
        self.version = 0  # rises whenever rows move
        self.dependants: dict[tuple[int, object], dict[Any, Array]] = {}  # cached rows, to be dropped when they do
        self._dtype = row_type(cls)
        self._names = [declared.name for declared in fields_of(cls)]
        self._derived = [(f.name, f.make_default) for f in fields_of(cls) if f.options.derived]
        self._bounded = _bounded_fields(cls)
        self._allocate(16)
        self.rows: Array = self._records[:0]

    def _allocate(self, capacity: int) -> None:
        # Rows are moved as bytes: NumPy copies records field by field, which is far slower.
        self._bytes = np.zeros((capacity, self._dtype.itemsize), np.uint8)
        self._records = self._bytes.view(self._dtype)[:, 0]
        self.columns = {name: self._records[name] for name in self._names}
        # A memoryview gets or sets one number in a third of NumPy's time.
        self.cells: list[Any] = [_cells(column) for column in self.columns.values()]

    def _rows_moved(self) -> None:
        self.version += 1
        self.rows = self._records[: len(self.entities)]
        while self.dependants:
            (_, key), cached = self.dependants.popitem()
            cached.pop(key, None)

    def row_of(self, entity: Entity) -> int:
        row = bisect_left(self.entities, entity)
        if row == len(self.entities) or self.entities[row] != entity:
            raise LookupError(f"entity {entity} no longer has a {self.cls.__name__}")
        return row

    def put(self, entity: Entity, value: object) -> None:
        record = (entity, *[getattr(value, name) for name in self._names])
        for declared in self._bounded:
            _check_bounds(self.cls, declared, getattr(value, declared.name))
        count = len(self.entities)
        row = bisect_left(self.entities, entity)
        if row == count or self.entities[row] != entity:
            if count == len(self._bytes):
                old = self._bytes
                self._allocate(2 * count)
                self._bytes[:count] = old
            if row < count:
                self._bytes[row + 1 : count + 1] = self._bytes[row:count]
            self.entities.insert(row, entity)
            self._rows_moved()
        self._records[row] = record

    def drop(self, entity: Entity) -> None:
        row, count = self.row_of(entity), len(self.entities)
        self._bytes[row : count - 1] = self._bytes[row + 1 : count]
        del self.entities[row]
        self._rows_moved()

    def copy_rows(self) -> Array:
        """The rows as they are now, with derived fields at their defaults."""
        rows: Array = self._bytes[: len(self.entities)].copy().view(self._dtype)[:, 0]
        for name, make_default in self._derived:
            rows[name] = make_default() if make_default else 0
        return rows

    def load_rows(self, rows: Array, *, same_entities: bool) -> None:
        if not same_entities:
            if len(rows) > len(self._bytes):
                self._allocate(len(rows))
            self.entities = rows["entity"].tolist()
            self._rows_moved()
        self._bytes[: len(rows)] = np.ascontiguousarray(rows).view(np.uint8).reshape(-1, self._dtype.itemsize)

    def handle(self, entity: Entity) -> Any:
        handle: Any = object.__new__(_handle_class(self.cls))
        handle._table, handle._entity, handle._version = self, entity, -1
        return handle


def _row(handle: Any) -> int:
    table = handle._table
    handle._row, handle._version = table.row_of(handle._entity), table.version
    return handle._row  # type: ignore[no-any-return]


def _column_property(cls: type, declared: Field, index: int) -> property:
    name, members = declared.name, {int(each): each for each in declared.type} if _is_enum(declared) else {}

    def get_number(handle: Any) -> Any:
        table = handle._table
        return table.cells[index][handle._row if handle._version == table.version else _row(handle)]

    def get_member(handle: Any) -> Any:
        number = get_number(handle)
        return members[number] if number in members else declared.type(number)

    def get_array(handle: Any) -> Any:
        # A view would lose writes in silence once the table has grown.
        values = handle._table.columns[name][_row(handle)].copy()
        values.flags.writeable = False
        return values

    def set_value(handle: Any, value: Any) -> None:
        table = handle._table
        row = handle._row if handle._version == table.version else _row(handle)
        try:
            table.cells[index][row] = value
        except (TypeError, ValueError):  # NumPy converts more, and has the better messages
            table.columns[name][row] = value

    def set_within_bounds(handle: Any, value: Any) -> None:
        _check_bounds(cls, declared, value)
        set_value(handle, value)

    def refuse(handle: Any, value: Any) -> None:
        raise AttributeError(f"{cls.__name__}.{name} is read-only; change it through world.apply")

    getter = get_array if declared.options.shape else get_member if _is_enum(declared) else get_number
    setter = set_within_bounds if declared in _bounded_fields(cls) else set_value
    return property(getter, refuse if component_options(cls).read_only or declared.options.read_only else setter)


@cache
def _handle_class(cls: type) -> type:
    members: dict[str, Any] = {
        each.name: _column_property(cls, each, index) for index, each in enumerate(fields_of(cls))
    }
    members["__slots__"] = ("_table", "_entity", "_row", "_version")
    members["__qualname__"] = cls.__qualname__
    return type(cls.__name__, (cls,), members)
