"""Recalls things from near to far, so that finding the nearest of a thousand apples costs no more than of ten."""

from collections.abc import Iterator

import numpy as np

from ...components.motion import FAR, Position
from ...components.senses import Memory
from ...components.things import Match
from ...components.tilemap import DIRECTIONS, Thing, TileMap
from ...ecs import Entity, World
from ...ecs.fields import NO_ENTITY, Array
from ..terrain.geometry import positions_of
from .candidates import candidates
from .changes import Changes
from .queries import believed_on, believed_things, resting_place

FIRST_FEW, WIDENING = 6, 4


def ever_wider(world: World, entity: Entity, match: Match) -> Iterator[tuple[list[tuple[int, Thing]], int]]:
    """Growing parts of `believed_things`, each with the fewest steps to any tile that it leaves out."""
    if not match.name:
        tilemap, memory = world.resource(TileMap), world.try_get(entity, Memory)
        if memory:
            later = [tile for tile, seen in memory.tiles.items() if seen.things]
        else:
            later = list((tilemap.at_first or {}).keys() & tilemap.things.keys())
        first = _first_places(world, match.prototype)
        if len(first) + len(later) > FIRST_FEW * WIDENING:
            tiles = np.concatenate([first, np.array(later, np.int64)])
            bounds = _fewest_steps(world, world.get(entity, Position), tiles)
            count, ranked = FIRST_FEW, np.sort(bounds)
            while count < len(tiles):
                beyond = int(ranked[count])
                yield believed_on(world, entity, set(tiles[bounds < beyond].tolist()), match), beyond
                count *= WIDENING
    yield believed_things(world, entity, match), FAR


def _fewest_steps(world: World, here: Position, tiles: Array) -> Array:
    """Straight there, or else at least as far as the nearest stairs."""
    tilemap = world.resource(TileMap)
    x, y, floor = positions_of(tilemap, np.concatenate([tiles, tilemap.links[tilemap.links > 0]])).T
    across, down = abs(x - here.x), abs(y - here.y)
    steps = np.where(
        floor == here.floor, across + down if tilemap.moves == DIRECTIONS else np.maximum(across, down), FAR
    )
    fewest: Array = np.minimum(steps[: len(tiles)], steps[len(tiles) :].min(initial=FAR))
    return fewest


def _first_places(world: World, prototype: str) -> Array:
    """The tiles on which such things could be seen at the start."""
    known = world.cache(_places_by_prototype)
    if prototype not in known:
        changes = world.cache(Changes)
        changes.catch_up(world)
        now = {tile for thing in candidates(world, Match(prototype)) if (tile := resting_place(world, thing))}
        showing = believed_on(world, NO_ENTITY, now - changes.now.keys(), Match(prototype))
        unchanged = {tile for tile, _ in showing}
        known[prototype] = np.array(sorted(unchanged | changes.first_places.get(prototype, set())), np.int64)
    return known[prototype]


def _places_by_prototype(_: World) -> dict[str, Array]:
    return {}
