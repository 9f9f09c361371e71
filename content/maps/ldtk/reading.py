"""Reads an LDtk project as one level with a floor for each depth, without yet giving it a meaning."""

import math
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from ....ecs.fields import Array
from ....ecs.schema.nodes import Node, Place
from ....ecs.schema.reading import read_int
from ..artwork import UNTINTED, Piece, Stamp, Tint
from ..drawings import size_checked
from ..levels.meanings import OWN_PROPERTIES
from ..levels.model import Cell, FileName, Label, Layer, Level, Property, Reference, Shape
from ..levels.outlines import Frame
from ..levels.reading import FARTHEST, Reading, blaming, colour, number, tinted, whole
from .project import Json, LevelEntry, levels_of, read_project

_SIDEWAYS, _UPSIDE_DOWN = 1, 2


def read_ldtk(path: Path, entries: dict[str, Node], reading: Reading) -> Level:
    with blaming("LDtk", Place(str(path), 1, 1)):
        project = read_project(path, entries["file"].place)
        return _ProjectReader(project, path, entries, reading).read()


def _point(pair: Any, key: str) -> complex:
    x, y = pair
    return complex(number(x, key), number(y, key))


def _by_uid(definitions: list[Json] | None) -> dict[int, Json]:
    return {whole(each.get("uid"), "uid"): each for each in definitions or ()}


def _size(value: Any, key: str) -> int:
    if (size := whole(value, key)) < 1:
        raise ValueError(f"its {key} is {size}")
    return size


