"""What an ent sees, and what it believes of the rest."""

from enum import IntEnum

import numpy as np

from ..ecs import Entity, Identity, component, field, resource
from ..ecs.fields import Array
from .motion import Mover
from .places import Goal
from .tilemap import NO_ROOM, NOWHERE, Glimpse

SIGHTINGS = 8
ALL_ROUND = 360.0
LONG_AGO = -(1 << 30)
MANY_ROOMS = -2
"""Stands for a view that is not simply that of one or two rooms."""


@component(columnar=True)
class Sight:
    """An ent sees the room that it is in, with its walls and doors, and both rooms from a doorway or stairs."""

    radius: int = field(
        default=0, dtype=np.int32, min=0, max=200, doc="If above 0, it sees this far in a line instead."
    )
    cone: float = field(
        default=ALL_ROUND, min=1, max=ALL_ROUND, doc="Degrees. It sees only so wide, round the way that it faces."
    )
    changed: bool = field(default=True, internal=True, doc="The tiles in view, or what is on them, have just changed.")
    missed: bool = field(default=True, internal=True, doc="It must look over all that it has in view again.")
    radius_used: int = field(default=0, dtype=np.int32, internal=True, doc="Its radius when perception last ran.")
    cone_used: float = field(default=ALL_ROUND, internal=True, doc="Its cone then,")
    facing: int = field(default=0, dtype=np.int8, internal=True, doc="and the way that it faced.")
    by_tiles: bool = field(default=False, internal=True, doc="It does not simply see whole rooms.")
    company_changed: bool = field(default=False, internal=True, doc="Another ent came into view or left it.")
    rooms: Array = field(
        default=NO_ROOM, dtype=np.int32, shape=(2,), internal=True, doc="Those in view, or MANY_ROOMS."
    )
    alert: bool = field(default=False, internal=True, doc="It reports the ents that come into view.")
    seen_ents: Array = field(default=0, dtype=np.int32, shape=(SIGHTINGS,), internal=True, doc="The latest it saw,")
    seen_tiles: Array = field(default=0, dtype=np.int32, shape=(SIGHTINGS,), internal=True, doc="where,")
    seen_ticks: Array = field(default=0, dtype=np.int32, shape=(SIGHTINGS,), internal=True, doc="and when.")


class Direction(IntEnum):
    """Numbered as the ways of a step are."""

    EAST = 0
    SOUTH = 1
    WEST = 2
    NORTH = 3
    SOUTH_EAST = 4
    SOUTH_WEST = 5
    NORTH_WEST = 6
    NORTH_EAST = 7


DIRECTION_NAMES = tuple(each.name.lower() for each in Direction)


@component(columnar=True, requires=(Mover,), short={"facing": "direction"})
class Facing:
    """The way that an ent last stepped or turned. An ent with a cone of sight always has this."""

    direction: Direction = field(default=Direction.EAST, min=0, max=max(Direction))
    looks_at: int = field(default=NOWHERE, dtype=np.int32, internal=True, doc="The tile it turns to in this tick,")
    turns_to: int = field(default=-1, dtype=np.int8, internal=True, doc="or else the direction, if any.")


@component(columnar=True, internal=True)
class LookingRound:
    """While an ent has this, it turns to the right in each tick."""

    eighths: int = field(default=2, dtype=np.int8, min=1, max=4, doc="Of a circle.")


@component
class Opaque:
    """While this thing lies on a tile, nothing is seen or shot through that tile."""


@component(requires=(Sight,), short={"knows": "knows"})
class Memory:
    """What an ent believes of the map. An ent without one always knows the true map."""

    knows: list[Goal] | None = field(default=None, doc="The only rooms that it knows at first. By default, all.")
    unknown_rooms: set[int] = field(factory=set, internal=True)
    knows_up_to: Entity = field(default=0, internal=True, doc="Later entities came after it, and are news to it.")
    ruled_out: set[Entity] = field(factory=set, internal=True, doc="Ents that it has sought, and that are gone.")
    tiles: dict[int, Glimpse] = field(
        factory=dict, internal=True, doc="What it has seen to differ from `TileMap.at_first`, which all ents share."
    )
    learnt_at: dict[int, int] = field(factory=dict, internal=True, doc="The tick of each change that it could tell of.")


@resource
class Ghosts:
    """The latest ents to have left the world, and where each started. Others may believe that they are still about."""

    ents: dict[Entity, tuple[Identity, int]] = field(factory=dict)
    sides: dict[Entity, int] = field(factory=dict, doc="The factions of those that had one.")
