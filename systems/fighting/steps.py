"""Attacking, and taking cover."""

import numpy as np

from ...components.abilities import Pursuit
from ...components.factions import Allegiance
from ...components.fighting import Assault, Health
from ...components.matches import ANY_ENEMY, Match, Someone
from ...components.minds import Wait
from ...components.motion import FAR, Position
from ...components.places import Goal
from ...components.senses import Sight
from ...components.tilemap import NOWHERE, TileMap
from ...ecs import Entity, field, kernel
from ...ecs.fields import NO_ENTITY, Array
from ..alarms.combing import COMBING_RADIUS, COMBING_TICKS, Comb
from ..brain import Actor, Outcome, behaviour
from ..brain.behaviours import Errand, part
from ..navigation.queries import believed_costs
from ..perception.facing import look_at
from ..perception.queries import believed_scenery, eye_of, visible_from
from ..perception.telling import suspect_of
from ..perception.vision import Scenery
from ..steps.meeting import Meet, ents_in_view
from ..terrain.regions import area_tiles
from .armoury import cover_of, damage_by_range
from .ballistics import weigh_fire

WALK = 0.04
"""The share of the enemy's fire that is worth a tick's walk to escape."""
_MOST_THREATS = 8


def _victim_in_view(me: Actor, who: Match) -> Entity:
    """The nearest that can be hurt, or NO_ENTITY."""
    world = me.world
    if who == ANY_ENEMY:
        nearest = own.enemy if (own := world.try_get(me.entity, Allegiance)) else NO_ENTITY
        if not nearest or (world.has(nearest, Health) and world.has(nearest, Position)):
            return nearest
    return next((each for each in ents_in_view(me, who) if world.has(each, Health)), NO_ENTITY)


@behaviour
class Attack(Errand):
    """Fight matching ents that have `Health`. If none is in view at first, seek one as `pursue` does.

    It closes in until it deals half of what it could. For one that it loses, it searches round the last known place.

    Done when it has seen its target die, and sees no other. Fails with `unarmed` if it has no weapon that it can use,
    with `not_found` if a search comes to nothing, and with `no_route`, `blocked` or `no_progress`.
    """

    who: Someone
    radius: int = field(default=COMBING_RADIUS, min=0, max=100, doc="How far it searches, in steps.")
    ticks: int = field(default=COMBING_TICKS, min=0, max=1_000_000, doc="And for how long at most.")
    last_seen: int = field(default=NOWHERE, internal=True)

    def start(self, me: Actor) -> Outcome:
        if not damage_by_range(me.world, me.entity).any():
            return me.fail("unarmed")
        if not me.world.has(me.entity, Sight):
            me.world.add(me.entity, Sight())
        if outcome := self._engage(me):
            return outcome
        return self._search(me) if self.last_seen else me.call(Seek(self.who), then=self.start)

    def _engage(self, me: Actor) -> Outcome | None:
        if not (target := _victim_in_view(me, self.who)):
            return None
        self.last_seen = me.world.get(target, Position).tile
        assault = Assault(target, self.last_seen, any_enemy=self.who == ANY_ENEMY)
        fighting = Wait(events=("felled",), fails_on=("lost", "unarmed"), component=assault)
        return me.until(fighting, then=self.go_on, otherwise=self.lose)

    def go_on(self, me: Actor) -> Outcome:
        me.note_progress()
        return self._engage(me) or me.done()

    def lose(self, me: Actor) -> Outcome:
        if me.failure != "lost":
            return me.fail(me.failure or "blocked")
        self.last_seen = int(me.tile)  # it has come to where it last saw its target
        return self._engage(me) or self._search(me)

    def _search(self, me: Actor) -> Outcome:
        hunt = Hunt(self.last_seen, self.radius, self.ticks, who=self.who)
        return me.call(hunt, then=self.give_up, otherwise=self.give_up)

    def give_up(self, me: Actor) -> Outcome:
        if outcome := self._engage(me):
            return outcome
        if self.who == ANY_ENEMY and (own := me.world.try_get(me.entity, Allegiance)):
            own.suspect = NO_ENTITY
        return me.fail("not_found")


