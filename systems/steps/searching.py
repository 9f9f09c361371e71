"""Touring the map until something turns up."""

from dataclasses import dataclass

import numpy as np

from ...components.abilities import Searcher
from ...components.motion import FAR, Act
from ...components.places import Goal, Reach
from ...components.senses import Memory, Sight
from ...components.tilemap import NO_ROOM, TileMap
from ...ecs import Entity, field
from ...ecs.definitions import define
from ..brain import Actor, Outcome
from ..brain.behaviours import Errand
from ..navigation.itineraries import frontier_of
from ..navigation.queries import believed_path
from ..perception.facing import look_at, turns_to_see
from ..perception.queries import believed_closed_containers, could_not_miss, has_blind_spots, tiles_in_view
from ..terrain.enclosures import all_enclosures, enclosure_goal, enclosure_tiles
from ..terrain.regions import goal_tiles, has_reached, room_of
from .choosing import Sighting, nearest_thing, reach_of

CONTAINER_DETOUR = 10
"""Ticks by which a closed container may be farther than the next room, and still be looked into first."""


def all_rooms(me: Actor) -> list[Goal]:
    """As the walls and doors divide the map now."""
    return [enclosure_goal(me.world, number) for number in all_enclosures(me.world)]


def rooms_now(me: Actor, rooms: list[Goal]) -> list[Goal]:
    """What has become of these since walls were built or opened."""
    numbers = me.world.resource(TileMap).enclosure[goal_tiles(me.world, Goal.union(rooms))]
    return [enclosure_goal(me.world, number) for number in np.unique(numbers[numbers != NO_ROOM]).tolist()]


def nearest_of(me: Actor, goals: list[Goal]) -> Goal | None:
    """The goal that the ent believes it can reach soonest. Failing that, a way into a room that it does not know."""
    union = Goal.union(goals)
    path = believed_path(me.world, me.entity, union)
    if len(path):
        tilemap, end = me.world.resource(TileMap), int(path[-1])
        reached = next((goal for goal in goals if has_reached(tilemap, end, goal)), None)
        return reached or min(goals, key=me.distance)  # a misjudged corner
    memory = me.world.try_get(me.entity, Memory)
    if memory is None or not memory.unknown_rooms:
        return None
    frontier = frontier_of(me.world.resource(TileMap), memory)
    return frontier if 0 < me.distance(frontier) < FAR else None


@dataclass(slots=True)
class RoomSearch:
    """The places that a search has yet to look at. For an ent that sees a radius, they are patches of rooms."""

    left: list[Goal] | None = None
    was_blocked: bool = False
    regroupings: int = field(default=-1, doc="That of the map, when `left` was last brought up to date.")
    container: Entity = field(default=0, doc="The one that it is going to look into.")
    left_shut: list[Entity] = field(factory=list, doc="Those that it could not get to.")

    def next_stop(self, me: Actor) -> Goal | None:
        """Where to look next, or None after the last place that the ent can reach."""
        if has_blind_spots(me.world, me.entity):
            return self._next_unseen(me)
        sight, tilemap = me.world.try_get(me.entity, Sight), me.world.resource(TileMap)
        radius = sight.radius if sight else 0
        if self.left is None:
            self.left = _patches(me, radius) if radius else all_rooms(me)
        elif self.regroupings != tilemap.regroupings and not radius:
            self.left = rooms_now(me, self.left)
        self.regroupings = tilemap.regroupings
        in_view = (
            [me.tile]
            if radius
            else [each for each in (me.tile, *tilemap.touching(me.tile)) if room_of(tilemap, each) != NO_ROOM]
        )
        in_view = list({tilemap.enclosure.item(each): each for each in in_view}.values())
        left = [stop for stop in self.left if not any(has_reached(tilemap, each, stop) for each in in_view)]
        if len(left) < len(self.left):
            me.note_progress()
        self.left = left
        return nearest_of(me, self.left) if self.left else None

    def _next_unseen(self, me: Actor) -> Goal | None:
        """Being in a place is not seeing all of it, so it crosses off tile by tile, and turns to those beside it."""
        world, tilemap = me.world, me.world.resource(TileMap)
        stops = all_rooms(me) if self.left is None else self.left
        beside = tilemap.neighbours(me.tile)
        seen = {*tiles_in_view(world, me.entity).tolist(), *(t for t in beside if could_not_miss(world, me.entity, t))}
        rests = [
            [tile for tile in stop.tiles or goal_tiles(world, stop).tolist() if tile not in seen] for stop in stops
        ]
        left = [Goal(tuple(rest), reach=Reach.ON_OR_BESIDE) for rest in rests if rest]
        if left != self.left:
            me.note_progress()
        self.left = left
        if behind := next((tile for tile in beside if any(tile in stop.tiles for stop in left)), None):
            look_at(world, me.entity, behind)
            self.left = left = [*left, Goal((behind,))]  # so that it can be skipped
            return left[-1]
        return nearest_of(me, left) if left else None

    def only_turns(self, me: Actor, stop: Goal) -> bool:
        """For a tile at its side that it cannot step on. A walk there would take an explorer off, unseeing."""
        return stop.only_tile in me.world.resource(TileMap).neighbours(me.tile) and me.distance(stop) >= FAR

    @property
    def reason(self) -> str:
        """Why it has come to nothing."""
        return "blocked" if self.was_blocked else "not_found"

    def leave_shut(self, me: Actor) -> None:
        self._note_failure(me)
        self.left_shut.append(self.container)

    def _note_failure(self, me: Actor) -> None:
        me.note_progress()
        self.was_blocked |= me.failure == "blocked"

    def skip(self, me: Actor, stop: Goal | None) -> None:
        """Give up a stop, or for one that only led to unknown rooms, the whole search."""
        self._note_failure(me)
        left = self.left or []
        self.left = [each for each in left if each != stop] if stop in left else []


