"""The thesis's network: fully connected sigmoid layers, with an output for each road."""

import math
from dataclasses import dataclass

import numpy as np

from ...ecs import kernel
from ...ecs.fields import Array
from .products import weighted_sums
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
        return self.activations(self.read(situation))[-1]

    def read(self, situation: Situation) -> Array:
        return situation.inputs(self.input_set)

    def activations(self, inputs: Array) -> list[Array]:
        """For `[row, input]` values, those of every layer: the inputs first, the outputs last."""
        values = [np.ascontiguousarray(inputs, np.float32)]
        for weights in self.layers:
            values.append(weighted_sums(values[-1], weights))
            _squash(values[-1].reshape(-1))
        return values


@kernel(allocates=False)
def _squash(sums: Array) -> None:
    for index in range(len(sums)):
        sums[index] = 1 / (1 + math.exp(-max(sums[index], -60.0)))