class _ProjectReader:
    def __init__(self, project: Json, path: Path, entries: dict[str, Node], reading: Reading) -> None:
        self.path, self.place, self.reading, self.omit = path, Place(str(path), 1, 1), reading, reading.omissions.add
        self.layers, self.tilesets, self.entities = (
            _by_uid(project["defs"].get(kind)) for kind in ("layers", "tilesets", "entities")
        )
        self.levels = levels_of(project, path, entries, reading.omissions)
        grids = [each for each in self.layers.values() if each["__type"] == "IntGrid"] or list(self.layers.values())
        sizes = [each.get("gridSize") for each in grids] or [project.get("defaultGridSize")]
        self.grid = min(_size(each, "gridSize") for each in sizes)
        """The pixels of one of our tiles."""
        if "grid" in entries:
            self.grid = read_int(entries["grid"])
            if self.grid < 1:
                raise entries["grid"].expected("at least 1")

    def read(self) -> Level:
        depths = {depth: floor for floor, depth in enumerate(sorted({each.depth for each in self.levels}))}
        boxes = [self._box_of(each) for each in self.levels]
        left, top = min(box[0] for box in boxes), min(box[1] for box in boxes)
        width, height = max(x + w for x, _, w, _ in boxes) - left, max(y + h for _, y, _, h in boxes) - top
        size_checked(Node(None, self.place), len(depths), height, width)
        if left or top:
            self.omit(self.place, f"positions start at 0, so the world's cell {left}, {top} is [0, 0] here")
        stacks: list[list[list[Layer]]] = [[] for _ in depths]
        for level, box in zip(self.levels, boxes):
            with blaming("LDtk", level.place, "this level"):
                stacks[depths[level.depth]].append(self._layers(level, box))
        names = ["ground" if depth == 0 or len(depths) == 1 else f"depth_{depth}" for depth in depths]
        # Layer by layer across the levels, since the art of one may reach into its neighbour.
        floors = {
            name: [stack[index] for index in range(max(map(len, floor))) for stack in floor if index < len(stack)]
            for name, floor in zip(names, stacks)
        }
        grounds = [(depths[level.depth], *box) for level, box in zip(self.levels, boxes)]
        return Level(self.place, (left, top, width, height), floors, grounds=grounds)

    def _box_of(self, level: LevelEntry) -> tuple[int, int, int, int]:
        """Each edge goes to the nearest of the grid, so that levels that touch still do."""
        edges = level.x, level.y, level.x + level.width, level.y + level.height
        if any(each % self.grid for each in edges):
            self.omit(level.place, "levels whose edges are off the grid are moved onto it", level.name)
        left, top, right, bottom = (math.floor(each / self.grid + 0.5) for each in edges)
        if max(abs(left), abs(top)) > FARTHEST:
            raise ValueError(f"the level {level.name} is too far from the origin")
        return left, top, max(right - left, 1), max(bottom - top, 1)

    def _layers(self, level: LevelEntry, box: tuple[int, int, int, int]) -> list[Layer]:
        """From back to front. The first has the level's background, and its name as an area."""
        data, frame = level.data, Frame.upright(*box)
        back = Layer("", Label(), level.place, shapes=[Shape(level.name, Label("area"), level.place, frame.outline())])
        stamps = [self.reading.fill(frame, colour(data["__bgColor"]))] if data.get("__bgColor") else []
        back.stamps = [each for each in (*stamps, *self._background(level, frame.corner)) if each]
        for each in data.get("fieldInstances") or ():
            self.omit(level.place, OWN_PROPERTIES, str(each["__identifier"]))
        layers = [back]
        for instance in reversed(data["layerInstances"]):
            name = str(instance["__identifier"]).strip()
            place = Place(f"{level.place.file[:-1]}, {name})")
            with blaming("LDtk", place, "this layer"):
                layers.append(self._layer(Layer(name, Label(), place), instance, box))
        return layers

    def _background(self, level: LevelEntry, origin: complex) -> list[Stamp | None]:
        written, position = level.data.get("bgRelPath"), level.data.get("__bgPos")
        if not (written and position and (image := self.reading.image(self.path, written, level.place))):
            return []
        if level.data.get("bgPos") == "Repeat":
            self.omit(level.place, "a repeating background is drawn once", level.name)
        piece = Piece(image, *(round(number(each, "cropRect")) for each in position["cropRect"]))
        corner, scale = _point(position["topLeftPx"], "topLeftPx"), _point(position["scale"], "scale")
        frame = Frame.upright(corner.real, corner.imag, piece.width * scale.real, piece.height * scale.imag)
        return [self.reading.stamp(piece, frame.mapped(lambda point: origin + point / self.grid))]

    def _layer(self, layer: Layer, instance: Json, box: tuple[int, int, int, int]) -> Layer:
        definition, kind = self.layers[whole(instance.get("layerDefUid"), "layerDefUid")], instance["__type"]
        if kind not in ("IntGrid", "Entities", "Tiles", "AutoLayer"):
            raise ValueError(f"its type is {kind!r}")
        size = _size(instance.get("__gridSize"), "__gridSize")
        offset = _point([instance.get(f"__pxTotalOffset{axis}", 0) for axis in "XY"], "__pxTotalOffset")
        origin = complex(*box[:2]) + offset / self.grid
        is_shown = instance.get("visible", True) not in (False, "false")
        layer.tint = tinted(UNTINTED, opacity=number(instance.get("__opacity", 1), "__opacity") * is_shown)
        if any(number(definition.get(f"parallaxFactor{axis}") or 0, "parallaxFactor") for axis in "XY"):
            self.omit(layer.place, "layers are drawn without parallax", layer.name)
        uid = instance.get("__tilesetDefUid")
        tileset = None if uid is None else self.tilesets.get(whole(uid, "__tilesetDefUid"))
        if tileset and is_shown:
            pivot = _point([definition.get(f"tilePivot{axis}") or 0 for axis in "XY"], "tilePivot")
            shift = pivot * (size - _size(tileset.get("tileGridSize"), "tileGridSize")) / self.grid
            layer.stamps = self._stamps(instance.get("autoLayerTiles") or [], tileset, origin, layer.place)
            layer.stamps += self._stamps(instance.get("gridTiles") or [], tileset, origin + shift, layer.place)
        if kind == "Entities":
            layer.shapes = [self._entity(each, origin, size, layer.place) for each in instance["entityInstances"]]
        elif kind == "IntGrid" or (kind == "Tiles" and tileset):
            width, height = _size(instance.get("__cWid"), "__cWid"), _size(instance.get("__cHei"), "__cHei")
            self.reading.count_cells(max(width * height, box[2] * box[3]), layer.place)
            if tileset and kind == "Tiles":
                cells, labels = _tile_cells(instance["gridTiles"], size, width, height), _tags_of(tileset)
                layer.cell, layer.is_decor = lambda n: Cell(Label(tags=labels.get(n - 1, ()))), True
            else:
                cells = _int_cells(instance, width, height)
                layer.cell = partial(self._value, layer.name, definition, not layer.stamps and tileset is None)
            layer.blocks = [(box[0], box[1], self._resampled(cells, size, offset, box[2:]))]
        return layer

    def _resampled(self, cells: Array, size: int, offset: complex, shape: tuple[int, ...]) -> Array:
        """Each of our tiles takes the cell under its middle."""
        xs, ys = (
            (np.floor(((np.arange(count) + 0.5) * self.grid - shift) / size).clip(-1, most) + 1).astype(int)
            for count, shift, most in zip(shape, (offset.real, offset.imag), cells.shape[::-1])
        )
        taken: Array = np.pad(cells, 1)[np.ix_(ys, xs)]
        return taken

    def _value(self, layer: str, definition: Json, is_coloured: bool, value: int) -> Cell:
        """Of an IntGrid. The editor shows a layer that has no tiles in the values' colours."""
        with blaming("LDtk", self.place, f"the values of the layer {layer}"):
            values = definition["intGridValues"]
            found = {whole(each.get("value", n), "value"): each for n, each in enumerate(values, 1)}.get(value, {})
            group = _by_uid(definition.get("intGridValuesGroups")).get(whole(found.get("groupUid") or 0, "groupUid"))
            name, tags = str(found.get("identifier") or "").strip(), (str(group["identifier"]),) if group else ()
            tint: Tint | None = colour(found["color"]) if found and is_coloured else None
            stamp = tint and self.reading.fill(Frame.upright(0, 0, 1, 1), tint)
            return Cell(Label(name, aliases=(f"{layer}.{value}", str(value)), tags=tags), stamp)

    def _piece(self, tileset: Json, place: Place, *rectangle: int) -> Piece:
        if tileset.get("embedAtlas"):
            self.omit(place, "the editor's built-in icons are not in the project, and are not drawn", "LdtkIcons")
        written = tileset.get("relPath")
        return Piece(self.reading.image(self.path, written, self.place) if written else None, *rectangle)

    def _stamps(self, tiles: list[Json], tileset: Json, origin: complex, place: Place) -> list[Stamp]:
        if not tiles or not self.reading.may_stamp(len(tiles), place):
            return []
        size, stamps = _size(tileset.get("tileGridSize"), "tileGridSize"), []
        image = self._piece(tileset, place, 0, 0, size, size).image
        for tile in tiles if image else ():
            (left, top), corner = tile["src"], origin + _point(tile["px"], "px") / self.grid
            frame, flips = (
                Frame.upright(corner.real, corner.imag, *(size / self.grid,) * 2),
                whole(tile.get("f", 0), "f"),
            )
            piece = Piece(image, whole(left, "src"), whole(top, "src"), size, size)
            tint = tinted(UNTINTED, opacity=number(tile.get("a", 1), "a"))
            stamps.append(self.reading.stamp(piece, frame.flipped(flips & _SIDEWAYS, flips & _UPSIDE_DOWN), tint))
        return [each for each in stamps if each]

    def _entity(self, entity: Json, origin: complex, size: int, layer: Place) -> Shape:
        kind, position = str(entity["__identifier"]).strip(), _point(entity["px"], "px")
        place = Place(f"{layer.file[:-1]}, {kind} at {position.real:g}, {position.imag:g})")
        definition = self.entities.get(whole(entity.get("defUid", -1), "defUid"), {})
        pivot = _point(entity.get("__pivot") or (0, 0), "__pivot")
        width, height = (_size(entity.get(key, definition.get(key)), key) for key in ("width", "height"))
        frame = Frame.upright(position.real - pivot.real * width, position.imag - pivot.imag * height, width, height)
        properties, aliases = {}, []
        for field in entity.get("fieldInstances") or ():
            of_type, value = str(field["__type"]), field["__value"]
            if value is not None:
                value = _field_value(of_type, value, origin, size / self.grid)
                properties[str(field["__identifier"]).strip()] = Property(value, self.path)
                aliases += [f"{kind}.{value}"] if "Enum" in of_type and isinstance(value, str) else []
        named = next((key for key, each in properties.items() if key.lower() == "name" and type(each.value) is str), "")
        name = properties.pop(named).value.strip() if named else ""
        label = Label(kind, properties, tuple(aliases), tuple(map(str, entity.get("__tags") or ())))
        outline, stamp = frame.outline().mapped(lambda point: origin + point / self.grid), None
        if (tile := entity.get("__tile")) and (tileset := self.tilesets.get(whole(tile["tilesetUid"], "tilesetUid"))):
            rectangle = tile.get("srcRect") or [tile[key] for key in "xywh"]  # the first is from before LDtk 1.0
            piece = self._piece(tileset, place, *(whole(each, "__tile") for each in rectangle))
            if piece.image and min(piece[3:]) > 0:
                frame = self._fitted(frame, piece, str(definition.get("tileRenderMode")), pivot, place)
                stamp = self.reading.stamp(piece, frame.mapped(lambda point: origin + point / self.grid))
        if not all(abs(edge) < FARTHEST for edge in outline.box):
            raise ValueError(f"a {kind} is too far from the map")
        return Shape(name, label, place, outline, str(entity.get("iid", "")), stamp)

    def _fitted(self, frame: Frame, piece: Piece, mode: str, pivot: complex, place: Place) -> Frame:
        if mode in ("FitInside", "FullSizeUncropped"):
            return (frame.fitting if mode == "FitInside" else frame.resized)(piece.width, piece.height, pivot)
        if mode != "Stretch" and (abs(frame.across), abs(frame.down)) != piece[3:]:
            self.omit(place, "entities' tiles are stretched, in place of these modes", mode)
        return frame


