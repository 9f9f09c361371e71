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
    places = np.empty(len(right), np.uint32)
    _add_product(np.ascontiguousarray(left, right.dtype), np.ascontiguousarray(right), places, sums)
    return sums


def weighted_sums(inputs: Array, layer: Array) -> Array:
    """Of a layer that has a row for each input, and a last row of biases."""
    return product(inputs, layer[:-1], layer[-1])


@kernel(allocates=False)
def _add_product(left: Array, right: Array, places: Array, sums: Array) -> None:
    """Most rectified units are 0, so it first lists the `places` of the values that are not."""
    for row in range(len(left)):
        values, total, count = left[row], sums[row], 0
        for place in range(len(values)):
            places[count] = place
            count += values[place] != 0
        for at in range(0, count - count % 4, 4):  # each sum is then loaded and stored a quarter as often
            at_a, at_b, at_c, at_d = places[at], places[at + 1], places[at + 2], places[at + 3]
            a, b, c, d = values[at_a], values[at_b], values[at_c], values[at_d]
            by_a, by_b, by_c, by_d = right[at_a], right[at_b], right[at_c], right[at_d]
            for unit in range(len(total)):
                total[unit] = total[unit] + a * by_a[unit] + b * by_b[unit] + c * by_c[unit] + d * by_d[unit]
        for at in range(count - count % 4, count):
            a, by_a = values[places[at]], right[places[at]]
            for unit in range(len(total)):
                total[unit] += a * by_a[unit]


def layer_gradient(read: Array, slopes: Array) -> Array:
    """Of a layer, from what it read and the slopes by its sums: `read.T @ slopes`, and a last row for the biases."""
    if read.ndim != 2 or slopes.ndim != 2 or len(read) != len(slopes):
        raise ValueError(f"expected equally many rows, found the shapes {read.shape} and {slopes.shape}")
    gradient = np.zeros((read.shape[1] + 1, slopes.shape[1]), slopes.dtype)
    _add_outer_products(np.ascontiguousarray(read, slopes.dtype), np.ascontiguousarray(slopes), gradient)
    return gradient


@kernel(allocates=False)
def _add_outer_products(read: Array, slopes: Array, gradient: Array) -> None:
    whole_fours, biases = len(read) - len(read) % 4, gradient[len(gradient) - 1]
    for row in range(0, whole_fours, 4):
        by_a, by_b, by_c, by_d = slopes[row], slopes[row + 1], slopes[row + 2], slopes[row + 3]
        for source in range(read.shape[1]):
            a, b, c, d = read[row, source], read[row + 1, source], read[row + 2, source], read[row + 3, source]
            total = gradient[source]
            for unit in range(len(total)):
                total[unit] = total[unit] + a * by_a[unit] + b * by_b[unit] + c * by_c[unit] + d * by_d[unit]
    for row in range(len(read)):
        for unit in range(len(biases)):
            biases[unit] += slopes[row, unit]
        for source in range(read.shape[1] if row >= whole_fours else 0):
            for unit in range(len(biases)):
                gradient[source, unit] += read[row, source] * slopes[row, unit]
