"""Finds the entities that fit a match, and the closed containers, through indexes."""

from collections.abc import Collection

from ...components.matches import Match
from ...components.things import Inventory
from ...ecs import Entity, Identity, World, on_add, on_remove
from ...ecs.definitions import hook


def candidates(world: World, match: Match) -> list[Entity]:
    """Every entity that matches, wherever it is, in entity order."""
    found = sorted(members(world, match))
    return found if match.is_plain else [each for each in found if match.fits(world, each)]


def members(world: World, match: Match) -> Collection[Entity]:
    """Those with its name and prototype, whatever their values. Only for reading."""
    if match.name:
        entity = world.try_named(match.name)
        return [entity] if entity and Match(match.prototype).fits(world, entity) else []
    return world.cache(_by_prototype).get(match.prototype, ())


def _by_prototype(world: World) -> dict[str, set[Entity]]:
    index: dict[str, set[Entity]] = {}
    for entity, identity in world.query(Identity):
        for prototype in ("", *identity.lineage):
            index.setdefault(prototype, set()).add(entity)
    return index


def _index_alike(world: World, entities: list[Entity]) -> None:
    if (index := world.cached(_by_prototype)) is not None:
        for prototype in ("", *world.get(entities[0], Identity).lineage):
            index.setdefault(prototype, set()).update(entities)


def _unindex(world: World, entities: list[Entity]) -> None:
    for members in (world.cached(_by_prototype) or {}).values():
        members.difference_update(entities)


@hook("on_add", Identity, bulk=_index_alike)
def index_entity(world: World, entity: Entity) -> None:
    _index_alike(world, [entity])


@hook("on_remove", Identity, bulk=_unindex)
def unindex_entity(world: World, entity: Entity) -> None:
    if (index := world.cached(_by_prototype)) is not None:
        for prototype in ("", *world.get(entity, Identity).lineage):
            index[prototype].discard(entity)


def closed_containers(world: World) -> list[Entity]:
    known = world.cache(_once_closed)
    return [each for each in sorted(known) if world.get(each, Inventory).closed]


def _once_closed(world: World) -> set[Entity]:
    """Nothing closes a container again."""
    return {entity for entity, inventory in world.query(Inventory) if inventory.closed}


@on_add(Inventory)
def index_container(world: World, entity: Entity) -> None:
    if (index := world.cached(_once_closed)) is not None and world.get(entity, Inventory).closed:
        index.add(entity)


@on_remove(Inventory)
def unindex_container(world: World, entity: Entity) -> None:
    (world.cached(_once_closed) or set()).discard(entity)
