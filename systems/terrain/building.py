"""Makes a map from terrain: finds its rooms and joins its stairs."""

import numpy as np

from ...components.tilemap import DIRECTIONS, MAX_STAIRS_AT_A_TILE, MAX_TILES, NO_ROOM, NOWHERE, TILE, Terrain, TileMap
from ...ecs import Refused, kernel
from ...ecs.fields import Array
from .geometry import side_step

GOING_UP = (Terrain.STAIRS_UP, Terrain.STAIRS)
GOING_DOWN = (Terrain.STAIRS_DOWN, Terrain.STAIRS)


def check_size(floors: int, height: int, width: int) -> None:
    if floors * (height + 2) * (width + 2) > MAX_TILES:
        raise Refused(f"the map is {width} by {height} by {floors}, over the limit of {MAX_TILES:,} tiles")


def make_map(terrain: Array, costs: Array, floors: list[str]) -> TileMap:
    """A map from `[floor, y, x]` arrays of Terrain values and of ticks to cross."""
    count, height, width = terrain.shape
    check_size(count, height, width)
    size = count * (height + 2) * (width + 2)
    tilemap = TileMap(
        width,
        height,
        floors,
        tiles=np.zeros(size, TILE),
        room=np.full(size, NO_ROOM, np.int32),
        varied=np.zeros(size, np.bool_),
        drawn=np.zeros(size, np.bool_),
        stair=np.zeros(size, np.int32),
        links=np.zeros((1, MAX_STAIRS_AT_A_TILE), np.int32),
        occupant=np.zeros(size, np.int32),
    )
    tiles = tilemap.by_floor(tilemap.tiles)
    tiles["terrain"] = terrain
    tiles["cost"] = np.where(terrain == Terrain.WALL, 1, costs)
    kinds = tilemap.tiles["terrain"]
    tilemap.drawn[:] = kinds != Terrain.WALL
    tilemap.varied[:] = (kinds == Terrain.DOOR) | (tilemap.tiles["cost"] > 1)
    _number_rooms(is_room_floor(kinds), tilemap.stride, tilemap.room, np.empty(size, np.int32))
    for tile in np.flatnonzero(np.isin(kinds, GOING_UP)).tolist():
        join_aligned_stairs(tilemap, tile)
    return tilemap


def is_room_floor(terrain: Array) -> Array:
    return (terrain != Terrain.WALL) & (terrain != Terrain.DOOR)  # type: ignore[no-any-return]


@kernel(allocates=False)
def _number_rooms(is_floor: Array, stride: int, room: Array, stack: Array) -> None:
    rooms = 0
    for first in range(len(room)):
        if not is_floor[first] or room[first] != NO_ROOM:
            continue
        room[first], stack[0], height = rooms, first, 1
        while height:
            height -= 1
            tile = stack[height]
            for side in range(DIRECTIONS):
                beside = tile + side_step(stride, side)
                if is_floor[beside] and room[beside] == NO_ROOM:
                    room[beside], stack[height] = rooms, beside
                    height += 1
        rooms += 1


def join_aligned_stairs(tilemap: TileMap, tile: int) -> None:
    """Up joins down at the same x, y on the next floor."""
    kinds = tilemap.tiles["terrain"]
    for lower in (tile - tilemap.floor_size, tile):
        upper = lower + tilemap.floor_size
        if lower >= 0 and upper < len(kinds) and kinds[lower] in GOING_UP and kinds[upper] in GOING_DOWN:
            join(tilemap, lower, upper)


def join(tilemap: TileMap, one: int, other: int) -> None:
    """Make two tiles one step apart."""
    if one == other:
        raise Refused("stairs must join two different tiles")
    if other in tilemap.neighbours(one):
        return
    for tile in (one, other):
        if tilemap.links[tilemap.stair[tile], -1] != NOWHERE:
            raise Refused(f"more than {MAX_STAIRS_AT_A_TILE} stairs meet at {list(tilemap.position_of(tile))}")
    for here, there in ((one, other), (other, one)):
        if not tilemap.stair[here]:
            tilemap.stair[here] = len(tilemap.links)
            tilemap.links = np.pad(tilemap.links, ((0, 1), (0, 0)))
        row = tilemap.links[tilemap.stair[here]]
        row[np.count_nonzero(row)] = there
    tilemap.shape_revision = object()
