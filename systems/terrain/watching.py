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

    def catch_up(self, tilemap: TileMap) -> tuple[Array, Array]:
        """The tiles whose state has changed, and those whose `varied` has."""
        states, varied = tilemap.states, tilemap.varied
        if tilemap.edits is self._edits:
            tiles = np.array(sorted(set(self._edits[self._read :])), np.int64)
        else:
            tiles = np.flatnonzero((self._states != states) | (self._varied != varied))
        found = tiles[self._states[tiles] != states[tiles]], tiles[self._varied[tiles] != varied[tiles]]
        self._edits, self._read = tilemap.edits, len(tilemap.edits)
        self._states[tiles], self._varied[tiles] = states[tiles], varied[tiles]
        return found
