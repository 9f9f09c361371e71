"""Who owns a thing whose `Usable` is `owned`."""

from ..components.matches import Match
from ..components.minds import Usable
from ..ecs import Entity, Identity, World
from .perception.candidates import members
from .reporting.event_text import wording

TOOK_POSSESSION = wording("took_possession", "{what} now belongs to {who}")


def _owners(world: World, usable: Usable) -> list[str]:
    return [name for name in usable.owners if world.try_named(name)]


def is_kept_from(world: World, thing: Entity, name: str) -> bool:
    """Whether it has all the owners that it can have, and the ent of this name is none of them."""
    usable = world.try_get(thing, Usable)
    if usable is None or not usable.owned or name in usable.owners:
        return False
    return len(_owners(world, usable)) >= usable.slots


def take_possession(world: World, thing: Entity, entity: Entity) -> None:
    """An ent owns one thing of a prototype, so it gives up any other."""
    usable, name, identity = world.get(thing, Usable), world.name_of(entity), world.try_get(thing, Identity)
    if name in usable.owners:
        return
    for other in members(world, Match(identity.lineage[0])) if identity and identity.lineage else ():
        if (former := world.try_get(other, Usable)) and name in former.owners:
            former.owners = [each for each in former.owners if each != name]
    usable.owners = [*_owners(world, usable), name]  # type: ignore[list-item]
    world.emit("took_possession", entity, what=world.name_of(thing))
