"""Steps that use things."""

from ...components.matches import Match
from ...components.minds import Sitting, Usable, Wait
from ...components.motion import Act, Position
from ...components.places import Goal
from ...components.reservations import Standing
from ...components.tilemap import Thing, TileMap
from ...ecs import Entity, World, field
from ...ecs.registry import bare
from ..belongings import incidentals
from ..brain import Actor, Behaviour, Outcome, behaviour
from ..contents import has_room
from ..handling import hands_for_use, ingredients
from ..ownership import is_kept_from, take_possession
from ..perception.queries import believed_things, can_tell
from ..reservations import key_of_tile, slots_of
from .choosing import nearest_thing
from .labour import Labour


def _usable(me: Actor, thing: Entity) -> Usable:
    return me.world.try_get(thing, Usable) or Usable()


@behaviour
class Use(Labour):
    """Use a matching thing that the ent holds, or else go to one, and wait its turn. Its `Usable` says to what effect.

    Done when it has had the thing within reach for all its `ticks`. If it is pushed away it comes back and goes on,
    and after an interrupt it starts again unless the thing `keeps_progress`. Fails as `approach` does, with `missing`
    if it lacks an ingredient, which the event names as `what`, with `hands_full` if it has no room for what it would
    make, or with `owned` if all belong to others.
    """

    looks_no_further: bool = field(default=False, internal=True)

    def in_hand(self, me: Actor) -> list[Entity]:
        return [each for each in me.held(self.what) if not is_kept_from(me.world, each, me.name)]

    def start(self, me: Actor) -> Outcome:
        held = self.in_hand(me)
        serving = [each for each in held if self._can_serve(me, each)]
        if not serving and not (held and self._knows_no_better(me)):
            return super().start(me)
        thing = self.thing if self.thing in serving else (serving or held)[0]
        if thing != self.thing:
            me.release()
        self.thing = thing
        return self.handle(me, thing)

    def _can_serve(self, me: Actor, thing: Entity) -> bool:
        if ingredients(me.world, me.entity, _usable(me, thing).consumes)[1]:
            return False
        hands = hands_for_use(me.world, me.entity, thing)
        return has_room(me.world, me.entity, hands) or has_room(
            me.world, me.entity, hands - len(self._spare(me, thing))
        )

    def _knows_no_better(self, me: Actor) -> bool:
        return not any(self._can_serve(me, each.entity) for _, each in believed_things(me.world, me.entity, self.what))

    def _spare(self, me: Actor, thing: Entity) -> list[Entity]:
        needed = [thing, *ingredients(me.world, me.entity, _usable(me, thing).consumes)[0]]
        return [each for each in incidentals(me.world, me.entity) if each not in needed]

    def suits(self, me: Actor, tile: int, thing: Thing) -> bool:
        if is_kept_from(me.world, thing.entity, me.name) and can_tell(me.world, me.entity, tile):
            self.given_up[thing.entity] = "owned"
        return thing.entity not in self.given_up

    def is_last_resort(self, me: Actor, thing: Thing) -> bool:
        usable = me.world.try_get(thing.entity, Usable)
        return bool(usable and usable.owned and me.name not in usable.owners) or not self._can_serve(me, thing.entity)

    def effort(self, world: World, thing: Entity) -> tuple[str, int]:
        usable = world.try_get(thing, Usable) or Usable()
        return usable.verb, usable.ticks

    def keeps_progress(self, me: Actor, thing: Entity) -> bool:
        return _usable(me, thing).keeps_progress

    def slots(self, me: Actor, thing: Entity) -> int:
        return slots_of(me.world, thing)

    def searches(self) -> bool:
        return super().searches() and not self.looks_no_further

    def hands_needed(self, me: Actor) -> int:
        return hands_for_use(me.world, me.entity, self.thing)

    def handle(self, me: Actor, thing: Entity) -> Outcome:
        usable = _usable(me, thing)
        if missing := ingredients(me.world, me.entity, usable.consumes)[1]:
            return Outcome(failure="missing", lacking=bare(missing[0]))
        if not has_room(me.world, me.entity, hands_for_use(me.world, me.entity, thing)):
            return self.make_room(me, self._spare(me, thing) if self._can_serve(me, thing) else [])
        me.reserve(thing, Standing.USING)
        if usable.owned:
            take_possession(me.world, thing, me.entity)
        seat = me.world.try_get(thing, Position) if usable.occupy else None
        sitting = Sitting(thing) if seat else None
        if seat and seat.tile != me.tile:
            me.reserve(key_of_tile(seat.tile), Standing.WAITING)
            if self.tries and seat.tile not in (tilemap := me.world.resource(TileMap)).touching(me.tile):
                return me.walk(Goal(tuple(tilemap.touching(seat.tile))), then=self.retry, otherwise=self.give_up)
            getting_on = Wait(None, me.world.tick, component=sitting, reason="blocked" if self.tries else None)
            return me.until(getting_on, then=self.retry)
        return self.toil(me, thing, sitting) or self.finish(me, sitting)

    def finish(self, me: Actor, sitting: Sitting | None = None) -> Outcome:
        return me.until(Wait(action=Act.USE, thing=self.thing, component=sitting), otherwise=self.retry)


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
            missing = ingredients(me.world, me.entity, _usable(me, self.used[-1]).consumes)[1]
            self.lacking = bare(missing[0]) if missing and me.failure == "missing" else None
        left = [each for each in believed_things(me.world, me.entity, self.what) if each[1].entity not in self.used]
        if nearest := nearest_thing(me, left):
            self.used.append(nearest[1].entity)
            use = Use(Match(name=nearest[1].identity.name), looks_no_further=True)
            return me.call(use, then=self.start, otherwise=self.start)
        return Outcome(failure=self.setback, lacking=self.lacking)
