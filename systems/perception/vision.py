"""The one rule of what can be seen from where. It is symmetric, apart from the cone."""

import math
from typing import NamedTuple

import numpy as np

from ...components.motion import Position
from ...components.senses import ALL_ROUND, Opaque
from ...components.tilemap import DIRECTIONS, NO_ROOM, NOWHERE, Grid, Terrain, TileMap
from ...ecs import Entity, World, kernel, on_add, on_remove
from ...ecs.definitions import hook
from ...ecs.fields import Array
from ...ecs.jit.kernels import helper, inlined
from ...ecs.jit.references import pinned
from ..terrain.geometry import are_touching, coordinates, touched, touches_from

ANYWHERE = 0
"""A corner of the border, whose entry in `Scenery.screens` counts the whole map's."""
_WAY_X, _WAY_Y = (1, 0, -1, 0, 1, -1, -1, 1), (0, 1, 0, -1, 1, 1, -1, -1)
_ROUNDING = 1e-9


class Scenery(NamedTuple):
    grid: Grid
    room: Array  # the enclosures, which to sight are the rooms
    named_room: Array
    varied: Array
    screens: Array  # how many opaque things lie on each tile


class _Backdrop:
    def __init__(self, world: World) -> None:
        self.screens = np.zeros(len(world.resource(TileMap).tiles), np.int32)
        self._places: dict[Entity, int] = {}
        for thing, _, position in world.query(Opaque, Position):
            self.move_screen(thing, position.tile)
        self.refresh(world)

    def refresh(self, world: World) -> None:
        tilemap = world.resource(TileMap)
        self.links = tilemap.links
        self.scenery = pinned(Scenery(tilemap.grid, tilemap.enclosure, tilemap.room, tilemap.varied, self.screens))

    def move_screen(self, thing: Entity, tile: int) -> None:
        if earlier := self._places.pop(thing, NOWHERE):
            self.screens[[ANYWHERE, earlier]] -= 1
        if tile:
            self._places[thing] = tile
            self.screens[[ANYWHERE, tile]] += 1


def scenery_of(world: World) -> Scenery:
    backdrop = world.cache(_Backdrop)
    if backdrop.links is not world.resource(TileMap).links:  # with `spans`, the only array of a map that is replaced
        backdrop.refresh(world)
    return backdrop.scenery


def _move_screen(world: World, thing: Entity, *, is_there: bool) -> None:
    if position := world.try_get(thing, Position):
        world.cache(_Backdrop).move_screen(thing, position.tile if is_there else NOWHERE)
        world.resource(TileMap).swung.add(position.tile)


@on_add(Opaque)
def become_a_screen(world: World, thing: Entity) -> None:
    _move_screen(world, thing, is_there=True)


@hook("on_add", Position, having=Opaque)
def put_up_screen(world: World, thing: Entity) -> None:
    _move_screen(world, thing, is_there=True)


@on_remove(Opaque)
def cease_to_screen(world: World, thing: Entity) -> None:
    _move_screen(world, thing, is_there=False)


@hook("on_remove", Position, having=Opaque)
def take_down_screen(world: World, thing: Entity) -> None:
    _move_screen(world, thing, is_there=False)


@inlined
def room_touched(scenery: Scenery, tile: int, way: int) -> int:
    """The room of a tile's neighbour, or for way -1 its own. A wall or a door has none."""
    other = tile if way < 0 else touched(scenery.grid, tile, way)
    return int(scenery.room[other]) if 0 <= other < len(scenery.room) else NO_ROOM


@inlined
def touches_room(scenery: Scenery, tile: int, room: int) -> bool:
    for way in range(-1, touches_from(scenery.grid, tile)):
        if room_touched(scenery, tile, way) == room:
            return room != NO_ROOM
    return False


@helper
def touch_same_rooms(scenery: Scenery, one: int, other: int) -> bool:
    for tile, counterpart in ((one, other), (other, one)):
        for way in range(-1, touches_from(scenery.grid, tile)):
            room = room_touched(scenery, tile, way)
            if room != NO_ROOM and not touches_room(scenery, counterpart, room):
                return False
    return True


