"""Distances and routes as an ent believes them to be. Asking changes nothing."""

from collections.abc import Sequence

import numpy as np

from ...components.motion import FAR, Destination, Position
from ...components.places import Goal
from ...components.tilemap import TileMap
from ...ecs import Entity, World
from ...ecs.fields import Array
from ..terrain.geometry import IMPASSABLE, positions_of
from .beliefs import traits_of, view_of, view_with
from .descent import best_first_step, fill_remaining, walk_downhill
from .guides import Navigation, cost_in_view, remaining_from, search
from .labels import settled_exits
from .navigator import navigator_of


def path_along(nav: Navigation, guide: int, start: int, *, directed: bool = True) -> Array:
    """The tiles to the guide's goal, or none. The start itself need not be one that could be entered."""
    view = int(nav.atlas.guides["view_row"][guide])
    if cost_in_view(nav.atlas, view, start) != IMPASSABLE:
        search(nav, guide, start, 0, directed)
        return walk_downhill(nav, guide, start)
    total, first = best_first_step(nav, guide, start)
    return np.append(start, walk_downhill(nav, guide, first)) if total < FAR else np.zeros(0, np.int32)


def expanded_doors(world: World, guide: int) -> Array:
    """Rows of x, y, floor for the doors that a guide's search has expanded, in either direction."""
    atlas = navigator_of(world).atlas
    settled = settled_exits(atlas, guide)
    doors = np.unique(np.minimum(settled, atlas.exits["mate"][settled]))
    return positions_of(world.resource(TileMap), atlas.exits["tile"][doors])


def believed_cost(world: World, entity: Entity, goal: Goal, start: int | None = None, *, keys: bool = True) -> float:
    """Ticks for an ent to reach a goal, as it believes, from its own tile or another. FAR if it knows no route."""
    tilemap, navigator = world.resource(TileMap), navigator_of(world)
    keyless = None if keys else traits_of(world, entity)._replace(keys=frozenset())
    view = view_with(world, navigator, entity, keyless) if keyless else view_of(world, navigator, entity)
    guide = navigator.guide(world, view, goal)
    tile = world.get(entity, Position).tile if start is None else start
    return in_ticks(tilemap, cost_from(navigator.navigation, guide, tile))


def in_ticks(tilemap: TileMap, cost: int) -> float:
    """FAR stays FAR."""
    return cost if tilemap.unit == 1 or cost >= FAR else cost / tilemap.unit


def believed_costs(world: World, entity: Entity, goal: Goal, starts: Sequence[int] | Array) -> Array:
    """`believed_cost` from each of many tiles. FAR from those that the ent believes it cannot stand on."""
    navigator, costs = navigator_of(world), np.empty(len(starts), np.int64)
    guide = navigator.guide(world, view_of(world, navigator, entity), goal)
    fill_remaining(navigator.navigation, guide, np.array(starts, np.int64), costs)
    unit = world.resource(TileMap).unit
    return costs if unit == 1 else np.where(costs < FAR, costs / unit, FAR)


def cost_from(nav: Navigation, guide: int, tile: int) -> int:
    """What remains from a tile, or if it is outside the guide's reach, by way of a neighbour."""
    cost = remaining_from(nav, guide, tile)
    return cost if cost < FAR else best_first_step(nav, guide, tile)[0]


def believed_path(world: World, entity: Entity, goal: Goal, start: int | None = None) -> Array:
    """The tiles of a route that the ent believes in, with both ends. Empty if it knows none."""
    navigator = navigator_of(world)
    view = view_of(world, navigator, entity)
    # A fresh guide, since among equal routes a used one might choose by how far its search had got.
    guide = navigator.scratch_guide(view, navigator.targets(world, view, goal), goal)
    tile = world.get(entity, Position).tile if start is None else start
    return path_along(navigator.navigation, guide, tile)


def locked_door_in_the_way(world: World, entity: Entity) -> int | None:
    """For an ent that knows no route: the first door that it cannot unlock, on the way that every key would open."""
    tilemap, navigator, goal = world.resource(TileMap), navigator_of(world), world.get(entity, Destination).goal
    own_view, every_key = view_of(world, navigator, entity), frozenset(range(len(tilemap.keys)))
    view = view_with(world, navigator, entity, traits_of(world, entity)._replace(keys=every_key))
    guide = navigator.scratch_guide(view, navigator.targets(world, view, goal), goal)
    path = path_along(navigator.navigation, guide, world.get(entity, Position).tile)[1:].tolist()
    return next((tile for tile in path if cost_in_view(navigator.atlas, own_view, tile) == IMPASSABLE), None)
