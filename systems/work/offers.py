"""Finds the job that an ent takes: of the highest priority, and then the nearest."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from functools import partial
from typing import NamedTuple

from ...components.matches import Match
from ...components.motion import Mover
from ...components.tilemap import NOWHERE, Thing
from ...components.work import JobBoard, JobKey
from ...ecs import Identity, World
from ...ecs.fields import NO_ENTITY
from ..brain import Actor
from ..brain.running import guarded
from ..perception.queries import believed_ents, recollection
from ..perception.recall import tiles_to_recall
from ..steps.choosing import Sighting, nearest_that_fits, nearest_thing
from .board import Pile, Postings, is_on_offer, kinds_of_job, rules_for

IsOpen = Callable[[JobKey], bool]


class Offer(NamedTuple):
    job: JobKey
    kind: str
    tile: int
    """NOWHERE for one that needs no walk to begin."""
    thing: str


def best_offer(me: Actor, kinds: Collection[str], passed_over: Collection[JobKey]) -> Offer | None:
    """Of these kinds, or with none of any."""
    world, piles = me.world, me.world.cache(Postings).piles

    def is_open(job: JobKey) -> bool:
        return job not in passed_over and is_on_offer(world, job)

    sources: dict[float, list[tuple[str, Callable[[], Offer | None]]]] = defaultdict(list)
    for kind in kinds or dict.fromkeys([*kinds_of_job(world), *sorted(piles)]):
        if match := (rules := rules_for(world, kind)).for_each:
            sources[rules.priority].append((kind, partial(_nearest_standing, me, kind, match, is_open)))
        for priority, pile in piles.get(kind, {}).items():
            sources[priority].append((kind, partial(_nearest_posted, me, kind, pile, is_open)))
    for priority in sorted(sources, reverse=True):
        if offers := [offer for kind, find in sources[priority] if qualifies(me, kind) and (offer := find())]:
            return _nearest(me, offers)
    return None


def qualifies(me: Actor, kind: str) -> bool:
    when = rules_for(me.world, kind).when
    return when is None or guarded(me, when, when.holds)


def _nearest(me: Actor, offers: list[Offer]) -> Offer:
    if len(offers) == 1 or not all(each.tile for each in offers):
        return min(offers, key=lambda each: each.tile != NOWHERE)
    nearest = nearest_thing(me, [(each.tile, _token(each.thing, number)) for number, each in enumerate(offers)])
    return offers[nearest[1].entity if nearest else 0]


def _token(name: str, entity: int = NO_ENTITY) -> Thing:
    """Stands in for a thing where the nearest of several places is sought."""
    return Thing(entity, Identity(name), False, False)


def is_for_ents(world: World, match: Match) -> bool:
    if match.name:
        return world.has(world.try_named(match.name) or NO_ENTITY, Mover)
    return bool(match.prototype) and Mover in world.prototypes.get(match.prototype).active


def _ents(me: Actor, match: Match) -> Iterator[Sighting]:
    for ent, tile in believed_ents(me.world, me.entity, match).items():
        if me.world.exists(ent):
            yield tile, _token(me.world.name_of(ent), ent)


def _nearest_standing(me: Actor, kind: str, match: Match, is_open: IsOpen) -> Offer | None:
    world = me.world
    if is_for_ents(world, match):
        found = nearest_thing(me, [each for each in _ents(me, match) if is_open((kind, each[1].entity))])
    elif held := [each for each in me.held(match) if is_open((kind, each))]:
        return Offer((kind, held[0]), kind, NOWHERE, world.name_of(held[0]))
    else:
        found = nearest_that_fits(
            me,
            tiles_to_recall(world, me.entity, match),
            recollection(world, me.entity, match),
            lambda _, thing: is_open((kind, thing.entity)),
        )
    return found and Offer((kind, found[1].entity), kind, found[0], found[1].identity.name)


def _nearest_posted(me: Actor, kind: str, pile: Pile, is_open: IsOpen) -> Offer | None:
    def oldest_on(tile: int) -> list[Sighting]:
        name = next((each for each in pile.names.get(tile, ()) if is_open((each, NO_ENTITY))), None)
        return [] if name is None else [(tile, _token(name))]

    anywhere = oldest_on(NOWHERE)
    found = anywhere[0] if anywhere else nearest_that_fits(me, pile.tiles, oldest_on, lambda *_: True, of_things=False)
    if found is None:
        return None
    name = found[1].identity.name
    return Offer((name, NO_ENTITY), kind, found[0], me.world.resource(JobBoard).posted[name].thing)
