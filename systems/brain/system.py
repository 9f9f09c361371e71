"""The brain: each ent that needs it chooses the task with the highest priority, and runs it."""

import numpy as np

from ...components.abilities import Unloading
from ...components.minds import CUES, NEVER, Attention, Changing, Drive, Frame, Mind, Orders, Sleepers, Task, Tasks
from ...components.motion import Act, Position, Route
from ...components.senses import Sight
from ...components.things import Held
from ...components.tilemap import NOWHERE
from ...ecs import Entity, Event, Phase, World, keeps_running, on_add, on_event, on_remove, system
from ...ecs.fields import NO_ENTITY
from ...ecs.state.freezing import clone
from ..reporting.event_text import wording
from .actor import Actor
from .running import (
    advance,
    drop_task,
    end_wait,
    engage,
    gives_up_untried,
    guarded,
    interrupt,
    is_busy,
    rest_after,
    resume,
    wake,
)
from .sequence import Do

DONE = wording("done", "{who} is done")
FAILED = wording("failed", "{who} fails: {reason}")
BEGAN = wording("began", "{who} turns to: {behaviour}")
REPEATED = wording("repeated", "{who} starts again on: {behaviour}", told=False)
RESUMED = wording("resumed", "{who} goes back to: {behaviour}")
ENDED = wording("ended", "{who} is through with: {behaviour}", told=False)
GAVE_UP = wording("gave_up", "{who} gives up {behaviour}: {reason}")
STOPPED = wording("stopped", "{who} stops: {behaviour}")

INTERRUPT_PRIORITY = 50.0
STANDING_PRIORITY = 0.0
_NOT_UNLOADING = Unloading(NOWHERE, 0)
# It has just decided on the first three itself, and its conditions say whether they depend on the last two.
_NO_NEWS_TO_A_MIND = frozenset(("began", "repeated", "resumed", "entered", "saw"))


@system(Phase.DECIDE, needs=(Attention,))
def brain(world: World) -> None:
    """Run the behaviour with the highest priority, for each ent that needs it."""
    attention = world.table(Attention)
    roused = attention["news"].copy()
    if world.has_any(Sight):
        attention_rows, sight_rows = world.rows(Attention, Sight)
        sights = world.table(Sight)
        changed = sights["changed"] | sights["company_changed"]
        roused[attention_rows] |= attention["watching"][attention_rows] & changed[sight_rows]
    for entity in attention["entity"][roused].tolist():
        _rouse(world, entity)
    attention = world.table(Attention)
    for entity in attention["entity"][attention["wake_at"] <= world.tick].tolist():
        if world.has(entity, Position):
            think(Actor(world, entity))
    attention = world.table(Attention)
    for entity in attention["entity"][attention["news"]].tolist():  # so that no tick is lost between turns
        if world.has(entity, Position) and not world.get(entity, Route).walking:
            _rouse(world, entity, by_sight=False)
            think(Actor(world, entity))


def _rouse(world: World, entity: Entity, *, by_sight: bool = True) -> None:
    """What the ent sees has changed, or what it has reserved."""
    if not (tasks := world.try_get(entity, Tasks)):
        return
    attention, sight = world.get(entity, Attention), world.try_get(entity, Sight)
    had_news, saw = attention.news, by_sight and sight is not None and (sight.changed or sight.company_changed)
    # While it swaps what it holds for what is in its way, its step would take the thing for lost.
    is_swapping = attention.news = (world.try_get(entity, Unloading) or _NOT_UNLOADING).set_aside != NO_ENTITY
    for name, task in list(tasks.all.items()):
        wait = None if task.interrupted or (is_swapping and name == tasks.current) else task.wait
        if wait and ((wait.on_sight and saw) or (wait.on_news and had_news)):
            end_wait(world, entity, name)
    if world.exists(entity):
        wake(world, entity)


def think(me: Actor) -> None:
    world, tasks = me.world, me.get(Tasks)
    _stop_what_has_lapsed(me, tasks)
    while world.exists(me.entity) and (name := _choose(me, tasks)) is not None:
        if name != tasks.current and not _switch(me, tasks, name):
            continue
        if (wait := tasks.all[name].wait) is None:
            advance(me, tasks, name)
        elif wait.action != Act.NONE:  # its last step held it
            engage(me, wait)
        if name in tasks.all and not _is_asleep(tasks.all[name]):
            break
    if world.exists(me.entity):
        _schedule(me, tasks)


