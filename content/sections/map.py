"""`map`: the drawing, its legend, and the names of its parts."""

from dataclasses import dataclass

import numpy as np

from ...components.motion import Placement, Position
from ...components.places import Tile, read_tile
from ...components.senses import Memory
from ...components.tile_kinds import TileKind, read_key
from ...components.tilemap import (
    MAX_GROUNDS,
    MAX_LINK_TICKS,
    NO_ROOM,
    NO_WAY,
    STEP_COSTS,
    STRAIGHT,
    SYMBOLS,
    Names,
    Terrain,
    TileMap,
    TileSpec,
)
from ...components.units import Units
from ...ecs import Refused, field
from ...ecs.fields import Options
from ...ecs.schema.nodes import Node, Problems, error_at
from ...ecs.schema.reading import Reader, read_bool
from ...systems.terrain.actions import room_called
from ...systems.terrain.building import join, make_map
from ...systems.terrain.editing import edit_tile, key_index, set_closing, set_terrain, swing
from ...systems.terrain.placing import fixed_places
from ..io.images import Images
from ..loading.assembly import POPULATE, Assembly, section
from ..loading.documents import beside
from ..maps.drawings import Floor, size_checked
from ..maps.floor_plans import read_floor_plan
from ..maps.formats import FLOOR_PLAN, LDTK, OWN_KEYS, TILED, checked_format
from ..maps.ldtk.reading import read_ldtk
from ..maps.levels.converting import Conversion, stem_of
from ..maps.levels.reading import Reading
from ..maps.movingai import map_drawing
from ..maps.room_plans import lay_out
from ..maps.tiled.reading import read_tiled

KEYS = (
    *("legend", "floors", "file", "plan", "size", *OWN_KEYS, "moves"),
    *("rooms", "areas", "places", "doors", "stairs", "links"),
)
_EDITORS = {TILED: read_tiled, LDTK: read_ldtk}


@dataclass(slots=True)
class Link:
    """A way from one tile to another, such as a drop, a ladder or a lift. Sight and reach do not pass through it."""

    start: Tile = field(key="from")
    end: Tile = field(key="to")
    ticks: int = field(default=1, min=1, max=MAX_LINK_TICKS, doc="How long it takes at full speed.")
    both_ways: bool = False


@section("map", 5)
def import_foreign_map(assembly: Assembly, node: Node) -> None:
    """Every other kind of map becomes a drawing, and what the scenario says is laid over it."""
    entries = {key: entry for key, entry in node.mapping(*KEYS).items() if not entry.is_null}
    if len(entries.keys() & {"floors", "file", "plan", "size"}) != 1:
        raise node.key_error("a map needs one of `floors`, `file`, `plan` and `size`")
    path = beside(entries["file"]) if "file" in entries else None
    kind, drawn = checked_format(path, entries), Node({}, node.place)
    if path and kind in _EDITORS:
        reading = Reading(assembly.world.resource(Images))
        drawn = Conversion(assembly, _EDITORS[kind](path, entries, reading), reading, entries).run()
    elif path and kind == FLOOR_PLAN:
        units = assembly.world.try_resource(Units)
        if "metres_per_pixel" in entries and units is None:
            raise entries["metres_per_pixel"].key_error("this needs `units`, with `metres_per_tile`")
        drawn = read_floor_plan(path, entries, assembly.reader, (units or Units()).metres_per_tile)
    elif path:
        drawn = Node({"floors": Node({"ground": map_drawing(path, entries["file"].place)}, node.place)}, node.place)
    elif size := entries.pop("size", None):
        width, height = assembly.reader.read(tuple[int, int], size, Options(min=1))
        size_checked(size, 1, height, width)
        drawn = Node.of({"floors": {"ground": ["." * width] * height}}, size.place)
    elif "plan" in entries:
        drawn = lay_out(entries["plan"])
    if "stairs" in entries and "stairs" in drawn.value:
        entries["stairs"] = Node(drawn.value["stairs"].items() + entries["stairs"].items(), entries["stairs"].place)
    assembly.sections["map"] = drawn.merged_with(Node(entries, node.place, node.key_place))


def _floors(node: Node) -> dict[str, Floor]:
    entries = node.mapping()
    floors = {name: Floor.from_node(drawing) for name, drawing in entries["floors"].mapping().items()}
    if not any(row.strip() for floor in floors.values() for row in floor.rows):
        raise entries["floors"].error("the map has no tiles")
    return floors


