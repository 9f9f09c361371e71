"""Kernels that note where ents last saw each other."""

import numpy as np

from ...components.senses import SIGHTINGS
from ...components.tilemap import NO_ROOM, NOWHERE
from ...ecs import kernel
from ...ecs.fields import NO_ENTITY, Array, Row
from ...ecs.jit.kernels import helper, inlined
from ..terrain.geometry import coordinates, touches_from
from .looking import NO_SIGHT, Onlookers
from .vision import Scenery, can_see, room_touched

_END = -1
_NEVER_SEEN, _CROWDED = -2, -3


@kernel
def meet(scenery: Scenery, onlookers: Onlookers, occupant: Array, tick: int) -> list[tuple[int, int]]:
    """Note who sees whom. Returns (observer, ent) for each ent that came into an alert observer's view.

    The work is in proportion to the ents that changed rooms, times those in the rooms concerned.
    """
    met = [(0, 0) for _ in range(0)]
    _list_by_room(scenery, onlookers)
    for index, ent in enumerate(onlookers.ents):
        if ent.row != NO_SIGHT and onlookers.sights[ent.row].radius > 0:
            _scan_radius(scenery, onlookers.sights[ent.row], ent.tile, occupant, tick, met)
        if not ent.has_new_view:
            continue
        last_room = NO_ROOM
        for vantage in (ent.tile, ent.earlier):
            for way in range(-1, touches_from(scenery.grid, vantage) if vantage != NOWHERE else -1):
                room = room_touched(scenery, vantage, way)
                if room == NO_ROOM or room == last_room:
                    continue
                entry, last_room = onlookers.first[room], room
                while entry != _END:
                    other, entry = onlookers.listed[entry], onlookers.following[entry]
                    if other != index:
                        for observer, seen in _compare(scenery, onlookers.sights, ent, onlookers.ents[other], tick):
                            if observer != NO_ENTITY:
                                met.append((observer, seen))
    return met


@helper
def _list_by_room(scenery: Scenery, onlookers: Onlookers) -> None:
    first, count = onlookers.first, 0
    for room in range(len(first)):
        first[room] = _END
    for index, ent in enumerate(onlookers.ents):
        for way in range(-1, touches_from(scenery.grid, ent.tile)):
            room = room_touched(scenery, ent.tile, way)
            if room != NO_ROOM and (first[room] == _END or onlookers.listed[first[room]] != index):
                onlookers.listed[count], onlookers.following[count], first[room] = index, first[room], count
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
    for slot in range(SIGHTINGS):  # has anyone just gone?
        sight.company_changed |= sight.seen_ents[slot] != NO_ENTITY and sight.seen_ticks[slot] == tick - 1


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
