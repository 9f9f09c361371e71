"""Turns a Tiled map into a scenario's drawing, names and entities."""

import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from ....ecs.fields import Array
from ....ecs.schema.nodes import Node, Place, Problem, error_at, unknown
from ....systems.timeline import MAX_ENTITIES
from ...loading.assembly import Assembly
from ..drawings import SYMBOL_OF, Canvas
from .meanings import Interpreter, Meaning
from .reading import Label, Layer, Shape, TiledMap

_EMPTY = 0
_FLOOR, _WALL = ord(SYMBOL_OF["floor"]), ord(SYMBOL_OF["wall"])


class Conversion:
    def __init__(self, assembly: Assembly, tiled: TiledMap, entries: dict[str, Node]) -> None:
        self._assembly, self._tiled = assembly, tiled
        self._pack = entries["file"].place.pack
        self._interpreter = Interpreter(assembly.world, entries.get("classes"), self._pack, assembly.warnings)
        self._floors, self._loose = _floors_of(tiled, entries.get("groups"))
        self._left, self._top, width, height = self._extent()
        self._canvas = Canvas(list(self._floors), height, width, Node(None, tiled.place))
        self._named: dict[str, dict[str, Node]] = {"rooms": {}, "areas": {}, "places": {}, "doors": {}}
        self._entities: list[tuple[str, Node]] = []

    def run(self) -> Node:
        for level, layers in enumerate(self._floors.values()):
            self._paint_floor(level, layers)
        placed: list[tuple[int | None, Layer]] = [(None, layer) for layer in self._loose]
        placed += [(level, layer) for level, layers in enumerate(self._floors.values()) for layer in layers]
        for floor, layer in placed:
            for shape in layer.shapes:
                with self._assembly.problems.gather():
                    self._add_shape(shape, layer, floor)
        self._hand_over_entities()
        self._interpreter.warn_of_unused()
        place = self._tiled.place
        if not (self._canvas.codes == _WALL).any():
            self._warn(place, "no tile is a wall; give tiles the class wall, or name them in the map's `classes`")
        return self._canvas.as_map(place).merged_with(Node.of(self._named, place))

    def _warn(self, place: Place, message: str) -> None:
        self._assembly.warnings.append(Problem(place, message))

    def _extent(self) -> tuple[int, int, int, int]:
        """Tiled's coordinates of our [0, 0], and the width and height."""
        if self._tiled.size:
            if min(self._tiled.size) < 1:
                raise error_at(self._tiled.place, "the map has no tiles")
            return 0, 0, *self._tiled.size
        xs, ys = [], []
        for x, y, cells in (block for layers in self._floors.values() for layer in layers for block in layer.blocks):
            if cells.any():
                xs += (x + np.flatnonzero(cells.any(axis=0))[[0, -1]]).tolist()
                ys += (y + np.flatnonzero(cells.any(axis=1))[[0, -1]]).tolist()
        if not xs:
            raise error_at(self._tiled.place, "the map has no tiles")
        left, top = min(0, *xs), min(0, *ys)
        if left or top:
            self._warn(self._tiled.place, f"positions start at 0, so Tiled's cell {left}, {top} is [0, 0] here")
        return left, top, max(xs) - left + 1, max(ys) - top + 1

    def _of_layer(self, layer: Layer) -> Meaning:
        return self._interpreter.of(layer.label, layer.place, self._interpreter.of_layer_name(layer.name))

    def _paint_floor(self, level: int, layers: list[Layer]) -> None:
        """A later layer paints over an earlier one, but a tile that says nothing only fills what is empty."""
        codes = self._canvas.codes[level]
        codes[:] = _EMPTY
        for layer in layers:
            of_layer = self._of_layer(layer) if layer.blocks else Meaning()
            for x, y, cells in () if of_layer.ignored else self._within_map(layer):
                self._paint_block(level, x, y, cells, layer, of_layer)
        # Where only walls were painted, the rest is ground. Otherwise it is the outside.
        has_ground = bool(((codes != _EMPTY) & (codes != _WALL) & (codes != ord(SYMBOL_OF["door"]))).any())
        empty = self._interpreter.chosen(str(_EMPTY)).tile or {"tile": "wall" if has_ground else "floor"}
        codes[codes == _EMPTY] = self._canvas.code_of(empty, self._tiled.place)

    def _within_map(self, layer: Layer) -> Iterator[tuple[int, int, Array]]:
        _, height, width = self._canvas.codes.shape
        for x, y, cells in layer.blocks:
            x, y = x - self._left, y - self._top
            cut = cells[max(-y, 0) : max(height - y, 0), max(-x, 0) : max(width - x, 0)]
            if np.count_nonzero(cut) < np.count_nonzero(cells):
                self._warn(layer.place, f"tiles of the layer '{layer.name}' lie outside the map, and are left out")
            if cut.size:
                yield max(x, 0), max(y, 0), cut

    def _paint_block(self, level: int, x: int, y: int, cells: Array, layer: Layer, of_layer: Meaning) -> None:
        numbers, which = np.unique(cells, return_inverse=True)
        meanings = [self._of_tile(number, layer, of_layer) for number in numbers.tolist()]
        which = which.reshape(cells.shape)
        paint = np.array([self._canvas.code_of(m.tile, layer.place) if m.tile else _EMPTY for m in meanings])[which]
        ground = np.array([not m.ignored and not m.entity for m in meanings])[which]
        codes = self._canvas.codes[level, y : y + cells.shape[0], x : x + cells.shape[1]]
        codes[ground & (codes == _EMPTY)] = _FLOOR
        codes[paint != _EMPTY] = paint[paint != _EMPTY]
        things = np.argwhere(np.array([m.entity is not None for m in meanings])[which])
        if len(things) + len(self._entities) > MAX_ENTITIES:
            raise error_at(layer.place, f"this makes more than {MAX_ENTITIES:,} entities")
        for row, column in things.tolist():
            self._add_entity("", meanings[which[row, column]], [x + column, y + row, level], layer.place)

    def _of_tile(self, number: int, layer: Layer, of_layer: Meaning) -> Meaning:
        if number == _EMPTY:
            return Meaning(ignored=True)
        label = self._tiled.labels.get(number, Label())
        return self._interpreter.chosen(str(number)) or self._interpreter.of(label, layer.place, of_layer)

    def _add_entity(self, name: str, meaning: Meaning, position: list[int], place: Place) -> None:
        assert meaning.entity is not None
        x, y, level = position
        if self._canvas.codes[level, y, x] == _EMPTY:
            self._canvas.codes[level, y, x] = _FLOOR
        place = replace(place, pack=self._pack)
        self._entities.append((name, Node({"at": Node.of(position, place), **meaning.entity.value}, place)))

    def _add_shape(self, shape: Shape, layer: Layer, level: int | None) -> None:
        meaning = self._interpreter.of(shape.label, shape.place, self._of_layer(layer))
        if meaning.ignored or not (meaning or (shape.name and not shape.label.class_)):
            return
        left, top, right, bottom = (edge - origin for edge, origin in zip(shape.box, (self._left, self._top) * 2))
        level = self._level_of(shape, layer) if level is None else level
        _, height, width = self._canvas.codes.shape
        centre = [math.floor((left + right) / 2), math.floor((top + bottom) / 2), level]
        columns, rows = _covered(left, right, width), _covered(top, bottom, height)
        is_spread = bool(meaning.tile) or meaning.names == "area" or (not meaning and len(columns) * len(rows) > 1)
        if not (columns and rows if is_spread else 0 <= centre[0] < width and 0 <= centre[1] < height):
            if meaning.entity or meaning.names:
                raise error_at(shape.place, f"{shape.name or 'this object'} lies outside the map")
        elif meaning.entity:
            self._add_entity(shape.name, meaning, centre, shape.place)
        elif not is_spread:
            self._name(f"{meaning.names or 'place'}s", shape, centre, meaning)
        elif not shape.is_box and len(columns) * len(rows) > 1:
            if meaning:
                raise error_at(shape.place, "only an upright rectangle can stand for several tiles")
        elif meaning.tile:
            code = self._canvas.code_of(meaning.tile, replace(shape.place, pack=self._pack))
            self._canvas.codes[level, rows.start : rows.stop, columns.start : columns.stop] = code
            if shape.name and meaning.tile["tile"] == "door":
                self._name("doors", shape, [columns[0], rows[0], level], Meaning())
        else:
            self._name("areas", shape, [[columns[0], rows[0], level], [columns[-1], rows[-1], level]], meaning)

    def _level_of(self, shape: Shape, layer: Layer) -> int:
        floors = list(self._floors)
        floor = str(shape.label.over(layer.label).properties.get("floor", floors[0] if len(floors) == 1 else ""))
        if not floor:
            raise error_at(shape.place, "this is on no floor; move its layer into a group, or give it a property floor")
        if floor not in floors and floor not in map(str, range(len(floors))):
            raise error_at(shape.place, unknown("floor", floor, floors))
        return floors.index(floor) if floor in floors else int(floor)

    def _name(self, key: str, shape: Shape, where: Any, meaning: Meaning) -> None:
        """Where the class does not ask for it, a name is only a label in the editor, and may well be repeated."""
        if shape.name and not any(shape.name in names for names in self._named.values()):
            self._named[key][shape.name] = Node.of(where, shape.place)
            return
        message = f"the name '{shape.name}' is taken" if shape.name else f"a {meaning.names} needs a name"
        if meaning:
            raise error_at(shape.place, message)
        self._warn(shape.place, f"{message}, so it does not stand for this object")

    def _hand_over_entities(self) -> None:
        """The scenario's own `entities` are laid over those of the same name. Namesakes are numbered."""
        counts, sections = Counter(name for name, _ in self._entities), self._assembly.sections
        named = {name: entity for name, entity in self._entities if name and counts[name] == 1}
        self._assembly.unnamed += [(name or None, entity) for name, entity in self._entities if name not in named]
        own = sections.get("entities") or Node(None, self._tiled.place)
        for name, entity in own.mapping().items():
            if name in named and "in" in entity.mapping():
                del named[name].value["at"]
        sections["entities"] = Node(named, own.place).merged_with(Node(own.mapping(), own.place))


