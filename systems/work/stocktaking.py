"""What an ent believes that it has to work with: things by kind, how far they are, and the locked doors before them."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from ...components.matches import Match
from ...components.motion import FAR
from ...components.places import Goal, Reach
from ...components.reservations import Standing
from ...components.senses import Memory
from ...components.tilemap import TILE, Thing, TileMap
from ...ecs import Entity, Identity
from ...ecs.fields import NO_ENTITY
from ..brain import Actor
from ..navigation.beliefs import keys_held
from ..navigation.queries import believed_cost
from ..ownership import is_kept_from
from ..perception.queries import believed_glimpse, can_tell, recollection
from ..perception.recall import near_to_far, tiles_to_recall
from ..reservations import slots_of, tickets_of_others
from ..steps.choosing import reach_of
from ..terrain.regions import has_reached
from .recipes import Cookbook, Kind, identity_of_new, kind_of, usable_of

MOST_MEASURED, MOST_LOOKED_AT = 8, 64
"""Of one kind, and of one prototype. Of farther ones an ent assumes that there are enough."""
PLENTY = 10_000
TICKS_FOR_EACH_AHEAD = 10


@dataclass(slots=True)
class Holding:
    """All that an ent knows of one kind."""

    ticks: int
    """What a use of one takes,"""
    relief: dict[str, float]
    """and gives."""
    held: int = 0
    lying: list[tuple[float, int]] = field(default_factory=list)
    """The nearest that it can get to without a key: the ticks, and the tile."""
    more: int = 0
    locked_away: list[tuple[int, dict[int, float]]] = field(default_factory=list)
    """The tile of each, and the ticks to it from each locked door that leads there."""
    hindrance: str | None = None
    """Why others that it knows of cannot serve."""


class Stocktaking:
    def __init__(self, me: Actor, shunned: Collection[Kind], shut: Collection[int]) -> None:
        """It makes no plans with things of the `shunned` kinds that it does not hold, nor with the `shut` doors."""
        self.me, self.world, self._shunned, self._shut = me, me.world, shunned, shut
        self.kinds: dict[Kind, Holding] = {}
        self.words: dict[str, None] = {}
        """The prototypes and keys that it has use for."""
        self.ways_to_doors: dict[int, dict[int, float]] = {}
        """For each door that matters: the ticks to it from the ent, under 0, and from other doors."""
        self._seen: set[Entity] = set()
        self._looked_for: set[str] = set()
        self._has_keys = bool(keys_held(me.world, me.entity))
        for thing in me.held():
            identity = me.world.try_get(thing, Identity) or Identity("")
            self._holding(kind_of(me.world, thing), thing, identity).held += 1

    def consider(self, words: Iterable[str], need: str | None = None) -> None:
        """Take in such things, or those that relieve a need, and whatever it would take to make or reach them."""
        cookbook, known = self.world.cache(Cookbook), None
        self.words |= dict.fromkeys(words)
        tools = set(cookbook.relievers.get(need or "", ()))
        while known != (known := (len(self.words), len(self.kinds))):
            for word in (*self.words, *sorted(tools)):
                tools |= cookbook.makers.get(word, set())
            for word in (*self.words, *sorted(tools)):
                self._look_for(word)
            for kind in list(self.kinds):
                products = [identity_of_new(self.world, each) for each in kind.recipe.yields] if kind.recipe else []
                made = [kind_of(self.world, NO_ENTITY, each) for each in products]
                is_a_tool = [each.recipe is not None and each.lineage[0] in tools for each in made]
                is_wanted = any(is_a_tool) or any(each.is_a(word) for each in made for word in self.words)
                if kind.recipe and (is_wanted or need in kind.recipe.satisfies):
                    self.words |= dict.fromkeys(kind.recipe.consumes)
                    for each, identity in zip(made, products):
                        self._holding(each, NO_ENTITY, identity)
            self.words |= dict.fromkeys(map(self.key_of, self.ways_to_doors))
            if any(cookbook.makers.get(each, set()) - tools for each in tools):
                known = None

    def _holding(self, kind: Kind, thing: Entity, identity: Identity) -> Holding:
        if kind not in self.kinds:
            usable = usable_of(self.world, thing, identity)
            self.kinds[kind] = Holding(usable.ticks, usable.satisfies) if usable else Holding(1, {})
        return self.kinds[kind]

    def _look_for(self, word: str) -> None:
        if word in self._looked_for:
            return
        self._looked_for.add(word)
        world, entity, counts = self.world, self.me.entity, defaultdict[Kind, int](int)
        match = Match(word) if not word or word in world.registry["prototype"] else Match(name=word)
        things_on = recollection(world, entity, match)
        for _, tile in near_to_far(world, entity, tiles_to_recall(world, entity, match)):
            for _, thing in things_on(tile):
                kind = kind_of(world, thing.entity, thing.identity, portable=thing.portable)
                if thing.entity not in self._seen and kind not in self._shunned:
                    self._seen.add(thing.entity)
                    self._count(self._holding(kind, thing.entity, thing.identity), tile, thing)
                    counts[kind] += bool(self.kinds[kind].more)
            if counts and max(counts.values()) >= MOST_LOOKED_AT:
                self.kinds[max(counts, key=counts.__getitem__)].more = PLENTY
                break

    def _count(self, holding: Holding, tile: int, thing: Thing) -> None:
        world, me = self.world, self.me
        if len(holding.lying) >= MOST_MEASURED:
            holding.more += 1
        elif (is_in_view := can_tell(world, me.entity, tile)) and is_kept_from(world, thing.entity, me.name):
            holding.hindrance = holding.hindrance or "owned"
        elif (ticks := self.ticks_to(reach_of(tile))) < FAR:
            others = tickets_of_others(world, me.entity, thing.entity) if is_in_view else []
            ahead = sum(each.standing >= Standing.COMING for each in others) // slots_of(world, thing.entity)
            holding.lying.append((ticks + ahead * max(holding.ticks, TICKS_FOR_EACH_AHEAD), tile))
        else:
            holding.hindrance = "no_route"
            if doors := self.doors_before(tile):
                holding.locked_away.append((tile, doors))

    def ticks_to(self, goal: Goal, start: int | None = None) -> float:
        """Through no locked door. FAR if there is no such way."""
        if has_reached(self.world.resource(TileMap), start or self.me.tile, goal):
            return 0
        return believed_cost(self.world, self.me.entity, goal, start, keys=not self._has_keys)

    # Locked doors

    @cached_property
    def _keys(self) -> dict[int, str]:
        """By the doors that the ent believes to be locked, and that have one."""
        tilemap, memory = self.world.resource(TileMap), self.world.try_get(self.me.entity, Memory)
        if len(tilemap.keys) == 1:
            return {}
        tiles = sorted({*np.flatnonzero(tilemap.tiles["locked"]).tolist(), *(tilemap.at_first or ())} - {*self._shut})
        records = np.array([believed_glimpse(self.world, memory, each).state for each in tiles], np.int64).view(TILE)
        keys = (records["key"] * records["locked"]).tolist()
        return {tile: tilemap.keys[key] for tile, key in zip(tiles, keys) if key}

    def key_of(self, door: int) -> str:
        return self._keys[door]

    def doors_before(self, tile: int) -> dict[int, float]:
        """The ticks to a thing from each locked door that leads to it. The ways to those doors are noted."""
        return self._from_doors(reach_of(tile))

    def _from_doors(self, goal: Goal) -> dict[int, float]:
        found = {door: ticks for door in self._keys if (ticks := self.ticks_to(goal, door)) < FAR}
        for door in [each for each in found if each not in self.ways_to_doors]:
            beside, self.ways_to_doors[door] = Goal((door,), reach=Reach.BESIDE), {}
            if (ticks := self.ticks_to(beside)) < FAR:
                self.ways_to_doors[door] = {0: ticks}
            else:
                self.ways_to_doors[door] = {
                    each: cost for each, cost in self._from_doors(beside).items() if each != door
                }
        return found
