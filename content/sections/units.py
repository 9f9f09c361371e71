"""`units`: the length of a tick and of a tile."""

from ...components.units import Units
from ...ecs.schema.nodes import Node
from ..loading.assembly import Assembly, section


@section("units", 4)
def read_units(assembly: Assembly, node: Node) -> None:
    assembly.world.add_resource(assembly.reader.record(Units, node), constant=True)
