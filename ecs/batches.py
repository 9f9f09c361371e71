"""Entities that are made in bulk get their component objects only when something asks for them.

A rule on arrays reads and writes rows alone, and making objects that it never sees would take most of its time.
"""

from collections.abc import Callable, Iterator, MutableMapping
from dataclasses import dataclass
from typing import Any

from .fields import Entity
from .identity import Identity, identity

IndexedMaker = Callable[[int], Any]
"""Makes a component for the entity with this index in its batch."""


@dataclass(slots=True)
class Naming:
    """The names `stem-serial` of a batch, with serials that follow each other."""

    stem: str
    first_serial: int
    lineage: tuple[str, ...]

    def name(self, index: int) -> str:
        return f"{self.stem}-{self.first_serial + index}"

    def identity(self, index: int) -> Identity:
        return identity(self.name(index), self.lineage)


class Batch:
    """Entities that follow each other, and what makes their components. `entities` is esper's dict of them all."""

    __slots__ = ("entities", "first", "makers", "naming", "types")

    def __init__(
        self, entities: dict[Entity, Any], first: Entity, naming: Naming, makers: dict[type, IndexedMaker]
    ) -> None:
        self.entities, self.first, self.naming = entities, first, naming
        self.makers: dict[type, IndexedMaker] = {Identity: naming.identity, **makers}
        self.types = tuple(self.makers)

    def add_to_esper(self, made: list[Entity]) -> None:
        placeholders: list[Placeholder] = list(map(object.__new__, [Placeholder] * len(made)))
        entities = self.entities
        for entity, placeholder in zip(made, placeholders):
            placeholder.batch = self
            placeholder.entity = entity
            placeholder.held = None
            entities[entity] = placeholder


class Placeholder(MutableMapping[type, Any]):
    """Stands in esper for an entity's dict of components. Any use makes that dict, which then takes its place."""

    __slots__ = ("batch", "entity", "held")
    batch: Batch
    entity: Entity
    held: dict[type, Any] | None

    @property
    def name(self) -> str:
        return self.batch.naming.name(self.entity - self.batch.first)

    def _filled(self) -> dict[type, Any]:
        if (held := self.held) is None:
            batch, entity = self.batch, self.entity
            held, index = {}, entity - batch.first
            for cls, make in batch.makers.items():
                held[cls] = make(index)
            self.held = held
            if batch.entities.get(entity) is self:
                batch.entities[entity] = held
        return held

    def __getitem__(self, cls: type) -> Any:
        return self._filled()[cls]

    def __setitem__(self, cls: type, value: Any) -> None:
        self._filled()[cls] = value

    def __delitem__(self, cls: type) -> None:
        del self._filled()[cls]

    def __contains__(self, cls: object) -> bool:
        return cls in self._filled()

    def __iter__(self) -> Iterator[type]:
        return iter(self._filled())

    def __len__(self) -> int:
        return len(self._filled())
