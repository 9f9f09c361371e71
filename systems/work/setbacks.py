"""Sets a job aside for the ent that failed at it, until what that believes has changed in a way that could help."""

import zlib
from collections.abc import Collection, Iterator
from functools import cache

import numpy as np

from ...components.abilities import Bulldozer
from ...components.matches import Match
from ...components.minds import NEVER, Step, Usable
from ...components.senses import Memory
from ...components.tilemap import TILE, TileMap
from ...components.work import Assignment, JobKey, SetAside, Setback
from ...ecs import World
from ...ecs.registry import bare
from ..belongings import matches_in
from ..brain import Actor
from ..perception.queries import believed_things
from .recipes import declared

_LASTING = ("no_route", "not_found", "missing", "cycle", "too_complex", "walls_in")
"""These follow from what the ent believes. Any other hindrance may pass by itself."""
_CLUTTER = int(np.array([tuple(255 * (name == "clutter") for name in TILE.names or ())], TILE).view(np.int64)[0])


def set_aside(me: Actor, job: Assignment, steps: list[Step], retry: int) -> None:
    """For the failure that it has just had."""
    world, reason, what = me.world, me.failure or "blocked", me.lacking
    setback = Setback(reason, what, until=NEVER if reason in _LASTING else world.tick + retry, thing=job.thing)
    if reason in _LASTING:
        named = [each for each in matches_in(steps) if each != Match() and reason != "walls_in"]
        setback.watched = tuple(dict.fromkeys([*named, *_matches_for(world, reason, what)]))
        setback.beliefs = _checksum(me, setback.watched)
    if not world.has(me.entity, SetAside):
        world.add(me.entity, SetAside())
    me.get(SetAside).jobs[job.job] = setback


def _matches_for(world: World, reason: str, what: str | None) -> Iterator[Match]:
    if reason == "walls_in":
        yield Match(name=what or "")
        return
    prototypes = world.registry["prototype"]
    for key in world.resource(TileMap).keys[1:]:
        yield Match(key) if key in prototypes else Match(name=key)
    lacking = {name for name, _ in prototypes.items() if bare(name) in (what or "").split(" needs ")}
    yield from map(Match, sorted(_related(world, lacking)))


def _related(world: World, prototypes: set[str]) -> set[str]:
    """With all that recipes join them to."""
    recipes = [
        {name, *usable.consumes, *usable.yields}
        for name, _ in world.registry["prototype"].items()
        if (usable := declared(world, name, Usable)) and (usable.yields or usable.satisfies)
    ]
    while joined := [each for each in recipes if not each <= prototypes and not each.isdisjoint(prototypes)]:
        prototypes = prototypes.union(*joined)
    return prototypes


def _checksum(me: Actor, watched: tuple[Match, ...]) -> int:
    """A thing that only moves, as the cargo of a failed job does, changes nothing."""
    things = {thing.entity for match in watched for _, thing in believed_things(me.world, me.entity, match)}
    things.update(thing for match in watched for thing in me.held(match))
    return zlib.crc32(np.array(sorted(things), np.int64).tobytes(), _checksum_of_ground(me))


def _true_ground(_: World) -> dict[tuple[object, int], int]:
    return {}


def _checksum_of_ground(me: Actor) -> int:
    tilemap, memory = me.world.resource(TileMap), me.world.try_get(me.entity, Memory)
    that_matters = ~_CLUTTER if me.world.has(me.entity, Bulldozer) else -1
    if memory:
        at_first = tilemap.at_first or {}
        news = ((tile, (seen.state ^ at_first[tile].state) & that_matters) for tile, seen in memory.tiles.items())
        return zlib.crc32(
            np.array(sorted(each for each in news if each[1]), np.int64).tobytes(), len(memory.unknown_rooms)
        )
    known, key = me.world.cache(_true_ground), (tilemap.revision, that_matters)
    if key not in known:
        known.clear()
        known[key] = zlib.crc32((tilemap.states & that_matters).tobytes())
    return known[key]


def still_set_aside(me: Actor, tick: int) -> Collection[JobKey]:
    """It forgets the others. A passing hindrance counts if it had not passed by this tick."""
    world = me.world
    if (aside := world.try_get(me.entity, SetAside)) is None:
        return ()
    checksum = cache(lambda watched: _checksum(me, watched))
    aside.jobs = {
        job: setback
        for job, setback in aside.jobs.items()
        if (not job[1] or world.exists(job[1]) or believed_things(world, me.entity, Match(name=setback.thing)))
        and tick < setback.until
        and (setback.until < NEVER or checksum(setback.watched) == setback.beliefs)
    }
    if not aside.jobs:
        world.discard(me.entity, SetAside)
    return aside.jobs
