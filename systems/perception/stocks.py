"""A cache of the things that can be seen from each room."""

from typing import NamedTuple

from ...components.tilemap import Thing, TileMap
from ...ecs import World
from ..terrain.enclosures import surroundings
from .queries import things_in_view


class Stock(NamedTuple):
    """The things that can be seen from a room, with their tiles, and their prototypes or "" for any."""

    things: list[tuple[int, Thing]]
    prototypes: set[str]


class Stocks:
    def __init__(self, _: World) -> None:
        self._by_room: dict[int, tuple[tuple[object, int], Stock]] = {}

    def of(self, world: World, room: int) -> Stock:
        tilemap, known = world.resource(TileMap), self._by_room.get(room)
        revision = tilemap.terrain_revision, tilemap.room_revisions.get(room, 0)
        if known is None or known[0] != revision:
            things = things_in_view(world, surroundings(world, room))
            prototypes = {prototype for _, thing in things for prototype in ("", *thing.identity.lineage)}
            known = self._by_room[room] = revision, Stock(things, prototypes)
        return known[1]
