"""Matrix products whose sums run in a fixed order.

NumPy's `@` gives other last bits for other numbers of rows and of threads. With it, a match would depend on its
batch, and a trained network on the number of workers.
"""

import numpy as np

from ...ecs import kernel
from ...ecs.fields import Array


def product(left: Array, right: Array, start: Array | float = 0.0) -> Array:
    """`start + left @ right`, in the number type of `right`."""
    if left.ndim != 2 or right.ndim != 2 or left.shape[1] != len(right):
        raise ValueError(f"expected rows of {len(right)} values, found the shape {left.shape}")
    sums = np.full((len(left), right.shape[1]), start, right.dtype)
    _add_product(np.ascontiguousarray(left, right.dtype), np.ascontiguousarray(right), sums)
    return sums


def weighted_sums(inputs: Array, layer: Array) -> Array:
    """Of a layer that has a row for each input, and a last row of biases."""
    return product(inputs, layer[:-1], layer[-1])


@kernel(allocates=False)
def _add_product(left: Array, right: Array, sums: Array) -> None:
    whole_fours = len(right) - len(right) % 4
    for row in range(len(left)):
        values, total = left[row], sums[row]
        for at in range(0, whole_fours, 4):  # each sum is then loaded and stored a quarter as often
            a, b, c, d = values[at], values[at + 1], values[at + 2], values[at + 3]
            by_a, by_b, by_c, by_d = right[at], right[at + 1], right[at + 2], right[at + 3]
            for unit in range(len(total)):
                total[unit] = total[unit] + a * by_a[unit] + b * by_b[unit] + c * by_c[unit] + d * by_d[unit]
        for at in range(whole_fours, len(right)):
            for unit in range(len(total)):
                total[unit] += values[at] * right[at, unit]
