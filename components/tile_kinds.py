"""Field types that name a kind of tile."""

from dataclasses import replace

from ..ecs import EntityName
from ..ecs.schema.nodes import Node, unknown
from ..ecs.schema.reading import Reader
from .tilemap import SYMBOLS, Names, TileMap, TileSpec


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
        legend = (reader.world.try_resource(Names) or Names()).legend
        known = {symbol: TileSpec(terrain) for symbol, terrain in SYMBOLS.items()} | legend
        if node.text() not in known:
            raise node.error(unknown("tile", node.text(), known))
        return known[node.text()]
