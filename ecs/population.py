"""The half of a world that holds entities, their names and their components."""

import warnings
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator
from functools import cache, lru_cache
from itertools import repeat
from operator import itemgetter
from typing import Any, NamedTuple, TypeVar, overload

from .batches import IndexedMaker, Naming, Placeholder
from .definitions import BulkHook, HookOptions, StandIn, component_options, is_ours, options_of
from .fields import NO_ENTITY, Array, Entity
from .identity import Identity
from .registry import Registry
from .schema.nodes import Refused, unknown
from .schema.prototypes import maker_of
from .state.bulk import grouped
from .store import Store
from .tables import Table

A = TypeVar("A")
B = TypeVar("B")
C = TypeVar("C")
Hook = Callable[..., None]
Types = tuple[type, ...]

_GONE = (type(None),)  # for the types of an entity that is not there


class _Hooks:
    """The hooks of one kind, in the order in which they were declared."""

    def __init__(self, registry: Registry, kind: str) -> None:
        self._all: list[tuple[HookOptions, Hook]] = [(options_of(hook), hook) for hook in registry[kind]]
        self._chosen: dict[tuple[Types, Types], list[tuple[type, Hook]]] = {}
        self._in_bulk: dict[Types, list[BulkHook] | None] = {}
        self.are_ours = all(is_ours(hook) for _, hook in self._all)

    def _matching(self, changing: Types, held: Types) -> list[tuple[HookOptions, Hook]]:
        return [each for each in self._all if each[0].component in changing and each[0].having in (None, *held)]

    def of(self, changing: Types, held: Types) -> list[tuple[type, Hook]]:
        if (chosen := self._chosen.get((changing, held))) is None:
            chosen = [(options.component, hook) for options, hook in self._matching(changing, held)]
            self._chosen[changing, held] = chosen
        return chosen

    def in_bulk(self, held: Types) -> list[BulkHook] | None:
        if held not in self._in_bulk:
            hooks = [options.bulk for options, _ in self._matching(held, held)]
            self._in_bulk[held] = None if None in hooks else list(filter(None, hooks))
        return self._in_bulk[held]

    def stand_ins(self, held: Types) -> list[tuple[type, StandIn]]:
        """A replacement's hooks run earlier for it, so there are none if a user has hooks."""
        hooks = self._matching(held, held) if self.are_ours else []
        return [(each.component, each.instead) for each, _ in hooks if each.instead]

    def are_ours_for(self, cls: type) -> bool:
        return all(is_ours(hook) for options, hook in self._all if options.component is cls)


@lru_cache(maxsize=1024)
def lacking(added: Types, held: Types) -> Types:
    """What the added components require, and what that does, beyond those that are held."""
    needed = list(added)
    for cls in needed:  # grows as requirements are met
        needed += [each for each in component_options(cls).requires if each not in (*held, *needed)]
    return tuple(needed[len(added) :])


class _Plan(NamedTuple):
    """How to make an entity that is given components of certain types."""

    stand_ins: list[tuple[type, StandIn]]
    required: list[tuple[type, Callable[[], object]]]
    tables: list[Table]
    hooks: list[tuple[type, Hook]]


@cache
def _default_maker(cls: type) -> Callable[[], object]:
    return (is_ours(cls) and maker_of(cls())) or cls


def _doubt_name(name: str, call: str) -> None:
    """Events give names, so this slip is easy. It is no error, since programs that make it have always run."""
    warnings.warn(f"world.{call} takes an entity, and ignores the name '{name}'; use world.named", stacklevel=3)


