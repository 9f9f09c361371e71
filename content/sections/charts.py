"""`charts`: measures that the viewer draws as the run goes on."""

from dataclasses import replace

from ...ecs.schema.nodes import Node
from ..dashboard import dashboard_of
from ..loading.assembly import POPULATE, Assembly, section
from ..measures import FieldMeasure, MetricMeasure, read_measure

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


def _numeric(assembly: Assembly, node: Node) -> MetricMeasure | FieldMeasure:
    measure = read_measure(assembly.world.registry, node)
    if isinstance(measure, MetricMeasure):
        return measure
    if not (fields := tuple(each for each in measure.fields if each.type in _NUMBERS)):
        raise node.error(f"{node.text()} holds no number to draw; count what you need in a metric")
    return replace(measure, fields=fields)
