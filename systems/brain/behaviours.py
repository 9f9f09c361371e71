"""Declaring behaviours, conditions and scores, and what a behaviour's method returns."""

import dataclasses
import inspect
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING, Any, ClassVar, TypeVar, dataclass_transform, overload

from ...components.minds import Condition, Score, Step, Wait
from ...ecs import field
from ...ecs.definitions import as_dataclass, define, mark_of, snake_case

if TYPE_CHECKING:
    from .actor import Actor

T = TypeVar("T")


@dataclass(slots=True)
class Outcome:
    """Made by the methods of `Actor`. With neither a wait nor a callee, the behaviour has ended."""

    wait: Wait | None = None
    callee: Step | None = None
    then: str | None = None
    otherwise: str | None = None
    failure: str | None = None
    lacking: str | None = None


Method = Callable[["Actor"], Outcome]


class Behaviour(Step):
    """Something an ent does over many ticks. Its fields are its arguments and all of its state.

    Each method takes the ent as `me`, and returns what happens next: `me.call(...)`, `me.wait(...)`,
    `me.done()` and so on.
    """

    starts_over: ClassVar[bool] = False
    """After an interrupt, run `start` again, rather than go on with what it had called or was waiting for."""

    def start(self, me: "Actor") -> Outcome:
        raise TypeError(f"{type(self).__name__} must define start(self, me)")

    def achieved(self, me: "Actor") -> bool:
        """If this is true before it starts, or when a wait ends, it is done there and then."""
        return False

    def stopped(self, me: "Actor", why: str) -> None:
        """Called once if it does not run on: `why` is `interrupted`, `cancelled`, or `removed` with its ent."""


class BuiltIn(Behaviour):
    def ended(self, me: "Actor", failure: str | None) -> None:
        """Called in the tick in which it is done or fails."""

    def foreseen_failure(self, me: "Actor") -> Outcome | None:
        """How it would fail at once, if it can tell without starting. Nothing is interrupted for such a step."""
        return None


class Errand(BuiltIn):
    """A built-in step that may take many walks, whose headway is measured over all of them."""

    starts_over: ClassVar[bool] = True
    has_an_end: ClassVar[bool] = True

    def hands_needed(self, me: "Actor") -> int:
        """Free hands that wishes must leave it."""
        return 0


def has_stopped_hook(behaviour: Behaviour) -> bool:
    """A behaviour may have a field of that name, or a method for `then`."""
    return inspect.ismethod(behaviour.stopped) and _takes_me_and_why(behaviour.stopped.__func__)


@cache
def _takes_me_and_why(method: Callable[..., object]) -> bool:
    try:
        inspect.signature(method).bind("self", "me", "why")
    except TypeError:
        return False
    return True


def name_of(behaviour: object) -> str:
    mark = mark_of(type(behaviour))
    return mark.name if mark else snake_case(type(behaviour).__name__)


def _declaring(kind: str, base: type, target: Any) -> Any:
    def declare(cls: type[T], name: str | None = None) -> type[T]:
        if not issubclass(cls, base):
            raise TypeError(f"{cls.__name__} must be a subclass of {'Behaviour' if kind == 'step' else base.__name__}")
        if "stopped" in inspect.get_annotations(cls) and "stopped" not in vars(cls):
            cls.stopped = dataclasses.field()  # type: ignore[attr-defined]  # or the hook would be its default
        return define(as_dataclass(cls), kind, name)

    return (lambda cls: declare(cls, target)) if isinstance(target, str) else declare(target)


@overload
def behaviour(target: type[T], /) -> type[T]: ...
@overload
def behaviour(target: str, /) -> Callable[[type[T]], type[T]]: ...
@dataclass_transform(field_specifiers=(field, dataclasses.field))
def behaviour(target: Any, /) -> Any:
    """Declare a `Behaviour` as a step for YAML, under its name in snake case or the name given."""
    return _declaring("step", Behaviour, target)


@dataclass_transform(field_specifiers=(field, dataclasses.field))
def part(cls: type[T], /) -> type[T]:
    """Declare a behaviour that only other code starts, so that it can be saved."""
    return define(as_dataclass(cls), "part")


@overload
def condition(target: type[T], /) -> type[T]: ...
@overload
def condition(target: str, /) -> Callable[[type[T]], type[T]]: ...
@dataclass_transform(field_specifiers=(field, dataclasses.field))
def condition(target: Any, /) -> Any:
    """Declare a `Condition`, for `when:`."""
    return _declaring("condition", Condition, target)


@overload
def score(target: type[T], /) -> type[T]: ...
@overload
def score(target: str, /) -> Callable[[type[T]], type[T]]: ...
@dataclass_transform(field_specifiers=(field, dataclasses.field))
def score(target: Any, /) -> Any:
    """Declare a `Score`, for `priority:` and `score:`."""
    return _declaring("score", Score, target)
