"""One interface to the elements of a TMX file and the objects of a JSON one.

pytiled_parser reads tilesets, objects and properties. Its own way into a map opens files behind our back and
unpacks layers of any size, so it is handed those parts one by one.
"""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from pytiled_parser.parsers.json import properties as json_properties
from pytiled_parser.parsers.json import tiled_object as json_object
from pytiled_parser.parsers.json import tileset as json_tileset
from pytiled_parser.parsers.tmx import properties as tmx_properties
from pytiled_parser.parsers.tmx import tiled_object as tmx_object
from pytiled_parser.parsers.tmx import tileset as tmx_tileset
from pytiled_parser.tiled_object import TiledObject
from pytiled_parser.tileset import Tileset

from ....ecs.schema.nodes import ContentError, Node, Place, error_at
from ....ecs.schema.reading import read_int
from ...io.files import read_text

_LINE = "entworld:line"  # no attribute of Tiled's has this name
_LAYER_TAGS = {"layer": "tilelayer", "objectgroup": "objectgroup", "group": "group", "imagelayer": "imagelayer"}
_UNREAD_PROPERTIES = ("color", "class", "file", "object", "list")
# What the library insists on, though old files and templates leave it out.
_TILESET_DEFAULTS = {
    "name": "",
    "tilecount": 0,
    "tilewidth": 0,
    "tileheight": 0,
    "columns": 0,
    "spacing": 0,
    "margin": 0,
}
_OBJECT_DEFAULTS = {"id": 0, "x": 0, "y": 0, "width": 0, "height": 0, "rotation": 0, "name": "", "visible": 1}
_UNREAD_IN_TILESETS = ("image", "wangsets", "transformations", "animation", "objectgroup", "grid", "tileoffset")


@dataclass(frozen=True, slots=True)
class Part:
    raw: Any
    path: Path

    @property
    def is_xml(self) -> bool:
        return isinstance(self.raw, Element)

    @property
    def place(self) -> Place:
        line, column = self.raw.get(_LINE) if self.is_xml else (1, 1)
        return Place(str(self.path), line, column)

    def get(self, key: str, default: Any = None) -> Any:
        value = self.raw.get(key)
        return default if value is None else value

    def whole(self, key: str, default: int | None = None) -> int:
        if self.get(key, default) is None:
            raise error_at(self.place, f"this has no '{key}'")
        try:
            return read_int(Node(self.get(key, default), self.place))
        except ContentError as error:
            raise error_at(self.place, f"{key}: {error.problems[0].message}") from None

    def children(self, tag: str, key: str) -> list["Part"]:
        """By their tag in XML, and by the key of their list or object in JSON."""
        found = self.raw.findall(tag) if self.is_xml else self.get(key, [])
        return [Part(each, self.path) for each in ([found] if isinstance(found, dict) else found)]

    def layers(self) -> list[tuple[str, "Part"]]:
        """Each with its type as JSON has it."""
        if self.is_xml:
            return [(_LAYER_TAGS[each.tag], Part(each, self.path)) for each in self.raw if each.tag in _LAYER_TAGS]
        return [(each.get("type"), each) for each in self.children("", "layers")]

    def cell_data(self) -> Any:
        if not self.is_xml:
            return self.get("data", [])
        return [tile.get("gid", "0") for tile in self.raw.findall("tile")] or (self.raw.text or "").strip() or []

    def properties(self) -> dict[str, Any]:
        if self.is_xml:
            return {key: v for each in self.raw.findall("properties") for key, v in tmx_properties.parse(each).items()}
        return json_properties.parse(self.get("properties", []))

    def as_object(self) -> TiledObject:
        if not self.is_xml:
            raw: Any = {**_OBJECT_DEFAULTS, **self.raw, "template": None}
            return json_object.parse(raw, "utf-8")
        return tmx_object.parse(self._element(_OBJECT_DEFAULTS, {"template": ""}), "utf-8")

    def as_tileset(self) -> Tileset:
        if self.is_xml:
            tileset = self._element(_TILESET_DEFAULTS, {})
            for element in (tileset, *tileset.findall("tile")):
                element[:] = [child for child in element if child.tag not in _UNREAD_IN_TILESETS]
            return tmx_tileset.parse(tileset, 1, "utf-8")
        tiles = self.get("tiles", [])
        if isinstance(tiles, dict):  # before Tiled 1.2
            old = self.get("tileproperties", {})
            numbers = sorted(tiles.keys() | old.keys())
            tiles = [{"id": int(each), "properties": old.get(each), **tiles.get(each, {})} for each in numbers]
        tiles = [each | {"id": Part(each, self.path).whole("id")} for each in tiles]
        raw = _TILESET_DEFAULTS | _without_pictures(self.raw) | {"tiles": list(map(_without_pictures, tiles))}
        return json_tileset.parse(raw, 1, "utf-8")  # type: ignore[arg-type]

    def _element(self, defaults: dict[str, Any], changes: dict[str, str]) -> Element:
        element = Element(
            self.raw.tag, {key: str(value) for key, value in defaults.items()} | self.raw.attrib | changes
        )
        element.extend(self.raw)
        return element


def _without_pictures(raw: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in raw.items() if key not in _UNREAD_IN_TILESETS}


def read_part(path: Path, asked_at: Place) -> Part:
    text = read_text(path, asked_at)
    if not text.strip():
        raise error_at(Place(str(path), 1, 1), "the file is empty")
    try:
        return Part(_parse_xml(text, path) if text.lstrip().startswith("<") else _parse_json(text, path), path)
    except expat.ExpatError as error:
        place = Place(str(path), error.lineno + _blank_lines(text), error.offset + 1)
        raise error_at(place, f"not valid XML: {expat.ErrorString(error.code)}") from None
    except json.JSONDecodeError as error:
        raise error_at(Place(str(path), error.lineno, error.colno), f"not valid JSON: {error.msg}") from None
    except RecursionError:
        raise error_at(str(path), "nested too deeply") from None


def _blank_lines(text: str) -> int:
    return text.count("\n", 0, len(text) - len(text.lstrip()))


def _parse_xml(text: str, path: Path) -> Element:
    parser, builder, skipped = expat.ParserCreate(), TreeBuilder(), _blank_lines(text)

    def start(tag: str, attributes: dict[str, Any]) -> None:
        attributes[_LINE] = parser.CurrentLineNumber + skipped, parser.CurrentColumnNumber + 1
        unread = tag == "property" and attributes.get("type") in _UNREAD_PROPERTIES
        builder.start("unread" if unread else tag, attributes)

    def refuse_entity(*_: object) -> None:
        raise error_at(Place(str(path), parser.CurrentLineNumber + skipped, 1), "XML entities are not supported")

    parser.StartElementHandler, parser.EndElementHandler = start, builder.end
    parser.CharacterDataHandler, parser.EntityDeclHandler = builder.data, refuse_entity
    parser.Parse(text.lstrip(), True)
    return builder.close()


def _parse_json(text: str, path: Path) -> dict[str, Any]:
    def as_dict(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        entries = dict(pairs)
        if len(entries) < len(pairs):
            keys = [key for key, _ in pairs]
            raise error_at(str(path), f"'{max(entries, key=keys.count)}' is given twice in one object")
        if isinstance(listed := entries.get("properties"), list):
            entries["properties"] = [
                each | {"type": "string"}  # so that the library leaves the value to the field that reads it
                for each in listed
                if each.get("type") not in _UNREAD_PROPERTIES
            ]
        return entries

    root = json.loads(text, object_pairs_hook=as_dict)
    if not isinstance(root, dict):
        raise error_at(str(path), "this is not a file of Tiled's")
    return root