class Population:
    """Only a `World` is ever made."""

    def __init__(self, registry: Registry) -> None:
        self.registry = registry
        self._store = Store()
        self._entities, self._tables = self._store.entities, self._store.tables
        self._listed: dict[str, Entity] = {}  # by name
        self._first_unlisted = NO_ENTITY
        self._chosen_names: set[str] = set()  # at least all that are in use and that no count gave
        self._leaving: dict[Entity, bool] = {}  # and whether quietly
        self._plans: dict[Types, _Plan] = {}
        self._farewells: dict[Types, tuple[list[tuple[type, Hook]], list[BulkHook] | None]] = {}
        self._add_hooks, self._remove_hooks = _Hooks(registry, "on_add"), _Hooks(registry, "on_remove")

    def _note_departure(self, entity: Entity, name: str) -> None:
        """Called once a name that was chosen is free again."""

    def _knows_name(self, name: str) -> bool:
        return name in self._by_name()

    # Entities

    def create(self, *components: object, name: str | None = None) -> Entity:
        """Make an entity from component values."""
        held: dict[type, Any] = {} if name is None else {Identity: Identity(name)}
        return self._create(held | {type(each): each for each in components}, name, is_chosen=True)

    def _plan(self, given: Types) -> _Plan:
        types = given + (required := lacking(given, given))
        plan = self._plans[given] = _Plan(
            self._add_hooks.stand_ins(types),
            [(cls, _default_maker(cls)) for cls in required],
            [self._store.table(cls) for cls in types if component_options(cls).columnar],
            self._add_hooks.of(types, types),
        )
        return plan

    def _create(self, held: dict[type, Any], name: str | None, is_chosen: bool) -> Entity:
        """The entity keeps `held`, which has its `Identity` if it has a name."""
        if name in (self._by_name() if self._first_unlisted else self._listed):
            raise Refused(f"the name '{name}' is taken")
        plan = self._plans.get(given := tuple(held)) or self._plan(given)
        for cls, stand_in in plan.stand_ins:
            if cls in held and (other := stand_in(self, held[cls])):  # type: ignore[arg-type]
                del held[cls]
                held[type(other)] = other
                plan = self._plans.get(given := tuple(held)) or self._plan(given)
        for cls, make in plan.required:
            held[cls] = make()
        entity = self._store.create(held, plan.tables)
        if name is not None:
            self._listed[name] = entity
            if is_chosen:
                self._chosen_names.add(name)
        try:
            for cls, hook in plan.hooks:
                if cls in held:
                    hook(self, entity)
        except Exception:
            self.remove(entity)
            raise
        return entity

    def remove(self, entity: Entity) -> None:
        """Remove an entity at once. Removing one that is already gone does nothing."""
        if (held := self._entities.get(entity)) is None or entity in self._leaving:
            if isinstance(entity, str):
                _doubt_name(entity, "remove")
            return
        hooks, bulk_hooks = self._farewells.get(types := tuple(held)) or self._farewell(types)
        self._leaving[entity] = bulk_hooks is not None
        try:
            for cls, hook in hooks:
                if cls in held:
                    hook(self, entity)
            if Identity in held:
                self._free_name(entity, held[Identity].name)
            self._store.delete_one(entity)
        finally:
            del self._leaving[entity]

    def _farewell(self, types: Types) -> tuple[list[tuple[type, Hook]], list[BulkHook] | None]:
        self._farewells[types] = self._remove_hooks.of(types, types), self._remove_hooks.in_bulk(types)
        return self._farewells[types]

    def _free_name(self, entity: Entity, name: str) -> None:
        if not 0 < self._first_unlisted <= entity:
            del self._listed[name]
        if name in self._chosen_names:
            self._chosen_names.remove(name)
            self._note_departure(entity, name)

    def _by_name(self) -> dict[str, Entity]:
        """The names of those made in bulk are listed only now."""
        if first := self._first_unlisted:
            since, everyone = range(first, self._store.counter.upcoming), self.holders(Identity)
            unlisted = everyone.intersection(since) if len(since) < len(everyone) else filter(first.__le__, everyone)
            self._listed.update({self.name_of(entity): entity for entity in sorted(unlisted)})
            self._first_unlisted = NO_ENTITY
        return self._listed

    def create_many(
        self, count: int, naming: Naming, components: dict[type, Array | IndexedMaker]
    ) -> list[Entity] | None:
        """Make entities from rows and makers, which include all that they require. None if a hook cannot."""
        if (hooks := self._add_hooks.in_bulk((Identity, *components))) is None:
            return None
        made = self._store.create_many(count, naming, components)
        self._first_unlisted = self._first_unlisted or made[0]
        for hook in hooks:
            hook(self, made)  # type: ignore[arg-type]
        return made

    def remove_alike(self, entities: list[Entity]) -> None:
        """They are in order, and none is given twice."""
        holdings: Iterable[Any] = map(self._entities.get, entities, repeat(_GONE))
        kinds = [held.batch.types if type(held) is Placeholder else (*held,) for held in holdings]
        alike = grouped(entities, kinds)
        alike.pop(_GONE, None)
        hooks = {types: self._remove_hooks.in_bulk(types) for types in alike}
        if None in hooks.values() or self._leaving:
            for entity in entities:
                self.remove(entity)
            return
        for types, group in alike.items():
            for hook in hooks[types] or ():
                hook(self, group)  # type: ignore[arg-type]
            listed = group[: bisect_left(group, self._first_unlisted)] if self._first_unlisted else group
            for entity in listed if Identity in types else ():
                self._free_name(entity, self.name_of(entity))
            self._store.delete(group, types)

    def users_hook_into(self, cls: type) -> bool:
        return not (self._add_hooks.are_ours_for(cls) and self._remove_hooks.are_ours_for(cls))

    def exists(self, entity: Entity) -> bool:
        if not (found := entity in self._entities) and isinstance(entity, str):
            _doubt_name(entity, "exists")
        return found

    def has_had(self, entity: Entity) -> bool:
        return 0 < entity < self._store.counter.upcoming

    def is_leaving(self, entity: Entity) -> bool:
        """Whether the hooks that run are those of its removal."""
        return entity in self._leaving

    def is_leaving_quietly(self, entity: Entity) -> bool:
        """Whether, too, all those hooks have bulk forms, so that none of them looks at what the others leave."""
        return self._leaving.get(entity, False)

    def named(self, name: str) -> Entity:
        if (entity := self.try_named(name)) is None:
            if self._knows_name(name):
                raise LookupError(f"{name} is not in the world now; try_named gives None for it")
            raise LookupError(unknown("entity", name, self._by_name()))
        return entity

    def try_named(self, name: str) -> Entity | None:
        return self._listed.get(name) or self._by_name().get(name)

    def names(self) -> list[str]:
        return list(self._by_name())

    def name_of(self, entity: Entity) -> str:
        try:
            held: Any = self._entities[entity]
            return held.name if type(held) is Placeholder else held[Identity].name
        except KeyError:
            return f"#{entity}"

    # Components

    def add(self, entity: Entity, *components: object) -> None:
        """Give an entity components, replacing any of the same type."""
        held = self.held_by(entity)
        added: Types = tuple(map(type, components))
        if not held.keys().isdisjoint(added):
            for cls in added:
                if cls in held:
                    self._detach(entity, cls)
        self._store.attach(entity, added, components)
        if required := lacking(added, tuple(held)):
            self._store.attach(entity, required, [cls() for cls in required])
        for cls, hook in self._add_hooks.of(added + required, tuple(held)):
            if cls in held:
                hook(self, entity)

    def discard(self, entity: Entity, cls: type) -> None:
        """Take a component from an entity, if it has one."""
        if isinstance(entity, str):
            _doubt_name(entity, "discard")
        elif self.has(entity, cls):
            for other in self._entities[entity]:
                if cls in component_options(other).requires:
                    raise ValueError(
                        f"{self.name_of(entity)} cannot lose its {cls.__name__}: its {other.__name__} needs it"
                    )
            self._detach(entity, cls)

    def _detach(self, entity: Entity, cls: type) -> None:
        for _, hook in self._remove_hooks.of((cls,), tuple(self._entities[entity])):
            hook(self, entity)
        self._store.detach(entity, cls)

    def held_by(self, entity: Entity) -> dict[type, Any]:
        try:
            return self._entities[entity]
        except KeyError:
            hint = "; look names up with world.named" if isinstance(entity, str) else ""
            raise LookupError(f"there is no entity {entity!r}{hint}") from None

    def get(self, entity: Entity, cls: type[A]) -> A:
        try:
            return self._entities[entity][cls]  # type: ignore[no-any-return]
        except KeyError:
            self.held_by(entity)
            raise LookupError(f"{self.name_of(entity)} has no {cls.__name__}") from None

    def try_get(self, entity: Entity, cls: type[A]) -> A | None:
        if held := self._entities.get(entity):
            return held.get(cls)
        if isinstance(entity, str):
            _doubt_name(entity, "try_get")
        return None

    def has(self, entity: Entity, cls: type) -> bool:
        if held := self._entities.get(entity):
            return cls in held
        if isinstance(entity, str):
            _doubt_name(entity, "has")
        return False

    def components(self, entity: Entity) -> dict[type, Any]:
        return dict(sorted(self.held_by(entity).items(), key=lambda item: item[0].__name__))

    @overload
    def query(self, a: type[A], /) -> Iterator[tuple[Entity, A]]: ...
    @overload
    def query(self, a: type[A], b: type[B], /) -> Iterator[tuple[Entity, A, B]]: ...
    @overload
    def query(self, a: type[A], b: type[B], c: type[C], /) -> Iterator[tuple[Entity, A, B, C]]: ...
    @overload
    def query(self, *types: type) -> Iterator[tuple[Any, ...]]: ...
    def query(self, *types: type) -> Iterator[tuple[Any, ...]]:
        """Each entity that has all these components, with them, in entity order.

        The loop may change the world: what it removes is skipped, and what it adds waits for the next query.
        """
        entities, pick, is_single = self._entities, itemgetter(*types), len(types) == 1
        for entity in sorted(self.holders(*types) if is_single else set.intersection(*map(self.holders, types))):
            try:
                found = pick(entities[entity])
            except KeyError:
                continue
            yield (entity, found) if is_single else (entity, *found)

    def holders(self, cls: type) -> set[Entity]:
        """Only for reading, and only until the next change."""
        return self._store.holders.get(cls) or set()

    def table(self, cls: type) -> Array:
        """The record array of a columnar component. It is valid until such a component comes or goes."""
        return (self._tables[cls] if cls in self._tables else self._store.table(cls)).rows

    def peek(self, cls: type, *fields: str) -> list[Array]:
        """Columns of `table`, only for reading. It is cheaper while entities come and go and are used one by one."""
        return self._store.table(cls).peek(*fields)

    def count(self, cls: type) -> int:
        return len(self.holders(cls))

    def version(self, cls: type) -> int:
        """A number that changes whenever the rows of a columnar component move."""
        self.table(cls)  # which closes its gaps
        return self._tables[cls].version

    def rows(self, *types: type) -> Array:
        """For the entities with all these columnar components, one array of row numbers for each table."""
        return self._store.aligned_rows(types)
