"""Behaviours as plain data: what an ent is doing, what it could do, and what it is waiting for."""

from dataclasses import dataclass
from typing import Any, ClassVar, Literal

import numpy as np

from ..ecs import Entity, EntityName, PrototypeName, component, field, resource
from ..ecs.definitions import is_ours
from ..ecs.fields import NO_ENTITY
from ..ecs.schema.distributions import DISTRIBUTIONS
from ..ecs.schema.nodes import Node
from ..ecs.schema.reading import Reader
from .motion import FAR, Act, Purpose
from .places import Goal
from .senses import Sight
from .things import MAX_COUNT
from .tilemap import NOWHERE

NEVER = 2**62
ORDERS = "orders"
CUES = {
    kind: 1 << bit for bit, kind in enumerate(("heard", "told", "spotted", "lost_sight", "hit", "wounded", "healed"))
}
"""Events that are so frequent that they wake a mind only if one of its conditions depends on them."""


class Step:
    """A field of this type holds any behaviour, written `name: arguments`. Subclass `Behaviour` to make one."""

    @classmethod
    def read(cls, node: Node, reader: Reader) -> Any:
        return node.value if isinstance(node.value, Step) else reader.definition("step", node)


class Changing:
    """Something about an ent's situation that the brain must look at again, but no more often than it has to."""

    every: ClassVar[int] = 1
    """How often, in ticks. 0 means only when the ent does something."""
    watches: ClassVar[bool] = False
    """Whether also when what the ent sees changes."""
    woken_by: ClassVar[tuple[str, ...]] = ()
    """And with these events of its own."""

    def steady_for(self, me: Any) -> int:
        """Ticks before it could change by itself."""
        return self.every or NEVER

    def depends_on_sight(self) -> bool:
        return self.watches

    def depends_on_events(self) -> tuple[str, ...]:
        return self.woken_by if is_ours(type(self)) else (*self.woken_by, *CUES)

    def check_fit(self, me: Any) -> None:
        """Called when an ent gets its Mind. Raise `Refused` if the ent lacks something that this needs."""


class Condition(Changing):
    """A test of an ent's situation, as in `when: {sees: {is: thief}}`."""

    def holds(self, me: Any) -> bool:
        raise TypeError(f"{type(self).__name__} must define holds(self, me)")

    @classmethod
    def read(cls, node: Node, reader: Reader) -> Any:
        if node.is_list or (node.is_mapping and len(node.value) > 1):
            parts = node.items() if node.is_list else [Node({k: v}, node.place) for k, v in node.value.items()]
            node = Node({"base:all": Node(parts, node.place)}, node.place)
        return reader.definition("condition", node)


class Score(Changing):
    """A number that can change: a constant, `{need: hunger}`, or a list of scores to add up."""

    def value(self, me: Any) -> float:
        raise TypeError(f"{type(self).__name__} must define value(self, me)")

    def fixed_value(self) -> float | None:
        """Its value, if that can never change."""
        return None

    @classmethod
    def read(cls, node: Node, reader: Reader) -> Any:
        if node.is_list:
            return reader.definition("score", Node({"base:sum": node}, node.place))
        drawn = node.is_mapping and node.value.keys() <= DISTRIBUTIONS.keys()
        named = node.is_mapping or (isinstance(node.value, str) and node.value[:1].isalpha())
        return reader.definition("score", node if named and not drawn else Node({"base:constant": node}, node.place))


@dataclass(slots=True)
class Wait:
    """What a behaviour is waiting for. Whichever part happens first ends the wait."""

    goal: Goal | None = None
    until_tick: int = NEVER
    events: tuple[str, ...] = ()
    fails_on: tuple[str, ...] = field(default=(), doc="Events of its own that end it, with their kind as the reason.")
    from_anyone: bool = False
    on_sight: bool = field(default=False, doc="It also ends when what the ent sees changes.")
    on_news: bool = field(default=False, doc="It also ends when what the ent has reserved changes, or the line for it.")
    stands_on: int = field(default=NOWHERE, doc="It also ends when the ent is moved off this tile.")
    asleep: bool = field(default=False, doc="Meanwhile, the ent's other tasks may run.")
    action: Act = Act.NONE
    tile: int = NOWHERE
    thing: Entity = NO_ENTITY
    receiver: Entity = NO_ENTITY
    purpose: Purpose = Purpose.OWN
    component: Any = field(default=None, doc="The ent has this component for as long as the wait lasts.")
    reason: str | None = field(default=None, doc="Why the behaviour cannot advance, if it cannot.")
    is_bound_to_end: bool = field(default=False, doc="Such as a use or a turn in a line: it is no sign of a loop.")


@dataclass(slots=True)
class Frame:
    """A running behaviour, and the names of its methods that run when its wait or its callee ends."""

    behaviour: Any
    then: str | None = "start"
    otherwise: str | None = None
    tickets: dict[int, int] = field(factory=dict, doc="The serial of its ticket in each line of `Reservations`.")


@dataclass(slots=True)
class Headway:
    """How a step has got on towards its goal, by the checks that have been made on it."""

    goal: Goal | None = None
    checked_at: int = 0
    distance: int = field(default=FAR + 1, doc="At that check.")
    closest: int = FAR + 1
    known: int = field(default=-NEVER, doc="The most that the ent has known of the map.")
    relapses: int = field(default=0, doc="Checks that found it no nearer, since it was closest or learnt something.")


