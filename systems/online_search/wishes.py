"""The wishlist: an ent carries on with its job, and an interrupt collects what it sees and wants."""

from functools import partial
from typing import ClassVar

import numpy as np

from ...components.abilities import Searcher, Unloading, Wish, Wishlist
from ...components.matches import Match
from ...components.minds import Condition
from ...components.motion import Position, Purpose
from ...components.reservations import Reservations, Standing
from ...components.senses import MANY_ROOMS, Sight
from ...components.things import Inventory
from ...components.tilemap import NO_ROOM, Thing, TileMap
from ...ecs import Action, Entity, EntityName, Phase, World, action, field, keeps_running, system
from ..belongings import rubbish
from ..brain import Actor, Behaviour, Outcome, behaviour, condition
from ..brain.behaviours import part
from ..brain.tasks import hands_needed, has_task, start_task
from ..contents import has_room
from ..perception.queries import things_in_view, tiles_in_view
from ..perception.stocks import Stock, Stocks, stock_of
from ..reporting.event_text import wording
from ..reservations import ents_ahead, fully_booked, tickets_of_others
from ..steps.choosing import Sighting, fewest_ticks_away, nearest_that_fits, ticks_away
from ..steps.flow import WaitUntil
from ..steps.things import Handle, PickUp
from ..timeline import entity_called

COLLECTING = "wishlist"
TICKS_PASSED_OVER = 200
WISHES_MET = wording("wishes_met", "{who} has everything on the wishlist")


@system(Phase.DECIDE, needs=(Wishlist, TileMap))
def online_search(world: World) -> None:
    """Interrupt an ent that sees something on its wishlist."""
    sights = world.table(Sight)
    rows = sights["changed"].nonzero()[0]
    stocks, wishing = world.cache(Stocks), world.holders(Wishlist)
    on_show: dict[int, Stock] = {}
    for entity, (first, second) in zip(sights["entity"][rows].tolist(), sights["rooms"][rows].tolist()):
        if entity not in wishing:
            continue
        held = world.held_by(entity)
        wishlist = held[Wishlist]
        lookout, revision = wishlist.lookout, held[Inventory].revision
        if lookout is None or wishlist.lookout_revision != revision:
            wishlist.lookout_revision = revision
            lookout = wishlist.lookout = {wish.what.prototype for wish in pending(world, entity)}
            if wishlist.wishes and not lookout and not wishlist.met:
                world.emit("wishes_met", entity)
            wishlist.met = not lookout
        if not (lookout and Position in held) or has_task(world, entity, COLLECTING):
            continue
        if first in (MANY_ROOMS, NO_ROOM):
            _collect(Actor(world, entity), wishlist, [stock_of(things_in_view(world, tiles_in_view(world, entity)))])
            continue
        in_view = []
        for room in (first,) if second == NO_ROOM else (first, second):
            stock = on_show.get(room) or on_show.setdefault(room, stocks.of(world, room))
            if not lookout.isdisjoint(stock.prototypes):
                in_view.append(stock)
        if in_view:
            _collect(Actor(world, entity), wishlist, in_view)


@part
class Collect(PickUp):
    """A thing that is only wanted in passing is not worth waiting or searching for."""

    standing: ClassVar[Standing] = Standing.WISHING
    purpose: ClassVar[Purpose] = Purpose.IN_PASSING

    def start(self, me: Actor) -> Outcome:
        return me.done() if me.held(self.what) else Handle.start(self, me)

    def suits(self, me: Actor, tile: int, thing: Thing) -> bool:
        return _is_to_be_had(me, tile, thing)

    def searches(self) -> bool:
        return False

    def spare(self, me: Actor) -> list[Entity]:
        return rubbish(me.world, me.entity)


@part
class CollectOnce(Behaviour):
    """After a failure, or a swap for rubbish, the thing is left alone for a while, so that the ent's job gets on."""

    thing: Entity
    name: str
    swaps: bool

    def start(self, me: Actor) -> Outcome:
        return me.call(
            Collect(Match(name=self.name)), then=self.take_note if self.swaps else None, otherwise=self.take_note
        )

    def take_note(self, me: Actor) -> Outcome:
        wishlist, tick = me.world.try_get(me.entity, Wishlist), me.world.tick
        if wishlist and me.failure != "not_found":
            wishlist.passed_over = {thing: until for thing, until in wishlist.passed_over.items() if until > tick}
            wishlist.passed_over[self.thing] = tick + TICKS_PASSED_OVER
        return me.done()


