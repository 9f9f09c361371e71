"""How other systems give an ent a task, or take one from it."""

from ...components.minds import Frame, Task, Tasks
from ...ecs import Entity, World, on_remove
from .behaviours import Behaviour
from .running import drop_task, wake


def has_task(world: World, entity: Entity, name: str) -> bool:
    tasks = world.try_get(entity, Tasks)
    return tasks is not None and name in tasks.all


def start_task(world: World, entity: Entity, name: str, behaviour: Behaviour, priority: float) -> None:
    """It runs whenever the ent has nothing of a higher priority."""
    if not world.has(entity, Tasks):
        world.add(entity, Tasks())
    world.get(entity, Tasks).all[name] = Task([Frame(behaviour)], priority)
    wake(world, entity)


def cancel_task(world: World, entity: Entity, name: str) -> None:
    if has_task(world, entity, name):
        drop_task(world, entity, name)
        wake(world, entity)


@on_remove(Tasks)
def drop_all_tasks(world: World, entity: Entity) -> None:
    for name in list(tasks.all) if (tasks := world.try_get(entity, Tasks)) else ():
        drop_task(world, entity, name)
