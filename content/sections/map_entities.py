"""`map`: the entities that its legend or its level puts on it."""

from ...components.motion import Placement, Position
from ...components.places import read_tile
from ...components.senses import Memory
from ...components.tilemap import (
    TileMap,
)
from ...ecs.schema.nodes import Node, Problems
from ...ecs.schema.reading import Reader
from ...systems.terrain.placing import fixed_places
from ..loading.assembly import POPULATE, Assembly, section
from ..maps.levels.converting import stem_of
from .map import is_tile, legend_of, occurrences


@section("map", POPULATE + 15)
def make_legend_entities(assembly: Assembly, node: Node) -> None:
    world = assembly.world
    legend = {symbol: entry for symbol, entry in legend_of(node).items() if not is_tile(entry)}
    specs = {}
    for symbol, entry in legend.items():
        with assembly.problems.gather():
            keys = (
                {key: each for key, each in entry.value.items() if key != "tile"} if entry.is_mapping else {"is": entry}
            )
            specs[symbol] = world.prototypes.resolve(Node(keys, entry.place, entry.key_place))
    floors = list(assembly.floors.values())
    for symbol, x, y, level in occurrences(assembly.floors, set(specs)):
        if assembly.problems.are_enough:
            break
        with assembly.problems.gather():
            where = Node.of({"where": [x, y, level]}, floors[level].place_of(x, y))
            specs[symbol].components[Placement] = where
            world.build(specs[symbol], reader=assembly.reader)
    for each in (each for each in assembly.map_entities if not each.listed):
        if assembly.problems.are_enough:
            break
        with assembly.problems.gather():
            made = world.build(world.prototypes.resolve(each.node), stem=each.name or None, reader=assembly.reader)
            each.name = world.name_of(made)


@section("map", POPULATE - 1)
def announce_legend_names(assembly: Assembly, node: Node) -> None:
    for symbol, entry in legend_of(node).items():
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
