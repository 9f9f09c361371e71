"""The map and its entities as arrays, for NumPy and for users' kernels."""

import numpy as np

from ...components.motion import Position
from ...components.places import Goal, Where
from ...components.tilemap import Grid, TileMap, is_open
from ...ecs import World, kernel
from ...ecs.fields import NO_ENTITY, Array
from ...ecs.schema.nodes import Node
from ...ecs.schema.reading import Reader
from ..perception.vision import scenery_of
from ..terrain.geometry import coordinates
from ..terrain.regions import goal_tiles
from .arguments import Entities, entity_array, rows_on_map, rows_with, whole_radius


def positions(world: World, entities: Entities) -> Array:
    """A row of x, y, floor for each."""
    table, rows = world.table(Position), rows_on_map(world, entity_array(entities, "positions"))
    found = np.empty((len(rows), 3), np.int64)
    _copy_positions(table, rows, found)
    return found


@kernel(allocates=False)
def _copy_positions(table: Array, rows: Array, found: Array) -> None:
    for index, row in enumerate(rows):
        found[index, 0], found[index, 1], found[index, 2] = table[row].x, table[row].y, table[row].floor


def occupants(world: World) -> Array:
    """The ent on each tile or 0, as `[floor, y, x]`. It follows the world, and is only for reading."""
    tilemap = world.resource(TileMap)
    view = tilemap.by_floor(tilemap.occupant)
    view.flags.writeable = False
    return view


def count_near(world: World, radius: int, *components: type) -> Array:
    """As `[floor, y, x]`: how many entities with these components are in the square round each tile, or on it."""
    tilemap = world.resource(TileMap)
    counts = np.zeros((len(tilemap.floors), tilemap.height, tilemap.width), np.int32)
    _count_in_squares(world.table(Position), rows_with(world, components), whole_radius(world, radius), counts)
    return counts


@kernel
def _count_in_squares(table: Array, rows: Array, radius: int, counts: Array) -> None:
    """By a table of sums, so that any radius costs the same."""
    floors, height, width = counts.shape
    sums = np.zeros((floors, height + 1, width + 1), np.int32)
    for row in rows:
        sums[table[row].floor, table[row].y + 1, table[row].x + 1] += 1
    for floor in range(floors):
        own = sums[floor]
        for y in range(height):
            for x in range(width):
                own[y + 1, x + 1] += own[y, x + 1] + own[y + 1, x] - own[y, x]
        for y in range(height):
            top, bottom = max(y - radius, 0), min(y + radius + 1, height)
            for x in range(width):
                left, right = max(x - radius, 0), min(x + radius + 1, width)
                counts[floor, y, x] = own[bottom, right] - own[top, right] - own[bottom, left] + own[top, left]


def free_tiles(world: World, within: Where | None = None) -> Array:
    """Rows of x, y, floor: the tiles with no wall, lock, ent or blocking thing, on the map or in a room or area."""
    tilemap = world.resource(TileMap)
    if within is None:
        tiles = np.arange(len(tilemap.tiles), dtype=np.int32)
    else:
        tiles = np.unique(goal_tiles(world, Goal.read(Node.of(within, "free_tiles"), Reader(world, trial=True))))
    return _list_the_free(scenery_of(world).grid, tilemap.occupant, tiles)


@kernel
def _list_the_free(grid: Grid, occupant: Array, tiles: Array) -> Array:
    found, count = np.empty((len(tiles), 3), np.int64), 0
    for tile in tiles:
        if occupant[tile] == NO_ENTITY and is_open(grid.tiles[tile]):
            found[count, 0], found[count, 1], found[count, 2] = coordinates(grid, tile)
            count += 1
    return found[:count]
