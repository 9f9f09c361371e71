"""A cache of the things that can be seen from each room."""

from typing import NamedTuple

import numpy as np

from ...components.tilemap import Thing, TileMap
from ...ecs import World
from ...ecs.fields import Array
from ..terrain.enclosures import surroundings
from .queries import things_in_view


class Stock(NamedTuple):
    """The things that can be seen from somewhere, and their prototypes or "" for any."""

    by_tile: dict[int, list[tuple[int, Thing]]]
    tiles: Array
    prototypes: set[str]


def stock_of(things: list[tuple[int, Thing]]) -> Stock:
    by_tile: dict[int, list[tuple[int, Thing]]] = {}
    for each in things:
        by_tile.setdefault(each[0], []).append(each)
    prototypes = {prototype for _, thing in things for prototype in thing.identity.lineage} | (
        {""} if things else set()
    )
    return Stock(by_tile, np.fromiter(by_tile, np.int64), prototypes)


class Stocks:
    def __init__(self, _: World) -> None:
        self._by_room: dict[int, tuple[tuple[object, int], Stock]] = {}

    def of(self, world: World, room: int) -> Stock:
        tilemap, known = world.resource(TileMap), self._by_room.get(room)
        revision = tilemap.terrain_revision, tilemap.room_revisions.get(room, 0)
        if known is None or known[0] != revision:
            known = self._by_room[room] = revision, stock_of(things_in_view(world, surroundings(world, room)))
        return known[1]
