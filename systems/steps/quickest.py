"""Chooses among exits by the way there and by the queue that can be seen, and thinks again on the way."""

import numpy as np

from ...components.minds import Wait
from ...components.motion import FAR, Destination, Mover, Position, Route
from ...components.places import Goal
from ...components.tilemap import Terrain, TileMap
from ...components.units import Pedestrian, units_of
from ...ecs import World, field
from ...ecs.fields import Array
from ..brain import Actor, Behaviour, Outcome
from ..brain.behaviours import part
from ..navigation.queries import believed_costs
from ..perception.queries import eye_of, visible_from
from ..terrain.regions import goal_tiles

THINKS_AGAIN_AFTER = 4.0
"""In seconds. They take turns, or all would run from one queue to the other."""
WORTH_CHANGING = 0.85
PEOPLE_A_METRE_AND_SECOND = 1.2


@part
class TakeQuickest(Behaviour):
    rivals: tuple[Goal, ...]
    chosen: Goal | None = field(default=None, internal=True)

    def achieved(self, me: Actor) -> bool:
        return any(map(me.is_at, self.rivals))

    def start(self, me: Actor) -> Outcome:
        ticks = {
            each: _ticks_to_get_in(me, each) * (WORTH_CHANGING if each == self.chosen else 1) for each in self.rivals
        }
        best = min(ticks, key=ticks.__getitem__)
        self.chosen = best if ticks[best] < np.inf else Goal.union(list(self.rivals))
        tick, period = me.world.tick, max(round(THINKS_AGAIN_AFTER / units_of(me.world).seconds_per_tick), 8)
        return me.until(Wait(self.chosen, tick + (me.entity - tick - 1) % period), then=self.start)


def _ticks_to_get_in(me: Actor, goal: Goal) -> float:
    """The walk, or the time until all who are seen ahead on their way there are through."""
    world, speed, way = me.world, me.get(Mover).speed, me.distance(goal)
    if way >= FAR:
        return np.inf
    streams = world.cache(_Streams)
    others = streams.heading_for(world, goal)
    ahead = np.count_nonzero(
        believed_costs(world, me.entity, goal, others[visible_from(world, eye_of(world, me.entity), others)]) < way
    )
    units = units_of(world)
    is_pedestrian = world.has(me.entity, Pedestrian)
    a_tick = PEOPLE_A_METRE_AND_SECOND * units.metres_per_tile * units.seconds_per_tick if is_pedestrian else speed
    return max(way / speed, ahead / (a_tick * streams.width_of(world, goal)))


class _Streams:
    """Who is heading where, as of the first question in this tick."""

    def __init__(self, _: World) -> None:
        self._tick = -1
        self._tiles: dict[Goal, Array] = {}
        self._widths: dict[tuple[Goal, object], int] = {}

    def heading_for(self, world: World, goal: Goal) -> Array:
        if self._tick != world.tick:
            tiles: dict[Goal, list[int]] = {}
            for _, destination, route, position in world.query(Destination, Route, Position):
                if route.walking:
                    tiles.setdefault(destination.goal, []).append(position.tile)
            self._tick, self._tiles = world.tick, {each: np.array(own) for each, own in tiles.items()}
        return self._tiles.get(goal, np.zeros(0, np.int64))

    def width_of(self, world: World, goal: Goal) -> int:
        """In tiles, of the way into it."""
        tilemap = world.resource(TileMap)
        if (key := (goal, tilemap.terrain_revision)) not in self._widths:
            self._widths = {known: width for known, width in self._widths.items() if known[1] is key[1]}
            inside = goal_tiles(world, goal)
            inside = inside[tilemap.tiles["terrain"][inside] != Terrain.WALL]
            beside = np.add.outer(inside, tilemap.sides(0))
            is_way_in = ~np.isin(beside, inside) & (tilemap.tiles["terrain"][beside] != Terrain.WALL)
            self._widths[key] = max(min(int(is_way_in.any(axis=1).sum()), len(np.unique(beside[is_way_in]))), 1)
        return self._widths[key]
