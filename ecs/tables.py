"""Columnar components: one record array each, with rows in entity order, and handles to single rows."""

import struct
from bisect import bisect_left
from collections.abc import Callable, Sequence
from enum import IntEnum
from functools import cache
from itertools import repeat
from typing import Any

import numpy as np

from .definitions import component_options, is_ours
from .fields import Array, Entity, Field, fields_of, values_getter

_COLUMN_TYPES = {bool: np.bool_, int: np.int64, float: np.float64}
_STRUCT_CODES = {np.dtype(code): code for code in "?bBhHiIqQfd"}
_FEW_GAPS = 64
_SHARE_CLOSED_AT_ONCE = 16
"""When more than one row in so many goes, closing the gaps costs less than marking them."""
_new = object.__new__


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


@cache
def _packer(dtype: np.dtype[np.void]) -> Callable[..., None] | None:
    """Writes a record of plain numbers in a third of NumPy's time."""
    codes, end = "=", 0
    for column, offset, *_ in (dtype.fields or {}).values():
        if (code := _STRUCT_CODES.get(column)) is None:
            return None
        codes, end = f"{codes}{offset - end}x{code}", offset + column.itemsize
    return struct.Struct(codes).pack_into


class Packed:
    """A value that many rows are going to get, such as a prototype's, with its bytes."""

    __slots__ = ("row", "value")

    def __init__(self, value: object) -> None:
        self.value, self.row = value, rows_like(value, 1).tobytes()


