"""The tiles of rooms and goals."""

from functools import lru_cache

import numpy as np

from ...components.places import Goal, Reach
from ...components.tilemap import NO_ROOM, Terrain, TileMap
from ...ecs import World
from ...ecs.fields import Array

NOT_IN_ROOMS = frozenset((Terrain.WALL, Terrain.DOOR))


class _RoomIndex:
    def __init__(self, _: World) -> None:
        self.shape_revision: object = None
        self.room: Array = np.zeros(0, np.int32)
        self.starts: Array = np.zeros(0, np.int64)

    def restored(self) -> None:
        """Nothing to do: the restored map has a new revision."""

    def refresh(self, tilemap: TileMap) -> "_RoomIndex":
        if self.shape_revision is not tilemap.shape_revision:
            self.shape_revision = tilemap.shape_revision
            if len(self.starts) != len(tilemap.room_sizes) + 1 or not np.array_equal(self.room, tilemap.room):
                self.room = tilemap.room.copy()
                self.order = np.argsort(self.room, kind="stable").astype(np.int32)
                self.starts = np.searchsorted(self.room[self.order], np.arange(len(tilemap.room_sizes) + 1))
        return self


def room_count(world: World) -> int:
    return len(world.resource(TileMap).room_sizes)


def room_tiles(world: World, room: int) -> Array:
    """In ascending order. Tiles that have since become walls are among them."""
    index = world.cache(_RoomIndex).refresh(world.resource(TileMap))
    return index.order[index.starts[room] : index.starts[room + 1]]


def area_tiles(tilemap: TileMap, area: tuple[int, int]) -> Array:
    return _rectangle(area, tilemap.stride)


def _rectangle(area: tuple[int, int], stride: int) -> Array:
    rows, columns = divmod(area[1] - area[0], stride)
    return (area[0] + np.arange(rows + 1)[:, None] * stride + np.arange(columns + 1)).ravel()


@lru_cache(maxsize=16)
def _tiles_of_areas(areas: tuple[tuple[int, int], ...], stride: int) -> Array:
    return np.concatenate([np.zeros(0, np.int32), *(_rectangle(each, stride) for each in areas)], dtype=np.int32)


def goal_tiles(world: World, goal: Goal) -> Array:
    """Every tile on which an ent has reached the goal, whether or not it can be entered.

    Those that are only diagonally next to it are left out: they depend on what the ent believes to be in the way.
    """
    tilemap = world.resource(TileMap)
    tiles = np.array(goal.tiles, np.int32)
    if len(tiles) and not (min(goal.tiles) >= 0 and max(goal.tiles) < len(tilemap.tiles)):
        raise ValueError(f"{goal} has a tile that is off the map")
    if goal.rooms or goal.areas:
        parts = [room_tiles(world, room) for room in goal.rooms] + [_tiles_of_areas(goal.areas, tilemap.stride)]
        tiles = np.concatenate([tiles, *parts], dtype=np.int32)
    if goal.reach == Reach.ON:
        return tiles
    own = set(tiles.tolist())
    beside = {each for tile in own for each in tilemap.touching(tile) if 0 <= each < len(tilemap.tiles)}
    return np.array(sorted(beside - own if goal.reach == Reach.BESIDE else beside | own), np.int32)


def has_reached(tilemap: TileMap, tile: int, goal: Goal) -> bool:
    if goal.covers(tilemap, tile):
        return goal.reach != Reach.BESIDE
    if not goal.reach:
        return False
    if goal.rooms or goal.areas:
        return any(goal.covers(tilemap, each) for each in tilemap.neighbours(tile))
    return not set(tilemap.neighbours(tile)).isdisjoint(goal.tiles)


def room_of(tilemap: TileMap, tile: int) -> int:
    """The room that a tile is part of now. A wall or a door is part of none."""
    return NO_ROOM if tilemap.tiles["terrain"].item(tile) in NOT_IN_ROOMS else int(tilemap.room.item(tile))
