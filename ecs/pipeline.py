"""Puts systems in order and runs them as esper processors."""

import time
import weakref
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import esper

from .definitions import Phase, SystemOptions
from .registry import Registry, describe, is_processor
from .schema.nodes import Place, error_at

if TYPE_CHECKING:
    from .world import World


@dataclass(slots=True)
class Stage:
    """One place in the pipeline. `definition` is None while its system is switched off."""

    name: str
    phase: Phase
    definition: Any
    seconds: float = 0.0


def _options(definition: object) -> SystemOptions:
    mark = describe(definition)
    assert mark is not None
    options: SystemOptions = mark.options
    return options


def arrange(registry: Registry, overrides: Mapping[str, str | None]) -> list[Stage]:
    """Order by phase, then by `before` and `after`, then as listed.

    `overrides` maps a system's qualified name to that of its replacement, or to None to switch it off.
    """
    systems = registry["system"]

    def named_by(owner: str, name: str) -> str:
        return systems.qualify(name, Place(f"system {owner}", pack=owner.partition(":")[0]))

    replacements: dict[str, str | None] = {}
    for name, definition in systems.items():
        if target := _options(definition).replaces:
            replaced = named_by(name, target)
            replacements[named_by("base:", target) if replaced == name else replaced] = name
    replacements.update(overrides)
    place_of = {new: old for old, new in replacements.items() if new and new != old}

    stages = {
        name: Stage(name, _options(definition).phase, definition)
        for name, definition in systems.items()
        if name not in place_of
    }
    waits_for: dict[str, list[str]] = {name: [] for name in stages}
    for name, stage in stages.items():
        options = _options(stage.definition)
        pairs = [(named_by(name, other), name) for other in options.after]
        pairs += [(name, named_by(name, other)) for other in options.before]
        for pair in pairs:
            first, second = (stages[place_of.get(each, each)] for each in pair)
            if first.phase > second.phase:
                raise error_at(
                    f"system {name}",
                    f"{first.name} ({first.phase.name}) cannot run before {second.name} ({second.phase.name})",
                )
            waits_for[second.name].append(first.name)
    for old, new in replacements.items():
        stages[place_of.get(old, old)].definition = systems[new] if new else None

    ordered: dict[str, Stage] = {}

    def visit(name: str, path: tuple[str, ...]) -> None:
        if name in path:
            cycle = " -> ".join((*path[path.index(name) :], name))
            raise error_at(f"system {name}", f"systems wait for each other: {cycle}")
        if name not in ordered:
            for earlier in waits_for[name]:
                visit(earlier, (*path, name))
            ordered[name] = stages[name]

    for stage in sorted(stages.values(), key=lambda each: each.phase):
        visit(stage.name, ())
    return list(ordered.values())


def _as_function(definition: Any) -> Callable[["World"], None]:
    if not is_processor(definition):
        return definition  # type: ignore[no-any-return]
    processor = definition() if isinstance(definition, type) else definition
    return lambda world: world._run_processor(processor)


class _StageProcessor(esper.Processor):
    def __init__(self, world: "World", stage: Stage) -> None:
        # esper's module-level context holds the processor, and must not keep the world alive.
        self._world = weakref.ref(world)
        self._stage = stage
        self._needs = _options(stage.definition).needs
        self._run = _as_function(stage.definition)

    def process(self) -> None:
        world = self._world()
        assert world is not None
        for needed in self._needs:
            if not world.has_any(needed):
                return
        start = time.perf_counter()
        try:
            self._run(world)
            world._deliver_events()
        except Exception as error:
            error.add_note(f"in the system {self._stage.name}, at tick {world.tick}")
            raise
        self._stage.seconds += time.perf_counter() - start


def install(world: "World", stages: list[Stage]) -> None:
    for stage in stages:
        if stage.definition is not None:
            # esper keys processors by class.
            esper.add_processor(type(stage.name, (_StageProcessor,), {})(world, stage))
