"""The decorators that declare components, resources, systems, actions and hooks.

Declaring only marks the class or function. It takes effect in the worlds that are given it as a plugin.
"""

import dataclasses
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from enum import IntEnum
from functools import cache
from typing import TYPE_CHECKING, Any, Literal, TypeVar, dataclass_transform, overload

from .fields import field

if TYPE_CHECKING:
    from .world import World

T = TypeVar("T")
F = TypeVar("F", bound=Callable[..., Any])
_MARK = "__entworld__"
_FORMER_NAMES = "__entworld_formerly__"


class Phase(IntEnum):
    """The parts of a tick, in order."""

    SENSE = 0
    DECIDE = 1
    PLAN = 2
    ACT = 3
    SETTLE = 4


@dataclass(frozen=True, slots=True)
class Mark:
    """What a definition is: its kind, its name, and the options of that kind."""

    kind: str
    name: str
    options: Any = None


@dataclass(frozen=True, slots=True)
class ComponentOptions:
    columnar: bool = False
    internal: bool = False
    read_only: bool = False
    requires: tuple[type, ...] = ()
    short: Mapping[str, str] = dataclasses.field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class SystemOptions:
    phase: Phase
    before: tuple[str, ...] = ()
    after: tuple[str, ...] = ()
    needs: tuple[type, ...] = ()
    replaces: str | None = None


BulkHook = Callable[["World", list[int]], None]
StandIn = Callable[["World", Any], object | None]


@dataclass(frozen=True, slots=True)
class HookOptions:
    component: type
    having: type | None = None
    """It is only called for entities that have this component too."""
    bulk: BulkHook | None = None
    """Does the same for many with the same components. Entities come and go in bulk only if all their hooks can."""
    instead: StandIn | None = None
    """For a hook that replaces its component: gives the replacement before the entity is made, or None if it cannot."""


def snake_case(name: str) -> str:
    return re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "_", name).lower()


def define(definition: T, kind: str, name: str | None = None, options: Any = None) -> T:
    """Mark a class or function as a definition of any kind, to be found in `world.registry[kind]`."""
    setattr(definition, _MARK, Mark(kind, name or snake_case(definition.__name__), options))  # type: ignore[attr-defined]
    return definition


def formerly(*names: str) -> Callable[[T], T]:
    """Keep the earlier names of a renamed system, component, step or the like working, in content and in code."""

    def declare(definition: T) -> T:
        setattr(definition, _FORMER_NAMES, names)
        return definition

    return declare


def former_names(definition: object) -> tuple[str, ...]:
    return tuple(getattr(definition, "__dict__", {}).get(_FORMER_NAMES, ()))


def mark_of(definition: object) -> Mark | None:
    # Through `__dict__`, since a subclass of a definition is not itself one.
    mark = getattr(definition, "__dict__", {}).get(_MARK)
    return mark if isinstance(mark, Mark) else None


def module_of(definition: object) -> str:
    return str(getattr(definition, "__module__", type(definition).__module__))


def is_ours(definition: object) -> bool:
    return module_of(definition).partition(".")[0] == __name__.partition(".")[0]


def options_of(definition: object) -> Any:
    mark = mark_of(definition)
    return mark.options if mark else None


@cache
def component_options(cls: type) -> ComponentOptions:
    options = options_of(cls)
    return options if isinstance(options, ComponentOptions) else _UNDECLARED


_UNDECLARED = ComponentOptions()


def as_dataclass(cls: type[T], *, slots: bool = False) -> type[T]:
    return cls if "__dataclass_fields__" in vars(cls) else dataclass(slots=slots)(cls)


@overload
def component(cls: type[T], /) -> type[T]: ...
@overload
def component(
    *,
    columnar: bool = False,
    internal: bool = False,
    read_only: bool = False,
    requires: Iterable[type] = (),
    short: Mapping[str, str] | None = None,
) -> Callable[[type[T]], type[T]]: ...
@dataclass_transform(field_specifiers=(field, dataclasses.field))
def component(
    cls: type[T] | None = None,
    /,
    *,
    columnar: bool = False,
    internal: bool = False,
    read_only: bool = False,
    requires: Iterable[type] = (),
    short: Mapping[str, str] | None = None,
) -> Any:
    """Declare a component: a slotted dataclass that YAML, snapshots and the hash know about.

    A `columnar` one is a row of a NumPy record array, for kernels; `read_only` forbids writing it through
    its handle. Content cannot name an `internal` one. Adding it also adds what it `requires`, with their
    defaults. `short` maps lower-case keys of an entity to the fields that they stand for.
    """
    options = ComponentOptions(columnar, internal, read_only, tuple(requires), dict(short or {}))

    def declare(target: type[T]) -> type[T]:
        return define(as_dataclass(target, slots=True), "component", target.__name__, options)

    return declare if cls is None else declare(cls)


@dataclass_transform(field_specifiers=(field, dataclasses.field))
def resource(cls: type[T], /) -> type[T]:
    """Declare state that belongs to the whole world. If every field has a default, each world has one."""
    return define(as_dataclass(cls, slots=True), "resource", cls.__name__)


def _names(names: str | Iterable[str]) -> tuple[str, ...]:
    return (names,) if isinstance(names, str) else tuple(names)


def system(
    phase: Phase,
    *,
    name: str | None = None,
    before: str | Iterable[str] = (),
    after: str | Iterable[str] = (),
    needs: Iterable[type] = (),
    replaces: str | None = None,
) -> Callable[[F], F]:
    """Declare a function of the world that runs once a tick.

    It is skipped while any component, resource or constant that it `needs` is absent. With `replaces` it
    runs instead of that system, in its place.
    """
    if not isinstance(phase, Phase):
        raise TypeError("a system needs a phase: write @system(Phase.DECIDE)")
    options = SystemOptions(phase, _names(before), _names(after), tuple(needs), replaces)
    return lambda function: define(function, "system", name or function.__name__, options)


class Action:
    """Something done to the world from outside: by the timeline, a keyboard or a host game."""

    def perform(self, world: "World") -> None:
        """Carry it out. Raise `Refused` if that is impossible, or `Postponed` to try again next tick."""
        raise TypeError(f"{type(self).__name__} must define perform(self, world)")


class Postponed(Exception):
    """Raised by an action that has to wait."""


@dataclass_transform(field_specifiers=(field, dataclasses.field))
def action(name: str) -> Callable[[type[T]], type[T]]:
    """Declare a subclass of `Action` as a timeline action, and a keyword of `world.apply`."""
    return lambda cls: define(as_dataclass(cls), "action", name)


def on_add(component_type: type) -> Callable[[F], F]:
    """Declare `hook(world, entity)`, called once the entity has this and all components added with it."""
    return hook("on_add", component_type)


def on_remove(component_type: type) -> Callable[[F], F]:
    """Declare `hook(world, entity)`, called while the entity still has the component."""
    return hook("on_remove", component_type)


def hook(kind: Literal["on_add", "on_remove"], component: type, **options: Any) -> Callable[[F], F]:
    """Either of those, with the `HookOptions` that make it cheaper."""
    return lambda function: define(function, kind, options=HookOptions(component, **options))


def on_event(kind: str | None = None) -> Callable[[F], F]:
    """Declare `handler(world, event)`, called after the system that emitted it. No kind means all."""
    return lambda function: define(function, "on_event", options=kind)


def keeps_running(function: F) -> F:
    """Declare `test(world)`. A run is not finished while any such test is true."""
    return define(function, "keeps_running")
