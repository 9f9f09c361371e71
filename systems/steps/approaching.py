"""Going to a thing: choosing one that can serve, waiting in turn for it, and searching when it is gone."""

from collections.abc import Callable
from dataclasses import replace
from enum import IntEnum
from functools import partial
from typing import ClassVar

from ...components.abilities import Searcher
from ...components.minds import Wait
from ...components.motion import Act, Mover
from ...components.places import Goal, Reach
from ...components.reservations import Reservations, Standing
from ...components.senses import Memory
from ...components.things import Item, Match
from ...components.tilemap import Thing
from ...ecs import Entity, field
from ...ecs.fields import NO_ENTITY
from ..brain import Actor, Outcome, behaviour
from ..brain.behaviours import Errand
from ..perception.facing import turns_to_see
from ..perception.queries import believed_closed_containers, believed_on, believed_things, resting_place, sees_tile
from ..perception.recall import tiles_to_recall
from ..reservations import ents_ahead, fully_booked, own_standing, own_standings, tickets_of_others
from .choosing import Sighting, fewest_ticks_away, nearest_that_fits, nearest_thing, reach_of, ticks_away
from .searching import RoomSearch

CONTAINER_DETOUR = 10
"""Ticks by which a closed container may be farther than the next room, and still be looked into first."""
LOOKS_ROUND_EVERY = 5
"""An ent in a line looks for another thing that has come free."""
MOST_GIVEN_UP = 3
"""Things that it could not get to, before it tries no more."""


class Rank(IntEnum):
    """How well a thing would serve."""

    FREE = 0
    TAKEN = 1
    LAST_RESORT = 2
    TAKEN_LAST_RESORT = 3
    UNFIT = 4


