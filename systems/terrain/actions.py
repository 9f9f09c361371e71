"""The timeline's actions on the map."""

from ...components.motion import Position
from ...components.places import Goal, Tile
from ...components.senses import Memory
from ...components.things import Held
from ...components.tile_kinds import TileKind
from ...components.tilemap import NO_ROOM, Names, Terrain, TileMap, TileSpec, names_of
from ...ecs import Action, EntityName, Postponed, Refused, World, action, field
from ...ecs.schema.nodes import Node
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
        if paves_over_stairs(tilemap, self.at, self.to):
            raise Refused("stairs cannot be paved over; shut them with a wall")
        if tilemap.occupant[self.at] or (self.to.tile == Terrain.WALL and things_on(world, self.at)):
            raise Postponed
        change_tile(world, int(self.at), self.to)


def paves_over_stairs(tilemap: TileMap, tile: int, to: TileSpec) -> bool:
    is_stairs = tilemap.stair[tile] and tilemap.tiles["terrain"][tile] in GOING_UP + GOING_DOWN
    return to.tile == Terrain.FLOOR and bool(is_stairs)


def change_tile(world: World, tile: int, to: TileSpec) -> None:
    """With its events. No ent may stand there."""
    tilemap = world.resource(TileMap)
    at, before = list(tilemap.position_of(tile)), tilemap.states.item(tile)
    has_regrouped = set_terrain(world, tile, to)
    if tilemap.states.item(tile) != before:
        world.emit("tile_changed", at=at, tile=to.tile.name.lower())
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