class Table:
    """The rows of one columnar component. A dropped row is only marked, until all the rows are asked for."""

    def __init__(self, cls: type) -> None:
        self.cls = cls
        self.version = 0  # rises whenever rows come, go or move
        self.epoch = 0  # rises when handles must look for their rows again
        self.dependants: dict[tuple[int, object], dict[Any, Array]] = {}  # cached rows, to be dropped when they do
        self._count = 0  # with the dropped rows
        self._dropped: set[Entity] = set()
        self._rows: Array | None = None
        self._dtype = row_type(cls)
        self._size, self._pack = self._dtype.itemsize, _packer(self._dtype)
        self._names = [declared.name for declared in fields_of(cls)]
        self._values_of = values_getter(self._names)
        self._derived = [(f.name, f.make_default) for f in fields_of(cls) if f.options.derived]
        self._bounded = _bounded_fields(cls)
        self._handle_class = _handle_class(cls)
        self._allocate(16)

    def _allocate(self, capacity: int) -> None:
        # Rows are moved as bytes: NumPy copies records field by field, which is far slower.
        self._bytes = np.zeros((capacity, self._dtype.itemsize), np.uint8)
        self._memory = self._bytes.reshape(-1).data
        self._records = self._bytes.view(self._dtype)[:, 0]
        self._entity_cells = self._records["entity"].data
        self.columns = {name: self._records[name] for name in self._names}
        # A memoryview gets or sets one number in a third of NumPy's time.
        self.cells: list[Any] = [_cells(column) for column in self.columns.values()]

    def _reserve(self, rows: int) -> None:
        if rows > len(self._bytes):
            old = self._bytes[: self._count]
            self._allocate(max(rows, 2 * len(self._bytes)))
            self._bytes[: len(old)] = old

    def _rows_moved(self) -> None:
        self.version += 1
        self._rows = None
        while self.dependants:
            (_, key), cached = self.dependants.popitem()
            cached.pop(key, None)

    def __len__(self) -> int:
        return self._count - len(self._dropped)

    @property
    def rows(self) -> Array:
        if self._rows is None:
            self._close_gaps()
            self._rows = self._records[: self._count]
        return self._rows

    def _close_gaps(self) -> None:
        if not self._dropped:
            return
        if len(self._dropped) > _FEW_GAPS:
            self._keep(self._are_kept())
            return
        count, size = self._count, self._size
        gaps = sorted(bisect_left(self._entity_cells, entity, 0, count) for entity in self._dropped)
        for closed, (gap, end) in enumerate(zip(gaps, [*gaps[1:], count])):
            start = (gap - closed) * size
            self._memory[start : start + (end - gap - 1) * size] = self._memory[(gap + 1) * size : end * size]
        self._shrink_to(len(self))

    def _keep(self, are_kept: Array) -> None:
        kept = self._bytes[: self._count].compress(are_kept, axis=0)
        self._bytes[: len(kept)] = kept
        self._shrink_to(len(kept))

    def _shrink_to(self, count: int) -> None:
        self._count = count
        self._dropped.clear()
        self.version += 1
        self.epoch += 1

    def _are_kept(self) -> Array:
        are_kept = np.ones(self._count, np.bool_)
        if self._dropped:
            dropped = np.sort(np.fromiter(self._dropped, np.int32, len(self._dropped)))
            are_kept[self._records["entity"][: self._count].searchsorted(dropped)] = False
        return are_kept

    def peek(self, *names: str) -> list[Array]:
        """Columns of `rows`, only for reading. The gaps stay, so no handle has to look for its row again."""
        kept = self._are_kept() if self._dropped else slice(None)
        return [self._records[name][: self._count][kept] for name in names]

    def row_of(self, entity: Entity) -> int:
        """An index into `columns` and `cells`, but into `rows` only if that has been fetched since the last change."""
        row = bisect_left(self._entity_cells, entity, 0, self._count)
        if row == self._count or self._entity_cells[row] != entity or entity in self._dropped:
            raise LookupError(f"entity {entity} no longer has a {self.cls.__name__}")
        return row

    def put(self, entity: Entity, value: Any, *, is_new: bool = False) -> Any:
        """For an entity that has no row. One that `is_new` comes after all others. Returns a handle to the row."""
        if self._count == len(self._entity_cells):
            self._reserve(self._count + 1)
        if is_new:
            row, self._count = self._count, self._count + 1
        else:
            row = self._open_row(entity)
        self._rows_moved()
        start = row * self._size
        try:
            if type(value) is Packed:
                self._memory[start : start + self._size], self._entity_cells[row] = value.row, entity
            else:
                for declared in self._bounded:
                    _check_bounds(self.cls, declared, getattr(value, declared.name))
                try:
                    self._pack(self._memory, start, entity, *self._values_of(value))  # type: ignore[misc]
                except (struct.error, TypeError, OverflowError):  # NumPy converts more, and has the better messages
                    self._records[row] = (entity, *self._values_of(value))
        except Exception:
            self._entity_cells[row] = entity
            self._dropped.add(entity)
            raise
        handle: Any = _new(self._handle_class)
        handle._table, handle._entity, handle._row, handle._epoch = self, entity, row, self.epoch
        return handle

    def _open_row(self, entity: Entity) -> int:
        count, size = self._count, self._size
        row = bisect_left(self._entity_cells, entity, 0, count)
        if row < count and self._entity_cells[row] == entity:
            self._dropped.discard(entity)
            return row
        if row < count:
            self._memory[(row + 1) * size : (count + 1) * size] = self._memory[row * size : count * size]
            self.epoch += 1
        self._count += 1
        return row

    def extend(self, first: Entity, rows: Array) -> Callable[[int], Any]:
        """Add rows for new entities, which follow each other. Returns what makes the handle of each, by its index."""
        start, end = self._count, self._count + len(rows)
        self._reserve(end)
        self._bytes[start:end] = rows.view(np.uint8).reshape(len(rows), -1)
        self._records["entity"][start:end] = np.arange(first, first + len(rows))
        self._count, epoch = end, self.epoch
        self._rows_moved()

        def handle_at(index: int) -> Any:
            handle: Any = _new(self._handle_class)
            handle._table, handle._entity, handle._row, handle._epoch = self, first + index, start + index, epoch
            return handle

        return handle_at

    def drop(self, handle: Any) -> None:
        handle._epoch = -1
        self._dropped.add(handle._entity)
        self._rows_moved()
        if 2 * len(self._dropped) > self._count + _FEW_GAPS:  # nobody may ever ask for its rows
            self._close_gaps()

    def drop_many(self, entities: Array) -> None:
        """They are in order."""
        self._rows_moved()
        if _SHARE_CLOSED_AT_ONCE * (len(entities) + len(self._dropped)) > self._count:
            are_kept = self._are_kept()
            are_kept[self._records["entity"][: self._count].searchsorted(entities)] = False
            self._keep(are_kept)
        else:
            self._dropped.update(entities.tolist())
            self.epoch += 1

    def copy_rows(self) -> Array:
        """The rows as they are now, with derived fields at their defaults."""
        rows: Array = self._bytes[: len(self.rows)].copy().view(self._dtype)[:, 0]
        for name, make_default in self._derived:
            rows[name] = make_default() if make_default else 0
        return rows

    def load_rows(self, rows: Array, *, same_entities: bool) -> None:
        if not same_entities:
            self._reserve(len(rows))
            self._count, self._dropped, self.epoch = len(rows), set(), self.epoch + 1
            self._rows_moved()
        self._close_gaps()
        self._bytes[: len(rows)] = np.ascontiguousarray(rows).view(np.uint8).reshape(-1, self._dtype.itemsize)

    def handles(
        self,
        entities: Sequence[Entity],
    ) -> list[Any]:
        """For the entities of all the rows."""
        made: list[Any] = list(map(_new, repeat(self._handle_class, len(entities))))
        epoch = self.epoch
        for row, (handle, entity) in enumerate(zip(made, entities)):
            handle._table, handle._entity, handle._row, handle._epoch = self, entity, row, epoch
        return made


