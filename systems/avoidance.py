"""Foresight: an ent assumes that those nearby keep their heading, and repairs the next few steps of its route.

Each ent looks only at the tiles within its radius, so the cost grows with the number of ents, not its square.
It only changes what an ent would like to do. Right of way still has the last word.
"""

from typing import NamedTuple

import numpy as np

from ..components.abilities import MAX_HORIZON, Foresight, Pursuit
from ..components.motion import FAR, Act, Intent, Mover, Position, Route
from ..components.senses import ALL_ROUND, Facing, Sight
from ..components.tilemap import DIRECTIONS, NOWHERE, Grid, TileMap, is_open
from ..ecs import Phase, World, kernel, system
from ..ecs.fields import Array, Row
from ..ecs.jit.kernels import helper, inlined
from ..ecs.jit.references import pinned
from .movement.bodies import NOBODY, Bodies, bodies_by_tile, bodies_of, body
from .navigation.guides import Navigation, remaining_from, step_in_view
from .navigation.route_guides import navigation_for_walking
from .perception.vision import Scenery, scenery_of, sees
from .terrain.geometry import IMPASSABLE, NOT_A_STEP, heading_of, headings_of, plain_costs, step_of

# In steps. Keeping its heading makes an ent easy to predict, and two that meet head-on both turn right.
TURNS = (0.0, 0.01, 0.02, 0.035, 0.04, 0.038, 0.03, 0.015)  # by eighths of a circle, round to the right
STAND = 0.05
HEAD_ON = 2.0
"""Waiting does not settle a meeting head-on, so its penalty must outweigh the two steps of a dodge."""
GIVE_UP_AFTER = 3
"""Stalled ticks after which an ent stops dodging, and leaves it to right of way."""

_SPAN = 2 * MAX_HORIZON + 3
_MIDDLE = _SPAN // 2
_STAY = NOT_A_STEP
_DOWN, _RIGHT = (0, 1, 0, -1, 1, 1, -1, -1, 0), (1, 0, -1, 0, 1, -1, -1, 1, 0)  # by way, and last for staying


class Window(NamedTuple):
    """Costs round one ent, as [tick, down, right] with the ent in the middle. Between uses, `penalty` is all 0."""

    penalty: Array
    to_go: Array
    steps: Array  # [down, right]: the fewest to get there


def _window(_: World) -> Window:
    penalty, to_go = np.zeros((2, MAX_HORIZON + 1, _SPAN, _SPAN))
    return pinned(Window(penalty, to_go, np.zeros((_SPAN, _SPAN), np.int32)))


@system(Phase.PLAN, needs=(Foresight, TileMap))
def avoidance(world: World) -> None:
    """Steer ents with foresight round where others are about to be."""
    bodies, foresights = bodies_of(world), world.table(Foresight)
    rows = world.rows(Position, Mover, Intent, Route, Foresight)
    if world.has_any(Pursuit):  # pursuers are out to meet someone
        rows = rows[:, ~np.isin(foresights["entity"][rows[-1]], [entity for entity, _ in world.query(Pursuit)])]
    if world.has_any(Facing) or (foresights["cone"] < ALL_ROUND).any():  # nobody dodges what it does not see
        (own, seeing), sights, foresights["cone"] = world.rows(Foresight, Sight), world.table(Sight), ALL_ROUND
        foresights["cone"][own], foresights["facing"][own] = sights["cone"][seeing], sights["facing"][seeing]
    _look_ahead(
        navigation_for_walking(world),
        scenery_of(world),
        bodies,
        bodies.rows[0].searchsorted(rows[0]),
        foresights,
        np.ascontiguousarray(rows[-1]),
        bodies_by_tile(world, bodies),
        world.cache(_window),
    )