def _stop_what_has_lapsed(me: Actor, tasks: Tasks) -> None:
    me.frame = None
    for name, drive in _drives(me).items():
        if drive.while_ and name in tasks.all and not guarded(me, drive.while_, drive.while_.holds):
            rest_after(drive, me.world.tick, failed=False)
            me.emit("stopped", behaviour=name)
            drop_task(me.world, me.entity, name)


def _is_asleep(task: Task) -> bool:
    return task.wait is not None and task.wait.asleep


def _drives(me: Actor) -> dict[str, Drive]:
    mind = me.world.try_get(me.entity, Mind)
    return {name: drive for name, drive in mind.behaviours.items() if drive} if mind else {}


def _priority(me: Actor, drive: Drive) -> float:
    fixed = _fixed_priority(drive)
    return guarded(me, drive.priority, drive.priority.value) if fixed is None and drive.priority else fixed or 0.0


def _choose(me: Actor, tasks: Tasks) -> str | None:
    """Among equals the running task wins, then one that was interrupted, then the first listed."""
    me.frame, drives = None, _drives(me)
    best, best_rank = None, (-np.inf, False)
    for name, task in tasks.all.items():
        if not _is_asleep(task):
            own = _priority(me, drives[name]) if name in drives else task.priority
            if (rank := (me.get(Orders).priority if own is None else own, name == tasks.current)) > best_rank:
                best, best_rank = name, rank
    for name, drive in drives.items():
        if name not in tasks.all and drive.ready_at <= me.world.tick:
            rank = _priority(me, drive), False
            if rank > best_rank and _can_start(me, drive):
                best, best_rank = name, rank
    return best


def _can_start(me: Actor, drive: Drive) -> bool:
    return all(guarded(me, each, each.holds) for each in drive.conditions)


def _switch(me: Actor, tasks: Tasks, name: str) -> bool:
    """False if the task is sure to fail at once, or a `stopped` hook has taken the ent or the task away."""
    if tasks.current is not None:
        if name not in tasks.all and gives_up_untried(me, name, _drives(me)[name]):
            return False
        interrupt(me, tasks.all[tasks.current])
        tasks.current = None
        if not me.world.exists(me.entity) or (name not in tasks.all and name not in _drives(me)):
            return False
    tasks.current = name
    if name not in tasks.all:
        tasks.all[name] = Task([Frame(Do(clone(_drives(me)[name].do)))], STANDING_PRIORITY)
        me.emit("repeated" if name == tasks.previous else "began", behaviour=name)
    elif tasks.all[name].interrupted:
        resume(me, tasks.all[name])
        me.emit("resumed", behaviour=name)
    tasks.previous = name
    return True


def _schedule(me: Actor, tasks: Tasks) -> None:
    """Work out when the ent next needs the brain."""
    held, tick, drives = me.world.held_by(me.entity), me.world.tick, _drives(me)
    wake_at, timer, stands_on, acting, watching, awaits_a_sighting = NEVER, NEVER, NOWHERE, False, False, False
    for task in tasks.all.values():
        if (wait := task.wait) and not task.interrupted:
            timer, stands_on = min(timer, wait.until_tick), max(stands_on, wait.stands_on)
            acting, watching = acting or wait.action != Act.NONE, watching or wait.on_sight
            awaits_a_sighting = awaits_a_sighting or "saw" in wait.events
    is_awake = tasks.current in drives and not _is_asleep(tasks.all[tasks.current])
    to_beat, cues = _fixed_priority(drives[tasks.current or ""]) if is_awake else None, 0
    for name, drive in drives.items():
        if drive.ready_at > tick and name not in tasks.all:
            wake_at = min(wake_at, drive.ready_at)
            continue
        if name not in tasks.all and _must_wait_its_turn(drive, to_beat):
            continue
        for rule in _rules_that_matter(me, drive, running=name in tasks.all):
            wake_at = min(wake_at, tick + guarded(me, rule, rule.steady_for))
            watching |= rule.depends_on_sight()
            for kind in rule.depends_on_events():
                cues |= CUES.get(kind, 0)
    attention = held[Attention]
    attention.cues, attention.wake_at, attention.timer = cues, wake_at, timer
    attention.acting, attention.watching, attention.stands_on = acting, watching, stands_on
    attention.busy = is_busy(me.world, me.entity, tasks)
    if sight := held.get(Sight):
        sight.alert = watching or awaits_a_sighting


