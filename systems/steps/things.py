"""Steps that handle things."""

from typing import ClassVar

from ...components.minds import Usable, Wait
from ...components.motion import FAR, Act, Position
from ...components.places import Goal, Reach
from ...components.things import Inventory, Item, Match, Someone
from ...components.tilemap import Thing, TileMap
from ...ecs import Entity, field
from ...ecs.fields import NO_ENTITY
from ..brain import Actor, Behaviour, Outcome, behaviour
from ..bulldozing import something_to_put_down, spot_for
from ..handling import has_room, inputs_for
from ..navigation.queries import believed_path
from ..perception.queries import believed_things
from ..perception.recall import ever_wider
from ..terrain.regions import has_reached


@behaviour("approach")
class Approach(Behaviour):
    """Walk to the nearest matching thing that the ent knows of, and that no other has claimed."""

    what: Match
    tries: int = field(default=0, internal=True)
    starts_over: ClassVar[bool] = True

    def suits(self, me: Actor, thing: Thing) -> bool:
        return True

    def handle(self, me: Actor, thing: Entity) -> Outcome:
        """What to do once it is within reach."""
        return me.done()

    def not_in_reach(self, me: Actor, unreachable: list[int]) -> Outcome:
        """What to do when it knows of none that it can get to."""
        if unreachable:
            return me.walk(Goal(tuple(unreachable)), reach=Reach.ON_OR_BESIDE, watching=True, then=self.start)
        return me.fail("not_found")

    def start(self, me: Actor) -> Outcome:
        me.release()
        for things, beyond in ever_wider(me.world, me.entity, self.what):
            known = [(tile, thing) for tile, thing in things if self.suits(me, thing)]
            free = [(tile, thing) for tile, thing in known if me.may_have(thing.entity) or self.tries >= me.patience]
            nearest = nearest_thing(me, free)
            if nearest and (beyond == FAR or me.distance(Goal((nearest[0],), reach=Reach.ON_OR_BESIDE)) < beyond):
                break
        if known and not free:  # its claimant may yet be interrupted
            self.tries += 1
            return me.wait(then=self.start, reason="blocked")
        if nearest:
            tile, thing = nearest
            me.claim(thing)
            within_reach = Goal((tile,), reach=Reach.ON_OR_BESIDE)
            return (
                self.handle(me, thing)
                if me.is_at(within_reach)
                else me.walk(within_reach, watching=True, then=self.start)
            )
        return self.not_in_reach(me, [tile for tile, _ in free])

    def make_room(self, me: Actor) -> Outcome:
        """Put down something that it only picked up to clear the way."""
        if choice := something_to_put_down(me.world, me.entity, set(), only_rubbish=True):
            return me.act(Act.PUT_DOWN, thing=choice[0], tile=choice[1], then=self.start, otherwise=self.retry)
        return me.fail("hands_full")

    def retry(self, me: Actor) -> Outcome:
        self.tries += 1
        return me.fail("blocked") if self.tries > 2 * me.patience else self.start(me)


def nearest_thing(me: Actor, things: list[tuple[int, Thing]]) -> tuple[int, Entity] | None:
    """The tile and entity of the one that the ent believes it can reach soonest."""
    goal = Goal(tuple(tile for tile, _ in things), reach=Reach.ON_OR_BESIDE)
    if len(things) == 1:  # this shares its search with the walk that will follow
        tile, thing = things[0]
        return (tile, thing.entity) if me.is_at(goal) or me.distance(goal) < FAR else None
    if not things or not len(path := [me.tile] if me.is_at(goal) else believed_path(me.world, me.entity, goal)):
        return None
    tilemap, end = me.world.resource(TileMap), int(path[-1])
    return next((tile, thing.entity) for tile, thing in things if tile == end or tile in tilemap.neighbours(end))


@behaviour
class PickUp(Approach):
    """Go to a matching thing that the ent knows of, and pick it up. With full hands it drops what it only cleared."""

    def suits(self, me: Actor, thing: Thing) -> bool:
        return thing.portable

    def handle(self, me: Actor, thing: Entity) -> Outcome:
        if has_room(me.world, me.entity):
            return me.act(Act.PICK_UP, thing=thing, otherwise=self.retry)
        return self.make_room(me)


@behaviour
class Open(Approach):
    """Go to a matching container and open it, which lasts. If all that it knows of are open, it is done."""

    def suits(self, me: Actor, thing: Thing) -> bool:
        return thing.closed

    def handle(self, me: Actor, thing: Entity) -> Outcome:
        return me.act(Act.OPEN, thing=thing, otherwise=self.retry)

    def not_in_reach(self, me: Actor, unreachable: list[int]) -> Outcome:
        all_open = not unreachable and believed_things(me.world, me.entity, self.what)
        return me.done() if all_open else super().not_in_reach(me, unreachable)


