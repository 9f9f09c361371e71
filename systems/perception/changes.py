"""An index of the tiles that have changed since the start, which are all that an ent can be wrong about."""

from collections import defaultdict
from collections.abc import Iterable

from ...components.tilemap import Glimpse, TileMap
from ...ecs import World
from ..terrain.editing import glimpse
from ..terrain.enclosures import enclosures_round
from .bitmaps import add_tile, empty_bitmap


class Changes:
    """It lags behind for the tiles in `TileMap.before`, until `catch_up`."""

    def __init__(self, world: World) -> None:
        self.now: dict[int, Glimpse] = {}
        self.by_room: dict[int, dict[int, Glimpse]] = defaultdict(dict)
        self.first_places: dict[str, set[int]] = defaultdict(set)
        """By a name, a prototype, or "" for anything: where such a thing was at first."""
        self._rooms_of: dict[int, set[int]] = {}
        tilemap = world.resource(TileMap)
        self.marks = empty_bitmap(world)
        """For kernels: the tiles of `now`."""
        self._shape_revision = tilemap.shape_revision
        self._take_in(world, tilemap, tilemap.at_first or ())

    def catch_up(self, world: World) -> None:
        tilemap = world.resource(TileMap)
        self._take_in(world, tilemap, tilemap.before)
        if self._shape_revision is not tilemap.shape_revision:
            self._shape_revision = tilemap.shape_revision
            beside = {each for tile in tilemap.before for each in tilemap.touching(tile)}
            beside.update(tile for room in tilemap.regrouped for tile in self.by_room[room])
            self._take_in(world, tilemap, self.now.keys() & beside)

    def _take_in(self, world: World, tilemap: TileMap, tiles: Iterable[int]) -> None:
        for tile in tiles:
            first, now = (tilemap.at_first or {})[tile], glimpse(world, tile)
            for thing in first.things if tile not in self.now else ():
                for word in ("", thing.identity.name, *thing.identity.lineage):
                    self.first_places[word].add(tile)
            self.now[tile] = now = first if now == first else now  # the same object is quicker to compare
            add_tile(self.marks, tile)
            for room in self._rooms_of.get(tile, ()):
                del self.by_room[room][tile]
            self._rooms_of[tile] = enclosures_round(tilemap, tile)
            for room in self._rooms_of[tile]:
                self.by_room[room][tile] = now
