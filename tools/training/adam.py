"""Weights in one row, with the state of the optimiser that moves them, and its batches."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from ...ecs.fields import Array

_MOMENTUM, _SQUARE_MOMENTUM = 0.9, 0.999


@dataclass(slots=True, kw_only=True)
class Adam:
    """All its state is arrays, so it goes into a checkpoint as it is."""

    weights: Array
    moments: Array
    steps: Array

    def descend(self, gradient: Array, rate: float) -> None:
        """One step of Adam (Kingma and Ba, 2015)."""
        self.steps = self.steps + 1
        mean, square, steps = self.moments[0], self.moments[1], int(self.steps)
        mean += (1 - _MOMENTUM) * (gradient - mean)
        square += (1 - _SQUARE_MOMENTUM) * (gradient**2 - square)
        size = np.sqrt(square / (1 - _SQUARE_MOMENTUM**steps)) + 1e-8
        self.weights -= rate / (1 - _MOMENTUM**steps) * mean / size


def blank_state(shapes: Iterable[tuple[int, int]], dtype: np.dtype) -> dict[str, Array]:
    """The fields of an `Adam` for layers of these shapes, with all weights 0."""
    count = sum(rows * columns for rows, columns in shapes)
    return {"weights": np.zeros(count, dtype), "moments": np.zeros((2, count), dtype), "steps": np.array(0)}


def layers_in(flat: Array, shapes: Iterable[tuple[int, int]]) -> list[Array]:
    """Views of a row of weights, or of an array like it."""
    layers, start = [], 0
    for rows, columns in shapes:
        layers.append(flat[start : (start := start + rows * columns)].reshape(rows, columns))
    return layers


def batches_over(
    sizes: Sequence[int], batch: int, dice: np.random.Generator
) -> Iterator[tuple[Array, list[tuple[Array, Array]]]]:
    """One epoch over the rows of several fields, which cannot share an array, as their roads differ.

    Gives each batch's rows among all, and for each field its piece: the rows in that field, and the same among all.
    """
    starts = np.cumsum([0, *sizes])
    for rows in map(np.sort, np.array_split(dice.permutation(starts[-1]), max(starts[-1] // batch, 1))):
        pieces = np.split(rows, rows.searchsorted(starts[1:-1]))
        yield rows, [(piece - start, piece) for piece, start in zip(pieces, starts)]
