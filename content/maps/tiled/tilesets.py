"""A tileset: what each tile is, what it looks like, and its own collision shapes."""

import cmath
import math
from collections.abc import Callable
from dataclasses import dataclass

from ...io.images import ImageFile
from ..artwork import Piece
from ..levels.model import Label
from ..levels.outlines import Frame, Outline
from ..levels.reading import Reading, blaming
from .parts import Part

_ACROSS = {"left": 0.0, "right": 1.0}
_DOWN = {"top": 0.0, "bottom": 1.0}


@dataclass(frozen=True, slots=True)
class Tile:
    label: Label
    size: tuple[int, int]
    """In pixels. 0 if the file does not tell."""
    piece: Piece | None
    solids: list[Outline]
    """In shares of its width and height."""


class Tileset:
    """Each tile is read when it is first used, so that an image which no tile needs is never opened."""

    def __init__(self, part: Part, reading: Reading, *, with_art: bool) -> None:
        self._part, self._reading, self._with_art = part, reading, with_art
        self._size = part.whole("tilewidth", 0), part.whole("tileheight", 0)
        self._parts = {each.whole("id"): each for each in _tile_parts(part)}
        self._tiles: dict[int, Tile] = {}
        offset = part.child("tileoffset")
        self.offset = complex(offset.number("x"), offset.number("y")) if offset else 0j
        self.fills_cell = part.text("tilerendersize") == "grid"
        self.keeps_proportions = part.text("fillmode") == "preserve-aspect-fit"

    def anchor(self, default: str) -> complex:
        """Which point of a tile object its coordinates are, as shares of its width and height."""
        alignment = self._part.text("objectalignment", default).lower().replace("unspecified", default)
        across, down = (next((at for word, at in each.items() if word in alignment), 0.5) for each in (_ACROSS, _DOWN))
        return complex(across, down)

    def tile(self, number: int) -> Tile:
        if number not in self._tiles:
            part = self._parts.get(number) or Part({}, self._part.path)
            with blaming("Tiled", part.place, f"tile {number} of this tileset"):
                self._tiles[number] = self._read(number, part)
        return self._tiles[number]

    def _read(self, number: int, part: Part) -> Tile:
        if part.has("animation") and self._with_art:
            self._reading.omissions.add(self._part.place, "animated tiles are drawn still", self._part.text("name"))
        size, left, top = self._size, part.whole("x", 0), part.whole("y", 0)
        image = image_of(part if part.has("image") else self._part, self._reading) if self._with_art else None
        if part.has("image"):
            told, prefix = (part.children("image")[0], "") if part.is_xml else (part, "image")
            whole = image.size if image else (told.whole(f"{prefix}width", 0), told.whole(f"{prefix}height", 0))
            size = part.whole("width", whole[0]), part.whole("height", whole[1])
        elif image and min(size) > 0:
            margin, spacing = self._part.whole("margin", 0), self._part.whole("spacing", 0)
            columns = self._part.whole("columns", 0) or (image.size[0] - margin + spacing) // (size[0] + spacing)
            row, column = divmod(number, max(columns, 1))
            left, top = margin + column * (size[0] + spacing), margin + row * (size[1] + spacing)
        piece = Piece(image, left, top, *size) if image and min(size) > 0 else None
        objects = [each for group in part.children("objectgroup") for each in group.children("object", "objects")]
        solids = [self._solid(each, size) for each in objects if not each.has("point")] if min(size) > 0 else []
        return Tile(part.label(), size, piece, solids)

    def _solid(self, part: Part, size: tuple[int, int]) -> Outline:
        place, grid = placing(part), self._part.child("grid")

        def move(point: complex) -> complex:
            point = place(point)
            if grid and grid.text("orientation") == "isometric":
                width, height = grid.whole("width"), grid.whole("height")
                point = to_screen(point, width / height) + complex(size[0] / 2, size[1] - height)
            return complex(point.real / size[0], point.imag / size[1])

        outline = outline_of(part)
        return Outline(list(map(move, outline.points)), outline.is_closed)


def _tile_parts(tileset: Part) -> list[Part]:
    if tileset.is_xml or not (isinstance(tileset.raw.get("tiles"), dict) or "tileproperties" in tileset.raw):
        return tileset.children("tile", "tiles")
    tiles, old = tileset.get("tiles") or {}, tileset.get("tileproperties", {})  # before Tiled 1.2
    return [Part({"id": n, "properties": old.get(n), **tiles.get(n, {})}, tileset.path) for n in {**tiles, **old}]


def image_of(owner: Part, reading: Reading) -> ImageFile | None:
    image = owner.child("image") if owner.is_xml else owner
    if image is None:
        return None
    source, transparent = map(image.text, ("source", "trans") if owner.is_xml else ("image", "transparentcolor"))
    if source.startswith("data:") or (owner.is_xml and image.has("data")):
        reading.omissions.add(image.place, "an image that is embedded in the file is not drawn")
        reading.has_gaps = True
        return None
    return reading.image(owner.path, source, image.place, transparent) if source else None


def outline_of(part: Part) -> Outline:
    """Of an object that is no tile, in pixels from its own position, before it is turned."""
    width, height = part.number("width"), part.number("height")
    for source in filter(None, (part, part.model)):
        for tag in ("polygon", "polyline"):
            if source.has(tag):
                return Outline(source.points(tag) or [0j], tag == "polygon")
        if source.has("point"):
            return Outline([0j])
        if source.has("ellipse") or source.has("capsule"):
            return Outline.rounded(width, height, is_ellipse=source.has("ellipse"))
    return Frame.upright(0, 0, width, height).outline()


def turn_of(part: Part) -> complex:
    return cmath.rect(1, math.radians(part.number("rotation")))


def placing(part: Part) -> Callable[[complex], complex]:
    """Turns a point of an object about the object's position, and moves it there."""
    origin, turn = complex(part.number("x"), part.number("y")), turn_of(part)
    return lambda point: origin + point * turn


def to_screen(point: complex, flatness: float) -> complex:
    """From an isometric map's pixels, which run along the edges of tiles that are `flatness` times as wide as high."""
    return complex((point.real - point.imag) * flatness / 2, (point.real + point.imag) / 2)


def from_screen(point: complex, flatness: float) -> complex:
    return complex(point.imag + point.real / flatness, point.imag - point.real / flatness)
