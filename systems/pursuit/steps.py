"""Pursuing, following and fleeing."""

from typing import ClassVar

import numpy as np

from ...components.abilities import Pursuit
from ...components.minds import NEVER, Wait
from ...components.motion import FAR, Mover, Position
from ...components.places import Goal
from ...components.senses import Ghosts, Memory
from ...components.things import Match, Someone
from ...components.tilemap import NOWHERE, TileMap
from ...ecs import Entity, field
from ..brain import Actor, Behaviour, Outcome, behaviour
from ..navigation.queries import believed_costs
from ..perception.queries import believed_ents
from ..steps.searching import RoomSearch
from ..terrain.regions import area_tiles

TOURS = 3
"""How often a pursuer tours the rooms before it gives up. Its target moves, so once may not be enough."""
FLIGHT_RANGE = 12
FLIGHT_RETHINK = 3


def _ents_in_view(me: Actor, who: Match) -> list[Entity]:
    return [entity for entity in me.sees(who) if me.world.has(entity, Mover)]


@behaviour
class Pursue(Behaviour):
    """Catch an ent: be one step from it at the end of a tick. Out of sight, go to where it was, then search."""

    who: Someone
    search: RoomSearch | None = field(default=None, internal=True)
    stop: Goal | None = field(default=None, internal=True)
    target: Entity = field(default=0, internal=True)
    tours: int = field(default=0, internal=True)
    starts_over: ClassVar[bool] = True

    def start(self, me: Actor) -> Outcome:
        if seen := _ents_in_view(me, self.who):
            return self._go_after(me, Pursuit(seen[0]))
        remembers = me.world.has(me.entity, Memory)
        believed = {} if self.search and remembers else believed_ents(me.world, me.entity, self.who)
        if believed:
            costs = believed_costs(me.world, me.entity, Goal((me.tile,)), list(believed.values()))
            target = list(believed)[int(costs.argmin())]
            return self._go_after(me, Pursuit(target, rule="last_seen", aim=believed[target] if remembers else NOWHERE))
        while remembers and self.tours < TOURS:
            self.search = self.search or RoomSearch()
            self.stop = self.search.next_stop(me)
            if self.stop:
                return me.until(self.searching(self.stop), then=self.start, otherwise=self.skip)
            self.search, self.tours = RoomSearch(), self.tours + 1
        return me.fail("not_found")

    def _go_after(self, me: Actor, pursuit: Pursuit) -> Outcome:
        self.search, self.tours, self.target = None, 0, pursuit.target
        return me.until(self.chasing(pursuit), otherwise=self.lose)

    def chasing(self, pursuit: Pursuit) -> Wait:
        return Wait(events=("caught",), fails_on=("lost",), component=pursuit)

    def searching(self, stop: Goal) -> Wait:
        return Wait(goal=stop, on_sight=True)

    def lose(self, me: Actor) -> Outcome:
        if me.failure != "lost":
            return me.fail(me.failure or "blocked")
        if memory := me.world.try_get(me.entity, Memory):
            memory.ruled_out = {self.target, *memory.ruled_out} & me.world.resource(Ghosts).ents.keys()
        self.search = RoomSearch()
        return self.start(me)

    def skip(self, me: Actor) -> Outcome:
        if self.search:
            self.search.skip(self.stop)
        return self.start(me)


@behaviour
class Follow(Pursue):
    """Keep near an ent."""

    distance: int = field(default=2, min=1, doc="How near, in steps.")
    ticks: int | None = field(default=None, min=1, max=NEVER // 2, doc="For how long. By default, for ever.")
    last_tick: int | None = field(default=None, internal=True)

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
class Flee(Behaviour):
    """Run from matching ents until none is in view."""

    who: Someone = field(key="from")
    refuge: int | None = field(default=None, internal=True)
    starts_over: ClassVar[bool] = True

    def start(self, me: Actor) -> Outcome:
        threats = _ents_in_view(me, self.who)
        if not threats:
            return me.walk(self.refuge, watching=True, otherwise=self.stop) if self.refuge else me.done()
        self.refuge = _refuge(me, Goal(tuple(me.world.get(each, Position).tile for each in threats)))
        if self.refuge == me.tile:
            return me.wait(then=self.start, reason="blocked")
        running = Wait(goal=Goal((self.refuge,)), until_tick=me.world.tick + FLIGHT_RETHINK - 1)
        return me.until(running, then=self.start, otherwise=self.start)

    def stop(self, me: Actor) -> Outcome:
        return me.done()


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
