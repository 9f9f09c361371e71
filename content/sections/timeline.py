"""`timeline`: actions by tick."""

from ...ecs import Action
from ...ecs.fields import Options
from ...ecs.schema.nodes import Node, Problems
from ...systems.timeline import Timeline, read_count
from ..loading.assembly import POPULATE, Assembly, section


@section("timeline", POPULATE - 1)
def announce_spawned_names(assembly: Assembly, node: Node) -> None:
    for entry in node.items():
        with Problems().gather():  # faults are reported when the timeline is read
            if spawn := entry.mapping().get("spawn"):
                keys = spawn.mapping()
                if "name" in keys and "count" not in keys:
                    assembly.names.add(keys["name"].text())
                elif named := keys.get("name") or next(reversed(keys.get("is", spawn).items()), None):
                    count = read_count(keys["count"], assembly.reader) if "count" in keys else 1
                    assembly.serials_to_come(named.text().rpartition(":")[2], count, named)


@section("timeline", POPULATE + 40)
def read_timeline(assembly: Assembly, node: Node) -> None:
    entries: dict[int, list[Action]] = {}
    reader = assembly.reader
    for entry in node.items():
        if assembly.problems.are_enough:
            break
        with assembly.problems.gather():
            keys = dict(entry.mapping())
            if "tick" not in keys or len(keys) < 2:
                raise entry.error("a timeline entry needs a tick and an action: {tick: 5, remove: anna}")
            tick = reader.read(int, keys.pop("tick"), Options(min=1))
            for name, arguments in keys.items():
                entries.setdefault(tick, []).append(reader.definition("action", Node({name: arguments}, entry.place)))
    assembly.world.add_resource(Timeline(entries, max(entries, default=0)), constant=True)
