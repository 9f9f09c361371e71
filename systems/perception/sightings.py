"""Kernels that note where ents last saw each other."""

import numpy as np

from ...components.senses import SIGHTINGS
from ...components.tilemap import NO_ROOM, NOWHERE
from ...ecs import kernel
from ...ecs.fields import NO_ENTITY, Array, Row
from ...ecs.jit.kernels import helper, inlined
from ..terrain.geometry import touches_from
from .looking import NO_SIGHT, Onlookers
from .vision import Scenery, in_sight, room_touched

END = -1
_NEVER_SEEN, CROWDED = -2, -3


@kernel
def meet(scenery: Scenery, onlookers: Onlookers, tick: int) -> list[tuple[int, int]]:
    """For those who see whole rooms, note who sees whom. Returns (observer, newcomer) if the observer is alert.

    The work is in proportion to the ents that changed rooms, times those in the rooms concerned.
    """
    met = [(0, 0) for _ in range(0)]
    list_by_room(scenery, onlookers)
    for index, ent in enumerate(onlookers.ents):
        if not ent.has_new_view:
            continue
        last_room = NO_ROOM
        for vantage in (ent.tile, ent.earlier):
            for way in range(-1, touches_from(scenery.grid, vantage) if vantage != NOWHERE else -1):
                room = room_touched(scenery, vantage, way)
                if room == NO_ROOM or room == last_room:
                    continue
                entry, last_room = onlookers.first[room], room
                while entry != END:
                    other, entry = onlookers.listed[entry], onlookers.following[entry]
                    if other != index:
                        for observer, seen in _compare(scenery, onlookers.sights, ent, onlookers.ents[other], tick):
                            if observer != NO_ENTITY:
                                met.append((observer, seen))
    return met


@helper
def list_by_room(scenery: Scenery, onlookers: Onlookers) -> None:
    first, count = onlookers.first, 0
    for room in range(len(first)):
        first[room] = END
    for index, ent in enumerate(onlookers.ents):
        for way in range(-1, touches_from(scenery.grid, ent.tile)):
            room = room_touched(scenery, ent.tile, way)
            if room != NO_ROOM and (first[room] == END or onlookers.listed[first[room]] != index):
                onlookers.listed[count], onlookers.following[count], first[room] = index, first[room], count
                count += 1


@helper
def _compare(scenery: Scenery, sights: Array, one: Row, other: Row, tick: int) -> tuple[tuple[int, int], ...]:
    """Note it if two ents have come into each other's view, or left it. Returns who must report whom."""
    if not (_sees_rooms(sights, one) or _sees_rooms(sights, other)):
        return (NO_ENTITY, NO_ENTITY), (NO_ENTITY, NO_ENTITY)
    were_here = one.earlier != NOWHERE and other.earlier != NOWHERE
    sees = in_sight(scenery, one.tile, 0, other.tile)
    if sees == (were_here and in_sight(scenery, one.earlier, 0, other.earlier)):
        return (NO_ENTITY, NO_ENTITY), (NO_ENTITY, NO_ENTITY)
    return _notice(sights, one, other, sees, were_here, tick), _notice(sights, other, one, sees, were_here, tick)


@inlined
def _sees_rooms(sights: Array, ent: Row) -> bool:
    return bool(ent.row != NO_SIGHT and not sights[ent.row].by_tiles)


@inlined
def _notice(sights: Array, observer: Row, other: Row, sees: bool, were_here: bool, tick: int) -> tuple[int, int]:
    if _sees_rooms(sights, observer):
        sight = sights[observer.row]
        if were_here or sight.alert:  # at the start everyone knows where everyone is
            sight.company_changed = True
            last_seen = note_sighting(sight, other.entity, other.tile if sees else other.earlier, tick)
            if sees and last_seen != tick and sight.alert:
                return int(np.int64(observer.entity)), int(np.int64(other.entity))
    return NO_ENTITY, NO_ENTITY


@helper
def note_sighting(sight: Row, entity: int, tile: int, tick: int) -> int:
    """Record a sighting over that ent's last or the oldest. Returns when it was last seen."""
    slot = 0
    for index in range(SIGHTINGS):
        if sight.seen_ents[index] == entity:
            slot = index
            break
        if sight.seen_ticks[index] < sight.seen_ticks[slot]:
            slot = index
    known = sight.seen_ents[slot] == entity
    if not known and sight.by_tiles and sight.seen_ents[slot] != NO_ENTITY and sight.seen_ticks[slot] >= tick - 1:
        sight.company_changed = True  # too many in view to tell who is new
        return CROWDED
    last_seen = sight.seen_ticks[slot] if known else _NEVER_SEEN
    sight.seen_ents[slot], sight.seen_tiles[slot], sight.seen_ticks[slot] = entity, tile, tick
    return int(last_seen)
