"""A fully connected network in the form in which it learns, with its backpropagation.

Sigmoid units and raw inputs are all positive, which makes gradient descent crawl. So a learner holds the same
function in centred terms, with standardised inputs and tanh units. As tanh(z) = 2 sigmoid(2z) - 1, the two
forms convert exactly.
"""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from ...ecs.fields import Array
from ...systems.nn_command.network import Network
from ...systems.nn_command.products import layer_gradient, product, weighted_sums
from ...systems.nn_command.situation import InputSet
from .adam import Adam, blank_state, layers_in

LEAST_SPREAD = 0.15  # so that an input which hardly varied in the sample cannot swamp the rest later


def sigmoid(values: Array) -> Array:
    return np.asarray(0.5 + 0.5 * np.tanh(values / 2))


def dense_shapes(sizes: list[int]) -> list[tuple[int, int]]:
    return [(inputs + 1, units) for inputs, units in pairwise(sizes)]


@dataclass(slots=True)
class Learner(Adam):
    sizes: Array
    """Of each layer, from the inputs to the outputs."""
    centre: Array
    spread: Array

    @classmethod
    def at_random(cls, sample: Array, sizes: list[int], dice: np.random.Generator) -> "Learner":
        """`sample` is typical inputs, and `sizes` the layers after them."""
        sizes = [sample.shape[1], *sizes]
        centre, spread = sample.mean(axis=0), np.maximum(sample.std(axis=0), LEAST_SPREAD)
        learner = cls(np.array(sizes), centre, spread, **blank_state(dense_shapes(sizes), sample.dtype))
        for layer in learner.layers():
            layer[:-1] = dice.normal(0, len(layer) ** -0.5, layer[:-1].shape)
        learner.layers()[-1][:] *= 0.1  # it starts undecided
        return learner

    @classmethod
    def of(cls, network: Network, sample: Array) -> "Learner":
        learner = cls.at_random(sample, [layer.shape[1] for layer in network.layers], np.random.default_rng(0))
        for source, layer, (centre, spread, gain) in zip(network.layers, learner.layers(), learner._scales()):
            layer[:-1] = source[:-1] * spread[:, None] / gain
            layer[-1] = (source[-1] + (centre[:, None] * source[:-1]).sum(axis=0)) / gain
        return learner

    def network(self, input_set: InputSet) -> Network:
        """The sigmoid network whose outputs are `sigmoid(self.forward(inputs)[-1])`."""
        layers = []
        for layer, (centre, spread, gain) in zip(self.layers(), self._scales()):
            weights = gain * layer[:-1] / spread[:, None]
            biases = gain * layer[-1] - (centre[:, None] * weights).sum(axis=0)
            layers.append(np.vstack([weights, biases]).astype(np.float32))
        return Network(tuple(layers), input_set)

    def _scales(self) -> list[tuple[Array, Array, float]]:
        """For each sigmoid layer: the centre and spread of what it reads, and its sums over the learner's."""
        halves = [np.full(size, 0.5) for size in self.sizes[1:-1]]
        return list(zip([self.centre, *halves], [self.spread, *halves], [2.0] * len(halves) + [1.0]))

    def layers(self, flat: Array | None = None) -> list[Array]:
        """Views of the weights, or of an array like them: a row for each input of a layer, then its biases."""
        return layers_in(self.weights if flat is None else flat, dense_shapes(self.sizes.tolist()))

    def forward(self, inputs: Array) -> list[Array]:
        """The values of each layer. The last has no squashing."""
        values, layers = [(inputs - self.centre) / self.spread], self.layers()
        for layer in layers:
            sums = weighted_sums(values[-1], layer)
            values.append(sums if layer is layers[-1] else np.tanh(sums))
        return values

    def backward(self, values: list[Array], slopes: Array) -> Array:
        """The gradient of a loss by the weights, from its `slopes` by the last of `forward`'s values."""
        gradient = np.empty_like(self.weights)
        for part, read, by_sums in zip(self.layers(gradient), values, self._by_sums(values, slopes)):
            part[:] = layer_gradient(read, by_sums)
        return gradient

    def by_inputs(self, values: list[Array], slopes: Array) -> Array:
        """Like `backward`, but the slopes of the loss by what `forward` read."""
        return np.asarray(product(self._by_sums(values, slopes)[0], self.layers()[0][:-1].T) / self.spread)

    def _by_sums(self, values: list[Array], slopes: Array) -> list[Array]:
        """For each layer."""
        by_sums = [slopes.astype(self.weights.dtype, copy=False)]
        for layer, read in zip(self.layers()[:0:-1], values[-2:0:-1]):
            by_sums.insert(0, product(by_sums[0], layer[:-1].T) * (1 - read**2))
        return by_sums
