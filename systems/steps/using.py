"""Steps that use things."""

from ...components.minds import Tasks, Usable, Wait
from ...components.motion import Act
from ...components.reservations import Standing
from ...components.things import Match
from ...components.tilemap import NOWHERE, Thing
from ...ecs import Entity, World, field
from ...ecs.registry import bare
from ..belongings import incidentals
from ..brain import Actor, Behaviour, Outcome, behaviour
from ..handling import hands_for_use, has_room, ingredients
from ..perception.queries import believed_things
from ..reporting.event_text import wording
from ..reservations import slots_of
from .choosing import nearest_thing
from .things import Handle

USING = wording("using", None)


def announce_use(world: World, entity: Entity, thing: Entity, ticks: int) -> None:
    world.emit(
        "using", entity, what=world.name_of(thing), verb=(world.try_get(thing, Usable) or Usable()).verb, ticks=ticks
    )


def use_under_way(world: World, entity: Entity) -> tuple[Entity, int] | None:
    """Between ticks: what an ent is in the middle of using, and for how many ticks it has."""
    tasks = world.try_get(entity, Tasks)
    task = tasks.all.get(tasks.current or "") if tasks else None
    use = task.frames[-1].behaviour if task and task.frames else None
    if not (isinstance(use, Use) and use.spell):
        return None
    return use.thing, use.worked + world.tick - use.spell[0] + 1


def _usable(me: Actor, thing: Entity) -> Usable:
    return me.world.try_get(thing, Usable) or Usable()


@behaviour
class Use(Handle):
    """Use a matching thing that the ent holds, or else go to one, and wait its turn. Its `Usable` says to what effect.

    Done when it has had the thing within reach for all its `ticks`. If it is pushed away it comes back and goes on,
    and after an interrupt it starts again. Fails as `approach` does, with `missing` if it lacks an ingredient, which
    the event names as `what`, or with `hands_full` if it has no room for what it would make.
    """

    turn: int = field(default=0, internal=True, doc="The serial of the ticket under which it has `worked`.")
    worked: int = field(default=0, internal=True, doc="Ticks, before the present spell.")
    spell: tuple[int, int] | None = field(default=None, internal=True, doc="Its first tick, and the ent's tile.")
    looks_no_further: bool = field(default=False, internal=True)

    def start(self, me: Actor) -> Outcome:
        held = me.held(self.what)
        serving = [each for each in held if self._can_serve(me, each)]
        if not serving and not (held and self._knows_no_better(me)):
            return super().start(me)
        thing = self.thing if self.thing in serving else (serving or held)[0]
        if thing != self.thing:
            me.release()
        self.thing = thing
        return self.handle(me, thing)

    def _can_serve(self, me: Actor, thing: Entity) -> bool:
        if ingredients(me.world, me.entity, _usable(me, thing))[1]:
            return False
        hands = hands_for_use(me.world, me.entity, thing)
        return has_room(me.world, me.entity, hands) or has_room(
            me.world, me.entity, hands - len(self._spare(me, thing))
        )

    def _knows_no_better(self, me: Actor) -> bool:
        return not any(self._can_serve(me, each.entity) for _, each in believed_things(me.world, me.entity, self.what))

    def _spare(self, me: Actor, thing: Entity) -> list[Entity]:
        needed = [thing, *ingredients(me.world, me.entity, _usable(me, thing))[0]]
        return [each for each in incidentals(me.world, me.entity) if each not in needed]

    def is_last_resort(self, me: Actor, thing: Thing) -> bool:
        return not self._can_serve(me, thing.entity)

    def slots(self, me: Actor, thing: Entity) -> int:
        return slots_of(me.world, thing)

    def searches(self) -> bool:
        return super().searches() and not self.looks_no_further

    def hands_needed(self, me: Actor) -> int:
        return hands_for_use(me.world, me.entity, self.thing)

    def handle(self, me: Actor, thing: Entity) -> Outcome:
        usable = _usable(me, thing)
        if missing := ingredients(me.world, me.entity, usable)[1]:
            return Outcome(failure="missing", lacking=bare(missing[0]))
        if not has_room(me.world, me.entity, hands_for_use(me.world, me.entity, thing)):
            return self.make_room(me, self._spare(me, thing) if self._can_serve(me, thing) else [])
        if (turn := me.reserve(thing, Standing.USING)) != self.turn:
            self.turn, self.worked = turn, 0
            announce_use(me.world, me.entity, thing, usable.ticks)
        if (left := usable.ticks - 1 - self.worked) <= 0:
            return self.finish(me)
        stands_on = NOWHERE if thing in me.held() else int(me.tile)
        self.spell = me.world.tick, stands_on
        spell = Wait(None, me.world.tick + left - 1, on_news=True, stands_on=stands_on, is_bound_to_end=True)
        return me.until(spell, then=self.look_up)

    def look_up(self, me: Actor) -> Outcome:
        """The tick in which it was pushed does not count."""
        if self.spell:
            began, stood_on = self.spell
            self.worked += max(me.world.tick - began - (stood_on not in (NOWHERE, me.tile)), 0)
            self.spell = None
            me.note_progress()
        return self.start(me)

    def finish(self, me: Actor) -> Outcome:
        return me.act(Act.USE, thing=self.thing, otherwise=self.retry)


@behaviour
class UseAll(Behaviour):
    """Use each matching thing that the ent holds, if any.

    Done when it has used all that it held at first and still has. Fails with `missing` or `hands_full`.
    """

    what: Match
    left: list[Entity] | None = field(default=None, internal=True)

    def achieved(self, me: Actor) -> bool:
        return not me.held(self.what)

    def start(self, me: Actor) -> Outcome:
        held = me.held(self.what)
        self.left = held if self.left is None else [each for each in self.left if each in held]
        if me.failure not in (None, "not_found") or not self.left:
            return Outcome(failure=None if me.failure == "not_found" else me.failure)
        use = Use(Match(name=me.world.name_of(self.left.pop(0))), looks_no_further=True)
        return me.call(use, then=self.start, otherwise=self.start)


@behaviour
class UseEach(Behaviour):
    """Go to each matching thing that the ent knows of and can reach, the nearest first, and use it.

    Done when it has used them all, but for those that turned out to be gone or out of reach. If it could not use one
    for another reason, it fails with that after the rest.
    """

    what: Match
    used: list[Entity] = field(factory=list, internal=True)
    setback: str | None = field(default=None, internal=True)
    lacking: str | None = field(default=None, internal=True)

    def start(self, me: Actor) -> Outcome:
        if me.failure not in (None, "not_found", "no_route"):
            self.setback = me.failure
            missing = ingredients(me.world, me.entity, _usable(me, self.used[-1]))[1]
            self.lacking = bare(missing[0]) if missing and me.failure == "missing" else None
        left = [each for each in believed_things(me.world, me.entity, self.what) if each[1].entity not in self.used]
        if nearest := nearest_thing(me, left):
            self.used.append(nearest[1].entity)
            use = Use(Match(name=nearest[1].identity.name), looks_no_further=True)
            return me.call(use, then=self.start, otherwise=self.start)
        return Outcome(failure=self.setback, lacking=self.lacking)
