"""Kinds of thing as a plan tells them apart, and an index of the prototypes that make or relieve something."""

from collections import defaultdict
from typing import Any, NamedTuple, TypeVar

from ...components.matches import Match
from ...components.minds import Usable
from ...components.tilemap import TileMap
from ...ecs import Entity, Identity, World
from ...ecs.definitions import hook
from ...ecs.schema.reading import Reader

T = TypeVar("T")


class Recipe(NamedTuple):
    consumes: tuple[str, ...]
    yields: tuple[str, ...]
    satisfies: tuple[str, ...]
    consumed: bool


class Kind(NamedTuple):
    """To a plan, any two things of one kind are as good as each other."""

    lineage: tuple[str, ...]
    key: str  # its name, if a door asks for it by that
    portable: bool
    recipe: Recipe | None

    @property
    def match(self) -> Match:
        return Match(self.lineage[0] if self.lineage else "", self.key)

    def is_a(self, word: str) -> bool:
        return word in self.lineage or word == self.key or not word


def _declarations(_: World) -> dict[tuple[str, type], Any]:
    return {}


def declared(world: World, prototype: str, cls: type[T]) -> T | None:
    """A component as a prototype gives it. Only for reading."""
    known = world.cache(_declarations)
    if (prototype, cls) not in known:
        node = world.prototypes.get(prototype).active.get(cls)
        known[prototype, cls] = node and Reader(world, None, trial=True).read(cls, node)
    return known[prototype, cls]  # type: ignore[no-any-return]


def usable_of(world: World, thing: Entity, identity: Identity) -> Usable | None:
    """For a thing that is gone, or yet to be made, that of its prototype."""
    if world.exists(thing):
        return world.try_get(thing, Usable)
    return declared(world, identity.lineage[0], Usable) if identity.lineage else None


def kind_of(world: World, thing: Entity, identity: Identity | None = None, *, portable: bool = True) -> Kind:
    identity = identity or world.try_get(thing, Identity) or Identity("")
    usable, recipe = usable_of(world, thing, identity), None
    if usable and (usable.yields or usable.satisfies):
        relieved = tuple(need for need, amount in usable.satisfies.items() if amount > 0)
        recipe = Recipe(tuple(usable.consumes), tuple(usable.yields), relieved, usable.consumed)
    key = identity.name if identity.name in world.resource(TileMap).keys else ""
    return Kind(identity.lineage, key, portable, recipe)


def identity_of_new(world: World, prototype: str) -> Identity:
    return Identity("", world.prototypes.get(prototype).lineage)


class Cookbook:
    """A cache. It may list too much, and only says where to look: "" stands for things without a prototype."""

    def __init__(self, world: World) -> None:
        self.makers: dict[str, set[str]] = defaultdict(set)
        """By prototype: those of the things whose use yields one."""
        self.relievers: dict[str, set[str]] = defaultdict(set)
        """By need."""
        for prototype, _ in world.registry["prototype"].items():
            if usable := declared(world, prototype, Usable):
                self._note(world, prototype, usable)
        self.take_in(world, list(world.holders(Usable)))

    def take_in(self, world: World, things: list[Entity]) -> None:
        for thing in things:
            lineage = (world.try_get(thing, Identity) or Identity("")).lineage
            self._note(world, lineage[0] if lineage else "", world.get(thing, Usable))

    def _note(self, world: World, prototype: str, usable: Usable) -> None:
        for product in usable.yields:
            for word in world.prototypes.get(product).lineage:
                self.makers[word].add(prototype)
        for need in usable.satisfies:
            self.relievers[need].add(prototype)


def _index_usables(world: World, things: list[Entity]) -> None:
    if cookbook := world.cached(Cookbook):
        cookbook.take_in(world, things)


@hook("on_add", Usable, bulk=_index_usables)
def index_usable(world: World, thing: Entity) -> None:
    _index_usables(world, [thing])