def _is_to_be_had(me: Actor, tile: int, thing: Thing) -> bool:
    """Nothing that was delivered or that a step needs, and of two who wish for it, the much nearer has it."""
    world = me.world
    if not thing.portable or thing.delivered_at or tickets_of_others(world, me.entity, thing.entity):
        return False
    if thing.entity not in world.resource(Reservations).lines:
        return True
    ahead = partial(ents_ahead, world, me.entity, thing.entity, Standing.WISHING)
    return not (ahead(fewest_ticks_away(me, tile)) or ahead(ticks_away(me, tile)))


def _collect(me: Actor, wishlist: Wishlist, in_view: list[Stock]) -> None:
    world = me.world
    if not world.has(me.entity, Searcher) or world.has(me.entity, Unloading):
        return
    if not has_room(world, me.entity, 1 + hands_needed(world, me.entity) - len(rubbish(world, me.entity))):
        return
    wanted, stock = [wish.what for wish in pending(world, me.entity)], in_view[0]
    if len(in_view) > 1:
        by_tile = stock.by_tile | in_view[1].by_tile
        stock = Stock(by_tile, np.fromiter(by_tile, np.int64), set())

    def wanted_on(tile: int) -> list[Sighting]:
        return [each for each in stock.by_tile[tile] if any(one.fits(world, *each[1][:2]) for one in wanted)]

    def fits(tile: int, thing: Thing) -> bool:
        return wishlist.passed_over.get(thing.entity, 0) <= world.tick and _is_to_be_had(me, tile, thing)

    if nearest := nearest_that_fits(me, stock.tiles, wanted_on, fits, fully_booked(world, Standing.WISHING)):
        thing, name = nearest[1].entity, nearest[1].identity.name
        collecting = CollectOnce(thing, name, swaps=not has_room(world, me.entity))
        start_task(world, me.entity, COLLECTING, collecting, wishlist.priority)
        me.emit("saw", what=name)


@keeps_running
def someone_has_yet_to_look(world: World) -> bool:
    return world.tick == 0 and any(wishlist.wishes for _, wishlist in world.query(Wishlist))


def _is_met(world: World, entity: Entity, wish: Wish) -> bool:
    return len(Actor(world, entity).held(wish.what)) >= wish.count


def pending(world: World, entity: Entity) -> list[Wish]:
    """The wishes that an ent does not hold enough for."""
    return [wish for wish in _wishes(world, entity) if not _is_met(world, entity, wish)]


def collected(world: World, entity: Entity) -> list[Wish]:
    """The wishes that are met."""
    return [wish for wish in _wishes(world, entity) if _is_met(world, entity, wish)]


def _wishes(world: World, entity: Entity) -> list[Wish]:
    wishlist = world.try_get(entity, Wishlist)
    return wishlist.wishes if wishlist else []


def change_wishes(world: World, entity: Entity, add: list[Wish], remove: list[Match], *, clear: bool) -> None:
    if not world.has(entity, Wishlist):
        world.add(entity, Wishlist())
    wishlist, replaced = world.get(entity, Wishlist), [*remove, *(wish.what for wish in add)]
    wishlist.wishes = [wish for wish in wishlist.wishes if not clear and wish.what not in replaced] + add
    wishlist.lookout, world.get(entity, Sight).missed = None, True


@action("wish")
class ChangeWishes(Action):
    """Change an ent's wishlist. A wish that is added replaces one for the same thing."""

    who: EntityName
    add: list[Wish] = field(factory=list)
    remove: list[Match] = field(factory=list)
    clear: bool = field(default=False, doc="Empty the list first.")

    def perform(self, world: World) -> None:
        change_wishes(world, entity_called(world, self.who), self.add, self.remove, clear=self.clear)


@behaviour
class Want(Behaviour):
    """Add to the ent's wishlist.

    Done at once.
    """

    wishes: list[Wish]

    def start(self, me: Actor) -> Outcome:
        change_wishes(me.world, me.entity, self.wishes, [], clear=False)
        return me.done()


@behaviour
class Unwant(Behaviour):
    """Take these off the wishlist, or with no argument, everything.

    Done at once.
    """

    wishes: list[Match] = field(factory=list)

    def start(self, me: Actor) -> Outcome:
        change_wishes(me.world, me.entity, [], self.wishes, clear=not self.wishes)
        return me.done()


@condition
class WishesMet(Condition):
    """The ent holds all that is on its wishlist."""

    every: ClassVar[int] = 0

    def holds(self, me: Actor) -> bool:
        return not pending(me.world, me.entity)


@behaviour
class AwaitWishes(Behaviour):
    """Sleep until the ent's wishes are met. Meanwhile its other behaviours run.

    Done when it holds all that it wants.
    """

    def achieved(self, me: Actor) -> bool:
        return not pending(me.world, me.entity)

    def start(self, me: Actor) -> Outcome:
        return me.call(WaitUntil(WishesMet()))
