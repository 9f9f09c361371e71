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
from ...content.battle.field_archives import numbers_in, reading_for_fields, ties_to
from ...content.io.archives import write_archive
from ...content.io.files import read_text
from ...ecs.atomic_write import replacing
from ...ecs.fields import Array
from ...ecs.schema.nodes import Place, error_at
from ...systems.nn_command.plans import plan_names
from ...systems.nn_command.road_inputs import flat_names
from ...systems.nn_command.situation import input_names
from .solutions import Solutions

KIND, FORMAT = "solutions", 2
"""Format 2 adds the scores of plans. Solutions without them are written as format 1, which earlier releases read."""
_LABELS = ("format", "field", "side")


class _Column(NamedTuple):
    """One of the arrays of `Solutions`."""

    low: float
    high: float
    dtype: type
    parts: list[str] | None = None
    """Its headings in a table, if it has several numbers for each solution."""

    def headings(self, name: str) -> list[str]:
        return [name] if self.parts is None else self.parts

    def shape(self, count: int) -> tuple[int, ...]:
        return (count,) if self.parts is None else (count, len(self.parts))


def _columns(graph: ZoneGraph, version: int) -> dict[str, _Column]:
    """All but the side, in order."""
    reads, plans = (flat_names(graph), plan_names(graph)) if version > 1 else ([], [])
    return {
        "seed": _Column(0, 2**53, np.int64),
        "second": _Column(0, 2**53, np.int64),
        "fitness": _Column(-1e38, 1e38, np.float32),
        "inputs": _Column(0, 1, np.float32, input_names(graph, "full")),
        "coefficients": _Column(0, 1, np.float32, [f"coefficient_road_{road}" for road in graph.road_names]),
        "relevance": _Column(0, 1, np.float32, [f"relevance_road_{road}" for road in graph.road_names]),
        "road_inputs": _Column(0, 1, np.float32, [f"shared_{name}" for name in reads]),
        "scores": _Column(-1e12, 1e12, np.float32, [f"score_{plan}" for plan in plans]),
    }


def _headings(graph: ZoneGraph, version: int) -> list[str]:
    return [*_LABELS, *(each for name, column in _columns(graph, version).items() for each in column.headings(name))]


def _fingerprint(graph: ZoneGraph) -> str:
    return "field-" + hashlib.sha256(json.dumps(graph.outline()).encode()).hexdigest()[:8]


def write_solutions(path: Path, graph: ZoneGraph, solutions: Solutions) -> None:
    """As a table if the name ends in `.csv`, and otherwise as NumPy's `.npz`."""
    version = FORMAT if solutions.scores.shape[1] else 1
    if path.suffix.lower() != ".csv":
        columns, header = _columns(graph, version), {**ties_to([graph]), "input_names": input_names(graph, "full")}
        if version > 1:
            header |= {"road_input_names": flat_names(graph), "plan_names": plan_names(graph)}
        arrays = {
            name: array for name, array in solutions.arrays().items() if name == "side" or columns[name].headings(name)
        }
        write_archive(path, KIND, version, header, arrays)
        return
    with replacing(path) as temporary, temporary.open("w", encoding="utf-8", newline="") as file:
        writer, fingerprint = csv.writer(file), _fingerprint(graph)
        writer.writerow(_headings(graph, version))
        for side, seed, second, fitness, *by_column in zip(*solutions.arrays().values()):
            writer.writerow([version, fingerprint, SIDES[side], seed, second, fitness, *np.concatenate(by_column)])


def read_solutions(path: Path, graph: ZoneGraph) -> Solutions:
    """Raises `ContentError` if the file is damaged, or was made for another field."""
    is_table = path.suffix.lower() == ".csv" and not zipfile.is_zipfile(path)
    solutions = _read_table(path, graph) if is_table else _read_arrays(path, graph)
    for side, name in enumerate(SIDES):
        if not (solutions.side == side).any():
            raise error_at(str(path), f"it has no solutions for {name}")
    return solutions


def _read_arrays(path: Path, graph: ZoneGraph) -> Solutions:
    with reading_for_fields(path, KIND, FORMAT, [graph]) as (header, arrays):
        count = np.size(arrays.get("side", ()))
        found = [numbers_in(arrays, "side", (count,), 0, len(SIDES) - 1, np.int64)]
        for name, column in _columns(graph, header["format"]).items():
            stored = arrays if column.headings(name) else {name: np.zeros((count, 0))}
            found.append(numbers_in(stored, name, column.shape(count), column.low, column.high, column.dtype))
        return Solutions(*found)


def _read_table(path: Path, graph: ZoneGraph) -> Solutions:
    version, fingerprint, columns = 0.0, _fingerprint(graph), _columns(graph, FORMAT)
    sides, found = list[int](), {name: list[float]() for name in columns}
    for place, row in _rows(path):
        if (given := _number(row, "format", place, 0, math.inf)) not in range(1, FORMAT + 1):
            raise error_at(place, f"this has format {row['format']}, and this release reads up to format {FORMAT}")
        if not version:
            version, columns = given, _columns(graph, int(given))
        if given != version:
            raise error_at(place, f"this has format {row['format']}, and the rows above have format {version:g}")
        if row["field"] != fingerprint:
            raise error_at(place, "this solution was made for a field with other zones or roads")
        if row["side"].lower() not in SIDES:
            raise error_at(place, f"the side must be blue or red, not '{row['side']}'")
        sides.append(SIDES.index(row["side"].lower()))
        for name, column in columns.items():
            found[name] += (_number(row, heading, place, column.low, column.high) for heading in column.headings(name))
    arrays: Iterator[Array] = (
        np.array(found[name]).astype(column.dtype).reshape(column.shape(len(sides))) for name, column in columns.items()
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
