"""Touring the map until something turns up."""

from dataclasses import dataclass

import numpy as np

from ...components.places import Goal
from ...components.senses import Sight
from ...components.tilemap import TileMap
from ...ecs.definitions import define
from ..brain import Actor
from ..terrain.regions import room_count, room_tiles, rooms_round
from .going import all_rooms, nearest_of


@dataclass(slots=True)
class RoomSearch:
    """The places that a search has yet to look at. For an ent that sees a radius, they are patches of rooms."""

    left: list[Goal] | None = None

    def next_stop(self, me: Actor) -> Goal | None:
        """Where to look next, or None after the last place that the ent can reach."""
        sight, tilemap = me.world.try_get(me.entity, Sight), me.world.resource(TileMap)
        radius = sight.radius if sight else 0
        if self.left is None:
            self.left = _patches(me, radius) if radius else all_rooms(me)
        in_view = rooms_round(tilemap, me.tile)
        self.left = [stop for stop in self.left if not me.is_at(stop) and in_view.isdisjoint(stop.rooms)]
        return nearest_of(me, self.left) if self.left else None

    def skip(self, stop: Goal | None) -> None:
        """Give up a stop, or for one that only led to unknown rooms, the whole search."""
        left = self.left or []
        self.left = [each for each in left if each != stop] if stop in left else []


define(RoomSearch, "part")


def _patches(me: Actor, radius: int) -> list[Goal]:
    """Squares so small that from any tile of one, the rest is within the radius."""
    tilemap, side = me.world.resource(TileMap), int(radius / 2**0.5) + 1
    patches = []
    for room in range(room_count(me.world)):
        tiles = room_tiles(me.world, room)
        row, column = np.divmod(tiles, tilemap.stride)
        squares = row // side * tilemap.stride + column // side
        patches += [Goal(tuple(tiles[squares == square].tolist())) for square in np.unique(squares)]
    return patches
