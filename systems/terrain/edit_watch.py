"""How caches of the map learn what has been edited."""

import numpy as np

from ...components.tilemap import TileMap
from ...ecs.fields import Array


class EditWatch:
    """Tells a cache which tiles have changed since it last asked, usually without a pass over the map."""

    def __init__(self, tilemap: TileMap) -> None:
        self._edits, self._read = tilemap.edits, len(tilemap.edits)
        self._states, self._varied = tilemap.states.copy(), tilemap.varied.copy()

    def is_behind(self, tilemap: TileMap) -> bool:
        return tilemap.edits is not self._edits or len(self._edits) != self._read

    def unread(self, tilemap: TileMap) -> Array:
        """The tiles that may have been edited. After a restore, or very many edits, that is all of them."""
        if tilemap.edits is not self._edits:
            return np.arange(len(self._states))
        return np.array(sorted(set(self._edits[self._read :])), np.int64)

    def catch_up(self, tilemap: TileMap) -> tuple[Array, Array]:
        """The tiles whose state has changed, and those whose `varied` has."""
        states, varied, tiles = tilemap.states, tilemap.varied, self.unread(tilemap)
        found = tiles[self._states[tiles] != states[tiles]], tiles[self._varied[tiles] != varied[tiles]]
        self._edits, self._read = tilemap.edits, len(tilemap.edits)
        self._states[tiles], self._varied[tiles] = states[tiles], varied[tiles]
        return found