@kernel(allocates=False)
def _look_ahead(
    nav: Navigation,
    scenery: Scenery,
    bodies: Bodies,
    who: Array,
    foresights: Array,
    foresight_rows: Array,
    by_tile: Array,
    window: Window,
) -> None:
    for number in range(len(who)):
        position, _, intent, route = body(bodies, who[number])
        side, foresight = heading_of(nav.grid, intent.tile - position.tile), foresights[foresight_rows[number]]
        if intent.action != Act.MOVE or not intent.routed or side == _STAY or route.stalled >= GIVE_UP_AFTER:
            continue
        heading = heading_of(nav.grid, position.tile - position.previous)
        if _predict_others(scenery, bodies, who[number], foresight, by_tile, window):
            side = _best_first_step(nav, position.tile, route, heading, foresight.horizon, window)
        elif heading != _STAY:
            side = _least_turn(nav.grid, by_tile, position.tile, route, heading, side)
        if side == _STAY:
            intent.action, intent.tile = Act.WAIT, NOWHERE
        else:
            intent.tile = position.tile + step_of(nav.grid.stride, side)


@inlined
def _least_turn(grid: Grid, by_tile: Array, here: int, route: Row, heading: int, chosen: int) -> int:
    """Of the free steps that are as good as the chosen one, that which turns least."""
    best, least = chosen, 1.0
    for side in range(grid.moves):
        tile, turn = here + step_of(grid.stride, side), _turn(heading, side)
        free = is_open(grid.tiles[tile]) and by_tile[tile] == NOBODY
        if free and route.ways[side] == route.ways[chosen] and turn < least:
            best, least = side, turn
    return best


@inlined
def _eighths(way: int) -> int:
    """Round from the east."""
    return 2 * way if way < DIRECTIONS else 2 * (way - DIRECTIONS) + 1


@inlined
def _turn(heading: int, way: int) -> float:
    return TURNS[(_eighths(way) - _eighths(heading)) & 7]


@inlined
def _direction(way: int) -> tuple[int, int]:
    """Down and right."""
    return _DOWN[way], _RIGHT[way]


@inlined
def _steps_to(grid: Grid, down: int, right: int) -> int:
    return abs(down) + abs(right) if grid.moves == DIRECTIONS else max(abs(down), abs(right))


@helper
def _predict_others(
    scenery: Scenery, bodies: Bodies, index: int, foresight: Row, by_tile: Array, window: Window
) -> bool:
    """Penalise each moving ent's predicted tile for each tick, and the tiles just before and after it."""
    grid, own, any_near = scenery.grid, body(bodies, index)[0], False
    radius, height = foresight.radius, grid.floor_size // grid.stride - 2
    left, right_end = max(-radius, -own.x), min(radius, grid.stride - 3 - own.x) + 1
    for down in range(max(-radius, -own.y), min(radius, height - 1 - own.y) + 1):
        middle = own.tile + down * grid.stride
        for right in range(left, right_end):
            other = by_tile[np.uint64(middle + right)]
            if other != NOBODY and other != index:
                any_near |= _predict(scenery, own, body(bodies, other)[0], foresight, window)
    return any_near


@helper
def _predict(scenery: Scenery, own: Row, other: Row, foresight: Row, window: Window) -> bool:
    """Whether the other ent is about to be anywhere that this one could be by then."""
    grid, matters = scenery.grid, False
    heading = heading_of(grid, other.tile - other.previous)
    step_down, step_right = _direction(heading)
    head_on = own.tile - own.previous == other.previous - other.tile
    for steps in range(foresight.horizon + 2 if heading != _STAY else 0):
        if steps and not is_open(grid.tiles[other.tile + steps * step_of(grid.stride, heading)]):
            break
        down, right = other.y - own.y + steps * step_down, other.x - own.x + steps * step_right
        for tick in range(max(steps - 1, _steps_to(grid, down, right), 1), min(steps + 1, foresight.horizon) + 1):
            if not (matters or sees(scenery, own.tile, 0, foresight.facing, foresight.cone, other.tile)):
                return False
            matters = True
            window.penalty[tick, _MIDDLE + down, _MIDDLE + right] += foresight.penalty * (HEAD_ON if head_on else 1.0)
    return matters


