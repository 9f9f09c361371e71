"""Every change of a tile passes through here, so that memories and route caches learn of it."""

from typing import Any

from ...components.things import Delivered, Inventory, Item
from ...components.tilemap import DIRECTIONS, NO_ROOM, Glimpse, Thing, TileMap, TileSpec
from ...ecs import Identity, World
from ...ecs.fields import NO_ENTITY
from .building import join_aligned_stairs
from .regions import NOT_IN_ROOMS, room_of, rooms_round

MOST_EDITS_LISTED = 4096


def glimpse(world: World, tile: int) -> Glimpse:
    """How a tile looks now. The contents of open containers show."""
    tilemap = world.resource(TileMap)
    things: list[Thing] = []
    showing = [(entity, NO_ENTITY) for entity in tilemap.things.get(tile, ())]
    for entity, inside in showing:
        inventory, delivered = world.try_get(entity, Inventory), world.try_get(entity, Delivered)
        closed = inventory is not None and inventory.closed
        identity, item = world.try_get(entity, Identity) or Identity(world.name_of(entity)), world.try_get(entity, Item)
        portable = item is not None and not item.fixed
        things.append(Thing(entity, identity, closed, portable, inside, delivered.tick if delivered else 0))
        if inventory and not closed:
            showing += [(each, inside or entity) for each in inventory.items]
    return Glimpse(tilemap.states.item(tile), tuple(things))


def about_to_change(world: World, tile: int) -> None:
    """Call before changing a tile or what lies on it, so that those who miss it remember it as it was."""
    tilemap = world.resource(TileMap)
    for room in rooms_round(tilemap, tile):
        tilemap.room_revisions[room] = tilemap.room_revisions.get(room, 0) + 1
    if tilemap.at_first is not None and tile not in tilemap.before:
        tilemap.before[tile] = glimpse(world, tile)
        tilemap.at_first.setdefault(tile, tilemap.before[tile])


def mark_varied(tilemap: TileMap, tile: int) -> None:
    if not (tilemap.varied[tile] or tilemap.drawn[tile]):
        tilemap.shape_revision = object()
    tilemap.varied[tile] = True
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


def set_terrain(world: World, tile: int, spec: TileSpec) -> None:
    """Rooms stay as they were drawn: a wall or door that becomes floor joins a room beside it."""
    tilemap = world.resource(TileMap)
    if (spec.tile in NOT_IN_ROOMS) != (room_of(tilemap, tile) == NO_ROOM):
        tilemap.shape_revision = object()
    edit_tile(world, tile, terrain=spec.tile, cost=spec.cost, locked=spec.locked, key=key_index(tilemap, spec.key))
    if spec.tile not in NOT_IN_ROOMS and tilemap.room[tile] == NO_ROOM:
        room = max(room_of(tilemap, beside) for beside in tilemap.neighbours(tile)[:DIRECTIONS])
        tilemap.room[tile] = tilemap.room.max() + 1 if room == NO_ROOM else room
    tilemap.terrain_revision = object()
    join_aligned_stairs(tilemap, tile)
