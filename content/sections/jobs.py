"""`jobs`: the kinds of job."""

from ...components.work import IT, Job, Jobs
from ...ecs import World
from ...ecs.schema.nodes import Node, Problems
from ...ecs.schema.reading import Reader
from ..loading.assembly import POPULATE, Assembly, section


def _kinds(world: World) -> dict[str, Job]:
    if not world.has_any(Jobs):
        world.add_resource(Jobs(), constant=True)
    return world.resource(Jobs).kinds


@section("jobs", POPULATE - 1)
def announce_jobs(assembly: Assembly, node: Node) -> None:
    """Any behaviour may name them, and their steps any entity."""
    _kinds(assembly.world).update({name: Job() for name in node.mapping()})


@section("timeline", POPULATE - 1)
def announce_posted_jobs(assembly: Assembly, node: Node) -> None:
    for entry in node.items():
        with Problems().gather():  # faults are reported when the timeline is read
            keys = posting.mapping() if (posting := entry.mapping().get("post_job")) else {}
            if "name" in keys and "job" not in keys:
                _kinds(assembly.world).setdefault(keys["name"].text(), Job())


@section("jobs", POPULATE + 6)
def read_jobs(assembly: Assembly, node: Node) -> None:
    reader = Reader(assembly.world, assembly.names | {IT})
    for name, entry in node.mapping().items():
        with assembly.problems.gather():
            _kinds(assembly.world)[name] = reader.record(Job, entry)
