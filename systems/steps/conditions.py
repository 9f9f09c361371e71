"""The built-in conditions and scores."""

import math
from collections.abc import Sequence
from typing import ClassVar

from ...components.factions import Allegiance
from ...components.matches import ANY_ENEMY, Match, Someone
from ...components.minds import NEVER, Changing, Condition, Score
from ...components.needs import HIGHEST_NEED
from ...components.places import Goal
from ...components.things import MAX_COUNT
from ...ecs import Refused, field
from ...ecs.fields import fields_of
from ...ecs.schema.nodes import Node, unknown
from ...ecs.schema.reading import Reader
from ..brain import Actor, condition, score
from ..needs import need_of
from ..perception.queries import recollection
from ..perception.recall import near_to_far, tiles_to_recall

NEEDS_EVERY = 5


class _Combined(Changing):
    """Changes when any of its parts does."""

    def parts(self) -> Sequence[Changing]:
        parts = getattr(self, fields_of(type(self))[0].name)
        return parts if isinstance(parts, list) else [parts]

    def steady_for(self, me: Actor) -> int:
        return min([part.steady_for(me) for part in self.parts()], default=NEVER)

    def depends_on_sight(self) -> bool:
        return any(part.depends_on_sight() for part in self.parts())

    def depends_on_events(self) -> tuple[str, ...]:
        return tuple(kind for part in self.parts() for kind in part.depends_on_events())

    def check_fit(self, me: Actor) -> None:
        for part in self.parts():
            part.check_fit(me)


@condition
class Sees(Condition):
    """A matching ent or thing is in view."""

    what: Someone
    every: ClassVar[int] = 0

    def holds(self, me: Actor) -> bool:
        if self.what == ANY_ENEMY:  # perception keeps watch for those, and tells of the first and the last
            return bool((me.world.try_get(me.entity, Allegiance) or Allegiance()).enemy)
        return bool(me.sees(self.what))

    def depends_on_sight(self) -> bool:
        return self.what != ANY_ENEMY

    def depends_on_events(self) -> tuple[str, ...]:
        return ("spotted", "lost_sight") if self.what == ANY_ENEMY else ()

    def check_fit(self, me: Actor) -> None:
        if self.what.hostile and not me.world.has(me.entity, Allegiance):
            raise Refused("it has no `faction`, so nobody is hostile to it")


@condition
class Holds(Condition):
    """The ent carries a matching thing."""

    what: Match
    count: int = field(default=1, min=0, doc="At least so many.")
    every: ClassVar[int] = 0

    def holds(self, me: Actor) -> bool:
        return len(me.held(self.what)) >= self.count


@condition
class Stock(Condition):
    """The ent believes that so many matching things lie about: `{stock: {what: bread, below: 20}}`."""

    what: Match
    above: int | None = field(default=None, min=0, max=MAX_COUNT, doc="With neither bound, there must be at least one.")
    below: int | None = field(default=None, min=1, max=MAX_COUNT)
    every: ClassVar[int] = 0
    watches: ClassVar[bool] = True

    def holds(self, me: Actor) -> bool:
        world, known, things_on = me.world, set[int](), recollection(me.world, me.entity, self.what)
        least = int(self.below is None) if self.above is None else self.above + 1
        for _, tile in near_to_far(world, me.entity, tiles_to_recall(world, me.entity, self.what)):
            known.update(thing.entity for _, thing in things_on(tile))
            if len(known) >= (self.below or least):
                return self.below is None
        return len(known) >= least


@condition("in")
class Within(Condition):
    """The ent stands in a room or area, or on a place."""

    where: Goal
    watches: ClassVar[bool] = True

    def holds(self, me: Actor) -> bool:
        return me.is_at(self.where)

    def steady_for(self, me: Actor) -> int:
        return 1 if self.where.tiles or self.where.areas else NEVER


@condition("need")
class NeedsReach(Condition):
    """Each of these needs has reached its level: `{need: {hunger: 70}}`."""

    levels: dict[str, float]

    def __post_init__(self) -> None:
        if max(self.levels.values(), default=0) > HIGHEST_NEED:
            raise ValueError(f"a need never rises above {HIGHEST_NEED}")

    def holds(self, me: Actor) -> bool:
        return all(
            need_of(me.world, me.entity, name).level(me.world.tick) >= level for name, level in self.levels.items()
        )

    def steady_for(self, me: Actor) -> int:
        soonest = NEVER
        for name, level in self.levels.items():
            need = need_of(me.world, me.entity, name)
            gap = level - need.level(me.world.tick)
            if need.rate and (gap > 0) == (need.rate > 0):
                soonest = min(soonest, max(math.floor(min(gap / need.rate, NEVER)), 1))
        return soonest

    def check_fit(self, me: Actor) -> None:
        self.steady_for(me)


