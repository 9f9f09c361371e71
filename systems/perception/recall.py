"""Goes through tiles from near to far, so that finding the nearest of a thousand apples costs no more than of ten."""

from collections.abc import Iterator

import numpy as np

from ...components.motion import FAR, Position
from ...components.senses import Memory
from ...components.things import Match
from ...components.tilemap import DIRECTIONS, NO_ROOM, NOWHERE, Glimpse, Grid, TileMap
from ...ecs import Entity, World, kernel
from ...ecs.fields import NO_ENTITY, Array
from ...ecs.jit.kernels import inlined
from ..terrain.editing import glimpse
from ..terrain.geometry import coordinates
from ..terrain.litter import Litter
from .candidates import candidates
from .changes import Changes
from .queries import believed_things, resting_place, sees_rooms
from .vision import Scenery, scenery_of

FIRST_TILES, WIDENING = 12, 4
NONE = np.zeros(0, np.int64)
_TILE_BITS, _EVERY_ROOM = 32, -2


def near_to_far(world: World, entity: Entity, tiles: Array, passed_over: Array = NONE) -> Iterator[tuple[int, int]]:
    """Each tile with the fewest steps that a way there could take, in order of those, and then of the tiles.

    It leaves out those that the ent can plainly see to be bare, or to hold just one of these things, which are sorted.
    """
    scenery, held = scenery_of(world), world.held_by(entity)
    here, keys = held[Position].tile, np.empty(len(tiles), np.int64)
    room = _EVERY_ROOM if Memory not in held else scenery.room.item(here) if sees_rooms(world, entity) else NO_ROOM
    keys = keys[: _rank(scenery, world.cache(Litter).sole, here, room, tiles, passed_over, keys)]
    done, count = 0, FIRST_TILES
    while done < len(keys):
        if count < len(keys):
            keys[done:].partition(count - done)
        batch = keys[done:count]
        batch.sort()
        yield from zip((batch >> _TILE_BITS).tolist(), (batch & (1 << _TILE_BITS) - 1).tolist())
        done, count = count, count * WIDENING


@kernel(allocates=False)
def _rank(scenery: Scenery, lying: Array, here: int, room: int, tiles: Array, passed_over: Array, keys: Array) -> int:
    """Straight there, or else at least as far as the nearest stairs."""
    grid, count = scenery.grid, 0
    to_stairs = FAR
    for row in range(len(grid.links)):
        for end in grid.links[row]:
            if end != NOWHERE:
                to_stairs = min(to_stairs, _straight(grid, here, end))
    for tile in tiles:
        is_in_view = room == _EVERY_ROOM or (room != NO_ROOM and scenery.room[tile] == room)
        if not is_in_view or (lying[tile] != NO_ENTITY and not _is_among(passed_over, lying[tile])):
            keys[count], count = min(_straight(grid, here, tile), to_stairs) << _TILE_BITS | tile, count + 1
    return count


@inlined
def _is_among(ascending: Array, value: int) -> bool:
    low, high = 0, len(ascending)
    while low < high:
        middle = (low + high) >> 1
        low, high = (middle + 1, high) if ascending[middle] < value else (low, middle)
    return bool(low < len(ascending) and ascending[low] == value)


@inlined
def _straight(grid: Grid, one: int, other: int) -> int:
    (x, y, floor), (other_x, other_y, other_floor) = coordinates(grid, one), coordinates(grid, other)
    across, down = abs(x - other_x), abs(y - other_y)
    return FAR if floor != other_floor else across + down if grid.moves == DIRECTIONS else max(across, down)


class Haunts:
    """For each prototype that was asked for: at least every tile on which anyone may believe such a thing to be."""

    def __init__(self, world: World) -> None:
        self._litter = world.cache(Litter)
        self._tiles: dict[str, set[int]] = {}
        self._arrays: dict[str, Array] = {}

    def catch_up(self, world: World) -> None:
        """Due before anyone sees a change, since the thing may be gone again by the next question."""
        if self._litter is not world.cache(Litter):
            self._litter, self._tiles, self._arrays = world.cache(Litter), {}, {}
        at_first = world.resource(TileMap).at_first or {}
        for tile in self._litter.stirred if self._tiles else ():
            for prototype in self._tiles.keys() & _prototypes(glimpse(world, tile), at_first.get(tile)):
                if tile not in self._tiles[prototype]:
                    self._tiles[prototype].add(tile)
                    self._arrays.pop(prototype, None)
        self._litter.stirred.clear()

    def of(self, world: World, prototype: str) -> Array:
        if self._litter.stirred or self._litter is not world.cache(Litter):
            self.catch_up(world)
        if prototype not in self._tiles:
            changes = world.cache(Changes)
            changes.catch_up(world)
            tiles = {tile for thing in candidates(world, Match(prototype)) if (tile := resting_place(world, thing))}
            for _, memory in world.query(Memory):
                tiles.update(tile for tile, seen in memory.tiles.items() if prototype in _prototypes(seen))
            self._tiles[prototype] = tiles | changes.first_places.get(prototype, set())
        if prototype not in self._arrays:
            self._arrays[prototype] = np.fromiter(self._tiles[prototype], np.int64)
        return self._arrays[prototype]


def _prototypes(*glimpses: Glimpse | None) -> set[str]:
    return {word for seen in glimpses if seen for thing in seen.things for word in ("", *thing.identity.lineage)}


def tiles_to_recall(world: World, entity: Entity, match: Match) -> Array:
    """At least those on which an ent believes that a matching thing is."""
    if match.name:
        return np.array(sorted({tile for tile, _ in believed_things(world, entity, match)}), np.int64)
    return world.cache(Haunts).of(world, match.prototype)
