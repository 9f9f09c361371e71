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
_ABSENT = -1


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
        self._aligned: dict[tuple[type, ...], Array] = {}
        self._partner_rows: dict[tuple[type, type], Array] = {}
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
        if cls in self.tables or component_options(cls).columnar:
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
        """The same array for as long as no row of these tables moves."""
        if types not in self._aligned:
            tables = [self.table(cls) for cls in types]
            smallest = min(tables, key=lambda table: (len(table.entities), table.cls.__name__))
            rows = np.array([self._partners(smallest, table) for table in tables])
            if rows.min(initial=0) == _ABSENT:
                rows = np.ascontiguousarray(rows[:, (rows != _ABSENT).all(axis=0)])
            _keep_until_moved(self._aligned, types, rows, tables)
        return self._aligned[types]

    def _partners(self, one: Table, other: Table) -> Array:
        """For each row of one table, that of the same entity in another, which is no smaller."""
        key = one.cls, other.cls
        if key not in self._partner_rows:
            own, theirs = one.rows["entity"], other.rows["entity"]
            rows = np.arange(len(own))
            if one.entities != other.entities:
                rows = np.minimum(np.searchsorted(theirs, own), len(theirs) - 1)
                rows[theirs[rows] != own] = _ABSENT
            _keep_until_moved(self._partner_rows, key, rows, [one, other])
        return self._partner_rows[key]


def _keep_until_moved(known: dict[Any, Array], key: object, rows: Array, tables: list[Table]) -> None:
    known[key] = rows
    for table in tables:
        table.dependants[id(known), key] = known
