"""Layers: a number on each tile, which may spread and fade."""

import numpy as np

from ...components.layers import Layers, LayerSpecs
from ...components.places import Goal
from ...components.tilemap import DIRECTIONS, NOWHERE, Grid, TileMap
from ...ecs import Action, Phase, World, action, field, kernel, system
from ...ecs.fields import Array
from ...ecs.jit.kernels import inlined
from ...ecs.schema.nodes import Node, unknown
from ...ecs.schema.reading import Reader
from ..perception.vision import is_opaque, scenery_of
from ..terrain.geometry import touched, touches_from
from ..terrain.regions import goal_tiles


def layer(world: World, name: str) -> Array:
    """One of the scenario's `layers`, as a writable array `[floor, y, x]`. It is valid until a restore."""
    views = world.cache(_views)
    if name not in views:
        raise LookupError(unknown("layer", name, views) + " Layers are declared under `layers` in the scenario.")
    return views[name]


def _views(world: World) -> dict[str, Array]:
    layers = world.try_resource(Layers)
    return {name: world.resource(TileMap).by_floor(each) for name, each in layers.values.items()} if layers else {}


@system(Phase.SETTLE, needs=(Layers,))
def layers(world: World) -> None:
    """Spread and fade the layers."""
    values = world.resource(Layers).values
    for name, spec in world.resource(LayerSpecs).by_name.items():
        if spec.diffuse:
            _diffuse(scenery_of(world).grid, values[name].copy(), values[name], spec.diffuse)
        if spec.decay:
            values[name] *= 1 - spec.decay


@kernel(allocates=False)
def _diffuse(grid: Grid, before: Array, after: Array, share: float) -> None:
    """What flows between two tiles is the same from either side, so none is lost. At stairs the ways share it."""
    for tile in range(len(before)):
        if is_opaque(grid, tile):
            continue
        ways, inflow = _ways(grid, tile), 0.0
        for way in range(touches_from(grid, tile)):
            other = touched(grid, tile, way)
            if not is_opaque(grid, other):
                inflow += (before[other] - before[tile]) / max(ways, _ways(grid, other))
        after[tile] += share * inflow


@inlined
def _ways(grid: Grid, tile: int) -> int:
    ways = DIRECTIONS
    for way in range(DIRECTIONS, touches_from(grid, tile)):
        ways += touched(grid, tile, way) != NOWHERE
    return ways


class LayerName(str):
    """A field of this type holds the name of one of the scenario's `layers`."""

    @classmethod
    def read(cls, node: Node, reader: Reader) -> str:
        specs = reader.world.try_resource(LayerSpecs) or LayerSpecs({})
        if node.text() not in specs.by_name:
            raise node.error(unknown("layer", node.text(), specs.by_name))
        return node.text()


@action("set_layer")
class SetLayer(Action):
    """Set a layer on some tiles, or add to it."""

    layer: LayerName
    at: Goal = field(doc="A position, room or area.")
    to: float | None = None
    add: float = 0.0

    def perform(self, world: World) -> None:
        values, tiles = world.resource(Layers).values[self.layer], np.unique(goal_tiles(world, self.at))
        values[tiles] = (values[tiles] if self.to is None else self.to) + self.add
