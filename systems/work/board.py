"""The job board: the kinds of job, who has taken what, and an index of the single jobs."""

from collections import defaultdict
from copy import copy
from dataclasses import fields, is_dataclass, replace
from typing import Any

from ...components.matches import Match
from ...components.motion import Position
from ...components.places import Goal
from ...components.tilemap import NOWHERE
from ...components.work import IT, Assignment, Job, JobBoard, JobKey, Jobs, Posting, SetAside
from ...ecs import Entity, World, on_add, on_remove
from ...ecs.fields import NO_ENTITY
from ...ecs.state.freezing import clone
from ..perception.recall import TileSet
from ..terrain.litter import things_on

MOST_REMEMBERED = 500
"""Jobs that were done on things that are now gone."""
_SWEEP_EVERY = 64
_PLAIN_JOB = Job()


def kinds_of_job(world: World) -> dict[str, Job]:
    return (world.try_resource(Jobs) or Jobs()).kinds


def rules_for(world: World, kind: str) -> Job:
    return kinds_of_job(world).get(kind, _PLAIN_JOB)


def for_thing(part: Any, name: str) -> Any:
    """A copy of steps, or of a part of one, with the name in place of `$it`."""
    if isinstance(part, str):
        return name if part == IT else part
    if type(part) is list:
        return [for_thing(each, name) for each in part]
    if type(part) is Match:
        return replace(part, name=name) if part.name == IT else part
    if isinstance(part, int | float | Goal | None):
        return part
    if not is_dataclass(part):
        return clone(part)
    filled = copy(part)
    for key in (each.name for each in fields(part)):
        object.__setattr__(filled, key, for_thing(getattr(part, key), name))
    return filled


def takers(world: World) -> dict[JobKey, Entity]:
    """A cache."""
    return {each.job: entity for entity, each in world.query(Assignment)}


@on_add(Assignment)
def note_taker(world: World, entity: Entity) -> None:
    world.cache(takers)[world.get(entity, Assignment).job] = entity


@on_remove(Assignment)
def forget_taker(world: World, entity: Entity) -> None:
    world.cache(takers).pop(world.get(entity, Assignment).job, None)


class Pile:
    """The single jobs of one kind and priority, by their tiles, the oldest first."""

    def __init__(self) -> None:
        self.tiles, self.names = TileSet(), dict[int, list[str]]()


class Postings:
    """A cache: by kind, and then by priority."""

    def __init__(self, world: World) -> None:
        self.piles: dict[str, dict[float, Pile]] = defaultdict(dict)
        for name, posting in world.resource(JobBoard).posted.items():
            self.add(name, posting)

    def add(self, name: str, posting: Posting) -> None:
        pile = self.piles[posting.kind].setdefault(posting.priority, Pile())
        pile.names.setdefault(posting.tile, []).append(name)
        if posting.tile:
            pile.tiles.add(posting.tile)

    def remove(self, name: str, posting: Posting) -> None:
        names = self.piles[posting.kind][posting.priority].names
        names[posting.tile].remove(name)
        if not names[posting.tile]:
            del names[posting.tile]
        if not names:
            del self.piles[posting.kind][posting.priority]
        if not self.piles[posting.kind]:
            del self.piles[posting.kind]


def note_done(world: World, job: JobKey, kind: str) -> None:
    """The board tells everyone, so that nobody goes by an old memory to a job that is over."""
    board, rules = world.resource(JobBoard), rules_for(world, kind)
    if not (job[1] and rules.for_each):
        take_down(world, job[0])
    elif not (world.exists(job[1]) and rules.for_each.fits(world, job[1])):
        board.crossed_off[job] = position.tile if (position := world.try_get(job[1], Position)) else NOWHERE
        board.crossed_off_lately += 1
        if board.crossed_off_lately > max(MOST_REMEMBERED, len(board.crossed_off) // 2):
            latest = set(list(board.crossed_off)[-MOST_REMEMBERED:])
            board.crossed_off = {
                each: tile for each, tile in board.crossed_off.items() if each in latest or world.exists(each[1])
            }
            board.crossed_off_lately = 0
    elif rules.rest:
        if len(board.resting) % _SWEEP_EVERY == 0:
            board.resting = {each: until for each, until in board.resting.items() if until > world.tick}
        board.resting[job] = world.tick + 1 + rules.rest


def is_on_offer(world: World, job: JobKey) -> bool:
    board = world.resource(JobBoard)
    if (tile := board.crossed_off.get(job)) is not None and (match := rules_for(world, job[0]).for_each):
        is_as_it_was_left = not (match.values or _names_rooms(match)) and job[1] in things_on(world, tile)
        if is_as_it_was_left or not (world.exists(job[1]) and match.fits(world, job[1])):
            return False
    return job not in world.cache(takers) and board.resting.get(job, 0) <= world.tick


def _names_rooms(match: Match) -> bool:
    """Unlike an area, a room can grow and shrink."""
    return bool((match.inside and match.inside.rooms) or (match.outside and match.outside.rooms))


def take_down(world: World, name: str) -> None:
    postings = world.cache(Postings)
    postings.remove(name, world.resource(JobBoard).posted.pop(name))
    for _, aside in world.query(SetAside):
        aside.jobs.pop((name, NO_ENTITY), None)
