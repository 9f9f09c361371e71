"""Steers pedestrians round the thick of a crowd. By shortest ways, all would press into the inside of a corner."""

import heapq
from typing import Any

import numpy as np

from ...components.motion import FAR, Act, Destination, Intent, Mover, Position, Route
from ...components.senses import Memory
from ...components.tilemap import NO_ROOM, Grid, TileMap, is_open
from ...components.units import Pedestrian, units_of
from ...ecs import Phase, World, kernel, system
from ...ecs.fields import NO_ENTITY, Array
from ...ecs.jit.kernels import helper
from ..navigation.guides import Navigation, remaining_from, step_in_view
from ..navigation.route_guides import navigation_for_walking
from ..terrain.enclosures import enclosure_tiles
from ..terrain.geometry import IMPASSABLE, can_step_now, neighbour, step_of, ways_from
from .bodies import Bodies, bodies_of, body
from .pace import share_of_speed

A_CROWD = 30
"""So many pedestrians in one room."""
REACH = 2
WARINESS = 1.5
"""A crowd counts for more than it slows now, since it is likely to be thicker on arrival."""


class _Times:
    def __init__(self, world: World) -> None:
        self.of_tile = np.full(len(world.resource(TileMap).tiles), np.inf)


@system(Phase.PLAN, after="pathfinding", before="going_round", needs=(Pedestrian, TileMap))
def spreading_out(world: World) -> None:
    """In a crowd, turn each pedestrian who is heading for a room or an area to the quickest way across the room."""
    tilemap, bodies = world.resource(TileMap), bodies_of(world)
    rows, _, _, route_rows, _ = world.rows(Position, Mover, Intent, Route, Pedestrian)
    rooms = tilemap.enclosure[bodies.positions["tile"][rows]]
    is_in_a_crowd = (rooms != NO_ROOM) & (np.bincount(rooms + 1)[rooms + 1] >= A_CROWD)
    if not is_in_a_crowd.any():
        return
    nav, streams = navigation_for_walking(world), dict[tuple[int, int], list[int]]()
    who = bodies.rows[0].searchsorted(rows)
    is_in_a_crowd &= bodies.routes["walking"][route_rows] & (bodies.movers["debt"][bodies.rows[1][who]] < 1)
    routes = bodies.routes[["entity", "guide"]][route_rows[is_in_a_crowd]].tolist()
    for (entity, guide), room, index in zip(routes, rooms[is_in_a_crowd].tolist(), who[is_in_a_crowd].tolist()):
        # Those with a goal or beliefs of their own would each take a search.
        if not (world.get(entity, Destination).goal.tiles or world.has(entity, Memory)):
            streams.setdefault((guide, room), []).append(index)
    times, metres = world.cache(_Times).of_tile, units_of(world).metres_per_tile
    for (guide, room), members in streams.items():
        tiles = enclosure_tiles(world, room)
        _time_across(nav, guide, tiles, tilemap.enclosure, tilemap.occupant, metres, times)
        _turn(nav, bodies, np.array(members), tilemap.occupant, metres, times)
        times[tiles] = np.inf


@kernel
def _time_across(
    nav: Navigation, guide: int, tiles: Array, rooms: Array, occupant: Array, metres: float, times: Array
) -> None:
    """To the goal from each tile of a room, at the crowd's pace within it, and by no step that leads away."""
    grid, view, room = nav.grid, nav.atlas.guides[guide].view_row, rooms[tiles[0]]
    frontier: list[tuple[float, Any]] = [(0.0, 0) for _ in range(0)]
    for tile in tiles:
        left = remaining_from(nav, guide, tile)
        is_way_out = left == 0
        for way in range(ways_from(grid, tile) if left < FAR else 0):
            beside = neighbour(grid, tile, way)
            if (rooms[beside] != room or way >= grid.moves) and step_in_view(nav, view, tile, way) != IMPASSABLE:
                is_way_out |= remaining_from(nav, guide, beside) < left
        if is_way_out:
            times[tile] = left
            heapq.heappush(frontier, (float(left), np.int64(tile)))
    while frontier:
        time, tile = heapq.heappop(frontier)
        if time > times[tile]:
            continue
        slowness, left = _slowness(grid, occupant, tile, metres), remaining_from(nav, guide, tile)
        for way in range(grid.moves):
            earlier = tile - step_of(grid.stride, way)
            if rooms[earlier] == room and times[earlier] > time:
                cost = step_in_view(nav, view, earlier, way)
                is_sooner = cost != IMPASSABLE and time + cost * slowness < times[earlier]
                if is_sooner and left <= remaining_from(nav, guide, earlier) < FAR:
                    times[earlier] = time + cost * slowness
                    heapq.heappush(frontier, (times[earlier], earlier))


@helper
def _slowness(grid: Grid, occupant: Array, tile: int, metres: float) -> float:
    taken = room = 0
    for down in range(-REACH, REACH + 1):
        for right in range(-REACH, REACH + 1):
            other = tile + down * grid.stride + right
            if 0 <= other < len(occupant):
                room, taken = room + is_open(grid.tiles[other]), taken + (occupant[other] != NO_ENTITY)
    return float(share_of_speed(taken / max(room, 1) / metres**2) ** -WARINESS)


@kernel(allocates=False)
def _turn(nav: Navigation, bodies: Bodies, who: Array, occupant: Array, metres: float, times: Array) -> None:
    grid = nav.grid
    for index in who:
        position, mover, intent, route = body(bodies, index)
        if intent.action != Act.MOVE or not intent.routed or times[intent.tile] == np.inf:  # then it is on its way out
            continue
        least, view = np.inf, nav.atlas.guides[route.guide].view_row
        for way in range(grid.moves):
            tile = position.tile + step_of(grid.stride, way)
            is_open_to_it = occupant[tile] == NO_ENTITY and can_step_now(grid, position.tile, way, mover.costs)
            if times[tile] < times[position.tile] and (is_open_to_it or tile == route.next):
                cost = step_in_view(nav, view, position.tile, way)
                time = times[tile] + cost * _slowness(grid, occupant, tile, metres)
                if time < least and cost != IMPASSABLE and remaining_from(nav, route.guide, tile) <= route.remaining:
                    least, intent.tile = time, tile
