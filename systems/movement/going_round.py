"""A walker goes round ents that stand in its way, if that is only a little longer, rather than push them."""

from typing import NamedTuple

import numpy as np

from ...components.motion import Act, Mover
from ...components.tilemap import NOWHERE, TileMap
from ...ecs import Phase, World, kernel, system
from ...ecs.fields import Array, Row
from ...ecs.jit.kernels import helper, inlined
from ...ecs.jit.references import pinned
from ..navigation.guides import Navigation, remaining_from, step_in_view
from ..navigation.route_guides import navigation_for_walking
from ..terrain.geometry import IMPASSABLE, can_step, neighbour, ways_from
from .bodies import NOBODY, Bodies, bodies_by_tile, bodies_of, body, is_at_rest

LONGEST_WAY_ROUND = 8
"""In ticks, to a tile beyond the ent in the way. It is below the ticks after which an ent counts as stalled."""
_MOST_TILES = (2 * LONGEST_WAY_ROUND + 1) ** 2
_STEP = np.dtype([("tile", np.int32), ("first", np.int32), ("spent", np.int32)])


class _Search(NamedTuple):
    steps: Array
    is_reached: Array  # for each tile, and all false between searches


def _search(world: World) -> _Search:
    return pinned(_Search(np.zeros(_MOST_TILES, _STEP), np.zeros(len(world.resource(TileMap).tiles), np.bool_)))


@system(Phase.PLAN, after="avoidance", before="untangling", needs=(Mover, TileMap))
def going_round(world: World) -> None:
    """Steer walkers round ents that stand still, where there is a short way."""
    bodies = bodies_of(world)
    _steer_round(navigation_for_walking(world), bodies, bodies_by_tile(world, bodies), world.cache(_search))


@kernel(allocates=False)
def _steer_round(nav: Navigation, bodies: Bodies, by_tile: Array, search: _Search) -> None:
    for index in range(bodies.rows.shape[1]):
        position, mover, intent, route = body(bodies, index)
        if route.remaining < route.skirting or route.stalled >= LONGEST_WAY_ROUND:
            route.skirting = 0
        if intent.action != Act.MOVE or not intent.routed or route.stalled >= LONGEST_WAY_ROUND:
            continue
        if not route.skirting and _stands(bodies, by_tile[intent.tile]):
            route.skirting = max(min(remaining_from(nav, route.guide, intent.tile), route.remaining), 1)
        if route.skirting:
            first = _way_round(nav, bodies, by_tile, search, route, mover.costs, position.tile)
            if first == NOWHERE:
                route.skirting = 0
            else:
                intent.tile = first


@inlined
def _stands(bodies: Bodies, index: int) -> bool:
    return index != NOBODY and is_at_rest(bodies.routes[bodies.rows[3, index]])


@helper
def _way_round(
    nav: Navigation, bodies: Bodies, by_tile: Array, search: _Search, route: Row, costs: Array, here: int
) -> int:
    """The first step towards the nearest tile from which less than `skirting` remains, past nobody who stands."""
    steps, view, found = search.steps, nav.atlas.guides[route.guide].view_row, NOWHERE
    steps[0].tile, steps[0].first, steps[0].spent, search.is_reached[here] = here, NOWHERE, 0, True
    head, tail = 0, 1
    while head < tail and found == NOWHERE:
        step = steps[head]
        head += 1
        for way in range(ways_from(nav.grid, step.tile)):
            tile = neighbour(nav.grid, step.tile, way)
            if (
                search.is_reached[tile]
                or not can_step(nav.grid, step.tile, way, costs)
                or _stands(bodies, by_tile[tile])
            ):
                continue
            cost = step_in_view(nav, view, step.tile, way)
            if cost == IMPASSABLE or step.spent + cost > LONGEST_WAY_ROUND * nav.grid.unit or tail == _MOST_TILES:
                continue
            steps[tail].tile, steps[tail].first, steps[tail].spent = tile, step.first or tile, step.spent + cost
            search.is_reached[tile], tail = True, tail + 1
            if remaining_from(nav, route.guide, tile) < route.skirting:
                found = step.first or tile
                break
    for index in range(tail):
        search.is_reached[steps[index].tile] = False
    return found
