"""Reservations: who has spoken for a thing or a tile, in the order of their turns."""

from dataclasses import dataclass
from enum import IntEnum

from ..ecs import Entity, field, resource


class Standing(IntEnum):
    """How firm a reservation is. It only ever rises."""

    WISHING = 0  # it wants the thing in passing, and gives way to any other
    VISITING = 1  # it needs the thing where it is, but takes no turn
    COMING = 2  # a much nearer ent goes before it
    WAITING = 3  # it stands in line, and nobody goes before it
    USING = 4
    KEEPING = 5  # a behaviour has claimed it, for nobody knows how long


@dataclass(slots=True)
class Ticket:
    serial: int
    ent: Entity
    standing: Standing
    ticks_away: int = field(default=0, doc="When it last asked.")


@resource
class Reservations:
    """A line for each thing, by its entity, and for each tile, by minus its number."""

    lines: dict[int, list[Ticket]] = field(factory=dict)
    issued: int = 0
