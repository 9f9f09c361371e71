"""Finds the entities that fit a match, and the closed containers, through indexes."""

from ...components.things import Inventory, Match
from ...ecs import Entity, Identity, World, on_add, on_remove


def candidates(world: World, match: Match) -> list[Entity]:
    """Every entity that matches, wherever it is, in entity order."""
    if match.name:
        found = [entity] if (entity := world.try_named(match.name)) else []
    else:
        found = sorted(world.cache(_by_prototype).get(match.prototype, ()))
    return [each for each in found if match.fits(world, each)] if match.name or match.values else found


def _by_prototype(world: World) -> dict[str, set[Entity]]:
    index: dict[str, set[Entity]] = {}
    for entity, identity in world.query(Identity):
        for prototype in ("", *identity.lineage):
            index.setdefault(prototype, set()).add(entity)
    return index


@on_add(Identity)
def index_entity(world: World, entity: Entity) -> None:
    if (index := world.cached(_by_prototype)) is not None:
        for prototype in ("", *world.get(entity, Identity).lineage):
            index.setdefault(prototype, set()).add(entity)


@on_remove(Identity)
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
