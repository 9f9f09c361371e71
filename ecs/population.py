"""The half of a world that holds entities, their names and their components."""

from collections.abc import Callable, Iterator
from typing import Any, TypeVar, overload

from .definitions import component_options, options_of
from .fields import Array, Entity
from .identity import Identity
from .registry import Registry
from .schema.nodes import Refused, unknown
from .store import Store

A = TypeVar("A")
B = TypeVar("B")
C = TypeVar("C")


class _Hooks:
    """The hooks of one kind, in the order in which they were declared."""

    def __init__(self, registry: Registry, kind: str) -> None:
        self._all = [(options_of(hook), hook) for hook in registry[kind]]
        self._chosen: dict[tuple[type, ...], list[tuple[type, Callable[..., None]]]] = {}

    def of(self, types: tuple[type, ...]) -> list[tuple[type, Callable[..., None]]]:
        if types not in self._chosen:
            self._chosen[types] = [(cls, hook) for cls, hook in self._all if cls in types]
        return self._chosen[types]


class Population:
    """Only a `World` is ever made."""

    def __init__(self, registry: Registry) -> None:
        self.registry = registry
        self._store = Store()
        self._entities, self._tables = self._store.entities, self._store.tables
        self._by_name: dict[str, Entity] = {}
        self._leaving: set[Entity] = set()
        self._add_hooks, self._remove_hooks = _Hooks(registry, "on_add"), _Hooks(registry, "on_remove")

    def _note_departure(self, name: str) -> None:
        """Called once an entity's name is free again."""

    # Entities

    def create(self, *components: object, name: str | None = None) -> Entity:
        """Make an entity from component values."""
        return self._create(None if name is None else Identity(name), components)

    def _create(self, identity: Identity | None, components: Any) -> Entity:
        if identity and identity.name in self._by_name:
            raise Refused(f"the name '{identity.name}' is taken")
        entity = self._store.create()
        if identity:
            self._by_name[identity.name] = entity
            components = (identity, *components)
        try:
            self.add(entity, *components)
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
            for cls, hook in self._remove_hooks.of(tuple(held)):
                if cls in held:
                    hook(self, entity)
            if Identity in held:
                name = held[Identity].name
                del self._by_name[name]
                self._note_departure(name)
            self._store.delete(entity)
        finally:
            self._leaving.discard(entity)

    def exists(self, entity: Entity) -> bool:
        return entity in self._entities

    def has_had(self, entity: Entity) -> bool:
        return 0 < entity < self._store.counter.upcoming

    def is_leaving(self, entity: Entity) -> bool:
        """Whether the hooks that run are those of its removal."""
        return entity in self._leaving

    def named(self, name: str) -> Entity:
        if name not in self._by_name:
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
        held = self._held_by(entity)
        added: list[type] = [type(value) for value in components]
        for cls, value in zip(added, components):
            if cls in held:
                self._detach(entity, cls)
            self._store.attach(entity, cls, value)
        for cls in added:  # grows as requirements are met
            for required in component_options(cls).requires:
                if required not in held:
                    self._store.attach(entity, required, required())
                    added.append(required)
        for cls, hook in self._add_hooks.of(tuple(added)):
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
        for _, hook in self._remove_hooks.of((cls,)):
            hook(self, entity)
        self._store.detach(entity, cls)

    def _held_by(self, entity: Entity) -> dict[type, Any]:
        if entity not in self._entities:
            hint = "; look names up with world.named" if isinstance(entity, str) else ""
            raise LookupError(f"there is no entity {entity!r}{hint}")
        return self._entities[entity]

    def get(self, entity: Entity, cls: type[A]) -> A:
        try:
            return self._entities[entity][cls]  # type: ignore[no-any-return]
        except KeyError:
            self._held_by(entity)
            raise LookupError(f"{self.name_of(entity)} has no {cls.__name__}") from None

    def try_get(self, entity: Entity, cls: type[A]) -> A | None:
        held = self._entities.get(entity)
        return held.get(cls) if held else None

    def has(self, entity: Entity, cls: type) -> bool:
        return cls in self._entities.get(entity, ())

    def components(self, entity: Entity) -> dict[type, Any]:
        return dict(sorted(self._held_by(entity).items(), key=lambda item: item[0].__name__))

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
        for entity in sorted(set.intersection(*(self._store.holders.get(cls, set()) for cls in types))):
            try:
                held = self._entities[entity]
                found = (entity, *[held[cls] for cls in types])
            except KeyError:
                continue
            yield found

    def table(self, cls: type) -> Array:
        """The record array of a columnar component. It is valid until such a component comes or goes."""
        return (self._tables.get(cls) or self._store.table(cls)).rows

    def version(self, cls: type) -> int:
        """A number that changes whenever the rows of a columnar component move."""
        return self._store.table(cls).version

    def rows(self, *types: type) -> Array:
        """For the entities with all these columnar components, one array of row numbers for each table."""
        return self._store.aligned_rows(types)
