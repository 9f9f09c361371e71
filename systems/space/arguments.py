"""Checks the entities and positions that users' rules pass in. Kernels check no index, so nothing gets by here."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from ...components.motion import Position
from ...components.places import Tile, read_position
from ...components.tilemap import NOWHERE, TileMap
from ...ecs import Entity, World, kernel
from ...ecs.definitions import component_options
from ...ecs.fields import Array

Entities = Iterable[Entity] | Array
Positions = Sequence[Any] | Array
NO_ROW = -1
WHOLE = (int, np.integer)


def entity_array(entities: Entities, role: str) -> Array:
    array = entities if isinstance(entities, np.ndarray) else np.array(list(entities))
    if array.ndim != 1 or (array.size and array.dtype.kind not in "iu"):
        raise TypeError(f"{role}: expected entities, which are whole numbers; look names up with world.named")
    if array.dtype != np.int32 and array.size and not 0 <= array.min() <= array.max() < 2**31:
        raise LookupError(f"{role}: there is no entity {array.min() if array.min() < 0 else array.max()}")
    return np.ascontiguousarray(array, np.int32)


def position_rows(world: World, entities: Array) -> Array:
    """Each entity's row of Position, or NO_ROW."""
    rows = np.empty(len(entities), np.int64)
    _find_rows(world.table(Position), entities, rows)
    return rows


@kernel(allocates=False)
def _find_rows(positions: Array, entities: Array, rows: Array) -> None:
    """Each search starts from the last find, so entities that are in order cost a step or two each."""
    last = 0
    for index, entity in enumerate(entities):
        low, stride = last if last < len(positions) and positions[last].entity <= entity else 0, 1
        while low + stride < len(positions) and positions[low + stride].entity <= entity:
            low, stride = low + stride, 2 * stride
        while stride > 1:
            stride //= 2
            if low + stride < len(positions) and positions[low + stride].entity <= entity:
                low += stride
        last, rows[index] = low, low if low < len(positions) and positions[low].entity == entity else NO_ROW


def rows_on_map(world: World, entities: Array) -> Array:
    rows = position_rows(world, entities)
    if rows.min(initial=0) == NO_ROW:
        world.get(int(entities[rows.argmin()]), Position)  # for its error
    return rows


def tile_array(world: World, positions: Positions, role: str) -> Array:
    """Rows of x, y or x, y, floor, or a list of anything that names a tile."""
    tilemap = world.resource(TileMap)
    try:
        array = np.asarray(positions)
    except ValueError:  # of mixed forms
        array = np.empty(0)
    tiles = np.full(len(positions), NOWHERE, np.int32)
    if array.ndim == 2 and array.dtype.kind in "iu" and array.shape[1] in ((3,) if tilemap.floors[1:] else (2, 3)):
        _find_tiles(np.ascontiguousarray(array, np.int64), tilemap.width, tilemap.height, len(tilemap.floors), tiles)
    for index in () if tiles.all() else np.flatnonzero(tiles == NOWHERE).tolist():
        tiles[index] = read_position(world, positions[index], f"{role}, position {index}")
    return tiles


@kernel(allocates=False)
def _find_tiles(positions: Array, width: int, height: int, floors: int, tiles: Array) -> None:
    for index in range(len(tiles)):
        x, y, floor = positions[index, 0], positions[index, 1], positions[index, 2] if positions.shape[1] > 2 else 0
        if 0 <= x < width and 0 <= y < height and 0 <= floor < floors:
            tiles[index] = (floor * (height + 2) + y + 1) * (width + 2) + x + 1


def tiles_meant(world: World, where: Entities | Positions, role: str) -> tuple[Array, Array]:
    """The tiles of many entities or positions, and the entities or else zeros."""
    listed: Any = where if isinstance(where, np.ndarray) else list(where)
    if len(listed) and (type(listed[0]) is Tile or not isinstance(listed[0], int | np.integer)):
        return tile_array(world, listed, role), np.zeros(len(listed), np.int32)
    entities = entity_array(listed, role) if len(listed) else np.zeros(0, np.int32)
    return world.table(Position)["tile"][rows_on_map(world, entities)], entities


def rows_with(world: World, components: tuple[type, ...]) -> Array:
    """The rows of Position whose entities have all these components."""
    check_components(components)
    if all(component_options(cls).columnar for cls in components):
        return world.rows(Position, *components)[0]  # type: ignore[no-any-return]
    holders = set.intersection(*map(world.holders, (*components, Position)))
    return position_rows(world, np.sort(np.fromiter(holders, np.int32, len(holders))))


def check_components(components: tuple[object, ...]) -> None:
    for each in components:
        if not isinstance(each, type):
            raise TypeError(f"expected the classes of components, found {each!r}")


def whole_radius(world: World, radius: int) -> int:
    if not isinstance(radius, int | np.integer) or radius < 0:
        raise ValueError(f"a radius is a whole number of tiles, and at least 0; found {radius!r}")
    tilemap = world.resource(TileMap)
    return min(int(radius), max(tilemap.width, tilemap.height))