define(RoomSearch, "part")


def _patches(me: Actor, radius: int) -> list[Goal]:
    """Squares so small that from any tile of one, the rest is within the radius."""
    tilemap, side = me.world.resource(TileMap), int(radius / 2**0.5) + 1
    patches = []
    for number in all_enclosures(me.world):
        tiles = enclosure_tiles(me.world, number)
        row, column = np.divmod(tiles, tilemap.stride)
        squares = row // side * tilemap.stride + column // side
        patches += [Goal(tuple(tiles[squares == square].tolist())) for square in np.unique(squares)]
    return patches


@dataclass(kw_only=True)
class Seeking(Errand):
    """A step that can search. It starts again whenever it has seen something new."""

    search: RoomSearch = field(factory=RoomSearch, internal=True)
    stop: Goal | None = field(default=None, internal=True)

    def can_search(self, me: Actor) -> bool:
        return me.world.has(me.entity, Searcher)

    def look_further(self, me: Actor, *, opens: bool = True, tours: bool = True) -> Outcome | None:
        """As a `Searcher`, open containers and tour the rooms. None if there is nowhere left to look."""
        world = me.world
        if not self.can_search(me):
            return None
        container = nearest_thing(me, self.left_to_open(me)) if opens else None
        within_reach = container and reach_of(container[0])
        if container and me.is_at(within_reach):
            if turns_to_see(world, me.entity, container[0]):
                return me.wait(then=self.start)
            me.note_progress()
            self.search.container = container[1].entity
            return me.act(Act.OPEN, thing=self.search.container, then=self.look_inside, otherwise=self.retry)
        # An ent without a memory knows what every room holds, so only containers can surprise it.
        self.stop = self.search.next_stop(me) if tours and world.has(me.entity, Memory) else None
        if container and (not self.stop or me.distance(within_reach) <= me.distance(self.stop) + CONTAINER_DETOUR):
            self.search.container = container[1].entity
            return me.walk(within_reach, watching=True, then=self.start, otherwise=self.leave_shut)
        if self.stop and self.search.only_turns(me, self.stop):
            return me.wait(then=self.start)
        return me.walk(self.stop, watching=True, then=self.start, otherwise=self.skip) if self.stop else None

    def look_inside(self, me: Actor) -> Outcome:
        """Something may hide from it that the container is open now."""
        if any(thing.entity == self.search.container for _, thing in self.left_to_open(me)):
            self.search.left_shut.append(self.search.container)
        return self.start(me)

    def left_to_open(self, me: Actor) -> list[Sighting]:
        closed = believed_closed_containers(me.world, me.entity)
        return [each for each in closed if each[1].entity not in self.search.left_shut]

    def retry(self, me: Actor) -> Outcome:
        """What it tried with its hands has failed."""
        return self.start(me)

    def skip(self, me: Actor) -> Outcome:
        self.search.skip(me, self.stop)
        return self.start(me)

    def leave_shut(self, me: Actor) -> Outcome:
        self.search.leave_shut(me)
        return self.start(me)
