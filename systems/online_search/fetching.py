"""Fetching: go to where the ent remembers a thing, and failing that, search for one."""

from ...components.abilities import Searcher
from ...components.motion import Act
from ...components.places import Goal, Reach
from ...components.senses import Memory
from ...components.things import Match, Someone
from ...ecs import field
from ..brain import Actor, Behaviour, Outcome, behaviour
from ..perception.queries import believed_closed_containers
from ..steps.searching import RoomSearch
from ..steps.things import PickUp, PutDown, nearest_thing

CONTAINER_DETOUR = 10
"""Ticks by which a closed container may be farther than the next room, and still be looked into first."""


@behaviour
class Fetch(PickUp):
    """Get hold of a matching thing. If the ent knows of none, it tours the rooms and opens containers."""

    count: int = field(default=1, min=1, doc="How many it must hold.")
    search: RoomSearch = field(factory=RoomSearch, internal=True)
    stop: Goal | None = field(default=None, internal=True)

    def achieved(self, me: Actor) -> bool:
        return len(me.held(self.what)) >= self.count

    def handle(self, me: Actor, thing: int) -> Outcome:
        outcome = super().handle(me, thing)
        outcome.then = "start" if outcome.wait else None  # it may need more than one
        return outcome

    def not_in_reach(self, me: Actor, unreachable: list[int]) -> Outcome:
        if not me.world.has(me.entity, Searcher):
            return super().not_in_reach(me, unreachable)
        container = nearest_thing(me, believed_closed_containers(me.world, me.entity))
        within_reach = container and Goal((container[0],), reach=Reach.ON_OR_BESIDE)
        if container and me.is_at(within_reach):
            return me.act(Act.OPEN, thing=container[1], then=self.start, otherwise=self.retry)
        # An ent without a memory knows what every room holds, so only containers can surprise it.
        self.stop = self.search.next_stop(me) if me.world.has(me.entity, Memory) else None
        if within_reach and (
            self.stop is None or me.distance(within_reach) <= me.distance(self.stop) + CONTAINER_DETOUR
        ):
            return me.walk(within_reach, watching=True, then=self.start)
        if self.stop:
            return me.walk(self.stop, watching=True, then=self.start, otherwise=self.skip)
        return super().not_in_reach(me, unreachable)

    def skip(self, me: Actor) -> Outcome:
        self.search.skip(self.stop)
        return self.start(me)


@behaviour
class Deliver(Behaviour):
    """Fetch a thing, and put it down somewhere, into a container, or into another ent's hands."""

    what: Match
    to: Goal | None = field(default=None, doc="A position, room or area.")
    into: Someone | None = field(default=None, doc="A container or an ent.")

    def __post_init__(self) -> None:
        if (self.to is None) == (self.into is None):
            raise ValueError("deliver needs either `to` or `into`")

    def start(self, me: Actor) -> Outcome:
        return me.call(Fetch(self.what), PutDown(self.what, self.to, self.into))
