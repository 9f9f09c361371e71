"""Notices a step that goes round in circles. A stall is found by `movement`; this is for loops of any other kind.

A check that finds an ent no nearer to its step's goal than the one before is a relapse. The count starts again when
the ent is nearer than ever or has learnt more of the map, so a detour of any length is no loop.
"""

from ...components.minds import Headway, Task
from ...components.motion import FAR, Destination, Mover, Route
from ...components.senses import Memory
from ...components.tilemap import TileMap
from ...components.units import Pedestrian
from ...ecs import Entity, World
from ..navigation.queries import believed_cost
from .behaviours import Errand

NO_PROGRESS = "no_progress"
CHECK_EVERY = 50
MOST_RELAPSES = 8
TICKS_FOR_EACH_ENT = 5
"""Every other ent may go first in a queue."""
PEDESTRIANS_SLOWER_IN_A_QUEUE = 10


def errand_depth(task: Task) -> int | None:
    """Where on the stack the outermost errand is."""
    return next((depth for depth, frame in enumerate(task.frames) if isinstance(frame.behaviour, Errand)), None)


def note_arrival(task: Task) -> None:
    """A walk or a step has ended. That is headway, unless it was only a part of an errand."""
    if task.headway and errand_depth(task) is None:
        task.headway = None


def check(world: World, entity: Entity, task: Task) -> None:
    """Of the task that is running."""
    depth, route = errand_depth(task), world.get(entity, Route)
    is_walking = route.walking and task.wait is not None
    if not (is_walking if depth is None else task.frames[depth].behaviour.has_an_end):
        return
    goal = world.get(entity, Destination).goal if depth is None else None
    if task.headway is None or task.headway.goal != goal:
        task.headway = Headway(goal)
    elif world.tick - task.headway.checked_at < CHECK_EVERY // 2:
        return
    headway, memory = task.headway, world.try_get(entity, Memory)
    distance = route.remaining if is_walking else FAR
    if is_walking and route.has_legs:
        ticks = believed_cost(world, entity, world.get(entity, Destination).goal)
        distance = min(round(ticks * world.resource(TileMap).unit), FAR)
    known = len(memory.tiles) - len(memory.unknown_rooms) if memory else 0
    if distance < headway.closest or known > headway.known:
        headway.closest, headway.known, headway.relapses = min(distance, headway.closest), max(known, headway.known), 0
    elif distance >= headway.distance:
        headway.relapses += 1
    headway.distance, headway.checked_at = distance, world.tick


def is_futile(world: World, entity: Entity, task: Task) -> bool:
    mover = world.get(entity, Mover)
    slowness = PEDESTRIANS_SLOWER_IN_A_QUEUE / mover.speed if world.has(entity, Pedestrian) else 1
    grace = mover.patience + TICKS_FOR_EACH_ENT * slowness * world.count(Mover)
    return task.headway is not None and task.headway.relapses > MOST_RELAPSES + grace / CHECK_EVERY
