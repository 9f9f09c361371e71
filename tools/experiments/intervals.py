"""Means with their 95% confidence intervals."""

import math
import statistics
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from ...ecs.schema.nodes import error_at, unknown
from ..matches import wilson_interval
from .tables import Row

# Student's t at 97.5%, for 1 to 4 degrees of freedom, below the reach of the series.
_T_OF_FEW = (12.7062, 4.3027, 3.1824, 2.7764)


@dataclass(frozen=True, slots=True)
class Estimate:
    """Of the runs that share some values. Those without a result, such as timeouts, are only counted."""

    group: tuple[Any, ...]
    values: list[float]
    missing: int
    mean: float | None
    interval: tuple[float, float] | None


def t_quantile(freedom: int) -> float:
    """By the Cornish-Fisher series (Abramowitz and Stegun, 26.7.5)."""
    if freedom <= len(_T_OF_FEW):
        return _T_OF_FEW[freedom - 1]
    z = statistics.NormalDist().inv_cdf(0.975)
    terms = (
        (z**3 + z) / 4,
        (5 * z**5 + 16 * z**3 + 3 * z) / 96,
        (3 * z**7 + 19 * z**5 + 17 * z**3 - 15 * z) / 384,
        (79 * z**9 + 776 * z**7 + 1482 * z**5 - 1920 * z**3 - 945 * z) / 92160,
    )
    return z + sum(term / freedom**power for power, term in enumerate(terms, 1))


def varied_columns(rows: Sequence[Row]) -> list[str]:
    """In a sweep's table they stand between `run` and `seed`."""
    columns = list(rows[0]) if rows else []
    if not {"run", "seed"} <= set(columns):
        return []
    if columns.index("seed") < columns.index("run"):
        raise error_at("table", "its columns were moved; the varied values must stand between `run` and `seed`")
    return columns[columns.index("run") + 1 : columns.index("seed")]


def estimates(rows: Sequence[Row], column: str, by: Sequence[str]) -> list[Estimate]:
    for name in (column, *by):
        if not rows or name not in rows[0]:
            raise error_at("table", unknown("column", name, rows[0] if rows else ()))
    groups: dict[str, list[Row]] = {}
    for row in rows:
        if not isinstance(row.get(column), int | float | None):
            advice = "; write numbers with a decimal point, and no other mark" if "," in str(row[column]) else ""
            raise error_at("table", f"the column {column} holds {row[column]!r}, which is not a number{advice}")
        groups.setdefault(repr([row.get(name) for name in by]), []).append(row)
    found = []
    for group in groups.values():
        values = [row[column] for row in group if row.get(column) is not None]
        mean = statistics.fmean(values) if values else None
        key = tuple(group[0].get(name) for name in by)
        found.append(Estimate(key, values, len(group) - len(values), mean, _interval(values)))
    return found


def _interval(values: list[float]) -> tuple[float, float] | None:
    if values and all(isinstance(value, bool) for value in values):
        return wilson_interval(int(sum(values)), len(values))
    if len(values) < 2:
        return None
    mean, margin = statistics.fmean(values), t_quantile(len(values) - 1) * statistics.stdev(values)
    return mean - margin / math.sqrt(len(values)), mean + margin / math.sqrt(len(values))
