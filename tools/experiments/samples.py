"""What can be measured tick by tick: a field of a component or a resource, or a user's metric."""

from collections.abc import Callable, Mapping
from typing import Any, TypeVar

from ...ecs import World
from ...ecs.definitions import define, mark_of
from ...ecs.fields import fields_of
from ...ecs.schema.nodes import error_at, unknown
from ..trace import plain

F = TypeVar("F", bound=Callable[[World], Any])
Probe = Callable[[World], list[tuple[str | None, str, Any]]]
"""Gives who, what and its value."""


def metric(function: F) -> F:
    """Declare a function of the world that returns a value, or a dict of values, and changes nothing.

    It becomes a column of each run's summary, and can be measured at each tick by its name.
    """
    return define(function, "metric")


def metric_values(world: World, function: Callable[[World], Any]) -> dict[str, Any]:
    mark = mark_of(function)
    assert mark is not None
    with world.sparing_the_dice():
        value = function(world)
    parts = {f"{mark.name}.{key}": part for key, part in value.items()} if isinstance(value, Mapping) else None
    return {name: plain(part) for name, part in ({mark.name: value} if parts is None else parts).items()}


def probe_for(world: World, name: str) -> Probe:
    """`Hunger.level`, all of `Hunger`, or a metric's name."""
    registry = world.registry
    if qualified := registry["metric"].try_qualify(name):
        function = registry["metric"][qualified]
        return lambda world: [(None, *each) for each in metric_values(world, function).items()]
    owner, dot, wanted = name.partition(".")
    kind = next((kind for kind in ("component", "resource") if registry[kind].try_qualify(owner)), None)
    if kind is None:
        known = [each for kind in ("metric", "component", "resource") for each in registry[kind].names()]
        raise error_at("--measure", unknown("component, resource or metric", owner, known))
    cls = registry[kind][registry[kind].try_qualify(owner) or owner]
    fields = [each.name for each in fields_of(cls) if not each.options.derived]
    if dot and wanted not in fields:
        raise error_at("--measure", unknown(f"{owner} field", wanted, fields))

    def probe(world: World) -> list[tuple[str | None, str, Any]]:
        holders: list[tuple[str | None, Any]] = [(world.name_of(entity), value) for entity, value in world.query(cls)]
        if kind == "resource" and world.has_any(cls):
            holders = [(None, world.resource(cls))]
        chosen = [wanted] if dot else fields
        return [(who, f"{owner}.{each}", plain(getattr(value, each))) for who, value in holders for each in chosen]

    return probe
