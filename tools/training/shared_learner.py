"""The shared network in the form in which it learns, with its backpropagation.

Inputs from 0 to 1 are all positive, which makes gradient descent crawl. So it holds the same function in terms of
centred inputs.
"""

from dataclasses import dataclass

import numpy as np

from ...ecs import kernel
from ...ecs.fields import Array
from ...systems.nn_command.plans import FOR_ALL_ROADS, PUSHES
from ...systems.nn_command.products import layer_gradient, product
from ...systems.nn_command.road_inputs import RoadInputs
from ...systems.nn_command.shared_network import Activations, Layers, SharedNetwork, activations, layer_shapes
from .adam import Adam, blank_state, layers_in
from .muon import even_step

_CENTRE, _SPREAD = 0.25, 0.25  # of a typical input; powers of two, so that scaling loses nothing
_HIDDEN = ("road", "whole", "summary", "second", "context")
_OUTPUT_RATE = 0.5  # of that of the hidden layers


@dataclass(slots=True)
class SharedLearner(Adam):
    units: Array

    @classmethod
    def _blank(cls, units: int) -> "SharedLearner":
        return cls(np.array(units), **blank_state(layer_shapes(units), np.dtype(np.float32)))

    @classmethod
    def at_random(cls, units: int, dice: np.random.Generator) -> "SharedLearner":
        learner = cls._blank(units)
        for layer in (layers := learner.layers()):
            layer[:-1] = dice.normal(0, len(layer) ** -0.5, layer[:-1].shape)
        for layer in (layers.pushes, layers.for_all_roads):
            layer *= 0.1  # it starts undecided
        return learner

    @classmethod
    def of(cls, network: SharedNetwork) -> "SharedLearner":
        learner = cls._blank(network.units)
        for source, layer in zip(network.layers, layers := learner.layers()):
            layer[:] = source
        for layer in (layers.road, layers.whole):
            layer[-1] += _CENTRE * layer[:-1].sum(axis=0)
            layer[:-1] *= _SPREAD
        return learner

    def network(self) -> SharedNetwork:
        layers = self.layers(self.weights.copy())
        for layer in (layers.road, layers.whole):
            layer[:-1] /= _SPREAD
            layer[-1] -= _CENTRE * layer[:-1].sum(axis=0)
        return SharedNetwork(layers)

    def layers(self, flat: Array | None = None) -> Layers:
        return Layers(*layers_in(self.weights if flat is None else flat, layer_shapes(int(self.units))))

    def forward(self, inputs: Array) -> Activations:
        """For rows of `RoadInputs.flat`. The last of the values is the scores."""
        roads, whole = RoadInputs.of(inputs)
        return activations(self.layers(), RoadInputs((roads - _CENTRE) / _SPREAD, (whole - _CENTRE) / _SPREAD))

    def descend_evenly(self, gradient: Array, rate: float) -> None:
        """For a long course. The hidden layers step by Muon, and the narrow ones that give the scores by Adam."""
        before = self.layers(self.weights.copy())
        self.descend(gradient, rate * _OUTPUT_RATE)
        layers, momentum = self.layers(), self.layers(self.moments[0])
        for name in _HIDDEN:
            getattr(layers, name)[:] = getattr(before, name) - rate * even_step(getattr(momentum, name))

    def backward(self, values: Activations, slopes: Array, overview_slopes: Array | float = 0.0) -> Array:
        """The gradient of a loss by the weights, from its `slopes` by the scores, and any by the overview."""
        gradient, layers = np.empty_like(self.weights), self.layers()
        parts, (count, roads, units) = self.layers(gradient), values.first.shape
        slopes = slopes.astype(gradient.dtype, copy=False)
        by_push = slopes[:, len(FOR_ALL_ROADS) :].reshape(count, len(PUSHES), roads).transpose(0, 2, 1)

        by_overview = _through(layers, parts, "for_all_roads", values.overview, slopes[:, : len(FOR_ALL_ROADS)])
        by_overview += overview_slopes
        by_second = _through(layers, parts, "pushes", values.second, by_push)
        by_context = _through_pooling(values.second, values.overview, by_overview, by_second)
        by_first = _through(layers, parts, "second", values.first, by_second)
        by_summary = _through(layers, parts, "context", values.summary, by_context) + by_overview[:, 2 * units :]
        by_pooled = _through(layers, parts, "summary", values.first_pooled, by_summary * (values.summary > 0))
        by_whole = _through_pooling(values.first, values.first_pooled, by_pooled, by_first)
        parts.road[:] = layer_gradient(_rows(values.inputs.roads), _rows(by_first))
        parts.whole[:] = layer_gradient(values.inputs.whole, by_whole)
        return gradient


def _rows(values: Array) -> Array:
    return values.reshape(-1, values.shape[-1])


def _through(layers: Layers, parts: Layers, name: str, read: Array, slopes: Array) -> Array:
    """Notes a layer's part of the gradient, and returns the slopes by what it read."""
    getattr(parts, name)[:] = layer_gradient(_rows(read), _rows(slopes))
    return product(_rows(slopes), getattr(layers, name)[:-1].T).reshape(read.shape)


def _through_pooling(units: Array, pooled: Array, by_pooled: Array, by_units: Array) -> Array:
    """Turns `by_units` into the slopes by the units' sums, and returns those by what all roads share of them."""
    by_shared = np.zeros((len(units), units.shape[2]), units.dtype)
    _unpool(units, pooled, by_pooled, by_units, np.zeros(units.shape[2], units.dtype), by_shared)
    return by_shared


@kernel(allocates=False)
def _unpool(units: Array, pooled: Array, by_pooled: Array, by_units: Array, ties: Array, by_shared: Array) -> None:
    """Roads that are alike tie for a maximum, and share its slope."""
    width, share, nothing = units.shape[2], np.float32(1 / units.shape[1]), np.float32(0)
    for match in range(len(units)):
        most, by_mean, by_most = pooled[match, width:], by_pooled[match, :width], by_pooled[match, width:]
        for unit in range(width):
            ties[unit] = 0
        for road in range(units.shape[1]):
            for unit in range(width):
                ties[unit] += np.float32(units[match, road, unit] == most[unit])
        for unit in range(width):
            ties[unit] = by_most[unit] / max(ties[unit], np.float32(1))
        for road in range(units.shape[1]):
            values, slopes, shared = units[match, road], by_units[match, road], by_shared[match]
            for unit in range(width):
                slope = slopes[unit] + share * by_mean[unit] + (ties[unit] if values[unit] == most[unit] else nothing)
                slopes[unit] = slope if values[unit] > 0 else nothing
                shared[unit] += slopes[unit]
