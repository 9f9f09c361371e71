"""Who and what is in the square round an entity or a position."""

import numpy as np

from ...components.motion import Position
from ...components.places import Tile, Where, read_position
from ...components.tilemap import TileMap
from ...ecs import Entity, World, kernel
from ...ecs.fields import NO_ENTITY, Array
from ...ecs.jit.kernels import inlined
from ..perception.vision import Scenery, has_line_of_sight, scenery_of
from ..terrain.litter import Litter
from .arguments import WHOLE, Entities, Positions, check_components, rows_with, tiles_meant, whole_radius


class _Surroundings:
    def __init__(self, world: World) -> None:
        tilemap = world.resource(TileMap)
        self.occupant, self.stride, self.rows = tilemap.occupant, tilemap.stride, tilemap.height + 2
        self.found = np.empty(2 * (len(tilemap.tiles) // len(tilemap.floors)), np.int32)
        self.found_cells, self.occupants = self.found.data, tilemap.occupant.data


def near(world: World, where: Entity | Where, radius: int, *components: type, sight: bool = False) -> list[Entity]:
    """The ents and things that have these components in the square round an entity or a position, but not itself.

    They come row by row. With `sight`, walls and shut doors hide what is behind them.
    """
    if isinstance(where, WHOLE) and type(where) is not Tile:
        centre, tile = where, world.get(where, Position).tile
    else:
        centre, tile = NO_ENTITY, read_position(world, where, "near")
    space, litter = world.cache(_Surroundings), world.cache(Litter)
    litter.unread = 0
    if type(radius) is not int or not 0 <= radius < space.stride:
        radius = whole_radius(world, radius)
    if radius == 0:
        found = [*litter.on_tile.get(tile, ())]
        if ent := space.occupants[tile]:
            found.insert(0, ent)
        if centre:
            found.remove(centre)
    else:
        count = _gather(space.occupant, litter.sole, space.found, space.stride, space.rows, tile, radius, centre)
        found = space.found_cells[: abs(count)].tolist()
        if count < 0:
            found = [each for one in found for each in (litter.on_tile[-one] if one < 0 else (one,)) if each != centre]
    for cls in components:
        if not (holders := world.holders(cls)):
            check_components(components)
        found = [*filter(holders.__contains__, found)] if found else found
    if sight and radius:
        scenery = scenery_of(world)
        found = [each for each in found if has_line_of_sight(scenery, tile, world.get(each, Position).tile)]
    return found


@inlined
def _square(stride: int, rows: int, tile: int, radius: int) -> tuple[int, int, int]:
    """Its top left tile, width and height, cut to a floor with so many rows, border included."""
    row, column = tile // stride % rows, tile % stride
    left, top = min(radius, column - 1), min(radius, row - 1)
    return (
        tile - top * stride - left,
        left + 1 + min(radius, stride - 2 - column),
        top + 1 + min(radius, rows - 2 - row),
    )


@kernel(allocates=False)
def _gather(
    occupant: Array, sole: Array, found: Array, stride: int, rows: int, tile: int, radius: int, centre: int
) -> int:
    """Returns the length of the list. If a tile has several things, it is listed as its negative, and so is that."""
    first, width, height = _square(stride, rows, tile, radius)
    count = piles = 0
    for start in range(first, first + height * stride, stride):
        for other in range(start, start + width):
            for entity in (occupant[other], sole[other]):
                if entity != NO_ENTITY and entity != centre:
                    found[count], count, piles = entity if entity > 0 else -other, count + 1, piles + (entity < 0)
    return -count if piles else count


def pairs_near(
    world: World, where: Entities | Positions, radius: int, *components: type, sight: bool = False
) -> tuple[Array, Array]:
    """`near` for many entities or positions, as two arrays: an index into `where`, and an entity near that one."""
    tiles, centres = tiles_meant(world, where, "pairs_near")
    rows = rows_with(world, components)
    pairs = _pair_up(
        scenery_of(world),
        world.table(Position),
        rows,
        world.resource(TileMap).occupant,
        tiles,
        centres,
        whole_radius(world, radius),
        sight,
    )
    return pairs[0], pairs[1]


@kernel
def _pair_up(
    scenery: Scenery,
    positions: Array,
    rows: Array,
    occupant: Array,
    tiles: Array,
    centres: Array,
    radius: int,
    sight: bool,
) -> Array:
    grid = scenery.grid
    last, earlier = np.full(len(grid.tiles), -1, np.int32), np.empty(len(positions), np.int32)
    for is_ent in (False, True):  # a list for each tile: its ent, then its things in entity order
        for row in rows[::-1]:
            if (occupant[positions[row].tile] == positions[row].entity) == is_ent:
                earlier[row], last[positions[row].tile] = last[positions[row].tile], row
    pairs, count = np.empty((2, len(tiles) + 1), np.int64), 0
    for index, tile in enumerate(tiles):
        first, width, height = _square(grid.stride, grid.floor_size // grid.stride, tile, radius)
        for start in range(first, first + height * grid.stride, grid.stride):
            for other in range(start, start + width):
                row = last[other]
                if row >= 0 and sight and not has_line_of_sight(scenery, tile, other):
                    continue
                while row >= 0:
                    if count == pairs.shape[1]:
                        pairs = np.concatenate((pairs, pairs), axis=1)
                    pairs[0, count], pairs[1, count] = index, positions[row].entity
                    row, count = earlier[row], count + (positions[row].entity != centres[index])
    return pairs[:, :count]
