"""Single paths on the true map, and the route that an ent would take. Asking changes nothing."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from ...components.motion import Destination, Mover
from ...components.places import Goal, Where, read_position
from ...components.tilemap import DIRECTIONS, Terrain, TileMap
from ...ecs import Entity, World
from ...ecs.fields import Array
from ...ecs.schema.nodes import error_at, unknown
from ..navigation.floors import floor_graph
from ..navigation.guides import navigation_of
from ..navigation.navigator import navigator_of
from ..navigation.queries import believed_path, expanded_doors, path_along
from ..navigation.views import Traits
from ..terrain.geometry import PLAIN_COSTS, positions_of
from ..terrain.placing import costs_of
from .tile_search import TileSearch, find_tiles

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


def find_path(
    world: World, start: Where, goal: Where, who: Entity | str | None = None, *, exact: bool = False
) -> Array | None:
    """A path on the true map as rows of x, y, floor, with both ends, or None if there is none.

    Locked doors and blocking things are not passed. Closed doors are, at no cost, but not diagonally. With `who`, an
    entity or its name, ground costs what it does to that mover. The path is a shortest one, but only `exact` makes
    that a promise for later releases.
    """
    tilemap = world.resource(TileMap)
    first, last = read_position(world, start, "start"), read_position(world, goal, "goal")
    costs = PLAIN_COSTS if who is None else _costs_of(world, who)
    if _is_wall(tilemap, first):
        return None
    tiles = world.cache(TileSearch)
    tiles.sync(tilemap)
    if not (exact or tiles.has_open_ground or tilemap.moves > DIRECTIONS):
        return _search_doors(world, first, last, "hierarchy", costs)[0]
    path = find_tiles(tiles.space(tilemap, costs), first, last, True)
    return path if len(path) else None


def search_path(world: World, start: Where, goal: Where, method: Method = "hierarchy") -> Search:
    """Find a path by one method, and say what it expanded.

    `hierarchy` searches the doors with the floor level as its guide, and `doors` without it. The baselines are
    `dijkstra` over the doors, and plain `astar` over the tiles. The first three plan as ents do, who open a closed door
    to pass it diagonally.
    """
    if method not in METHODS:
        raise error_at("method", unknown("method", method, METHODS))
    tilemap = world.resource(TileMap)
    first, last = read_position(world, start, "start"), read_position(world, goal, "goal")
    if _is_wall(tilemap, first):
        return Search(None, np.zeros((0, 3), np.int32))
    if method == "astar":
        tiles = world.cache(TileSearch)
        tiles.sync(tilemap)
        path = find_tiles(tiles.without_landmarks(tilemap), first, last, False)
        return Search(path if len(path) else None, positions_of(tilemap, tiles.expanded_tiles()))
    by_doors, guide = _search_doors(world, first, last, method)
    return Search(by_doors, expanded_doors(world, guide))


def _costs_of(world: World, who: Entity | str) -> bytes:
    entity = world.named(who) if isinstance(who, str) else who
    world.get(entity, Mover)  # for its error
    return costs_of(world, entity)


def _is_wall(tilemap: TileMap, tile: int) -> bool:
    return bool(tilemap.tiles["terrain"].item(tile) == Terrain.WALL)


def _search_doors(
    world: World, start: int, goal: int, method: Method, costs: bytes = PLAIN_COSTS
) -> tuple[Array | None, int]:
    tilemap, navigator = world.resource(TileMap), navigator_of(world)
    view = navigator.views.true_view(Traits(costs=costs))
    guide = navigator.scratch_guide(view, np.array([goal], np.int32), Goal())
    nav = navigator.navigation
    if method == "doors":
        nav = navigation_of(nav.grid, nav.atlas, floor_graph(tilemap, enabled=False))
    path = np.array([start]) if start == goal else path_along(nav, guide, start, directed=method != "dijkstra")
    return positions_of(tilemap, path) if len(path) else None, guide


def route_of(world: World, entity: Entity | str) -> Array:
    """Rows of x, y, floor along which an ent would go on if it were alone."""
    entity = world.named(entity) if isinstance(entity, str) else entity
    goal = world.get(entity, Destination).goal
    return positions_of(world.resource(TileMap), believed_path(world, entity, goal))
