"""Questions about paths that anyone may ask. They change nothing."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from ...components.motion import FAR, Destination, Position
from ...components.places import Goal, Tile
from ...components.tilemap import Terrain, TileMap
from ...ecs import Entity, World
from ...ecs.fields import Array
from ...ecs.reading import Reader
from ...ecs.references import pinned
from ...ecs.source import Node, error_at, unknown
from ..terrain.geometry import IMPASSABLE
from ..terrain.regions import goal_tiles
from .beliefs import traits_of, view_of, view_with
from .floors import floor_graph
from .guides import Navigation, cost_in_view, remaining_from, search, settled_exits
from .navigator import navigator_of
from .steering import fill_remaining, walk_downhill
from .tile_search import TileSearch, find_tiles
from .views import Traits

Where = Sequence[int | str] | str | Array
Method = Literal["hierarchy", "doors", "dijkstra", "astar"]
METHODS = ("hierarchy", "doors", "dijkstra", "astar")


@dataclass(frozen=True, slots=True)
class Search:
    """`path` is as from `find_path`. `nodes` has the x, y, floor of each door or tile that was expanded."""

    path: Array | None
    nodes: Array

    @property
    def expanded(self) -> int:
        return len(self.nodes)


def _tile(world: World, tilemap: TileMap, where: Where, role: str) -> int:
    if type(where) is tuple and len(where) == 2 and len(tilemap.floors) == 1:
        x, y = where
        if type(x) is int and type(y) is int and 0 <= x < tilemap.width and 0 <= y < tilemap.height:
            return tilemap.tile_at(x, y)
    return Tile.read(Node.of(where, role), Reader(world, trial=True))


def positions_of(tilemap: TileMap, tiles: Array) -> Array:
    """Rows of x, y, floor."""
    floor, rest = np.divmod(tiles, tilemap.floor_size)
    y, x = np.divmod(rest, tilemap.stride)
    return np.column_stack([x - 1, y - 1, floor]).astype(np.int32)


def find_path(world: World, start: Where, goal: Where, *, exact: bool = False) -> Array | None:
    """A path on the true map as rows of x, y, floor, with both ends, or None if there is none.

    Locked doors and blocking things are not passed. The path is a shortest one, but only `exact` makes that a
    promise for later releases.
    """
    tilemap = world.resource(TileMap)
    first, last = _tile(world, tilemap, start, "start"), _tile(world, tilemap, goal, "goal")
    if _is_wall(tilemap, first):
        return None
    tiles = world.cache(TileSearch)
    tiles.sync(tilemap)
    if not (exact or tiles.has_open_ground):
        return _search_doors(world, first, last, "hierarchy")[0]
    path = find_tiles(tiles.space, first, last, True)
    return path if len(path) else None


def search_path(world: World, start: Where, goal: Where, method: Method = "hierarchy") -> Search:
    """Find a path by one method, and say what it expanded.

    `hierarchy` searches the doors with the floor level as its guide, and `doors` without it. The baselines are
    `dijkstra` over the doors, and plain `astar` over the tiles.
    """
    if method not in METHODS:
        raise error_at("method", unknown("method", method, METHODS))
    tilemap = world.resource(TileMap)
    first, last = _tile(world, tilemap, start, "start"), _tile(world, tilemap, goal, "goal")
    if _is_wall(tilemap, first):
        return Search(None, np.zeros((0, 3), np.int32))
    if method == "astar":
        tiles = world.cache(TileSearch)
        tiles.sync(tilemap)
        path = find_tiles(tiles.without_landmarks(tilemap), first, last, False)
        return Search(path if len(path) else None, positions_of(tilemap, tiles.expanded_tiles()))
    by_doors, guide = _search_doors(world, first, last, method)
    return Search(by_doors, expanded_doors(world, guide))


def _is_wall(tilemap: TileMap, tile: int) -> bool:
    return bool(tilemap.tiles["terrain"].item(tile) == Terrain.WALL)


def _search_doors(world: World, start: int, goal: int, method: Method) -> tuple[Array | None, int]:
    tilemap, navigator = world.resource(TileMap), navigator_of(world)
    view = navigator.views.true_view(Traits())
    guide = navigator.scratch_guide(view, np.array([goal], np.int32), Goal().exact_within)
    nav = navigator.navigation
    if method == "doors":
        nav = pinned(Navigation(nav.grid, nav.atlas, floor_graph(tilemap, enabled=False)))
    path = np.array([start]) if start == goal else _walk(tilemap, nav, guide, start, directed=method != "dijkstra")
    return positions_of(tilemap, path) if len(path) else None, guide


def _walk(tilemap: TileMap, nav: Navigation, guide: int, start: int, *, directed: bool = True) -> Array:
    """The tiles to the guide's goal, or none. The start itself need not be one that could be entered."""
    view = int(nav.atlas.guides["view_row"][guide])
    if cost_in_view(nav.atlas, view, start) != IMPASSABLE:
        search(nav, guide, start, False, directed)
        return walk_downhill(nav, guide, start)
    ways = [(cost_in_view(nav.atlas, view, beside), beside) for beside in tilemap.neighbours(start)]
    totals = [(cost + remaining_from(nav, guide, beside), beside) for cost, beside in ways if cost != IMPASSABLE]
    total, first = min(totals, default=(FAR, start))
    return np.append(start, walk_downhill(nav, guide, first)) if total < FAR else np.zeros(0, np.int32)


