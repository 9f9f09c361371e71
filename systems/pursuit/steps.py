"""Pursuing, following and fleeing."""

from typing import ClassVar

import numpy as np

from ...components.abilities import Pursuit
from ...components.matches import Someone
from ...components.minds import NEVER, Wait
from ...components.motion import FAR, Position
from ...components.places import Goal
from ...components.tilemap import NOWHERE, TileMap
from ...ecs import field
from ..brain import Actor, Outcome, behaviour
from ..brain.behaviours import Errand
from ..navigation.queries import believed_costs
from ..perception.facing import look_at
from ..perception.queries import has_cone
from ..steps.meeting import Meet, ents_in_view
from ..terrain.regions import area_tiles

FLIGHT_RANGE = 12
FLIGHT_RETHINK = 3


@behaviour
class Pursue(Meet):
    """Catch an ent. Out of sight, go to where it was, then search.

    Done when it is one step from a matching ent at the end of a tick. Fails with `not_found`, `no_route` or
    `blocked`, and with `no_progress` if it keeps losing its target or never gains on it.
    """

    who: Someone

    def chasing(self, pursuit: Pursuit) -> Wait:
        return Wait(events=("caught",), fails_on=("lost",), component=pursuit)


@behaviour
class Follow(Pursue):
    """Keep near an ent.

    Done when its `ticks` are over. Fails with `not_found`, `no_route` or `blocked`.
    """

    distance: int = field(default=2, min=1, doc="How near, in steps.")
    ticks: int | None = field(default=None, min=1, max=NEVER // 2, doc="For how long. By default, for ever.")
    last_tick: int | None = field(default=None, internal=True)
    has_an_end: ClassVar[bool] = False

    def achieved(self, me: Actor) -> bool:
        return self.last_tick is not None and me.world.tick >= self.last_tick

    def start(self, me: Actor) -> Outcome:
        if self.last_tick is None:
            self.last_tick = me.world.tick + self.ticks - 1 if self.ticks else NEVER
        return super().start(me)

    def chasing(self, pursuit: Pursuit) -> Wait:
        pursuit.catches, pursuit.distance = False, self.distance
        return Wait(until_tick=self.last_tick or NEVER, fails_on=("lost",), component=pursuit)

    def searching(self, stop: Goal) -> Wait:
        return Wait(goal=stop, until_tick=self.last_tick or NEVER, on_sight=True)


@behaviour
class Flee(Errand):
    """Run from matching ents. An ent with a cone looks back once it has reached its refuge.

    Done when none is in view. Fails with `blocked` if it is cornered for longer than its patience, and with
    `no_progress` if it cannot shake them off.
    """

    who: Someone = field(key="from")
    refuge: int | None = field(default=None, internal=True)
    cornered: int = field(default=0, internal=True)
    threat: int = field(default=NOWHERE, internal=True, doc="For an ent with a cone: the tile to look back at.")

    def start(self, me: Actor) -> Outcome:
        threats = ents_in_view(me, self.who)
        if not threats and self.threat:
            return me.walk(self.refuge, then=self.look_back, otherwise=self.look_back)
        if not threats:
            return (
                me.walk(self.refuge, watching=True, then=self.stop, otherwise=self.stop) if self.refuge else me.done()
            )
        self.threat = me.world.get(threats[0], Position).tile if has_cone(me.world, me.entity) else NOWHERE
        self.refuge = int(_refuge(me, Goal(tuple(me.world.get(each, Position).tile for each in threats))))
        self.cornered = self.cornered + 1 if self.refuge == me.tile else 0
        if self.cornered:
            look_at(me.world, me.entity, self.threat)
            return me.fail("blocked") if self.cornered > me.patience else me.wait(then=self.start, reason="blocked")
        running = Wait(goal=Goal((self.refuge,)), until_tick=me.world.tick + FLIGHT_RETHINK - 1)
        return me.until(running, then=self.start, otherwise=self.start)

    def look_back(self, me: Actor) -> Outcome:
        look_at(me.world, me.entity, self.threat)
        self.threat, self.refuge = NOWHERE, None
        return me.wait(then=self.start)

    def stop(self, me: Actor) -> Outcome:
        return self.start(me) if ents_in_view(me, self.who) else me.done()


def _refuge(me: Actor, threats: Goal) -> int:
    """Of the nearby tiles that the ent would reach before any threat, the one farthest from them."""
    tilemap = me.world.resource(TileMap)
    near = area_tiles(tilemap, tilemap.square_round(me.tile, FLIGHT_RANGE))
    stairs = tilemap.links[tilemap.stair[near]]
    landings = [
        area_tiles(tilemap, tilemap.square_round(tile, FLIGHT_RANGE // 2)) for tile in stairs[stairs > 0].tolist()
    ]
    tiles = np.unique(np.concatenate([near, *landings]))
    own = believed_costs(me.world, me.entity, Goal((me.tile,)), tiles)
    theirs = believed_costs(me.world, me.entity, threats, tiles)
    safe = (own < theirs) & (own <= 2 * FLIGHT_RANGE)
    return int(tiles[np.where(safe, 2 * np.minimum(theirs, FAR // 4) - own, -1).argmax()]) if safe.any() else me.tile
