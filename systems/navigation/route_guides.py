"""Keeps a guide on each route, for its goal and for its ent's view of the map."""

from dataclasses import replace

import numpy as np

from ...components.motion import FAR, Act, Destination, Intent, Mover, Planner, Position, Route
from ...components.places import Goal
from ...components.senses import Memory
from ...components.tilemap import NOWHERE, TileMap
from ...components.units import Pedestrian
from ...ecs import Entity, World, kernel
from ...ecs.fields import Array
from ..terrain.regions import has_reached
from .beliefs import traits_of, view_of, view_with
from .guides import CONFINED, EVERYWHERE, Navigation, remaining_from
from .itineraries import Itinerary, finish_leg, frontier_of
from .navigator import Navigator, navigator_of
from .queries import cost_from

MOST_TILES_EXACT, MOST_TILES_EXACT_IF_SHARED = 6000, 250_000
"""Up to so many, a crowd's guides cover the whole map. Sectors would bunch it at their crossings."""
MOST_HELD_UP = 8
"""A leg's guide ends at its room's walls, but making way takes costs all round. So this much ends planning by legs."""


def refresh_guides(world: World) -> None:
    """Once a tick: bound the caches, take routes on to their next legs, and replace the guides that are out of date."""
    navigator = navigator_of(world)
    navigator.tidy(world)
    routes = world.table(Route)
    routes["stale"] |= routes["has_legs"]
    navigation_for_walking(world)
    navigator.note_what_is_live()


def navigation_for_walking(world: World) -> Navigation:
    """As `current_navigation`, for kernels that look at no guide while every ent rests on its spot."""
    rows = world.rows(Position, Route, Intent)
    if _is_anyone_astir(world.table(Position), world.table(Route), world.table(Intent), rows):
        return current_navigation(world)
    return navigator_of(world).navigation


@kernel(allocates=False)
def _is_anyone_astir(positions: Array, routes: Array, intents: Array, rows: Array) -> bool:
    for index in range(rows.shape[1]):
        route, action = routes[rows[1, index]], intents[rows[2, index]].action
        if route.walking or route.has_legs or route.spot != positions[rows[0, index]].tile or action == Act.MOVE:
            return True
    return False


def current_navigation(world: World) -> Navigation:
    """What kernels need to follow routes.

    They check no index, so a route gets a guide here if some system has made its ent or edited the map since the
    refresh.
    """
    navigator, routes, rows = navigator_of(world), world.table(Route), world.rows(Route, Mover, Position)
    outdated = np.empty(rows.shape[1], np.int64)
    if count := _list_outdated(routes, world.table(Mover), rows, outdated):
        _choose_guides(world, navigator, routes, outdated[:count])
    return navigator.navigation


@kernel(allocates=False)
def _list_outdated(routes: Array, movers: Array, rows: Array, outdated: Array) -> int:
    count = 0
    for index in range(rows.shape[1]):
        route = routes[rows[0, index]]
        if route.stale or route.ent_revision != movers[rows[1, index]].revision:
            outdated[count], count = rows[0, index], count + 1
    return count


def _choose_guides(world: World, navigator: Navigator, routes: Array, rows: Array) -> None:
    """Columns are read and written for all at once, since a crowd may set out in one tick."""
    columns = (routes[name][rows].tolist() for name in ("entity", "guide", "walking", "in_lanes"))
    chosen = [_choose_guide(world, navigator, *each) for each in zip(*columns)]
    routes["guide"][rows], routes["has_legs"][rows] = zip(*chosen)
    routes["surveyed"][rows], routes["stale"][rows] = NOWHERE, False


def _choose_guide(
    world: World, navigator: Navigator, entity: Entity, earlier: int, walking: bool, in_lanes: bool
) -> tuple[int, bool]:
    """Also whether it leads only to the end of a leg."""
    held, view = world.held_by(entity), view_of(world, navigator, entity)
    destination, memory, planner = held[Destination], held.get(Memory), held.get(Planner)
    goal, borrowing = destination.goal, navigator.is_crowded and memory is None
    if in_lanes:
        view = view_with(world, navigator, entity, traits_of(world, entity)._replace(keeps_to_lanes=True))
    if in_lanes or (walking and Pedestrian in held):
        is_shared = not in_lanes and memory is None and not goal.tiles
        if len(navigator.layout.members) <= (MOST_TILES_EXACT_IF_SHARED if is_shared else MOST_TILES_EXACT):
            goal, borrowing = replace(goal, exact_within=EVERYWHERE), False
    guide = navigator.guide(world, view, goal, earlier, borrowing=borrowing and goal.only_tile is not None)
    destination.exploring = False
    if (
        walking
        and memory
        and memory.unknown_rooms
        and cost_from(navigator.navigation, guide, held[Position].tile) >= FAR
    ):
        destination.exploring = True
        guide = navigator.guide(world, view, frontier_of(world.resource(TileMap), held[Memory]))
    elif walking and planner and planner.precision != "exact" and held[Route].held_up < MOST_HELD_UP:
        leg_guide = _leg_guide(world, navigator, view, entity, held[Position].tile)
        guide = guide if leg_guide is None else leg_guide
    else:
        destination.legs = []
    return guide, destination.exploring or bool(destination.legs)


def _leg_guide(world: World, navigator: Navigator, view: int, entity: Entity, tile: int) -> int | None:
    """The guide across this room to the next door of the itinerary, which is kept until a leg fails."""
    destination, planner = world.get(entity, Destination), world.get(entity, Planner)
    if has_reached(world.resource(TileMap), tile, destination.goal):
        destination.legs = []
        return None
    for replanned in (False, True):
        if replanned:
            destination.legs = Itinerary(world, navigator, view, planner).plan(tile, destination.goal)
            destination.leg_start = None
        while destination.legs and destination.legs[0] == tile:
            finish_leg(destination, planner)
        if destination.legs:
            guide = navigator.guide(world, view, Goal((destination.legs[0],), exact_within=CONFINED))
            nav = navigator.navigation
            if destination.leg_start is None and (across := remaining_from(nav, guide, tile)) < FAR:
                destination.leg_start = tile, across
            if cost_from(navigator.navigation, guide, tile) < FAR:
                return guide
    destination.legs = []
    return None
