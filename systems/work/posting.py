"""Posting and cancelling single jobs."""

from ...components.minds import Step
from ...components.motion import Position
from ...components.places import Goal
from ...components.tilemap import NOWHERE, Terrain, TileMap
from ...components.work import IT, JobBoard, JobName, Posting
from ...ecs import Action, Entity, EntityName, Refused, World, action, field
from ...ecs.fields import NO_ENTITY
from ...ecs.schema.nodes import Node
from ...ecs.schema.reading import Reader
from ..brain.tasks import call_off
from ..perception.queries import outermost
from ..reporting.event_text import wording
from ..terrain.regions import goal_tiles
from ..timeline import entity_called
from .board import Postings, for_thing, rules_for, take_down, takers
from .working import CANCELLED, Work

JOB_POSTED = wording("job_posted", "a job is posted: {job}")
JOB_CANCELLED = wording("job_cancelled", "the job {job} is cancelled")


@action("post_job")
class PostJob(Action):
    """Put a single job on the board, where every ent knows of it. It stays until it is done or cancelled."""

    job: JobName | None = field(default=None, doc="Its kind, for `work` and for its defaults. By default, its name.")
    name: str | None = field(default=None, doc="For `cancel_job`. By default its kind, with a number.")
    do: list[Step] | None = field(default=None, doc="By default, the steps of its kind.")
    it: EntityName | None = field(default=None, doc="What `$it` stands for.")
    at: Goal | None = field(default=None, doc="Where it is, for choosing the nearest. By default, where `it` is now.")
    priority: float | None = field(default=None, doc="By default, that of its kind.")

    @classmethod
    def read_arguments(cls, node: Node, reader: Reader) -> "PostJob":
        known = reader.coming_names
        if known is not None and node.is_mapping and "it" in node.value and "do" in node.value:
            reader.coming_names = {*known, IT}
        try:
            posting = reader.abbreviated(cls, node)
        finally:
            reader.coming_names = known
        steps = rules_for(reader.world, posting.job or posting.name or "").do if posting.do is None else posting.do
        if not steps:
            raise node.error("post_job needs steps to `do`, or a `job` that has them")
        if not posting.it and for_thing(steps, "") != steps:
            raise node.error(f"the steps of this job use {IT}, so post_job needs `it`")
        return posting

    def perform(self, world: World) -> None:
        board, postings, kind = world.resource(JobBoard), world.cache(Postings), self.job or self.name or "job"
        if self.name in board.posted:
            raise Refused(f"a job called {self.name} is already posted")
        rules, thing = rules_for(world, kind), entity_called(world, self.it) if self.it else NO_ENTITY
        name = self.name
        while name is None or name in board.posted:
            board.serial += 1
            name = f"{kind}-{board.serial}"
        steps = for_thing(rules.do if self.do is None else self.do, self.it or "")
        priority = rules.priority if self.priority is None else self.priority
        board.posted[name] = Posting(kind, steps, priority, self.it or "", self._tile(world, thing))
        postings.add(name, board.posted[name])
        world.emit("job_posted", job=name)

    def _tile(self, world: World, thing: Entity) -> int:
        if self.at:
            tiles = goal_tiles(world, self.at)
            tiles = tiles[world.resource(TileMap).tiles["terrain"][tiles] != Terrain.WALL] if len(tiles) > 1 else tiles
            return int(tiles[len(tiles) // 2]) if len(tiles) else NOWHERE
        position = world.try_get(outermost(world, thing), Position)
        return position.tile if position else NOWHERE


@action("cancel_job")
class CancelJob(Action):
    """Take a single job off the board, and whoever is on it off the job. If it is not there, nothing happens."""

    name: str

    def perform(self, world: World) -> None:
        if self.name in world.resource(JobBoard).posted:
            if worker := world.cache(takers).get((self.name, NO_ENTITY)):
                call_off(world, worker, lambda step: isinstance(step, Work) and step.is_on_a_job, CANCELLED)
            take_down(world, self.name)
            world.emit("job_cancelled", job=self.name)
