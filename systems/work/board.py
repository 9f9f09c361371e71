"""The job board: the kinds of job, who has taken what, and an index of the single jobs."""

from collections import defaultdict
from typing import Any, TypeVar

from ...components.work import IT, Assignment, Job, JobBoard, JobKey, Jobs, Posting, SetAside
from ...ecs import Entity, World, on_add, on_remove
from ...ecs.fields import NO_ENTITY
from ...ecs.state.freezing import freeze, thaw
from ..perception.recall import TileSet

T = TypeVar("T")
_PLAIN_JOB = Job()


def kinds_of_job(world: World) -> dict[str, Job]:
    return (world.try_resource(Jobs) or Jobs()).kinds


def rules_for(world: World, kind: str) -> Job:
    return kinds_of_job(world).get(kind, _PLAIN_JOB)


def for_thing(steps: T, name: str) -> T:
    """A copy, with the name in place of `$it`."""

    def filled(frozen: Any) -> Any:
        return tuple(map(filled, frozen)) if type(frozen) is tuple else name if frozen == IT else frozen

    return thaw(filled(freeze(steps)))  # type: ignore[no-any-return]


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


def take_down(world: World, name: str) -> None:
    postings = world.cache(Postings)
    postings.remove(name, world.resource(JobBoard).posted.pop(name))
    for _, aside in world.query(SetAside):
        aside.jobs.pop((name, NO_ENTITY), None)