@part
class Seek(Meet):
    """Finds an ent, and ends as soon as it is in view."""

    def start(self, me: Actor) -> Outcome:
        if _victim_in_view(me, self.who):
            return me.done()
        self.but_not = sorted({*self.but_not, *ents_in_view(me, self.who)})  # these cannot be hurt
        return super().start(me)

    def achieved(self, me: Actor) -> bool:
        return _victim_in_view(me, self.who) != NO_ENTITY

    def chasing(self, pursuit: Pursuit) -> Wait:
        pursuit.catches, pursuit.distance = False, 0
        return Wait(on_sight=True, fails_on=("lost",), component=pursuit)

    def _go_after(self, me: Actor, pursuit: Pursuit) -> Outcome:
        outcome = super()._go_after(me, pursuit)
        outcome.then = self.start.__name__
        return outcome


@part
class Hunt(Comb):
    who: Match = field(factory=Match)

    def achieved(self, me: Actor) -> bool:
        return _victim_in_view(me, self.who) != NO_ENTITY

    def listening(self, me: Actor, wait: Wait) -> Wait:
        wait.events, wait.on_sight = ("spotted",), self.who != ANY_ENEMY
        return wait


@behaviour
class TakeCover(Errand):
    """Go where walls and furniture best shelter the ent from matching ents, and turn towards them.

    It reckons with those in view, or else with the last enemy that it saw, was struck by or was told of.

    Done when it stands where it believes itself sheltered from where they were, or if it knows of none. Fails with
    `not_found` if it knows no such place within `range`, and as `go_to` does.
    """

    who: Someone = field(default=ANY_ENEMY, key="from", doc="By default, `{hostile: true}`.")
    range: int = field(default=8, min=0, max=100, doc="The farthest that it goes, in ticks of walking.")
    shoots: bool = field(default=False, doc="Only take a place from which it could hit one of them.")
    threats: list[int] = field(factory=list, internal=True)

    def start(self, me: Actor) -> Outcome:
        world, suspect = me.world, suspect_of(me.world, me.entity)
        if seen := ents_in_view(me, self.who)[:_MOST_THREATS]:
            self.threats = [world.get(each, Position).tile for each in seen]
        elif not self.threats and suspect and (self.who == ANY_ENEMY or self.who.fits(world, suspect.ent)):
            self.threats = [suspect.tile]
        if not self.threats:
            return me.done()
        shelter = self._shelter(me)
        return me.walk(shelter, then=self.crouch) if shelter else me.fail("not_found")

    def crouch(self, me: Actor) -> Outcome:
        look_at(me.world, me.entity, self.threats[0])
        return me.done()

    def _shelter(self, me: Actor) -> int:
        world, tilemap = me.world, me.world.resource(TileMap)
        tiles = area_tiles(tilemap, tilemap.square_round(me.tile, self.range))
        scenery, walks = believed_scenery(world, me.entity), believed_costs(world, me.entity, Goal((me.tile,)), tiles)
        records = scenery.grid.tiles[tiles]
        is_taken = visible_from(world, eye_of(world, me.entity), tiles) & (tilemap.occupant[tiles] != NO_ENTITY)
        is_free = (records["clutter"] == 0) & ~records["locked"] & ~np.isin(tiles, self.threats)
        is_option = (walks <= self.range) & is_free & (~is_taken | (tiles == me.tile))
        tiles, walks, facts = tiles[is_option], walks[is_option], np.zeros((2, np.count_nonzero(is_option)))
        _weigh(scenery, cover_of(world), damage_by_range(world, me.entity), tiles, np.array(self.threats), facts)
        fits = (facts[0] > 0) & ((facts[1] > 0) | (not self.shoots))
        return int(tiles[fits][(facts[0] - WALK * walks)[fits].argmax()]) if fits.any() else NOWHERE


@kernel(allocates=False)
def _weigh(scenery: Scenery, cover: float, damage: Array, tiles: Array, threats: Array, facts: Array) -> None:
    for index in range(len(tiles)):
        facts[0, index], facts[1, index] = weigh_fire(scenery, cover, FAR, damage, tiles[index], threats)