def _covered(start: float, end: float, size: int) -> range:
    """The cells whose middles lie in a span. For a span too short for that, the cell of its own middle."""
    first, stop = math.ceil(start - 0.5), math.ceil(end - 0.5)
    if first >= stop:
        first = math.floor((start + end) / 2)
        stop = first + 1
    return range(max(first, 0), min(stop, size))


def _floors_of(tiled: TiledMap, choice: Node | None) -> tuple[dict[str, list[Layer]], list[Layer]]:
    """The layers of each floor, and those that belong to none. A group with tiles is a floor."""
    if choice is not None and choice.text() not in ("floors", "layers"):
        raise choice.expected("floors or layers")
    tiled_layers = [layer for layer in tiled.layers if any(leaf.blocks for leaf in layer.leaves())]
    groups = [layer for layer in tiled_layers if layer.members is not None]
    if not groups or (choice and choice.text() == "layers"):
        return {"ground": [leaf for layer in tiled.layers for leaf in _inheriting(layer)]}, []
    loose = [leaf for layer in tiled.layers if all(layer is not each for each in groups) for leaf in _inheriting(layer)]
    floors = {}
    if len(groups) < len(tiled_layers):
        if choice is None:
            advice = "give the map `groups: floors` if each group is a floor, or else `groups: layers`"
            raise error_at(groups[0].place, f"there are tile layers both inside and outside of groups; {advice}")
        floors["ground"], loose = loose, []
    for group in groups:
        if group.name in floors:
            raise error_at(group.place, f"there is already a floor '{group.name}'; rename this group")
        floors[group.name] = [leaf for member in group.members or () for leaf in _inheriting(member)]
    return floors, loose


def _inheriting(layer: Layer) -> list[Layer]:
    """The layers in a group take on its class and properties."""
    if layer.members is None:
        return [layer]
    return [replace(leaf, label=leaf.label.over(layer.label)) for each in layer.members for leaf in _inheriting(each)]
