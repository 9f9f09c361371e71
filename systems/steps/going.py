"""Steps that take an ent to one place or entity, or out of the world."""

from ...components.matches import Match
from ...components.minds import Orders
from ...components.motion import Mover
from ...components.places import Goal, Named, Reach
from ...components.tilemap import TileMap, is_open
from ...ecs import Entity, field
from ..brain import Actor, Behaviour, Outcome, behaviour
from ..brain.behaviours import part
from ..contents import all_contents
from ..perception.queries import believed_ents, resting_place
from ..reporting.event_text import wording
from .approaching import Approach
from .meeting import Meet
from .quickest import TakeQuickest

LEFT = wording("left", "{who} leaves")


@behaviour
class GoTo(Behaviour):
    """Walk to a position, a room, an area, the nearest or quickest of several, or the entity of this name.

    Done when the ent stands there, or next to an entity whose tile it cannot stand on. Fails with `no_route` or
    `blocked`, and for an entity with `not_found`.
    """

    goal: Goal | Named

    def achieved(self, me: Actor) -> bool:
        return isinstance(self.goal, Goal) and me.is_at(self.goal)

    def start(self, me: Actor) -> Outcome:
        if isinstance(self.goal, Goal) and self.goal.rivals:
            return me.call(TakeQuickest(self.goal.rivals))
        return me.walk(self.goal) if isinstance(self.goal, Goal) else _visit(me, self.goal, onto=True)


@behaviour
class GoNear(Behaviour):
    """Walk until one step away from a position, a room, an area, or the entity of this name.

    Done when the ent stands next to it, or on the tile of a thing. Fails as `go_to` does.
    """

    goal: Goal | Named

    def achieved(self, me: Actor) -> bool:
        return isinstance(self.goal, Goal) and me.is_at(self.goal.within(Reach.BESIDE))

    def start(self, me: Actor) -> Outcome:
        if isinstance(self.goal, Goal):
            return me.walk(self.goal, reach=Reach.BESIDE)
        return _visit(me, self.goal, onto=False)


def _visit(me: Actor, name: str, *, onto: bool) -> Outcome:
    match = Match(name=name)
    if name == me.name or me.held(match):
        return me.done()
    entity = me.world.try_named(name)
    if me.world.has(entity, Mover) if entity else believed_ents(me.world, me.entity, match):
        return me.call(Meet(match))
    return me.call(Visit(match, onto=onto))


@part
class Visit(Approach):
    onto: bool = field(default=False, internal=True)

    def searches(self) -> bool:
        return True

    def handle(self, me: Actor, thing: Entity) -> Outcome:
        tile = resting_place(me.world, thing)
        if self.onto and tile and tile != me.tile and is_open(me.world.resource(TileMap).tiles[tile]):
            return me.walk(tile, watching=True, then=self.start)
        return me.done()


@behaviour
class Leave(Behaviour):
    """Leave the world, with all that the ent holds.

    Done at once, and so is its list of steps.
    """

    def start(self, me: Actor) -> Outcome:
        if orders := me.world.try_get(me.entity, Orders):
            orders.status, orders.reason, orders.ended_at = "done", None, me.world.tick
        for item in reversed(all_contents(me.world, me.entity)):
            me.world.remove(item)
        me.emit("left")
        me.emit("done")
        me.world.remove(me.entity)
        return me.done()
