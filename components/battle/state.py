"""Matches, forces, squads and soldiers.

They refer to each other by row in their tables. Rows never move, as a match makes all its entities at the
start and keeps them: match `m` has the forces `2 * m + side`.
"""

from dataclasses import dataclass
from enum import IntEnum
from typing import Any

import numpy as np

from ...ecs import PrototypeName, component, field, resource
from ...ecs.fields import Array
from ..fighting import Weapon
from .zones import NO_ROAD, NO_ZONE

SIDES = ("blue", "red")
BLUE, RED, NOBODY = 0, 1, -1
NO_SQUAD = -1
BY_HAND = -1
"""The commander of a force whose coefficients are set from outside."""
ADVANCE, HOLD, FALL_BACK = 1.0, 0.5, 0.0
"""Coefficients of a road."""
MAX_SOLDIER_TYPES = 32


class Service(IntEnum):
    RESERVE = 0
    ALIVE = 1
    DEAD = 2


class Ending(IntEnum):
    """What decided a match."""

    NONE = 0
    BASE = 1
    TERRITORY = 2
    HEALTH = 3
    DRAW = 4


class Deed(IntEnum):
    WAIT = 0
    ATTACK = 1
    MOVE = 2


@component
class SoldierType:
    """Makes a prototype a type of soldier. A battle keeps it once for all soldiers of that type."""

    health: float = field(default=100.0, min=0.001, max=1e9)
    speed: float = field(default=4.0, min=0.01, max=1e9, doc="Metres a second.")
    profile: float = field(default=1.0, min=0.001, max=1000, doc="How much fire it draws, relative to its squad.")
    weapons: dict[str, Weapon] = field(factory=dict, doc="By name. Each shot uses the best for its range.")


@component(short={"soldiers": "soldiers"})
class SquadType:
    """Makes a prototype a type of squad."""

    soldiers: list[PrototypeName] = field(factory=list, doc="A soldier prototype for each member.")


def _guarded(default: int, dtype: type | None = None, doc: str = "") -> Any:
    """A column of a public component by which kernels find their way, so that users may only read it."""
    return field(default=default, dtype=dtype, doc=doc, read_only=True)


@component(columnar=True, internal=True)
class MatchState:
    """One battle, with its own clock and dice."""

    dice: int = field(default=0, doc="The key of all its random draws.")
    clock: int = field(default=0, dtype=np.int32, doc="Seconds played.")
    first_squad: int = field(default=0, dtype=np.int32)
    end_squad: int = field(default=0, dtype=np.int32)
    ending: Ending = Ending.NONE
    winner: int = field(default=NOBODY, dtype=np.int8, doc="0 for blue, 1 for red, -1 for nobody.")


@component(columnar=True, internal=True)
class Force:
    """One side of one match."""

    match: int = field(default=0, dtype=np.int32)
    side: int = field(default=BLUE, dtype=np.int8)
    base: int = field(default=0, dtype=np.int32, doc="The zone that it defends.")
    commander: int = field(default=BY_HAND, dtype=np.int32, doc="Its place in `Commanders`, or -1 for none.")
    next_squad: int = field(default=0, dtype=np.int32, doc="The first that is still in reserve.")
    end_squad: int = field(default=0, dtype=np.int32)
    seconds_gained: float = field(default=0.0, doc="How much sooner its waves come, by the rule `income`.")


@component(columnar=True, internal=True)
class Squad:
    """Where a squad is, and a summary of its soldiers."""

    match: int = _guarded(0, np.int32)
    side: int = _guarded(BLUE, np.int8)
    service: Service = _guarded(Service.RESERVE)
    zone: int = _guarded(NO_ZONE, np.int16)
    heading: int = _guarded(NO_ZONE, np.int16, "The zone that it is moving to, or -1 at rest.")
    post: int = _guarded(NO_ZONE, np.int16, "The zone that it was sent to by hand, or -1.")
    size: int = _guarded(0, np.int16, "Its living soldiers.")
    health: float = field(default=0.0, dtype=np.float32)
    speed: float = field(default=0.0, dtype=np.float32, doc="That of its slowest living soldier.")
    due: int = field(default=0, dtype=np.int32, doc="The second at which it may join the battle.")
    first_soldier: int = _guarded(0, np.int32)
    end_soldier: int = _guarded(0, np.int32)
    arms: Array = field(
        factory=lambda: np.zeros(MAX_SOLDIER_TYPES, np.uint8),
        dtype=np.uint8,
        shape=(MAX_SOLDIER_TYPES,),
        doc="Its living soldiers of each type.",
    )


@component(columnar=True, internal=True)
class Order:
    """What a squad's tactics have chosen. It stands until the squad is at rest again."""

    deed: Deed = Deed.WAIT
    zone: int = field(default=NO_ZONE, dtype=np.int16, doc="Where to move or to fire.")
    road: int = field(default=NO_ROAD, dtype=np.int16, doc="The road whose coefficient moved it.")


@component(columnar=True, internal=True)
class March:
    """A squad's progress along a link. It counts as in the new zone from half way."""

    origin: int = field(default=NO_ZONE, dtype=np.int16)
    elapsed: int = field(default=0, dtype=np.int32)
    seconds: int = field(default=0, dtype=np.int32, doc="How long the whole crossing takes.")


@component(columnar=True, internal=True)
class Volley:
    """The last time that a squad fired."""

    second: int = field(default=-1, dtype=np.int32, doc="The match's clock at the end of that tick.")
    target: int = field(default=NO_SQUAD, dtype=np.int32)
    damage: float = field(default=0.0, dtype=np.float32)


@component(columnar=True, internal=True)
class Soldier:
    """It dies in the tick in which its health reaches 0."""

    squad: int = _guarded(0, np.int32)
    kind: int = _guarded(0, np.int8, "Its place among the battle's soldier types.")
    service: Service = _guarded(Service.RESERVE)
    health: float = field(default=0.0, dtype=np.float32)
    speed: float = field(default=0.0, dtype=np.float32)
    profile: float = field(default=1.0, dtype=np.float32)


@resource
class Board:
    """The part of each match's state whose size depends on the field."""

    owners: Array = field(doc="[match, zone]: the side that last stood there alone, or -1.")
    coefficients: Array = field(doc="[match, side, road]: from 0, fall back, to 1, advance.")


@dataclass(frozen=True, slots=True)
class OpenField:
    """A constant that marks a battle as fought on the zone graph itself, and not on tiles."""
