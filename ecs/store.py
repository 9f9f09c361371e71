"""One esper context and its columnar tables. The only module that touches esper's private names."""

import itertools
import weakref
from collections import deque
from collections.abc import Collection, Iterable, Sequence
from functools import partial
from operator import is_not
from typing import Any

import esper
import numpy as np

from .batches import Batch, IndexedMaker, Naming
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
        if esper.current_world != self._context:
            esper.switch_world(self._context)
        esper.clear_cache()
        self.layout = None

    def create(self, held: dict[type, Any], tables: Iterable[Table]) -> Entity:
        """The new entity keeps `held`, in which the values that go into these tables are replaced by handles."""
        self._change()
        entity, holders = self.counter.upcoming, self.holders
        self.counter.upcoming = entity + 1
        for table in tables:
            try:
                held[table.cls] = table.put(entity, held[table.cls], is_new=True)
            except Exception:
                for earlier in itertools.takewhile(partial(is_not, table), tables):
                    earlier.drop(held[earlier.cls])
                raise
        self.entities[entity] = held
        for cls in held:
            try:
                holders[cls].add(entity)
            except KeyError:
                holders[cls] = {entity}
        return entity

    def attach(self, entity: Entity, classes: Iterable[type], values: Iterable[object]) -> None:
        self._change()
        held = self.entities[entity]
        for cls, value in zip(classes, values):
            held[cls] = self.table(cls).put(entity, value) if component_options(cls).columnar else value
            self.holders.setdefault(cls, set()).add(entity)

    def detach(self, entity: Entity, cls: type) -> None:
        self._change()
        value: object = esper.remove_component(entity, cls)
        if cls in self.tables:
            self.tables[cls].drop(value)

    def create_many(self, count: int, naming: Naming, components: dict[type, Array | IndexedMaker]) -> list[Entity]:
        """For each type there are its rows if it is columnar, and else its maker. The count is at least 1."""
        self._change()
        first = self.counter.upcoming
        made, self.counter.upcoming = list(range(first, first + count)), first + count
        makers = {
            cls: each if callable(each) else self.table(cls).extend(first, each) for cls, each in components.items()
        }
        batch, members = Batch(self.entities, first, naming, makers), set(made)
        batch.add_to_esper(made)
        for cls in batch.types:
            self.holders.setdefault(cls, set()).update(members)
        return made

    def delete_one(self, entity: Entity) -> None:
        self._change()
        holders, tables = self.holders, self.tables
        for cls, value in self.entities.pop(entity).items():
            if cls in tables:
                tables[cls].drop(value)
            (others := holders[cls]).remove(entity)
            if not others:
                del holders[cls]
        if self.doomed:
            self.doomed.discard(entity)

    def delete(self, entities: Sequence[Entity], types: Iterable[type]) -> None:
        """They are in order, and all have just these types of components."""
        self._change()
        as_array = np.fromiter(entities, np.int32, len(entities))
        for cls in types:
            if cls in self.tables:
                self.tables[cls].drop_many(as_array)
            self.holders[cls].difference_update(entities)
            if not self.holders[cls]:
                del self.holders[cls]
        deque(map(self.entities.pop, entities), maxlen=0)
        if self.doomed:
            self.doomed.difference_update(entities)

    def reinstate(self, entity: Entity, components: Iterable[tuple[type, object]]) -> None:
        """Put an entity into esper under its old id. Its table rows must be in place."""
        self._change()
        held = self.entities[entity] = dict(components)
        for cls in held:
            self.holders.setdefault(cls, set()).add(entity)

    def clear(self, entities: Iterable[Entity]) -> None:
        """Leave just these entities in esper, with no components."""
        self._change()
        esper.clear_database()
        esper._entity_count = self.counter  # type: ignore[assignment]
        self.entities.update({entity: {} for entity in entities})

    def replace(self, cls: type, entities: Collection[Entity], values: Iterable[object]) -> None:
        """Put a restored value or handle into esper for each of these entities."""
        self.enter()
        esper.clear_cache()
        for held, value in zip(map(self.entities.__getitem__, entities), values):
            held[cls] = value
        if entities:
            self.holders.setdefault(cls, set()).update(entities)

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
            smallest = min(tables, key=lambda table: (len(table), table.cls.__name__))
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
            if not np.array_equal(own, theirs):
                rows = np.minimum(np.searchsorted(theirs, own), len(theirs) - 1)
                rows[theirs[rows] != own] = _ABSENT
            _keep_until_moved(self._partner_rows, key, rows, [one, other])
        return self._partner_rows[key]


def _keep_until_moved(known: dict[Any, Array], key: object, rows: Array, tables: list[Table]) -> None:
    known[key] = rows
    for table in tables:
        table.dependants[id(known), key] = known
