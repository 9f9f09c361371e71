"""`layers`: numbers on the tiles."""

import numpy as np

from ...components.layers import Layers, LayerSpec, LayerSpecs
from ...components.tilemap import Terrain, TileMap
from ...ecs.schema.nodes import Node
from ..loading.assembly import POPULATE, Assembly, section

MAX_LAYER_VALUES = 64_000_000


@section("layers", POPULATE - 2)
def read_layers(assembly: Assembly, node: Node) -> None:
    world, specs = assembly.world, assembly.reader.read(dict[str, LayerSpec], node)
    if (tilemap := world.try_resource(TileMap)) is None:
        raise node.error("layers lie on tiles, but the scenario has no map")
    if len(specs) * len(tilemap.tiles) > MAX_LAYER_VALUES:
        raise node.error(f"these layers have more than {MAX_LAYER_VALUES:,} values in all")
    is_ground = tilemap.tiles["terrain"] != Terrain.WALL
    world.add_resource(LayerSpecs(specs), constant=True)
    world.add_resource(Layers({name: np.where(is_ground, spec.initial, 0.0) for name, spec in specs.items()}))