@behaviour
class Use(Approach):
    """Use a matching thing that the ent holds, or else go to one. Its Usable says for how long and to what effect."""

    thing: Entity = field(default=NO_ENTITY, internal=True)

    def start(self, me: Actor) -> Outcome:
        held = me.held(self.what)
        return self.handle(me, held[0]) if held else super().start(me)

    def handle(self, me: Actor, thing: Entity) -> Outcome:
        self.thing, usable = thing, me.world.try_get(thing, Usable) or Usable()
        inputs = inputs_for(me.world, me.entity, usable)
        if inputs is None:
            return me.fail("not_found")
        if not has_room(me.world, me.entity, len(usable.yields) - len(inputs)):
            return self.make_room(me)
        return me.wait(usable.ticks - 1, then=self.finish)

    def finish(self, me: Actor) -> Outcome:
        return me.act(Act.USE, thing=self.thing, otherwise=self.retry)


@behaviour
class UseAll(Behaviour):
    """Use each matching thing that the ent holds, if any."""

    what: Match

    def achieved(self, me: Actor) -> bool:
        return not me.held(self.what)

    def start(self, me: Actor) -> Outcome:
        return me.call(*(Use(Match(name=me.world.name_of(thing))) for thing in me.held(self.what)))


@behaviour
class UseEach(Behaviour):
    """Go to each matching thing that the ent knows of and can reach, the nearest first, and use it."""

    what: Match
    used: list[Entity] = field(factory=list, internal=True)

    def start(self, me: Actor) -> Outcome:
        left = [each for each in believed_things(me.world, me.entity, self.what) if each[1].entity not in self.used]
        if nearest := nearest_thing(me, left):
            self.used.append(nearest[1])
            name = next(thing.identity.name for _, thing in left if thing.entity == nearest[1])
            return me.call(Use(Match(name=name)), then=self.start, otherwise=self.start)
        return me.done()


@behaviour
class PutDown(Behaviour):
    """Put down a thing that the ent holds."""

    what: Match = field(factory=Match, doc="By default, anything.")
    at: Goal | None = field(default=None, doc="Go there first. By default, wherever it stands.")
    into: Someone | None = field(default=None, doc="A container to put it in, or an ent to hand it to.")
    tries: int = field(default=0, internal=True)
    starts_over: ClassVar[bool] = True

    def start(self, me: Actor) -> Outcome:
        held = me.held(self.what)
        if not held:
            return me.fail("not_found")
        self.tries += me.failure is not None
        if self.tries > me.patience:
            return me.fail("blocked")
        if self.into:
            return self._hand_over(me, held[0], self.into)
        if self.at and (tile := self.at.only_tile):
            beside = self.at.within(Reach.BESIDE if me.world.get(held[0], Item).blocks else Reach.ON_OR_BESIDE)
            if not me.is_at(beside):
                return me.walk(beside, then=self.start)
        elif self.at and not me.is_at(self.at):
            return me.walk(self.at, then=self.start)
        else:
            tilemap = me.world.resource(TileMap)
            outside = {t for t in tilemap.neighbours(me.tile) if self.at and not has_reached(tilemap, t, self.at)}
            tile = spot_for(me.world, me.entity, held[0], outside)
        if tile is None:
            self.tries += 1
            return me.call({"base:wander": self.at}, then=self.start, otherwise=self.start)
        return me.act(Act.PUT_DOWN, thing=held[0], tile=tile, otherwise=self.start)

    def _hand_over(self, me: Actor, thing: Entity, into: Match) -> Outcome:
        near = me.world.resource(TileMap).neighbours(me.tile)
        for receiver in me.sees(into):
            position, inventory = me.world.try_get(receiver, Position), me.world.try_get(receiver, Inventory)
            if position and inventory and position.tile in (me.tile, *near):
                if inventory.closed:
                    return me.act(Act.OPEN, thing=receiver, then=self.start, otherwise=self.start)
                giving = Wait(action=Act.PUT_DOWN, tile=position.tile, thing=thing, receiver=receiver)
                return me.until(giving, otherwise=self.start)
        self.tries += 1
        is_thing = believed_things(me.world, me.entity, into)
        return me.call(Approach(into) if is_thing else {"base:pursue": into}, then=self.start)
