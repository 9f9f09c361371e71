"""Kernels that find whose view has changed, and note where ents last saw each other."""

from typing import NamedTuple

import numpy as np

from ...components.senses import MANY_ROOMS, SIGHTINGS
from ...components.tilemap import NO_ROOM, NOWHERE, SIDES, Terrain
from ...ecs import kernel
from ...ecs.fields import NO_ENTITY, Array, Row
from ...ecs.kernels import helper, inlined
from ..terrain.geometry import coordinates, neighbour, side_step, ways_from
from .vision import Scenery, can_see, room_touched, touch_same_rooms, touches_room

NO_SIGHT = _END = -1
_NEVER_SEEN, _CROWDED = -2, -3

ONLOOKER = np.dtype(
    [*[(name, np.int32) for name in ("entity", "tile", "earlier", "row")], ("has_new_view", np.bool_)], align=True
)
"""An ent on the map, its tile now and when perception last ran, and its row of Sight or NO_SIGHT."""
LOOK = np.dtype([(name, np.int32) for name in ("entity", "room", "is_new")])
"""A room, or MANY_ROOMS, about which an ent may be wrong. Unless it `is_new` in view, only by the latest changes."""


class Watch(NamedTuple):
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
def look_round(scenery: Scenery, watch: Watch, changed: Array) -> int:
    """Update what each Sight has in view, given the tiles that have changed. Returns the number of `looks`."""
    for sight in watch.sights:
        sight.changed, sight.missed, sight.company_changed = sight.missed, False, False
    looks = 0
    for index, ent in enumerate(watch.ents):
        mover, ent.tile = watch.movers[watch.rows[1, index]], watch.positions[watch.rows[0, index]].tile
        ent.earlier, mover.noticed_at = mover.noticed_at, ent.tile
        ent.has_new_view = ent.tile != ent.earlier and not _keeps_view(scenery, ent.tile, ent.earlier)
        if ent.row == NO_SIGHT:
            continue
        sight = watch.sights[ent.row]
        missed, first, second = sight.changed or sight.rooms[0] == MANY_ROOMS, sight.rooms[0], sight.rooms[1]
        sees_just_rooms = first >= 0 and room_touched(scenery, ent.tile, -1) != NO_ROOM
        sight.changed |= ent.has_new_view or (ent.tile != ent.earlier and not sees_just_rooms)
        if not sight.changed and (not sees_just_rooms or second != NO_ROOM or watch.stirred[first]):
            for tile in changed:
                sight.changed |= can_see(scenery, ent.tile, sight.radius, tile)
        if sight.changed:
            _note_rooms(scenery, sight, ent.tile)
            for slot in range(1 if sight.rooms[0] == MANY_ROOMS or sight.rooms[1] == NO_ROOM else 2):
                room, look = sight.rooms[slot], watch.looks[looks]
                look.entity, look.room, look.is_new = ent.entity, room, missed or (room != first and room != second)
                looks += look.is_new or watch.stirred[room]
    return looks


@kernel
def meet(scenery: Scenery, watch: Watch, occupant: Array, tick: int) -> list[tuple[int, int]]:
    """Note who sees whom. Returns (observer, ent) for each ent that came into an alert observer's view.

    The work is in proportion to the ents that changed rooms, times those in the rooms concerned.
    """
    met = [(0, 0) for _ in range(0)]
    _list_by_room(scenery, watch)
    for index, ent in enumerate(watch.ents):
        if ent.row != NO_SIGHT and watch.sights[ent.row].radius > 0:
            _scan_radius(scenery, watch.sights[ent.row], ent.tile, occupant, tick, met)
        if not ent.has_new_view:
            continue
        last_room = NO_ROOM
        for vantage in (ent.tile, ent.earlier):
            for way in range(-1, ways_from(scenery.grid, vantage) if vantage != NOWHERE else -1):
                room = room_touched(scenery, vantage, way)
                if room == NO_ROOM or room == last_room:
                    continue
                entry, last_room = watch.first[room], room
                while entry != _END:
                    other, entry = watch.listed[entry], watch.following[entry]
                    if other != index:
                        for observer, seen in _compare(scenery, watch.sights, ent, watch.ents[other], tick):
                            if observer != NO_ENTITY:
                                met.append((observer, seen))
    return met


@inlined
def _keeps_view(scenery: Scenery, tile: int, earlier: int) -> bool:
    return earlier != NOWHERE and (_is_plain_step(scenery, tile, earlier) or touch_same_rooms(scenery, tile, earlier))


