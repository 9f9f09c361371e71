"""How other systems give an ent a task, or take one from it."""

from collections.abc import Callable

from ...components.minds import Frame, Task, Tasks
from ...ecs import Entity, World, on_remove
from .actor import Actor
from .behaviours import Behaviour, Errand
from .running import cut_short, drop_task, wake


def has_task(world: World, entity: Entity, name: str) -> bool:
    tasks = world.try_get(entity, Tasks)
    return tasks is not None and name in tasks.all


def hands_needed(world: World, entity: Entity) -> int:
    """Free hands that the ent's running step is about to use."""
    tasks, me = world.get(entity, Tasks), Actor(world, entity)
    behaviours = [frame.behaviour for frame in tasks.all[tasks.current].frames] if tasks.current else []
    return max((each.hands_needed(me) for each in behaviours if isinstance(each, Errand)), default=0)


def start_task(world: World, entity: Entity, name: str, behaviour: Behaviour, priority: float) -> None:
    """It runs whenever the ent has nothing of a higher priority."""
    if not world.has(entity, Tasks):
        world.add(entity, Tasks())
    world.get(entity, Tasks).all[name] = Task([Frame(behaviour)], priority)
    wake(world, entity)


def cancel_task(world: World, entity: Entity, name: str) -> None:
    if has_task(world, entity, name):
        drop_task(world, entity, name)
        if world.exists(entity):
            wake(world, entity)


def call_off(world: World, entity: Entity, is_the_one: Callable[[Behaviour], bool], reason: str) -> None:
    """Cancel the steps that one of the ent's behaviours has called. It goes on as if they had failed."""
    for name, task in list(world.get(entity, Tasks).all.items()):
        if depths := [depth for depth, frame in enumerate(task.frames) if is_the_one(frame.behaviour)]:
            cut_short(world, entity, name, depths[0], reason)
            return


@on_remove(Tasks)
def drop_all_tasks(world: World, entity: Entity) -> None:
    for name in list(tasks.all) if (tasks := world.try_get(entity, Tasks)) else ():
        drop_task(world, entity, name)
