"""A sweep as a picture. It needs the `plot` extra."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from ...ecs.atomic_write import replacing
from .columns import Columns, rows_of
from .intervals import Estimate, estimates, varied_columns
from .tables import Row, read_table

DEFAULT_RESULT = "finish_seconds"
_KINDS = ("door", "measure", "kind")
"""Columns that say what a row is of."""
_MOST_MARKED, _MOST_INSIDE = 16, 5
_DASHES, _COLOURS = ("-", "--", ":", "-."), 10


def label(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def plot(
    table: Sequence[Row] | Columns | str | Path, out: str | Path, *, y: str = DEFAULT_RESULT, x: str | None = None
) -> None:
    """Draw each run's `y`, with the means and their 95% intervals.

    `x` is the first varied value unless given, and there is a colour for each combination of the others.
    Rows of unlike measures, doors or kinds of event are never pooled.
    """
    from ..training.charts import check_drawable  # `run` imports this module, and has no use for training

    check_drawable(Path(out))
    import matplotlib
    from matplotlib.figure import Figure

    rows = _with_varied_values(Path(table)) if isinstance(table, str | Path) else table
    rows = rows_of(rows) if isinstance(rows, Mapping) else rows
    varied = varied_columns(rows) + [column for column in _KINDS if rows and column in rows[0]]
    by = list(dict.fromkeys([x, *varied] if x else varied))
    found = estimates(rows, y, by)
    places = _Places([each.group[0] if by else "all runs" for each in found])
    series: dict[str, list[tuple[float, Estimate]]] = {}
    for estimate, place in zip(found, places.positions):
        name = ", ".join(f"{column} = {label(value)}" for column, value in zip(by[1:], estimate.group[1:]))
        series.setdefault(name, []).append((place, estimate))

    with matplotlib.rc_context({"text.parse_math": False}):  # users' names may have dollar signs
        figure = Figure(figsize=(7, 4.5), layout="constrained")
        axes = figure.subplots()
        for number, (name, points) in enumerate(series.items()):
            if places.are_dense:
                _draw_curve(axes, sorted(points, key=lambda point: point[0]), number, name)
                continue
            shift = 0 if places.numeric else 0.5 * ((number + 0.5) / len(series) - 0.5)
            _draw_spread(axes, [(at + shift, each) for at, each in points], f"C{number}", number)
            if means := sorted((at + shift, each.mean) for at, each in points if each.mean is not None):
                axes.plot(*zip(*means), "o-" if places.numeric else "o", color=f"C{number}", label=name)
        if not places.are_dense:
            axes.set_xticks(list(places.labels), list(places.labels.values()))
        axes.set(xlabel=by[0] if by else "", ylabel=y)
        if not places.numeric:
            axes.set_xlim(-0.5, len(places.labels) - 0.5)
        missing = sum(each.missing for each in found)
        title = "Means and 95% intervals" + f"; {missing} rows have no value" * bool(missing)
        axes.set_title(title if places.are_dense else "Each run, with means and 95% intervals", fontsize="medium")
        if missing and not places.are_dense:  # room for the counts, above the data
            low, high = axes.get_ylim()
            axes.set_ylim(low, low + (high - low) / max(1 - 0.09 * len(series), 0.4))
            axes.set_xmargin(0.12)
        axes.grid(alpha=0.3)
        named = len(axes.get_legend_handles_labels()[1]) if len(series) > 1 else 0
        if named > _MOST_INSIDE:
            figure.set_figwidth(10)
            figure.legend(loc="outside right upper", fontsize="small")
        elif named:
            axes.legend()
        with replacing(Path(out)) as temporary:
            figure.savefig(temporary, dpi=110)


def _with_varied_values(path: Path) -> Sequence[Row]:
    """The rows of a table. Those of one beside a sweep's summary, such as study.doors.csv, get their run's values."""
    rows, summary = read_table(path), path.with_name(path.stem.rpartition(".")[0] + path.suffix)
    if not rows or "run" not in rows[0] or "seed" in rows[0] or not summary.is_file():
        return rows
    runs = read_table(summary)
    columns = ["run", *varied_columns(runs), "seed"]
    values = {run.get("run"): {column: run.get(column) for column in columns} for run in runs}
    return [values.get(row["run"], {}) | row for row in rows]


class _Places:
    """Where values stand along the x axis: numbers at themselves, anything else in turn."""

    def __init__(self, values: list[Any]) -> None:
        self.numeric = all(type(value) in (int, float) for value in values)
        texts = [label(value) for value in values]
        self.positions: list[float] = values if self.numeric else [list(dict.fromkeys(texts)).index(t) for t in texts]
        self.labels = dict(zip(self.positions, texts))
        self.are_dense = self.numeric and len(self.labels) > _MOST_MARKED


def _draw_curve(axes: Any, points: list[tuple[float, Estimate]], number: int, name: str) -> None:
    colour, dashes = f"C{number}", _DASHES[number // _COLOURS % len(_DASHES)]
    along, gap = [at for at, _ in points], float("nan")
    axes.plot(along, [gap if each.mean is None else each.mean for _, each in points], dashes, color=colour, label=name)
    axes.fill_between(along, *zip(*(each.interval or (gap, gap) for _, each in points)), color=colour, alpha=0.2, lw=0)


def _draw_spread(axes: Any, points: list[tuple[float, Estimate]], colour: str, line: int) -> None:
    for at, estimate in points:
        axes.plot([at] * len(estimate.values), estimate.values, "x", color=colour, alpha=0.35, markersize=5)
        axes.update_datalim([(at, value) for value in estimate.values] or [(at, 0)], updatey=bool(estimate.values))
        if estimate.interval:
            axes.plot([at, at], estimate.interval, "_-", color=colour, markersize=12)
        if estimate.missing:
            words = f"{estimate.missing} of {estimate.missing + len(estimate.values)} \nhave no value"
            spot = at, 0.98 - 0.09 * line
            axes.annotate(
                words, spot, xycoords=("data", "axes fraction"), ha="center", va="top", size="small", color=colour
            )