def _fixed_priority(drive: Drive) -> float | None:
    if drive.priority is None:
        return INTERRUPT_PRIORITY if drive.when or drive.while_ else STANDING_PRIORITY
    return drive.priority.fixed_value()


def _must_wait_its_turn(drive: Drive, to_beat: float | None) -> bool:
    """Whether nothing about it matters until the running behaviour ends. One that watches keeps the ent alert."""
    own = None if to_beat is None else _fixed_priority(drive)
    if own is None or to_beat is None or own > to_beat:
        return False
    return not any(each.depends_on_sight() for each in drive.conditions)


def _rules_that_matter(me: Actor, drive: Drive, *, running: bool) -> list[Changing]:
    """A priority is of no interest while the behaviour cannot start."""
    if running or not drive.conditions:
        return [each for each in (drive.priority, drive.while_) if each]
    changing = drive.priority and (drive.priority.depends_on_sight() or drive.priority.steady_for(me) < NEVER)
    return [*drive.conditions, *([drive.priority] if drive.priority and changing and _can_start(me, drive) else [])]


def priorities(world: World, entity: Entity) -> dict[str, float]:
    """The priority that each of an ent's tasks and behaviours has now. Asking changes nothing."""
    me, tasks = Actor(world, entity), world.get(entity, Tasks).all
    found = {name: me.get(Orders).priority if task.priority is None else task.priority for name, task in tasks.items()}
    with world.sparing_the_dice():
        return found | {name: _priority(me, drive) for name, drive in _drives(me).items()}


@on_event()
def wake_for_event(world: World, event: Event) -> None:
    sleepers = world.resource(Sleepers)
    if event.kind in _NO_NEWS_TO_A_MIND and event.kind not in sleepers.kinds_awaited:
        return
    subject = world.try_named(event.who) if event.who else None
    if event.kind in CUES and event.kind not in sleepers.kinds_awaited and not _heeds(world, subject, event.kind):
        return
    listening = sleepers.by_kind.pop(event.kind, ())
    for entity in dict.fromkeys([subject, *listening]) if listening else (subject,):
        if entity is not None and (tasks := world.try_get(entity, Tasks)):
            for name, task in list(tasks.all.items()):
                wait = task.wait
                if wait and event.kind in wait.events and (wait.from_anyone or entity == subject):
                    end_wait(world, entity, name)
                elif wait and event.kind in wait.fails_on and entity == subject:
                    end_wait(world, entity, name, event.kind)
            is_news = _heeds(world, entity, event.kind) if event.kind in CUES else event.kind not in _NO_NEWS_TO_A_MIND
            if entity == subject and is_news and world.has(entity, Mind):
                world.get(entity, Attention).wake_at = 0


def _heeds(world: World, entity: Entity | None, cue: str) -> bool:
    attention = world.try_get(entity or NO_ENTITY, Attention)
    return attention is not None and bool(attention.cues & CUES[cue])


@on_add(Mind)
def wake_new_mind(world: World, entity: Entity) -> None:
    me = Actor(world, entity)
    for drive in _drives(me).values():
        for rule in filter(None, (*drive.conditions, drive.priority)):
            rule.check_fit(me)
    wake(world, entity)


@on_add(Held)
def think_with_more_in_hand(world: World, thing: Entity) -> None:
    if attention := world.try_get(world.get(thing, Held).by, Attention):
        attention.wake_at = 0


@on_remove(Held)
def think_with_less_in_hand(world: World, thing: Entity) -> None:
    think_with_more_in_hand(world, thing)


@keeps_running
def someone_is_busy(world: World) -> bool:
    return bool(world.table(Attention)["busy"][world.rows(Attention, Position)[0]].any())
