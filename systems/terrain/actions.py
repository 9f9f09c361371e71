"""The timeline's actions on the map."""

from dataclasses import replace

from ...components.motion import Position
from ...components.places import Goal, Tile
from ...components.senses import Memory
from ...components.things import Held
from ...components.tilemap import NO_ROOM, SYMBOLS, Names, Terrain, TileMap, TileSpec, names_of
from ...ecs import Action, EntityName, Postponed, Refused, World, action, field
from ...ecs.schema.nodes import Node, unknown
from ...ecs.schema.reading import Reader
from ..reporting.event_text import wording
from ..timeline import entity_called
from .building import GOING_DOWN, GOING_UP
from .editing import give_to_room, new_room, set_terrain
from .enclosures import rooms_in
from .litter import things_on
from .placing import choose_tile, put_at

PLACED = wording("placed", "{who} is put somewhere else")
TILE_CHANGED = wording("tile_changed", "the tile at {at} is now {tile}")
ROOMS_CHANGED = wording("rooms_changed", "the rooms round {at} have changed")


def read_key(node: Node, reader: Reader) -> str:
    """What unlocks a door: a qualified prototype, or else an entity's name."""
    return reader.world.registry["prototype"].try_qualify(node.text(), node.place.pack) or EntityName.read(node, reader)


class TileKind(TileSpec):
    """A field of this type holds a TileSpec, given as a character of the drawing or as its fields."""

    @classmethod
    def read(cls, node: Node, reader: Reader) -> TileSpec:
        if node.is_mapping:
            spec = reader.record(TileSpec, node)
            tilemap = reader.world.try_resource(TileMap)
            if tilemap and spec.ground not in tilemap.grounds:
                grounds = tilemap.grounds[1:]
                raise node.value["ground"].error(
                    unknown("ground", spec.ground, grounds) + " Give it a tile in the legend."
                )
            return replace(spec, key=read_key(node.value["key"], reader)) if spec.key else spec
        known = {symbol: TileSpec(terrain) for symbol, terrain in SYMBOLS.items()} | reader.world.resource(Names).legend
        if node.text() not in known:
            raise node.error(unknown("tile", node.text(), known))
        return known[node.text()]


def doors_being_read(_: World) -> set[int]:
    """For a later action of the same timeline or call."""
    return set()


@action("set_tile")
class SetTile(Action):
    """Change a tile. It waits until no ent stands there, and for a wall until nothing lies there either."""

    at: Tile
    to: TileKind = field(doc='A character such as "#", or `{tile: floor, cost: 3}`.')

    @classmethod
    def read_arguments(cls, node: Node, reader: Reader) -> "SetTile":
        edit = reader.record(cls, node)
        if edit.to.tile == Terrain.DOOR:
            reader.world.cache(doors_being_read).add(edit.at)
        return edit

    def perform(self, world: World) -> None:
        tilemap = world.resource(TileMap)
        if (
            self.to.tile == Terrain.FLOOR
            and tilemap.stair[self.at]
            and tilemap.tiles["terrain"][self.at] in GOING_UP + GOING_DOWN
        ):
            raise Refused("stairs cannot be paved over; shut them with a wall")
        if tilemap.occupant[self.at] or (self.to.tile == Terrain.WALL and things_on(world, self.at)):
            raise Postponed
        at, before = list(tilemap.position_of(self.at)), tilemap.states.item(self.at)
        has_regrouped = set_terrain(world, int(self.at), self.to)
        if tilemap.states.item(self.at) != before:
            world.emit("tile_changed", at=at, tile=self.to.tile.name.lower())
        if has_regrouped:
            world.emit("rooms_changed", at=at)


@action("name_room")
class NameRoom(Action):
    """Make all the floor within the walls and doors round a tile a room of this name, or add it to that room."""

    name: str
    at: Tile

    @classmethod
    def read_arguments(cls, node: Node, reader: Reader) -> "NameRoom":
        naming, names = reader.record(cls, node), reader.world.resource(Names)
        for kind, taken in (("places", names.places), ("doors", names.doors), ("areas", names.areas)):
            if naming.name in taken:
                raise node.value["name"].error(f"'{naming.name}' is already one of the {kind}")
        return naming

    def perform(self, world: World) -> None:
        tilemap = world.resource(TileMap)
        at, enclosure = list(tilemap.position_of(self.at)), tilemap.enclosure.item(self.at)
        if enclosure == NO_ROOM:
            raise Refused(f"{at} is a {Terrain(tilemap.tiles['terrain'][self.at]).name.lower()}, and so in no room")
        room, former = room_called(world, self.name), rooms_in(world, enclosure)
        is_new = not tilemap.room_sizes[room]
        give_to_room(world, enclosure, room)
        for _, memory in world.query(Memory) if is_new else ():  # a new name teaches nobody the way there
            knew_it = memory.unknown_rooms.isdisjoint(former)
            (memory.unknown_rooms.discard if knew_it else memory.unknown_rooms.add)(room)
        world.emit("rooms_changed", at=at, what=self.name)


def room_called(world: World, name: str) -> int:
    """If there is none, a new room without tiles."""
    tilemap = world.resource(TileMap)
    if name not in names_of(world).rooms:
        tilemap.later_rooms[name] = new_room(tilemap)
    return names_of(world).rooms[name]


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
