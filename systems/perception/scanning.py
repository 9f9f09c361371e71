"""Kernels for those who do not simply see whole rooms, and so look at their surroundings tile by tile."""

import numpy as np

from ...components.senses import SIGHTINGS
from ...components.tilemap import DIRECTIONS, NO_ROOM, TileMap
from ...ecs import World, kernel
from ...ecs.fields import NO_ENTITY, Array, Row
from ...ecs.jit.kernels import helper, inlined
from ..terrain.geometry import touched, touches_from
from .bitmaps import has_tile, list_square
from .looking import NO_SIGHT, Onlookers
from .sightings import CROWDED, END, note_sighting
from .vision import Scenery, room_touched, sees, touches_room


def scan_space(world: World) -> Array:
    """A cache: room for a list of tiles."""
    return np.empty(len(world.resource(TileMap).tiles), np.int32)


@helper
def list_in_view(scenery: Scenery, onlookers: Onlookers, ent: Row, marks: Array, found: Array) -> int:
    """List the tiles of a bitmap that are in an ent's view, but for its own. With no radius, only those of ents."""
    count = 0
    for index in range(list_near(scenery, onlookers, ent, marks, found)):
        if is_in_view(scenery, onlookers, ent, found[index]):
            found[count], count = found[index], count + 1
    return count


@inlined
def is_in_view(scenery: Scenery, onlookers: Onlookers, ent: Row, tile: int) -> bool:
    sight = onlookers.sights[ent.row]
    return bool(tile != ent.tile and sees(scenery, ent.tile, sight.radius, sight.facing, sight.cone, tile))


@helper
def list_near(scenery: Scenery, onlookers: Onlookers, ent: Row, marks: Array, found: Array) -> int:
    """At least those of `list_in_view`."""
    grid, eye, radius = scenery.grid, ent.tile, onlookers.sights[ent.row].radius
    if radius == 0:
        return _list_rooms(scenery, onlookers, eye, marks, found)
    count = list_square(grid, marks, eye, radius, found)
    for way in range(DIRECTIONS, touches_from(grid, eye)):
        end = touched(grid, eye, way)
        if has_tile(marks, end) and not _is_among(found, count, end):
            found[count], count = end, count + 1
    return count


@helper
def _list_rooms(scenery: Scenery, onlookers: Onlookers, eye: int, marks: Array, found: Array) -> int:
    """Each ent is listed with the first of the eye's rooms that it touches."""
    count, ways = 0, touches_from(scenery.grid, eye)
    for way in range(-1, ways):
        room = room_touched(scenery, eye, way)
        is_repeat = room == NO_ROOM
        for earlier in range(-1, way):
            is_repeat |= room_touched(scenery, eye, earlier) == room
        entry = END if is_repeat else onlookers.first[room]
        while entry != END:
            tile, entry = onlookers.ents[onlookers.listed[entry]].tile, onlookers.following[entry]
            is_new = has_tile(marks, tile)
            for earlier in range(-1, way if is_new else -1):
                is_new &= not touches_room(scenery, tile, room_touched(scenery, eye, earlier))
            if is_new:
                found[count], count = tile, count + 1
    for way in range(ways):  # two doors side by side may have no room in common
        beside = touched(scenery.grid, eye, way)
        if has_tile(marks, beside) and not _is_among(found, count, beside):
            found[count], count = beside, count + 1
    return count


@helper
def _is_among(found: Array, count: int, tile: int) -> bool:
    is_there = False
    for index in range(count):
        is_there |= found[index] == tile
    return is_there


@kernel
def scan_for_ents(
    scenery: Scenery, onlookers: Onlookers, occupant: Array, occupied: Array, found: Array, tick: int
) -> list[tuple[int, int]]:
    """As `meet`, for the others. If any has no radius, that must have run."""
    met = [(0, 0) for _ in range(0)]
    for ent in onlookers.ents:
        if ent.row == NO_SIGHT or not onlookers.sights[ent.row].by_tiles:
            continue
        sight = onlookers.sights[ent.row]
        for index in range(list_in_view(scenery, onlookers, ent, occupied, found)):
            other = occupant[found[index]]
            last_seen = note_sighting(sight, other, found[index], tick)
            if last_seen < tick - 1 and last_seen != CROWDED:
                sight.company_changed = True
                if sight.alert:
                    met.append((int(np.int64(ent.entity)), int(np.int64(other))))
        for slot in range(SIGHTINGS):  # has anyone just gone?
            sight.company_changed |= sight.seen_ents[slot] != NO_ENTITY and sight.seen_ticks[slot] == tick - 1
    return met


@kernel
def scan_for_changes(
    scenery: Scenery, onlookers: Onlookers, looks: int, changed: Array, any_changed: bool, found: Array
) -> tuple[int, list[tuple[int, int]]]:
    """Take the looks of those with a radius off the list. Returns how many stay, and who sees which changed tile."""
    left, seen = 0, [(0, 0) for _ in range(0)]
    for look in range(looks):
        ent = onlookers.ents[onlookers.looks[look].onlooker]
        if onlookers.sights[ent.row].radius == 0:
            onlookers.looks[left], left = onlookers.looks[look], left + 1
            continue
        if has_tile(changed, ent.tile):
            seen.append((int(np.int64(ent.entity)), int(np.int64(ent.tile))))
        for index in range(list_in_view(scenery, onlookers, ent, changed, found) if any_changed else 0):
            seen.append((int(np.int64(ent.entity)), int(np.int64(found[index]))))
    return left, seen
