"""Runs one task: its stack of behaviours, and the waits that they ask for."""

from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar

from ...components.minds import NEVER, ORDERS, Attention, Drive, Frame, Mind, Orders, Sleepers, Task, Tasks, Wait
from ...components.motion import Act, Destination, Intent, Mover, Route
from ...components.senses import Sight
from ...ecs import Entity, World
from ...ecs.state.freezing import clone
from ..navigation.goals import set_out, stay_here
from ..reservations import release
from . import headway
from .actor import Actor
from .behaviours import BuiltIn, Outcome, has_stopped_hook, name_of

T = TypeVar("T")
MOST_METHODS_A_TICK = 10_000


class BehaviourError(RuntimeError):
    """A behaviour, condition or score raised an exception, which is this one's cause."""


def guarded(me: Actor, owner: object, method: Callable[[Actor], T]) -> T:
    try:
        return method(me)
    except BehaviourError:
        raise
    except Exception as error:
        what = f"{name_of(owner)} ({type(owner).__name__}) of {me.name} failed at tick {me.world.tick}"
        raise BehaviourError(f"{what}: {type(error).__name__}: {error}") from error


def advance(me: Actor, tasks: Tasks, name: str) -> None:
    """Run a task's methods until it waits or ends."""
    task = tasks.all[name]
    for _ in range(MOST_METHODS_A_TICK):
        if not unwind(me, tasks, name):
            return
        frame = me.frame = task.frames[-1]
        task.failure = None
        method = getattr(frame.behaviour, (frame.otherwise if me.failure else frame.then) or "")
        outcome = guarded(me, frame.behaviour, method)
        if not isinstance(outcome, Outcome):
            raise _no_outcome(me, method, outcome)
        if not me.world.exists(me.entity) or tasks.all.get(name) is not task:
            return
        frame.then, frame.otherwise, task.failure = outcome.then, outcome.otherwise, outcome.failure
        if outcome.lacking or outcome.failure != me.failure:
            task.lacking = outcome.lacking
        if outcome.callee:
            task.frames.append(Frame(outcome.callee))
        elif outcome.wait and not _is_over(me, outcome.wait):
            task.wait, task.reason = outcome.wait, outcome.wait.reason
            engage(me, outcome.wait)
            return
    raise BehaviourError(
        f"{name_of(task.frames[-1].behaviour)} of {me.name} goes round without ever waiting, at tick {me.world.tick}"
    )


def _no_outcome(me: Actor, method: Any, given: object) -> BehaviourError:
    code = method.__code__
    return BehaviourError(
        f"{code.co_filename}:{code.co_firstlineno}: {method.__qualname__} of {me.name}, at tick {me.world.tick}, "
        f"must return me.done(), me.call(...), me.wait(...) or the like, not {given!r}"
    )


def _is_over(me: Actor, wait: Wait) -> bool:
    return wait.until_tick < me.world.tick or (wait.goal is not None and me.is_at(wait.goal))


def unwind(me: Actor, tasks: Tasks, name: str) -> bool:
    """Drop the behaviours that have ended, which takes no time. False if that ends the task."""
    task = tasks.all[name]
    while task.frames:
        frame = me.frame = task.frames[-1]
        me.failure = task.failure
        if guarded(me, frame.behaviour, frame.behaviour.achieved):
            task.failure = None
        elif frame.otherwise if task.failure else frame.then:
            return True
        if isinstance(frame.behaviour, BuiltIn):
            frame.behaviour.ended(me, task.failure)
        release(me.world, task.frames.pop())
        headway.note_arrival(task)
    drop_task(me.world, me.entity, name)
    _report_end(me, name, task)
    return False


def gives_up_untried(me: Actor, name: str, drive: Drive) -> bool:
    """Have a behaviour fail without starting, if its first step knows that it would."""
    first = drive.do[0] if drive.do else None
    if not (isinstance(first, BuiltIn) and (outcome := guarded(me, first, first.foreseen_failure))):
        return False
    _report_end(me, name, Task([], failure=outcome.failure, lacking=outcome.lacking))
    return True


def _report_end(me: Actor, name: str, task: Task) -> None:
    world, failure = me.world, task.failure
    details = {"reason": failure, **({"what": task.lacking} if task.lacking else {})} if failure else {}
    if name == ORDERS:
        orders = me.get(Orders)
        orders.status, orders.reason, orders.ended_at = "failed" if failure else "done", failure, world.tick
        orders.steps.clear()
        me.emit(orders.status, **details)
    elif (mind := world.try_get(me.entity, Mind)) and (drive := mind.behaviours.get(name)):
        rest_after(drive, world.tick, failed=failure is not None)
        me.emit("gave_up" if failure else "ended", behaviour=name, **details)


def rest_after(drive: Drive, tick: int, *, failed: bool) -> None:
    drive.ready_at = tick + 1 + max(drive.rest, drive.retry if failed else 0) if drive.repeat else NEVER