@dataclass(slots=True)
class Task:
    """A stack of behaviours, each called by the one before."""

    frames: list[Frame]
    priority: float | None = field(default=None, doc="For a task that no entry of a Mind accounts for.")
    wait: Wait | None = None
    failure: str | None = field(default=None, doc="Why the last wait or callee failed, until that is handled.")
    interrupted: bool = False
    lacking: str | None = field(default=None, doc="The thing that `failure` is about.")
    headway: Headway | None = None
    reason: str | None = field(default=None, doc="That of its last wait, which stands until it runs again.")


@component(columnar=True, internal=True)
class Attention:
    """When the brain next needs to look at an ent. Until then the ent costs no Python."""

    wake_at: int = 0
    timer: int = field(default=NEVER, doc="The tick at whose end its wait is over.")
    acting: bool = field(default=False, doc="Its wait is for this tick's intent.")
    watching: bool = field(default=False, doc="It wakes when what it sees changes.")
    stands_on: int = field(default=NOWHERE, dtype=np.int32, doc="Its wait is over if it is moved off this tile.")
    cues: int = field(default=0, dtype=np.uint8, doc="The bits of the CUES for which it wakes.")
    news: bool = field(default=False, doc="Something that it has reserved has changed.")
    remaining: int = field(default=FAR, dtype=np.int32, doc="`Route.remaining` at the last check of its headway.")
    busy: bool = field(default=False, doc="It has a task or a standing behaviour.")


@component(internal=True, requires=(Attention,))
class Tasks:
    """An ent's tasks by name: the one that runs, and those that were interrupted."""

    all: dict[str, Task] = field(factory=dict)
    current: str | None = None
    previous: str | None = field(default=None, doc="The last to have run, which may have ended.")


@component(requires=(Tasks,), short={"do": "steps"})
class Orders:
    """A list of steps, run in order. A failed step ends the list."""

    steps: list[Step] = field(factory=list)
    priority: float = field(default=10.0, doc="Behaviours with a higher one interrupt the list.")
    status: Literal["running", "done", "failed"] = field(default="done", internal=True)
    reason: str | None = field(default=None, internal=True)
    ended_at: int | None = field(default=None, internal=True)


@dataclass(slots=True)
class Drive:
    """A behaviour that an ent takes up by itself, whenever it has the highest priority."""

    do: list[Step] = field(doc="Its steps.")
    when: Condition | None = field(default=None, doc="It can only start while this holds.")
    priority: Score | None = field(default=None, doc="By default 50 with a `when` or a `while`, and else 0.")
    repeat: bool = field(default=True, doc="Whether it can start again after it has ended.")
    rest: int = field(default=0, min=0, doc="Ticks before it can start again.")
    retry: int = field(default=10, min=1, doc="The same, after it has failed.")
    while_: Condition | None = field(
        default=None, key="while", doc="Like `when`, and it is stopped as soon as this no longer holds."
    )
    ready_at: int = field(default=0, internal=True)

    @property
    def conditions(self) -> list[Condition]:
        """What must hold for it to start."""
        return [each for each in (self.when, self.while_) if each]


@component(requires=(Tasks, Sight), short={"behaviours": "behaviours"})
class Mind:
    """An ent's own behaviours, by name. It runs the one with the highest priority."""

    behaviours: dict[str, Drive | None] = field(factory=dict, doc="An empty entry removes an inherited one.")

    def __post_init__(self) -> None:
        if ORDERS in self.behaviours:
            raise ValueError(f"a behaviour cannot be named '{ORDERS}', which stands for the ent's `do` list")


@resource
class Sleepers:
    """The ents that wait for an event of anyone's, by its kind."""

    by_kind: dict[str, list[Entity]] = field(factory=dict)
    kinds_awaited: set[str] = field(factory=set, doc="All that any ent has waited for, as its own or anyone's.")


@component
class Usable:
    """What using an item does."""

    ticks: int = field(default=1, min=1, max=NEVER // 2, doc="How long it takes.")
    verb: str = field(default="uses", doc="For telling it: plays, eats.")
    satisfies: dict[str, float] = field(factory=dict, doc="How much each of the user's needs falls.")
    consumes: list[PrototypeName] = field(factory=list, doc="What the user must hold, and uses up.")
    yields: list[PrototypeName] = field(factory=list, doc="What it makes, in the user's hands.")
    consumed: bool = field(default=False, doc="Whether it is gone afterwards.")
    slots: int = field(default=1, min=1, max=MAX_COUNT, doc="How many ents can use it at once. Others wait their turn.")
    queue: bool = field(default=False, doc="Whether those who wait stand in a line, in the order of their arrival.")
    occupy: bool = field(default=False, doc="Whether its user sits or lies on its tile.")
    owned: bool = field(default=False, doc="Whether its first users become its owners, and no others may use it.")
    owners: list[EntityName] = field(factory=list, doc="At most one for each slot.")
    keeps_progress: bool = field(default=False, doc="Whether a use that is broken off is taken up where it stopped.")

    def __post_init__(self) -> None:
        if self.occupy and self.slots > 1:
            raise ValueError("only one ent can occupy a tile, so `occupy` needs `slots: 1`")
        if len(self.owners) > self.slots * self.owned:
            raise ValueError("`owners` needs `owned: true`, and a slot for each of them")


@component(internal=True)
class Progress:
    """On a thing: the ticks that have gone into each use or building of it that was broken off."""

    ticks: list[int] = field(factory=list)


@component(internal=True)
class Sitting:
    """An ent has this while it wants to be on the tile of the thing that it uses."""

    thing: Entity


@component(internal=True)
class Seated:
    """An ent has this from when it gets onto a thing until it is off it again."""

    seat: int
    came_from: int