def rows_like(value: object, count: int) -> Array:
    """So many rows of a columnar component, each with the fields of this one."""
    cls: type = type(value)
    row = np.zeros(1, row_type(cls))
    row[0] = (0, *(getattr(value, declared.name) for declared in fields_of(cls)))
    return np.frombuffer(bytearray(row.tobytes()) * count, row.dtype)


def cells_at(handle: Any) -> tuple[list[Any], int]:
    """The columns in the order of the fields, and the handle's row. Writes through them are not checked."""
    table = handle._table
    return table.cells, handle._row if handle._epoch == table.epoch else _row(handle)


def records_at(handle: Any) -> tuple[Array, int]:
    """For a kernel to work on one row, without the cost of closing the table's gaps."""
    table = handle._table
    return table._records, handle._row if handle._epoch == table.epoch else _row(handle)


def _row(handle: Any) -> int:
    table = handle._table
    handle._row, handle._epoch = table.row_of(handle._entity), table.epoch
    return handle._row  # type: ignore[no-any-return]


def _column_property(cls: type, declared: Field, index: int) -> property:
    name, members = declared.name, {int(each): each for each in declared.type} if _is_enum(declared) else {}

    def get_number(handle: Any) -> Any:
        table = handle._table
        return table.cells[index][handle._row if handle._epoch == table.epoch else _row(handle)]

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
        row = handle._row if handle._epoch == table.epoch else _row(handle)
        try:
            table.cells[index][row] = value
        except (TypeError, ValueError):  # NumPy converts more, and has the better messages
            table.columns[name][row] = value

    def set_within_bounds(handle: Any, value: Any) -> None:
        _check_bounds(cls, declared, value)
        set_value(handle, value)

    def refuse(handle: Any, value: Any) -> None:
        raise AttributeError(f"{cls.__name__}.{name} is read-only; change it through world.apply")

    for function in (get_number, set_value):  # Python tunes code to the types that it meets, so each has its own
        function.__code__ = function.__code__.replace()
    getter = get_array if declared.options.shape else get_member if _is_enum(declared) else get_number
    setter = set_within_bounds if declared in _bounded_fields(cls) else set_value
    return property(getter, refuse if component_options(cls).read_only or declared.options.read_only else setter)


@cache
def _handle_class(cls: type) -> type:
    members: dict[str, Any] = {
        each.name: _column_property(cls, each, index) for index, each in enumerate(fields_of(cls))
    }
    members["__slots__"] = ("_table", "_entity", "_row", "_epoch")
    members["__qualname__"] = cls.__qualname__
    return type(cls.__name__, (cls,), members)
