"""The state of the job board, and why a job is not being done. Asking changes nothing."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import fields, is_dataclass
from itertools import islice
from typing import NamedTuple

from ...components.matches import Match
from ...components.minds import Mind, Orders, Tasks
from ...components.motion import FAR, Mover, Position
from ...components.tilemap import NOWHERE
from ...components.work import JobBoard, JobKey, SetAside, Setback
from ...ecs import Entity, World
from ...ecs.fields import NO_ENTITY
from ..brain import Actor
from ..perception.candidates import candidates
from ..perception.queries import believed_ents, believed_things, outermost
from ..steps.choosing import reach_of
from .board import kinds_of_job, takers
from .offers import qualifies
from .working import Work

MOST_ASKED = 40
"""Workers, when finding out whether any knows of a job and can reach it."""


class Listing(NamedTuple):
    kind: str
    jobs: list[JobKey]
    taken: int
    set_aside: list[JobKey]


def listings(world: World) -> list[Listing]:
    """All the jobs that there truly are, by kind, but for those that rest."""
    by_kind = {
        kind: [(kind, thing) for thing in candidates(world, rules.for_each)] if rules.for_each else []
        for kind, rules in kinds_of_job(world).items()
    }
    for name, posting in world.resource(JobBoard).posted.items():
        by_kind.setdefault(posting.kind, []).append((name, NO_ENTITY))
    taken, aside = world.cache(takers), {job for _, each in world.query(SetAside) for job in each.jobs}
    resting = {job for job, until in world.resource(JobBoard).resting.items() if until > world.tick}
    return [
        Listing(
            kind,
            [job for job in jobs if job not in resting],
            sum(job in taken for job in jobs),
            [job for job in jobs if job in aside and job not in taken and job not in resting],
        )
        for kind, jobs in by_kind.items()
    ]


def jobs_about(world: World, thing: Entity) -> list[JobKey]:
    kinds, posted = kinds_of_job(world).items(), world.resource(JobBoard).posted.items()
    standing = [(kind, thing) for kind, rules in kinds if rules.for_each and rules.for_each.fits(world, thing)]
    return standing + [(name, NO_ENTITY) for name, posting in posted if posting.thing == world.name_of(thing)]


def setback_words(setback: Setback) -> str:
    return setback.reason.replace("_", " ") + (f" ({setback.what})" if setback.what else "")


def status_of(world: World, job: JobKey) -> str:
    """Who is on it, or else why nobody is."""
    board = world.resource(JobBoard)
    if worker := world.cache(takers).get(job):
        return f"taken by {world.name_of(worker)}"
    if board.resting.get(job, 0) > world.tick:
        return f"done, and on offer again at tick {board.resting[job]}"
    if setbacks := Counter(setback_words(each.jobs[job]) for _, each in world.query(SetAside) if job in each.jobs):
        return f"set aside by {setbacks.total()}: {setbacks.most_common(1)[0][0]}"
    kind = job[0] if job[1] else board.posted[job[0]].kind
    workers = [Actor(world, each) for each in islice(_workers(world, kind), MOST_ASKED)]
    if not workers:
        return f"nobody has `work` for {kind}"
    if job[1] and world.has(holder := outermost(world, job[1]), Mover) and holder != job[1]:
        return f"{world.name_of(holder)} is carrying it"
    with world.sparing_the_dice():
        workers = [me for me in workers if qualifies(me, kind)]
    if not workers:
        return "its `when` holds for nobody"
    places = [(me, tile) for me in workers for tile in _believed_places(me, job)]
    if not places:
        return "nobody knows of it"
    if not any(tile == NOWHERE or me.is_at(reach_of(tile)) or me.distance(reach_of(tile)) < FAR for me, tile in places):
        return "nobody knows a way to it"
    return "on offer until someone is free for it"


def _believed_places(me: Actor, job: JobKey) -> list[int]:
    if not job[1]:
        return [me.world.resource(JobBoard).posted[job[0]].tile]
    match = Match(name=me.world.name_of(job[1]))
    if me.world.has(job[1], Mover):
        return list(believed_ents(me.world, me.entity, match).values())
    return [tile for tile, _ in believed_things(me.world, me.entity, match)]


def _workers(world: World, kind: str) -> Iterator[Entity]:
    for entity, tasks in world.query(Tasks):
        steps = [tasks, world.try_get(entity, Orders), world.try_get(entity, Mind)]
        if world.has(entity, Position) and _has_work(steps, kind):
            yield entity


def _has_work(part: object, kind: str) -> bool:
    if isinstance(part, Work):
        return not part.jobs or kind in part.jobs
    if is_dataclass(part):
        part = [getattr(part, each.name) for each in fields(part)]
    parts = part.values() if isinstance(part, dict) else part if isinstance(part, list) else ()
    return any(_has_work(each, kind) for each in parts)
