"""The distributions that may stand wherever content expects a number."""

import math
from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    from .nodes import Node

DISTRIBUTIONS = {
    "uniform": ("low", "high"),
    "normal": ("mean", "deviation"),
    "lognormal": ("mean", "deviation"),
    "triangular": ("low", "mode", "high"),
    "exponential": ("mean",),
    "choice": (),
}
_LARGEST = 2.0**62  # so that a draw always fits a column


def draw(
    node: "Node",
    read_number: Callable[["Node"], float],
    dice: np.random.Generator,
    low: float,
    high: float,
    *,
    whole: bool,
) -> float:
    """One value of `{name: [parameters]}`, cut to the bounds. For `whole` numbers, `uniform` includes both ends."""
    entries = node.mapping(*DISTRIBUTIONS)
    if len(entries) != 1:
        raise node.expected("a number, or one distribution such as {uniform: [0, 20]}")
    ((name, arguments),) = entries.items()
    values = [read_number(each) for each in arguments.items()]
    parameters = DISTRIBUTIONS[name]
    if not values or (parameters and len(values) != len(parameters)):
        raise arguments.error(f"{name} takes [{', '.join(parameters) or 'value, ...'}]")
    try:
        value = float(_sample(name, values, dice, whole))
    except (ValueError, OverflowError):
        raise arguments.error(f"{name} cannot have [{', '.join(parameters)}] = {values}") from None
    mean = values[0] if parameters[:1] == ("mean",) else sum(each / len(values) for each in values)
    if not low <= mean <= high and not math.isclose(mean, min(max(mean, low), high)):
        bound = f"at least {low:g}" if mean < low else f"at most {high:g}"
        raise node.error(f"this distribution has a mean of {mean:g}, but each draw is cut to {bound}")
    return min(max(value, low, -_LARGEST), high, _LARGEST)


def _sample(name: str, values: list[float], dice: np.random.Generator, whole: bool) -> float:
    if name == "choice":
        return values[dice.integers(len(values))]
    if name == "uniform" and whole:
        return int(dice.integers(math.ceil(values[0]), math.floor(values[1]), endpoint=True))
    if name == "lognormal":
        # The parameters describe the values themselves, which is how studies report them.
        mean, deviation = values
        if mean <= 0 or deviation < 0:
            raise ValueError
        variance = math.log1p((deviation / mean) ** 2)
        if not math.isfinite(variance):
            raise OverflowError
        return dice.lognormal(math.log(mean) - variance / 2, math.sqrt(variance))
    return float(getattr(dice, name)(*values))
