"""Going to a thing: choosing one that can serve, waiting in turn for it, and searching when it is gone."""

from collections.abc import Callable
from dataclasses import replace
from enum import IntEnum
from functools import partial
from typing import ClassVar

from ...components.matches import Match
from ...components.minds import Wait
from ...components.motion import FAR, Mover, Route
from ...components.places import Goal, Reach, goal_at
from ...components.reservations import Reservations, Standing
from ...components.senses import Sight
from ...components.things import Item
from ...components.tilemap import NOWHERE, Thing
from ...components.work import Assignment
from ...ecs import Entity, field
from ...ecs.fields import NO_ENTITY
from ..brain import Actor, Outcome, behaviour
from ..perception.facing import turns_to_see
from ..perception.queries import believed_things, can_tell, recollection, resting_place
from ..perception.recall import tiles_to_recall
from ..reservations import ents_ahead, fully_booked, has_a_queue, own_standing, own_standings, tickets_of_others
from .choosing import Sighting, fewest_ticks_away, nearest_that_fits, nearest_thing, reach_of, ticks_away
from .queueing import line_at
from .searching import Seeking

LOOKS_ROUND_EVERY = 5
"""An ent in a line looks for another thing that has come free."""
PROMPT_SECOND_LOOKS, LONGEST_UNHEEDED = 1, 12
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
class Approach(Seeking):
    """Walk to the nearest matching thing that the ent knows of. If that is gone, a `Searcher` looks for another.

    Done when one is within reach. Fails with `not_found`, `no_route` or `blocked`.
    """

    what: Match
    thing: Entity = field(default=NO_ENTITY, internal=True, doc="The one that it chose last.")
    tries: int = field(default=0, internal=True)
    second_looks: int = field(default=0, internal=True, doc="How often it has chosen that one again on its way.")
    taken: list[Entity] = field(
        factory=list, internal=True, doc="Those that others had spoken for when it last looked."
    )
    given_up: dict[Entity, str] = field(factory=dict, internal=True, doc="Each with the reason.")
    standing: ClassVar[Standing] = Standing.VISITING
    holds_to: ClassVar[Standing] = Standing.USING
    """With such a ticket for a thing, it does not turn to a nearer one."""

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

    def prepare(self, me: Actor, tile: int, thing: Entity) -> Outcome | None:
        """What to do before it goes to the one that it has chosen."""
        return None

    def handle(self, me: Actor, thing: Entity) -> Outcome:
        """What to do once it is within reach, and its turn has come."""
        return me.done()

    # Choosing and going

    def start(self, me: Actor) -> Outcome:
        choice, unreachable = self._choose(me)
        if choice is None or choice[1].entity != self.thing:
            me.release()
            self.second_looks = -1
        if choice is None:
            return self.not_in_reach(me, unreachable)
        tile, self.thing = choice[0], choice[1].entity
        away = ticks_away(me, tile)
        me.reserve(self.thing, self.standing, away)
        if not away and turns_to_see(me.world, me.entity, tile):
            return me.wait(then=self.start)
        if self.thing in self.taken:
            return self._stand_in_line(me, tile, away)
        if preparation := self.prepare(me, tile, self.thing):
            return preparation
        if not away:
            return self.handle(me, self.thing)
        return me.until(self._walk_to(me, tile), then=self.start, otherwise=self.give_up)

    def _walk_to(self, me: Actor, tile: int) -> Wait:
        """It chooses again whenever what it sees changes, or less often in a bustle that makes no difference."""
        if self.what.name and resting_place(me.world, self.thing) == tile and self._site_of_job(me):
            return Wait(reach_of(tile), on_news=True)  # until it moves, which is news, sight can only confirm it
        self.second_looks += 1
        sight, unheeded = me.world.try_get(me.entity, Sight), self.second_looks - PROMPT_SECOND_LOOKS
        if unheeded > 0 and sight and (sight.changed or sight.company_changed):
            return Wait(reach_of(tile), me.world.tick + min(4 * unheeded, LONGEST_UNHEEDED) - 1, on_news=True)
        return Wait(reach_of(tile), on_sight=True, on_news=True)

    def _choose(self, me: Actor) -> tuple[Sighting | None, list[int]]:
        """The nearest of the best kind, or else the tiles of those that it knows no route to."""
        world, recall = me.world, recollection(me.world, me.entity, self.what)
        believed: dict[int, list[Sighting]] = {}
        ranks: dict[Entity, Rank] = {}

        def things_on(tile: int) -> list[Sighting]:
            if tile not in believed:
                believed[tile] = recall(tile)
            return believed[tile]

        def fits(worst: Rank, tile: int, thing: Thing) -> bool:
            if thing.entity not in ranks:
                ranks[thing.entity] = self._rank(me, tile, thing)
            return ranks[thing.entity] <= worst

        site = self._site_of_job(me)
        if site and (there := things_on(site)) and fits(Rank.FREE, *there[0]) and nearest_thing(me, there):
            return there[0], []
        own, tiles = self._reserved(me, things_on), tiles_to_recall(world, me.entity, self.what)
        for rank in (Rank.FREE, Rank.TAKEN, Rank.LAST_RESORT, Rank.TAKEN_LAST_RESORT):
            # It holds to a thing that it has claimed or begun to use, and does not go from one line to another.
            is_free = rank in (Rank.FREE, Rank.LAST_RESORT)
            least, booked = (
                (self.holds_to, fully_booked(world, self.standing)) if is_free else (Standing.COMING, frozenset())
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

    def _site_of_job(self, me: Actor) -> int:
        """If it is after the thing of its standing job: where it believed that to be. Else NOWHERE."""
        job = me.world.try_get(me.entity, Assignment)
        return job.tile if job and job.thing == self.what.name else NOWHERE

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
        if is_in_line or can_tell(world, me.entity, tile):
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
        in_view = can_tell(world, me.entity, tile)
        is_in_line = (own_standing(world, me.entity, self.thing) or 0) >= Standing.WAITING
        if in_view and (place := self._place_in_queue(me, tile)):
            if is_in_line or me.distance(place) < 2 or me.get(Route).stalled >= LOOKS_ROUND_EVERY:
                return self.join_line(me, place)
            nearer = Wait(place, world.tick + LOOKS_ROUND_EVERY - 1, on_news=True)
            return me.until(nearer, then=self.start, otherwise=self.join_line)
        if not is_in_line and (too_far > 0 or (away and not in_view)):
            nearer = Wait(reach_of(tile), world.tick + max(too_far, 1) - 1, on_sight=True, on_news=True)
            return me.until(nearer, then=self.start, otherwise=self.join_line)
        return self.join_line(me)

    def _place_in_queue(self, me: Actor, tile: int) -> Goal | None:
        """Behind those who are there already. None if there is no queue here, or no room in it."""
        if not has_a_queue(me.world, self.thing):
            return None
        ahead, line = ents_ahead(me.world, me.entity, self.thing, Standing.WAITING, 0), line_at(me.world, tile)
        place = max(ahead - self.slots(me, self.thing), 0) + 1
        return goal_at(line[place]) if place < len(line) and me.distance(goal_at(line[place])) < FAR else None

    def join_line(self, me: Actor, place: Goal | None = None) -> Outcome:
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
        me.reserve(self.thing, Standing.WAITING, ticks_away(me, tile) if tile and not place else 0)
        last_tick, reason = world.tick + LOOKS_ROUND_EVERY - 1, "blocked" if is_kept else "queueing"
        goal = None if place is None or me.is_at(place) else place
        waiting = Wait(goal, last_tick, on_news=True, reason=reason, is_bound_to_end=True)
        return me.until(waiting, then=self.start, otherwise=self.start if goal else None)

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
        is_furniture = (me.world.try_get(self.thing, Item) or Item()).fixed
        if self.searches() and not self._site_of_job(me) and (outcome := self.look_further(me, opens=not is_furniture)):
            return outcome
        if unreachable:
            return me.walk(Goal(tuple(unreachable)), reach=Reach.ON_OR_BESIDE, watching=True, then=self.start)
        return me.fail(next(reversed(self.given_up.values()), self.search.reason))
