"""The commander's network: fully connected sigmoid layers, with an output for each road."""

import math
from dataclasses import dataclass

import numpy as np

from ...ecs import kernel
from ...ecs.fields import Array
from .situation import InputSet, Situation


@dataclass(frozen=True, slots=True, eq=False)
class Network:
    """One side's network for one field. It is a commander."""

    layers: tuple[Array, ...]
    """For each layer a float32 matrix with a row for each of its inputs, and a last row of biases."""
    input_set: InputSet = "full"

    @property
    def width(self) -> int:
        """How many inputs it reads."""
        return len(self.layers[0]) - 1

    def __call__(self, situation: Situation) -> Array:
        return self.activations(situation.inputs(self.input_set))[-1]

    def activations(self, inputs: Array) -> list[Array]:
        """For `[row, input]` values, those of every layer: the inputs first, the outputs last."""
        values = [np.ascontiguousarray(inputs, np.float32)]
        for weights in self.layers:
            if values[-1].shape[1:] != (len(weights) - 1,):
                raise ValueError(f"expected rows of {len(weights) - 1} values, found the shape {values[-1].shape}")
            values.append(np.empty((len(inputs), weights.shape[1]), np.float32))
            _sigmoid_layer(values[-2], weights, values[-1])
        return values


@kernel(allocates=False)
def _sigmoid_layer(inputs: Array, weights: Array, outputs: Array) -> None:
    # Sums run in a fixed order, so that a row's result does not depend on the other rows.
    for row in range(len(inputs)):
        sums = outputs[row]
        for unit in range(len(sums)):
            sums[unit] = weights[-1, unit]
        for source in range(inputs.shape[1]):
            value, outgoing = inputs[row, source], weights[source]
            for unit in range(len(sums) if value else 0):
                sums[unit] += value * outgoing[unit]
        for unit in range(len(sums)):
            sums[unit] = 1 / (1 + math.exp(-max(sums[unit], -60.0)))
