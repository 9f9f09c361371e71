"""The timeline's actions on the map."""

from dataclasses import replace
from itertools import chain

from ...components.motion import Position
from ...components.places import Goal, Tile, read_tile
from ...components.things import Held
from ...components.tilemap import SYMBOLS, Names, Terrain, TileMap, TileSpec
from ...ecs import Action, EntityName, Postponed, Refused, World, action, field
from ...ecs.schema.nodes import Node, unknown
from ...ecs.schema.reading import Reader
from ..reporting.event_text import wording
from ..timeline import Timeline, entity_called
from .building import GOING_DOWN, GOING_UP
from .editing import edit_tile, set_terrain
from .placing import choose_tile, put_at

PLACED = wording("placed", "{who} is put somewhere else")
LOCKED = wording("locked", "{what} is locked")
UNLOCKED = wording("unlocked", "{what} is unlocked")


def read_key(node: Node, reader: Reader) -> str:
    """What unlocks a door: a qualified prototype, or else an entity's name."""
    return reader.world.registry["prototype"].try_qualify(node.text(), node.place.pack) or EntityName.read(node, reader)


class TileKind(TileSpec):
    """A field of this type holds a TileSpec, given as a character of the drawing or as its fields."""

    @classmethod
    def read(cls, node: Node, reader: Reader) -> TileSpec:
        if node.is_mapping:
            spec = reader.record(TileSpec, node)
            return replace(spec, key=read_key(node.value["key"], reader)) if spec.key else spec
        known = {symbol: TileSpec(terrain) for symbol, terrain in SYMBOLS.items()} | reader.world.resource(Names).legend
        if node.text() not in known:
            raise node.error(unknown("tile", node.text(), known))
        return known[node.text()]


def door_name(world: World, tile: int) -> str:
    named = (name for name, door in world.resource(Names).doors.items() if door == tile)
    return next(named, f"the door at {list(world.resource(TileMap).position_of(tile))}")


def set_locked(world: World, tile: int, locked: bool, who: int | None = None) -> None:
    tilemap = world.resource(TileMap)
    if tilemap.tiles["terrain"][tile] != Terrain.DOOR:
        raise Refused(f"{list(tilemap.position_of(tile))} is not a door")
    edit_tile(world, tile, locked=locked)
    world.emit("locked" if locked else "unlocked", who, what=door_name(world, tile))


class Door(Tile):
    """A field of this type holds a tile that is a door, or that an earlier `set_tile` may make one."""

    @classmethod
    def read(cls, node: Node, reader: Reader) -> int:
        tile, tilemap = read_tile(node, reader), reader.world.resource(TileMap)
        if tilemap.tiles["terrain"][tile] != Terrain.DOOR and not _will_be_a_door(reader.world, tile):
            raise node.error(f"{list(tilemap.position_of(tile))} is not a door")
        return tile


def _will_be_a_door(world: World, tile: int) -> bool:
    timeline = world.try_resource(Timeline)
    coming = chain(world.queued_actions, *(timeline.entries.values() if timeline else ()))
    edits = (each for each in coming if isinstance(each, SetTile) and each.to.tile == Terrain.DOOR)
    return tile in world.cache(_doors_being_read) or any(each.at == tile for each in edits)


def _doors_being_read(_: World) -> set[int]:
    """For a later action of the same timeline or call."""
    return set()


@action("lock")
class Lock(Action):
    """Lock a door. An ent that stands in it can still walk out."""

    door: Door

    def perform(self, world: World) -> None:
        set_locked(world, self.door, True)


@action("unlock")
class Unlock(Action):
    """Unlock a door."""

    door: Door

    def perform(self, world: World) -> None:
        set_locked(world, self.door, False)


@action("set_tile")
class SetTile(Action):
    """Change a tile. It waits until no ent stands there, and for a wall until nothing lies there either."""

    at: Tile
    to: TileKind = field(doc='A character such as "#", or `{tile: floor, cost: 3}`.')

    @classmethod
    def read_arguments(cls, node: Node, reader: Reader) -> "SetTile":
        edit = reader.record(cls, node)
        if edit.to.tile == Terrain.DOOR:
            reader.world.cache(_doors_being_read).add(edit.at)
        return edit

    def perform(self, world: World) -> None:
        tilemap = world.resource(TileMap)
        if (
            self.to.tile == Terrain.FLOOR
            and tilemap.stair[self.at]
            and tilemap.tiles["terrain"][self.at] in GOING_UP + GOING_DOWN
        ):
            raise Refused("stairs cannot be paved over; shut them with a wall")
        if tilemap.occupant[self.at] or (self.to.tile == Terrain.WALL and self.at in tilemap.things):
            raise Postponed
        set_terrain(world, int(self.at), self.to)


@action("place")
class Place(Action):
    """Put an ent or a thing somewhere else at once. It waits until the tile is free."""

    who: EntityName
    at: Goal

    def perform(self, world: World) -> None:
        entity = entity_called(world, self.who)
        try:
            tile = choose_tile(world, entity, self.at)
        except Refused as refusal:
            if refusal.passing:
                raise Postponed from None
            raise
        world.discard(entity, Held)
        position = world.try_get(entity, Position)
        put_at(world, entity, tile, position.origin if position else tile)
        world.emit("placed", entity)
