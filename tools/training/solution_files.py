"""Files of solutions: a table for spreadsheets, or an archive for NumPy."""

import csv
import hashlib
import io
import json
import math
import zipfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ...components.battle.state import SIDES
from ...components.battle.zones import ZoneGraph
from ...content.battle.field_archives import numbers_in, reading_for_field
from ...content.io.archives import write_archive
from ...content.io.files import read_text
from ...ecs.atomic_write import replacing
from ...ecs.fields import Array
from ...ecs.schema.nodes import Place, error_at
from ...systems.nn_command.situation import input_names
from .solutions import Solutions

KIND, FORMAT = "solutions", 1
_LABELS = ("format", "field", "side")


class _Column(NamedTuple):
    """One of the arrays of `Solutions`."""

    low: float
    high: float
    dtype: type
    parts: list[str] | None = None
    """Its headings in a table, if it has several numbers for each solution."""


def _columns(graph: ZoneGraph) -> dict[str, _Column]:
    """All but the side, in order."""
    return {
        "seed": _Column(0, 2**53, np.int64),
        "second": _Column(0, 2**53, np.int64),
        "fitness": _Column(-1e38, 1e38, np.float32),
        "inputs": _Column(0, 1, np.float32, input_names(graph, "full")),
        "coefficients": _Column(0, 1, np.float32, [f"coefficient_road_{road}" for road in graph.road_names]),
        "relevance": _Column(0, 1, np.float32, [f"relevance_road_{road}" for road in graph.road_names]),
    }


def _headings(graph: ZoneGraph) -> list[str]:
    return [*_LABELS, *(heading for name, column in _columns(graph).items() for heading in column.parts or [name])]


def _fingerprint(graph: ZoneGraph) -> str:
    return "field-" + hashlib.sha256(json.dumps(graph.outline()).encode()).hexdigest()[:8]


def write_solutions(path: Path, graph: ZoneGraph, solutions: Solutions) -> None:
    """As a table if the name ends in `.csv`, and otherwise as NumPy's `.npz`."""
    if path.suffix.lower() != ".csv":
        header = {"field": graph.outline(), "input_names": input_names(graph, "full")}
        write_archive(path, KIND, FORMAT, header, solutions.arrays())
        return
    with replacing(path) as temporary, temporary.open("w", encoding="utf-8", newline="") as file:
        writer, fingerprint = csv.writer(file), _fingerprint(graph)
        writer.writerow(_headings(graph))
        for side, seed, second, fitness, *by_column in zip(*solutions.arrays().values()):
            writer.writerow([FORMAT, fingerprint, SIDES[side], seed, second, fitness, *np.concatenate(by_column)])


def read_solutions(path: Path, graph: ZoneGraph) -> Solutions:
    """Raises `ContentError` if the file is damaged, or was made for another field."""
    is_table = path.suffix.lower() == ".csv" and not zipfile.is_zipfile(path)
    solutions = _read_table(path, graph) if is_table else _read_arrays(path, graph)
    for side, name in enumerate(SIDES):
        if not (solutions.side == side).any():
            raise error_at(str(path), f"it has no solutions for {name}")
    return solutions


def _read_arrays(path: Path, graph: ZoneGraph) -> Solutions:
    with reading_for_field(path, KIND, FORMAT, graph) as (_, arrays):
        count = np.size(arrays.get("side", ()))
        found = [numbers_in(arrays, "side", (count,), 0, len(SIDES) - 1, np.int64)]
        for name, (low, high, dtype, parts) in _columns(graph).items():
            found.append(numbers_in(arrays, name, (count, len(parts)) if parts else (count,), low, high, dtype))
        return Solutions(*found)


def _read_table(path: Path, graph: ZoneGraph) -> Solutions:
    columns, fingerprint = _columns(graph), _fingerprint(graph)
    sides, found = list[int](), {name: list[float]() for name in columns}
    for place, row in _rows(path):
        if _number(row, "format", place, 0, math.inf) != FORMAT:
            raise error_at(place, f"this has format {row['format']}, and this release reads format {FORMAT}")
        if row["field"] != fingerprint:
            raise error_at(place, "this solution was made for a field with other zones or roads")
        if row["side"].lower() not in SIDES:
            raise error_at(place, f"the side must be blue or red, not '{row['side']}'")
        sides.append(SIDES.index(row["side"].lower()))
        for name, (low, high, _, parts) in columns.items():
            found[name] += (_number(row, heading, place, low, high) for heading in parts or [name])
    arrays: Iterator[Array] = (
        np.array(found[name]).astype(dtype).reshape((-1, len(parts)) if parts else -1)
        for name, (_, _, dtype, parts) in columns.items()
    )
    return Solutions(np.array(sides, np.int64), *arrays)


def _rows(path: Path) -> Iterator[tuple[Place, dict[str, str]]]:
    """Each row below the headings, by heading. A title above them and empty rows are passed over."""
    text = read_text(path)
    reader = csv.reader(io.StringIO(text), delimiter=max(",;\t|", key=_heading_line(text).count))
    headings: list[str] = []
    try:
        for cells in ([cell.strip() for cell in row] for row in reader):
            place = Place(str(path), reader.line_num, 1)
            if not headings:
                headings = cells if set(_LABELS) <= set(cells) else []
                if twice := _repeated(headings):
                    raise error_at(place, f"there are two columns called {twice}")
            elif any(cells[len(headings) :]):
                raise error_at(place, f"this row has {len(cells)} cells, and there are {len(headings)} headings")
            elif any(cells) and cells != headings:
                yield place, dict.fromkeys(_LABELS, "") | dict(zip(headings, cells))
    except csv.Error as error:
        raise error_at(Place(str(path), reader.line_num, 1), f"this is not a table: {error}") from None
    if not headings:
        raise error_at(str(path), f"not a table of solutions, which has the columns {', '.join(_LABELS)} and more")


def _heading_line(text: str) -> str:
    return next((line for line in io.StringIO(text) if "coefficient_road_" in line), "")


def _repeated(headings: list[str]) -> str | None:
    return next((heading for heading, count in Counter(headings).items() if heading and count > 1), None)


def _number(row: dict[str, str], heading: str, place: Place, low: float, high: float) -> float:
    if heading not in row:
        raise error_at(place, f"the column {heading} is missing")
    try:
        number = float(row[heading].replace(",", "."))
    except ValueError:
        raise error_at(place, f"expected a number in the column {heading}, found '{row[heading]}'") from None
    if not low <= number <= high:
        raise error_at(place, f"{heading} must be from {low:g} to {high:g}, not {row[heading]}")
    return number
