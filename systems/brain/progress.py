"""Ends the waits that this tick has fulfilled or exhausted, and clears the intents."""

import numpy as np

from ...components.minds import Attention, Tasks
from ...components.motion import FAR, Act, Destination, Intent, Mover, Position, Purpose, Route, Trouble
from ...components.steering import Steered
from ...components.tilemap import NOWHERE, TileMap
from ...ecs import Entity, Phase, World, keeps_running, kernel, system
from ...ecs.fields import NO_ENTITY, Array
from ..contents import has_room
from ..movement.bodies import Bodies, bodies_of, body, is_mid_step
from ..navigation.detours import has_a_route_but_for_detours
from ..navigation.goals import give_up_spot, keep_to_goal, lose_spot
from ..navigation.queries import locked_door_in_the_way
from ..perception.facing import look_further_round
from ..reporting.event_text import wording
from ..terrain.doors import door_name
from ..terrain.regions import has_reached
from . import headway
from .running import abandon, end_wait

LOCKED_OUT = wording("locked_out", "{who} knows no way but through {what}, and has no key for it")
JAMMED = wording("jammed", "{who} cannot get past the others: {why}")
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
    is_over = attention["acting"] | (attention["timer"] <= world.tick)
    if attention["stands_on"].any():
        rows, position_rows = world.rows(Attention, Position)
        stands_on = attention["stands_on"][rows]
        is_over[rows] |= (stands_on != NOWHERE) & (stands_on != world.table(Position)["tile"][position_rows])
    for entity in attention["entity"][is_over].tolist():
        if world.exists(entity):
            _end_acts_and_timers(world, entity)
    _check_headway(world)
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
        intent.purpose = Purpose.OWN
        intent.firm = intent.routed = intent.succeeded = False


def _end_walk(world: World, entity: Entity, *, arrived: bool) -> None:
    route, tasks = world.get(entity, Route), world.try_get(entity, Tasks)
    name = tasks.current if tasks and route.walking else None
    wait = tasks.all[name].wait if tasks and name else None
    if arrived:
        goal, tile = world.get(entity, Destination).goal, world.get(entity, Position).tile
        # It may only have reached the end of a leg; and a walk that a system steers ends by an event.
        if wait and wait.component is not None:
            return
        if not has_reached(world.resource(TileMap), tile, goal):
            if goal.reach and not route.has_legs:  # something that it has not seen cuts off the corner
                look_further_round(world, entity)
            return
        keep_to_goal(world, entity)
    failure = None if arrived else _why_not(world, entity)
    if failure == "no_route" and name and (door := locked_door_in_the_way(world, entity)):
        world.emit("locked_out", entity, what=door_name(world, door))
    if failure == "blocked" and (why := world.get(entity, Destination).why_blocked):
        world.emit("jammed", entity, why=why)
    if not arrived:
        (give_up_spot if route.walking else lose_spot)(world, entity)
    if tasks and name and wait:
        headway.note_arrival(tasks.all[name])
        end_wait(world, entity, name, failure)


def _why_not(world: World, entity: Entity) -> str:
    trouble = world.get(entity, Route).trouble
    if trouble == Trouble.NO_ROUTE and has_a_route_but_for_detours(world, entity):
        cluttered = world.resource(TileMap).tiles["clutter"][world.get(entity, Destination).avoided].any()
        return "hands_full" if cluttered and not has_room(world, entity) else "blocked"
    return trouble.name.lower()


def _end_acts_and_timers(world: World, entity: Entity) -> None:
    attention, position = world.get(entity, Attention), world.try_get(entity, Position)
    attention.acting, attention.stands_on = False, NOWHERE
    for name, task in list(world.get(entity, Tasks).all.items()):
        if not task.wait or task.interrupted:
            continue
        if task.wait.action == Act.NONE:
            was_moved = position is not None and task.wait.stands_on not in (NOWHERE, position.tile)
            if was_moved or task.wait.until_tick <= world.tick:
                end_wait(world, entity, name)
            else:
                attention.stands_on = max(attention.stands_on, task.wait.stands_on)
        elif (
            (intent := world.get(entity, Intent)).action == Act.WAIT and position and position.tile == position.previous
        ):
            attention.wake_at = 0  # it could not act at all, and tries again
        else:
            end_wait(world, entity, name, None if intent.action == task.wait.action and intent.succeeded else "blocked")


def _check_headway(world: World) -> None:
    """A few ents take their turn in each tick, and a walker that is nearer than at its last costs no Python."""
    rows, route_rows = world.rows(Attention, Route)[:, world.tick % headway.CHECK_EVERY :: headway.CHECK_EVERY]
    if not len(rows):
        return
    attention, routes = world.table(Attention), world.table(Route)
    remaining = np.where(routes["walking"][route_rows], routes["remaining"][route_rows], FAR)
    is_no_nearer = attention["busy"][rows] & (remaining >= attention["remaining"][rows])
    attention["remaining"][rows] = remaining
    if world.has_any(Steered):  # they have no errand of their own
        is_unsteered = np.ones(len(attention), np.bool_)
        is_unsteered[world.rows(Attention, Steered)[0]] = False
        is_no_nearer &= is_unsteered[rows]
    for entity in attention["entity"][rows[is_no_nearer]].tolist():
        tasks = world.try_get(entity, Tasks)
        if not (tasks and tasks.current and world.has(entity, Position)):
            continue
        if world.get(entity, Mover).debt >= headway.CHECK_EVERY:  # one check is enough for a long step
            continue
        task = tasks.all[tasks.current]
        if task.wait and task.wait.is_bound_to_end:
            continue
        headway.check(world, entity, task)
        if headway.is_futile(world, entity, task):
            abandon(world, task)
            give_up_spot(world, entity)
            end_wait(world, entity, tasks.current, headway.NO_PROGRESS)


@keeps_running
def someone_is_off_their_spot(world: World) -> bool:
    positions, routes = world.rows(Position, Route)
    route = world.table(Route)
    away = (route["remaining"][routes] > 0) & (route["spot"][routes] != world.table(Position)["tile"][positions])
    return bool(away.any())
