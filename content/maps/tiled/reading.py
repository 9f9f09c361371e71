"""Reads a Tiled map with its tilesets and templates, without yet giving it a meaning."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pytiled_parser import tiled_object
from pytiled_parser.tileset import Tileset

from ....components.tilemap import MAX_TILES
from ....ecs.fields import Array
from ....ecs.schema.nodes import MAX_NESTING, ContentError, Place, error_at
from ...io.files import locate
from .cells import TILE_BITS, unpack
from .parts import Part, read_part

MAX_CELLS = 4 * MAX_TILES
"""In all layers together."""
_FARTHEST = 10**7
_ACROSS = {"left": 0.0, "right": 1.0}
_DOWN = {"top": 0.0, "bottom": 1.0}


@dataclass(frozen=True, slots=True)
class Label:
    """What the author has said about a tile, a layer or an object."""

    class_: str = ""
    properties: dict[str, Any] = field(default_factory=dict)

    def over(self, other: "Label") -> "Label":
        return Label(self.class_ or other.class_, other.properties | self.properties)


@dataclass(frozen=True, slots=True)
class Shape:
    """An object. `box` is its left, top, right and bottom, in tiles."""

    name: str
    label: Label
    place: Place
    box: tuple[float, float, float, float]
    is_box: bool
    """Whether it fills its box: it is a point, a tile or a rectangle, and not turned askew."""


@dataclass(slots=True)
class Layer:
    name: str
    label: Label
    place: Place
    blocks: list[tuple[int, int, Array]] = field(default_factory=list)
    """Its cells, each block with the x and y of its corner."""
    shapes: list[Shape] = field(default_factory=list)
    members: list["Layer"] | None = None
    """For a group."""

    def leaves(self) -> list["Layer"]:
        return [self] if self.members is None else [leaf for member in self.members for leaf in member.leaves()]


@dataclass(slots=True)
class TiledMap:
    place: Place
    size: tuple[int, int] | None
    """Width and height, unless it is infinite."""
    layers: list[Layer]
    labels: dict[int, Label]
    """By the tile's number in the map."""


def read_tiled(path: Path, asked_at: Place) -> TiledMap:
    with _blaming(Place(str(path), 1, 1)):
        return _MapReader(read_part(path, asked_at)).read()


@contextmanager
def _blaming(place: Place, what: str = "this") -> Iterator[None]:
    """A missing or ill-typed entry shows as one of Python's own errors, in the library and here alike."""
    try:
        yield
    except ContentError:
        raise
    except (ValueError, TypeError, LookupError, AttributeError, ArithmeticError, AssertionError) as error:
        cause = f"it has no {error}" if isinstance(error, KeyError) else error
        raise error_at(place, f"cannot read {what} as Tiled writes it: {cause}") from None


def _label(class_: object, properties: dict[str, Any] | None) -> Label:
    return Label(str(class_ or "").strip(), {str(key): value for key, value in (properties or {}).items()})


