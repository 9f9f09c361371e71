"""Goes through tiles from near to far, so that finding the nearest of a thousand apples costs no more than of ten."""

from collections.abc import Iterable, Iterator

import numpy as np

from ...components.matches import Match
from ...components.motion import FAR, Position
from ...components.senses import Memory
from ...components.tilemap import DIRECTIONS, NO_ROOM, NOWHERE, Glimpse, Grid, TileMap
from ...ecs import Entity, Identity, World, kernel
from ...ecs.fields import NO_ENTITY, Array
from ...ecs.jit.kernels import inlined
from ..terrain.editing import glimpse
from ..terrain.geometry import coordinates
from ..terrain.litter import Litter
from .candidates import members
from .changes import Changes
from .queries import believed_things, resting_place, sees_rooms
from .vision import Scenery, scenery_of

FIRST_TILES, WIDENING = 12, 4
MOST_RANKED_AT_ONCE, FIRST_RADIUS = 1500, 8
FEWEST_ANSWERS = 200
NONE = np.zeros(0, np.int64)
_TILE_BITS, _EVERY_ROOM = 32, -2


class TileSet:
    """Tiles that are only ever added to. Those near a point are found without a look at the rest."""

    def __init__(self, tiles: Iterable[int] = ()) -> None:
        self._tiles = set(tiles)
        self._array: Array | None = None
        self._marks: Array | None = None

    def __len__(self) -> int:
        return len(self._tiles)

    def add(self, tile: int) -> None:
        if tile not in self._tiles:
            self._tiles.add(tile)
            self._array = None
            if self._marks is not None:
                self._marks.flat[tile] = True

    @property
    def all(self) -> Array:
        if self._array is None:
            self._array = np.fromiter(self._tiles, np.int64)
        return self._array

    def round(self, tilemap: TileMap, tile: int, radius: int) -> Array:
        """At least those in a square."""
        if self._marks is None:
            self._marks = np.zeros((len(tilemap.tiles) // tilemap.stride, tilemap.stride), np.bool_)
            self._marks.flat[self.all] = True
        row, column = divmod(tile, tilemap.stride)
        top, left = max(row - radius, 0), max(column - radius, 0)
        rows, columns = self._marks[top : row + radius + 1, left : column + radius + 1].nonzero()
        found: Array = rows * tilemap.stride + columns + (top * tilemap.stride + left)
        return found


Tiles = Array | TileSet


def near_to_far(
    world: World, entity: Entity, tiles: Tiles, passed_over: Array = NONE, *, bare_too: bool = False
) -> Iterator[tuple[int, int]]:
    """Each tile with the fewest steps that a way there could take, in order of those, and then of the tiles.

    Unless `bare_too`, it leaves out those that the ent can plainly see to be bare, or to hold just one of these
    things, which are sorted.
    """
    scenery, held = scenery_of(world), world.held_by(entity)
    here, lying = held[Position].tile, world.cache(Litter).sole
    room = _EVERY_ROOM if Memory not in held else scenery.room.item(here) if sees_rooms(world, entity) else NO_ROOM
    room = NO_ROOM if bare_too else room

    def ranked(some: Array) -> Array:
        keys = np.empty(len(some), np.int64)
        return keys[: _rank(scenery, lying, here, room, some, passed_over, keys)]

    least = 0
    if isinstance(tiles, TileSet) and len(tiles) > MOST_RANKED_AT_ONCE:
        tilemap, radius = world.resource(TileMap), FIRST_RADIUS
        horizon = min(_to_stairs(scenery, here), max(tilemap.width, tilemap.height))
        while radius < horizon:
            keys, end = ranked(tiles.round(tilemap, here, radius)), radius + 1 << _TILE_BITS
            yield from _in_order(keys[(keys >= least) & (keys < end)])
            least, radius = end, 2 * radius
    keys = ranked(tiles.all if isinstance(tiles, TileSet) else tiles)
    yield from _in_order(keys[keys >= least] if least else keys)


def _in_order(keys: Array) -> Iterator[tuple[int, int]]:
    done, count = 0, FIRST_TILES
    while done < len(keys):
        if count < len(keys):
            keys[done:].partition(count - done)
        batch = keys[done:count]
        batch.sort()
        yield from zip((batch >> _TILE_BITS).tolist(), (batch & (1 << _TILE_BITS) - 1).tolist())
        done, count = count, count * WIDENING


@kernel(allocates=False)
def _to_stairs(scenery: Scenery, here: int) -> int:
    grid, least = scenery.grid, FAR
    for row in range(len(grid.links)):
        for end in grid.links[row]:
            if end != NOWHERE:
                least = min(least, _straight(grid, here, end))
    return least


@kernel(allocates=False)
def _rank(scenery: Scenery, lying: Array, here: int, room: int, tiles: Array, passed_over: Array, keys: Array) -> int:
    """Straight there, or else at least as far as the nearest stairs."""
    grid, count, to_stairs = scenery.grid, 0, _to_stairs(scenery, here)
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
    """For the prototypes that were asked for: at least every tile on which anyone may believe such a thing to be."""

    def __init__(self, world: World) -> None:
        self._litter = world.cache(Litter)
        self._tiles: dict[frozenset[str], TileSet] = {}
        self._answers_left: dict[frozenset[str], int] = {}

    def catch_up(self, world: World) -> None:
        """Due before anyone sees a change, since the thing may be gone again by the next question."""
        if self._litter is not world.cache(Litter):
            self._litter, self._tiles = world.cache(Litter), {}
        at_first = world.resource(TileMap).at_first or {}
        for tile in self._litter.stirred if self._tiles else ():
            there = _prototypes(glimpse(world, tile), at_first.get(tile))
            for prototypes, tiles in self._tiles.items():
                if not there.isdisjoint(prototypes):
                    tiles.add(tile)
        self._litter.stirred.clear()

    def of(self, world: World, prototypes: frozenset[str]) -> TileSet:
        if self._litter.stirred or self._litter is not world.cache(Litter):
            self.catch_up(world)
        if prototypes not in self._tiles or not self._answers_left[prototypes]:
            self._gather(world, prototypes)
        self._answers_left[prototypes] -= 1
        return self._tiles[prototypes]

    def _gather(self, world: World, prototypes: frozenset[str]) -> None:
        """Tiles that everyone knows to be bare pile up, so this is done again once it has paid for itself."""
        changes, memories = world.cache(Changes), [memory.tiles for _, memory in world.query(Memory)]
        changes.catch_up(world)
        things = [thing for prototype in prototypes for thing in members(world, Match(prototype))]
        tiles = {tile for thing in things if (tile := resting_place(world, thing))}
        remembered = {(tile, id(seen)): seen for each in memories for tile, seen in each.items() if seen.things}
        tiles.update(tile for (tile, _), seen in remembered.items() if prototypes & _prototypes(seen))
        at_first = set().union(*(changes.first_places.get(each, ()) for each in prototypes)) - tiles
        tiles.update(tile for tile in at_first if not all(tile in each for each in memories))
        self._tiles[prototypes] = TileSet(tiles)
        self._answers_left[prototypes] = FEWEST_ANSWERS + len(things) + sum(map(len, memories)) // 8


def _prototypes(*glimpses: Glimpse | None) -> set[str]:
    return {word for seen in glimpses if seen for thing in seen.things for word in ("", *thing.identity.lineage)}


class _Bearers:
    """For a component: at least the prototypes that give it, and those of the entities that have it."""

    def __init__(self, _: World) -> None:
        self._known: dict[type, tuple[tuple[int, int], set[Entity], frozenset[str]]] = {}

    def of(self, world: World, cls: type) -> frozenset[str]:
        holders = world.holders(cls)
        if cls not in self._known:
            giving = (
                name for name, _ in world.registry["prototype"].items() if cls in world.prototypes.get(name).active
            )
            self._known[cls] = (-1, 0), set(), frozenset(giving)
        asked_at, seen, prototypes = self._known[cls]
        if asked_at != (world.tick, len(holders)):
            if new := holders - seen:
                lineages = {(world.try_get(each, Identity) or Identity("")).lineage for each in new}
                seen, prototypes = set(holders), prototypes.union(each[0] if each else "" for each in lineages)
            self._known[cls] = (world.tick, len(holders)), seen, prototypes
        return prototypes


def tiles_to_recall(world: World, entity: Entity, match: Match) -> Tiles:
    """At least those on which an ent believes that a matching thing is."""
    if match.name:
        return np.array(sorted({tile for tile, _ in believed_things(world, entity, match)}), np.int64)
    prototypes = frozenset((match.prototype,))
    if match.values and not match.prototype:
        prototypes = world.cache(_Bearers).of(world, world.registry["component"][match.values[0][0]])
    return world.cache(Haunts).of(world, prototypes)
