"""Where things are, where ents are going, and what each means to do in this tick."""

from enum import IntEnum
from typing import Literal

import numpy as np

from ..ecs import Entity, World, component, field
from ..ecs.fields import NO_ENTITY, Array
from .grounds import GroundCosts
from .places import Goal
from .tilemap import MAX_GROUNDS, MAX_WAYS, NOWHERE

FAR = 1 << 28
"""The cost of what cannot be reached. A few of them can be added without overflow."""


@component(columnar=True, internal=True, read_only=True)
class Position:
    """Where an ent stands or a thing lies. What is held has none."""

    x: int = field(dtype=np.int32)
    y: int = field(dtype=np.int32)
    floor: int = field(dtype=np.int32)
    tile: int = field(dtype=np.int32)
    previous: int = field(dtype=np.int32, doc="The tile before the last tick.")
    origin: int = field(dtype=np.int32, doc="The tile where it was put into the world.")

    def as_content(self) -> tuple[int, int, int]:
        """So that it can be given wherever a position can."""
        return self.x, self.y, self.floor


@component(short={"at": "where", "in": "where"})
class Placement:
    """Puts a new entity on the map, and is then replaced by its Position."""

    where: Goal = field(doc="A position, or rooms and areas from which a free tile is drawn.")


class Act(IntEnum):
    NONE = 0
    WAIT = 1
    MOVE = 2
    PICK_UP = 3
    PUT_DOWN = 4
    UNLOCK = 5
    OPEN = 6
    USE = 7
    SHOOT = 8


class Purpose(IntEnum):
    """Why a thing is picked up or put down."""

    OWN = 0
    CLEARING = 1
    IN_PASSING = 2
    DELIVERY = 3


@component(columnar=True, internal=True)
class Intent:
    """What an ent will try in this tick. The last system to write it wins, and it is cleared after the tick."""

    action: Act = Act.NONE
    tile: int = field(default=NOWHERE, dtype=np.int32, doc="Its own tile or a neighbour.")
    thing: Entity = field(default=NO_ENTITY, dtype=np.int32)
    receiver: Entity = field(default=NO_ENTITY, dtype=np.int32, doc="Who or what gets the thing that is put down.")
    purpose: Purpose = Purpose.OWN
    firm: bool = field(default=False, doc="The ent does this or stands still, and is not pushed.")
    routed: bool = field(default=False, doc="The intent serves the ent's route.")
    succeeded: bool = False


class Trouble(IntEnum):
    NONE = 0
    NO_ROUTE = 1
    BLOCKED = 2


@component(columnar=True, internal=True)
class Route:
    """How an ent is getting on towards its Destination."""

    walking: bool = field(default=False, doc="False for an ent that only keeps to its spot.")
    spot: int = field(default=NOWHERE, dtype=np.int32, doc="The goal, if that is one tile.")
    next: int = field(default=NOWHERE, dtype=np.int32, doc="The tile that it would like to step to.")
    remaining: int = field(default=FAR, dtype=np.int32, doc="To the goal or the end of this leg, in `TileMap.unit`s.")
    best: int = field(default=FAR, dtype=np.int32, doc="The least that `remaining` has been.")
    setback: int = field(default=0, dtype=np.int32, doc="The most ticks by which it has since been above that.")
    stalled: int = field(default=0, dtype=np.int32, doc="Ticks since `best` fell.")
    urgency: float = field(default=0.0, doc="Right of way: ticks since it was at its goal, and a tie-break.")
    trouble: Trouble = Trouble.NONE
    waited: int = field(default=0, dtype=np.int32, doc="Patience used.")
    crowded_out: int = field(default=0, dtype=np.int32, doc="Ticks off its spot since it came to rest.")
    adrift: bool = field(default=False, doc="It has given up its spot, and stays wherever it is pushed.")
    heading: int = field(default=-1, dtype=np.int8, doc="The way of its last step.")
    has_legs: bool = False
    errand: int = field(default=0, dtype=np.int32, doc="The same for ents that are bound for the same goal.")
    in_lanes: bool = field(default=False, doc="It has met dense traffic on this walk.")
    restless: int = field(default=0, dtype=np.int32, doc="At rest: ticks lost off its spot since a walker pushed it.")
    held_up: int = field(default=0, dtype=np.int16, doc="On legs: it rises in a tick without headway, and else falls.")
    backs_off: bool = field(default=False, doc="Until it gets on again, it lets ents of other teams push it.")
    skirting: int = field(default=0, dtype=np.int32, doc="It goes round standing ents until `remaining` is below this.")
    ways: Array = field(default=0, dtype=np.int32, shape=(MAX_WAYS,), derived=True, doc="`remaining` by each way.")
    surveyed: int = field(default=NOWHERE, dtype=np.int32, derived=True, doc="The tile for which `ways` holds.")
    view_row: int = field(default=-1, dtype=np.int32, derived=True, doc="The view of an ent with a Memory, if known.")
    guide: int = field(default=-1, dtype=np.int32, derived=True)
    stale: bool = field(default=True, derived=True, doc="The goal or the map has changed.")
    ent_revision: int = field(default=0, dtype=np.int32, derived=True, doc="`Mover.revision` when it was planned.")


@component(internal=True)
class Destination:
    """The part of a route that has no fixed size."""

    goal: Goal = field(factory=Goal)
    legs: list[int] = field(factory=list, doc="The doors still to pass, for an ent that plans on estimates.")
    leg_start: tuple[int, int] | None = field(default=None, doc="Where it entered this room, and the cost across.")
    exploring: bool = field(default=False, doc="It knows no route, and is heading for unknown rooms.")
    why_blocked: str = field(default="", doc="What the last search for a way through a stall found.")
    avoided: list[int] = field(factory=list, doc="Tiles where it met a stall that had no solution.")


@component(columnar=True, requires=(Intent, Route, Destination))
class Mover:
    """Makes an entity an ent: it takes up a tile, and walks."""

    speed: float = field(default=1.0, min=0.01, max=1, doc="Tiles a tick.")
    patience: int = field(default=50, dtype=np.int32, min=0, doc="Ticks without a way on before a step fails.")
    yields: bool = field(default=True, doc="Whether others can push it aside.")
    team: int = field(default=0, dtype=np.int16, min=0, doc="Ents of two teams above 0 cannot push each other.")
    costs: GroundCosts = field(
        default=0, dtype=np.uint8, shape=(MAX_GROUNDS,), read_only=True, doc="In place of the tiles' own."
    )
    debt: float = field(default=0.0, internal=True, doc="Ticks of its last step that are still to pass.")
    noticed_at: int = field(default=NOWHERE, dtype=np.int32, internal=True, doc="Its tile when perception last ran.")
    moves: int = field(default=0, internal=True)
    overruled: int = field(default=0, internal=True, doc="Times that right of way changed its move.")
    revision: int = field(default=0, dtype=np.int32, derived=True, doc="See `revise`.")


def revise(world: World, entity: Entity) -> None:
    """Raise an ent's revision, which caches compare: what it holds, or believes of the map, has changed."""
    if mover := world.try_get(entity, Mover):
        mover.revision = (mover.revision + 1) % 2**31


@component
class Planner:
    """How well an ent knows the distances between the doors of other rooms."""

    precision: Literal["exact", "remembered", "estimate"] = field(
        default="exact", doc="`estimate` is Manhattan distance; `remembered` is what it found when it last crossed."
    )
    crossings: dict[tuple[int, int], int] = field(factory=dict, internal=True)
