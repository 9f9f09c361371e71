"""What the classes and properties of a level stand for."""

import difflib
import unicodedata
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Any

from ....components.tilemap import MAX_GROUNDS, TileSpec
from ....ecs import World
from ....ecs.schema.nodes import ContentError, Node, Place, Problem, unknown
from ....ecs.schema.reading import Reader, read_bool
from ..drawings import SYMBOL_OF
from .model import Label, Property, Reference
from .reading import Reading

NAMES = ("room", "area", "place")
IGNORE = "ignore"
OWN_PROPERTIES = "these properties are taken for the game's own, and left out"
_SYNONYMS = {"walls": "wall", "solid": "wall", "collision": "wall", "collisions": "wall", "doors": "door"}
_WALL_IF = {"wall": True, "solid": True, "collides": True, "collision": True, "blocked": True, "walkable": False}
_DOOR_FIELDS = ("locked", "key", "closed", "closes_after")
_TILE_FIELDS = ("tile", "cost", "ground", *_DOOR_FIELDS)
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

    @property
    def terrain(self) -> str:
        return _terrain(self.tile)


def _terrain(tile: dict[str, Any]) -> str:
    terrain = tile.get("tile", "")
    return word(str(terrain.value if isinstance(terrain, Node) else terrain))


@lru_cache(maxsize=4096)
def word(text: str) -> str:
    return unicodedata.normalize("NFC", text).strip().casefold().replace(" ", "_").replace("-", "_")


class Interpreter:
    def __init__(self, world: World, classes: Node | None, pack: str, reading: Reading) -> None:
        self._prototypes, self._pack, self._reading = world.registry["prototype"], pack, reading
        self._reader = Reader(world, None, trial=True)
        self._by_word = {word(name): name for name in self._prototypes.names()}
        self._chosen = {word(key): node for key, node in classes.mapping().items()} if classes else {}
        self._used: set[str] = set()
        self._grounds: set[str] = set()
        self._doubts: dict[str, Problem] = {}

    def chosen(self, key: str) -> Meaning:
        """What the scenario's `classes` say of a class, a layer's name or a tile's number."""
        if (node := self._chosen.get(word(key))) is None:
            return Meaning()
        self._used.add(word(key))
        if node.is_mapping:
            return Meaning(entity=node) if "is" in node.value else Meaning({"tile": "floor", **node.value})
        if meaning := self._built_in(node.text(), node.place):
            return meaning
        raise node.error(unknown("kind of tile or prototype", node.text(), self._known()))

    def of_layer_name(self, name: str) -> Meaning:
        """Only walls and doors go by a layer's name. One called "floor" often holds the walls' feet as well."""
        meant = _SYNONYMS.get(word(name), word(name))
        return self.chosen(name) or Meaning({"tile": meant} if meant in ("wall", "door") else {})

    def of(self, label: Label, place: Place, fallback: Meaning | None = None) -> Meaning:
        """By an alias, or else by its class or the fallback, over which its properties have the last word."""
        if by_alias := next(filter(None, map(self.chosen, label.aliases)), None):
            return by_alias
        place = replace(place, pack=self._pack)
        by_class = (self.chosen(each) or self._built_in(each, place) for each in (label.class_, *label.tags) if each)
        own = next(filter(None, by_class), None)
        meaning = own or fallback or Meaning()
        if meaning.entity or (own and own.ignored):  # a crate is marked solid because it blocks, not as a wall
            return meaning
        tile = self._tile_properties(label, meaning, place)
        if label.class_ and not meaning and not tile:
            self._doubt(label.class_, place)
        return replace(meaning, tile={"tile": "floor"} | meaning.tile | tile) if tile else meaning

    def problems(self) -> list[Problem]:
        """Classes that nothing explains, and explanations that nothing needs."""
        unused = [self._chosen[each] for each in sorted(self._chosen.keys() - self._used - {"0"})]
        message = "nothing in the map has this class, name or number"
        return [*self._doubts.values(), *(each.key_error(message).problems[0] for each in unused)]

    def _known(self) -> list[str]:
        return [*SYMBOL_OF, *NAMES, IGNORE, *self._by_word.values()]

    def _built_in(self, name: str, place: Place) -> Meaning:
        meant = _SYNONYMS.get(word(name), word(name))
        if meant in SYMBOL_OF:
            return Meaning({"tile": meant})
        if meant in (*NAMES, IGNORE):
            return Meaning(names=meant) if meant in NAMES else Meaning(ignored=True)
        prototype = name if self._prototypes.try_qualify(name, self._pack) else self._by_word.get(meant)
        return Meaning(entity=Node.of({"is": prototype}, place)) if prototype else Meaning()

    def _doubt(self, class_: str, place: Place) -> None:
        if class_ not in self._doubts:
            advice = f"say what it is in the map's `classes`, as {{{class_}: wall}} or {{{class_}: {IGNORE}}}"
            advice += ", or define a prototype of that name"
            if close := difflib.get_close_matches(word(class_), self._known(), 1, _NEAR_MISS):
                advice = f"did you mean {close[0]}? If not, {advice}"
            self._doubts[class_] = Problem(place, f"the class '{class_}' means nothing here; {advice}")

    def _tile_properties(self, label: Label, meaning: Meaning, place: Place) -> dict[str, Any]:
        """A property counts only if its value fits, since a game may use the same name for something else."""
        given = {word(name): each for name, each in label.properties.items() if each.value != ""}
        truths = {key: truth for key, each in given.items() if (truth := _truth(each)) is not None}
        truths = {key: truth for key, truth in truths.items() if key in (*_WALL_IF, "door")}
        tile: dict[str, Any] = {}
        if any(truths.get(key) == is_wall for key, is_wall in _WALL_IF.items()):
            tile["tile"] = "wall"
        if truths.get("door"):
            tile["tile"] = "door"
        fields = {key: given[key].value for key in _TILE_FIELDS if key in given}
        for key, value in fields.items():
            is_door = _terrain(meaning.tile | tile) == "door"
            if (is_door or key not in _DOOR_FIELDS) and self._fits(key, value, place):
                tile[key] = value
        for name in label.properties:
            if word(name) in given and word(name) not in (*tile, *truths, "floor"):
                self._reading.omissions.add(place, OWN_PROPERTIES, name)
        return tile or ({"tile": "floor"} if truths.get("walkable") else {})

    def _fits(self, key: str, value: Any, place: Place) -> bool:
        if isinstance(value, Reference | list | dict | complex):
            return key == "key" and isinstance(value, Reference)
        try:
            self._reader.given_fields(TileSpec, Node.of({key: value}, place))
        except ContentError:
            return False
        if key == "ground" and len(self._grounds) < MAX_GROUNDS - 1:
            self._grounds.add(str(value))
        return key != "ground" or str(value) in self._grounds


def _truth(given: Property) -> bool | None:
    try:
        return read_bool(Node(given.value in (1, "1") if given.value in (0, 1, "0", "1") else given.value, Place("")))
    except ContentError:
        return None
