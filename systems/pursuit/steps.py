"""Pursuing, following and fleeing."""

from typing import ClassVar

import numpy as np

from ...components.abilities import Pursuit
from ...components.minds import NEVER, Wait
from ...components.motion import FAR, Mover, Position
from ...components.places import Goal
from ...components.senses import Memory
from ...components.things import Match, Someone
from ...components.tilemap import TileMap
from ...ecs import Entity, field
from ..brain import Actor, Behaviour, Outcome, behaviour
from ..pathfinding.queries import believed_costs
from ..perception.queries import candidates, last_known_tile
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
    tours: int = field(default=0, internal=True)
    starts_over: ClassVar[bool] = True

    def start(self, me: Actor) -> Outcome:
        seen = _ents_in_view(me, self.who)
        target = seen[0] if seen else self._nearest_believed(me) if self.search is None else None
        if target is None:
            return self._search(me)
        self.search, self.tours = None, 0
        return me.until(self.chasing(me, target), otherwise=self.lose)

    def chasing(self, me: Actor, target: Entity) -> Wait:
        return Wait(events=("caught",), fails_on=("lost",), component=Pursuit(target))

    def _nearest_believed(self, me: Actor) -> Entity | None:
        world = me.world
        others = [each for each in candidates(world, self.who) if each != me.entity and world.has(each, Position)]
        if len(others) < 2:
            return others[0] if others else None
        tiles = [last_known_tile(world, me.entity, other) for other in others]
        return others[int(believed_costs(world, me.entity, Goal((me.tile,)), tiles).argmin())]

    def lose(self, me: Actor) -> Outcome:
        if me.failure != "lost":
            return me.fail(me.failure or "blocked")
        self.search = RoomSearch()
        return self.start(me)

    def _search(self, me: Actor) -> Outcome:
        while me.world.has(me.entity, Memory) and self.tours < TOURS:
            self.search = self.search or RoomSearch()
            self.stop = self.search.next_stop(me)
            if self.stop:
                return me.walk(self.stop, watching=True, then=self.start, otherwise=self.skip)
            self.search, self.tours = RoomSearch(), self.tours + 1
        if self.search and (target := None if me.world.has(me.entity, Memory) else self._nearest_believed(me)):
            return me.until(self.chasing(me, target), otherwise=self.lose)
        return me.fail("not_found")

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
        return self.last_tick is not None and me.world.tick > self.last_tick

    def start(self, me: Actor) -> Outcome:
        if self.last_tick is None:
            self.last_tick = me.world.tick + self.ticks - 1 if self.ticks else NEVER
        return super().start(me)

    def chasing(self, me: Actor, target: Entity) -> Wait:
        following = Pursuit(target, catches=False, distance=self.distance)
        return Wait(until_tick=self.last_tick or NEVER, fails_on=("lost",), component=following)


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
