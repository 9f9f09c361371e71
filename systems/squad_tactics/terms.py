"""The named terms of a squad's score."""

from collections.abc import Callable

import numpy as np

from ...components.battle.plan import Battle
from ...ecs import World, kernel
from ...ecs.fields import Array
from ..battle.scoring import Term, declaring_term


def tactical_term(weight: float = 1.0) -> Callable[[Term], Term]:
    """Declare `term(world, options)`, which gives a number for each record in an array of options.

    `battle.tactics` in a scenario changes its weight, by the function's name.
    """
    return declaring_term("tactical term", weight)


@tactical_term(weight=1.0)
def command(world: World, options: Array) -> Array:
    """Advance where a road's coefficient is near 1, stay where it is middling, fall back where it is near 0."""
    return options["appeal"]


@tactical_term(weight=0.4)
def damage_dealt(world: World, options: Array) -> Array:
    return _levelled(world, options["dealt"])


@tactical_term(weight=-0.25)
def damage_taken(world: World, options: Array) -> Array:
    return _levelled(world, options["taken"])


@tactical_term(weight=10.0)
def post(world: World, options: Array) -> Array:
    """An order given to this one squad outweighs all else."""
    return options["posted"]


@tactical_term(weight=0.1)
def luck(world: World, options: Array) -> Array:
    """Spreads squads over ways that are about equally good."""
    return options["luck"]


def _levelled(world: World, damage: Array) -> Array:
    """From -1 to 1, so that no amount of fire drowns out the commander."""
    shares = np.empty(len(damage), np.float32)
    _level(damage, np.float32(1 / world.resource(Battle).rules.heavy_fire), shares)
    return shares


@kernel(allocates=False)
def _level(damage: Array, scale: np.float32, shares: Array) -> None:
    for index in range(len(damage)):
        shares[index] = min(max(damage[index] * scale, -1), 1)
