"""The step of the Muon optimiser (Jordan et al., 2024), which moves a layer about equally far in every direction.

Adam's steps lie mostly along the few directions that all inputs share. Over a long course that drives rectified units
below 0 for every input, and they never learn again.
"""

import numpy as np

from ...ecs.fields import Array
from ...systems.nn_command.products import product

_ITERATIONS = 5
_QUINTIC = 3.4445, -4.775, 2.0315  # of Newton and Schulz's iteration: steep at 0, at the price of not settling on 1
_TYPICAL_STEP = 0.2  # of a weight under Adam, over the rate; so one rate serves both


def even_step(momentum: Array) -> Array:
    """The matrix with the same singular vectors and nearly equal singular values, as large as a step of Adam."""
    if len(momentum) > momentum.shape[1]:
        return even_step(momentum.T).T
    linear, cubic, quintic = _QUINTIC
    step = momentum / (np.sqrt((momentum**2).sum()) + 1e-12)
    for _ in range(_ITERATIONS):
        square = product(step, step.T)
        step = linear * step + product(cubic * square + quintic * product(square, square), step)
    return np.asarray(_TYPICAL_STEP * momentum.shape[1] ** 0.5 * step)