@helper
def _note_rooms(scenery: Scenery, sight: Row, tile: int) -> None:
    first = second = NO_ROOM
    simple = sight.radius == 0
    for way in range(-1, ways_from(scenery.grid, tile)):
        room = room_touched(scenery, tile, way)
        if room != NO_ROOM and room != first and room != second:
            simple &= second == NO_ROOM
            first, second = room, first
    for way in range(ways_from(scenery.grid, tile) if room_touched(scenery, tile, -1) == NO_ROOM else 0):
        beside = neighbour(scenery.grid, tile, way)  # from a door, it may be far from either room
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
    for side in range(SIDES):
        step = side_step(scenery.grid.stride, side)
        for beside in (scenery.room[tile + step], scenery.room[earlier + step]):
            if beside != room and beside != NO_ROOM:
                return False
    return True


@helper
def _list_by_room(scenery: Scenery, watch: Watch) -> None:
    first, count = watch.first, 0
    for room in range(len(first)):
        first[room] = _END
    for index, ent in enumerate(watch.ents):
        for way in range(-1, ways_from(scenery.grid, ent.tile)):
            room = room_touched(scenery, ent.tile, way)
            if room != NO_ROOM and (first[room] == _END or watch.listed[first[room]] != index):
                watch.listed[count], watch.following[count], first[room] = index, first[room], count
                count += 1


@helper
def _compare(scenery: Scenery, sights: Array, one: Row, other: Row, tick: int) -> tuple[tuple[int, int], ...]:
    """Note it if two ents have come into each other's view, or left it. Returns who must report whom."""
    were_here = one.earlier != NOWHERE and other.earlier != NOWHERE
    sees = can_see(scenery, one.tile, 0, other.tile)
    if sees == (were_here and can_see(scenery, one.earlier, 0, other.earlier)):
        return (NO_ENTITY, NO_ENTITY), (NO_ENTITY, NO_ENTITY)
    return _notice(sights, one, other, sees, were_here, tick), _notice(sights, other, one, sees, were_here, tick)


@inlined
def _notice(sights: Array, observer: Row, other: Row, sees: bool, were_here: bool, tick: int) -> tuple[int, int]:
    if observer.row != NO_SIGHT:
        sight = sights[observer.row]
        if sight.radius == 0 and (were_here or sight.alert):  # at the start everyone knows where everyone is
            sight.company_changed = True
            last_seen = _note(sight, other.entity, other.tile if sees else other.earlier, tick)
            if sees and last_seen != tick and sight.alert:
                return int(np.int64(observer.entity)), int(np.int64(other.entity))
    return NO_ENTITY, NO_ENTITY


@kernel
def _scan_radius(
    scenery: Scenery, sight: Row, eye: int, occupant: Array, tick: int, met: list[tuple[int, int]]
) -> None:
    grid = scenery.grid
    x, y, _ = coordinates(grid, eye)
    height = grid.floor_size // grid.stride - 2
    for down in range(max(-sight.radius, -y), min(sight.radius, height - 1 - y) + 1):
        for right in range(max(-sight.radius, -x), min(sight.radius, grid.stride - 3 - x) + 1):
            tile = eye + down * grid.stride + right
            if occupant[tile] != NO_ENTITY and tile != eye and can_see(scenery, eye, sight.radius, tile):
                last_seen = _note(sight, occupant[tile], tile, tick)
                if last_seen < tick - 1 and last_seen != _CROWDED:
                    sight.company_changed = True
                    if sight.alert:
                        met.append((int(np.int64(sight.entity)), int(np.int64(occupant[tile]))))


@helper
def _note(sight: Row, entity: int, tile: int, tick: int) -> int:
    """Record a sighting over that ent's last or the oldest. Returns when it was last seen."""
    slot = 0
    for index in range(SIGHTINGS):
        if sight.seen_ents[index] == entity:
            slot = index
            break
        if sight.seen_ticks[index] < sight.seen_ticks[slot]:
            slot = index
    known = sight.seen_ents[slot] == entity
    if not known and sight.radius > 0 and sight.seen_ents[slot] != NO_ENTITY and sight.seen_ticks[slot] >= tick - 1:
        sight.company_changed = True  # too many in view to tell who is new
        return _CROWDED
    last_seen = sight.seen_ticks[slot] if known else _NEVER_SEEN
    sight.seen_ents[slot], sight.seen_tiles[slot], sight.seen_ticks[slot] = entity, tile, tick
    return int(last_seen)
