"""The kernel that finds whose view has changed, and which rooms each must look over."""

from typing import NamedTuple

import numpy as np

from ...components.senses import ALL_ROUND, MANY_ROOMS
from ...components.tilemap import DIRECTIONS, NO_ROOM, NOWHERE, Terrain
from ...ecs import kernel
from ...ecs.fields import Array, Row
from ...ecs.jit.kernels import helper, inlined
from ..terrain.geometry import side_step, touched, touches_from
from .vision import ANYWHERE, Scenery, room_touched, sees, touch_same_rooms, touches_room

NO_SIGHT = -1
ONLOOKER = np.dtype(
    [*[(name, np.int32) for name in ("entity", "tile", "earlier", "row")], ("has_new_view", np.bool_)], align=True
)
"""An ent on the map, its tile now and when perception last ran, and its row of Sight or NO_SIGHT."""
LOOK = np.dtype([(name, np.int32) for name in ("entity", "onlooker", "room", "is_new")])
"""A room, or MANY_ROOMS, about which an ent may be wrong. Unless it `is_new` in view, only by the latest changes."""


class Onlookers(NamedTuple):
    """The tables of the ents on the map and their aligned rows, and space to work in."""

    positions: Array
    movers: Array
    sights: Array
    rows: Array
    ents: Array
    looks: Array
    stirred: Array  # by room: whether a tile in or beside it has just changed
    first: Array  # by room: the start of a list of the ents in or beside it, which goes on in the next two
    following: Array
    listed: Array


@kernel(allocates=False)
def look_round(scenery: Scenery, onlookers: Onlookers, changed: Array) -> int:
    """Update what each Sight has in view, given the tiles that have changed. Returns the number of `looks`."""
    for sight in onlookers.sights:
        by_tiles = sight.radius > 0 or sight.cone < ALL_ROUND or scenery.screens[ANYWHERE] > 0
        sight.changed = sight.missed or sight.radius != sight.radius_used or sight.cone != sight.cone_used
        sight.changed |= by_tiles != sight.by_tiles
        sight.missed, sight.company_changed, sight.by_tiles = False, False, by_tiles
        sight.radius_used, sight.cone_used = sight.radius, sight.cone
    looks = 0
    for index, ent in enumerate(onlookers.ents):
        mover, ent.tile = onlookers.movers[onlookers.rows[1, index]], onlookers.positions[onlookers.rows[0, index]].tile
        ent.earlier, mover.noticed_at = mover.noticed_at, ent.tile
        ent.has_new_view = ent.tile != ent.earlier and not _keeps_view(scenery, ent.tile, ent.earlier)
        if ent.row == NO_SIGHT:
            continue
        sight = onlookers.sights[ent.row]
        first, second = sight.rooms[0], sight.rooms[1]
        all_is_new = sight.changed or first == MANY_ROOMS
        sees_just_rooms = first >= 0 and room_touched(scenery, ent.tile, -1) != NO_ROOM
        sight.changed |= ent.has_new_view or (ent.tile != ent.earlier and not sees_just_rooms)
        sight.changed |= scenery.named_room[ent.tile] != scenery.named_room[ent.earlier]  # in one of two joined rooms
        if not sight.changed and (not sees_just_rooms or second != NO_ROOM or onlookers.stirred[first]):
            for tile in changed:
                sight.changed = sight.changed or sees(scenery, ent.tile, sight.radius, sight.facing, sight.cone, tile)
        if sight.changed:
            if sight.by_tiles:
                sight.rooms[0], sight.rooms[1] = MANY_ROOMS, NO_ROOM
            else:
                _note_rooms(scenery, sight, ent.tile)
            for slot in range(1 if sight.rooms[0] == MANY_ROOMS or sight.rooms[1] == NO_ROOM else 2):
                room, look = sight.rooms[slot], onlookers.looks[looks]
                look.entity, look.room, look.is_new = ent.entity, room, all_is_new or (room != first and room != second)
                look.onlooker = index
                looks += look.is_new or onlookers.stirred[room]
    return looks


@inlined
def _keeps_view(scenery: Scenery, tile: int, earlier: int) -> bool:
    return earlier != NOWHERE and (_is_plain_step(scenery, tile, earlier) or touch_same_rooms(scenery, tile, earlier))


@helper
def _note_rooms(scenery: Scenery, sight: Row, tile: int) -> None:
    first = second = NO_ROOM
    simple = True
    for way in range(-1, touches_from(scenery.grid, tile)):
        room = room_touched(scenery, tile, way)
        if room != NO_ROOM and room != first and room != second:
            simple &= second == NO_ROOM
            first, second = room, first
    for way in range(touches_from(scenery.grid, tile) if room_touched(scenery, tile, -1) == NO_ROOM else 0):
        beside = touched(scenery.grid, tile, way)  # from a door, it may be far from either room
        plain_wall = scenery.grid.tiles[beside].terrain == Terrain.WALL and not scenery.varied[beside]
        simple &= plain_wall or touches_room(scenery, beside, first) or touches_room(scenery, beside, second)
    sight.rooms[0], sight.rooms[1] = first if simple and first != NO_ROOM else MANY_ROOMS, second


@inlined
def _is_plain_step(scenery: Scenery, tile: int, earlier: int) -> bool:
    """A quick test for the usual step, which stays within one room and so leaves the view as it was."""
    room = scenery.room[tile]
    if room == NO_ROOM or scenery.room[earlier] != room or scenery.grid.stair[tile] or scenery.grid.stair[earlier]:
        return False
    if scenery.varied[tile] or scenery.varied[earlier]:
        return False
    for side in range(DIRECTIONS):
        step = side_step(scenery.grid.stride, side)
        for beside in (scenery.room[tile + step], scenery.room[earlier + step]):
            if beside != room and beside != NO_ROOM:
                return False
    return True
