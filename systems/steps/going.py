"""Steps that take an ent somewhere."""

from ...components.minds import Orders, Step
from ...components.motion import FAR
from ...components.places import Goal, Reach
from ...components.senses import Memory
from ...components.tilemap import NO_ROOM, TileMap
from ...ecs import field
from ..brain import Actor, Behaviour, Outcome, behaviour
from ..handling import all_contents
from ..navigation.itineraries import frontier_of
from ..navigation.queries import believed_path
from ..perception.queries import tiles_in_view
from ..reporting.event_text import wording
from ..terrain.regions import goal_tiles, has_reached, room_count, room_of

_WANDERING_DRAWS = 8
LEFT = wording("left", "{who} leaves")


@behaviour
class GoTo(Behaviour):
    """Walk to a position, a room, an area, or the nearest of several."""

    goal: Goal

    def achieved(self, me: Actor) -> bool:
        return me.is_at(self.goal)

    def start(self, me: Actor) -> Outcome:
        return me.walk(self.goal)


@behaviour
class GoNear(Behaviour):
    """Walk until one step away."""

    goal: Goal

    def achieved(self, me: Actor) -> bool:
        return me.is_at(self.goal.within(Reach.BESIDE))

    def start(self, me: Actor) -> Outcome:
        return me.walk(self.goal, reach=Reach.BESIDE)


@behaviour
class Patrol(Behaviour):
    """Walk from stop to stop, and round again. A stop that cannot be reached is skipped."""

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


def all_rooms(me: Actor) -> list[Goal]:
    return [Goal(rooms=(room,)) for room in range(room_count(me.world))]


def nearest_of(me: Actor, goals: list[Goal]) -> Goal | None:
    """The goal that the ent believes it can reach soonest. Failing that, a way into a room that it does not know."""
    union = Goal.union(goals)
    path = believed_path(me.world, me.entity, union)
    if len(path):
        return next(goal for goal in goals if has_reached(me.world.resource(TileMap), int(path[-1]), goal))
    memory = me.world.try_get(me.entity, Memory)
    if memory is None or not memory.unknown_rooms:
        return None
    frontier = frontier_of(me.world.resource(TileMap), memory)
    return frontier if 0 < me.distance(frontier) < FAR else None


@behaviour
class Tour(Behaviour):
    """Visit rooms, the nearest first, and do something in each. Those that it cannot reach are left out."""

    rooms: list[Goal] | None = field(default=None, doc="By default, all of them.")
    do: list[Step] = field(factory=list, doc="Steps to run in each.")
    heading_for: Goal | None = field(default=None, internal=True)

    def start(self, me: Actor) -> Outcome:
        if self.rooms is None:
            self.rooms = all_rooms(me)
        self.heading_for = nearest_of(me, self.rooms) if self.rooms else None
        if self.heading_for is None:
            return me.done()
        return me.walk(self.heading_for, then=self.arrive, otherwise=self.skip)

    def achieved(self, me: Actor) -> bool:
        return self.rooms is not None and not self.do and all(map(me.is_at, self.rooms))

    def arrive(self, me: Actor) -> Outcome:
        if self.heading_for not in (self.rooms or ()):  # it only went to look into an unknown room
            return self.start(me)
        if not me.is_at(self.heading_for):
            return me.walk(self.heading_for, then=self.arrive, otherwise=self.skip)
        self._cross_off()
        return me.call(*self.do, then=self.start)

    def skip(self, me: Actor) -> Outcome:
        if self.heading_for not in (self.rooms or ()):
            return me.done()
        self._cross_off()
        return self.start(me)

    def _cross_off(self) -> None:
        self.rooms = [room for room in self.rooms or () if room != self.heading_for]


@behaviour
class Wander(Behaviour):
    """Walk to a tile drawn at random from those that the ent believes it can reach."""

    within: Goal | None = field(default=None, doc="By default, its own room.")

    def start(self, me: Actor) -> Outcome:
        tiles = tiles_in_view(me.world, me.entity) if self.within is None else goal_tiles(me.world, self.within)
        for tile in me.random.choice(tiles, min(len(tiles), _WANDERING_DRAWS), replace=False).tolist():
            if tile != me.tile and room_of(me.world.resource(TileMap), tile) != NO_ROOM and me.distance(tile) < FAR:
                return me.walk(tile)
        return me.wait()


@behaviour
class Leave(Behaviour):
    """Leave the world, with all that the ent holds. It counts as done."""

    def start(self, me: Actor) -> Outcome:
        if orders := me.world.try_get(me.entity, Orders):
            orders.status, orders.reason, orders.ended_at = "done", None, me.world.tick
        for item in reversed(all_contents(me.world, me.entity)):
            me.world.remove(item)
        me.emit("left")
        me.emit("done")
        me.world.remove(me.entity)
        return me.done()
