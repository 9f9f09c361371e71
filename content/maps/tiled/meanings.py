"""What the classes and properties of a Tiled map stand for."""

import difflib
import unicodedata
from dataclasses import dataclass, field, replace
from typing import Any

from ....ecs import World
from ....ecs.schema.nodes import Node, Place, Problem, error_at, unknown
from ....ecs.schema.reading import read_bool
from ...io.yaml_nodes import parse_yaml
from ..drawings import SYMBOL_OF
from .reading import Label

NAMES = ("room", "area", "place")
IGNORE = "ignore"
_SYNONYMS = {"walls": "wall", "solid": "wall", "collision": "wall", "collisions": "wall", "doors": "door"}
_WALL_IF = {"wall": True, "solid": True, "collides": True, "collision": True, "blocked": True, "walkable": False}
_TILE_FIELDS = ("tile", "cost", "ground", "locked", "key", "closed", "closes_after")
_NEAR_MISS = 0.85


@dataclass(frozen=True, slots=True)
class Meaning:
    tile: dict[str, Any] = field(default_factory=dict)
    """As in a legend. Empty if this says nothing of the ground."""
    entity: Node | None = None
    names: str = ""
    """One of NAMES."""
    ignored: bool = False

    def __bool__(self) -> bool:
        return bool(self.tile or self.entity or self.names or self.ignored)


def _word(text: str) -> str:
    return unicodedata.normalize("NFC", text).strip().casefold().replace(" ", "_").replace("-", "_")


class Interpreter:
    def __init__(self, world: World, classes: Node | None, pack: str, warnings: list[Problem]) -> None:
        self._prototypes, self._pack, self._warnings = world.registry["prototype"], pack, warnings
        self._by_word = {_word(name): name for name in self._prototypes.names()}
        self._keys = {*world.prototypes.short_forms(), *world.registry["component"].names()}
        self._chosen = {_word(key): node for key, node in classes.mapping().items()} if classes else {}
        self._used: set[str] = set()
        self._doubted: set[str] = set()

    def chosen(self, key: str) -> Meaning:
        """What the scenario's `classes` say of a class, a layer's name or a tile's number."""
        if (node := self._chosen.get(_word(key))) is None:
            return Meaning()
        self._used.add(_word(key))
        if node.is_mapping:
            return Meaning(entity=node) if "is" in node.value else Meaning({"tile": "floor", **node.value})
        if meaning := self._built_in(node.text(), node.place):
            return meaning
        raise node.error(unknown("kind of tile or prototype", node.text(), self._known()))

    def of_layer_name(self, name: str) -> Meaning:
        """Only walls and doors go by a layer's name. One called "floor" often holds the walls' feet as well."""
        word = _SYNONYMS.get(_word(name), _word(name))
        return self.chosen(name) or Meaning({"tile": word} if word in ("wall", "door") else {})

    def of(self, label: Label, place: Place, fallback: Meaning | None = None) -> Meaning:
        """By its class, or else by the fallback. Its properties have the last word."""
        place = replace(place, pack=self._pack)
        meaning = self.chosen(label.class_) or self._built_in(label.class_, place)
        if meaning.ignored:
            return meaning
        tile = self._tile_properties(label, place)
        if label.class_ and not meaning and not tile and not fallback:
            self._doubt(label.class_, place)
        meaning = meaning or fallback or Meaning()
        if meaning.entity:  # a crate is marked solid because it blocks, not because it is a wall
            return replace(meaning, entity=meaning.entity.merged_with(self._entity_properties(label, place)))
        return replace(meaning, tile={"tile": "floor"} | meaning.tile | tile) if tile else meaning

    def warn_of_unused(self) -> None:
        for word in sorted(self._chosen.keys() - self._used - {"0"}):
            self._warnings += self._chosen[word].key_error("nothing in the map has this class, name or number").problems

    def _known(self) -> list[str]:
        return [*SYMBOL_OF, *NAMES, IGNORE, *self._by_word.values()]

    def _built_in(self, name: str, place: Place) -> Meaning:
        word = _SYNONYMS.get(_word(name), _word(name))
        if word in SYMBOL_OF:
            return Meaning({"tile": word})
        if word in (*NAMES, IGNORE):
            return Meaning(names=word) if word in NAMES else Meaning(ignored=True)
        prototype = name if self._prototypes.try_qualify(name, self._pack) else self._by_word.get(word)
        return Meaning(entity=Node.of({"is": prototype}, place)) if prototype else Meaning()

    def _doubt(self, class_: str, place: Place) -> None:
        """A game has classes of its own, which are no fault. One that is a slip away from ours may be."""
        advice = f"say what it is in the map's `classes`, as {{{class_}: wall}} or {{{class_}: {IGNORE}}}"
        if class_ not in self._doubted:
            self._doubted.add(class_)
            if close := difflib.get_close_matches(_word(class_), self._known(), 1, _NEAR_MISS):
                raise error_at(place, f"unknown class '{class_}'; did you mean {close[0]}? If not, {advice}")
            self._warnings.append(Problem(place, f"the class '{class_}' means nothing here; {advice}"))

    def _tile_properties(self, label: Label, place: Place) -> dict[str, Any]:
        given = {_word(key): value for key, value in label.properties.items()}
        tile: dict[str, Any] = {}
        for key, value in given.items():
            if key in _WALL_IF and read_bool(Node(_as_truth(value), place)) == _WALL_IF[key]:
                tile["tile"] = "wall"
        if "door" in given and read_bool(Node(_as_truth(given["door"]), place)):
            tile["tile"] = "door"
        tile |= {key: given[key] for key in _TILE_FIELDS if given.get(key, "") != ""}
        if not tile and any(key in _WALL_IF for key in given):
            return {"tile": "floor"} if given.get("walkable") else {}
        return tile

    def _entity_properties(self, label: Label, place: Place) -> Node:
        """`do`, `holds`, `Mover` or `Mover.speed`, with text read as YAML."""
        merged = Node({}, place)
        for path, value in label.properties.items():
            first, *rest = path.split(".")
            if first not in self._keys:
                if close := difflib.get_close_matches(first, self._keys, 1, _NEAR_MISS - 0.1):
                    self._warnings.append(Problem(place, f"the property '{path}' is ignored; did you mean {close[0]}?"))
                continue
            data = parse_yaml(value, f"{place}: property {path}").plain() if isinstance(value, str) else value
            for key in reversed([first, *rest]):
                data = {key: data}
            merged = merged.merged_with(Node.of(data, place, quoted=False))
        return merged


def _as_truth(value: Any) -> Any:
    return value == 1 or value == "1" if value in (0, 1, "0", "1") else value
