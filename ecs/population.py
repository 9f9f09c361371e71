"""The half of a world that holds entities, their names and their components."""

from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from operator import itemgetter
from typing import Any, TypeVar, overload

from .definitions import BulkHook, HookOptions, StandIn, component_options, is_ours, options_of
from .fields import Array, Entity
from .identity import Identity
from .registry import Registry
from .schema.nodes import Refused, unknown
from .store import Store

A = TypeVar("A")
B = TypeVar("B")
C = TypeVar("C")
Hook = Callable[..., None]
Types = tuple[type, ...]


class _Hooks:
    """The hooks of one kind, in the order in which they were declared."""

    def __init__(self, registry: Registry, kind: str) -> None:
        self._all: list[tuple[HookOptions, Hook]] = [(options_of(hook), hook) for hook in registry[kind]]
        self._chosen: dict[tuple[Types, Types], list[tuple[type, Hook]]] = {}
        self.are_ours = all(is_ours(hook) for _, hook in self._all)
        self._stand_ins: dict[Types, list[tuple[int, StandIn]]] = {}

    def _matching(self, changing: Types, held: Types) -> list[tuple[HookOptions, Hook]]:
        return [each for each in self._all if each[0].component in changing and each[0].having in (None, *held)]

    def of(self, changing: Types, held: Types) -> list[tuple[type, Hook]]:
        if (chosen := self._chosen.get((changing, held))) is None:
            chosen = [(options.component, hook) for options, hook in self._matching(changing, held)]
            self._chosen[changing, held] = chosen
        return chosen

    def in_bulk(self, held: Types) -> list[BulkHook] | None:
        hooks = [options.bulk for options, _ in self._matching(held, held)]
        return None if None in hooks else list(filter(None, hooks))

    def stand_ins(self, added: Types) -> list[tuple[int, StandIn]]:
        """By index into `added`. A replacement's hooks run earlier for it, so there are none if a user has hooks."""
        if added not in self._stand_ins:
            held = added + lacking(added, added)
            hooks = self._matching(held, held) if self.are_ours else []
            self._stand_ins[added] = [(added.index(each.component), each.instead) for each, _ in hooks if each.instead]
        return self._stand_ins[added]

    def are_ours_for(self, cls: type) -> bool:
        return all(is_ours(hook) for options, hook in self._all if options.component is cls)


@lru_cache(maxsize=1024)
def lacking(added: Types, held: Types) -> Types:
    """What the added components require, and what that does, beyond those that are held."""
    needed = list(added)
    for cls in needed:  # grows as requirements are met
        needed += [each for each in component_options(cls).requires if each not in (*held, *needed)]
    return tuple(needed[len(added) :])


