"""Every change of a tile passes through here, so that memories and route caches learn of it."""

from collections import Counter
from typing import Any

import numpy as np

from ...components.senses import Sight
from ...components.things import Delivered, Inventory, Item
from ...components.tilemap import NO_ROOM, Glimpse, Terrain, Thing, TileMap, TileSpec
from ...components.work import Blueprint
from ...ecs import Identity, World
from ...ecs.fields import NO_ENTITY, Array
from .building import join_aligned_stairs
from .enclosures import enclosure_tiles, enclosures_round, regroup
from .litter import Litter, things_on
from .regions import NOT_IN_ROOMS, room_of

MOST_EDITS_LISTED = 4096


def glimpse(world: World, tile: int) -> Glimpse:
    """How a tile looks now. The contents of open containers show, but not what has gone into a blueprint."""
    tilemap = world.resource(TileMap)
    things: list[Thing] = []
    showing = [(entity, NO_ENTITY) for entity in things_on(world, tile)]
    for entity, inside in showing:
        inventory, delivered = world.try_get(entity, Inventory), world.try_get(entity, Delivered)
        closed = inventory is not None and inventory.closed
        identity, item = world.try_get(entity, Identity) or Identity(world.name_of(entity)), world.try_get(entity, Item)
        portable = item is not None and not item.fixed
        things.append(Thing(entity, identity, closed, portable, inside, delivered.tick if delivered else 0))
        if inventory and not closed and not world.has(entity, Blueprint):
            showing += [(each, inside or entity) for each in inventory.items]
    return Glimpse(tilemap.states.item(tile), tuple(things))


def is_watched(world: World) -> bool:
    """Whether anyone could see a change, or miss it. Until someone can, the start is taken to be now."""
    at_first = world.resource(TileMap).at_first
    return at_first is not None and (len(at_first) > 0 or world.has_any(Sight))


def about_to_change(world: World, tile: int) -> None:
    """Call before changing a tile or what lies on it, so that those who miss it remember it as it was."""
    tilemap = world.resource(TileMap)
    world.cache(Litter).stirred.add(tile)
    if tilemap.at_first is None or not is_watched(world):
        return
    for room in enclosures_round(tilemap, tile):
        tilemap.room_revisions[room] = tilemap.room_revisions.get(room, 0) + 1
    if tile not in tilemap.before:
        tilemap.before[tile] = glimpse(world, tile)
        tilemap.at_first.setdefault(tile, tilemap.before[tile])


def mark_varied(tilemap: TileMap, tile: int) -> None:
    if not (tilemap.varied[tile] or tilemap.drawn[tile]):
        tilemap.shape_revision = object()
    tilemap.varied[tile] = True
    _list_edit(tilemap, tile)


def _list_edit(tilemap: TileMap, tile: int) -> None:
    if len(tilemap.edits) == MOST_EDITS_LISTED:
        tilemap.edits = []
    tilemap.edits.append(tile)


def edit_tile(world: World, tile: int, **values: Any) -> None:
    """Set fields of a tile's record."""
    tilemap = world.resource(TileMap)
    record = tilemap.tiles[tile]
    if all(int(record[name]) == value for name, value in values.items()):
        return
    about_to_change(world, tile)
    for name, value in values.items():
        record[name] = value
    mark_varied(tilemap, tile)
    tilemap.revision = object()


def key_index(tilemap: TileMap, key: str) -> int:
    if key not in tilemap.keys:
        tilemap.keys.append(key)
    return tilemap.keys.index(key)


def set_terrain(world: World, tile: int, spec: TileSpec) -> bool:
    """A wall or door that becomes floor joins a room beside it. Returns whether the enclosures have changed."""
    tilemap = world.resource(TileMap)
    is_floor, was_floor = spec.tile not in NOT_IN_ROOMS, room_of(tilemap, tile) != NO_ROOM
    ground = 0 if spec.tile == Terrain.WALL else tilemap.grounds.index(spec.ground)
    key = key_index(tilemap, spec.key)
    edit_tile(world, tile, terrain=spec.tile, cost=spec.cost, ground=ground, locked=spec.locked, key=key)
    if is_floor and tilemap.room[tile] == NO_ROOM:
        room = max(room_of(tilemap, beside) for beside in tilemap.sides(tile))
        _move_to_room(tilemap, np.array([tile]), new_room(tilemap) if room == NO_ROOM else room)
    elif spec.tile == Terrain.DOOR and tilemap.room[tile] != NO_ROOM:  # or `go_to` the room would end in the doorway
        _move_to_room(tilemap, np.array([tile]), NO_ROOM)
        tilemap.shape_revision = object()
    set_closing(world, tile, spec.closes_after)
    swing(world, tile, closed=spec.closed)
    tilemap.terrain_revision = object()
    if is_floor != was_floor:
        tilemap.shape_revision = object()
    has_regrouped = is_floor != was_floor and regroup(tilemap, tile)
    join_aligned_stairs(tilemap, tile)
    return has_regrouped


def new_room(tilemap: TileMap) -> int:
    tilemap.room_sizes.append(0)
    tilemap.shape_revision = object()
    return len(tilemap.room_sizes) - 1


def _move_to_room(tilemap: TileMap, tiles: Array, room: int) -> None:
    for former, count in Counter(tilemap.room[tiles].tolist()).items():
        if former != NO_ROOM:
            tilemap.room_sizes[former] -= count
    tilemap.room[tiles] = room
    if room != NO_ROOM:
        tilemap.room_sizes[room] += len(tiles)


def give_to_room(world: World, enclosure: int, room: int) -> None:
    tilemap = world.resource(TileMap)
    _move_to_room(tilemap, enclosure_tiles(world, enclosure), room)
    tilemap.regrouped.setdefault(enclosure, False)
    tilemap.regroupings += 1
    # With a new list, every cache looks at all the tiles.
    tilemap.edits, tilemap.shape_revision, tilemap.revision = [], object(), object()


def set_closing(world: World, door: int, after: int | None) -> None:
    """Have a door close by itself, or with None no longer."""
    tilemap = world.resource(TileMap)
    tilemap.closes_after.pop(door, None)
    tilemap.closes_at.pop(door, None)
    if after:
        tilemap.closes_after[door] = after
        swing(world, door, closed=bool(tilemap.closed[door]))


def swing(world: World, door: int, *, closed: bool) -> bool:
    """Open or close a door. False if it was so already."""
    tilemap = world.resource(TileMap)
    if closed:
        tilemap.closes_at.pop(door, None)
    elif door in tilemap.closes_after:
        tilemap.closes_at[door] = world.tick + tilemap.closes_after[door]
    if tilemap.closed[door] == closed:
        return False
    tilemap.closed[door] = closed
    tilemap.closed_doors += 1 if closed else -1
    tilemap.swung.add(door)
    _list_edit(tilemap, door)
    return True
