"""What the name of a measure stands for: a user's metric, or fields of a component or a resource."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from ..components.needs import Needs
from ..ecs import Entity, World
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


@dataclass(frozen=True, slots=True)
class NeedMeasure:
    """The level of a need, which is no field but worked out from the tick."""

    need: str

    def __str__(self) -> str:
        return f"Needs.{self.need}"

    def levels(self, world: World) -> dict[Entity, float]:
        owners = ((entity, own.entries.get(self.need)) for entity, own in world.query(Needs))
        return {entity: need.level(world.tick) for entity, need in owners if need}

    def check(self, world: World, node: Node) -> None:
        if self.need not in (known := needs_in(world)):
            raise node.error(unknown("need", self.need, known))


Measure = MetricMeasure | FieldMeasure | NeedMeasure


def needs_in(world: World) -> set[str]:
    """The names of the needs that any entity or prototype has."""
    given = (world.prototypes.get(name).active.get(Needs) for name, _ in world.registry["prototype"].items())
    declared = {name for node in given if node for entries in node.mapping().values() for name in entries.mapping()}
    return declared.union(*(own.entries for _, own in world.query(Needs)))


def read_measure(registry: Registry, node: Node) -> Measure:
    """`Hunger.level`, all of `Hunger`, `Needs.hunger`, a metric's name, or `census.ill` for one of its values."""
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
        if cls is Needs:
            return NeedMeasure(wanted)
        raise node.error(unknown(f"{owner} field", wanted, fields))
    is_columnar = kind == "component" and component_options(cls).columnar
    return FieldMeasure(
        owner, cls, kind == "resource", is_columnar, (fields[wanted],) if dot else tuple(fields.values())
    )
