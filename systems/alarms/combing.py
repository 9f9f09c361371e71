"""Going to a place, and looking over all that lies near it."""

import math

import numpy as np

from ...components.minds import NEVER, Wait
from ...components.motion import FAR
from ...components.places import Goal, Reach
from ...components.senses import ALL_ROUND, LookingRound, Memory
from ...components.tilemap import NOWHERE, TileMap
from ...ecs import field
from ...ecs.fields import Array
from ..brain import Actor, Behaviour, Outcome
from ..brain.behaviours import part
from ..navigation.queries import believed_costs
from ..perception.queries import eye_of, visible_from
from ..terrain.geometry import positions_of
from ..terrain.regions import area_tiles

COMBING_RADIUS, COMBING_TICKS = 4, 30
_EIGHTH = ALL_ROUND / 8


@part
class Comb(Behaviour):
    """At each stop it looks all round. The next is the nearest tile that it has not yet seen."""

    place: int
    radius: int
    ticks: int
    stop: int = field(default=NOWHERE, internal=True)
    unseen: list[int] | None = field(default=None, internal=True)
    last_tick: int = field(default=NEVER, internal=True)
    turns_until: int = field(default=0, internal=True)

    def listening(self, me: Actor, wait: Wait) -> Wait:
        """Add what else should end a wait, so that `achieved` is asked."""
        return wait

    def start(self, me: Actor) -> Outcome:
        self.stop = self.place = self.place if me.tile == self.place else _nearest_within_reach(me, self.place)
        return self.walk_on(me) if self.stop else me.fail("no_route")

    def walk_on(self, me: Actor) -> Outcome:
        goal = Goal((self.stop,), reach=Reach.ON_OR_BESIDE if self.unseen is None else Reach.ON)
        if me.world.tick > self.last_tick:
            return me.done()
        if not me.is_at(goal):
            return me.until(self.listening(me, Wait(goal, self.last_tick)), then=self.walk_on, otherwise=self.skip)
        if self.unseen is None:
            self.unseen, self.last_tick = _tiles_near(me, self.place, self.radius), me.world.tick + self.ticks - 1
        self.turns_until = me.world.tick + math.ceil(8 / _eighths(me)) - 1
        return self.look_round(me)

    def look_round(self, me: Actor) -> Outcome:
        if me.world.tick < self.turns_until:
            turning = Wait(until_tick=self.turns_until - 1, component=LookingRound(_eighths(me)))
            return me.until(self.listening(me, turning), then=self.look_round)
        tiles = np.array(self.unseen, np.int64)
        self.unseen = tiles[~visible_from(me.world, eye_of(me.world, me.entity, all_round=True), tiles)].tolist()
        return self._go_to_next(me)

    def skip(self, me: Actor) -> Outcome:
        if self.unseen is None:
            return me.fail(me.failure or "blocked")
        self.unseen = [each for each in self.unseen if each != self.stop]
        return self._go_to_next(me)

    def _go_to_next(self, me: Actor) -> Outcome:
        if not self.unseen:
            return me.done()
        costs = believed_costs(me.world, me.entity, Goal((me.tile,)), self.unseen)
        self.stop = self.unseen[costs.argmin()]
        return self.walk_on(me) if costs.min() < FAR else me.done()


def _eighths(me: Actor) -> int:
    """Of a circle, by which it can turn and miss nothing."""
    cone = eye_of(me.world, me.entity).cone
    return 8 if cone == ALL_ROUND else min(max(int(cone // _EIGHTH), 1), 4)


def _square(me: Actor, tile: int, radius: int) -> Array:
    tilemap = me.world.resource(TileMap)
    return area_tiles(tilemap, tilemap.square_round(tile, radius))


def _tiles_near(me: Actor, place: int, radius: int) -> list[int]:
    tiles = _square(me, place, radius)
    near: list[int] = tiles[believed_costs(me.world, me.entity, Goal((place,)), tiles) <= radius].tolist()
    return near


def _nearest_within_reach(me: Actor, place: int) -> int:
    """The place, or for one in a wall or behind a locked door, as near as the ent believes that it can get."""
    memory = me.world.try_get(me.entity, Memory)
    if (memory and memory.unknown_rooms) or me.distance(Goal((place,))) < FAR:  # a walk explores by itself
        return place
    tilemap, tiles = me.world.resource(TileMap), _square(me, place, 2 * COMBING_RADIUS)
    tiles = tiles[believed_costs(me.world, me.entity, Goal((me.tile,)), tiles) < FAR]
    gaps = ((positions_of(tilemap, tiles) - tilemap.position_of(place)) ** 2).sum(axis=1)
    return int(tiles[gaps.argmin()]) if len(tiles) else NOWHERE
