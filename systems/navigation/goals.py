"""Sets where an ent is going."""

from ...components.motion import FAR, Destination, Mover, Position, Route, Trouble
from ...components.places import Goal
from ...components.tilemap import NOWHERE
from ...ecs import Entity, World, on_add


def redirect(world: World, entity: Entity, goal: Goal) -> None:
    """Move the goal of a walk that goes on, so that it keeps its right of way and its count of stalled ticks."""
    _redirect(world.get(entity, Destination), world.get(entity, Route), goal)


def _redirect(destination: Destination, route: Route, goal: Goal) -> None:
    if goal != destination.goal:
        destination.goal = goal
        destination.legs, destination.leg_start, destination.exploring = [], None, False
        route.spot, route.has_legs, route.stale, route.skirting = goal.only_tile or NOWHERE, False, True, 0


def _start_afresh(world: World, entity: Entity, goal: Goal, *, walking: bool) -> None:
    destination, route = world.get(entity, Destination), world.get(entity, Route)
    _redirect(destination, route, goal)
    if walking or destination.avoided:
        destination.avoided, route.stale = [], True
    route.walking, route.adrift, route.backs_off, route.trouble = walking, False, False, Trouble.NONE
    route.remaining, route.best, route.surveyed = FAR, FAR, NOWHERE
    route.setback = route.stalled = route.waited = route.crowded_out = route.held_up = route.skirting = 0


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
    _start_afresh(world, entity, Goal((tile,)), walking=False)


def give_up_spot(world: World, entity: Entity) -> None:
    """It makes no claim to its new tile either, or a crowd with too few spots would jostle for ever."""
    stay_here(world, entity)
    world.get(entity, Route).adrift = True


@on_add(Position)
def take_up_spot(world: World, entity: Entity) -> None:
    """An ent that is put somewhere belongs there, unless it is on its way to somewhere else."""
    if (route := world.try_get(entity, Route)) and not route.walking:
        stay_here(world, entity)
    elif route:
        route.stale = True
