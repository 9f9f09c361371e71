"""The named terms by which a soldier scores a tile."""

from collections.abc import Callable

from ...ecs import World
from ...ecs.fields import Array
from ..battle.scoring import Term, declaring_term


def tile_term(weight: float = 1.0) -> Callable[[Term], Term]:
    """Declare `term(world, options)`, which gives a number for each record in an array of options.

    `battle.tiles.terms` in a scenario changes its weight, by the function's name.
    """
    return declaring_term("tile term", weight)


@tile_term(weight=1.0)
def cover(world: World, options: Array) -> Array:
    return options["cover"]


@tile_term(weight=1.2)
def line_of_fire(world: World, options: Array) -> Array:
    """It outweighs cover, or soldiers would only hide."""
    return options["damage"] > 0


@tile_term(weight=1.0)
def best_range(world: World, options: Array) -> Array:
    return options["damage"]


@tile_term(weight=-0.04)
def apart(world: World, options: Array) -> Array:
    return options["apart"]


@tile_term(weight=-0.04)
def walk(world: World, options: Array) -> Array:
    return options["walk"]


@tile_term(weight=-3.0)
def doorway(world: World, options: Array) -> Array:
    """One who fires cannot be pushed aside, and would hold up all who come after."""
    return options["doorway"]


@tile_term(weight=-0.1)
def storming(world: World, options: Array) -> Array:
    return options["storming"]


@tile_term(weight=0.2)
def settled(world: World, options: Array) -> Array:
    """Keeps a soldier from dithering between tiles that are about equally good."""
    return options["current"]
