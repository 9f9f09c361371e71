"""`map`: its places, doors, rooms and areas, and its stairs and links."""

from dataclasses import dataclass

from ...components.places import Tile, read_tile
from ...components.tile_kinds import TileKind, read_key
from ...components.tilemap import (
    MAX_LINK_TICKS,
    MAX_OPEN_TICKS,
    NO_ROOM,
    NO_WAY,
    STRAIGHT,
    Names,
    Terrain,
    TileMap,
)
from ...ecs import Refused, field
from ...ecs.fields import Options
from ...ecs.schema.nodes import Node
from ...ecs.schema.reading import Reader, read_bool
from ...systems.terrain.actions import room_called
from ...systems.terrain.building import join
from ...systems.terrain.editing import edit_tile, key_index, set_closing, swing
from ..loading.assembly import POPULATE, Assembly, section
from .map import is_tile, legend_of, timeline_nodes


@dataclass(slots=True)
class Link:
    """A way from one tile to another, such as a drop, a ladder or a lift. Sight and reach do not pass through it."""

    start: Tile = field(key="from")
    end: Tile = field(key="to")
    ticks: int = field(default=1, min=1, max=MAX_LINK_TICKS, doc="How long it takes at full speed.")
    both_ways: bool = False


@section("map", POPULATE + 1)
def name_parts(assembly: Assembly, node: Node) -> None:
    taken: dict[str, str] = {}
    for key, add in (("places", _add_place), ("doors", _add_door), ("rooms", _add_room), ("areas", _add_area)):
        for name, entry in node.value[key].mapping().items() if key in node.value else ():
            with assembly.problems.gather():
                if taken.setdefault(name, key) != key:
                    raise entry.key_error(f"'{name}' is already one of the {taken[name]}")
                add(assembly.reader, name, entry)
                if key == "rooms":
                    _warn_of_second_name(assembly, name, entry)
    for entry in node.value["stairs"].items() if "stairs" in node.value else ():
        with assembly.problems.gather():
            assembly.reader.read(tuple[Tile, Tile], entry)
            _join(assembly.reader, entry, entry.value, STRAIGHT, STRAIGHT)
    for entry in node.value["links"].items() if "links" in node.value else ():
        with assembly.problems.gather():
            link = assembly.reader.record(Link, entry)
            back = link.ticks if link.both_ways else NO_WAY
            _join(assembly.reader, entry, [entry.value["from"], entry.value["to"]], link.ticks, back)
    for entry in timeline_nodes(assembly, "name_room", "name"):  # so that steps can name them beforehand
        if entry.text() not in taken:
            room_called(assembly.world, entry.text())
    for entry in filter(is_tile, legend_of(node).values()):
        with assembly.problems.gather():
            TileKind.read(entry, assembly.reader)


def _add_place(reader: Reader, name: str, node: Node) -> None:
    reader.world.resource(Names).places[name] = read_tile(node, reader)


def _add_door(reader: Reader, name: str, node: Node) -> None:
    entries = node.mapping("at", "locked", "key", "closed", "closes_after") if node.is_mapping else {"at": node}
    if "at" not in entries:
        raise node.error("a door needs `at`")
    world, tile = reader.world, read_tile(entries["at"], reader)
    tilemap = world.resource(TileMap)
    world.resource(Names).doors[name] = tile
    if tilemap.tiles["terrain"][tile] != Terrain.DOOR:
        raise entries["at"].error(f"{list(tilemap.position_of(tile))} is not a door; draw a + there")
    if "locked" in entries:
        edit_tile(world, tile, locked=read_bool(entries["locked"]))
    if "key" in entries:
        edit_tile(world, tile, key=key_index(tilemap, read_key(entries["key"], reader)))
    if "closes_after" in entries:
        set_closing(world, tile, reader.read(int | None, entries["closes_after"], Options(min=1, max=MAX_OPEN_TICKS)))
    if "closed" in entries:
        swing(world, tile, closed=read_bool(entries["closed"]))


def _add_room(reader: Reader, name: str, node: Node) -> None:
    tilemap, names = reader.world.resource(TileMap), reader.world.resource(Names)
    tile = read_tile(node, reader)
    room = int(tilemap.room[tile])
    if room == NO_ROOM:
        what = Terrain(tilemap.tiles["terrain"][tile]).name.lower()
        raise node.error(f"{list(tilemap.position_of(tile))} is a {what}, and so in no room")
    names.rooms[name] = room
    names.of_room.setdefault(room, name)


def _warn_of_second_name(assembly: Assembly, name: str, node: Node) -> None:
    names = assembly.world.resource(Names)
    if (first := names.room(names.rooms[name])) != name:
        advice = "a gap in a wall joins rooms, so draw a door there, or name a part of a room under `areas`"
        assembly.warnings += node.key_error(f"{name} is the same room as {first}: {advice}").problems


def _add_area(reader: Reader, name: str, node: Node) -> None:
    tilemap = reader.world.resource(TileMap)
    (x0, y0, floor), (x1, y1, other_floor) = map(tilemap.position_of, reader.read(tuple[Tile, Tile], node))
    if floor != other_floor:
        raise node.error("the corners of an area must be on one floor")
    corners = tilemap.tile_at(min(x0, x1), min(y0, y1), floor), tilemap.tile_at(max(x0, x1), max(y0, y1), floor)
    reader.world.resource(Names).areas[name] = corners


def _join(reader: Reader, node: Node, ends: list[Node], there: int, back: int) -> None:
    tilemap, tiles = reader.world.resource(TileMap), [read_tile(end, reader) for end in ends]
    for tile, end in zip(tiles, ends):
        if tilemap.tiles["terrain"][tile] == Terrain.WALL:
            what = "stairs" if there == STRAIGHT else "a link"
            raise end.error(f"{what} cannot end at {list(tilemap.position_of(tile))}, which is a wall")
    try:
        join(tilemap, tiles[0], tiles[1], there, back)
    except Refused as refusal:
        raise node.error(str(refusal)) from None
