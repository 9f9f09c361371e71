"""Views of the map: a version of each cluster. Equal versions and equal views are stored once."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from ...components.tilemap import STEP_COSTS, TILE, TileMap
from ...ecs.fields import Array
from ...ecs.jit.references import pinned
from ..terrain.geometry import IMPASSABLE, LANE_SHIFT, PLAIN_COSTS, entries_for
from .fields import Canvas, block_size, fill_block
from .lanes import against_lanes
from .layout import Layout
from .openings import NO_CLUSTER

_FIRST_VIEWS = 16


class Traits(NamedTuple):
    """What an ent can do about obstacles, and its own costs by ground."""

    ticks_per_thing: int = 0
    keys: frozenset[int] = frozenset()
    costs: bytes = PLAIN_COSTS
    keeps_to_lanes: bool = False


def grown(array: Array, needed: int) -> Array:
    """The array, or a longer copy if it has fewer than this many rows."""
    if needed <= len(array):
        return array
    longer = np.empty((max(needed, 2 * len(array)), *array.shape[1:]), array.dtype)
    longer[: len(array)] = array
    return longer


class _Edition:
    """The whole map in one condition, and the views of it for each traits."""

    def __init__(self, states: Array) -> None:
        self.states = states
        self.rows: dict[Traits, Array] = {}
        self.views: dict[Traits, int] = {}
        self.outdated: dict[Traits, set[int]] = {}

    def outdate(self, clusters: set[int]) -> None:
        self.views.clear()
        for outdated in self.outdated.values():
            outdated |= clusters


class Views:
    def __init__(self, tilemap: TileMap) -> None:
        size = len(tilemap.tiles)
        scratch = np.zeros(size, np.int32), np.zeros(size, np.int32), np.zeros(size, np.bool_)
        steps = tilemap.stride, tilemap.moves, *STEP_COSTS[tilemap.moves]
        self.canvas = pinned(Canvas(*scratch, np.empty(size + 1, np.int32), *steps))
        self._stride = tilemap.stride
        self.blocks = np.empty(1024, np.int32)
        self.blocks_used = self.versions_built = 0
        self._block_of: dict[tuple[int, bytes], int] = {}
        self._shape_numbers: dict[bytes, int] = {}

    def start_over(self, tilemap: TileMap, layout: Layout) -> None:
        """Take up a new layout. Clusters that kept their shape keep their fields."""
        self._true = _Edition(tilemap.states.copy())
        self._first: _Edition | None = None
        self._shapes = [0] * len(layout.clusters)
        self.reshape(layout, set(range(len(layout.clusters))))

    def reshape(self, layout: Layout, clusters: set[int]) -> None:
        """Take up a layout that differs only in the exits of these clusters. All views are dropped."""
        self.layout = layout
        self.rows = np.empty((_FIRST_VIEWS, len(layout.clusters)), np.int32)
        self._view_of: dict[object, int] = {}
        self.last_beliefs: tuple[object, int] | None = None
        for cluster in sorted(clusters):
            self._shapes[cluster] = self._shape_of(cluster)
        for edition in filter(None, (self._true, self._first)):
            edition.outdate(clusters)

    def __len__(self) -> int:
        return len(self._view_of)

    def _shape_of(self, cluster: int) -> int:
        tiles, numbers = self.layout.tiles_of(cluster), self.layout.exits_of(cluster)
        exits = self.layout.exits[numbers.start : numbers.stop]
        parts: tuple[Array | np.int32, ...] = (
            np.int32(len(tiles)),
            tiles - tiles[0],
            exits["tile"] - tiles[0],
            exits["width"],
            exits["step"],
        )
        parts += exits["span"], exits["way"]
        return self._shape_numbers.setdefault(b"".join(part.tobytes() for part in parts), len(self._shape_numbers))

    def tiles_changed(self, tilemap: TileMap, tiles: Array) -> None:
        self._true.states[tiles] = tilemap.states[tiles]
        self._true.outdate(set(self.layout.cells["cluster"][tiles].tolist()) - {NO_CLUSTER})
        if not (tilemap.at_first or {}).keys() >= set(tiles.tolist()):
            self.forget_the_first()

    def forget_the_first(self) -> None:
        self._first = self.last_beliefs = None

    def true_view(self, traits: Traits) -> int:
        """The map as it is, for an ent with these traits."""
        return self._view(self._true, traits)

    def first_view(self, tilemap: TileMap, traits: Traits) -> int:
        """The map as it was at the start."""
        if self._first is None:
            self._first = _Edition(tilemap.states.copy())
            for tile, seen in (tilemap.at_first or {}).items():
                self._first.states[tile] = seen.state
        return self._view(self._first, traits)

    def _view(self, edition: _Edition, traits: Traits) -> int:
        if (view := edition.views.get(traits)) is None:
            if traits not in edition.rows:
                edition.rows[traits] = np.empty(len(self.layout.clusters), np.int32)
                edition.outdated[traits] = set(range(len(self.layout.clusters)))
            row = edition.rows[traits]
            for cluster in sorted(edition.outdated[traits]):
                tiles = self.layout.tiles_of(cluster)
                row[cluster] = self._version(cluster, self._entries(tiles, edition.states[tiles], traits))
            edition.outdated[traits].clear()
            view = edition.views[traits] = self._intern(row.tobytes(), row)
        return view

    def amended(
        self, tilemap: TileMap, view: int, traits: Traits, states: Mapping[int, int], shut: list[int], unknown: set[int]
    ) -> int:
        """A view with other `states` for some tiles, and with `shut` tiles and unknown rooms closed."""
        if not (states or shut or unknown):
            return view
        tiles, records = np.fromiter(states, np.int64), np.fromiter(states.values(), np.int64)
        costs = dict(zip(states, self._entries(tiles, records, traits).tolist()))
        costs |= dict.fromkeys(shut, IMPASSABLE)
        layout, row = self.layout, self.rows[view]
        edited: dict[int, Array] = {}

        def costs_of(cluster: int) -> Array:
            if cluster not in edited:
                edited[cluster] = self.blocks[row[cluster] : row[cluster] + len(layout.tiles_of(cluster))].copy()
            return edited[cluster]

        for (cluster, local), cost in zip(layout.cells[list(costs)].tolist(), costs.values()):
            if cluster != NO_CLUSTER:
                costs_of(cluster)[local] = cost
        if unknown:
            hidden = np.isin(tilemap.room, list(unknown))
            for cluster in np.unique(layout.cells["cluster"][hidden]).tolist():
                costs_of(cluster)[hidden[layout.tiles_of(cluster)]] = IMPASSABLE
        blocks = {cluster: self._version(cluster, edited[cluster]) for cluster in sorted(edited)}
        differences = tuple((cluster, block) for cluster, block in blocks.items() if block != row[cluster])
        if not differences:
            return view
        amended = self._intern((view, differences), row)
        for cluster, block in differences:
            self.rows[amended, cluster] = block
        return amended

    def _version(self, cluster: int, costs: Array) -> int:
        key = self._shapes[cluster], costs.tobytes()
        if key not in self._block_of:
            layout, start = self.layout, self.blocks_used
            exits = layout.exits_of(cluster)
            self.blocks_used += block_size(len(costs), len(exits))
            self.blocks = grown(self.blocks, self.blocks_used)
            block = self.blocks[start : self.blocks_used]
            block[: len(costs)] = costs
            own_exits = layout.exits[exits.start : exits.stop]
            fill_block(block, layout.clusters[cluster], layout.tiles_of(cluster), own_exits, self.canvas)
            self._block_of[key] = start
            self.versions_built += 1
        return self._block_of[key]

    def _intern(self, key: object, row: Array) -> int:
        if (view := self._view_of.get(key)) is None:
            view = self._view_of[key] = len(self._view_of)
            self.rows = grown(self.rows, view + 1)
            self.rows[view] = row
        return view

    def _entries(self, tiles: Array, states: Array, traits: Traits) -> Array:
        entries = entries_for(states.view(TILE), traits.ticks_per_thing, traits.keys, traits.costs)
        return entries | against_lanes(tiles, self._stride) << LANE_SHIFT if traits.keeps_to_lanes else entries
