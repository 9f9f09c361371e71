"""Scores options as a weighted sum of named terms, to which a plugin can add its own."""

from collections.abc import Callable, Mapping

import numpy as np
from numpy.typing import ArrayLike

from ...ecs import World
from ...ecs.definitions import define
from ...ecs.fields import Array
from ...ecs.schema.nodes import error_at

Term = Callable[[World, Array], ArrayLike]


def declaring_term(kind: str, weight: float) -> Callable[[Term], Term]:
    if not isinstance(weight, int | float):
        raise TypeError(f"a term needs a weight: write @{kind.replace(' ', '_')}(weight=1.0)")
    return lambda function: define(function, kind, options=float(weight))


def weighted_terms(world: World, kind: str, weights: Mapping[str, float], options: Array) -> dict[str, Array]:
    """For each term that has a weight, its share of every option's score, or one number for all."""
    terms, shown, shares = world.registry[kind], options.view(), {}
    shown.flags.writeable = False  # kernels take rows and tiles from these records
    for name, weight in weights.items():
        if weight:
            share = shares[name] = np.multiply(terms[name](world, shown), weight, dtype=np.float32)
            if share.shape not in (options.shape, ()):
                message = f"expected a number for each of {len(options)} options, found the shape {share.shape}"
                raise error_at(f"{kind} {name}", message)
    return shares


def total_scores(options: Array, shares: Mapping[str, Array]) -> Array:
    scores = np.zeros(len(options), np.float32)
    for values in shares.values():
        scores += values
    return scores
