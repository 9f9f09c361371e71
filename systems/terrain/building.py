"""Makes a map from terrain: finds its rooms and joins its stairs."""

import numpy as np

from ...components.tilemap import (
    DIRECTIONS,
    MAX_STAIRS_AT_A_TILE,
    MAX_TILES,
    MAX_TILES_WITH_8_MOVES,
    NO_ROOM,
    NO_WAY,
    NOWHERE,
    STRAIGHT,
    TILE,
    Terrain,
    TileMap,
)
from ...ecs import Refused, kernel
from ...ecs.fields import Array
from .geometry import side_step

GOING_UP = (Terrain.STAIRS_UP, Terrain.STAIRS)
GOING_DOWN = (Terrain.STAIRS_DOWN, Terrain.STAIRS)


def check_size(floors: int, height: int, width: int, moves: int = DIRECTIONS) -> None:
    most = MAX_TILES if moves == DIRECTIONS else MAX_TILES_WITH_8_MOVES
    if floors * (height + 2) * (width + 2) > most:
        limit = f"{most:,} tiles" + (f" for {moves} moves" if moves != DIRECTIONS else "")
        raise Refused(f"the map is {width} by {height} by {floors}, over the limit of {limit}")


def make_map(terrain: Array, costs: Array, floors: list[str], grounds: Array | int = 0, moves: int = 4) -> TileMap:
    """A map from `[floor, y, x]` arrays of Terrain values, of ticks to cross and of kinds of ground."""
    count, height, width = terrain.shape
    check_size(count, height, width, moves)
    size = count * (height + 2) * (width + 2)
    tilemap = TileMap(
        width,
        height,
        floors,
        tiles=np.zeros(size, TILE),
        room=np.full(size, NO_ROOM, np.int32),
        enclosure=np.full(size, NO_ROOM, np.int32),
        closed=np.zeros(size, np.bool_),
        varied=np.zeros(size, np.bool_),
        drawn=np.zeros(size, np.bool_),
        stair=np.zeros(size, np.int32),
        links=np.zeros((1, MAX_STAIRS_AT_A_TILE), np.int32),
        spans=np.zeros((1, MAX_STAIRS_AT_A_TILE), np.int32),
        occupant=np.zeros(size, np.int32),
        moves=moves,
    )
    tiles = tilemap.by_floor(tilemap.tiles)
    tiles["terrain"] = terrain
    tiles["cost"] = np.where(terrain == Terrain.WALL, 1, costs)
    tiles["ground"] = np.where(terrain == Terrain.WALL, 0, grounds)
    kinds = tilemap.tiles["terrain"]
    tilemap.drawn[:] = kinds != Terrain.WALL
    tilemap.varied[:] = (kinds == Terrain.DOOR) | (tilemap.tiles["cost"] > 1) | (tilemap.tiles["ground"] > 0)
    tilemap.room[:] = tilemap.enclosure[:] = enclosures_of(kinds, tilemap.stride)
    tilemap.room_sizes, tilemap.enclosure_sizes = sizes_of(tilemap.room), sizes_of(tilemap.room)
    for tile in np.flatnonzero(np.isin(kinds, GOING_UP)).tolist():
        join_aligned_stairs(tilemap, tile)
    return tilemap


def is_room_floor(terrain: Array) -> Array:
    return (terrain != Terrain.WALL) & (terrain != Terrain.DOOR)  # type: ignore[no-any-return]


def enclosures_of(terrain: Array, stride: int) -> Array:
    """A number for each stretch of floor between walls and doors."""
    numbers = np.full(len(terrain), NO_ROOM, np.int32)
    _number_rooms(is_room_floor(terrain), stride, numbers, np.empty(len(terrain), np.int32))
    return numbers


def sizes_of(numbers: Array) -> list[int]:
    sizes: list[int] = np.bincount(numbers + 1)[1:].tolist()
    return sizes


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
        line_up = lower >= 0 and upper < len(kinds) and kinds[lower] in GOING_UP and kinds[upper] in GOING_DOWN
        if line_up and upper not in dict(tilemap.ends(lower)):
            join(tilemap, lower, upper)


def join(tilemap: TileMap, one: int, other: int, there: int = STRAIGHT, back: int = STRAIGHT) -> None:
    """Make two tiles one step apart: by stairs, or by a link with these spans."""
    what = "stairs" if there == STRAIGHT else "a link"
    if one == other:
        raise Refused(f"{what} must join two different tiles")
    if there == STRAIGHT and other in tilemap.touching(one):
        return
    if other in tilemap.sides(one):
        raise Refused("these tiles lie side by side, so they need no link; give one of them a `cost`")
    ends = [(one, other, there), (other, one, back)]
    if other in dict(tilemap.ends(one)):
        if dict(tilemap.ends(one))[other] != NO_WAY or back != NO_WAY:
            raise Refused("these tiles are joined already")
        tilemap.spans[tilemap.stair[one], tilemap.links[tilemap.stair[one]] == other], ends = there, []
    for here, _, _ in ends:
        if tilemap.links[tilemap.stair[here], -1] != NOWHERE:
            where = list(tilemap.position_of(here))
            raise Refused(f"more than {MAX_STAIRS_AT_A_TILE} stairs and links meet at {where}")
    for here, end, span in ends:
        if not tilemap.stair[here]:
            tilemap.stair[here] = len(tilemap.links)
            tilemap.links, tilemap.spans = (np.pad(each, ((0, 1), (0, 0))) for each in (tilemap.links, tilemap.spans))
        row = tilemap.stair[here]
        slot = np.count_nonzero(tilemap.links[row])
        tilemap.links[row, slot], tilemap.spans[row, slot] = end, span
        note_new_extent(tilemap, tilemap.enclosure.item(here))
    tilemap.shape_revision = object()


def note_new_extent(tilemap: TileMap, enclosure: int) -> None:
    tilemap.extent_revisions[enclosure] = tilemap.extent_revisions.get(enclosure, 0) + 1
