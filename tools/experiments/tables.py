"""Rows on their way to a file: CSV or JSON Lines, by its suffix."""

import csv
import json
import math
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import zip_longest
from pathlib import Path
from typing import Any

from ...content.io.files import read_text
from ...ecs.atomic_write import replacing
from ...ecs.schema.nodes import Place, error_at
from ..outputs import check_writable
from ..trace import plain

Row = dict[str, Any]
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
_DECIMAL_COMMA = re.compile(r"-?[0-9]+,[0-9]+([eE][-+]?[0-9]+)?")
_THOUSANDS = re.compile(r"-?[1-9][0-9]{0,2},[0-9]{3}")


def check_table_path(path: Path) -> None:
    if path.suffix.lower() not in (".csv", ".jsonl"):
        raise error_at(str(path), "a table's name ends in .csv or .jsonl")
    check_writable(path)


def companion(path: Path, table: str) -> Path:
    """`study.csv` has `study.ents.csv` beside it."""
    return path.with_name(f"{path.stem}.{table}{path.suffix}")


def cell(value: Any) -> Any:
    """A value for CSV. Text that a spreadsheet would take for a formula gets a leading apostrophe."""
    if isinstance(value, bool | list | dict):
        return json.dumps(value, ensure_ascii=False)
    return f"'{value}" if isinstance(value, str) and value.lstrip(" ").startswith(_FORMULA_STARTS) else value


@contextmanager
def table_file(path: Path, columns: Sequence[str]) -> Iterator[Callable[[Mapping[str, Any]], object]]:
    """A function that writes a row. The file gets its name only when the block succeeds."""
    with (
        replacing(path) as temporary,
        temporary.open("w", encoding="utf-8", errors="backslashreplace", newline="") as file,
    ):
        writer = csv.writer(file)

        def write_csv(row: Mapping[str, Any]) -> None:
            writer.writerow([cell(plain(row.get(column))) for column in columns])

        def write_json(row: Mapping[str, Any]) -> None:
            file.write(json.dumps({column: plain(row.get(column)) for column in columns}, ensure_ascii=False) + "\n")

        is_csv = path.suffix.lower() == ".csv"
        if is_csv:
            writer.writerow(map(cell, columns))
        yield write_csv if is_csv else write_json


def read_table(path: Path) -> list[Row]:
    """The rows of a file that `table_file` wrote. A number that is not finite is no value."""
    lines = [f"{line}\n" for line in read_text(path).split("\n")]
    number = 0
    try:
        if path.suffix.lower() != ".jsonl":
            delimiter = max(",;\t", key=lines[0].count)  # a spreadsheet may have saved it again
            records = csv.reader(lines[lines[0].startswith("sep=") :], delimiter=delimiter, skipinitialspace=True)
            header, *body = [each for each in records if "".join(each).strip()] or [[]]
            columns = [str(_from_cell(name.strip())) for name in header]
            rows = [dict(zip_longest(columns, map(_from_cell, each[: len(columns)]))) for each in body]
            for column in columns:
                _read_decimal_commas(rows, column, delimiter)
            return rows
        rows = []
        for number, line in enumerate(lines, 1):  # noqa: B007
            rows += [plain(dict(json.loads(line)))] if line.strip() else []
        return rows
    except (csv.Error, ValueError, TypeError, RecursionError) as error:
        raise error_at(Place(str(path), number, 1), f"this is not a table: {error}") from None


def _read_decimal_commas(rows: list[Row], column: str, delimiter: str) -> None:
    """In a column of numbers, `13,25` is 13.25. Where `1,250` could as well be 1250, it stays text."""
    values = [row[column] for row in rows]
    texts = [value for value in values if isinstance(value, str)]
    if not all(map(_DECIMAL_COMMA.fullmatch, texts)):
        return
    may_be_thousands = all(map(_THOUSANDS.fullmatch, texts))
    if may_be_thousands and (delimiter != ";" or any(isinstance(value, float) for value in values)):
        return
    for row, value in zip(rows, values):
        if isinstance(value, str):
            row[column] = _from_cell(value.replace(",", "."))


def _from_cell(text: str) -> Any:
    if text.startswith("'") and cell(text[1:]) == text:
        return text[1:]
    try:
        value = json.loads(text.lower() if text.lower() in ("true", "false") else text)
    except ValueError:
        return text or None
    return value if isinstance(value, int | float) and math.isfinite(value) else text