def _field_value(of_type: str, value: Any, origin: complex, scale: float) -> Any:
    if isinstance(value, list):
        return [_field_value(of_type, each, origin, scale) for each in value if each is not None]
    if "EntityRef" in of_type and isinstance(value, dict):
        return Reference(str(value["entityIid"]))
    if "Point" in of_type and isinstance(value, dict):
        return origin + (_point([value["cx"], value["cy"]], "Point") + 0.5 + 0.5j) * scale
    return FileName(value) if "FilePath" in of_type else value


def _int_cells(instance: Json, width: int, height: int) -> Array:
    if "intGridCsv" not in instance:
        raise ValueError("it has no intGridCsv; save the project with LDtk 0.8 or later")
    values = instance["intGridCsv"]
    if not isinstance(values, list) or len(values) != width * height:
        raise ValueError(f"it has {len(values)} cells, but its size is {width} by {height}")
    cells = np.array(values if set(map(type, values)) == {int} else [whole(each, "intGridCsv") for each in values])
    if not 0 <= cells.min() <= cells.max() < 2**31:
        raise ValueError("a value of its grid is out of range")
    return cells.astype(np.int32).reshape(height, width)


def _tile_cells(tiles: list[Json], size: int, width: int, height: int) -> Array:
    """One more than the number of the uppermost tile in each cell."""
    cells = np.zeros((height, width), np.int64)
    for tile in tiles:
        x, y = (whole(each, "px") // size for each in tile["px"])
        if 0 <= x < width and 0 <= y < height:
            cells[y, x] = whole(tile.get("t", 0), "t") + 1
    return cells


def _tags_of(tileset: Json) -> dict[int, tuple[str, ...]]:
    tags: dict[int, tuple[str, ...]] = {}
    for tag in tileset.get("enumTags") or ():
        for tile in (whole(each, "tileIds") for each in tag["tileIds"]):
            tags[tile] = (*tags.get(tile, ()), str(tag["enumValueId"]))
    return tags
