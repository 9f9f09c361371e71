"""Tables in memory: a list for each column, which `pandas.DataFrame` takes as it is."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from ..trace import plain
from .tables import Row

Columns = dict[str, list[Any]]


def table_in_memory(names: Iterable[str]) -> tuple[Columns, Callable[[Row], None]]:
    """An empty table, and a function that adds a row to it."""
    columns: Columns = {name: [] for name in names}

    def write(row: Row) -> None:
        for name, column in columns.items():
            column.append(plain(row.get(name)))

    return columns, write


def columns_of(rows: Sequence[Row]) -> Columns:
    return {name: [row.get(name) for row in rows] for name in rows[0]}


def rows_of(columns: Mapping[str, Iterable[Any]]) -> list[Row]:
    return [dict(zip(columns, map(plain, row))) for row in zip(*(columns[name] for name in columns), strict=True)]