class FieldName(str):
    """A field of this type holds `Component.field`, with the component's name qualified."""

    @classmethod
    def read(cls, node: Node, reader: Reader) -> str:
        component, dot, name = node.text().partition(".")
        if not dot:
            raise node.expected("Component.field")
        components = reader.world.registry["component"]
        qualified = components.qualify(component, node.place)
        names = [each.name for each in fields_of(components[qualified]) if each.type in (int, float, bool)]
        if name not in names:
            raise node.error(unknown(f"number of {component}", name, names))
        return f"{qualified}.{name}"


def field_value(me: Actor, path: str) -> float:
    component, _, name = path.rpartition(".")
    return float(getattr(me.get(me.world.registry["component"][component]), name))


@condition("field")
class FieldBetween(Condition):
    """A number in one of the ent's components is within bounds: `{field: {name: Hunger.level, above: 0.7}}`."""

    name: FieldName
    above: float | None = field(default=None, doc="With neither bound, it must be true or not 0.")
    below: float | None = None

    def holds(self, me: Actor) -> bool:
        value = field_value(me, self.name)
        if self.above is None and self.below is None:
            return bool(value)
        return (self.above is None or value > self.above) and (self.below is None or value < self.below)


@condition
class Chance(Condition):
    """True with this probability, each time that it is tested."""

    probability: float = field(min=0, max=1)

    def holds(self, me: Actor) -> bool:
        return bool(me.random.random() < self.probability)


@condition
class During(Condition):
    """The tick is from `from` to `to`, both included. Within a `cycle`, that can wrap round: from 22 to 6."""

    first: int = field(default=0, key="from")
    last: int | None = field(default=None, key="to")
    cycle: int | None = field(default=None, min=1, doc="Count ticks within a cycle of this length, such as a day.")

    def __post_init__(self) -> None:
        if self.last is not None and self.last < self.first and not self.cycle:
            raise ValueError(f"from {self.first} to {self.last} is never; to wrap round, give the length of a `cycle`")

    def holds(self, me: Actor) -> bool:
        tick, last = self._time(me), NEVER if self.last is None else self.last
        return self.first <= tick <= last if self.first <= last else not last < tick < self.first

    def steady_for(self, me: Actor) -> int:
        turns = [self.first, *([] if self.last is None else [self.last + 1]), *([self.cycle] if self.cycle else [])]
        tick = self._time(me)
        return min([turn - tick for turn in turns if turn > tick] + [NEVER])

    def _time(self, me: Actor) -> int:
        return me.world.tick % self.cycle if self.cycle else me.world.tick


@condition("not")
class Not(_Combined, Condition):
    """The condition does not hold."""

    condition: Condition

    def holds(self, me: Actor) -> bool:
        return not self.condition.holds(me)


@condition("all")
class AllOf(_Combined, Condition):
    """All these conditions hold. A plain list, or several keys in one mapping, mean the same."""

    conditions: list[Condition]

    def holds(self, me: Actor) -> bool:
        return all(each.holds(me) for each in self.conditions)


@condition("any")
class AnyOf(_Combined, Condition):
    """At least one of these conditions holds."""

    conditions: list[Condition]

    def holds(self, me: Actor) -> bool:
        return any(each.holds(me) for each in self.conditions)


@score
class Constant(Score):
    """A plain number means the same."""

    number: float
    every: ClassVar[int] = 0

    def value(self, me: Actor) -> float:
        return self.number

    def fixed_value(self) -> float:
        return self.number


@score("need")
class NeedLevel(Score):
    """The level of a need, from 0 to 100."""

    name: str
    times: float = 1.0
    every: ClassVar[int] = NEEDS_EVERY

    def value(self, me: Actor) -> float:
        return self.times * need_of(me.world, me.entity, self.name).level(me.world.tick)

    def check_fit(self, me: Actor) -> None:
        need_of(me.world, me.entity, self.name)


@score("field")
class FieldValue(Score):
    """A number in one of the ent's components: `{field: Hunger.level}`."""

    name: FieldName
    times: float = 1.0

    def value(self, me: Actor) -> float:
        return self.times * field_value(me, self.name)


@score
class Nearness(Score):
    """Minus the ticks that the ent believes it needs to get there."""

    goal: Goal
    times: float = 1.0
    every: ClassVar[int] = NEEDS_EVERY

    def value(self, me: Actor) -> float:
        return -self.times * min(me.distance(self.goal), 1e9)


@score
class Rising(Score):
    """This much for each tick since the start."""

    per_tick: float

    def value(self, me: Actor) -> float:
        return self.per_tick * me.world.tick


@score("random")
class Whim(Score):
    """Drawn anew between 0 and this, each time that it is worked out."""

    up_to: float = 1.0
    every: ClassVar[int] = 0

    def value(self, me: Actor) -> float:
        return self.up_to * float(me.random.random())


@score
class Sum(_Combined, Score):
    """The sum of scores. A plain list means the same."""

    scores: list[Score]

    def value(self, me: Actor) -> float:
        return sum(each.value(me) for each in self.scores)
