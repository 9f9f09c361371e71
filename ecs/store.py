"""One esper context and its columnar tables. The only module that touches esper's private names."""

import itertools
import weakref
from collections.abc import Iterable
from typing import Any

import esper
import numpy as np

from .definitions import component_options
from .fields import Array, Entity
from .tables import Table

_context_numbers = itertools.count(1)


class _EntityCounter:
    """Stands in for esper's counter, which can be neither read nor set."""

    def __init__(self) -> None:
        self.upcoming = 1

    def __next__(self) -> Entity:
        self.upcoming += 1
        return self.upcoming - 1


def _delete_context(name: str) -> None:
    if esper.current_world == name:
        esper.switch_world("default")
    esper.delete_world(name)


class Store:
    def __init__(self) -> None:
        self._context = f"entworld-{next(_context_numbers)}"
        self.counter = _EntityCounter()
        self.enter()
        esper._entity_count = self.counter  # type: ignore[assignment]
        self.entities: dict[Entity, dict[type, Any]] = esper._entities
        self.holders: dict[type, set[Entity]] = esper._components
        self.doomed: set[Entity] = esper._dead_entities
        self.tables: dict[type, Table] = {}
        self.layout: object | None = None  # the token of a snapshot with these very entities and components
        self._aligned: dict[tuple[type, ...], tuple[list[int], Array]] = {}
        weakref.finalize(self, _delete_context, self._context)

    def enter(self) -> None:
        if esper.current_world != self._context:
            esper.switch_world(self._context)

    def _change(self) -> None:
        self.enter()
        self.layout = None

    def create(self, entity: Entity | None = None) -> Entity:
        self._change()
        if entity is None:
            return esper.create_entity()
        self.entities[entity] = {}
        return entity

    def attach(self, entity: Entity, cls: type, value: object) -> None:
        self._change()
        if component_options(cls).columnar:
            table = self.table(cls)
            table.put(entity, value)
            value = table.handle(entity)
        esper.add_component(entity, value, cls)

    def detach(self, entity: Entity, cls: type) -> None:
        self._change()
        esper.remove_component(entity, cls)
        if cls in self.tables:
            self.tables[cls].drop(entity)

    def delete(self, entity: Entity) -> None:
        self._change()
        for cls in self.entities[entity]:
            if cls in self.tables:
                self.tables[cls].drop(entity)
        self.doomed.discard(entity)
        esper.delete_entity(entity, immediate=True)

    def reinstate(self, entity: Entity, components: Iterable[tuple[type, object]]) -> None:
        """Put an entity into esper under its old id. Its table rows must be in place."""
        self.create(entity)
        for cls, value in components:
            esper.add_component(entity, value, cls)

    def clear(self) -> None:
        self._change()
        esper.clear_database()
        esper._entity_count = self.counter  # type: ignore[assignment]

    def replace(self, entity: Entity, cls: type, value: object) -> None:
        """Swap a plain component for another of its type, which changes no structure."""
        self.enter()
        esper.add_component(entity, value, cls)

    def table(self, cls: type) -> Table:
        table = self.tables.get(cls)
        if table is None:
            if not component_options(cls).columnar:
                raise TypeError(f"{cls.__name__} has no table; declare it with @component(columnar=True)")
            table = self.tables[cls] = Table(cls)
        return table

    def aligned_rows(self, types: tuple[type, ...]) -> Array:
        tables = [self.table(cls) for cls in types]
        versions = [table.version for table in tables]
        known = self._aligned.get(types)
        if known is None or known[0] != versions:
            columns = [np.ascontiguousarray(table.rows["entity"]) for table in tables]
            shared = columns[0]
            for column in columns[1:]:
                shared = np.intersect1d(shared, column, assume_unique=True)
            known = self._aligned[types] = versions, np.array([np.searchsorted(c, shared) for c in columns])
        return known[1]
