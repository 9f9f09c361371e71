"""Jobs, who is on them, and blueprints."""

from dataclasses import dataclass
from typing import Any

from ..ecs import Entity, PrototypeName, component, field, resource
from ..ecs.fields import NO_ENTITY
from ..ecs.schema.nodes import Node, unknown
from ..ecs.schema.reading import Reader
from .matches import Match
from .minds import NEVER, Condition, Step
from .things import Inventory
from .tile_kinds import TileKind
from .tilemap import NOWHERE

IT = "$it"
"""In a job's steps, the name of its thing."""
MAX_MATERIALS = 1000

JobKey = tuple[str, Entity]
"""A standing job is its kind and its thing, and a single one its name and NO_ENTITY."""


@dataclass(slots=True)
class Job:
    """A kind of job. In its steps, `$it` is the name of the job's thing."""

    do: list[Step] = field(factory=list, doc="Its steps.")
    for_each: Match | None = field(default=None, doc="There is one such job for each. Without it, only those posted.")
    priority: float = field(default=0.0, doc="A higher one is taken first, however far away.")
    when: Condition | None = field(default=None, doc="Only an ent for which this holds takes it.")
    rest: int = field(default=0, min=0, max=NEVER // 2, doc="Ticks before a thing's job, once done, is on offer again.")
    retry: int = field(default=200, min=1, max=NEVER // 2, doc="Ticks for which a passing hindrance sets it aside.")

    def __post_init__(self) -> None:
        if self.for_each and not self.do:
            raise ValueError("a job with `for_each` needs steps to `do`")


@dataclass(frozen=True, slots=True)
class Jobs:
    """A constant of the world: the kinds of job, by name."""

    kinds: dict[str, Job] = field(factory=dict)


class JobName(str):
    """A field of this type holds the name of a kind of job, from `jobs` or from a `post_job` of the timeline."""

    @classmethod
    def read(cls, node: Node, reader: Reader) -> str:
        kinds = (reader.world.try_resource(Jobs) or Jobs()).kinds
        if node.text() not in kinds:
            raise node.error(unknown("job", node.text(), kinds) + "; declare it under `jobs`" * (not kinds))
        return node.text()


@dataclass(slots=True)
class Posting:
    """A single job."""

    kind: str
    do: list[Step]
    priority: float
    thing: str = field(default="", doc="Its name.")
    tile: int = field(default=NOWHERE, doc="Where the posting says that it is, for choosing the nearest.")


@resource
class JobBoard:
    """What is not to be read off the things and the workers."""

    posted: dict[str, Posting] = field(factory=dict)
    serial: int = field(default=0, doc="For the names of those that are posted without one.")
    resting: dict[JobKey, int] = field(factory=dict, doc="Jobs that were done, and when they are on offer again.")
    crossed_off: dict[JobKey, int] = field(
        factory=dict, doc="Standing jobs whose doing left the thing gone or unmatched, the oldest first, with its tile."
    )
    crossed_off_lately: int = field(default=0, doc="How many, since those of things that are gone were last forgotten.")


@component(internal=True)
class Assignment:
    """An ent has this while it is on a job."""

    job: JobKey
    kind: str
    thing: str = field(default="", doc="The name of the job's thing.")
    tile: int = field(default=NOWHERE, doc="For a standing job: where the ent believed that to be.")
    held_before: list[Entity] = field(factory=list)


@dataclass(slots=True)
class Setback:
    """Why an ent could not do a job, and what must change before it tries again."""

    reason: str
    what: str | None
    until: int = field(default=NEVER, doc="For a hindrance that may pass by itself.")
    watched: tuple[Match, ...] = field(default=(), doc="The things whose coming or going may help.")
    beliefs: int = field(default=0, doc="A checksum of what it believed of those and of the ground.")
    thing: str = field(default="", doc="The name of the job's thing, which the ent may remember after it is gone.")


@component(internal=True)
class SetAside:
    """The jobs that an ent has found that it cannot do."""

    jobs: dict[JobKey, Setback] = field(factory=dict)


class Product(str):
    """A field of this type holds the qualified name of a prototype, where the text is no kind of tile."""

    @classmethod
    def read(cls, node: Node, reader: Reader) -> Any:
        if node.is_mapping or (len(node.text()) == 1 and not node.text().isalnum()):
            return TileKind.read(node, reader)  # for its error
        return PrototypeName.read(node, reader)


@component(requires=(Inventory,))
class Blueprint:
    """Something to be built where it lies. One that lies in a wall and becomes floor is digging."""

    becomes: TileKind | Product = field(doc='A tile such as "#", or a prototype.')
    needs: list[PrototypeName] = field(factory=list, doc="What must be brought, and is used up.")
    ticks: int = field(default=1, min=1, max=NEVER // 2, doc="How long the work takes. What is done of it is kept.")
    yields: list[PrototypeName] = field(factory=list, doc="What it leaves on the ground, such as the stone dug out.")
    room: str = field(default="", doc="If it closes off a room, that is named this with a number: `hut-1`.")

    def __post_init__(self) -> None:
        if max(len(self.needs), len(self.yields)) > MAX_MATERIALS:
            raise ValueError(f"a blueprint needs and yields at most {MAX_MATERIALS:,} things each")


@component(internal=True)
class Finishing:
    """An ent has this in the tick in which it would complete a blueprint."""

    blueprint: Entity = NO_ENTITY