@kernel(allocates=False)
def sees(scenery: Scenery, eye: int, radius: int, facing: int, cone: float, tile: int) -> bool:
    return is_in_cone(scenery.grid, eye, facing, cone, tile) and in_sight(scenery, eye, radius, tile)


@kernel(allocates=False)
def is_in_cone(grid: Grid, eye: int, facing: int, cone: float, tile: int) -> bool:
    """By the tile's centre, with the edges included. Of another floor, a cone takes in just the end of the stairs."""
    if cone >= ALL_ROUND or tile == eye:
        return True
    (x, y, floor), (other_x, other_y, other_floor) = coordinates(grid, eye), coordinates(grid, tile)
    if floor != other_floor:
        return are_touching(grid, eye, tile)
    across, down = other_x - x, other_y - y
    lengths = math.sqrt((across**2 + down**2) * (1 if facing < DIRECTIONS else 2))
    return across * _WAY_X[facing] + down * _WAY_Y[facing] >= lengths * (math.cos(math.radians(cone / 2)) - _ROUNDING)


@helper
def in_sight(scenery: Scenery, eye: int, radius: int, tile: int) -> bool:
    """With no radius, two tiles see each other if they are in or beside one room. Neighbours always do."""
    if eye == tile or are_touching(scenery.grid, eye, tile):
        return True
    if radius > 0:
        x, y, floor = coordinates(scenery.grid, eye)
        other_x, other_y, other_floor = coordinates(scenery.grid, tile)
        corner = 2 if scenery.grid.moves > DIRECTIONS else 0  # what it can reach, it must be able to see
        in_range = floor == other_floor and (x - other_x) ** 2 + (y - other_y) ** 2 <= max(radius**2, corner)
        return in_range and _is_clear(scenery, eye, tile, True)
    tried = NO_ROOM
    for way in range(-1, touches_from(scenery.grid, eye)):
        room = room_touched(scenery, eye, way)
        if room != NO_ROOM and room != tried:
            if touches_room(scenery, tile, room):
                is_level = eye // scenery.grid.floor_size == tile // scenery.grid.floor_size
                return not (scenery.screens[ANYWHERE] and is_level) or _is_clear(scenery, eye, tile, False)
            tried = room
    return False


@kernel(allocates=False)
def has_line_of_sight(scenery: Scenery, one: int, other: int) -> bool:
    """Whether no wall, shut door or opaque thing lies on the line between the centres of two tiles of one floor."""
    return _is_clear(scenery, one, other, True)


@helper
def _is_clear(scenery: Scenery, one: int, other: int, walls_count: bool) -> bool:
    grid = scenery.grid
    x, y, floor = coordinates(grid, one)
    other_x, other_y, other_floor = coordinates(grid, other)
    across, down = abs(other_x - x), abs(other_y - y)
    step_x, step_y = 1 if other_x > x else -1, grid.stride if other_y > y else -grid.stride
    tile, columns, rows = one, 0, 0
    while tile != other and floor == other_floor:
        if tile != one and _hides(scenery, tile, walls_count):
            return False
        lead = (2 * columns + 1) * down - (2 * rows + 1) * across  # which edge of this tile the line meets first
        if lead == 0 and _hides(scenery, tile + step_x, walls_count) and _hides(scenery, tile + step_y, walls_count):
            return False  # it passes exactly through a corner, and both sides are shut
        if lead <= 0:
            tile, columns = tile + step_x, columns + 1
        if lead >= 0:
            tile, rows = tile + step_y, rows + 1
    return floor == other_floor


@inlined
def _hides(scenery: Scenery, tile: int, walls_count: bool) -> bool:
    return bool(scenery.screens[tile] > 0 or (walls_count and is_opaque(scenery.grid, tile)))


@inlined
def is_opaque(grid: Grid, tile: int) -> bool:
    """Whether it is a wall or a shut door."""
    record = grid.tiles[tile]
    return bool(
        record.terrain == Terrain.WALL or (record.terrain == Terrain.DOOR and (record.locked or grid.closed[tile]))
    )


@kernel(allocates=False)
def mark_visible(
    scenery: Scenery, eye: int, radius: int, facing: int, cone: float, tiles: Array, visible: Array
) -> None:
    for index in range(len(tiles)):
        visible[index] = sees(scenery, eye, radius, facing, cone, tiles[index])