class Population:
    """Only a `World` is ever made."""

    def __init__(self, registry: Registry) -> None:
        self.registry = registry
        self._store = Store()
        self._entities, self._tables = self._store.entities, self._store.tables
        self._by_name: dict[str, Entity] = {}
        self._chosen_names: set[str] = set()  # at least all that are in use and that no count gave
        self._leaving: set[Entity] = set()
        self._plans: dict[Types, tuple[Types, Types, list[tuple[type, Hook]]]] = {}
        self._add_hooks, self._remove_hooks = _Hooks(registry, "on_add"), _Hooks(registry, "on_remove")

    def _note_departure(self, entity: Entity, name: str) -> None:
        """Called once a name that was chosen is free again."""

    def _knows_name(self, name: str) -> bool:
        return name in self._by_name

    # Entities

    def create(self, *components: object, name: str | None = None) -> Entity:
        """Make an entity from component values."""
        return self._create(None if name is None else Identity(name), components, is_chosen=True)

    def _create(self, identity: Identity | None, components: Any, *, is_chosen: bool) -> Entity:
        if identity and identity.name in self._by_name:
            raise Refused(f"the name '{identity.name}' is taken")
        if identity:
            components = (identity, *components)
        if (plan := self._plans.get(added := tuple(map(type, components)))) is None:
            required = lacking(added, added)
            plan = self._plans[added] = required, added + required, self._add_hooks.of(*2 * [added + required])
        required, types, hooks = plan
        entity = self._store.create()
        held = self._entities[entity]
        try:
            self._store.attach(entity, types, [*components, *[cls() for cls in required]] if required else components)
        except Exception:
            self._store.delete_one(entity)
            raise
        if identity:
            self._by_name[identity.name] = entity
            if is_chosen:
                self._chosen_names.add(identity.name)
        try:
            for cls, hook in hooks:
                if cls in held:
                    hook(self, entity)
        except Exception:
            self.remove(entity)
            raise
        return entity

    def remove(self, entity: Entity) -> None:
        """Remove an entity at once. Removing one that is already gone does nothing."""
        if entity not in self._entities or entity in self._leaving:
            return
        self._leaving.add(entity)
        try:
            held = self._entities[entity]
            types = tuple(held)
            for cls, hook in self._remove_hooks.of(types, types):
                if cls in held:
                    hook(self, entity)
            if Identity in held:
                self._free_names((entity,))
            self._store.delete_one(entity)
        finally:
            self._leaving.discard(entity)

    def _free_names(self, entities: Iterable[Entity]) -> None:
        held, by_name, chosen = self._entities, self._by_name, self._chosen_names
        for entity in entities:
            del by_name[name := held[entity][Identity].name]
            if name in chosen:
                chosen.remove(name)
                self._note_departure(entity, name)

    def create_many(self, count: int, components: dict[type, Any]) -> list[Entity] | None:
        """Make entities from rows, or lists of plain values, with all that those require. None if a hook cannot."""
        if (hooks := self._add_hooks.in_bulk(tuple(components))) is None:
            return None
        made = self._store.create_many(count, components)
        self._by_name.update(zip([identity.name for identity in components.get(Identity, ())], made))
        for hook in hooks if made else ():
            hook(self, made)  # type: ignore[arg-type]
        return made

    def remove_alike(self, entities: Iterable[Entity]) -> None:
        alike: dict[Types, list[Entity]] = {}
        present = sorted(self._entities.keys() & (set(entities) - self._leaving))
        for entity, types in zip(present, map(tuple, map(self._entities.__getitem__, present))):
            alike.setdefault(types, []).append(entity)
        hooks = {types: self._remove_hooks.in_bulk(types) for types in alike}
        if None in hooks.values():
            for entity in present:
                self.remove(entity)
            return
        self._leaving.update(present)
        try:
            for types, group in alike.items():
                for hook in hooks[types] or ():
                    hook(self, group)  # type: ignore[arg-type]
                if Identity in types:
                    self._free_names(group)
                self._store.delete(group)
        finally:
            self._leaving.difference_update(present)

    def users_hook_into(self, cls: type) -> bool:
        return not (self._add_hooks.are_ours_for(cls) and self._remove_hooks.are_ours_for(cls))

    def exists(self, entity: Entity) -> bool:
        return entity in self._entities

    def has_had(self, entity: Entity) -> bool:
        return 0 < entity < self._store.counter.upcoming

    def is_leaving(self, entity: Entity) -> bool:
        """Whether the hooks that run are those of its removal."""
        return entity in self._leaving

    def named(self, name: str) -> Entity:
        if name not in self._by_name:
            if self._knows_name(name):
                raise LookupError(f"{name} is not in the world now; try_named gives None for it")
            raise LookupError(unknown("entity", name, self._by_name))
        return self._by_name[name]

    def try_named(self, name: str) -> Entity | None:
        return self._by_name.get(name)

    def names(self) -> list[str]:
        return list(self._by_name)

    def name_of(self, entity: Entity) -> str:
        try:
            return self._entities[entity][Identity].name  # type: ignore[no-any-return]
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
        if self.has(entity, cls):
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
        if entity not in self._entities:
            hint = "; look names up with world.named" if isinstance(entity, str) else ""
            raise LookupError(f"there is no entity {entity!r}{hint}")
        return self._entities[entity]

    def get(self, entity: Entity, cls: type[A]) -> A:
        try:
            return self._entities[entity][cls]  # type: ignore[no-any-return]
        except KeyError:
            self.held_by(entity)
            raise LookupError(f"{self.name_of(entity)} has no {cls.__name__}") from None

    def try_get(self, entity: Entity, cls: type[A]) -> A | None:
        held = self._entities.get(entity)
        return held.get(cls) if held else None

    def has(self, entity: Entity, cls: type) -> bool:
        return cls in self._entities.get(entity, ())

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
        for entity in sorted(set.intersection(*map(self.holders, types))):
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

    def count(self, cls: type) -> int:
        return len(self.holders(cls))

    def version(self, cls: type) -> int:
        """A number that changes whenever the rows of a columnar component move."""
        self.table(cls)  # which closes its gaps
        return self._tables[cls].version

    def rows(self, *types: type) -> Array:
        """For the entities with all these columnar components, one array of row numbers for each table."""
        return self._store.aligned_rows(types)
