"""Paints a level's terrain on a canvas: first the grids of its layers, and then its shapes."""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from ....components.tilemap import NO_ROOM, Terrain
from ....ecs.fields import Array
from ....ecs.schema.nodes import Node, Place
from ....systems.terrain.building import enclosures_of
from ..drawings import SYMBOL_OF, Canvas
from .meanings import Meaning
from .model import Layer, Level, Reference
from .outlines import Outline, middles
from .reading import Reading

EMPTY = 0
FLOOR, WALL, _DOOR = (ord(SYMBOL_OF[name]) for name in ("floor", "wall", "door"))
_THIN = "thin walls are not kept: a wall is a whole tile, and this shape covers the middle of none"
_SOLIDS = (
    "tiles that have collision shapes of their own are floor; give the map `tile_collisions: true` to make them walls"
    " where those cover a tile's middle, or `false` to leave them"
)


class Painter:
    def __init__(self, level: Level, reading: Reading, pack: str, tile_collisions: bool | None) -> None:
        self._level, self._reading, self._pack, self._tile_collisions = level, reading, pack, tile_collisions
        self.left, self.top, self.width, self.height = level.box
        self.canvas = Canvas(list(level.floors), self.height, self.width, Node(None, level.place))
        self.codes = self.canvas.codes
        self.codes[:] = EMPTY
        self.keys: dict[Any, Node] = {}
        """What the level's doors give as their keys. The nodes are filled in once the entities are known."""
        self._terrains = {ord(symbol): name for name, symbol in SYMBOL_OF.items()}
        self._solids: list[tuple[int, Array, Array]] = []
        self._first_ground: dict[int, Layer] = {}

    def terrain_at(self, x: int, y: int, floor: int) -> str:
        return self._terrains[self.codes.item(floor, y, x)]

    def has(self, *terrains: str, within: Any = ...) -> Array:
        return np.isin(self.codes[within], [code for code, name in self._terrains.items() if name in terrains])

    def _code_of(self, meaning: Meaning, place: Place) -> int:
        tile, place = meaning.tile, replace(place, pack=self._pack)
        if "key" in tile and not isinstance(key := tile["key"], Node):
            key = key if isinstance(key, Reference) else str(key)
            tile = tile | {"key": self.keys.setdefault(key, Node(key, place))}
        code = self.canvas.code_of(tile, place)
        self._terrains[code] = meaning.terrain
        return code

    def blocks(self, layer: Layer) -> Iterator[tuple[int, int, Array]]:
        """Those parts that lie on the map, in our coordinates."""
        for x, y, cells in layer.blocks:
            x, y = x - self.left, y - self.top
            cut = cells[max(-y, 0) : max(self.height - y, 0), max(-x, 0) : max(self.width - x, 0)]
            if np.count_nonzero(cut) < np.count_nonzero(cells):
                self._reading.warnings.add(layer.place, "tiles that lie outside the map are left out", layer.name)
            if cut.size:
                yield max(x, 0), max(y, 0), cut

    def paint_block(self, corner: tuple[int, int, int], which: Array, meanings: list[Meaning], layer: Layer) -> None:
        """A later layer paints over an earlier one, but a tile that says nothing only fills what is empty."""
        x, y, floor = corner
        paint = np.array([self._code_of(m, layer.place) if m.tile else EMPTY for m in meanings], np.uint32)[which]
        ground = np.array([not m.ignored for m in meanings])[which]
        codes = self.codes[floor, y : y + which.shape[0], x : x + which.shape[1]]
        if (filled := ground & (codes == EMPTY) & (paint == EMPTY)).any():
            self._first_ground.setdefault(floor, layer)
            codes[filled] = FLOOR
        codes[paint != EMPTY] = paint[paint != EMPTY]

    def add_solids(self, solids: tuple[Outline, ...], floor: int, xs: Array, ys: Array, place: Place) -> None:
        """The collision shapes of a tile that says nothing else, from the corner of each of these cells."""
        for outline in solids if self._tile_collisions is not False else ():
            left, top, right, bottom = outline.box
            columns, rows = middles(left, right), middles(top, bottom)
            self._reading.count_cells((len(columns) + len(outline.points)) * len(rows), place)
            dy, dx = np.nonzero(outline.covers(columns, rows))
            if len(dx) and not self._tile_collisions:
                self._reading.omissions.add(place, _SOLIDS)
            elif len(dx):
                self._reading.count_cells(len(xs) * (len(dx) - 1), place)
                self._solids.append((floor, np.add.outer(xs, dx + columns.start), np.add.outer(ys, dy + rows.start)))
            elif self._tile_collisions:
                self._reading.warnings.add(place, _THIN)

    def paint_solids(self) -> None:
        """They do not cover doors and stairs."""
        for floor, xs, ys in self._solids:
            inside = (xs >= 0) & (xs < self.width) & (ys >= 0) & (ys < self.height)
            tiles = floor, ys[inside], xs[inside]
            self.codes[tiles] = np.where(self.has("floor", within=tiles), WALL, self.codes[tiles])
        self._solids.clear()

    def fill_empty(self, floor: int, chosen: Meaning) -> None:
        """Where only walls were painted, the rest is ground. Otherwise it is the outside, unless the editor knows."""
        codes, place = self.codes[floor], self._level.place
        empty = codes == EMPTY
        if self._level.grounds is not None:
            inside = np.zeros_like(empty)
            for x, y, width, height in (each[1:] for each in self._level.grounds if each[0] == floor):
                inside[y - self.top : y - self.top + height, x - self.left : x - self.left + width] = True
            codes[empty & ~inside], empty = WALL, empty & inside
            if not chosen.tile and empty.any() and (codes == FLOOR).any():
                self._reading.omissions.add(
                    place, "empty cells in a level are floor; `classes: {0: wall}` changes that"
                )
        elif not chosen.tile and (ground := np.count_nonzero(~empty & (codes != WALL) & (codes != _DOOR))):
            chosen = Meaning({"tile": "wall"})
            if floor in self._first_ground and np.count_nonzero(empty) > ground and _enclosed(empty) > ground:
                layer = self._first_ground[floor]
                cause = f"the layer '{layer.name}' has tiles that are not walls, so empty cells are taken for wall"
                self._reading.warnings.add(
                    layer.place, f"{cause}; if they are floor, give the map `classes: {{0: floor}}`"
                )
        codes[empty] = self._code_of(chosen, place) if chosen.tile else FLOOR

    def span(self, outline: Outline) -> tuple[range, range]:
        """The columns and rows of its box on the map. Where that is too narrow for a middle, the cell of its own."""
        left, top, right, bottom = outline.box
        return _covered(left, right, self.width), _covered(top, bottom, self.height)

    def paint_shape(self, outline: Outline, meaning: Meaning, floor: int, place: Place) -> list[int] | None:
        """Returns the first tile that it painted."""
        (columns, rows), (left, top, right, bottom) = self.span(outline), outline.box
        if not (columns and rows):
            return None
        self._reading.count_cells((len(columns) + len(outline.points)) * len(rows) // 16, place)
        is_wall, is_narrow = meaning.terrain == "wall", min(len(columns), len(rows)) == 1
        if outline.is_box or (is_narrow and not is_wall):
            is_thin = is_wall and len(set(outline.points)) > 1 and (_on_edge(left, right) or _on_edge(top, bottom))
            covered = np.full((len(rows), len(columns)), not is_thin)
        else:
            self._reading.count_cells(len(outline.points) * len(rows), place)
            covered = outline.covers(columns, rows)
        if not covered.any():
            self._reading.warnings.add(
                place, _THIN if is_wall else "this shape covers no tile's middle, and is left out"
            )
            return None
        self.codes[floor, rows.start : rows.stop, columns.start : columns.stop][covered] = self._code_of(meaning, place)
        row, column = divmod(int(covered.argmax()), len(columns))
        return [columns[column], rows[row], floor]


def _covered(start: float, end: float, size: int) -> range:
    cells = middles(start, end) or range(math.floor((start + end) / 2), math.floor((start + end) / 2) + 1)
    return range(max(cells.start, 0), min(cells.stop, size))


def _on_edge(start: float, end: float) -> bool:
    """Whether a span lies along the edge between two tiles, and reaches the middle of neither."""
    return not middles(start, end) and math.floor(end) >= math.ceil(start)


def _enclosed(empty: Array) -> int:
    """How many of the empty cells have no way through others to the edge of the map."""
    terrain = np.where(np.pad(np.pad(empty, 1, constant_values=True), 1), Terrain.FLOOR, Terrain.WALL).astype(np.uint8)
    pieces = enclosures_of(terrain.ravel(), terrain.shape[1])
    return int(np.count_nonzero((pieces != NO_ROOM) & (pieces != pieces[terrain.shape[1] + 1])))
