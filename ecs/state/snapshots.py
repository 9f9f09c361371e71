"""The whole state of a world at one tick: taking it, putting it back, and hashing it."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..fields import Array, Entity
from ..gc_pause import gc_paused
from ..identity import Identity
from ..store import Store
from .bulk import freeze_all, thaw_all
from .freezing import state_fields


@dataclass(frozen=True, slots=True)
class Snapshot:
    """Shares nothing that can change with its world, so it can be restored any number of times."""

    tick: int
    next_entity: Entity
    entities: tuple[Entity, ...]
    identities: dict[Entity, Identity]
    tables: dict[type, Array]
    plain: dict[type, dict[Entity, Any]]
    resources: dict[type, Any]
    layout: object = None
    ground: object = None

    @gc_paused()
    def hash(self) -> str:
        digest = hashlib.sha256(repr((self.tick, self.next_entity, self.entities)).encode())
        digest.update(repr([(key, each.name, each.lineage) for key, each in sorted(self.identities.items())]).encode())
        for cls in sorted(self.tables, key=_class_order):
            rows = self.tables[cls]
            digest.update(cls.__name__.encode())
            for name in ("entity", *(state_fields(cls) or ())):  # by column, since rows have padding
                digest.update(np.ascontiguousarray(rows[name]).tobytes())
        for cls in sorted(self.plain, key=_class_order):
            digest.update(repr(sorted(self.plain[cls].items())).encode())
        for cls in sorted(self.resources, key=_class_order):
            digest.update(repr(self.resources[cls]).encode())
        return digest.hexdigest()[:32]


def _class_order(cls: type) -> tuple[str, str]:
    return cls.__name__, cls.__module__


def _frozen(cls: type, values: list[Any]) -> Sequence[Any]:
    try:
        return freeze_all(values)
    except TypeError as error:
        raise TypeError(f"in {cls.__name__}: {error}") from None


@gc_paused()
def take(store: Store, tick: int, resources: dict[type, Any], ground: object) -> Snapshot:
    if store.layout is None:
        store.layout = object()
    entities = store.entities
    return Snapshot(
        tick,
        store.counter.upcoming,
        tuple(sorted(entities)),
        {entity: entities[entity][Identity] for entity in store.holders.get(Identity, ())},
        {cls: table.copy_rows() for cls, table in store.tables.items() if len(table)},
        {
            cls: dict(zip(holders, _frozen(cls, [entities[entity][cls] for entity in holders])))
            for cls, holders in store.holders.items()
            if cls not in store.tables and cls is not Identity
        },
        {cls: _frozen(cls, [value])[0] for cls, value in resources.items()},
        store.layout,
        ground,
    )


@gc_paused()
def put_back(store: Store, snapshot: Snapshot) -> bool:
    """Restore the entities and components. Returns whether the same entities were already there."""
    plain = {cls: thaw_all(list(values.values())) for cls, values in snapshot.plain.items()}
    store.counter.upcoming = snapshot.next_entity
    if store.layout is not None and store.layout is snapshot.layout:
        for cls, rows in snapshot.tables.items():
            store.tables[cls].load_rows(rows, same_entities=True)
        for cls, values in plain.items():
            store.replace(cls, snapshot.plain[cls], values)
        return True

    store.clear(snapshot.entities)
    store.replace(Identity, snapshot.identities, snapshot.identities.values())
    for cls in [*store.tables, *snapshot.tables]:
        table = store.table(cls)
        table.load_rows(snapshot.tables.get(cls, table.rows[:0]), same_entities=False)
    for cls in snapshot.tables:
        entities = snapshot.tables[cls]["entity"].tolist()
        store.replace(cls, entities, store.tables[cls].handles(entities))
    for cls, values in plain.items():
        store.replace(cls, snapshot.plain[cls], values)
    store.layout = snapshot.layout
    return False
