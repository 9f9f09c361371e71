"""Situations with the coefficients that the genetic algorithm found for them, and their files."""

import csv
import hashlib
import io
import json
import zipfile
from collections.abc import Sequence
from dataclasses import dataclass, fields
from pathlib import Path

import numpy as np

from ...components.battle import SIDES
from ...components.zones import ZoneGraph
from ...content.archives import check_field, read_archive, write_archive
from ...content.files import read_text
from ...ecs import kernel
from ...ecs.atomic import replacing
from ...ecs.fields import Array
from ...ecs.source import Place, error_at
from ...systems.nn_command.situation import input_names

KIND, FORMAT = "solutions", 1
_LEADING = ("format", "field", "side", "seed", "second", "fitness")


@dataclass(frozen=True, slots=True)
class Solutions:
    """Arrays with a row for each solution."""

    side: Array
    seed: Array
    """Of the match that it comes from."""
    second: Array
    fitness: Array
    inputs: Array
    """All that a network can read. The thesis's come first."""
    coefficients: Array
    relevance: Array

    def __len__(self) -> int:
        return len(self.side)

    def arrays(self) -> dict[str, Array]:
        return {each.name: getattr(self, each.name) for each in fields(self)}

    def take(self, rows: Array | slice) -> "Solutions":
        return Solutions(*(array[rows] for array in self.arrays().values()))

    def of_side(self, side: int, most: int | None = None) -> "Solutions":
        return self.take(np.flatnonzero(self.side == side)[:most])

    @staticmethod
    def joined(parts: Sequence["Solutions"]) -> "Solutions":
        return Solutions(*map(np.concatenate, zip(*(part.arrays().values() for part in parts))))

    def distinct(self, inputs: int, similar: float) -> "Solutions":
        """Without each one whose first `inputs` are all within `similar` of an earlier kept one's."""
        kept = np.zeros(len(self), np.int64)
        return self.take(kept[: _find_distinct(np.ascontiguousarray(self.inputs[:, :inputs]), similar, kept)])


@kernel(allocates=False)
def _find_distinct(inputs: Array, similar: float, kept: Array) -> int:
    count = 0
    for row in range(len(inputs)):
        is_new = True
        for earlier in range(count):
            column = 0
            while column < inputs.shape[1] and abs(inputs[row, column] - inputs[kept[earlier], column]) <= similar:
                column += 1
            is_new &= column < inputs.shape[1]
        kept[count] = row
        count += is_new
    return count


def _columns(graph: ZoneGraph) -> list[str]:
    by_road = [f"{what}_road_{road}" for what in ("coefficient", "relevance") for road in graph.road_names]
    return [*_LEADING, *input_names(graph, "full"), *by_road]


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
        writer.writerow(_columns(graph))
        for side, seed, second, fitness, *by_column in zip(*solutions.arrays().values()):
            writer.writerow([FORMAT, fingerprint, SIDES[side], seed, second, fitness, *np.concatenate(by_column)])


def read_solutions(path: Path, graph: ZoneGraph) -> Solutions:
    """Raises `ContentError` if the file is damaged, or was made for another field."""
    solutions = _read_table(path, graph) if path.suffix.lower() == ".csv" and not zipfile.is_zipfile(path) else None
    if solutions is None:
        header, arrays = read_archive(path, KIND, FORMAT)
        check_field(header, graph, path)
        widths = {
            "inputs": len(input_names(graph, "full")),
            **dict.fromkeys(("coefficients", "relevance"), len(graph.roads)),
        }
        count = arrays["side"].size if "side" in arrays else 0
        for name in (each.name for each in fields(Solutions)):
            shape = (count, widths[name]) if name in widths else (count,)
            if name not in arrays or arrays[name].shape != shape or arrays[name].dtype.kind not in "iuf":
                raise error_at(str(path), f"damaged: '{name}' should be numbers in the shape {shape}")
        solutions = Solutions(*(arrays[each.name] for each in fields(Solutions)))
    for name in ("inputs", "coefficients", "relevance"):
        values = solutions.arrays()[name]
        if len(strays := np.argwhere(~((values >= 0) & (values <= 1)))):
            raise error_at(str(path), f"solution {strays[0][0] + 1}: {name} must be from 0 to 1")
    for side, name in enumerate(SIDES):
        if not (solutions.side == side).any():
            raise error_at(str(path), f"it has no solutions for {name}")
    return solutions


def _read_table(path: Path, graph: ZoneGraph) -> Solutions:
    text = read_text(path)
    heading = text.partition("\n")[0]
    reader = csv.DictReader(io.StringIO(text), delimiter=max(",;\t", key=heading.count))
    columns, fingerprint, rows = _columns(graph), _fingerprint(graph), []
    if not set(_LEADING) <= set(reader.fieldnames or ()):
        raise error_at(str(path), f"not a table of solutions, which has the columns {', '.join(_LEADING)}")
    for row in reader:
        place = Place(str(path), reader.line_num, 1)
        if not any(row.values()):
            continue
        if row["format"] != str(FORMAT):
            raise error_at(place, f"this has format {row['format']}, and this release reads format {FORMAT}")
        if row["field"] != fingerprint:
            raise error_at(place, "this solution was made for a field with other zones or roads")
        if row["side"] not in SIDES:
            raise error_at(place, f"the side must be blue or red, not '{row['side']}'")
        rows.append([SIDES.index(row["side"]), *(_number(row, column, place) for column in columns[3:])])
    table = np.array(rows, float).reshape(-1, len(columns) - 2)
    side, seed, second = table[:, :3].T.astype(np.int64)
    roads = len(graph.roads)
    fitness, inputs, coefficients, relevance = np.split(
        table[:, 3:].astype(np.float32), [1, -2 * roads, -roads], axis=1
    )
    return Solutions(side, seed, second, fitness[:, 0], inputs, coefficients, relevance)


def _number(row: dict[str, str | None], column: str, place: Place) -> float:
    try:
        return float((row.get(column) or "").replace(",", "."))
    except ValueError:
        raise error_at(place, f"expected a number in the column {column}, found {row.get(column)!r}") from None
