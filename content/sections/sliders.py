"""`sliders`: parameters that can be changed in the window."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

from ...ecs import ContentError, field
from ...ecs.fields import fields_of
from ...ecs.schema.nodes import Node, unknown
from ...systems.space.resources import users_resource
from ..dashboard import Slider, dashboard_of, round_step
from ..loading.assembly import POPULATE, Assembly, section
from ..loading.documents import merge
from ..loading.parameters import parameters
from ..loading.scenario import Scenario


@dataclass(frozen=True, slots=True)
class SliderSpec:
    """The range of a slider. `[min, max]` is short for it."""

    min: float
    max: float
    step: float | None = field(default=None, doc="By default 1 for whole numbers, or else at most 1% of the range.")
    restart: bool = field(default=False, doc="Restart the run even if only resources hold the value.")

    def __post_init__(self) -> None:
        if not 1e-12 <= self.max - self.min < math.inf:
            raise ValueError("a slider's max must be above its min")
        if self.step is not None and not 1e-12 <= self.step <= self.max - self.min:
            raise ValueError("a slider's step must be above 0, and within its range")


@section("sliders", POPULATE + 7)
def read_sliders(assembly: Assembly, node: Node) -> None:
    documents, sliders = assembly.world.resource(Scenario).documents, {}
    params, written = parameters(documents), merge(documents)
    for name, entry in node.mapping().items():
        with assembly.problems.gather():
            if name not in params:
                raise entry.key_error(unknown("parameter", name, params))
            if not entry.is_null:
                sliders[name] = _slider(assembly, name, entry, list(_uses(written, f"${{{name}}}")))
    if sliders:
        assembly.world.add_resource(replace(dashboard_of(assembly.world), sliders=sliders), constant=True)


def _uses(node: Node, mention: str, path: tuple[str, ...] = ()) -> Iterator[tuple[tuple[str, ...], bool]]:
    """The path of each place that mentions a parameter, and whether that is all that stands there."""
    if node.is_mapping or node.is_list:
        for key, entry in node.value.items() if node.is_mapping else enumerate(node.value):
            yield from _uses(entry, mention, (*path, str(key)))
    elif isinstance(node.value, str) and mention in node.value:
        yield path, node.value == mention


def _slider(assembly: Assembly, name: str, node: Node, uses: list[tuple[tuple[str, ...], bool]]) -> Slider:
    reader, given = assembly.reader, assembly.sections["params"].value[name]
    if node.is_list and len(node.value) == 2:
        node = Node(dict(zip(("min", "max"), node.value)), node.place)
    elif not node.is_mapping:
        raise node.expected("[min, max], or a mapping with min, max and step")
    spec = reader.record(SliderSpec, node)
    try:
        initial = reader.read(float, given)
    except ContentError:
        raise node.error(f"a slider needs a number, and the parameter {name} is none") from None
    if not uses:
        assembly.warnings += node.error(f"nothing uses ${{{name}}}, so its slider changes nothing").problems
    is_live = not spec.restart and all(alone and len(path) == 3 and path[0] == "resources" for path, alone in uses)
    holders = [_holder(assembly, path[1], path[2], node) for path, _ in uses] if is_live else []
    are_ends_whole = spec.min.is_integer() and spec.max.is_integer()
    if holders:
        is_whole = any(kind is int for *_, kind in holders)
    else:
        is_whole = are_ends_whole and "." not in str(given.value) and initial.is_integer() and spec.max - spec.min > 1
    step = spec.step or (1 if is_whole else round_step(spec.min, spec.max))
    return Slider(spec.min, spec.max, step, initial, tuple((resource, key) for resource, key, _ in holders))


def _holder(assembly: Assembly, resource: str, key: str, slider: Node) -> tuple[str, str, object]:
    """A resource's qualified name, its field and that field's type. Both ends of the slider must suit the field."""
    entry = assembly.sections["resources"].value[resource]
    qualified = users_resource(assembly.world, resource, entry.key_place or entry.place)
    cls = assembly.world.registry["resource"][qualified]
    for end in ("min", "max"):
        (name,) = assembly.reader.given_fields(cls, Node({key: slider.value[end]}, slider.place))
    return qualified, name, next(each.type for each in fields_of(cls) if each.name == name)
