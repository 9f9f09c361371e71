"""Field types that pick out entities."""

from dataclasses import dataclass, replace
from typing import Any

from ..ecs import Entity, EntityName, Identity, PrototypeName, World
from ..ecs.registry import BASE_PACK, bare
from ..ecs.schema.nodes import Node, Problems, unknown
from ..ecs.schema.reading import Reader, refuse_entity_number
from .factions import FactionName
from .motion import Mover, Position
from .places import Goal
from .things import Held
from .tilemap import NOWHERE, TileMap

_FACTION = f"{BASE_PACK}:Faction"


@dataclass(frozen=True, slots=True)
class Match:
    """Picks out entities: a prototype, a name, or `{is: apple, Ripeness: {stage: 2}}`.

    `{faction: watch}` picks the ents of a faction, and `{hostile: true}` the enemies of whoever looks.
    `inside` and `outside` take a room or area. A thing that an ent carries counts as lying where it was picked up.
    """

    prototype: str = ""
    name: str = ""
    values: tuple[tuple[str, str, Any], ...] = ()
    """Each is a qualified component, one of its fields or "" for none, and the value that it must have."""
    hostile: bool | None = None
    """Whether it must be an enemy of whoever looks for it, or must be an ent that is none. Perception tests that."""
    inside: Goal | None = None
    outside: Goal | None = None

    def __str__(self) -> str:
        component = bare(self.values[0][0]) if self.values and not self.faction else "something"
        return self.name or bare(self.prototype) or ("an enemy" if self.hostile else component)

    @property
    def faction(self) -> str | None:
        return next((value for component, name, value in self.values if component == _FACTION and name), None)

    @property
    def is_plain(self) -> bool:
        """Whether names and prototypes alone decide what fits."""
        return not (self.values or self.inside or self.outside)

    @property
    def anywhere(self) -> "Match":
        return replace(self, inside=None, outside=None) if self.inside or self.outside else self

    def admits(self, world: World, tile: int) -> bool:
        """Whether a thing that lies on this tile can fit."""
        tilemap = world.resource(TileMap)
        if self.inside and not self.inside.covers(tilemap, tile):
            return False
        return not (self.outside and self.outside.covers(tilemap, tile))

    def fits(self, world: World, entity: Entity, identity: Identity | None = None) -> bool:
        """`identity` stands in for an entity that is only remembered."""
        identity = identity or world.try_get(entity, Identity) or Identity("")
        if (self.prototype and self.prototype not in identity.lineage) or (self.name and self.name != identity.name):
            return False
        if self.hostile is not None and world.exists(entity) and not world.has(entity, Mover):
            return False
        if (self.inside or self.outside) and not self.admits(world, _tile_of(world, entity)):
            return False
        if self.values and not world.exists(entity):
            return bool(self.prototype or self.name or self.faction) or self._could_be(world, identity)
        for component_name, field_name, wanted in self.values:
            value = world.try_get(entity, world.registry["component"][component_name])
            if value is None or (field_name and getattr(value, field_name) != wanted):
                return False
        return True

    def _could_be(self, world: World, identity: Identity) -> bool:
        """Of a thing that is gone, only its prototype tells what components it had."""
        had = world.prototypes.get(identity.lineage[0]).active if identity.lineage else {}
        return all(world.registry["component"][name] in had for name, _, _ in self.values)

    @classmethod
    def read(cls, node: Node, reader: Reader) -> "Match":
        if isinstance(node.value, Match):
            return node.value
        if not node.is_mapping:
            return cls._read_word(node, reader)
        prototype = name = ""
        hostile = None
        values: list[tuple[str, str, Any]] = []
        places: dict[str, Any] = {}
        for key, entry in node.value.items():
            if key == "is":
                prototype = PrototypeName.read(entry, reader)
            elif key == "name":
                name = EntityName.read(entry, reader)
            elif key == "hostile":
                hostile = reader.read(bool, entry)
            elif key == "faction":
                values.append((_FACTION, "name", FactionName.read(entry, reader)))
            elif key in ("inside", "outside"):
                places[key] = reader.read(Goal, entry)
            else:
                components = reader.world.registry["component"]
                qualified = components.qualify(key, entry.key_place or entry.place)
                given = reader.given_fields(components[qualified], entry) or {"": None}
                values += [(qualified, field_name, value) for field_name, value in given.items()]
        return cls(prototype, name, tuple(values), hostile=hostile, **places)

    @classmethod
    def _read_word(cls, node: Node, reader: Reader) -> "Match":
        """A bare word is a prototype if there is one, and else an entity's name."""
        prototypes = reader.world.registry["prototype"]
        if prototype := prototypes.try_qualify(node.text(), node.place.pack):
            return cls(prototype)
        with Problems().gather():
            return cls(name=EntityName.read(node, reader))
        refuse_entity_number(node, reader.world)
        known = [*prototypes.names(), *(reader.coming_names or ()), *reader.world.names()]
        raise node.error(unknown("prototype or entity", node.text(), known))


ANY_ENEMY = Match(hostile=True)


def _tile_of(world: World, entity: Entity) -> int:
    while held := world.try_get(entity, Held):
        if world.has(held.by, Mover):
            return held.taken_from
        entity = held.by
    position = world.try_get(entity, Position)
    return position.tile if position else NOWHERE


class Someone(Match):
    """A field of this type holds a Match in which a bare word is an entity's name before it is a prototype."""

    @classmethod
    def read(cls, node: Node, reader: Reader) -> Match:
        if isinstance(node.value, str | int) and reader.knows(node.text()):
            return Match(name=node.text())
        return Match.read(node, reader)
