"""Ends the waits that this tick has fulfilled or exhausted, and clears the intents."""

import numpy as np

from ...components.minds import Attention, Tasks
from ...components.motion import Act, Destination, Intent, Mover, Position, Route, Trouble
from ...components.tilemap import NOWHERE, TileMap
from ...ecs import Entity, Phase, World, keeps_running, kernel, system
from ...ecs.fields import NO_ENTITY, Array
from ..movement.bodies import Bodies, bodies_of, body, is_mid_step
from ..navigation.goals import give_up_spot, keep_to_goal
from ..navigation.queries import locked_door_in_the_way
from ..reporting.event_text import wording
from ..terrain.actions import door_name
from ..terrain.regions import has_reached
from .running import end_wait

LOCKED_OUT = wording("locked_out", "{who} knows no way but through {what}, and has no key for it")
_ARRIVED, _OUT_OF_PATIENCE = 1, 2


@system(Phase.SETTLE, needs=(Mover,))
def progress(world: World) -> None:
    """End the steps that this tick has achieved or exhausted."""
    bodies = bodies_of(world)
    endings = np.zeros(bodies.rows.shape[1], np.uint8)
    _review_walks(bodies, endings)
    ended = endings.nonzero()[0]
    for entity, ending in zip(bodies.positions["entity"][bodies.rows[0][ended]].tolist(), endings[ended].tolist()):
        if world.exists(entity):
            _end_walk(world, entity, arrived=ending == _ARRIVED)
    attention = world.table(Attention)
    for entity in attention["entity"][attention["acting"] | (attention["timer"] <= world.tick)].tolist():
        if world.exists(entity):
            _end_acts_and_timers(world, entity)
    _clear(world.table(Intent))


@kernel(allocates=False)
def _review_walks(bodies: Bodies, endings: Array) -> None:
    for index in range(len(endings)):
        _, mover, _, route = body(bodies, index)
        route.waited = 0 if route.trouble == Trouble.NONE else route.waited + 1
        if route.walking and route.remaining == 0 and not is_mid_step(mover):
            endings[index] = _ARRIVED
        elif route.waited >= max(mover.patience, 1):
            endings[index] = _OUT_OF_PATIENCE


@kernel(allocates=False)
def _clear(intents: Array) -> None:
    for intent in intents:
        intent.action, intent.tile, intent.thing, intent.receiver = Act.NONE, NOWHERE, NO_ENTITY, NO_ENTITY
        intent.firm = intent.routed = intent.succeeded = False


def _end_walk(world: World, entity: Entity, *, arrived: bool) -> None:
    route, tasks = world.get(entity, Route), world.try_get(entity, Tasks)
    name = tasks.current if tasks and route.walking else None
    wait = tasks.all[name].wait if tasks and name else None
    if arrived:
        goal, tile = world.get(entity, Destination).goal, world.get(entity, Position).tile
        # It may only have reached the end of a leg; and a walk that a system steers ends by an event.
        if not has_reached(world.resource(TileMap), tile, goal) or (wait and wait.component is not None):
            return
        keep_to_goal(world, entity)
    failure = None if arrived else route.trouble.name.lower()
    if failure == "no_route" and name and (door := locked_door_in_the_way(world, entity)):
        world.emit("locked_out", entity, what=door_name(world, door))
    if not arrived:
        give_up_spot(world, entity)
    if name and wait:
        end_wait(world, entity, name, failure)


def _end_acts_and_timers(world: World, entity: Entity) -> None:
    world.get(entity, Attention).acting = False
    for name, task in list(world.get(entity, Tasks).all.items()):
        if task.wait and not task.interrupted:
            if task.wait.action != Act.NONE:
                intent = world.get(entity, Intent)
                worked = intent.action == task.wait.action and intent.succeeded
                end_wait(world, entity, name, None if worked else "blocked")
            elif task.wait.until_tick <= world.tick:
                end_wait(world, entity, name)


@keeps_running
def someone_is_off_their_spot(world: World) -> bool:
    positions, routes = world.rows(Position, Route)
    route = world.table(Route)
    away = (route["remaining"][routes] > 0) & (route["spot"][routes] != world.table(Position)["tile"][positions])
    return bool(away.any())
