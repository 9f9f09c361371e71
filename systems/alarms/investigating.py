"""Going to see about a sound, or about someone who has been lost from view."""

from typing import NamedTuple

from ...components.factions import Allegiance
from ...components.minds import NEVER, Wait
from ...components.motion import Position
from ...components.places import Goal
from ...components.senses import LONG_AGO, Direction, Facing
from ...components.sounds import Hearing
from ...components.tilemap import NOWHERE
from ...ecs import field
from ..brain import Actor, Outcome, behaviour
from ..brain.behaviours import Errand, part
from ..brain.headway import NO_PROGRESS
from ..perception.hearing import heard_by
from ..perception.queries import sees_tile
from ..perception.telling import sightings_of, suspect_of
from .combing import COMBING_RADIUS, COMBING_TICKS, Comb
from .steps import Face

MOST_RETURNS_IN_VAIN = 3
_NEWS = ("heard", "told")
FOLLOWS_FOR = 4
"""Ticks for which it keeps to a lead, although there is a newer. Footsteps give one in every tick."""


class Lead(NamedTuple):
    tick: int
    is_sighting: bool  # in one tick, that beats a sound
    tile: int


def latest_lead(me: Actor, sound: str | None, *, is_first: bool = False) -> Lead | None:
    """An ent of a faction wonders only about enemies. Another does about anyone, but follows no later passer-by."""
    world, entity = me.world, me.entity
    leads = [Lead(each.tick, False, each.tile) for each in heard_by(world, entity, sound)[:1]]
    told_at = ear.told_at if (ear := world.try_get(entity, Hearing)) else LONG_AGO
    if own := world.try_get(entity, Allegiance):
        lost = [each for each in (suspect_of(world, entity),) if each and not own.enemy]
    else:
        lost = [each for each in sightings_of(world, entity) if not _is_in_view(me, each.ent)]
    if lost and (sound is None or told_at > LONG_AGO):
        last = max(lost)
        counts = sound is None and (is_first or own is not None)
        leads.append(Lead(max(last.tick, told_at) if counts else told_at, True, last.tile))
    return max((each for each in leads if each.tick > LONG_AGO), default=None)


def _is_in_view(me: Actor, other: int) -> bool:
    position = me.world.try_get(other, Position)
    return position is not None and sees_tile(me.world, me.entity, position.tile)


@behaviour
class Investigate(Errand):
    """Go to what the ent last heard, lost sight of or was told of, and search near it. Then give up and go back.

    A newer sound draws it on. It does nothing about whom it finds, which is for a behaviour of a higher priority.

    Done when it has searched, and is back as it stood. Fails with `not_found` if it has nothing to go on, with
    `no_route` or `blocked` if it cannot get there or back, and with `no_progress` if it is led round in circles.
    """

    sound: str | None = field(default=None, doc="Heed only sounds of this kind, and what it is told.")
    radius: int = field(default=COMBING_RADIUS, min=0, max=100, doc="How far it searches, in steps.")
    ticks: int = field(default=COMBING_TICKS, min=0, max=1_000_000, doc="And for how long at most.")
    returns: bool = field(default=True, doc="Whether it goes back to where it stood.")
    post: int = field(default=NOWHERE, internal=True)
    faced: Direction | None = field(default=None, internal=True)
    lead: int = field(default=NOWHERE, internal=True, doc="The place that it has yet to search,")
    lead_tick: int = field(default=LONG_AGO, internal=True, doc="and when it learnt of it.")
    setback: str | None = field(default=None, internal=True)
    left: int = field(default=NOWHERE, internal=True, doc="The place from which it is on its way back.")
    searched_last: int = field(default=NOWHERE, internal=True)
    returns_in_vain: int = field(default=0, internal=True, doc="Times that it has turned back to where it had been.")

    def start(self, me: Actor) -> Outcome:
        lead = latest_lead(me, self.sound, is_first=not self.post)
        if not self.post:
            if lead is None:
                return me.fail("not_found")
            facing = me.world.try_get(me.entity, Facing)
            self.post, self.faced = int(me.tile), facing.direction if facing else None
        if lead and lead.tick > self.lead_tick:
            self._take_up(lead)
        if self.lead:
            search = FollowUp(self.lead, self.radius, self.ticks, sound=self.sound, since=self.lead_tick)
            return me.call(search, then=self.searched, otherwise=self.searched)
        if self.returns and me.tile != self.post:
            self.left = self.searched_last
            return me.until(Wait(Goal((self.post,)), events=_NEWS), then=self.start)
        if self.returns and self.faced is not None and not Face(self.faced).achieved(me):
            return me.call(Face(self.faced), then=self.start)
        return Outcome(failure=self.setback)

    def _take_up(self, lead: Lead) -> None:
        """Walking away from someone who stays put gives a new lead each time, which is the same."""
        self.returns_in_vain, self.left = self.returns_in_vain + (lead.tile == self.left), NOWHERE
        if self.returns_in_vain > MOST_RETURNS_IN_VAIN:
            self.lead_tick, self.setback = NEVER, NO_PROGRESS
        else:
            self.lead, self.lead_tick = lead.tile, lead.tick

    def searched(self, me: Actor) -> Outcome:
        self.searched_last, self.lead, self.setback = self.lead, NOWHERE, me.failure
        return self.start(me)


@part
class FollowUp(Comb):
    """It ends early for a newer lead."""

    sound: str | None = None
    since: int = 0

    def achieved(self, me: Actor) -> bool:
        return me.world.tick >= self.since + FOLLOWS_FOR and self.is_drawn_on(me)

    def is_drawn_on(self, me: Actor) -> bool:
        lead = latest_lead(me, self.sound)
        return lead is not None and lead.tick > self.since

    def listening(self, me: Actor, wait: Wait) -> Wait:
        if self.is_drawn_on(me):
            wait.until_tick = min(wait.until_tick, self.since + FOLLOWS_FOR)
        else:
            wait.events = _NEWS
        return wait
