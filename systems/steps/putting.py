"""Putting a thing down: on a tile, into a container, or into another ent's hands."""

from ...components.matches import Match, Someone
from ...components.minds import Wait
from ...components.motion import FAR, Act, Mover, Position, Purpose
from ...components.places import Goal, Reach
from ...components.reservations import Standing
from ...components.things import Inventory
from ...components.tilemap import Thing, TileMap
from ...ecs import Entity, field
from ...ecs.fields import NO_ENTITY
from ..brain import Actor, Outcome, behaviour
from ..brain.behaviours import Errand, part
from ..contents import has_room
from ..perception.candidates import candidates
from ..perception.queries import believed_ents, believed_open_ground, believed_things, can_tell
from ..reservations import key_of_tile
from ..spots import best_spot, blocks, can_step_aside
from ..terrain.regions import goal_tiles
from .approaching import Approach
from .meeting import Meet, ents_in_view, is_or_was_an_ent


@behaviour
class PutDown(Errand):
    """Put down a thing that the ent holds. Within a room or area it takes a free tile, and else makes a heap.

    Done when the thing lies there, or is in the container or the other's hands. With `at` or `into` it then counts as
    delivered: wishes leave it alone, and nobody clears it away. Fails with `not_found` if the ent holds none or finds
    no receiver, with `full` if there is no room for it, or with `no_route` or `blocked`.
    """

    what: Match = field(factory=Match, doc="By default, anything.")
    at: Goal | None = field(default=None, doc="Go there first. By default, wherever it stands.")
    into: Someone | None = field(default=None, doc="A container to put it in, or an ent to hand it to.")
    tries: int = field(default=0, internal=True)
    only: Entity = field(default=NO_ENTITY, internal=True, doc="No other thing will do.")
    full: list[Entity] = field(factory=list, internal=True, doc="Ents that it has found to have no room.")

    def start(self, me: Actor) -> Outcome:
        me.release()
        held = [each for each in me.held(self.what) if self.only in (NO_ENTITY, each)]
        if not held:
            return me.fail("not_found")
        if self.tries > me.patience:
            return me.fail("blocked")
        me.reserve(held[0], Standing.VISITING)
        return self._hand_over(me, held[0], self.into) if self.into else self._put(me, held[0])

    def retry(self, me: Actor) -> Outcome:
        self.tries += 1
        return self.start(me)

    def _put(self, me: Actor, thing: Entity) -> Outcome:
        world = me.world
        if self.at:
            if tile := self.at.only_tile:
                me.reserve(key_of_tile(tile), Standing.VISITING)
            if not me.is_at(near := _near(me, thing, self.at)):
                return me.until(Wait(near, on_news=True), then=self.start)
        spot = best_spot(world, me.entity, thing, self.at)
        if spot is None:
            return me.fail("full")
        stand, tile = spot
        me.reserve(key_of_tile(tile), Standing.WAITING if blocks(world, thing) else Standing.VISITING)
        if stand != me.tile:
            return me.until(Wait(Goal((stand,)), on_news=True), then=self.start)
        if blocks(world, thing) and not can_step_aside(world, tile):  # an ent that acts cannot be pushed
            return me.wait(then=self.retry, reason="blocked")
        purpose = Purpose.DELIVERY if self.at else Purpose.OWN
        putting = Wait(action=Act.PUT_DOWN, tile=tile, thing=thing, purpose=purpose, reason=me.failure)
        return me.until(putting, otherwise=self.retry)

    def _hand_over(self, me: Actor, thing: Entity, into: Match) -> Outcome:
        world = me.world
        receivers = [*candidates(world, into), *believed_ents(world, me.entity, into)]
        if believed_things(world, me.entity, into) or not any(is_or_was_an_ent(world, each) for each in receivers):
            return me.call(Stow(into, cargo=thing), otherwise=self.fall_back)
        in_view = ents_in_view(me, into)
        self.full = [each for each in self.full if each not in in_view]
        self.full += [each for each in in_view if not _takes_more(me, each)]
        for receiver in in_view:
            tile = world.get(receiver, Position).tile
            if receiver not in self.full and tile in world.resource(TileMap).neighbours(me.tile):
                return me.until(_giving(tile, thing, receiver), otherwise=self.retry)
        if self.full and believed_ents(world, me.entity, into).keys() <= set(self.full):
            return me.fail("full")
        return me.call(Meet(into, but_not=self.full), then=self.retry, otherwise=self.fall_back)

    def fall_back(self, me: Actor) -> Outcome:
        """It may have lost the thing and hold another."""
        if me.failure == "lost":
            return self.start(me)
        return me.fail("full" if self.full and me.failure == "not_found" else me.failure or "blocked")


def _near(me: Actor, thing: Entity, place: Goal) -> Goal:
    """From where the ent can choose a tile of the place. A thing that does not block is carried right into a room."""
    tiles = goal_tiles(me.world, place)
    ground = believed_open_ground(me.world, me.entity, tiles)
    place = place if len(ground) == len(tiles) else Goal(tuple(ground.tolist()))
    if len(ground) > 1 and not blocks(me.world, thing) and (me.is_at(place) or me.distance(place) < FAR):
        return place
    return place.within(Reach.ON_OR_BESIDE)


def _takes_more(me: Actor, receiver: Entity) -> bool:
    return has_room(me.world, receiver) and not (
        me.world.has(receiver, Mover) and me.world.get(receiver, Inventory).closed
    )


def _giving(tile: int, thing: Entity, receiver: Entity) -> Wait:
    return Wait(action=Act.PUT_DOWN, tile=tile, thing=thing, receiver=receiver, purpose=Purpose.DELIVERY)


@part
class Stow(Approach):
    """Goes to a container that has room, as far as the ent can tell, and puts the cargo in."""

    cargo: Entity = field(default=NO_ENTITY, internal=True)

    def start(self, me: Actor) -> Outcome:
        return super().start(me) if self.cargo in me.held() else me.fail("lost")

    def suits(self, me: Actor, tile: int, thing: Thing) -> bool:
        if not thing.closed and can_tell(me.world, me.entity, tile) and not has_room(me.world, thing.entity):
            self.given_up[thing.entity] = "full"
        return not thing.inside and thing.entity not in self.given_up

    def searches(self) -> bool:
        return super().searches() or not self.given_up

    def handle(self, me: Actor, thing: Entity) -> Outcome:
        if (me.world.try_get(thing, Inventory) or Inventory()).closed:
            return me.act(Act.OPEN, thing=thing, then=self.start, otherwise=self.retry)
        return me.until(_giving(me.world.get(thing, Position).tile, self.cargo, thing), otherwise=self.retry)