class _MapReader:
    def __init__(self, root: Part) -> None:
        self.root = root
        self.cells = 0
        self.files: dict[Path, Part] = {}
        self.parsed: dict[int, Tileset] = {}
        orientation = str(root.get("orientation", "")).strip().lower()
        if not orientation:
            raise error_at(root.place, "this has no orientation, so it is not a map of Tiled's")
        if orientation not in ("orthogonal", "isometric"):
            raise error_at(root.place, f"tiles must be square, so orthogonal or isometric, and not {orientation!r}")
        self.isometric = orientation == "isometric"
        self.infinite = str(root.get("infinite", 0)).lower() in ("1", "true")
        # On an isometric map, both coordinates of an object count in tile heights.
        self.tile_size = root.whole("tileheight" if self.isometric else "tilewidth"), root.whole("tileheight")
        if min(self.tile_size) < 1:
            raise error_at(root.place, "tiles must be at least one pixel wide and high")
        self.tilesets = self._tilesets(root)

    def read(self) -> TiledMap:
        root = self.root
        labels: dict[int, Label] = {}
        for first, tileset in self.tilesets:
            labels |= {first + n: _label(tile.class_, tile.properties) for n, tile in (tileset.tiles or {}).items()}
        size = None if self.infinite else (root.whole("width"), root.whole("height"))
        return TiledMap(root.place, size, self._layers(root, 0, 0, 0), labels)

    def _file(self, user: Part, key: str) -> Part:
        path = locate(user.path.parent, user.get(key))
        if path not in self.files:
            self.files[path] = read_part(path, user.place)
        return self.files[path]

    def _tilesets(self, owner: Part) -> list[tuple[int, Tileset]]:
        """Each with the number of its first tile."""
        found = []
        for entry in owner.children("tileset", "tilesets" if owner is self.root else "tileset"):
            part = self._file(entry, "source") if entry.get("source") else entry
            with _blaming(part.place, "this tileset"):
                if id(part.raw) not in self.parsed:
                    self.parsed[id(part.raw)] = part.as_tileset()
                found.append((entry.whole("firstgid"), self.parsed[id(part.raw)]))
        return sorted(found, key=lambda each: each[0])

    def _layers(self, owner: Part, dx: float, dy: float, depth: int) -> list[Layer]:
        if depth > MAX_NESTING:
            raise error_at(owner.place, f"nested more than {MAX_NESTING} deep")
        layers = []
        for kind, part in owner.layers():
            with _blaming(part.place, f"the layer '{part.get('name', '')}'"):
                layer = Layer(str(part.get("name", "")), _label(part.get("class"), part.properties()), part.place)
                # On an isometric map an offset lifts the picture, and moves nothing on the ground.
                x = dx + (0 if self.isometric else float(part.get("offsetx", 0)) / self.tile_size[0])
                y = dy + (0 if self.isometric else float(part.get("offsety", 0)) / self.tile_size[1])
                if kind == "tilelayer":
                    layer.blocks = self._blocks(part, round(x), round(y))
                elif kind == "objectgroup":
                    layer.shapes = [self._shape(each, x, y) for each in part.children("object", "objects")]
                elif kind == "group":
                    layer.members = self._layers(part, x, y, depth + 1)
                elif kind != "imagelayer":
                    raise ValueError(f"its type is {kind!r}")
                layers.append(layer)
        return layers

    def _blocks(self, layer: Part, dx: int, dy: int) -> list[tuple[int, int, Array]]:
        data = next(iter(layer.children("data", "")), layer) if layer.is_xml else layer
        chunks, blocks = data.children("chunk", "chunks"), []
        if not chunks and not data.cell_data() and self.infinite:
            return []
        for block in chunks or [data]:
            sized = block if chunks else layer
            x, y = dx + sized.whole("x", 0), dy + sized.whole("y", 0)
            width, height = sized.whole("width"), sized.whole("height")
            if min(width, height) < 1 or max(abs(x), abs(y)) > _FARTHEST:
                raise ValueError(f"it is {width} by {height} cells, at {x}, {y}")
            self.cells += width * height
            if self.cells > MAX_CELLS or width * height > MAX_TILES:
                limits = f"{MAX_TILES:,} cells in a layer, or {MAX_CELLS:,} in all"
                raise error_at(layer.place, f"this unpacks to more than the limit of {limits}")
            cells = unpack(block.cell_data(), data.get("encoding", ""), data.get("compression", ""), height, width)
            blocks.append((x, y, cells))
        return blocks

    def _shape(self, part: Part, dx: float, dy: float) -> Shape:
        place = part.place if part.is_xml else Place(f"{part.path} (object {part.get('id')})")
        with _blaming(place, "this object"):
            own = model = part.as_object()
            tilesets = self.tilesets
            if part.get("template"):
                template = self._file(part, "template")
                model = template.children("object", "object")[0].as_object()
                tilesets = tilesets if part.get("gid") else self._tilesets(template)
            label = _label(own.class_, own.properties).over(_label(model.class_, model.properties))
            look = own if isinstance(own, tiled_object.Tile) else model
            anchor = 0.0, 0.0
            if isinstance(look, tiled_object.Tile):
                number = int(look.gid) & TILE_BITS
                first, tileset = [each for each in tilesets if each[0] <= number][-1]
                if tile := (tileset.tiles or {}).get(number - first):
                    label = label.over(_label(tile.class_, tile.properties))
                anchor = self._anchor(tileset.alignment or "unspecified")
            size = tuple(map(float, own.size if any(own.size) else model.size))
            size = (0, 0) if self.isometric and isinstance(look, tiled_object.Tile) else size
            turn = float(model.rotation if part.get("rotation") is None else own.rotation)
            corners = [((x - anchor[0]) * size[0], (y - anchor[1]) * size[1]) for x in (0, 1) for y in (0, 1)]
            xs, ys = zip(*(self._in_tiles(own, turn, *corner) for corner in getattr(look, "points", None) or corners))
            box = min(xs) + dx, min(ys) + dy, max(xs) + dx, max(ys) + dy
            if not all(abs(edge) < _FARTHEST for edge in box):
                raise ValueError("it is too far from the map")
            is_box = turn % 90 == 0 and isinstance(
                look, tiled_object.Rectangle | tiled_object.Tile | tiled_object.Point
            )
            return Shape(str(own.name or model.name).strip(), label, place, box, is_box)

    def _anchor(self, alignment: str) -> tuple[float, float]:
        """Which point of a tile object its coordinates are, as shares of its width and height."""
        alignment = "bottomleft" if alignment == "unspecified" else alignment
        across = next((share for word, share in _ACROSS.items() if word in alignment), 0.5)
        return across, next((share for word, share in _DOWN.items() if word in alignment), 0.5)

    def _in_tiles(self, origin: tiled_object.TiledObject, degrees: float, x: float, y: float) -> tuple[float, float]:
        cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
        x, y = float(origin.coordinates.x) + x * cos - y * sin, float(origin.coordinates.y) + x * sin + y * cos
        return round(x / self.tile_size[0], 6), round(y / self.tile_size[1], 6)
