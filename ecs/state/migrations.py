"""Stored state as a migration edits it, before any of it is matched to today's classes.

Classes go by their stored names, such as `component Route`, `resource Claims`, `step go_to` or `type Goal`. Values are
in the tagged form of `codec`, so a migration depends on no class of any release.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from ..fields import Array, Entity
from .codec import POOL, describe_dtype, dtype_of, unfolded

Fields = dict[str, Any]


class StoredState:
    def __init__(self, state: dict[str, Any], arrays: dict[str, Array]) -> None:
        self._state, self._arrays = state, arrays

    @property
    def tick(self) -> int:
        return int(self._state["tick"])

    @property
    def _components(self) -> dict[str, list[Any]]:
        for name, (entities, column) in self._state.pop("columns", {}).items():
            self._state["components"][name] = list(map(list, zip(entities, unfolded(column), strict=True)))
        return self._state["components"]  # type: ignore[no-any-return]

    def _objects(self) -> Iterator[list[Any]]:
        """Each tagged value, before those inside it."""
        components = self._components.values()
        pending = [*self._state["resources"], *(value for holders in components for _, value in holders)]
        while pending:
            value = pending.pop()
            if type(value) is list and value:
                yield value
                if value[0] == "dict":
                    pending += (each for pair in value[1:] for each in pair)
                elif value[0] != "array":
                    pending += value[1].values() if value[1:] and type(value[1]) is dict else value[1:]

    def instances(self, name: str) -> list[Fields]:
        """The fields of each instance of a class, wherever it is held. They can be changed in place."""
        held = self._state["resources"] if name.startswith("resource ") else self._objects()
        return [value[1] for value in held if value[0] == name]

    def rename_class(self, old: str, new: str) -> None:
        for value in self._objects():
            value[0] = new if value[0] == old else value[0]
        if old in self._components:
            self._components[new] = self._components.pop(old)
        if old in self._state["tables"]:
            self.put_table(new, self.take_table(old))

    def rename_field(self, name: str, old: str, new: str | None) -> None:
        """Of a plain or a columnar class. With no new name the field is dropped."""
        columns = self.take_table(name)
        for fields in (columns, *self.instances(name)):
            if old in fields:
                value = fields.pop(old)
                fields.update({} if new is None else {new: value})
        self.put_table(name, columns)

    def drop_fields(self, name: str, *fields: str) -> None:
        for each in fields:
            self.rename_field(name, each, None)

    def take_component(self, name: str) -> dict[Entity, Fields]:
        """Remove a plain component from all that have it, and return what each had."""
        return {entity: value[1] for entity, value in self._components.pop(name, ())}

    def put_component(self, name: str, holders: dict[Entity, Fields]) -> None:
        if holders:
            self._components[name] = [[entity, [name, holders[entity]]] for entity in sorted(holders)]

    def take_table(self, name: str) -> dict[str, Array]:
        """Remove a columnar component, and return its columns, of which the first is `entity`."""
        return {column: self._arrays.pop(f"{name}.{column}") for column in self._state["tables"].pop(name, ())}

    def put_table(self, name: str, columns: dict[str, Array]) -> None:
        if columns:
            self._state["tables"][name] = list(columns)
            self._arrays.update({f"{name}.{column}": values for column, values in columns.items()})

    def take_resource(self, name: str) -> Fields | None:
        found = next((value[1] for value in self._state["resources"] if value[0] == name), None)
        self._state["resources"] = [value for value in self._state["resources"] if value[0] != name]
        return found

    def put_resource(self, name: str, fields: Fields) -> None:
        self._state["resources"].append([name, fields])

    def read_array(self, value: list[Any]) -> Array:
        """A copy of the array that a field holds."""
        _, dtype, shape, start, end = value
        return np.frombuffer(bytearray(self._arrays[POOL][start:end].tobytes()), dtype_of(dtype)).reshape(shape)

    def stored_array(self, array: Array) -> list[Any]:
        """What a field must hold to stand for this array."""
        start = len(self._arrays[POOL])
        self._arrays[POOL] = np.concatenate([self._arrays[POOL], np.frombuffer(array.tobytes(), np.uint8)])
        return ["array", describe_dtype(array.dtype), list(array.shape), start, len(self._arrays[POOL])]


Migration = Callable[[StoredState], None]


def migrate(stored: StoredState, version: int, migrations: Sequence[Migration]) -> None:
    """Bring state up to date. The first migration takes version 1 to 2, the next 2 to 3, and so on."""
    for migration in migrations[version - 1 :]:
        migration(stored)
