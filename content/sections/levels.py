"""What is left to do for a map from a level editor, once the map and the names are there."""

from ...components.tilemap import TileMap
from ...ecs.schema.nodes import Node
from ...ecs.schema.reading import Reader
from ..loading.assembly import POPULATE, Assembly, section
from ..maps.artwork import Artwork
from ..maps.levels.notes import Notes
from ..maps.levels.properties import apply_properties


@section("map", POPULATE + 12)
def try_properties(assembly: Assembly, _: Node) -> None:
    reader, warnings = Reader(assembly.world, assembly.names, trial=True), Notes()
    for each in assembly.map_entities:
        node = assembly.sections["entities"].value.get(each.name) if each.listed else each.node
        if node:
            apply_properties(each, node, reader, warnings)
    assembly.warnings += warnings.problems()


@section("map", POPULATE + 30)
def finish_artwork(assembly: Assembly, _: Node) -> None:
    if artwork := assembly.world.try_resource(Artwork):
        artwork.tiles = assembly.world.resource(TileMap).tiles.copy()
        artwork.figures.update((each.name, each.figure) for each in assembly.map_entities if each.figure)
