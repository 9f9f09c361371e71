"""The one rule of what can be seen from where. It is symmetric."""

from typing import NamedTuple

from ...components.tilemap import NO_ROOM, Grid, Terrain, TileMap
from ...ecs import World, kernel
from ...ecs.fields import Array
from ...ecs.jit.kernels import helper, inlined
from ...ecs.jit.references import pinned
from ..terrain.geometry import are_touching, coordinates, touched, touches_from


class Scenery(NamedTuple):
    grid: Grid
    room: Array  # the enclosures, which to sight are the rooms
    named_room: Array
    varied: Array


class _Backdrop:
    def __init__(self, world: World) -> None:
        self.refresh(world)

    def refresh(self, world: World) -> None:
        tilemap = world.resource(TileMap)
        self.links, self.scenery = (
            tilemap.links,
            pinned(Scenery(tilemap.grid, tilemap.enclosure, tilemap.room, tilemap.varied)),
        )


def scenery_of(world: World) -> Scenery:
    backdrop = world.cache(_Backdrop)
    if backdrop.links is not world.resource(TileMap).links:  # with `spans`, the only array of a map that is replaced
        backdrop.refresh(world)
    return backdrop.scenery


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
def can_see(scenery: Scenery, eye: int, radius: int, tile: int) -> bool:
    """With no radius, two tiles see each other if they are in or beside one room. Neighbours always do."""
    if eye == tile or are_touching(scenery.grid, eye, tile):
        return True
    if radius > 0:
        x, y, floor = coordinates(scenery.grid, eye)
        other_x, other_y, other_floor = coordinates(scenery.grid, tile)
        in_range = floor == other_floor and (x - other_x) ** 2 + (y - other_y) ** 2 <= radius**2
        return in_range and has_line_of_sight(scenery.grid, eye, tile)
    tried = NO_ROOM
    for way in range(-1, touches_from(scenery.grid, eye)):
        room = room_touched(scenery, eye, way)
        if room != NO_ROOM and room != tried:
            if touches_room(scenery, tile, room):
                return True
            tried = room
    return False


@kernel(allocates=False)
def has_line_of_sight(grid: Grid, one: int, other: int) -> bool:
    """Whether no wall or shut door lies on the line between the centres of two tiles of one floor."""
    x, y, floor = coordinates(grid, one)
    other_x, other_y, other_floor = coordinates(grid, other)
    across, down = abs(other_x - x), abs(other_y - y)
    step_x, step_y = 1 if other_x > x else -1, grid.stride if other_y > y else -grid.stride
    tile, columns, rows = one, 0, 0
    while tile != other and floor == other_floor:
        if tile != one and is_opaque(grid, tile):
            return False
        lead = (2 * columns + 1) * down - (2 * rows + 1) * across  # which edge of this tile the line meets first
        if lead == 0 and is_opaque(grid, tile + step_x) and is_opaque(grid, tile + step_y):
            return False  # it passes exactly through a corner, and both sides are shut
        if lead <= 0:
            tile, columns = tile + step_x, columns + 1
        if lead >= 0:
            tile, rows = tile + step_y, rows + 1
    return floor == other_floor


@inlined
def is_opaque(grid: Grid, tile: int) -> bool:
    record = grid.tiles[tile]
    return bool(
        record.terrain == Terrain.WALL or (record.terrain == Terrain.DOOR and (record.locked or grid.closed[tile]))
    )


@kernel(allocates=False)
def mark_visible(scenery: Scenery, eye: int, radius: int, tiles: Array, visible: Array) -> None:
    for index in range(len(tiles)):
        visible[index] = can_see(scenery, eye, radius, tiles[index])
