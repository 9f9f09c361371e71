"""Work at a thing that takes many ticks, and may be broken off."""

from dataclasses import dataclass

from ...components.minds import Progress, Tasks, Wait
from ...components.motion import Position
from ...components.reservations import Standing
from ...components.tilemap import NOWHERE
from ...ecs import Entity, World, field
from ...ecs.fields import NO_ENTITY
from ..brain import Actor, Outcome
from ..reporting.event_text import wording
from .things import Handle

USING = wording("using", "{who} begins a use of {ticks} ticks: {verb} {what}", told=False)


def announce_use(world: World, entity: Entity, thing: Entity, verb: str, ticks: int) -> None:
    world.emit("using", entity, what=world.name_of(thing), verb=verb, ticks=ticks)


def use_under_way(world: World, entity: Entity) -> tuple[Entity, str, float] | None:
    """Between ticks: what an ent is in the middle of using or building, the verb for that, and the share done."""
    tasks = world.try_get(entity, Tasks)
    task = tasks.all.get(tasks.current or "") if tasks else None
    use = task.frames[-1].behaviour if task and task.frames else None
    if not (isinstance(use, Labour) and use.spell):
        return None
    verb, ticks = use.effort(world, use.thing)
    return use.thing, verb, min((use.worked + world.tick - use.spell[0] + 1) / ticks, 1)


@dataclass
class Labour(Handle):
    turn: int = field(default=0, internal=True, doc="The serial of the ticket under which it has `worked`.")
    worked: int = field(default=0, internal=True, doc="Ticks, before the present spell.")
    spell: tuple[int, int] | None = field(default=None, internal=True, doc="Its first tick, and the ent's tile.")
    kept_by: Entity = field(default=NO_ENTITY, internal=True, doc="The thing that keeps those ticks, if it stops.")

    def effort(self, world: World, thing: Entity) -> tuple[str, int]:
        """The verb for the work, and its ticks."""
        raise NotImplementedError

    def keeps_progress(self, me: Actor, thing: Entity) -> bool:
        return False

    def toil(self, me: Actor, thing: Entity, posture: object = None) -> Outcome | None:
        """None once only the last tick is left. Meanwhile the ent has `posture` as a component."""
        verb, ticks = self.effort(me.world, thing)
        if (turn := me.reserve(thing, Standing.USING)) != self.turn:
            self._leave_off(me)
            self.turn, self.worked = turn, 0
            announce_use(me.world, me.entity, thing, verb, ticks)
            if self.keeps_progress(me, thing):
                self._take_up(me, thing)
        if (left := ticks - 1 - self.worked) <= 0:
            return None
        stands_on = NOWHERE if thing in me.held() else int(me.tile)
        self.spell = me.world.tick, stands_on
        spell = Wait(None, me.world.tick + left - 1, on_news=True, stands_on=stands_on, is_bound_to_end=True)
        spell.component = posture
        return me.until(spell, then=self.look_up)

    def look_up(self, me: Actor) -> Outcome:
        if self.spell:
            before = self.worked
            self._count_spell(me)
            if self.worked > before:  # or two who push each other off one tile would do so for ever
                me.note_progress()
        return self.start(me)

    def _count_spell(self, me: Actor) -> None:
        """The tick in which it was pushed does not count."""
        if self.spell and me.world.has(me.entity, Position):
            began, stood_on = self.spell
            self.worked += max(me.world.tick - began - (stood_on not in (NOWHERE, me.tile)), 0)
        self.spell = None

    def _take_up(self, me: Actor, thing: Entity) -> None:
        self.kept_by = thing
        if progress := me.world.try_get(thing, Progress):
            self.worked = max(progress.ticks)
            progress.ticks.remove(self.worked)
            if not progress.ticks:
                me.world.discard(thing, Progress)

    def _leave_off(self, me: Actor) -> None:
        if self.kept_by and self.worked and me.world.exists(self.kept_by):
            earlier = me.world.try_get(self.kept_by, Progress) or Progress()
            me.world.add(self.kept_by, Progress([*earlier.ticks, self.worked]))
        self.kept_by = NO_ENTITY

    def stopped(self, me: Actor, why: str) -> None:
        self._count_spell(me)
        self._leave_off(me)

    def give_up(self, me: Actor, reason: str | None = None) -> Outcome:
        self._leave_off(me)
        return super().give_up(me, reason)

    def ended(self, me: Actor, failure: str | None) -> None:
        if failure:
            self._leave_off(me)
