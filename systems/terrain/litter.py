"""The index of what lies on each tile. With `TileMap.occupant` it is the world's spatial index."""

from bisect import insort
from collections.abc import Sequence

import numpy as np

from ...components.motion import Position
from ...components.tilemap import TileMap
from ...ecs import Entity, World
from ...ecs.fields import NO_ENTITY

SEVERAL = -1
_FEW, _TILES_FOR_A_THING = 200, 100
"""Making the index costs as much as for so many more things, and for one more with so many tiles."""
_SHARE_KEPT_UP = 8
"""For more than one in so many things, a new index is quicker, and it may not be needed at all."""


class Litter:
    """A cache. What changes many positions at once drops it, and what changes one keeps it up."""

    def __init__(self, world: World) -> None:
        tilemap, (tiles, entities) = world.resource(TileMap), world.peek(Position, "tile", "entity")
        is_thing = tilemap.occupant[tiles] != entities
        tiles, things = tiles[is_thing], entities[is_thing]
        self.on_tile: dict[int, list[Entity]] = {}
        """In entity order. No list is empty."""
        for tile, thing in zip(tiles.tolist(), things.tolist()):
            self.on_tile.setdefault(tile, []).append(thing)
        self.sole = np.zeros(len(tilemap.tiles), np.int32)
        """For kernels: the thing on each tile, NO_ENTITY or SEVERAL."""
        self.sole[tiles] = things
        self.sole[tiles[self.sole[tiles] != things]] = SEVERAL
        self._cells = self.sole.data
        self.stirred: set[int] = set()
        """The tiles on which something may have come into view since this was made."""
        self.unread = 0
        """Changes that nobody could see, since it was last known to be of use."""
        self.most_unread = (len(things) + len(self.sole) // _TILES_FOR_A_THING + _FEW) // _SHARE_KEPT_UP

    def add(self, tile: int, thing: Entity) -> None:
        if (here := self.on_tile.get(tile)) is None:
            self.on_tile[tile], self._cells[tile] = [thing], thing
        elif thing not in here:  # it is there already if this was made after it got its Position
            insort(here, thing)
            self._cells[tile] = SEVERAL
        self.stirred.add(tile)

    def remove(self, tile: int, thing: Entity) -> None:
        here = self.on_tile[tile]
        if len(here) == 1:
            del self.on_tile[tile]
            self._cells[tile] = NO_ENTITY
        else:
            here.remove(thing)
            self._cells[tile] = SEVERAL if len(here) > 1 else here[0]


def litter_worth_keeping(world: World, changes: int) -> Litter | None:
    """While the map is not watched: the index, if there is one and it is to be told of so many more changes."""
    if (litter := world.cached(Litter)) is not None:
        litter.unread += changes
        if litter.unread > litter.most_unread:
            world.forget(Litter)
            return None
    return litter


def things_on(world: World, tile: int) -> Sequence[Entity]:
    return world.cache(Litter).on_tile.get(tile, ())
