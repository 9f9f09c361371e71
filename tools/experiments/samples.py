"""What can be measured tick by tick: a field of a component or a resource, or a user's metric."""

from collections.abc import Callable, Mapping
from typing import Any, TypeVar

from ...content.measures import MetricMeasure, NeedMeasure, read_measure
from ...ecs import World
from ...ecs.definitions import define, mark_of
from ...ecs.schema.nodes import Node, error_at, unknown
from ..trace import plain

F = TypeVar("F", bound=Callable[[World], Any])
Probe = Callable[[World], list[tuple[str | None, str, Any]]]
"""Gives who, what and its value."""


def metric(function: F) -> F:
    """Declare a function of the world that returns a value, or a dict of values, and changes nothing.

    It becomes a column of each run's summary, and can be measured at each tick by its name.
    """
    return define(function, "metric")


def metric_values(world: World, function: Callable[[World], Any], part: str = "") -> dict[str, Any]:
    """With a `part`, only that key of the dict that the metric returns."""
    mark = mark_of(function)
    assert mark is not None
    with world.sparing_the_dice():
        value = function(world)
    if not isinstance(value, Mapping):
        if part:
            raise error_at(f"{mark.name}.{part}", "this metric returns one value, and no dict")
        return {mark.name: plain(value)}
    if part and part not in (keys := list(map(str, value))):
        raise error_at(f"{mark.name}.{part}", unknown("key", part, keys))
    return {f"{mark.name}.{key}": plain(each) for key, each in value.items() if part in ("", str(key))}


def probe_for(world: World, name: str) -> Probe:
    measure = read_measure(world.registry, node := Node.of(name, "--measure"))
    if isinstance(measure, NeedMeasure):
        measure.check(world, node)
        return lambda world: [(world.name_of(ent), name, level) for ent, level in measure.levels(world).items()]
    if isinstance(measure, MetricMeasure):
        return lambda world: [(None, *each) for each in metric_values(world, measure.function, measure.part).items()]
    owner, cls, chosen = measure.owner, measure.cls, [each.name for each in measure.fields]

    def probe(world: World) -> list[tuple[str | None, str, Any]]:
        holders: list[tuple[str | None, Any]] = [(world.name_of(entity), value) for entity, value in world.query(cls)]
        if measure.is_resource and world.has_any(cls):
            holders = [(None, world.resource(cls))]
        return [(who, f"{owner}.{each}", plain(getattr(value, each))) for who, value in holders for each in chosen]

    return probe
