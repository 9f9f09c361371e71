"""What the name of a measure stands for: a user's metric, or fields of a component or a resource."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from ..ecs import World
from ..ecs.definitions import component_options
from ..ecs.fields import Field, fields_of
from ..ecs.registry import Registry
from ..ecs.schema.nodes import Node, unknown


@dataclass(frozen=True, slots=True)
class MetricMeasure:
    function: Callable[[World], Any]
    part: str
    """The one key that is wanted of a metric that returns a dict, or "" for all."""


@dataclass(frozen=True, slots=True)
class FieldMeasure:
    owner: str
    cls: type[Any]
    is_resource: bool
    is_columnar: bool
    fields: tuple[Field, ...]


def read_measure(registry: Registry, node: Node) -> MetricMeasure | FieldMeasure:
    """`Hunger.level`, all of `Hunger`, a metric's name, or `census.ill` for one of its values."""
    owner, dot, wanted = node.text().partition(".")
    if qualified := registry["metric"].try_qualify(owner):
        return MetricMeasure(registry["metric"][qualified], wanted)
    kind = next((kind for kind in ("component", "resource") if registry[kind].try_qualify(owner)), None)
    if kind is None:
        known = [each for kind in ("metric", "component", "resource") for each in registry[kind].names()]
        raise node.error(unknown("component, resource or metric", owner, known))
    cls = registry[kind][registry[kind].try_qualify(owner) or owner]
    fields = {each.name: each for each in fields_of(cls) if not each.options.derived}
    if dot and wanted not in fields:
        raise node.error(unknown(f"{owner} field", wanted, fields))
    is_columnar = kind == "component" and component_options(cls).columnar
    return FieldMeasure(
        owner, cls, kind == "resource", is_columnar, (fields[wanted],) if dot else tuple(fields.values())
    )
