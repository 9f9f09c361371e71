"""Kernels that find whose view has changed, and note where ents last saw each other."""

from typing import NamedTuple

import numpy as np

from ...components.senses import SIGHTINGS
from ...components.tilemap import MAX_WAYS, NO_ROOM, NOWHERE
from ...ecs import kernel
from ...ecs.fields import NO_ENTITY, Array, Row
from ...ecs.kernels import helper
from ..terrain.geometry import coordinates, ways_from
from .vision import Scenery, can_see, room_touched, touches_no_other_rooms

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
def look_round(scenery: Scenery, ents: Onlookers, occupant: Array, rooms: int, tick: int) -> list[tuple[int, int]]:
    """Update every Sight. Returns (observer, ent) for each ent that came into an alert observer's view.

    The work is in proportion to the ents that changed rooms, times those in the rooms concerned.
    """
    met = [(0, 0) for _ in range(0)]
    first, following, listed = _list_by_room(scenery, ents, rooms)
    for index in range(len(ents.tiles)):
        tile, earlier = ents.tiles[index], ents.earlier[index]
        moved_view = tile != earlier and not (
            earlier != NOWHERE
            and touches_no_other_rooms(scenery, tile, earlier)
            and touches_no_other_rooms(scenery, earlier, tile)
        )
        if ents.rows[index] != _END:
            sight = ents.sights[ents.rows[index]]
            sight.changed |= moved_view or (sight.radius > 0 and tile != earlier)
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
                        _compare(scenery, ents, index, other, tick, met)
                        _compare(scenery, ents, other, index, tick, met)
    return met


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


@kernel
def _compare(
    scenery: Scenery, ents: Onlookers, observer: int, other: int, tick: int, met: list[tuple[int, int]]
) -> None:
    """Note it if one ent has come into another's view, or left it."""
    if ents.rows[observer] == _END or ents.sights[ents.rows[observer]].radius > 0:
        return
    sight, was_here = (
        ents.sights[ents.rows[observer]],
        ents.earlier[observer] != NOWHERE and ents.earlier[other] != NOWHERE,
    )
    if not (was_here or sight.alert):  # at the start everyone knows where everyone is
        return
    sees = can_see(scenery, ents.tiles[observer], 0, ents.tiles[other])
    saw = was_here and can_see(scenery, ents.earlier[observer], 0, ents.earlier[other])
    if sees != saw:
        sight.changed = True
        is_news = _note(sight, ents.entities[other], ents.tiles[other] if sees else ents.earlier[other], tick) != tick
        if sees and is_news and sight.alert:
            met.append((int(ents.entities[observer]), int(ents.entities[other])))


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
                    sight.changed = True
                    if sight.alert:
                        met.append((int(sight.entity), int(occupant[tile])))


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
        sight.changed = True  # too many in view to tell who is new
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
            witnesses[ents.rows[index]] = can_see(scenery, ents.tiles[index], sight.radius, tile)
