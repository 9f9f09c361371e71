"""The cache behind all routes: the layout, the views and the guides, kept in step with the map."""

import numpy as np

from ...components.motion import FAR, Route
from ...components.places import Goal, Reach, goal_at
from ...components.tilemap import DIRECTIONS, NOWHERE, TileMap
from ...ecs import World
from ...ecs.fields import Array
from ..terrain.edit_watch import EditWatch
from ..terrain.regions import goal_tiles
from .atlas import GUIDE, NO_GUIDE, Atlas
from .floors import floor_graph
from .guide_setup import DOES_NOT_HOLD, NO_ROOM_LEFT, copy_guide, diagonally_beside, open_guide
from .guides import CONFINED, EVERYWHERE, Navigation, navigation_of, search
from .labels import TALLY, UNREACHED_LABEL
from .layout import lay_out
from .openings import NO_CLUSTER
from .repairs import take_in_varied
from .views import Views, grown

NO_VIEW = -1
MOST_OWN_LABELS = 4_000_000
"""Where a label for each ent and exit would be more than this, walkers borrow those to their goal's sector."""
# Nothing is freed singly. Once a store has grown to some times what was live, and by a margin, it is emptied.
_GROWTH, _MARGIN = 3, 1 << 20
_USUAL_LABELS, _MOST_LABELS = 1024, 1 << 29
_MOST_REPAIRS = 64  # for more tiles at once, a new layout is quicker


