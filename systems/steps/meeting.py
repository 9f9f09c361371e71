"""Finding another ent and getting next to it. The `pursuit` system aims the walk."""

from ...components.abilities import Pursuit
from ...components.matches import Match
from ...components.minds import Wait
from ...components.motion import Mover
from ...components.places import Goal
from ...components.senses import Ghosts, Memory
from ...components.tilemap import NOWHERE
from ...ecs import Entity, World, field
from ..brain import Actor, Outcome
from ..brain.behaviours import Errand, part
from ..brain.headway import NO_PROGRESS
from ..navigation.queries import believed_costs
from ..perception.queries import believed_ents
from ..reporting.event_text import wording
from .searching import RoomSearch

MET = wording("met", "{who} reaches {what}, whom it was going to", told=False)
TOURS = 3
"""How often it tours the rooms before it gives up. Its target moves, so once may not be enough."""
MOST_LOSSES = 12


def ents_in_view(me: Actor, who: Match) -> list[Entity]:
    return [entity for entity in me.sees(who) if me.world.has(entity, Mover)]


def is_or_was_an_ent(world: World, believed_in: Entity) -> bool:
    """Only ents are believed in after they are gone."""
    return world.has(believed_in, Mover) or not world.exists(believed_in)


@part
class Meet(Errand):
    who: Match
    search: RoomSearch | None = field(default=None, internal=True)
    stop: Goal | None = field(default=None, internal=True)
    target: Entity = field(default=0, internal=True)
    tours: int = field(default=0, internal=True)
    losses: int = field(default=0, internal=True)
    but_not: list[Entity] = field(factory=list, internal=True)

    def start(self, me: Actor) -> Outcome:
        if seen := [each for each in ents_in_view(me, self.who) if each not in self.but_not]:
            return self._go_after(me, Pursuit(seen[0]))
        remembers = me.world.has(me.entity, Memory)
        believed = {} if self.search and remembers else believed_ents(me.world, me.entity, self.who)
        if believed := {each: tile for each, tile in believed.items() if self._may_be_met(me, each)}:
            costs = believed_costs(me.world, me.entity, Goal((me.tile,)), list(believed.values()))
            target = list(believed)[int(costs.argmin())]
            return self._go_after(me, Pursuit(target, rule="last_seen", aim=believed[target] if remembers else NOWHERE))
        while remembers and self.tours < TOURS:
            self.search = self.search or RoomSearch()
            self.stop = self.search.next_stop(me)
            if self.stop and self.search.only_turns(me, self.stop):
                return me.wait(then=self.start)
            if self.stop:
                return me.until(self.searching(self.stop), then=self.start, otherwise=self.skip)
            self.search, self.tours = RoomSearch(was_blocked=self.search.was_blocked), self.tours + 1
        return me.fail(self.search.reason if self.search else "not_found")

    def _may_be_met(self, me: Actor, other: Entity) -> bool:
        return other not in self.but_not and is_or_was_an_ent(me.world, other)

    def _go_after(self, me: Actor, pursuit: Pursuit) -> Outcome:
        self.search, self.tours, self.target = None, 0, pursuit.target
        return me.until(self.chasing(pursuit), otherwise=self.lose)

    def chasing(self, pursuit: Pursuit) -> Wait:
        pursuit.event = "met"
        return Wait(events=("met",), fails_on=("lost",), component=pursuit)

    def searching(self, stop: Goal) -> Wait:
        return Wait(goal=stop, on_sight=True)

    def lose(self, me: Actor) -> Outcome:
        if me.failure != "lost":
            return me.fail(me.failure or "blocked")
        self.losses += 1
        if self.losses > MOST_LOSSES and self.has_an_end:
            return me.fail(NO_PROGRESS)
        if memory := me.world.try_get(me.entity, Memory):
            memory.ruled_out = {self.target, *memory.ruled_out} & me.world.resource(Ghosts).ents.keys()
        self.search = RoomSearch()
        return self.start(me)

    def skip(self, me: Actor) -> Outcome:
        if self.search:
            self.search.skip(me, self.stop)
        return self.start(me)
