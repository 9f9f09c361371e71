"""Kernels that find whose view has changed, and note where ents last saw each other."""

from typing import NamedTuple

import numpy as np

from ...components.senses import MANY_ROOMS, SIGHTINGS
from ...components.tilemap import MAX_WAYS, NO_ROOM, NOWHERE, SIDES, Terrain
from ...ecs import kernel
from ...ecs.fields import NO_ENTITY, Array, Row
from ...ecs.kernels import helper, inlined
from ...ecs.references import by_reference
from ..terrain.geometry import coordinates, neighbour, side_step, ways_from
from .vision import Scenery, can_see, room_touched, touch_same_rooms

_END = -1
_NEVER_SEEN, _CROWDED = -2, -3


class Onlookers(NamedTuple):
    """For each ent on the map: its entity, its tile, its tile when perception last ran, and its row of Sight."""

    entities: Array
    tiles: Array
    earlier: Array
    rows: Array
    sights: Array


@kernel
def look_round(view: Scenery, onlookers: Onlookers, occupant: Array, rooms: int, tick: int) -> list[tuple[int, int]]:
    """Update every Sight. Returns (observer, ent) for each ent that came into an alert observer's view.

    The work is in proportion to the ents that changed rooms, times those in the rooms concerned.
    """
    scenery, ents, met = by_reference(view), by_reference(onlookers), [(0, 0) for _ in range(0)]
    first, following, listed = _list_by_room(scenery, ents, rooms)
    for index in range(len(ents.tiles)):
        tile, earlier = ents.tiles[index], ents.earlier[index]
        moved_view = tile != earlier and not (
            earlier != NOWHERE and (_is_plain_step(scenery, tile, earlier) or touch_same_rooms(scenery, tile, earlier))
        )
        if ents.rows[index] != _END:
            sight = ents.sights[ents.rows[index]]
            if moved_view or sight.changed or (tile != earlier and sight.rooms[0] == MANY_ROOMS):
                sight.changed = True
                _note_rooms(scenery, sight, tile)
            if sight.radius > 0:
                _scan_radius(scenery, sight, tile, occupant, tick, met)
        last_room = NO_ROOM
        for vantage in (tile, earlier):
            for way in range(-1, ways_from(scenery.grid, vantage) if moved_view and vantage != NOWHERE else -1):
                room = room_touched(scenery, vantage, way)
                if room == NO_ROOM or room == last_room:
                    continue
                entry, last_room = first[room], room
                while entry != _END:
                    other, entry = listed[entry], following[entry]
                    if other != index:
                        for observer, seen in _compare(scenery, ents, index, other, tick):
                            if observer != NO_ENTITY:
                                met.append((observer, seen))
    return met


@helper
def _note_rooms(scenery: Scenery, sight: Row, tile: int) -> None:
    first = second = NO_ROOM
    simple = sight.radius == 0
    for way in range(-1, ways_from(scenery.grid, tile)):
        room = room_touched(scenery, tile, way)
        if room != NO_ROOM and room != first and room != second:
            simple &= second == NO_ROOM
            first, second = room, first
        if way >= 0 and scenery.room[tile] == NO_ROOM:  # from a door, the next tile may be another door
            simple &= scenery.grid.tiles[neighbour(scenery.grid, tile, way)].terrain != Terrain.DOOR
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


@kernel
def _list_by_room(scenery: Scenery, ents: Onlookers, rooms: int) -> tuple[Array, Array, Array]:
    """Linked lists of the ents in or beside each room."""
    first = np.full(rooms, _END)
    following = np.empty(len(ents.tiles) * (MAX_WAYS + 1), np.int64)
    listed, count = np.empty_like(following), 0
    for index in range(len(ents.tiles)):
        for way in range(-1, ways_from(scenery.grid, ents.tiles[index])):
            room = room_touched(scenery, ents.tiles[index], way)
            if room != NO_ROOM and (first[room] == _END or listed[first[room]] != index):
                listed[count], following[count], first[room] = index, first[room], count
                count += 1
    return first, following, listed


@helper
def _compare(scenery: Scenery, ents: Onlookers, one: int, other: int, tick: int) -> tuple[tuple[int, int], ...]:
    """Note it if two ents have come into each other's view, or left it. Returns who must report whom."""
    were_here = ents.earlier[one] != NOWHERE and ents.earlier[other] != NOWHERE
    sees = can_see(scenery, ents.tiles[one], 0, ents.tiles[other])
    if sees == (were_here and can_see(scenery, ents.earlier[one], 0, ents.earlier[other])):
        return (NO_ENTITY, NO_ENTITY), (NO_ENTITY, NO_ENTITY)
    return _notice(ents, one, other, sees, were_here, tick), _notice(ents, other, one, sees, were_here, tick)


@inlined
def _notice(ents: Onlookers, observer: int, other: int, sees: bool, were_here: bool, tick: int) -> tuple[int, int]:
    if ents.rows[observer] != _END:
        sight = ents.sights[ents.rows[observer]]
        if sight.radius == 0 and (were_here or sight.alert):  # at the start everyone knows where everyone is
            sight.company_changed = True
            last_seen = _note(sight, ents.entities[other], ents.tiles[other] if sees else ents.earlier[other], tick)
            if sees and last_seen != tick and sight.alert:
                return int(np.int64(ents.entities[observer])), int(np.int64(ents.entities[other]))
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


@kernel(allocates=False)
def mark_witnesses(scenery: Scenery, ents: Onlookers, tile: int, witnesses: Array) -> None:
    """Which rows of Sight have a tile in view."""
    for index in range(len(ents.tiles)):
        if ents.rows[index] != _END:
            sight = ents.sights[ents.rows[index]]
            witnesses[ents.rows[index]] |= can_see(by_reference(scenery), ents.tiles[index], sight.radius, tile)
