"""The floor level: a lower bound on the way between any two tiles, from where the stairs are.

It only guides the search over doors, so it cannot choose the wrong stairs.
"""

from typing import NamedTuple

import numpy as np

from ...components.motion import FAR
from ...components.tilemap import Grid, TileMap
from ...ecs import kernel
from ...ecs.fields import Array, Row
from ...ecs.jit.kernels import helper, inlined
from ..terrain.geometry import coordinates, straight_cost

LANDING = np.dtype([(name, np.int32) for name in ("x", "y", "floor", "bound")])
MOST_LANDINGS = 400
"""With more, the table between them would cost more than it saves, and stairs count as doors."""


class Floors(NamedTuple):
    """The tiles at which stairs end, and lower bounds between them. `between` is empty if the level is off."""

    landings: Array
    between: Array


def floor_graph(tilemap: TileMap, *, enabled: bool = True) -> Floors:
    tiles = np.flatnonzero(tilemap.stair).tolist()
    landings = np.array([(*tilemap.position_of(tile), 0) for tile in tiles], LANDING)
    if not (enabled and 0 < len(tiles) <= MOST_LANDINGS):
        return Floors(landings, np.zeros((0, 0), np.int32))
    between = np.full((len(tiles), len(tiles)), FAR, np.int32)
    _fill_straight_costs(tilemap.grid, landings, between)
    for index, tile in enumerate(tiles):
        between[index, np.searchsorted(tiles, list(filter(None, tilemap.links[tilemap.stair[tile]])))] = tilemap.unit
    for via in range(len(tiles)):
        np.minimum(between, between[:, via, None] + between[via], out=between)
    return Floors(landings, between)


@kernel(allocates=False)
def _fill_straight_costs(grid: Grid, landings: Array, between: Array) -> None:
    for row in range(len(landings)):
        for column in range(len(landings)):
            one, other = landings[row], landings[column]
            if one.floor == other.floor:
                between[row, column] = min(straight_cost(grid, abs(one.x - other.x), abs(one.y - other.y)), FAR)


@helper
def bound_landings(floors: Floors, grid: Grid, origin: int) -> None:
    """Give each landing a lower bound on its distance from the origin."""
    x, y, floor = coordinates(grid, origin)
    for landing in floors.landings:
        landing.bound = FAR
    for first in range(len(floors.landings)):
        start = floors.landings[first]
        if start.floor == floor:
            to_start = straight_cost(grid, abs(start.x - x), abs(start.y - y))
            for last in range(len(floors.landings)):
                onward = floors.between[first, last] if len(floors.between) else 0
                floors.landings[last].bound = min(floors.landings[last].bound, to_start + onward)


@helper
def bound_to_exit(grid: Grid, landings: Array, x: int, y: int, floor: int, door: Row) -> int:
    """A lower bound from the origin at x, y, floor to the nearest tile of an exit."""
    bound = _straight(grid, x, y, door) if floor == door.floor else FAR
    for landing in landings:
        if landing.floor == door.floor:
            bound = min(bound, landing.bound + _straight(grid, landing.x, landing.y, door))
    return bound


@inlined
def _straight(grid: Grid, x: int, y: int, door: Row) -> int:
    return straight_cost(grid, max(door.left - x, x - door.right, 0), max(door.top - y, y - door.bottom, 0))
