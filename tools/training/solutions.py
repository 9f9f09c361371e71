"""Situations, with the coefficients that the genetic algorithm found for them."""

from collections.abc import Sequence
from dataclasses import dataclass, fields

import numpy as np

from ...ecs import kernel
from ...ecs.fields import Array


@dataclass(frozen=True, slots=True)
class Solutions:
    """Arrays with a row for each solution."""

    side: Array
    seed: Array
    """Of the match that it comes from."""
    second: Array
    fitness: Array
    inputs: Array
    """All that a network of one field can read. The thesis's come first."""
    coefficients: Array
    relevance: Array
    road_inputs: Array
    """What the shared network reads, as `RoadInputs.flat`."""
    scores: Array
    """The fitness of each whole plan. Where the search did not start from those, this and the last have no columns."""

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