@behaviour("approach")
class Approach(Errand):
    """Walk to the nearest matching thing that the ent knows of. If that is gone, a `Searcher` looks for another.

    Done when one is within reach. Fails with `not_found`, `no_route` or `blocked`.
    """

    what: Match
    thing: Entity = field(default=NO_ENTITY, internal=True, doc="The one that it chose last.")
    tries: int = field(default=0, internal=True)
    taken: list[Entity] = field(
        factory=list, internal=True, doc="Those that others had spoken for when it last looked."
    )
    given_up: dict[Entity, str] = field(factory=dict, internal=True, doc="Each with the reason.")
    search: RoomSearch = field(factory=RoomSearch, internal=True)
    stop: Goal | None = field(default=None, internal=True)
    standing: ClassVar[Standing] = Standing.VISITING

    # For the steps that build on this one

    def suits(self, me: Actor, tile: int, thing: Thing) -> bool:
        return True

    def is_last_resort(self, me: Actor, thing: Thing) -> bool:
        return False

    def slots(self, me: Actor, thing: Entity) -> int:
        return 1

    def searches(self) -> bool:
        """By default only for a thing that it has set out for and that has gone."""
        return self.thing != NO_ENTITY and self.thing not in self.given_up

    def handle(self, me: Actor, thing: Entity) -> Outcome:
        """What to do once it is within reach, and its turn has come."""
        return me.done()

    # Choosing and going

    def start(self, me: Actor) -> Outcome:
        choice, unreachable = self._choose(me)
        if choice is None or choice[1].entity != self.thing:
            me.release()
        if choice is None:
            return self.not_in_reach(me, unreachable)
        tile, self.thing = choice[0], choice[1].entity
        away = ticks_away(me, tile)
        me.reserve(self.thing, self.standing, away)
        if self.thing in self.taken:
            return self._stand_in_line(me, tile, away)
        if not away and turns_to_see(me.world, me.entity, tile):
            return me.wait(then=self.start)
        if not away:
            return self.handle(me, self.thing)
        return me.until(Wait(reach_of(tile), on_sight=True, on_news=True), then=self.start, otherwise=self.give_up)

    def _choose(self, me: Actor) -> tuple[Sighting | None, list[int]]:
        """The nearest of the best kind, or else the tiles of those that it knows no route to."""
        world, tiles = me.world, tiles_to_recall(me.world, me.entity, self.what)
        believed: dict[int, list[Sighting]] = {}
        ranks: dict[Entity, Rank] = {}

        def things_on(tile: int) -> list[Sighting]:
            if tile not in believed:
                believed[tile] = believed_on(world, me.entity, (tile,), self.what)
            return believed[tile]

        def fits(worst: Rank, tile: int, thing: Thing) -> bool:
            if thing.entity not in ranks:
                ranks[thing.entity] = self._rank(me, tile, thing)
            return ranks[thing.entity] <= worst

        own = self._reserved(me, things_on)
        for rank in (Rank.FREE, Rank.TAKEN, Rank.LAST_RESORT, Rank.TAKEN_LAST_RESORT):
            # It holds to a thing that it has claimed or begun to use, and does not go from one line to another.
            is_free = rank in (Rank.FREE, Rank.LAST_RESORT)
            least, booked = (
                (Standing.USING, fully_booked(world, self.standing)) if is_free else (Standing.COMING, frozenset())
            )
            held_to = [each for standing, each in own if standing >= least and fits(rank, *each)]
            if nearest := nearest_thing(me, held_to) or nearest_that_fits(
                me, tiles, things_on, partial(fits, rank), booked
            ):
                return nearest, []
        return None, [
            tile
            for tile in sorted(believed)
            for _, thing in believed[tile]
            if fits(Rank.TAKEN_LAST_RESORT, tile, thing)
        ]

    def _rank(self, me: Actor, tile: int, thing: Thing) -> Rank:
        if thing.entity in self.given_up or not self.suits(me, tile, thing):
            return Rank.UNFIT
        return Rank(2 * self.is_last_resort(me, thing) + self._is_taken(me, tile, thing.entity))

    def _reserved(self, me: Actor, things_on: Callable[[int], list[Sighting]]) -> list[tuple[Standing, Sighting]]:
        """The matching things for which the ent has a ticket, each with its standing."""
        world, found = me.world, []
        for thing, standing in own_standings(world, me.entity).items():
            tile = resting_place(world, thing)
            sightings = [each for each in things_on(tile) if each[1].entity == thing] if tile else []
            if not sightings:  # it has moved, which the ent may not know
                sightings = believed_things(
                    world, me.entity, replace(self.what, name=self.what.name or world.name_of(thing))
                )
            found += [(standing, each) for each in sightings if each[1].entity == thing]
        return found

    def _is_taken(self, me: Actor, tile: int, thing: Entity) -> bool:
        """Whether the ent would have to wait for it. A reservation is seen with its thing, and then remembered."""
        world = me.world
        if thing not in world.resource(Reservations).lines and thing not in self.taken:
            return False
        is_in_line = (own_standing(world, me.entity, thing) or 0) >= Standing.WAITING
        if is_in_line or not world.has(me.entity, Memory) or sees_tile(world, me.entity, tile):
            straight = fewest_ticks_away(me, tile)
            is_taken = self._must_wait(me, thing, straight) or self._must_wait(me, thing, ticks_away(me, tile))
            if is_taken != (thing in self.taken):
                (self.taken.append if is_taken else self.taken.remove)(thing)
        return thing in self.taken

    def _must_wait(self, me: Actor, thing: Entity, away: int) -> bool:
        return self._ahead(me, thing, away) >= self.slots(me, thing)

    def _ahead(self, me: Actor, thing: Entity, away: int) -> int:
        standing = max(self.standing, own_standing(me.world, me.entity, thing) or Standing.WISHING)
        return ents_ahead(me.world, me.entity, thing, standing, away)

    def _stand_in_line(self, me: Actor, tile: int, away: int) -> Outcome:
        """It keeps a step back for each ent ahead. Only a claim, which may never end, tries its patience."""
        world = me.world
        too_far = away - int((self._ahead(me, self.thing, away) + 1) / me.get(Mover).speed)
        in_view = not world.has(me.entity, Memory) or sees_tile(world, me.entity, tile)
        if (own_standing(world, me.entity, self.thing) or 0) < Standing.WAITING and (too_far > 0 or not in_view):
            nearer = Wait(reach_of(tile), world.tick + max(too_far, 1) - 1, on_sight=True, on_news=True)
            return me.until(nearer, then=self.start, otherwise=self.join_line)
        return self.join_line(me)

    def join_line(self, me: Actor) -> Outcome:
        world = me.world
        if me.failure not in (None, "blocked") or (me.failure and not tickets_of_others(world, me.entity, self.thing)):
            return self.give_up(me)
        keepers = [
            each for each in tickets_of_others(world, me.entity, self.thing) if each.standing == Standing.KEEPING
        ]
        is_kept = len(keepers) >= self.slots(me, self.thing)
        self.tries += LOOKS_ROUND_EVERY * is_kept
        if is_kept and self.tries > me.patience:
            return self.give_up(me, "blocked")
        tile = resting_place(world, self.thing)
        me.reserve(self.thing, Standing.WAITING, ticks_away(me, tile) if tile else 0)
        last_tick, reason = world.tick + LOOKS_ROUND_EVERY - 1, "blocked" if is_kept else "queueing"
        return me.until(Wait(None, last_tick, on_news=True, reason=reason, is_bound_to_end=True), then=self.start)

    def retry(self, me: Actor) -> Outcome:
        self.tries += 1
        return self.give_up(me) if self.tries > 2 * me.patience else self.start(me)

    def give_up(self, me: Actor, reason: str | None = None) -> Outcome:
        """Leave this thing, and try another."""
        self.given_up[self.thing], self.tries = reason or me.failure or "blocked", 0
        me.release()
        me.note_progress()
        if sum(each in ("blocked", "no_route", "hands_full") for each in self.given_up.values()) >= MOST_GIVEN_UP:
            return me.fail(self.given_up[self.thing])
        return self.start(me)

    # Searching

    def not_in_reach(self, me: Actor, unreachable: list[int]) -> Outcome:
        """What to do when it knows of none that it can get to."""
        if self.searches() and me.world.has(me.entity, Searcher) and (outcome := self._search(me)):
            return outcome
        if unreachable:
            return me.walk(Goal(tuple(unreachable)), reach=Reach.ON_OR_BESIDE, watching=True, then=self.start)
        return me.fail(next(reversed(self.given_up.values()), self.search.reason))

    def _search(self, me: Actor) -> Outcome | None:
        """Tour the rooms, and open containers unless it is furniture that has gone."""
        world = me.world
        is_furniture = (world.try_get(self.thing, Item) or Item()).fixed
        closed = [] if is_furniture else believed_closed_containers(world, me.entity)
        container = nearest_thing(me, [each for each in closed if each[1].entity not in self.search.left_shut])
        within_reach = container and reach_of(container[0])
        if container and me.is_at(within_reach):
            me.note_progress()
            return me.act(Act.OPEN, thing=container[1].entity, then=self.start, otherwise=self.retry)
        # An ent without a memory knows what every room holds, so only containers can surprise it.
        self.stop = self.search.next_stop(me) if world.has(me.entity, Memory) else None
        if container and (not self.stop or me.distance(within_reach) <= me.distance(self.stop) + CONTAINER_DETOUR):
            self.search.container = container[1].entity
            return me.walk(within_reach, watching=True, then=self.start, otherwise=self.leave_shut)
        return me.walk(self.stop, watching=True, then=self.start, otherwise=self.skip) if self.stop else None

    def skip(self, me: Actor) -> Outcome:
        self.search.skip(me, self.stop)
        return self.start(me)

    def leave_shut(self, me: Actor) -> Outcome:
        self.search.leave_shut(me)
        return self.start(me)
