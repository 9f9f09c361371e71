"""Steps that take an ent from place to place."""

from ...components.minds import Step
from ...components.motion import FAR
from ...components.places import Goal
from ...components.tilemap import NO_ROOM, TileMap
from ...ecs import field
from ...ecs.fields import Array
from ..brain import Actor, Behaviour, Outcome, behaviour
from ..perception.queries import eye_of, has_cone, tiles_in_view, tiles_round
from ..reservations import key_of_tile, tickets_of_others
from ..terrain.regions import goal_tiles, room_of
from .searching import all_rooms, nearest_of, rooms_now

_WANDERING_DRAWS = 8


@behaviour
class Patrol(Behaviour):
    """Walk from stop to stop, and round again. A stop that cannot be reached is skipped.

    Done when it has made its `laps`. Fails, with the reason of the last, if it misses all the stops in a row.
    """

    stops: list[Goal]
    pause: int = field(default=0, min=0, doc="Ticks to stand at each stop.")
    laps: int | None = field(default=None, min=0, doc="By default, for ever.")
    visited: int = field(default=0, internal=True)
    missed: int = field(default=0, internal=True)

    def achieved(self, me: Actor) -> bool:
        over = self.laps is not None and self.visited >= self.laps * len(self.stops)
        return not self.stops or (over and me.failure is None and not self.pause)

    def start(self, me: Actor) -> Outcome:
        self.missed = self.missed + 1 if me.failure else 0
        if me.failure and self.missed == len(self.stops):
            return me.fail(me.failure)
        if self.laps is not None and self.visited >= self.laps * len(self.stops):
            return me.done()
        stop = self.stops[self.visited % len(self.stops)]
        self.visited += 1
        if all(map(me.is_at, self.stops)):
            return me.wait(max(self.pause, 1), then=self.start)
        return me.walk(stop, then=self.stand if self.pause else self.start, otherwise=self.start)

    def stand(self, me: Actor) -> Outcome:
        return me.wait(self.pause, then=self.start)


@behaviour
class Tour(Behaviour):
    """Visit rooms, the nearest first, and do something in each. Those that it cannot reach are left out.

    Done when the ent has been in each room that it knew a route to. If others kept it out of one, it fails with
    `blocked` after the rest. It also fails if one of its steps does.
    """

    rooms: list[Goal] | None = field(default=None, doc="By default, all of them.")
    do: list[Step] = field(factory=list, doc="Steps to run in each.")
    heading_for: Goal | None = field(default=None, internal=True)
    setback: str | None = field(default=None, internal=True)
    regroupings: int | None = field(default=None, internal=True, doc="For a tour of all rooms: that of the map.")

    def start(self, me: Actor) -> Outcome:
        regroupings = me.world.resource(TileMap).regroupings
        if self.rooms is None:
            self.rooms, self.regroupings = all_rooms(me), regroupings
        elif self.regroupings not in (None, regroupings):
            self.rooms, self.regroupings = rooms_now(me, self.rooms), regroupings
        self.heading_for = nearest_of(me, self.rooms) if self.rooms else None
        if self.heading_for is None:
            return Outcome(failure=self.setback)
        return me.walk(self.heading_for, then=self.arrive, otherwise=self.skip)

    def achieved(self, me: Actor) -> bool:
        return self.rooms is not None and not (self.do or self.setback) and all(map(me.is_at, self.rooms))

    def arrive(self, me: Actor) -> Outcome:
        if self.heading_for not in (self.rooms or ()):  # it only went to look into an unknown room
            return self.start(me)
        if not me.is_at(self.heading_for):
            return me.walk(self.heading_for, then=self.arrive, otherwise=self.skip)
        self._cross_off()
        return me.call(*self.do, then=self.start)

    def skip(self, me: Actor) -> Outcome:
        if me.failure != "no_route":
            self.setback = me.failure
        if self.heading_for not in (self.rooms or ()):
            return Outcome(failure=self.setback)
        self._cross_off()
        return self.start(me)

    def _cross_off(self) -> None:
        self.rooms = [room for room in self.rooms or () if room != self.heading_for]


@behaviour
class Wander(Behaviour):
    """Walk to a tile drawn at random from those that the ent believes it can reach.

    Done when it stands there, or after a tick if it finds no other tile. Fails as `go_to` does.
    """

    within: Goal | None = field(default=None, doc="By default, its own room.")

    def start(self, me: Actor) -> Outcome:
        world, tilemap = me.world, me.world.resource(TileMap)
        tiles = _tiles_about(me) if self.within is None else goal_tiles(world, self.within)
        for tile in me.random.choice(tiles, min(len(tiles), _WANDERING_DRAWS), replace=False).tolist():
            is_free = room_of(tilemap, tile) != NO_ROOM and not tickets_of_others(world, me.entity, key_of_tile(tile))
            if tile != me.tile and is_free and me.distance(tile) < FAR:
                return me.walk(tile)
        if self.within is None:
            return me.wait()
        return me.wait(then=self.settle) if me.is_at(self.within) else self.settle(me)

    def settle(self, me: Actor) -> Outcome:
        return me.walk(self.within)


def _tiles_about(me: Actor) -> Array:
    """An ent with a cone may be facing a wall, so it draws from its room as far as it could see."""
    if not has_cone(me.world, me.entity):
        return tiles_in_view(me.world, me.entity)
    tiles, enclosure = tiles_round(me.world, eye_of(me.world, me.entity)), me.world.resource(TileMap).enclosure
    about: Array = tiles if enclosure[me.tile] == NO_ROOM else tiles[enclosure[tiles] == enclosure[me.tile]]
    return about
