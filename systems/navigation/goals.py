"""Sets where an ent is going."""

from ...components.minds import Attention
from ...components.motion import FAR, Destination, Mover, Position, Route, Trouble
from ...components.places import Goal, goal_at
from ...components.tilemap import NOWHERE
from ...ecs import Entity, World, kernel
from ...ecs.definitions import hook
from ...ecs.fields import Array
from ...ecs.tables import records_at
from ..reporting.event_text import wording

LOST_SPOT = wording("lost_spot", "{who} cannot get back to its spot, and stays where it is")


def redirect(world: World, entity: Entity, goal: Goal) -> None:
    """Move the goal of a walk that goes on, so that it keeps its right of way and its count of stalled ticks."""
    if _replace_goal(world.get(entity, Destination), goal):
        _turn_to(*records_at(world.get(entity, Route)), goal.only_tile or NOWHERE, _errand(goal))


def _errand(goal: Goal) -> int:
    return int(goal.tiles[0] if goal.tiles else goal.areas[0][0] if goal.areas else -1 - max(goal.rooms, default=0))


def _replace_goal(destination: Destination, goal: Goal) -> bool:
    if goal == destination.goal:
        return False
    destination.goal, destination.legs, destination.leg_start, destination.exploring = goal, [], None, False
    return True


@kernel(allocates=False)
def _turn_to(routes: Array, row: int, spot: int, errand: int) -> None:
    route = routes[row]
    route.errand = errand
    route.spot, route.has_legs, route.stale, route.skirting = spot, False, True, 0


@kernel(allocates=False)
def _reset(routes: Array, row: int, walking: bool, is_stale: bool) -> None:
    route = routes[row]
    route.stale |= walking or is_stale
    route.walking, route.adrift, route.backs_off, route.trouble = walking, False, False, Trouble.NONE
    route.remaining, route.best, route.surveyed = FAR, FAR, NOWHERE
    route.stale, route.in_lanes, route.restless = route.stale or route.in_lanes, False, 0
    route.setback = route.stalled = route.waited = route.crowded_out = route.held_up = route.skirting = 0


def _start_afresh(world: World, entity: Entity, goal: Goal, *, walking: bool) -> None:
    destination, (routes, row) = world.get(entity, Destination), records_at(world.get(entity, Route))
    if _replace_goal(destination, goal):
        _turn_to(routes, row, goal.only_tile or NOWHERE, _errand(goal))
    _reset(routes, row, walking, bool(destination.avoided))
    destination.avoided.clear()
    destination.why_blocked = ""


def set_out(world: World, entity: Entity, goal: Goal) -> None:
    _start_afresh(world, entity, goal, walking=True)


def keep_to_goal(world: World, entity: Entity) -> None:
    """End a walk that has arrived. If the ent is pushed off its goal, it returns."""
    world.get(entity, Route).walking = False


def stay_here(world: World, entity: Entity) -> None:
    """Make the ent's own tile its spot."""
    if world.has(entity, Mover) and (position := world.try_get(entity, Position)):
        keep_to_spot(world, entity, position.tile)


def keep_to_spot(world: World, entity: Entity, tile: int) -> None:
    """An ent with nowhere to go makes for its spot whenever it is off it."""
    _start_afresh(world, entity, goal_at(tile), walking=False)


def give_up_spot(world: World, entity: Entity) -> None:
    """It makes no claim to its new tile either, or a crowd with too few spots would jostle for ever."""
    stay_here(world, entity)
    world.get(entity, Route).adrift = True


def lose_spot(world: World, entity: Entity) -> None:
    """For an ent at rest that cannot get back."""
    attention = world.try_get(entity, Attention)
    if not (world.get(entity, Route).adrift or (attention and attention.busy)):  # or it is only pausing there
        world.emit("lost_spot", entity)
    give_up_spot(world, entity)


def take_up_spots(world: World, entities: Array, tiles: Array) -> None:
    """`take_up_spot` for many."""
    routes = world.table(Route)
    rows = routes["entity"].searchsorted(entities)
    routes["stale"][rows], is_resting = True, ~routes["walking"][rows]
    for entity, tile in zip(entities[is_resting].tolist(), tiles[is_resting].tolist()):
        destination = world.get(entity, Destination)
        destination.goal, destination.leg_start = goal_at(tile), None
        destination.exploring, destination.why_blocked = False, ""
        if destination.legs or destination.avoided:
            destination.legs, destination.avoided = [], []
    _rest_at(routes, rows[is_resting], tiles[is_resting])


@kernel(allocates=False)
def _rest_at(routes: Array, rows: Array, tiles: Array) -> None:
    for index in range(len(rows)):
        _turn_to(routes, rows[index], tiles[index], tiles[index])
        _reset(routes, rows[index], False, False)


@hook("on_add", Position, having=Route)
def take_up_spot(world: World, entity: Entity) -> None:
    """An ent that is put somewhere belongs there, unless it is on its way to somewhere else."""
    if (route := world.get(entity, Route)).walking:
        route.stale = True
    else:
        stay_here(world, entity)
