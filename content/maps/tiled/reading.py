"""Reads a Tiled map with its tilesets and templates, without yet giving it a meaning."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from pathlib import Path

from ....ecs.fields import Array
from ....ecs.schema.nodes import MAX_NESTING, Node, Place, error_at
from ...io.files import locate
from ..artwork import UNTINTED, Piece, Stamp, Tint
from ..levels.meanings import OWN_PROPERTIES
from ..levels.model import Cell, Label, Layer, Level, Shape
from ..levels.outlines import Frame
from ..levels.reading import FARTHEST, Reading, blaming, colour, tinted
from .cells import unpack
from .floors import extent, floors_of
from .parts import Part, object_id, read_part
from .tilesets import Tile, Tileset, from_screen, image_of, outline_of, to_screen, turn_of

_SIDEWAYS, _UPSIDE_DOWN, _DIAGONALLY, _TILE_BITS = 1 << 31, 1 << 30, 1 << 29, (1 << 28) - 1
_Tilesets = list[tuple[int, Tileset]]
"""Each with the number of its first tile, in that order."""


def read_tiled(path: Path, entries: dict[str, Node], reading: Reading) -> Level:
    with blaming("Tiled", Place(str(path), 1, 1)):
        return _MapReader(read_part(path, entries["file"].place), reading).read(entries.get("groups"))


class _MapReader:
    def __init__(self, root: Part, reading: Reading) -> None:
        self.root, self.reading, self.omit = root, reading, reading.omissions.add
        self.files: dict[Path, Part] = {}
        self.parsed: dict[int, Tileset] = {}
        orientation = root.text("orientation").lower()
        if not orientation:
            raise error_at(root.place, "this has no orientation, so it is not a map of Tiled's")
        if orientation not in ("orthogonal", "isometric"):
            raise error_at(root.place, f"tiles must be square, so orthogonal or isometric, and not {orientation!r}")
        self.isometric, self.infinite = orientation == "isometric", root.truth("infinite")
        self.tile_size = root.whole("tilewidth"), root.whole("tileheight")
        if min(self.tile_size) < 1:
            raise error_at(root.place, "tiles must be at least one pixel wide and high")
        self.tilesets = self._tilesets(root)
        self.cell = cache(self._cell)
        self.images: list[tuple[Layer, Part, complex]] = []

    def read(self, groups: Node | None) -> Level:
        root, layers = self.root, self._layers(self.root, 0, UNTINTED, 0)
        if self.infinite:
            box = extent(layers, root.place, self.reading.warnings)
        elif min((box := (0, 0, root.whole("width"), root.whole("height")))[2:]) < 1:
            raise error_at(root.place, "the map has no tiles")
        for layer, part, offset in self.images:
            with blaming("Tiled", part.place, f"the layer '{layer.name}'"):
                layer.stamps = self._image_stamps(part, offset, box)
        for name in root.label(typed=False).properties:
            self.omit(root.place, OWN_PROPERTIES, name)
        if self.isometric:
            self.omit(root.place, "the art of an isometric map is not drawn")
        order, backdrop = root.text("renderorder"), root.text("backgroundcolor")
        ways = -1 if "left" in order else 1, -1 if "up" in order else 1
        floors, loose = floors_of(layers, groups, self.reading.omissions)
        return Level(root.place, box, floors, loose, order=ways, backdrop=colour(backdrop) if backdrop else None)

    def _file(self, user: Part, key: str) -> Part:
        path = locate(user.path.parent, user.get(key))
        if path not in self.files:
            self.files[path] = read_part(path, user.place)
        return self.files[path]

    def _tilesets(self, owner: Part) -> _Tilesets:
        found = []
        for entry in owner.children("tileset", "tilesets" if owner is self.root else "tileset"):
            part = self._file(entry, "source") if entry.get("source") else entry
            with blaming("Tiled", part.place, "this tileset"):
                if id(part.raw) not in self.parsed:
                    self.parsed[id(part.raw)] = Tileset(part, self.reading, with_art=not self.isometric)
                found.append((entry.whole("firstgid"), self.parsed[id(part.raw)]))
        return sorted(found, key=lambda each: each[0])

    def _in_tiles(self, pixels: complex) -> complex:
        return complex(pixels.real / self.tile_size[0], pixels.imag / self.tile_size[1])

    def _layers(self, owner: Part, offset: complex, tint: Tint, depth: int) -> list[Layer]:
        if depth > MAX_NESTING:
            raise error_at(owner.place, f"nested more than {MAX_NESTING} deep")
        layers = []
        for kind, part in owner.layers():
            with blaming("Tiled", part.place, f"the layer '{part.get('name', '')}'"):
                layer = Layer(str(part.get("name", "")), part.label(typed=False), part.place, cell=self.cell)
                opacity = part.number("opacity", 1) * part.truth("visible", True)
                layer.tint = tinted(tint, colour(part.text("tintcolor") or "#ffffff"), opacity)
                # On an isometric map an offset lifts the picture, and moves nothing on the ground.
                own = 0 if self.isometric else self._in_tiles(complex(part.number("offsetx"), part.number("offsety")))
                self._fill(layer, kind, part, offset + own, depth)
                if part.number("parallaxx", 1) != 1 or part.number("parallaxy", 1) != 1:
                    self.omit(part.place, "layers are drawn without parallax", layer.name)
                if part.text("mode", "normal") != "normal":
                    self.omit(part.place, "layers are drawn without their blend modes", layer.name)
                layers.append(layer)
        return layers

    def _fill(self, layer: Layer, kind: str, part: Part, offset: complex, depth: int) -> None:
        if kind == "tilelayer":
            x, y = round(offset.real), round(offset.imag)
            layer.blocks, layer.nudge = self._blocks(part, x, y), offset - complex(x, y)
        elif kind == "objectgroup":
            is_sorted = part.text("draworder") != "index"
            layer.shapes = [self._shape(each, offset, is_sorted) for each in part.children("object", "objects")]
        elif kind == "group":
            layer.members = self._layers(part, offset, layer.tint, depth + 1)
        elif kind != "imagelayer":
            raise ValueError(f"its type is {kind!r}")
        elif layer.tint[3] and not self.isometric:
            self.images.append((layer, part, offset))

    def _blocks(self, layer: Part, dx: int, dy: int) -> list[tuple[int, int, Array]]:
        data = layer.child("data") or layer if layer.is_xml else layer
        chunks, blocks = data.children("chunk", "chunks"), []
        if not chunks and not data.cell_data() and self.infinite:
            return []
        for block in chunks or [data]:
            sized = block if chunks else layer
            x, y = dx + sized.whole("x", 0), dy + sized.whole("y", 0)
            width, height = sized.whole("width"), sized.whole("height")
            if min(width, height) < 1 or max(abs(x), abs(y)) > FARTHEST:
                raise ValueError(f"it is {width} by {height} cells, at {x}, {y}")
            self.reading.count_cells(width * height, layer.place)
            cells = unpack(block.cell_data(), data.get("encoding", ""), data.get("compression", ""), height, width)
            blocks.append((x, y, cells))
        return blocks

    def _image_stamps(self, part: Part, offset: complex, box: tuple[int, int, int, int]) -> list[Stamp]:
        if not (image := image_of(part, self.reading)):
            return []
        size = self._in_tiles(complex(*image.size))
        offset += self._in_tiles(complex(part.number("x"), part.number("y")))
        columns, rows = (
            range(math.floor((low - start) / step), math.ceil((low + length - start) / step))
            if part.truth(key)
            else range(1)
            for key, start, step, low, length in (
                ("repeatx", offset.real, size.real, box[0], box[2]),
                ("repeaty", offset.imag, size.imag, box[1], box[3]),
            )
        )
        if not self.reading.may_stamp(len(columns) * len(rows), part.place):
            return []
        corners = [(offset.real + x * size.real, offset.imag + y * size.imag) for y in rows for x in columns]
        frames = [Frame.upright(*corner, size.real, size.imag) for corner in corners]
        return [each for frame in frames if (each := self.reading.stamp(Piece(image, 0, 0, *image.size), frame))]

    def _tile(self, gid: int, tilesets: _Tilesets) -> tuple[Tileset, Tile] | None:
        found = next((each for each in reversed(tilesets) if each[0] <= gid & _TILE_BITS), None)
        return found and (found[1], found[1].tile((gid & _TILE_BITS) - found[0]))

    def _cell(self, gid: int) -> Cell:
        aliases = (str(gid & _TILE_BITS),)
        if not (found := self._tile(gid, self.tilesets)):
            return Cell(Label(aliases=aliases))
        tileset, tile = found
        width, height = self.tile_size if tileset.fills_cell else tile.size[:: -1 if gid & _DIAGONALLY else 1]
        left, bottom = tileset.offset.real, tileset.offset.imag + self.tile_size[1]
        frame = Frame.upright(left, bottom - height, width, height)
        frame = _shown(frame.flipped(gid & _SIDEWAYS, gid & _UPSIDE_DOWN, gid & _DIAGONALLY), tileset, tile)
        frame = frame.mapped(self._in_tiles)
        if self.isometric:  # from the box round the cell's diamond, whose top corner is the cell's origin
            frame = frame.mapped(lambda point: from_screen(point - 0.5, 1))
        solids = tuple(each.mapped(frame.at) for each in tile.solids)
        return Cell(replace(tile.label, aliases=aliases), tile.piece and self.reading.stamp(tile.piece, frame), solids)

    def _shape(self, part: Part, offset: complex, is_sorted: bool) -> Shape:
        place = part.place if part.is_xml else Place(f"{part.path} (object {part.get('id')})")
        with blaming("Tiled", place, "this object"):
            tilesets = self.tilesets
            if part.get("template"):
                template = self._file(part, "template")
                tilesets = tilesets if part.get("gid") else self._tilesets(template)
                part = replace(part, model=template.children("object")[0])
            gid, turn, flatness = part.whole("gid", 0), turn_of(part), self.tile_size[0] / self.tile_size[1]
            position, found = complex(part.number("x"), part.number("y")), self._tile(gid, tilesets) if gid else None

            def placed(point: complex) -> complex:
                """From pixels on the screen, which count from the object's position."""
                if self.isometric:  # both of its coordinates count in tile heights
                    return (position + from_screen(point * turn, flatness)) / self.tile_size[1]
                return self._in_tiles(position + point * turn) + offset

            name = str(part.raw.get("name") or (part.model.text("name") if part.model else "")).strip()
            own = outline_of(part)
            outline = own.mapped(lambda point: placed(to_screen(point, flatness) if self.isometric else point))
            shape = Shape(
                name, part.label(), place, outline, object_id(part.raw.get("id")), depth=position.imag * is_sorted
            )
            if found:
                shape = self._with_tile(shape, part, *found, placed)
            if not all(abs(edge) < FARTHEST for edge in shape.outline.box):
                raise ValueError("it is too far from the map")
            if part.has("text") and not self.isometric:
                self.omit(place, "text objects are not drawn")
            return shape

    def _with_tile(
        self, shape: Shape, part: Part, tileset: Tileset, tile: Tile, placed: Callable[[complex], complex]
    ) -> Shape:
        gid, anchor = part.whole("gid"), tileset.anchor("bottom" if self.isometric else "bottomleft")
        width, height = part.number("width") or tile.size[0], part.number("height") or tile.size[1]
        box = Frame.upright(-anchor.real * width, -anchor.imag * height, width, height)
        outline = box.outline().mapped(placed)
        if self.isometric:  # it stands on the diamond whose lowest corner is the middle of its picture's foot
            foot = placed(box.at(0.5 + 1j))
            outline = Frame.upright(-1, -1, 1, 1).outline().mapped(lambda point: foot + point)
        frame = _shown(box.flipped(gid & _SIDEWAYS, gid & _UPSIDE_DOWN), tileset, tile)
        frame = frame.mapped(lambda point: placed(point + tileset.offset))
        tint = tinted(UNTINTED, opacity=part.number("opacity", 1) * part.truth("visible", True))
        stamp = tile.piece and self.reading.stamp(tile.piece, frame, tint)
        solids = tuple(each.mapped(frame.at) for each in tile.solids)
        return replace(shape, label=shape.label.over(tile.label), outline=outline, stamp=stamp, solids=solids)


def _shown(frame: Frame, tileset: Tileset, tile: Tile) -> Frame:
    is_fitted = tileset.keeps_proportions and min(tile.size) > 0 and frame.across and frame.down
    return frame.fitting(*tile.size, 0.5 + 0.5j) if is_fitted else frame
