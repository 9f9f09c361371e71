"""Which of the things that an ent holds it can best do without."""

import dataclasses
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ..components.abilities import Wishlist
from ..components.matches import Match
from ..components.minds import Orders, Tasks, Usable
from ..components.things import Held, Inventory
from ..components.tilemap import TileMap
from ..ecs import Entity, Identity, World
from .perception.candidates import candidates
from .reservations import own_standing


class Value(NamedTuple):
    """Values compare in this order."""

    is_reserved: bool
    is_key: bool
    is_needed: bool
    is_wanted: bool
    is_own: bool

    @property
    def is_worth_taking_back(self) -> bool:
        return self.is_reserved or self.is_key or self.is_needed or self.is_wanted


def values(world: World, entity: Entity) -> dict[Entity, Value]:
    """Of what the ent holds, the least first. A thing is needed if a step that runs, or is to come, names it."""
    wishlist, keys = world.try_get(entity, Wishlist), set(world.resource(TileMap).keys)
    held = (world.try_get(entity, Inventory) or Inventory()).items
    needed = _needed(world, entity) if held else []

    def value(thing: Entity) -> Value:
        identity = world.try_get(thing, Identity)
        return Value(
            own_standing(world, entity, thing) is not None,
            identity is not None and not keys.isdisjoint((identity.name, *identity.lineage)),
            any(match.fits(world, thing) for match in needed),
            wishlist is not None and any(wish.what.fits(world, thing) for wish in wishlist.wishes),
            not world.get(thing, Held).in_the_way,
        )

    return dict(sorted(((thing, value(thing)) for thing in held), key=lambda each: each[1]))


def _needed(world: World, entity: Entity) -> list[Match]:
    tasks, orders = world.try_get(entity, Tasks) or Tasks(), world.try_get(entity, Orders) or Orders()
    steps = [*(frame.behaviour for task in tasks.all.values() for frame in task.frames), *orders.steps]
    named = [match for match in dict.fromkeys(matches_in(steps)) if match != Match()]
    # One thing of each kind shows what using such a thing takes.
    usables = [world.try_get(thing, Usable) for match in named for thing in candidates(world, match)[:1]]
    return named + [Match(prototype) for usable in usables if usable for prototype in usable.consumes]


def matches_in(parts: Iterable[object]) -> Iterator[Match]:
    for part in parts:
        if isinstance(part, Match):
            yield Match(part.prototype, part.name)  # its values may be of any type, and so no key of a dict
        elif isinstance(part, list):
            yield from matches_in(part)
        elif dataclasses.is_dataclass(part):
            yield from matches_in(getattr(part, each.name) for each in dataclasses.fields(part))


def least_valued(world: World, entity: Entity) -> list[Entity]:
    ranked = values(world, entity)
    least = next(iter(ranked.values()), None)
    return [thing for thing, value in ranked.items() if value == least]


def rubbish(world: World, entity: Entity) -> list[Entity]:
    """What it only picked up to clear the way, and has no use for."""
    held = (world.try_get(entity, Inventory) or Inventory()).items
    if not any(world.get(thing, Held).in_the_way for thing in held):
        return []
    return [thing for thing, value in values(world, entity).items() if not any(value)]


def incidentals(world: World, entity: Entity) -> list[Entity]:
    """What no step of its own picked up, the least valued first."""
    return [thing for thing in values(world, entity) if world.get(thing, Held).incidental]
