"""An index of the tiles that have changed since memories began, which are all that an ent can be wrong about."""

from collections import defaultdict

from ...components.tilemap import Glimpse, TileMap
from ...ecs import World
from ..terrain.editing import glimpse, rooms_round


class Changes:
    """It lags behind for the tiles in `TileMap.before`, until `catch_up`."""

    def __init__(self, world: World) -> None:
        self.now: dict[int, Glimpse] = {}
        self.by_room: dict[int, dict[int, Glimpse]] = defaultdict(dict)
        self.first_places: dict[str, set[int]] = defaultdict(set)
        """By a name, a prototype, or "" for anything: where such a thing was at first."""
        self._shape_revision: object = None

    def catch_up(self, world: World) -> None:
        tilemap = world.resource(TileMap)
        at_first, same_rooms = tilemap.at_first or {}, self._shape_revision is tilemap.shape_revision
        self._shape_revision = tilemap.shape_revision
        for tile in tilemap.before if same_rooms else at_first:
            first, now = at_first[tile], glimpse(world, tile)
            for thing in first.things if tile not in self.now else ():
                for word in ("", thing.identity.name, *thing.identity.lineage):
                    self.first_places[word].add(tile)
            self.now[tile] = now = first if now == first else now  # the same object is quicker to compare
            for room in rooms_round(tilemap, tile):
                self.by_room[room][tile] = now

    @property
    def is_empty(self) -> bool:
        return self._shape_revision is None


def changes_of(world: World) -> Changes:
    changes = world.cache(Changes)
    if changes.is_empty:
        changes.catch_up(world)
    return changes
