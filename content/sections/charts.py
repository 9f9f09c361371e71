"""`charts`: measures that the viewer draws as the run goes on."""

from dataclasses import replace

from ...ecs.schema.nodes import Node
from ..dashboard import dashboard_of
from ..loading.assembly import POPULATE, Assembly, section
from ..measures import FieldMeasure, Measure, NeedMeasure, read_measure

_NUMBERS = (int, float, bool, int | None, float | None)


@section("charts", POPULATE + 6)
def read_charts(assembly: Assembly, node: Node) -> None:
    charts = {}
    for title, entry in node.mapping().items():
        with assembly.problems.gather():
            if not entry.is_null:  # so that a mod or a setting can take one away
                charts[title] = [_numeric(assembly, each) for each in entry.items()]
    if charts:
        assembly.world.add_resource(replace(dashboard_of(assembly.world), charts=charts), constant=True)


@section("charts", POPULATE + 41)
def check_charted_needs(assembly: Assembly, node: Node) -> None:
    """Once the entities are made."""
    for each in (each for entry in node.mapping().values() for each in entry.items()):
        with assembly.problems.gather():
            if isinstance(measure := read_measure(assembly.world.registry, each), NeedMeasure):
                measure.check(assembly.world, each)


def _numeric(assembly: Assembly, node: Node) -> Measure:
    measure = read_measure(assembly.world.registry, node)
    if not isinstance(measure, FieldMeasure):
        return measure
    if not (fields := tuple(each for each in measure.fields if each.type in _NUMBERS)):
        raise node.error(f"{node.text()} holds no number to draw; count what you need in a metric")
    return replace(measure, fields=fields)
