"""Finds the thing that an ent believes it can reach soonest."""

from collections.abc import Callable, Iterator, Sequence, Set
from functools import lru_cache
from itertools import islice

import numpy as np

from ...components.motion import FAR, Mover
from ...components.places import Goal, Reach
from ...components.tilemap import Thing, TileMap
from ...ecs import Entity
from ..brain import Actor
from ..navigation.queries import believed_path
from ..perception.recall import Tiles, near_to_far
from ..reservations import own_standings

Sighting = tuple[int, Thing]
FIRST_FEW, WIDENING = 3, 4
MOST_CONTESTED = 12
"""Beyond so many of the nearest things, an ent does not work out whether it would be there before another."""


@lru_cache(maxsize=1 << 14)
def reach_of(tile: int) -> Goal:
    return Goal((tile,), reach=Reach.ON_OR_BESIDE)


def ticks_away(me: Actor, tile: int) -> int:
    return 0 if me.is_at(goal := reach_of(tile)) else int(min(me.distance(goal) / me.get(Mover).speed, FAR))


def fewest_ticks_away(me: Actor, tile: int) -> int:
    """No route is shorter than the straight way, which saves most searches."""
    return max(int(me.world.resource(TileMap).steps_between(me.tile, tile)) - 2, 0)


def nearest_thing(me: Actor, things: list[Sighting]) -> Sighting | None:
    if not things:
        return None
    goal = Goal(tuple(tile for tile, _ in things), reach=Reach.ON_OR_BESIDE)
    if len(things) == 1:  # this shares its search with the walk that will follow
        return things[0] if me.is_at(goal) or me.distance(goal) < FAR else None
    if not len(path := [me.tile] if me.is_at(goal) else believed_path(me.world, me.entity, goal)):
        return None
    tilemap, end = me.world.resource(TileMap), int(path[-1])
    in_reach = {end, *tilemap.neighbours(end)}
    # It may be wrong about what cuts off a diagonal.
    at_corners = {end + down + right for down in (-tilemap.stride, tilemap.stride) for right in (-1, 1)}
    return min(things, key=lambda each: (each[0] not in in_reach, each[0] not in at_corners))


def nearest_that_fits(
    me: Actor,
    tiles: Tiles,
    things_on: Callable[[int], Sequence[Sighting]],
    fits: Callable[[int, Thing], bool],
    booked: Set[Entity] = frozenset(),
    *,
    of_things: bool = True,
) -> Sighting | None:
    """It looks at the tiles from near to far, and stops when none that is left can be nearer.

    Unless the sightings are `of_things`, it also looks at tiles that it sees to be bare.
    """
    fitting, count = _fitting(me, tiles, things_on, fits, booked, of_things), FIRST_FEW
    found = list(islice(fitting, 1))
    if found and me.distance(reach_of(found[0][1][0])) < max(found[0][0], 1):  # nothing is in the way of the first
        return found[0][1]
    while True:
        found += islice(fitting, count + 1 - len(found))
        nearest = nearest_thing(me, sorted((sighting for _, sighting in found[:count]), key=lambda each: each[0]))
        if len(found) <= count or (nearest and me.distance(reach_of(nearest[0])) <= found[count][0] - 1):
            return nearest
        count *= WIDENING


def _fitting(
    me: Actor,
    tiles: Tiles,
    things_on: Callable[[int], Sequence[Sighting]],
    fits: Callable[[int, Thing], bool],
    booked: Set[Entity],
    of_things: bool,
) -> Iterator[tuple[int, Sighting]]:
    """Of the far ones, it passes over those that it can see to be booked."""
    world, looked_at, last = me.world, 0, (-1, 0)
    for last in near_to_far(world, me.entity, tiles, bare_too=not of_things):
        for sighting in things_on(last[1]):
            looked_at += 1
            if fits(*sighting):
                yield last[0], sighting
        if booked and looked_at >= MOST_CONTESTED:
            break
    else:
        return
    others = np.sort(np.fromiter(booked - own_standings(world, me.entity).keys(), np.int64))
    for steps, tile in near_to_far(world, me.entity, tiles, others):
        yield from ((steps, each) for each in (things_on(tile) if (steps, tile) > last else ()) if fits(*each))
