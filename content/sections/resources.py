"""`resources`: the first values of plugins' resources."""

from ...ecs.definitions import is_ours
from ...ecs.schema.nodes import Node, unknown
from ..loading.assembly import POPULATE, Assembly, section


@section("resources", POPULATE + 5)
def read_resources(assembly: Assembly, node: Node) -> None:
    world, catalogue = assembly.world, assembly.world.registry["resource"]
    for name, entry in node.mapping().items():
        with assembly.problems.gather():
            qualified = catalogue.try_qualify(name, (entry.key_place or entry.place).pack)
            if qualified is None:
                raise entry.key_error(
                    unknown("resource", name, [cls.__name__ for cls in catalogue if not is_ours(cls)])
                )
            if is_ours(catalogue[qualified]):
                raise entry.key_error(f"{name} is kept by the systems, and cannot be set in content")
            world.add_resource(assembly.reader.record(catalogue[qualified], entry))
