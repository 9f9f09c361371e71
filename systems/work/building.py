"""The step that builds a blueprint."""

from typing import ClassVar

from ...components.minds import Wait
from ...components.motion import Act, Position, Purpose
from ...components.places import Goal
from ...components.reservations import Standing
from ...components.things import Inventory
from ...components.tilemap import Thing, TileMap
from ...components.work import Blueprint, Finishing
from ...ecs import Entity, World, field
from ..brain import Actor, Outcome, behaviour
from ..brain.headway import NO_PROGRESS
from ..contents import has_room
from ..handling import ingredients
from ..perception.queries import can_tell
from ..reservations import key_of_tile
from ..steps.labour import Labour
from .finishing import is_site_unfit
from .obtaining import Provide
from .walling import Survey, blueprint_on, survey

SPARE_TRIPS = 8


def still_needed(world: World, thing: Entity) -> list[str]:
    blueprint = world.try_get(thing, Blueprint)
    return ingredients(world, thing, blueprint.needs)[1] if blueprint else []


@behaviour
class Build(Labour):
    """Go to a matching blueprint with what it needs, obtaining that as `obtain` does but with no tour, and build it.

    Done when it is built. Fails as `approach` and `obtain` do, with `walls_in` if it would cut off the blueprint that
    the event names as `what`, or with `blocked` if an ent stays on the site or behind it, or something fixed is there.
    """

    trips: int = field(default=0, internal=True)
    finishes_at: int = field(default=-1, internal=True)
    lacking: str | None = field(default=None, internal=True, doc="What the last that it gave up was about.")
    holds_to: ClassVar[Standing] = Standing.WAITING

    def achieved(self, me: Actor) -> bool:
        return self.finishes_at == me.world.tick and not me.world.exists(self.thing)

    def suits(self, me: Actor, tile: int, thing: Thing) -> bool:
        return me.world.has(thing.entity, Blueprint) or not me.world.exists(thing.entity)

    def searches(self) -> bool:
        return False

    def effort(self, world: World, thing: Entity) -> tuple[str, int]:
        blueprint = world.try_get(thing, Blueprint)
        return "builds", blueprint.ticks if blueprint else 1

    def keeps_progress(self, me: Actor, thing: Entity) -> bool:
        return True

    def not_in_reach(self, me: Actor, unreachable: list[int]) -> Outcome:
        outcome = super().not_in_reach(me, unreachable)
        outcome.lacking = self.lacking if outcome.failure else None
        return outcome

    def give_up(self, me: Actor, reason: str | None = None, what: str | None = None) -> Outcome:
        self.lacking, self.trips = what or (None if reason else me.lacking), 0
        return super().give_up(me, reason)

    def prepare(self, me: Actor, tile: int, thing: Entity) -> Outcome | None:
        world, needed = me.world, still_needed(me.world, thing)
        at_hand, lacking = ingredients(world, me.entity, needed)
        if not lacking or (at_hand and (self.trips or not has_room(world, me.entity))):
            return None
        if can_tell(world, me.entity, tile) and (refusal := self._refuse(me, tile, survey(world, thing, tile))):
            return refusal
        me.reserve(thing, Standing.WAITING)  # so that nobody goes before it, wherever the materials take it
        if self._is_taken(me, tile, thing):
            return self.start(me)
        self.trips += 1
        if self.trips > len(world.get(thing, Blueprint).needs) + SPARE_TRIPS:
            return self.give_up(me, NO_PROGRESS)
        return me.call(Provide(needed), then=self.start, otherwise=self.give_up)

    def _refuse(self, me: Actor, site: int, ground: Survey) -> Outcome | None:
        if ground.stranded:
            return self.give_up(me, "walls_in", me.world.name_of(ground.stranded))
        return self.give_up(me, "blocked") if is_site_unfit(me.world, self.thing, site) else None

    def handle(self, me: Actor, thing: Entity) -> Outcome:
        world = me.world
        if not world.has(thing, Position):  # it went in this very tick
            return me.wait(then=self.retry)
        site = world.get(thing, Position).tile
        ground = survey(world, thing, site)
        if refusal := self._refuse(me, site, ground):
            return refusal
        me.reserve(thing, Standing.USING)
        if going := self._go_to_a_stand(me, site, ground):
            return going
        if at_hand := ingredients(world, me.entity, still_needed(world, thing))[0]:
            if len(world.get(thing, Inventory).items) >= world.get(thing, Inventory).capacity:
                return self.give_up(me, "full")
            supplying = Wait(action=Act.PUT_DOWN, tile=site, thing=at_hand[0], receiver=thing, purpose=Purpose.DELIVERY)
            return me.until(supplying, then=self.start, otherwise=self.retry)
        me.reserve(key_of_tile(site), Standing.WAITING)
        if spell := self.toil(me, thing):
            return spell
        self.finishes_at, reason = world.tick, "blocked" if self.tries else None
        return me.until(Wait(None, world.tick, component=Finishing(thing), reason=reason), then=self.retry)

    def _go_to_a_stand(self, me: Actor, site: int, ground: Survey) -> Outcome | None:
        """Outside what it would cut off, and if it can be, not on another's site."""
        world = me.world
        clear = [each for each in ground.stands if not blueprint_on(world, each)]
        stands = clear if clear and me.distance(Goal(tuple(clear))) < float("inf") else ground.stands
        is_at_a_corner = me.tile in world.resource(TileMap).diagonals(site) and me.tile not in ground.cut_off
        if me.tile in stands or (is_at_a_corner and not blueprint_on(world, me.tile)):
            return None
        if not stands:
            return self.give_up(me, "no_route")
        return me.walk(Goal(tuple(stands)), then=self.start, otherwise=self.give_up)
