"""Turns guides into steps: each tick an ent walks downhill."""

import numpy as np

from ...components.motion import FAR, Act, Trouble
from ...components.tilemap import NOWHERE
from ...ecs import World, kernel
from ...ecs.fields import NO_ENTITY, Array, Row
from ...ecs.jit.kernels import helper, inlined
from ...ecs.randomness import mix, roll, stream_seed
from ..terrain.geometry import IMPASSABLE, NOT_A_STEP, heading_of, neighbour, way_to, ways_from
from .guides import UNSETTLED, Navigation, known_remaining, remaining_from, step_in_view

JUST_STEPPED = -1
"""For `Route.surveyed`: `ways` is out of date, but `remaining` is right."""

_USUAL_PATH = 256

# Among equally good steps:
OCCUPIED = 0.3
NOISE = 0.4
STRAIGHT_ON = 0.45
"""Together with the noise it stays below the least by which two routes can differ."""


@inlined
def tie_break(dice: int, way: int) -> float:
    return NOISE * roll(dice, way)


@helper
def survey(nav: Navigation, route: Row, tile: int) -> int:
    """Fill `route.ways`, and return what remains from the tile itself."""
    if route.surveyed == tile:
        return int(route.remaining)
    stepped_here, route.surveyed = route.surveyed == JUST_STEPPED, tile
    guide, least = nav.atlas.guides[route.guide], FAR
    for way in range(ways_from(nav.grid, tile)):
        beside, cost, route.ways[way] = (
            neighbour(nav.grid, tile, way),
            step_in_view(nav, guide.view_row, tile, way),
            FAR,
        )
        if cost != IMPASSABLE:
            onward = known_remaining(nav, guide, beside, True)  # the hottest loop of a crowd, so it saves a call
            onward = remaining_from(nav, route.guide, beside) if onward == UNSETTLED else onward
            route.ways[way] = min(cost + onward, FAR)
            least = min(least, route.ways[way])
    own = route.remaining if stepped_here else remaining_from(nav, route.guide, tile)
    return own if own < FAR else least  # it may stand where it could not enter


@inlined
def remaining_after(nav: Navigation, route: Row, start: int, end: int) -> int:
    """What would remain after a step, which the survey usually knows already."""
    way = heading_of(nav.grid, end - start)
    if route.surveyed == start and way != NOT_A_STEP and route.ways[way] < FAR:
        return int(route.ways[way] - step_in_view(nav, nav.atlas.guides[route.guide].view_row, start, way))
    return remaining_from(nav, route.guide, end)


@kernel(allocates=False)
def fill_remaining(nav: Navigation, guide: int, tiles: Array, costs: Array) -> None:
    for index in range(len(tiles)):
        costs[index] = remaining_from(nav, guide, tiles[index])


@kernel(allocates=False)
def steer(
    nav: Navigation, occupant: Array, positions: Array, routes: Array, intents: Array, rows: Array, dice: int
) -> None:
    for index in range(rows.shape[1]):
        tile, route, intent = positions[rows[0, index]].tile, routes[rows[1, index]], intents[rows[2, index]]
        route.next = NOWHERE
        left = 0 if route.spot == tile and not route.walking else survey(nav, route, tile)
        if route.remaining >= FAR:
            route.best = left
            route.urgency = 1.0 - 1.0 / (
                1.0 + left / nav.grid.unit
            )  # among those who set out together, the farthest first
        elif left != route.remaining:  # the goal or the map moved, which is neither progress nor a setback
            route.best = min(route.best + left - route.remaining, left)
        route.remaining = left
        if left >= FAR:
            route.trouble = Trouble.NO_ROUTE
            continue
        if route.trouble == Trouble.NO_ROUTE:
            route.trouble = Trouble.NONE
        if left > 0:
            route.next = _best_step(nav, occupant, route, tile, mix(dice, route.entity))
            if route.walking or intent.action == Act.NONE:
                intent.action, intent.tile, intent.routed = Act.MOVE, route.next, True


@inlined
def _best_step(nav: Navigation, occupant: Array, route: Row, tile: int, dice: int) -> int:
    best, best_score = NOWHERE, FAR - 1.0
    for way in range(ways_from(nav.grid, tile)):
        beside = neighbour(nav.grid, tile, way)
        score = route.ways[way] + tie_break(dice, way)
        if occupant[beside] != NO_ENTITY:
            score += OCCUPIED * nav.grid.unit
        elif way == route.heading:
            score -= STRAIGHT_ON
        if score < best_score:
            best, best_score = beside, score
    return best


def walk_downhill(nav: Navigation, guide: int, start: int) -> Array:
    """The tiles from the start to the goal by the labels so far, or none. It turns as seldom as it can."""
    path = np.empty(_USUAL_PATH, np.int32)
    while (length := _fill_path(nav, guide, start, path)) > len(path):
        path = np.empty(length, np.int32)
    return path[:length]


@kernel(allocates=False)
def _fill_path(nav: Navigation, guide: int, start: int, path: Array) -> int:
    """Returns its length, or if it might not fit, a length that would do."""
    record = nav.atlas.guides[guide]
    left, way_taken = known_remaining(nav, record, start, False), 0
    if left >= FAR:
        return 0
    if left // nav.grid.unit >= len(path):
        return left // nav.grid.unit + 1
    path[0], length = start, 1
    while left > 0:
        tile, ways, best = path[length - 1], ways_from(nav.grid, path[length - 1]), FAR
        first = way_taken
        for turn in range(ways):
            way = (first + turn) % ways
            cost = step_in_view(nav, record.view_row, tile, way)
            if cost != IMPASSABLE:
                beside = neighbour(nav.grid, tile, way)
                onward = known_remaining(nav, record, beside, False)
                if cost + onward < best:
                    best, left, path[length], way_taken = cost + onward, onward, beside, way
        length += 1
    return length


@kernel(allocates=False)
def best_first_step(nav: Navigation, guide: int, tile: int) -> tuple[int, int]:
    """The cost to the goal and the next tile, from one that need not be such as could be entered."""
    least, first = FAR, NOWHERE
    for way in range(ways_from(nav.grid, tile)):
        cost, beside = step_in_view(nav, nav.atlas.guides[guide].view_row, tile, way), neighbour(nav.grid, tile, way)
        total = FAR if cost == IMPASSABLE else cost + remaining_from(nav, guide, beside)
        if total < least:
            least, first = total, beside
    return least, first


@kernel(allocates=False)
def cost_between(nav: Navigation, view: int, tile: int, onward: int) -> int:
    """Of one step, or IMPASSABLE."""
    way = way_to(nav.grid, tile, onward)
    return IMPASSABLE if way == NOT_A_STEP else step_in_view(nav, view, tile, way)


def step_dice(world: World) -> int:
    """The key of this tick's tie-breaks."""
    return mix(world.cache(_step_seed), world.tick)


def _step_seed(world: World) -> int:
    return stream_seed(world.seed, "steps")