def engage(me: Actor, wait: Wait) -> None:
    """Set the ent to what a wait is for."""
    world, entity = me.world, me.entity
    if wait.goal is not None:
        if not (me.get(Route).walking and me.get(Destination).goal == wait.goal):
            set_out(world, entity, wait.goal)
    elif wait.stands_on:  # it is this ent's spot now, so that an idle one does not fight it for the tile
        stay_here(world, entity)
    else:
        halt(world, entity)
    if wait.action != Act.NONE:
        intent = me.get(Intent)
        intent.action, intent.tile, intent.thing, intent.receiver = wait.action, wait.tile, wait.thing, wait.receiver
        intent.purpose = wait.purpose
    if wait.component is not None:
        world.add(entity, clone(wait.component))
    if (wait.on_sight or "saw" in wait.events) and not world.has(entity, Sight):
        world.add(entity, Sight())
    if wait.events or wait.fails_on:
        world.resource(Sleepers).kinds_awaited.update(wait.events, wait.fails_on)
    for kind in wait.events if wait.from_anyone else ():
        sleepers = world.resource(Sleepers).by_kind.setdefault(kind, [])
        sleepers += [] if entity in sleepers else [entity]


def halt(world: World, entity: Entity) -> None:
    if world.has(entity, Mover) and world.get(entity, Route).walking:
        stay_here(world, entity)


def _disengage(world: World, entity: Entity, task: Task) -> None:
    if task.wait and task.wait.component is not None:
        world.discard(entity, type(task.wait.component))
        halt(world, entity)


def end_wait(world: World, entity: Entity, name: str, failure: str | None = None) -> None:
    """A task's wait is over. What is thereby done is done in this tick, and the rest runs with the next brain."""
    tasks = world.get(entity, Tasks)
    task = tasks.all[name]
    if name == tasks.current:
        _disengage(world, entity, task)
    task.wait, task.failure = None, failure
    if not task.interrupted:
        unwind(Actor(world, entity), tasks, name)
    if world.exists(entity):
        wake(world, entity)


def wake(world: World, entity: Entity) -> None:
    """Have the brain look at an ent when it next runs."""
    tasks, attention = world.get(entity, Tasks), world.get(entity, Attention)
    attention.busy = is_busy(world, entity, tasks)
    if tasks.all or world.has(entity, Mind):
        attention.wake_at = 0
    else:
        attention.wake_at = attention.timer = NEVER


def is_busy(world: World, entity: Entity, tasks: Tasks) -> bool:
    """An ent that was given orders is finished with them, even if it has interrupts left that might fire."""
    if tasks.all:
        return True
    mind, orders = world.try_get(entity, Mind), world.try_get(entity, Orders)
    had_orders = orders is not None and orders.ended_at is not None
    drives = filter(None, mind.behaviours.values()) if mind else ()
    return any(drive.ready_at < NEVER and not (drive.conditions and had_orders) for drive in drives)


def drop_task(world: World, entity: Entity, name: str) -> None:
    tasks = world.get(entity, Tasks)
    if task := tasks.all.pop(name, None):
        if tasks.current == name:
            tasks.current = None
            _disengage(world, entity, task)
            halt(world, entity)
        if not task.interrupted:
            _stop(Actor(world, entity), task, "removed" if world.is_leaving(entity) else "cancelled")


def cut_short(world: World, entity: Entity, name: str, depth: int, failure: str) -> None:
    """Stop the behaviour at this depth of a task with all that it has called. It goes on as after their failure."""
    task = world.get(entity, Tasks).all[name]
    called, task.frames[depth + 1 :], task.headway = Task(task.frames[depth + 1 :]), [], None
    if world.get(entity, Tasks).current == name:
        halt(world, entity)
    called.frames.insert(0, task.frames[depth])
    _stop(Actor(world, entity), called, "cancelled")
    if world.exists(entity) and world.get(entity, Tasks).all.get(name) is task:
        end_wait(world, entity, name, failure)


def _stop(me: Actor, task: Task, why: str) -> None:
    """Tell its behaviours, the innermost first. Their reservations are gone by then, and they can make no more."""
    me.frame = None
    for frame in task.frames:
        release(me.world, frame)
    for behaviour in [frame.behaviour for frame in reversed(task.frames)]:
        if has_stopped_hook(behaviour) and me.world.exists(me.entity):
            guarded(me, behaviour, partial(_call_stopped, behaviour, why))


def _call_stopped(behaviour: Any, why: str, me: Actor) -> None:
    behaviour.stopped(me, why)


def abandon(world: World, task: Task) -> None:
    """Have the errand that is getting nowhere fail. For any other behaviour it is only its walk that does."""
    if (depth := headway.errand_depth(task)) is not None:
        while len(task.frames) > depth + 1:
            release(world, task.frames.pop())
        task.frames[-1].then = task.frames[-1].otherwise = None
    task.headway = None


def _starts_over(task: Task) -> int | None:
    """How many frames stay, if a behaviour on the stack starts over after an interrupt."""
    return next((depth + 1 for depth, frame in enumerate(task.frames) if frame.behaviour.starts_over), None)


def interrupt(me: Actor, task: Task) -> None:
    if task.wait and task.wait.asleep:
        return
    headway.check(me.world, me.entity, task)
    _disengage(me.world, me.entity, task)
    halt(me.world, me.entity)
    task.interrupted = True
    _stop(me, task, "interrupted")


def resume(me: Actor, task: Task) -> None:
    if task.interrupted:
        task.interrupted = False
        if headway.is_futile(me.world, me.entity, task):
            abandon(me.world, task)
            task.wait, task.failure = None, headway.NO_PROGRESS
        elif depth := _starts_over(task):
            del task.frames[depth:]
            task.frames[-1].then, task.wait, task.failure = "start", None, None
        elif task.wait and _is_over(me, task.wait):
            task.wait = None
        elif task.wait:
            engage(me, task.wait)