@helper
def _best_first_step(nav: Navigation, here: int, route: Row, heading: int, horizon: int, window: Window) -> int:
    """The cheapest way through the window, worked out backwards from its last tick. Waiting is an option."""
    grid, to_go, best_side, per_unit = nav.grid, window.to_go, _STAY, 1.0 / nav.grid.unit
    view = nav.atlas.guides[route.guide].view_row
    _count_steps(grid, here, horizon, window.steps)
    for tick in range(horizon, -1, -1):
        for down in range(-tick, tick + 1):
            width = tick - abs(down) if grid.moves == DIRECTIONS else tick
            for right in range(-width, width + 1):
                tile, row, column = here + down * grid.stride + right, _MIDDLE + down, _MIDDLE + right
                if window.steps[row, column] > tick:  # which spares the search for what lies behind a wall
                    to_go[tick, row, column] = FAR
                elif tick == horizon:
                    left = remaining_from(nav, route.guide, tile)
                    to_go[tick, row, column] = left * per_unit if left < FAR else FAR
                elif to_go[horizon, row, column] == 0 or to_go[horizon, row, column] >= FAR:
                    to_go[tick, row, column] = to_go[horizon, row, column]
                else:
                    to_go[tick, row, column], best_side = _best_onward(
                        nav, view, tile, tick, row, column, heading, window
                    )
    for tick in range(1, horizon + 1):
        for row in range(_MIDDLE - tick, _MIDDLE + tick + 1):
            for column in range(_MIDDLE - tick, _MIDDLE + tick + 1):
                window.penalty[tick, row, column] = 0.0
    return best_side if to_go[0, _MIDDLE, _MIDDLE] < FAR else _STAY


@helper
def _count_steps(grid: Grid, here: int, horizon: int, steps: Array) -> None:
    for row in range(_MIDDLE - horizon, _MIDDLE + horizon + 1):
        for column in range(_MIDDLE - horizon, _MIDDLE + horizon + 1):
            steps[row, column] = horizon + 1
    steps[_MIDDLE, _MIDDLE] = 0
    for taken in range(horizon):
        for down in range(-taken, taken + 1):
            for right in range(-taken, taken + 1):
                for way in range(grid.moves if steps[_MIDDLE + down, _MIDDLE + right] == taken else 0):
                    row, column = down + _DOWN[way], right + _RIGHT[way]
                    is_new = steps[_MIDDLE + row, _MIDDLE + column] > horizon
                    if is_new and is_open(grid.tiles[here + row * grid.stride + column]):
                        steps[_MIDDLE + row, _MIDDLE + column] = taken + 1


@helper
def _best_onward(
    nav: Navigation, view: int, tile: int, tick: int, row: int, column: int, heading: int, window: Window
) -> tuple[float, int]:
    best, best_side = float(FAR), _STAY
    for way in range(nav.grid.moves + 1):
        side = _STAY if way == nav.grid.moves else way
        down, right = _direction(side)
        cost = window.to_go[tick + 1, row + down, column + right] + window.penalty[tick + 1, row + down, column + right]
        if cost + 1 >= best:
            continue
        if side == _STAY:
            cost += 1 + STAND
        else:
            step = step_in_view(nav, view, tile, side)
            cost += FAR if step == IMPASSABLE else step / nav.grid.unit
            cost += _turn(heading, side) if tick == 0 and heading != _STAY else 0.0
        if cost < best:
            best, best_side = cost, side
    return best, best_side


def predicted_tiles(world: World, horizon: int = 3) -> Array:
    """The tiles on which ents that keep their heading will be in the next ticks."""
    tilemap, positions = world.resource(TileMap), world.table(Position)
    step = positions["tile"] - positions["previous"]
    moving = np.any(headings_of(tilemap.stride, step), axis=0)
    tiles, step, found = positions["tile"][moving], step[moving], []
    for _ in range(horizon):
        free = plain_costs(tilemap.tiles[tiles + step]) != IMPASSABLE
        tiles, step = (tiles + step)[free], step[free]
        found.append(tiles)
    return np.concatenate(found)
