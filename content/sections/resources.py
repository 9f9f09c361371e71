"""`resources`: the first values of plugins' resources."""

from ...ecs.schema.nodes import Node
from ...systems.space.resources import users_resource
from ..loading.assembly import POPULATE, Assembly, section


@section("resources", POPULATE + 5)
def read_resources(assembly: Assembly, node: Node) -> None:
    world = assembly.world
    for name, entry in node.mapping().items():
        with assembly.problems.gather():
            cls = world.registry["resource"][users_resource(world, name, entry.key_place or entry.place)]
            world.add_resource(assembly.reader.record(cls, entry))