def expanded_doors(world: World, guide: int) -> Array:
    """Rows of x, y, floor for the doors that a guide's search has expanded, in either direction."""
    atlas = navigator_of(world).atlas
    settled = settled_exits(atlas, guide)
    doors = np.unique(np.minimum(settled, atlas.exits["mate"][settled]))
    return positions_of(world.resource(TileMap), atlas.exits["tile"][doors])


def believed_cost(world: World, entity: Entity, goal: Goal, start: int | None = None) -> int:
    """Ticks for an ent to reach a goal, as it believes, from its own tile or another. FAR if it knows no route."""
    tilemap, navigator = world.resource(TileMap), navigator_of(world)
    guide = navigator.guide(world, view_of(world, navigator, entity), goal)
    tile = world.get(entity, Position).tile if start is None else start
    return cost_from(tilemap, navigator.navigation, guide, tile)


def believed_costs(world: World, entity: Entity, goal: Goal, starts: Sequence[int] | Array) -> Array:
    """`believed_cost` from each of many tiles. FAR from those that the ent believes it cannot stand on."""
    navigator, costs = navigator_of(world), np.empty(len(starts), np.int64)
    guide = navigator.guide(world, view_of(world, navigator, entity), goal)
    fill_remaining(navigator.navigation, guide, np.array(starts, np.int64), costs)
    return costs


def cost_from(tilemap: TileMap, nav: Navigation, guide: int, tile: int) -> int:
    """What remains from a tile, or if it is outside the guide's reach, by way of a neighbour."""
    cost = remaining_from(nav, guide, tile)
    return (
        cost if cost < FAR else min(FAR, *(1 + remaining_from(nav, guide, each) for each in tilemap.neighbours(tile)))
    )


def believed_path(world: World, entity: Entity, goal: Goal, start: int | None = None) -> Array:
    """The tiles of a route that the ent believes in, with both ends. Empty if it knows none."""
    tilemap, navigator = world.resource(TileMap), navigator_of(world)
    # A fresh guide, since among equal routes a used one might choose by how far its search had got.
    guide = navigator.scratch_guide(view_of(world, navigator, entity), goal_tiles(world, goal), goal.exact_within)
    tile = world.get(entity, Position).tile if start is None else start
    return _walk(tilemap, navigator.navigation, guide, tile)


def locked_door_in_the_way(world: World, entity: Entity) -> int | None:
    """For an ent that knows no route: the first door that it cannot unlock, on the way that every key would open."""
    tilemap, navigator, goal = world.resource(TileMap), navigator_of(world), world.get(entity, Destination).goal
    own_view, every_key = view_of(world, navigator, entity), frozenset(range(len(tilemap.keys)))
    view = view_with(world, navigator, entity, traits_of(world, entity)._replace(keys=every_key))
    guide = navigator.scratch_guide(view, goal_tiles(world, goal), goal.exact_within)
    path = _walk(tilemap, navigator.navigation, guide, world.get(entity, Position).tile)[1:].tolist()
    return next((tile for tile in path if cost_in_view(navigator.atlas, own_view, tile) == IMPASSABLE), None)


def route_of(world: World, entity: Entity) -> Array:
    """Rows of x, y, floor along which an ent would go on if it were alone."""
    goal = world.get(entity, Destination).goal
    return positions_of(world.resource(TileMap), believed_path(world, entity, goal))
