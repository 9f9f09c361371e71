"""The network whose weights are shared by all roads, so that it plays either side of any field.

Each road is read alone. The mean and the maximum over the roads make a summary of the battle, and each road is then
read again in its light. The output is a score for each whole plan, and the plan is drawn by the softmax of those:
a commander that always does the same is easy to counter.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ...ecs import kernel
from ...ecs.fields import Array
from .plans import FOR_ALL_ROADS, PUSHES, plan_priors, whole_plans
from .products import weighted_sums
from .road_inputs import ROAD_NAMES, WHOLE_NAMES, RoadInputs, road_inputs
from .situation import Situation


class Layers(NamedTuple):
    """Each is a matrix with a row for each of its inputs, and a last row of biases."""

    road: Array
    whole: Array
    """What the whole battle adds to the sums of `road`."""
    summary: Array
    second: Array
    context: Array
    """What the summary adds to the sums of `second`."""
    pushes: Array
    for_all_roads: Array


def layer_shapes(units: int) -> list[tuple[int, int]]:
    """In the order of `Layers`."""
    reads = len(ROAD_NAMES), len(WHOLE_NAMES), 2 * units, units, units, units, 3 * units
    writes = units, units, units, units, units, len(PUSHES), len(FOR_ALL_ROADS)
    return [(inputs + 1, outputs) for inputs, outputs in zip(reads, writes)]


class Activations(NamedTuple):
    """Every array has a row for each match. Units are rectified: a negative sum gives 0."""

    inputs: RoadInputs
    first: Array
    """`[match, road, unit]`"""
    first_pooled: Array
    summary: Array
    second: Array
    """`[match, road, unit]`"""
    overview: Array
    """The second layer pooled, and then the summary."""
    scores: Array
    """`[match, plan]`"""


def activations(layers: Layers, inputs: RoadInputs) -> Activations:
    roads = inputs.roads.shape[1]
    first, first_pooled = _road_layer(inputs.roads, layers.road, weighted_sums(inputs.whole, layers.whole))
    summary = np.maximum(weighted_sums(first_pooled, layers.summary), 0)
    second, second_pooled = _road_layer(first, layers.second, weighted_sums(summary, layers.context))
    overview = np.hstack([second_pooled, summary])
    pushes = _for_each_road(second, layers.pushes)
    by_plan = pushes.transpose(0, 2, 1).reshape(len(pushes), roads * len(PUSHES))
    scores = np.hstack([weighted_sums(overview, layers.for_all_roads), by_plan])
    scores += np.log(plan_priors(roads))
    return Activations(inputs, first, first_pooled, summary, second, overview, scores)


def _for_each_road(values: Array, layer: Array) -> Array:
    return weighted_sums(values.reshape(-1, values.shape[2]), layer).reshape(*values.shape[:2], layer.shape[1])


def _road_layer(values: Array, layer: Array, shared_sums: Array) -> tuple[Array, Array]:
    """The units of each road, and `[match, unit]` their means and then their maxima."""
    units = _for_each_road(values, layer)
    pooled = np.zeros((len(units), 2, layer.shape[1]), units.dtype)
    _rectify_and_pool(units, shared_sums, pooled)
    return units, pooled.reshape(len(units), 2 * layer.shape[1])


@kernel(allocates=False)
def _rectify_and_pool(units: Array, shared_sums: Array, pooled: Array) -> None:
    for match in range(len(units)):
        shared, mean, most = shared_sums[match], pooled[match, 0], pooled[match, 1]
        for road in range(units.shape[1]):
            values = units[match, road]
            for unit in range(len(values)):
                values[unit] = max(values[unit] + shared[unit], np.float32(0))
                mean[unit] += values[unit]
                most[unit] = max(most[unit], values[unit])
        for unit in range(len(mean)):
            mean[unit] /= units.shape[1]


def softmax(scores: Array) -> Array:
    """Each row as odds that sum to 1."""
    odds = np.array(scores, np.float64, order="C")
    _normalise(odds)
    return odds


@kernel(allocates=False)
def _normalise(rows: Array) -> None:
    for row in rows:
        most, total = -math.inf, 0.0
        for score in row:
            most = max(most, score)
        for index in range(len(row)):
            row[index] = math.exp(row[index] - most)
            total += row[index]
        for index in range(len(row)):
            row[index] /= total


def draw_plans(odds: Array, situation: Situation) -> Array:
    """A plan for each match, by its own dice."""
    return np.asarray((odds.cumsum(axis=1)[:, :-1] <= situation.random(1)).sum(axis=1))


@dataclass(frozen=True, slots=True, eq=False)
class SharedNetwork:
    """A commander for any field."""

    layers: Layers

    @property
    def units(self) -> int:
        """Of each hidden layer."""
        return int(self.layers.road.shape[1])

    def __call__(self, situation: Situation) -> Array:
        odds = softmax(activations(self.layers, road_inputs(situation)).scores)
        return np.asarray(whole_plans(len(situation.graph.roads))[draw_plans(odds, situation)])

    def read(self, situation: Situation) -> Array:
        return road_inputs(situation).flat()
