"""One interface to the elements of a TMX file and the objects of a JSON one."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from ....ecs.schema.nodes import MAX_NESTING, Place, error_at
from ...io.files import read_text
from ..levels.model import FileName, Label, Property, Reference
from ..levels.reading import number, parse_json, whole

_LINE = "entworld:line"  # no attribute of Tiled's has this name
_LAYER_TAGS = {"layer": "tilelayer", "objectgroup": "objectgroup", "group": "group", "imagelayer": "imagelayer"}


@dataclass(frozen=True, slots=True)
class Part:
    raw: Any
    path: Path
    model: "Part | None" = None
    """The template, which gives what this leaves out."""

    @property
    def is_xml(self) -> bool:
        return isinstance(self.raw, Element)

    @property
    def place(self) -> Place:
        line, column = self.raw.get(_LINE) if self.is_xml else (1, 1)
        return Place(str(self.path), line, column)

    def get(self, key: str, default: Any = None) -> Any:
        value = self.raw.get(key)
        return value if value is not None else self.model.get(key, default) if self.model else default

    def text(self, key: str, default: str = "") -> str:
        return str(self.get(key, default)).strip()

    def whole(self, key: str, default: int | None = None) -> int:
        return whole(self.get(key, default), key)

    def number(self, key: str, default: float = 0) -> float:
        return number(self.get(key, default), key)

    def truth(self, key: str, default: bool = False) -> bool:
        return self.text(key, str(default)).lower() in ("1", "1.0", "true")

    def children(self, tag: str, key: str | None = None) -> list["Part"]:
        """By their tag in XML, and by the key of their list or object in JSON."""
        found = self.raw.findall(tag) if self.is_xml else self.raw.get(tag if key is None else key) or []
        return [Part(each, self.path) for each in ([found] if isinstance(found, dict) else found)]

    def child(self, tag: str) -> "Part | None":
        return next(iter(self.children(tag)), None)

    def has(self, tag: str) -> bool:
        """Whether it has this child in XML, or this flag or entry in JSON."""
        return self.raw.find(tag) is not None if self.is_xml else self.raw.get(tag) not in (None, False, "false")

    def layers(self) -> list[tuple[str, "Part"]]:
        """Each with its type as JSON has it."""
        if self.is_xml:
            return [(_LAYER_TAGS[each.tag], Part(each, self.path)) for each in self.raw if each.tag in _LAYER_TAGS]
        return [(each.text("type").lower(), each) for each in self.children("layers")]

    def cell_data(self) -> Any:
        if not self.is_xml:
            return self.get("data", [])
        return [tile.get("gid", "0") for tile in self.raw.findall("tile")] or (self.raw.text or "").strip() or []

    def points(self, tag: str) -> list[complex]:
        if not self.is_xml:
            return [complex(each.number("x"), each.number("y")) for each in self.children(tag)]
        pairs = (each.split(",") for each in self.children(tag)[0].text("points").split())
        return [complex(number(x, "points"), number(y, "points")) for x, y in pairs]

    def label(self, *, typed: bool = True) -> Label:
        """A layer's `type` is not its class, as that of a tile or an object is."""
        own = str(self.raw.get("class") or (typed and self.raw.get("type")) or "").strip()
        label = Label(own, self._properties(0))
        return label.over(self.model.label()) if self.model else label

    def _properties(self, depth: int) -> dict[str, Property]:
        if self.is_xml:
            entries = [each for group in self.children("properties") for each in group.children("property")]
        elif isinstance(old := self.raw.get("properties"), dict):  # before Tiled 1.2
            entries = [Part({"name": name, "value": value}, self.path) for name, value in old.items()]
        else:
            entries = self.children("properties")
        return {
            each.text("name"): Property(each._value(depth), self.path, each.text("propertytype")) for each in entries
        }

    def _value(self, depth: int) -> Any:
        """Of a property, or of an item of a list. A number stays text until a field reads it."""
        if depth > MAX_NESTING // 4:
            return ""
        kind, value = self.text("type"), self.get("value", self.raw.text or "" if self.is_xml else "")
        if kind == "list" or isinstance(value, list):
            items = self.children("item") if self.is_xml else [self._member(each) for each in value or ()]
            return [each._value(depth + 1) for each in items]
        if kind == "class" and self.is_xml:
            return {name: each.value for name, each in self._properties(depth + 1).items()}
        if isinstance(value, dict):
            return {name: Part({"value": each}, self.path)._value(depth + 1) for name, each in value.items()}
        if kind == "object":
            return Reference(target) if (target := object_id(value)) not in ("", "0") else ""
        if kind == "color":
            return "#" + str(value)[-6:] if value else ""
        if kind == "bool" and isinstance(value, str):
            return value.strip().lower() in ("true", "1")
        return FileName(value) if kind == "file" else value

    def _member(self, item: Any) -> "Part":
        return Part(item if isinstance(item, dict) and "value" in item else {"value": item}, self.path)


def object_id(value: object) -> str:
    return str(value).strip().removesuffix(".0")


def read_part(path: Path, asked_at: Place) -> Part:
    text = read_text(path, asked_at)
    return Part(_parse_xml(text, path) if text.lstrip().startswith("<") else parse_json(text, path), path)


def _parse_xml(text: str, path: Path) -> Element:
    parser, builder = expat.ParserCreate(), TreeBuilder()
    skipped = text.count("\n", 0, len(text) - len(text.lstrip()))

    def start(tag: str, attributes: dict[str, Any]) -> None:
        attributes[_LINE] = parser.CurrentLineNumber + skipped, parser.CurrentColumnNumber + 1
        builder.start(tag, attributes)

    def refuse_entity(*_: object) -> None:
        raise error_at(Place(str(path), parser.CurrentLineNumber + skipped, 1), "XML entities are not supported")

    parser.StartElementHandler, parser.EndElementHandler = start, builder.end
    parser.CharacterDataHandler, parser.EntityDeclHandler = builder.data, refuse_entity
    try:
        parser.Parse(text.lstrip(), True)
    except expat.ExpatError as error:
        place = Place(str(path), error.lineno + skipped, error.offset + 1)
        raise error_at(place, f"not valid XML: {expat.ErrorString(error.code)}") from None
    return builder.close()
