"""The course of a run in numbers: the curves of its charts, and how high its layers have been."""

import math
import statistics
from array import array
from collections.abc import Hashable

import numpy as np

from ...components.layers import Layers
from ...content.dashboard import dashboard_of
from ...content.measures import FieldMeasure, Measure, MetricMeasure, NeedMeasure
from ...ecs import World
from ...ecs.fields import Array
from ..experiments.samples import metric_values


class History:
    """It has a sample for each tick from the first that it saw."""

    def __init__(self, world: World) -> None:
        self.first = world.tick
        self.faults: dict[str, str] = {}
        """By chart, why it could not be measured in the latest tick."""
        self._samples: dict[Hashable, dict[str, array[float]]] = {}
        self.note(world)

    def note(self, world: World) -> None:
        """Call after each tick. One that is played again replaces its earlier sample."""
        self.faults = {}
        for title, measures in dashboard_of(world).charts.items():
            values: dict[str, float] = {}
            for measure in measures:
                try:
                    values |= _of(world, measure)
                except Exception as error:  # a chart must not end the run that it shows
                    self.faults[title] = f"{type(error).__name__}: {error}"
            self._put(title, world.tick, values)
        if layers := world.try_resource(Layers):
            peaks = {
                name: float(abs(each).max(initial=0, where=np.isfinite(each))) for name, each in layers.values.items()
            }
            self._put(
                Layers, world.tick, {name: max(self.peak(name, world.tick - 1), top) for name, top in peaks.items()}
            )

    def _put(self, group: Hashable, tick: int, values: dict[str, float]) -> None:
        curves, index = self._samples.setdefault(group, {}), max(tick - self.first, 0)
        for name in dict.fromkeys([*curves, *values]):
            curve = curves.setdefault(name, array("d"))
            curve.extend([math.nan] * (index + 1 - len(curve)))
            curve[index] = values.get(name, math.nan)

    def curves(self, title: str, tick: int) -> dict[str, Array]:
        """Up to a tick. They have NaN where there was no value."""
        return {name: np.array(each[: tick - self.first + 1]) for name, each in self._samples.get(title, {}).items()}

    def peak(self, layer: str, tick: int) -> float:
        """The greatest magnitude up to a tick."""
        peaks = self._samples.get(Layers, {}).get(layer)
        peak = peaks[min(tick - self.first, len(peaks) - 1)] if peaks and tick >= self.first else 0.0
        return 0.0 if math.isnan(peak) else peak


def _of(world: World, measure: Measure) -> dict[str, float]:
    if isinstance(measure, NeedMeasure):
        return {f"mean {measure}": statistics.fmean(measure.levels(world).values() or [math.nan])}
    return _of_metric(world, measure) if isinstance(measure, MetricMeasure) else _of_fields(world, measure)


def _of_metric(world: World, measure: MetricMeasure) -> dict[str, float]:
    values = metric_values(world, measure.function, measure.part)
    for name, value in values.items():
        if not isinstance(value, int | float | None):
            raise TypeError(f"{name} is {value!r}, which is not a number")
    return {name: math.nan if value is None else float(value) for name, value in values.items()}


def _of_fields(world: World, measure: FieldMeasure) -> dict[str, float]:
    """A resource's fields, or the means over all that have a component."""
    found = {}
    for each in measure.fields:
        if measure.is_resource:
            values = np.array([getattr(world.try_resource(measure.cls), each.name, None)], float)
        elif measure.is_columnar:
            values = world.table(measure.cls)[each.name].astype(float)
        else:
            values = np.array([getattr(value, each.name) for _, value in world.query(measure.cls)], float)
        known = values[np.isfinite(values)]
        name = f"{'' if measure.is_resource else 'mean '}{measure.owner}.{each.name}"
        found[name] = float(known.mean()) if len(known) else math.nan
    return found