def _legend(node: Node) -> dict[str, Node]:
    legend = node.value["legend"].mapping() if "legend" in node.value else {}
    for symbol, entry in legend.items():
        if len(symbol) != 1 or symbol in SYMBOLS:
            raise entry.key_error(f"a legend's key is one character other than {' '.join(SYMBOLS)} and space")
    return legend


def _is_tile(entry: Node) -> bool:
    return entry.is_mapping and "is" not in entry.value and bool({"tile", "cost", "ground"} & entry.value.keys())


def _tile_under(entry: Node, reader: Reader) -> TileSpec:
    """An entity of the legend lies on floor, unless it says otherwise: `{is: shaft, tile: wall}`."""
    given = entry.value.get("tile") if entry.is_mapping else None
    return TileSpec(reader.read(Terrain, given)) if given else TileSpec()


def _occurrences(floors: dict[str, Floor], symbols: set[str]) -> list[tuple[str, int, int, int]]:
    """Each of these symbols with its x, y and floor, in reading order."""
    return [
        (symbol, x, y, level)
        for level, floor in enumerate(floors.values())
        for y, row in enumerate(floor.rows)
        if not symbols.isdisjoint(row)
        for x, symbol in enumerate(row)
        if symbol in symbols
    ]


def _moves(node: Node, reader: Reader) -> int:
    moves: int = reader.read(int, node.value["moves"]) if "moves" in node.value else 4
    if moves not in STEP_COSTS:
        raise node.value["moves"].expected("4 or 8")
    return moves


def _timeline_nodes(assembly: Assembly, action: str, *path: str) -> list[Node]:
    """What the timeline's actions of one kind give for a field. Their faults are reported when they are read."""
    timeline = assembly.sections.get("timeline")
    nodes = timeline.items() if timeline else []
    for key in (action, *path):
        nodes = [each.value[key] for each in nodes if each.is_mapping and key in each.value]
    return [each for each in nodes if not (each.is_mapping or each.is_list or each.is_null)]


def _grounds(assembly: Assembly, legend: dict[str, Node]) -> list[str]:
    drawn = [entry.value["ground"] for entry in legend.values() if _is_tile(entry) and "ground" in entry.value]
    grounds = {"": None}
    for each in drawn + _timeline_nodes(assembly, "set_tile", "to", "ground"):
        grounds[each.text()] = None
        if len(grounds) > MAX_GROUNDS:
            raise each.error(f"a map can have at most {MAX_GROUNDS - 1} kinds of ground")
    return list(grounds)


@section("map", 10)
def lay_tiles(assembly: Assembly, node: Node) -> None:
    floors, legend = _floors(node), _legend(node)
    assembly.floors.update(floors)
    names = Names()
    assembly.world.add_resource(names, constant=True)
    any_name = Reader(assembly.world, coming_names=None)  # keys are checked once the entities are known
    names.legend.update({symbol: TileKind.read(entry, any_name) for symbol, entry in legend.items() if _is_tile(entry)})
    kinds = {symbol: TileSpec(terrain) for symbol, terrain in SYMBOLS.items()}
    kinds |= {symbol: _tile_under(entry, any_name) for symbol, entry in legend.items()} | names.legend

    grounds, moves = _grounds(assembly, legend), _moves(node, any_name)
    height = max(len(floor.rows) for floor in floors.values())
    width = max(len(row) for floor in floors.values() for row in floor.rows)
    size_checked(node, len(floors), height, width)
    drawing = np.full((len(floors), height), "", f"U{width}")
    for level, floor in enumerate(floors.values()):
        drawing[level, : len(floor.rows)] = floor.rows
    codes = drawing.view(np.uint32).reshape(len(floors), height, width)
    by_code = np.tile(np.array([[Terrain.WALL], [1], [0]], np.uint8), codes.max() + 1)
    for symbol, kind in kinds.items():
        if ord(symbol) < by_code.shape[1]:
            by_code[:, ord(symbol)] = kind.tile, kind.cost, grounds.index(kind.ground)
    terrain, costs, ground = by_code[:, codes]

    strays = {symbol for floor in floors.values() for row in floor.rows for symbol in set(row)} - kinds.keys()
    for symbol, x, y, level in _occurrences(floors, strays):
        terrain[level, y, x] = Terrain.FLOOR  # so that the positions there are not reported as well
        if symbol in strays:
            strays.remove(symbol)
            place = list(floors.values())[level].place_of(x, y)
            hint = "; draw with spaces, not tabs" if symbol == "\t" else ""
            assembly.problems.found += error_at(place, f"{symbol!r} at [{x}, {y}] is not in the legend{hint}").problems
    try:
        tilemap = make_map(terrain, costs, list(floors), ground, moves)
    except Refused as refusal:
        raise node.key_error(str(refusal)) from None
    tilemap.at_first, tilemap.grounds = None, grounds
    assembly.world.add_resource(tilemap)
    fitted = {each for each, kind in kinds.items() if kind.locked or kind.key or kind.closed or kind.closes_after}
    for symbol, x, y, level in _occurrences(floors, fitted):
        set_terrain(assembly.world, tilemap.tile_at(x, y, level), kinds[symbol])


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
    for entry in _timeline_nodes(assembly, "name_room", "name"):  # so that steps can name them beforehand
        if entry.text() not in taken:
            room_called(assembly.world, entry.text())
    for entry in filter(_is_tile, _legend(node).values()):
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
        set_closing(world, tile, reader.read(int | None, entries["closes_after"], Options(min=1)))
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


