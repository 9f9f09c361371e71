"""Steps that pick things up and open them."""

from dataclasses import dataclass
from typing import ClassVar

from ...components.minds import Wait
from ...components.motion import Act, Purpose
from ...components.reservations import Standing
from ...components.things import Held, Inventory
from ...components.tilemap import Thing
from ...ecs import Entity, field
from ...ecs.fields import NO_ENTITY
from ..belongings import incidentals
from ..brain import Actor, Outcome, behaviour
from ..contents import has_room
from ..handling import keep
from ..perception.queries import believed_things
from ..spots import best_spot
from .approaching import Approach


@dataclass
class Handle(Approach):
    """A step that takes its turn at a thing, and may need free hands there."""

    shedding: Entity = field(default=NO_ENTITY, internal=True, doc="What it is putting down, to free a hand.")
    standing: ClassVar[Standing] = Standing.COMING

    def make_room(self, me: Actor, spare: list[Entity]) -> Outcome:
        """Put down the first of these that there is a place for."""
        self.shedding = next((each for each in spare if best_spot(me.world, me.entity, each, None)), NO_ENTITY)
        return self.shed(me) if self.shedding else me.fail("hands_full")

    def shed(self, me: Actor) -> Outcome:
        spot = best_spot(me.world, me.entity, self.shedding, None) if self.shedding in me.held() else None
        if spot is None:
            return self.start(me)
        stand, tile = spot
        if stand != me.tile:
            return me.walk(stand, then=self.shed, otherwise=self.give_up)
        return me.act(Act.PUT_DOWN, thing=self.shedding, tile=tile, then=self.start, otherwise=self.retry)


@behaviour
class PickUp(Handle):
    """Go to a matching thing that the ent knows of, and pick it up. For room, it drops what it only took in passing.

    Done when it holds one more of them on purpose: one that it cleared away or wished for will do. Fails as
    `approach` does, or with `hands_full`.
    """

    purpose: ClassVar[Purpose] = Purpose.OWN

    def start(self, me: Actor) -> Outcome:
        for thing in me.held(self.what):
            if me.world.get(thing, Held).incidental:
                keep(me.world, thing)
                return me.done()
        return super().start(me)

    def suits(self, me: Actor, tile: int, thing: Thing) -> bool:
        return thing.portable

    def hands_needed(self, me: Actor) -> int:
        return 1

    def spare(self, me: Actor) -> list[Entity]:
        return incidentals(me.world, me.entity)

    def handle(self, me: Actor, thing: Entity) -> Outcome:
        if not has_room(me.world, me.entity):
            return self.make_room(me, self.spare(me))
        return me.until(Wait(action=Act.PICK_UP, thing=thing, purpose=self.purpose), otherwise=self.retry)


@behaviour
class Open(Approach):
    """Go to a matching container and open it, which lasts.

    Done when it has opened one, or at once if all that it knows of are open. Fails as `approach` does.
    """

    def suits(self, me: Actor, tile: int, thing: Thing) -> bool:
        return thing.closed

    def handle(self, me: Actor, thing: Entity) -> Outcome:
        return me.act(Act.OPEN, thing=thing, otherwise=self.retry)

    def not_in_reach(self, me: Actor, unreachable: list[int]) -> Outcome:
        known = [thing for _, thing in believed_things(me.world, me.entity, self.what)]
        if not any(each.closed for each in known) and any(me.world.has(each.entity, Inventory) for each in known):
            return me.done()
        return super().not_in_reach(me, unreachable)
