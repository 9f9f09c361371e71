"""The tables of the ents on the map, as kernels take them."""

from typing import NamedTuple

import numpy as np

from ...components.motion import FAR, Intent, Mover, Position, Route
from ...components.tilemap import TileMap
from ...ecs import Entity, World, kernel
from ...ecs.fields import Array, Row
from ...ecs.jit.kernels import expanded, inlined
from ...ecs.jit.references import PinnedCache

NOBODY = -1
_ROUNDING = 1e-9


class Bodies(NamedTuple):
    """The tables of the ents on the map, and their aligned rows in the same order."""

    positions: Array
    movers: Array
    intents: Array
    routes: Array
    rows: Array


def bodies_of(world: World) -> Bodies:
    types = Position, Mover, Intent, Route
    positions, movers, intents, routes = map(world.table, types)
    return world.cache(PinnedCache).pin(Bodies(positions, movers, intents, routes, world.rows(*types)))


@expanded
def body(bodies: Bodies, index: int) -> tuple[Row, Row, Row, Row]:
    """The Position, Mover, Intent and Route of one ent."""
    rows = bodies.rows
    return (
        bodies.positions[rows[0, index]],
        bodies.movers[rows[1, index]],
        bodies.intents[rows[2, index]],
        bodies.routes[rows[3, index]],
    )


@inlined
def is_mid_step(mover: Row) -> bool:
    """Whether a slow step or a costly tile still holds the ent."""
    return bool(mover.debt >= 1 - _ROUNDING)


@inlined
def makes_way(one: Row, other: Row) -> bool:
    """Whether the first lets the second push it. Each has the `yields` and `team` of a Mover."""
    return bool(one.yields and (one.team == other.team or one.team == 0 or other.team == 0))


@inlined
def is_at_rest(route: Row) -> bool:
    """Whether the ent is neither on its way nor going back to its spot."""
    return bool(not route.walking and (route.remaining == 0 or route.remaining >= FAR))


def stands_still(world: World, entity: Entity) -> bool:
    return is_at_rest.py_func(world.get(entity, Route))  # type: ignore[attr-defined,no-any-return]


def gives_way_to(world: World, entity: Entity, other: Entity) -> bool:
    return makes_way.py_func(world.get(entity, Mover), world.get(other, Mover))  # type: ignore[attr-defined,no-any-return]


def is_held_by_its_step(world: World, entity: Entity) -> bool:
    return is_mid_step.py_func(world.get(entity, Mover))  # type: ignore[attr-defined,no-any-return]


class _BodyGrid:
    def __init__(self, world: World) -> None:
        self.grid = np.full(len(world.resource(TileMap).tiles), NOBODY, np.int32)
        self.filled = np.zeros(0, np.int32)

    def restored(self) -> None:
        """Nothing to do: it is filled anew for each use."""


def bodies_by_tile(world: World, bodies: Bodies) -> Array:
    """For reading: on each tile the index in `bodies` of its ent, or NOBODY."""
    kept = world.cache(_BodyGrid)
    if len(kept.filled) != bodies.rows.shape[1]:
        kept.grid[kept.filled] = NOBODY
        kept.filled = np.zeros(bodies.rows.shape[1], np.int32)
    _fill_grid(bodies, kept.grid, kept.filled)
    return kept.grid


@kernel(allocates=False)
def _fill_grid(bodies: Bodies, grid: Array, filled: Array) -> None:
    for tile in filled:
        grid[tile] = NOBODY
    for index in range(len(filled)):
        filled[index] = bodies.positions[bodies.rows[0, index]].tile
        grid[filled[index]] = index