@section("map", POPULATE + 15)
def make_legend_entities(assembly: Assembly, node: Node) -> None:
    world = assembly.world
    legend = {symbol: entry for symbol, entry in _legend(node).items() if not _is_tile(entry)}
    blueprints = {}
    for symbol, entry in legend.items():
        with assembly.problems.gather():
            keys = (
                {key: each for key, each in entry.value.items() if key != "tile"} if entry.is_mapping else {"is": entry}
            )
            blueprints[symbol] = world.prototypes.resolve(Node(keys, entry.place, entry.key_place))
    floors = list(assembly.floors.values())
    for symbol, x, y, level in _occurrences(assembly.floors, set(blueprints)):
        if assembly.problems.are_enough:
            break
        with assembly.problems.gather():
            where = Node.of({"where": [x, y, level]}, floors[level].place_of(x, y))
            blueprints[symbol].components[Placement] = where
            world.build(blueprints[symbol], reader=assembly.reader)
    for each in (each for each in assembly.map_entities if not each.listed):
        if assembly.problems.are_enough:
            break
        with assembly.problems.gather():
            made = world.build(world.prototypes.resolve(each.node), stem=each.name or None, reader=assembly.reader)
            each.name = world.name_of(made)


@section("map", POPULATE - 1)
def announce_legend_names(assembly: Assembly, node: Node) -> None:
    for symbol, entry in _legend(node).items():
        if parents := (entry.value.get("is", Node(None, entry.place)) if entry.is_mapping else entry).items():
            count = sum(row.count(symbol) for floor in assembly.floors.values() for row in floor.rows)
            assembly.serials_to_come(parents[-1].text().rpartition(":")[2], count, entry)
    for each in (each for each in assembly.map_entities if not each.listed):
        assembly.serials_to_come(each.name or stem_of(each.node), 1, each.node)


@section("entities", POPULATE + 19)
def reserve_fixed_positions(assembly: Assembly, node: Node) -> None:
    """So that an entity drawn into a room never takes the tile of one that is listed after it."""
    world, entities = assembly.world, node.mapping().values()
    if world.has_any(TileMap) and any({"count", "in"} & entity.value.keys() for entity in entities):
        for entity in entities:
            with Problems().gather():  # faults are reported when the entity is made
                if "at" in entity.value:
                    world.cache(fixed_places).tiles.add(read_tile(entity.value["at"], Reader(world, trial=True)))


@section("entities", POPULATE + 21)
def end_reservations(assembly: Assembly, _: Node) -> None:
    assembly.world.cache(fixed_places).tiles.clear()


@section("map", POPULATE + 99)
def begin_with_true_beliefs(assembly: Assembly, _: Node) -> None:
    """Nothing that happened while loading was missed by anyone."""
    assembly.world.resource(TileMap).at_first = {}
    last = int(assembly.world.table(Position)["entity"].max(initial=0))
    for _entity, memory in assembly.world.query(Memory):
        memory.knows_up_to = max(last, memory.knows_up_to)
