"""Whose side an ent is on, and what it knows of its enemies."""

from dataclasses import dataclass

import numpy as np

from ..ecs import Entity, World, component, field
from ..ecs.fields import NO_ENTITY, Array
from ..ecs.schema.nodes import Node, unknown
from ..ecs.schema.reading import Reader
from .motion import Mover
from .senses import LONG_AGO, Sight
from .tilemap import NOWHERE

NO_FACTION = -1
MAX_FACTIONS = 4096


@dataclass(frozen=True, slots=True, eq=False)
class Factions:
    """A constant of the world."""

    names: tuple[str, ...] = ()
    hostile: Array = field(
        factory=lambda: np.zeros((1, 1), np.bool_),
        doc="[faction, faction], and symmetric. The last row and column are for NO_FACTION.",
    )


_NO_FACTIONS = Factions()


def factions_of(world: World) -> Factions:
    return world.try_resource(Factions) or _NO_FACTIONS


class FactionName(str):
    """A field of this type holds the name of one of the scenario's `factions`."""

    @classmethod
    def read(cls, node: Node, reader: Reader) -> str:
        names = factions_of(reader.world).names
        if node.text() not in names:
            advice = f"there is no faction '{node.text()}'; list it under the top-level key `factions`"
            raise node.error(unknown("faction", node.text(), names) if names else advice)
        return node.text()


@component(columnar=True, internal=True, requires=(Mover, Sight))
class Allegiance:
    """The part of a `Faction` that kernels read."""

    side: int = field(default=NO_FACTION, dtype=np.int16, doc="Its faction's place in `Factions.names`.")
    enemy: Entity = field(default=NO_ENTITY, dtype=np.int32, doc="The nearest in view when perception last ran.")
    suspect: Entity = field(default=NO_ENTITY, dtype=np.int32, doc="The enemy that it last saw, felt or was told of,")
    suspect_tile: int = field(default=NOWHERE, dtype=np.int32, doc="where that was,")
    suspect_tick: int = field(default=LONG_AGO, dtype=np.int32, doc="and when.")


@component(requires=(Allegiance,), short={"faction": "name"})
@dataclass(frozen=True, slots=True)
class Faction:
    """Whose side an ent is on. Ents of factions that have enemies make way only for their own."""

    name: FactionName = field(doc="One of the scenario's `factions`.")


def side_of(world: World, entity: Entity) -> int:
    allegiance = world.try_get(entity, Allegiance)
    return allegiance.side if allegiance else NO_FACTION


def are_enemies(world: World, one: Entity, other: Entity) -> bool:
    return bool(factions_of(world).hostile[side_of(world, one), side_of(world, other)])