class Navigator:
    def __init__(self, world: World) -> None:
        self.guides_opened = 0
        self.is_crowded = False
        self._pool = np.empty(1 << 16, np.int32)
        self._guides = np.empty(64, GUIDE)
        self._labels, self._tally = np.empty(0, np.int32), np.zeros(1, TALLY)
        self._has_had_guides = False
        self._navigation: Navigation | None = None
        self._rebuild(world, keep_fields=False)

    def restored(self) -> None:
        """The rest follows by itself: the restored map has new revisions, and the restored routes have no guides."""
        self.views.forget_the_first()

    def _rebuild(self, world: World, *, keep_fields: bool) -> None:
        tilemap = world.resource(TileMap)
        if not keep_fields:
            self.views = Views(tilemap)
            self._view_budget: int | None = None
        self.views.start_over(tilemap, lay_out(tilemap))
        self._floors = floor_graph(tilemap)
        self._watch, self._room, self._links = EditWatch(tilemap), tilemap.room.copy(), tilemap.links.copy()
        self._grid, self._shape_revision = tilemap.grid, tilemap.shape_revision
        self._take_up_layout(world)

    def _take_up_layout(self, world: World) -> None:
        self.layout, self._navigation = self.views.layout, None
        pushes = int((self.layout.clusters["exits"].astype(np.int64) ** 2).sum())
        self._heap = np.empty(pushes + len(self.layout.exits) + len(self.layout.clusters) + 1, np.int64)
        world.table(Route)["view_row"] = NO_VIEW
        self._drop_guides(world)

    def _drop_guides(self, world: World) -> None:
        self._guide_of: dict[tuple[int, Goal, bool], int] = {}
        self._goal_of: list[Goal] = []
        self._pool_budget: int | None = None
        self._tally[0] = 0, 0, 0, 0, False
        self._make_room_for_labels()
        self._labels[: len(self.layout.exits) + 1] = UNREACHED_LABEL
        self._tally["used"] = self._tally["kept"] = len(self.layout.exits) + 1
        routes = world.table(Route)
        routes["guide"], routes["stale"] = NO_GUIDE, True

    def _make_room_for_labels(self) -> None:
        """Kernels can do with any room for one guide, but then they search again and again."""
        (guides, _, used, _, ran_out), exits = self._tally.item(), len(self.layout.exits) + 1
        wanted = 4 * exits + max(2 * used, guides * min(exits, _USUAL_LABELS), ran_out * len(self._labels))
        if len(self._labels) < min(wanted, _MOST_LABELS):
            self._labels, self._navigation = _moved(self._labels, used, min(2 * wanted, _MOST_LABELS)), None
        self._tally["ran_out"] = False

    def sync(self, world: World) -> None:
        """Catch up with the map. A changed tile costs its own cluster, or those that it borders on."""
        tilemap = world.resource(TileMap)
        if self._shape_revision is not tilemap.shape_revision:
            self._grid, self._shape_revision, self._navigation = tilemap.grid, tilemap.shape_revision, None
            edited = self._watch.unread(tilemap)
            moved = edited[self._room[edited] != tilemap.room[edited]]
            self._room[moved] = tilemap.room[moved]
            only_dug = (self.layout.cells["cluster"][moved] == NO_CLUSTER).all()
            if not (only_dug and np.array_equal(self._links, tilemap.links)):
                self._rebuild(world, keep_fields=True)
        if self._watch.is_behind(tilemap):
            self._take_in_edits(world, tilemap)
        if self.is_crowded != (len(world.table(Route)) * len(self.layout.exits) > MOST_OWN_LABELS):
            self.is_crowded = not self.is_crowded
            self._drop_guides(world)

    def _take_in_edits(self, world: World, tilemap: TileMap) -> None:
        changed, varied = self._watch.catch_up(tilemap)
        repairable = len(varied) <= _MOST_REPAIRS and tilemap.varied[varied].all()  # a restore can undo `varied`
        for tile in varied.tolist():
            repair = take_in_varied(tilemap, self.layout, tile) if repairable else None
            if repair is None:
                self._rebuild(world, keep_fields=True)
                return
            if repair[1]:
                self.views.reshape(*repair)
                self._take_up_layout(world)
        if len(changed):
            self.views.tiles_changed(tilemap, changed)
            # A change that an ent has not seen leaves its memory's view as it is.
            routes = world.table(Route)
            routes["stale"] |= routes["view_row"] == NO_VIEW

    def tidy(self, world: World) -> None:
        """Bound the memory. Call it before routes take guides, and `note_what_is_live` after."""
        if self._view_budget is not None and self._view_load() > self._view_budget:
            self._rebuild(world, keep_fields=False)
        elif self._pool_budget is not None and self._pool_load() > self._pool_budget:
            self._drop_guides(world)

    def note_what_is_live(self) -> None:
        self._make_room_for_labels()
        if self._view_budget is None:
            self._view_budget = _GROWTH * self._view_load() + _MARGIN
        if self._pool_budget is None:
            self._pool_budget = _GROWTH * self._pool_load() + _MARGIN

    def _view_load(self) -> int:
        return self.views.blocks_used + len(self.views) * (len(self.layout.clusters) + 50)

    def _pool_load(self) -> int:
        return int(self._tally["pool_used"][0]) + 100 * len(self._goal_of)

    @property
    def navigation(self) -> Navigation:
        """For kernels. It is valid until the next view or guide is made."""
        nav, views = self._navigation, self.views
        if nav is None or nav.atlas.blocks is not views.blocks or nav.atlas.views is not views.rows:
            layout = self.layout
            parts = layout.cells, layout.clusters, layout.exits, views.blocks, views.rows
            atlas = Atlas(*parts, self._guides, self._pool, self._labels, self._tally, self._heap)
            nav = self._navigation = navigation_of(self._grid, atlas, self._floors, has_guides=self._has_had_guides)
        return nav

    @property
    def atlas(self) -> Atlas:
        return self.navigation.atlas

    def guide(self, world: World, view: int, goal: Goal, earlier: int = NO_GUIDE, *, borrowing: bool = False) -> int:
        """The guide to a goal. An `earlier` one to the same goal is kept if the new view leaves it true.

        A `borrowing` one is small and leads to the goal just as surely, but far from it its costs are not ticks.
        """
        key = view, goal, borrowing
        if (index := self._guide_of.get(key)) is not None:
            return index
        same_goal = earlier != NO_GUIDE and not borrowing and self._goal_of[earlier] == goal
        index = self._copy(earlier, view) if same_goal else DOES_NOT_HOLD
        if index == DOES_NOT_HOLD:
            index = self._open(view, self.targets(world, view, goal), goal, not borrowing, is_kept=True)
            self.guides_opened += 1
        self._guide_of[key] = index
        self._goal_of.append(goal)
        if index % 64 == 0:
            self._make_room_for_labels()
        if index + 1 == len(self._guides):
            self._guides, self._navigation = grown(self._guides, index + 2), None
        if borrowing and (anchor := self._guides["anchor"].item(index)):
            lender = self.guide(world, view, goal_at(anchor))
            if not self._guides["exhausted"].item(lender):
                search(self.navigation, lender, NOWHERE, FAR, False)
            self._guides["lender"][index] = lender
        return index

    def targets(self, world: World, view: int, goal: Goal) -> Array:
        """The tiles on which an ent with this view takes itself to have reached a goal."""
        tiles = goal_tiles(world, goal)
        if goal.reach == Reach.ON or self._grid.moves == DIRECTIONS:
            return tiles
        own = goal_tiles(world, goal.within(Reach.ON))
        corners = diagonally_beside(self.navigation, view, own)
        return np.concatenate([tiles, corners[~np.isin(corners, own)] if len(own) > 1 else corners])

    def scratch_guide(self, view: int, tiles: Array, like: Goal) -> int:
        """A fresh guide that lasts only until the next is made. It is exact as far as one to that goal would be."""
        return self._open(view, tiles, like, True, is_kept=False)

    def _open(self, view: int, tiles: Array, like: Goal, has_own_labels: bool, *, is_kept: bool) -> int:
        if not self._has_had_guides:
            self._has_had_guides, self._navigation = True, None
        margin = like.exact_within
        is_all_paged = margin == EVERYWHERE and len(self._links) == 1  # pages do not lead over stairs
        order = (
            view,
            tiles,
            margin,
            like.exact_over,
            has_own_labels and margin != CONFINED and not is_all_paged,
            is_kept,
        )
        while (index := open_guide(self.atlas, self.layout.members, self.views.canvas, *order)) == NO_ROOM_LEFT:
            self._enlarge_pool()
        return index

    def _copy(self, earlier: int, view: int) -> int:
        while (index := copy_guide(self.atlas, earlier, view, self._grid.moves > DIRECTIONS)) == NO_ROOM_LEFT:
            self._enlarge_pool()
        return index

    def _enlarge_pool(self) -> None:
        """For the next guide, whose size is set."""
        index, used = self._tally.item()[:2]
        self._pool, self._navigation = _moved(self._pool, used, 4 * (used + self._guides["size"].item(index))), None


def _moved(store: Array, used: int, size: int) -> Array:
    """Only what is in use is copied, so the rest of the new store takes no memory until it is needed."""
    larger = np.empty(size, store.dtype)
    larger[:used] = store[:used]
    return larger


def navigator_of(world: World) -> Navigator:
    navigator = world.cache(Navigator)
    navigator.sync(world)
    return navigator
