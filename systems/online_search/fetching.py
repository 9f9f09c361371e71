"""Fetching: go to where the ent remembers a thing, and failing that, search for one."""

from ...components.matches import Match, Someone
from ...components.places import Goal
from ...components.things import Held
from ...components.tilemap import Thing, TileMap
from ...ecs import Entity, field
from ...ecs.fields import NO_ENTITY
from ..brain import Actor, Behaviour, Outcome, behaviour
from ..brain.behaviours import part
from ..brain.headway import NO_PROGRESS
from ..handling import keep
from ..steps.putting import PutDown
from ..steps.things import Handle, PickUp
from ..terrain.regions import has_reached

MOST_CARGOES = 8


@behaviour
class Fetch(PickUp):
    """Get hold of a matching thing. If the ent knows of none, it tours the rooms and opens containers.

    Done when it holds `count` of them. Fails as `pick_up` does.
    """

    count: int = field(default=1, min=1, doc="How many it must hold.")
    most_held: int = field(default=0, internal=True)

    def in_hand(self, me: Actor) -> list[Entity]:
        return me.held(self.what)

    def achieved(self, me: Actor) -> bool:
        return len(self.in_hand(me)) >= self.count

    def start(self, me: Actor) -> Outcome:
        for thing in (held := self.in_hand(me)):
            keep(me.world, thing)
        if len(held) > self.most_held:
            self.most_held = len(held)
            me.note_progress()
        return Handle.start(self, me)

    def searches(self) -> bool:
        return True

    def hands_needed(self, me: Actor) -> int:
        return self.count - len(self.in_hand(me))

    def handle(self, me: Actor, thing: Entity) -> Outcome:
        outcome = super().handle(me, thing)
        outcome.then = outcome.then or ("start" if outcome.wait else None)  # it may need more than one
        return outcome


@part
class FetchCargo(Fetch):
    """What has arrived is no cargo, nor is what anyone has delivered meanwhile, wherever to."""

    to: Goal | None = None
    into: Someone | None = None
    since: int = 0

    def _has_arrived(self, me: Actor, tile: int, container: Entity) -> bool:
        if self.into:
            return container != NO_ENTITY and self.into.fits(me.world, container)
        return self.to is not None and has_reached(me.world.resource(TileMap), tile, self.to)

    def in_hand(self, me: Actor) -> list[Entity]:
        held = {thing: me.world.get(thing, Held) for thing in me.held(self.what)}
        return [
            thing
            for thing, how in held.items()
            if not (how.incidental and self._has_arrived(me, how.taken_from, how.taken_out_of))
        ]

    def suits(self, me: Actor, tile: int, thing: Thing) -> bool:
        is_receiver = self.into is not None and self.into.name == thing.identity.name
        is_settled = thing.delivered_at >= self.since or self._has_arrived(me, tile, thing.inside)
        return thing.portable and not (is_receiver or is_settled)

    def is_last_resort(self, me: Actor, thing: Thing) -> bool:
        return thing.delivered_at > 0


@behaviour
class Deliver(Behaviour):
    """Fetch a thing, and put it down somewhere, into a container, or into another ent's hands.

    Done when the ent has brought one more there. It never takes one that has arrived, and takes one that was
    delivered elsewhere only if it knows no other and that was before it began. If its cargo is lost it fetches another.
    Fails as `fetch` and `put_down` do.
    """

    what: Match
    to: Goal | None = field(default=None, doc="A position, room or area.")
    into: Someone | None = field(default=None, doc="A container or an ent.")
    began_at: int = field(default=0, internal=True)
    cargo: Entity = field(default=NO_ENTITY, internal=True)
    cargoes: int = field(default=0, internal=True)

    def __post_init__(self) -> None:
        if (self.to is None) == (self.into is None):
            raise ValueError("deliver needs either `to` or `into`")

    def _fetching(self) -> FetchCargo:
        return FetchCargo(self.what, to=self.to, into=self.into, since=self.began_at)

    def start(self, me: Actor) -> Outcome:
        self.began_at, self.cargoes = self.began_at or me.world.tick, self.cargoes + 1
        return me.fail(NO_PROGRESS) if self.cargoes > MOST_CARGOES else me.delegate(self._fetching(), then=self.carry)

    def carry(self, me: Actor) -> Outcome:
        if not (in_hand := self._fetching().in_hand(me)):
            return self.start(me)
        self.cargo = in_hand[0]
        keep(me.world, self.cargo)
        return me.delegate(PutDown(self.what, self.to, self.into, only=self.cargo), otherwise=self.recover)

    def recover(self, me: Actor) -> Outcome:
        return me.fail(me.failure or "blocked") if self.cargo in me.held(self.what) else self.start(me)
