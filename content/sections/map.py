"""`map`: the drawing and its legend, from whatever form they are given in."""

import numpy as np

from ...components.tile_kinds import TileKind
from ...components.tilemap import (
    MAX_GROUNDS,
    STEP_COSTS,
    SYMBOLS,
    Names,
    Terrain,
    TileSpec,
)
from ...components.units import Units
from ...ecs import Refused
from ...ecs.fields import Options
from ...ecs.schema.nodes import Node, error_at
from ...ecs.schema.reading import Reader
from ...systems.terrain.building import make_map
from ...systems.terrain.editing import set_terrain
from ..io.images import Images
from ..loading.assembly import Assembly, section
from ..loading.documents import beside
from ..maps.drawings import Floor, size_checked
from ..maps.floor_plans import read_floor_plan
from ..maps.formats import FLOOR_PLAN, LDTK, OWN_KEYS, TILED, checked_format
from ..maps.ldtk.reading import read_ldtk
from ..maps.levels.converting import Conversion
from ..maps.levels.reading import Reading
from ..maps.movingai import map_drawing
from ..maps.room_plans import lay_out
from ..maps.tiled.reading import read_tiled

KEYS = (
    *("legend", "floors", "file", "plan", "size", *OWN_KEYS, "moves"),
    *("rooms", "areas", "places", "doors", "stairs", "links"),
)
_EDITORS = {TILED: read_tiled, LDTK: read_ldtk}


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


def legend_of(node: Node) -> dict[str, Node]:
    legend = node.value["legend"].mapping() if "legend" in node.value else {}
    for symbol, entry in legend.items():
        if len(symbol) != 1 or symbol in SYMBOLS:
            raise entry.key_error(f"a legend's key is one character other than {' '.join(SYMBOLS)} and space")
    return legend


def is_tile(entry: Node) -> bool:
    return entry.is_mapping and "is" not in entry.value and bool({"tile", "cost", "ground"} & entry.value.keys())


def _tile_under(entry: Node, reader: Reader) -> TileSpec:
    """An entity of the legend lies on floor, unless it says otherwise: `{is: shaft, tile: wall}`."""
    given = entry.value.get("tile") if entry.is_mapping else None
    return TileSpec(reader.read(Terrain, given)) if given else TileSpec()


def occurrences(floors: dict[str, Floor], symbols: set[str]) -> list[tuple[str, int, int, int]]:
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


def timeline_nodes(assembly: Assembly, action: str, *path: str) -> list[Node]:
    """What the timeline's actions of one kind give for a field. Their faults are reported when they are read."""
    timeline = assembly.sections.get("timeline")
    nodes = timeline.items() if timeline else []
    for key in (action, *path):
        nodes = [each.value[key] for each in nodes if each.is_mapping and key in each.value]
    return [each for each in nodes if not (each.is_mapping or each.is_list or each.is_null)]


def _grounds(assembly: Assembly, legend: dict[str, Node]) -> list[str]:
    drawn = [entry.value["ground"] for entry in legend.values() if is_tile(entry) and "ground" in entry.value]
    grounds = {"": None}
    for each in drawn + timeline_nodes(assembly, "set_tile", "to", "ground"):
        grounds[each.text()] = None
        if len(grounds) > MAX_GROUNDS:
            raise each.error(f"a map can have at most {MAX_GROUNDS - 1} kinds of ground")
    return list(grounds)


@section("map", 10)
def lay_tiles(assembly: Assembly, node: Node) -> None:
    floors, legend = _floors(node), legend_of(node)
    assembly.floors.update(floors)
    names = Names()
    assembly.world.add_resource(names, constant=True)
    any_name = Reader(assembly.world, coming_names=None)  # keys are checked once the entities are known
    names.legend.update({symbol: TileKind.read(entry, any_name) for symbol, entry in legend.items() if is_tile(entry)})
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
    for symbol, x, y, level in occurrences(floors, strays):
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
    for symbol, x, y, level in occurrences(floors, fitted):
        set_terrain(assembly.world, tilemap.tile_at(x, y, level), kinds[symbol])
