"""The errands that a plan is carried out by. They do not search: what goes wrong is for the plan to mend."""

from dataclasses import dataclass

from ...components.matches import Match
from ...components.motion import Act
from ...components.places import Goal, Reach
from ...components.reservations import Standing
from ...components.tilemap import NOWHERE, Thing, TileMap
from ...ecs import Entity, field
from ..brain import Actor, Outcome
from ..brain.behaviours import Errand, part
from ..contents import has_room
from ..reservations import own_standing
from ..steps.approaching import Approach
from ..steps.things import Handle, PickUp
from ..steps.using import Use
from .recipes import Kind, kind_of

KNOWS_BETTER = "knows_better"


@dataclass
class Lookout:
    """The prototypes that would spare the ent a part of its plan, and those things of them that it has allowed for."""

    words: list[str] = field(factory=list)
    noted: list[Entity] = field(factory=list)

    def in_view(self, me: Actor) -> list[Entity]:
        return [thing for word in self.words for thing in me.sees(Match(word))]

    def has_news(self, me: Actor) -> bool:
        return not set(self.in_view(me)) <= set(self.noted)


@dataclass(kw_only=True)
class ForAKind(Approach):
    kind: Kind
    lookout: Lookout

    def is_of_the_kind(self, me: Actor, thing: Thing) -> bool:
        return kind_of(me.world, thing.entity, thing.identity, portable=thing.portable) == self.kind

    def knows_better(self, me: Actor) -> bool:
        """It does not leave a line or a use for that."""
        return (own_standing(me.world, me.entity, self.thing) or 0) < Standing.WAITING and self.lookout.has_news(me)

    def not_in_reach(self, me: Actor, unreachable: list[int]) -> Outcome:
        return me.fail(next(reversed(self.given_up.values()), "not_found"))


@part
class Gather(ForAKind, PickUp):
    """Picks up one more of a kind."""

    def start(self, me: Actor) -> Outcome:
        return me.fail(KNOWS_BETTER) if self.knows_better(me) else Handle.start(self, me)

    def suits(self, me: Actor, tile: int, thing: Thing) -> bool:
        return self.is_of_the_kind(me, thing)

    def handle(self, me: Actor, thing: Entity) -> Outcome:
        """Only the plan knows what the ent can spare."""
        return super().handle(me, thing) if has_room(me.world, me.entity) else me.done()


@part
class Operate(ForAKind, Use):
    """Uses one of a kind."""

    def start(self, me: Actor) -> Outcome:
        return me.fail(KNOWS_BETTER) if self.knows_better(me) else super().start(me)

    def in_hand(self, me: Actor) -> list[Entity]:
        return [each for each in super().in_hand(me) if kind_of(me.world, each) == self.kind]

    def suits(self, me: Actor, tile: int, thing: Thing) -> bool:
        return self.is_of_the_kind(me, thing) and super().suits(me, tile, thing)


@part
class TurnKey(Errand):
    door: int = NOWHERE

    def start(self, me: Actor) -> Outcome:
        if not me.is_at(beside := Goal((self.door,), reach=Reach.ON_OR_BESIDE)):
            return me.walk(beside, then=self.start)
        is_locked = me.world.resource(TileMap).tiles["locked"][self.door]
        return me.act(Act.UNLOCK, tile=self.door) if is_locked else me.done()
