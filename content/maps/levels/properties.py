"""The properties of a level's entities. One that has the name of a key of ours counts if its value fits."""

import difflib
import re
from collections.abc import Callable
from itertools import groupby
from typing import Any

from ....ecs import World
from ....ecs.definitions import component_options
from ....ecs.schema.nodes import ContentError, Node, Place, Problems
from ....ecs.schema.reading import Reader
from ...io.yaml_nodes import parse_yaml
from .meanings import OWN_PROPERTIES
from .model import FileName, Label, MapEntity, Property, Reference
from .notes import Notes
from .reading import Reading

_NEAR_MISS = 0.75
_LIKE_YAML = re.compile(r"\s*([\[{\"']|- )")
Resolve = Callable[[Reference | complex], Any]


class PropertyReader:
    def __init__(self, world: World, pack: str, reading: Reading) -> None:
        self._pack, self._reading = pack, reading
        self._components = {cls.__name__ for cls in world.registry["component"] if not component_options(cls).internal}
        self._components.discard("Placement")
        self._keys = self._components | world.prototypes.short_forms().keys() - {"at", "in"}
        self._hints: dict[str, list[str]] = {}

    def of(self, label: Label, place: Place, resolve: Resolve) -> list[tuple[str, list[Node]]]:
        """For each key of ours, its likelier reading and then its reading as YAML."""
        paths = {name: self._path(name, each) for name, each in label.properties.items() if each.value not in ("", [])}
        ours = {name: path for name, path in paths.items() if path[0].rpartition(":")[2] in self._keys}
        values = _Values(label.properties, self._pack, resolve)
        found = []
        for key, names in groupby(
            sorted(ours, key=lambda name: (ours[name][0], len(ours[name]))), lambda n: ours[n][0]
        ):
            group, readings = list(names), []
            for all_yaml in (False, True):
                with Problems().gather():
                    readings.append(values.merged({name: ours[name] for name in group}, all_yaml))
            found.append((key, readings or [values.merged({name: ours[name] for name in group}, None)]))
        for name in paths:
            if name not in (*ours, *values.quoted, "floor"):
                self._leave_out(name, place)
        return found

    def _path(self, name: str, given: Property) -> list[str]:
        """`Mover.speed`, `Mover_speed` where a name can have no point, or any name for a value of the type `Mover`."""
        first, _, rest = name.partition("_")
        if given.type_name in self._components and isinstance(given.value, dict) and name not in self._keys:
            return [given.type_name]
        return [first, rest] if rest and first in self._components else name.split(".")

    def _leave_out(self, name: str, place: Place) -> None:
        if name not in self._hints:
            self._hints[name] = difflib.get_close_matches(name.split(".")[0], self._keys, 1, _NEAR_MISS)
        hint = "".join(f" (did you mean {each}?)" for each in self._hints[name])
        self._reading.omissions.add(place, OWN_PROPERTIES, name + hint)


class _Values:
    """Turns an object's properties into nodes. In one of them, `$name` stands for another."""

    def __init__(self, properties: dict[str, Property], pack: str, resolve: Resolve) -> None:
        self._properties, self._pack, self._resolve = properties, pack, resolve
        self.quoted: set[str] = set()

    def merged(self, paths: dict[str, list[str]], all_yaml: bool | None) -> Node:
        """Text is YAML always (True), never (None), or if it begins like a list or a mapping."""
        merged = Node(None, Place(""))
        for name, path in paths.items():
            place = Place(str(self._properties[name].file), 1, 1, self._pack)
            data = self._plain(self._properties[name].value, all_yaml, True)
            for key in reversed(path):
                data = {key: data}
            merged = merged.merged_with(Node.of(data, place, quoted=False))
        return merged

    def _plain(self, value: Any, all_yaml: bool | None, may_quote: bool) -> Any:
        if isinstance(value, Reference | complex):
            return self._resolve(value)
        if isinstance(value, dict):
            return {key: self._plain(each, all_yaml, may_quote) for key, each in value.items() if each != ""}
        if isinstance(value, list):
            return [self._plain(each, all_yaml, may_quote) for each in value]
        if not isinstance(value, str) or isinstance(value, FileName):
            return str(value) if isinstance(value, str) else value
        if may_quote and value.startswith("$") and value[1:] in self._properties:
            self.quoted.add(value[1:])
            return self._plain(self._properties[value[1:]].value, None, False)
        if all_yaml is not None and (all_yaml or _LIKE_YAML.match(value)):
            parsed = parse_yaml(value, "property").plain()
            return value if parsed is None else self._plain(parsed, None, may_quote)
        return value


def apply_properties(entity: MapEntity, node: Node, reader: Reader, warnings: Notes) -> None:
    """Lay them over what its class says and under what the scenario says, in the `node` from which it is made."""
    for key, readings in entity.properties:
        errors = []
        for reading in readings:
            try:
                _try_out(entity.node, reading, reader)
            except ContentError as error:
                errors.append(error.problems[0].message)
                continue
            merged = entity.node.merged_with(reading)
            node.value[key] = (merged.merged_with(entity.listed) if entity.listed else merged).value[key]
            break
        else:
            warnings.add(entity.node.place, f"the property '{key}' is left out: {errors[-1]}")


def _try_out(entity: Node, reading: Node, reader: Reader) -> None:
    resolve = reader.world.prototypes.resolve
    components = resolve(entity.merged_with(reading)).active
    for cls in resolve(reading).active:
        reader.read(cls, components[cls])
