"""Turns a level into a scenario's drawing, names, entities and art."""

import math
from collections import Counter
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from ....components.motion import Mover
from ....components.things import Item
from ....ecs.schema.nodes import ContentError, Node, Place
from ....ecs.schema.reading import read_bool
from ...loading.assembly import Assembly, check_entity_count
from ..artwork import Stamp
from .illustrating import Illustrator
from .meanings import Interpreter, Meaning
from .model import Label, Layer, Level, MapEntity, Reference, Shape
from .outlines import Outline
from .painting import EMPTY, Painter
from .properties import PropertyReader
from .reading import Reading

_ORIGIN = np.zeros(1, int)
_NOTHING = Node(None, Place(""))


@dataclass(slots=True)
class _Candidate:
    """An entity, until it is known whether there is room for it."""

    name: str
    node: Node
    label: Label
    position: list[int]
    figure: Stamp | None
    id: str = ""


class Conversion:
    def __init__(self, assembly: Assembly, level: Level, reading: Reading, entries: dict[str, Node]) -> None:
        self._assembly, self._level, self._reading, self._pack = assembly, level, reading, entries["file"].place.pack
        tile_collisions = read_bool(entries["tile_collisions"]) if "tile_collisions" in entries else None
        self._interpreter = Interpreter(assembly.world, entries.get("classes"), self._pack, reading)
        self._painter = Painter(level, reading, self._pack, tile_collisions)
        self._illustrator = Illustrator(level, reading)
        self._warn = reading.warnings.add
        self._listed = (assembly.sections.get("entities") or Node(None, level.place)).mapping()
        self._named: dict[str, dict[str, Node]] = {"rooms": {}, "areas": {}, "places": {}, "doors": {}}
        self._given = {name: key for key in self._named for name in entries.get(key, _NOTHING).mapping()}
        """The scenario's own names, with their kinds."""
        self._to_name: list[tuple[Shape, Meaning, list[int]]] = []
        self._entities: list[_Candidate] = []
        self._targets: dict[str, _Candidate | str | list[int] | list[list[int]]] = {}
        """What a reference to an object stands for, by its id."""
        self._idle_lines: dict[str, Shape] = {}
        """The named polylines to which nothing has referred."""
        self._name_counts: Counter[str] = Counter()
        self._bulks: dict[str, tuple[bool, bool]] = {}

    def run(self) -> Node:
        level, painter = self._level, self._painter
        placed: list[tuple[int | None, Layer]] = [(None, layer) for layer in level.loose]
        for floor, layers in enumerate(level.floors.values()):
            for layer in layers:
                self._add_grid(layer, floor)
                placed.append((floor, layer))
            painter.fill_empty(floor, self._interpreter.chosen(str(EMPTY)))
        painter.paint_solids()
        for own_floor, layer in placed:
            self._add_shapes(layer, own_floor)
        painter.paint_solids()
        for each in self._to_name:
            self._name(*each)
        self._hand_over_entities()
        for line in self._idle_lines.values():
            advice = "as a route, an entity needs a property that refers to one; these polylines are left out"
            self._reading.omissions.add(line.place, f"a polyline names nothing; {advice}", line.name)
        if not painter.has("wall").any():
            self._warn(level.place, "no tile is a wall; give tiles the class wall, or name them in the map's `classes`")
        if artwork := self._illustrator.artwork():
            self._assembly.world.add_resource(artwork, constant=True)
        self._assembly.warnings += self._interpreter.problems() + self._reading.warnings.problems()
        self._assembly.omissions += self._reading.omissions.problems()
        return painter.canvas.as_map(level.place).merged_with(Node.of(self._named, level.place))

    def _of_layer(self, layer: Layer) -> Meaning:
        return self._interpreter.of(layer.label, layer.place, self._interpreter.of_layer_name(layer.name))

    def _add_grid(self, layer: Layer, floor: int) -> None:
        of_layer, known = self._of_layer(layer) if layer.blocks else Meaning(), {EMPTY: Meaning(ignored=True)}
        for x, y, grid in self._painter.blocks(layer):
            unique, which = np.unique(grid, return_inverse=True)
            numbers, which = unique.tolist(), which.reshape(grid.shape)
            cells = list(map(layer.cell, numbers))
            for number, cell in zip(numbers, cells):
                if number not in known:
                    meaning = of_layer if of_layer.ignored else self._interpreter.of(cell.label, layer.place, of_layer)
                    known[number] = Meaning(ignored=True) if layer.is_decor and not meaning.tile else meaning
            meanings = [known[number] for number in numbers]
            self._painter.paint_block((x, y, floor), which, meanings, layer)
            stamps = [None if meaning.entity else cell.stamp for cell, meaning in zip(cells, meanings)]
            self._illustrator.add_grid(layer, (x, y, floor), which, stamps)
            for index, cell in enumerate(cells):
                if cell.solids and not meanings[index]:
                    rows, columns = np.nonzero(which == index)
                    self._painter.add_solids(cell.solids, floor, columns + x, rows + y, layer.place)
            things = np.array([meaning.entity is not None for meaning in meanings])[which]
            check_entity_count(int(things.sum()) + len(self._entities), layer.place)
            for row, column in np.argwhere(things).tolist():
                cell, meaning = cells[which[row, column]], meanings[which[row, column]]
                figure = self._illustrator.figure(layer, floor, cell.stamp, layer.nudge)
                position, label = [x + column, y + row, floor], cell.label.over(layer.label)
                self._add_entity("", meaning, label, position, layer.place, figure)

    def _add_shapes(self, layer: Layer, floor: int | None) -> None:
        of_layer, scenery = self._of_layer(layer) if layer.shapes else Meaning(), list[tuple[int, Shape]]()
        for shape in layer.shapes:
            with self._assembly.problems.gather():
                meaning = self._interpreter.of(shape.label, shape.place, of_layer)
                matters = not meaning.ignored and bool(meaning or (shape.name and not shape.label.class_))
                own = self._floor_of(shape, layer, must_tell=bool(meaning) and matters) if floor is None else floor
                self._add_shape(shape, meaning, layer, own, matters)
                scenery += [(own, shape)] if shape.stamp and not meaning.entity else []
        for each in {floor or 0, *(own for own, _ in scenery)}:
            shapes = sorted((shape for own, shape in scenery if own == each), key=lambda shape: shape.depth)
            stamps = [shape.stamp for shape in shapes if shape.stamp]
            self._illustrator.add_stamps(layer, each, layer.stamps * (each == (floor or 0)) + stamps)

    def _floor_of(self, shape: Shape, layer: Layer, *, must_tell: bool) -> int:
        floors, given = list(self._level.floors), shape.label.over(layer.label).properties.get("floor")
        floor = str(given.value) if given else ""
        if floor in floors or floor in map(str, range(len(floors))):
            return floors.index(floor) if floor in floors else int(floor)
        if len(floors) > 1 and must_tell:
            advice = "move their layer into a group, give them a property floor, or give the map `groups: layers`"
            self._warn(shape.place, f"objects that name no floor of the map are put on the lowest; {advice}")
        return 0

    def _ours(self, outline: Outline) -> Outline:
        origin = complex(*self._level.box[:2])
        return outline.mapped(lambda point: point - origin) if origin else outline

    def _add_shape(self, shape: Shape, meaning: Meaning, layer: Layer, floor: int, matters: bool) -> None:
        painter, shape = self._painter, replace(shape, outline=self._ours(shape.outline))
        left, top, right, bottom = shape.outline.box
        centre = [math.floor((left + right) / 2), math.floor((top + bottom) / 2), floor]
        corners = [[math.floor(each.real), math.floor(each.imag), floor] for each in shape.outline.points]
        self._targets[shape.id] = centre if shape.outline.is_closed else corners
        if shape.solids and not meaning:
            painter.add_solids(tuple(map(self._ours, shape.solids)), floor, _ORIGIN, _ORIGIN, shape.place)
        if not matters:
            return
        if meaning.entity:
            shift = -complex(*self._level.box[:2]) - complex(*centre[:2])
            figure = self._illustrator.figure(layer, floor, shape.stamp, shift)
            self._add_entity(shape.name, meaning, shape.label.over(layer.label), centre, shape.place, figure)
            self._entities[-1].id = shape.id
        elif not meaning.tile:
            self._to_name.append((shape, meaning, centre))
        elif (first := painter.paint_shape(shape.outline, meaning, floor, shape.place)) and meaning.terrain == "door":
            self._to_name += [(shape, meaning, first)] if shape.name else []

    def _is_on_map(self, x: int, y: int, _: int) -> bool:
        return 0 <= x < self._painter.width and 0 <= y < self._painter.height

    def _name(self, shape: Shape, meaning: Meaning, position: list[int]) -> None:
        """Where the class does not ask for it, a name is only a label in the editor, and may well be repeated."""
        (columns, rows), floor = self._painter.span(shape.outline), position[2]
        kind = "door" if meaning.tile else meaning.names or ("area" if len(columns) * len(rows) > 1 else "place")
        where: Any = position
        if not (columns and rows if kind == "area" else self._is_on_map(*position)):
            if meaning:
                self._warn(shape.place, "objects that lie outside the map are left out", shape.name)
            return
        if kind == "area":
            where = [[columns[0], rows[0], floor], [columns[-1], rows[-1], floor]]
            if not (meaning or shape.outline.is_closed):
                self._idle_lines[shape.id] = shape
                return
            if not shape.outline.is_box:
                fate = "these are the boxes round their shapes" if meaning else "these shapes name nothing"
                self._reading.omissions.add(shape.place, f"an area is an upright rectangle, so {fate}", shape.name)
                if not meaning:
                    return
        elif kind == "room" and not self._is_in_a_room(shape, position):
            where = self._nearest_floor(shape, position)
        elif kind == "door" and self._painter.terrain_at(*position) != "door":
            where = None
        if self._given.get(shape.name, f"{kind}s") != f"{kind}s":
            self._targets[shape.id] = shape.name
        elif where is None:
            self._warn(shape.place, f"no tile of this {kind} is left, so it has no name", shape.name)
        elif not shape.name:
            self._warn(shape.place, f"each {kind} needs a name, or it is left out")
        elif any(shape.name in names for names in self._named.values()):
            self._warn(shape.place, "a name stands only for the first object that has it", shape.name)
        else:
            self._named[f"{kind}s"][shape.name], self._targets[shape.id] = Node.of(where, shape.place), shape.name

    def _is_in_a_room(self, shape: Shape, position: list[int]) -> bool:
        x, y, _ = position
        is_inside = shape.outline.is_box or shape.outline.covers(range(x, x + 1), range(y, y + 1)).any()
        return bool(is_inside) and self._painter.terrain_at(*position) not in ("wall", "door")

    def _nearest_floor(self, shape: Shape, position: list[int]) -> list[int] | None:
        (columns, rows), (x, y, floor) = self._painter.span(shape.outline), position
        self._reading.count_cells((len(columns) + len(shape.outline.points)) * len(rows), shape.place)
        is_floor = self._painter.has("floor", within=np.s_[floor, rows.start : rows.stop, columns.start : columns.stop])
        covered = shape.outline.covers(columns, rows)
        found = np.argwhere(is_floor & covered if covered.any() else is_floor)[:, ::-1] + (columns.start, rows.start)
        return [*found[abs(found - (x, y)).sum(axis=1).argmin()].tolist(), floor] if len(found) else None

    def _add_entity(
        self, name: str, meaning: Meaning, label: Label, position: list[int], place: Place, figure: Stamp | None
    ) -> None:
        assert meaning.entity is not None
        place = replace(place, pack=self._pack)
        node = Node({"at": Node.of(position, place), **meaning.entity.value}, place)
        self._entities.append(_Candidate(name, node, label, position, figure))

    def _bulk_of(self, node: Node) -> tuple[bool, bool]:
        """Whether it is an ent, and whether it blocks. A faulty prototype is reported later."""
        key = repr([each.plain() for name, each in node.value.items() if name != "at"])
        if key not in self._bulks:
            try:
                active = self._assembly.world.prototypes.resolve(node).active
                blocks = active[Item].value.get("blocks") if Item in active else None
                self._bulks[key] = Mover in active, bool(blocks and read_bool(blocks))
            except ContentError:
                self._bulks[key] = False, False
        return self._bulks[key]

    def _with_room(self) -> list[_Candidate]:
        """One that the scenario has an entry for is kept, since that may move it, and else gets an error."""
        kept, has_ent, is_blocked = [], set[tuple[int, ...]](), set[tuple[int, ...]]()
        for each in self._entities:
            (is_ent, blocks), tile = self._bulk_of(each.node), tuple(each.position)
            if each.name in self._listed:
                cause = ""
            elif not self._is_on_map(*tile):
                cause = "objects that lie outside the map"
            elif self._painter.terrain_at(*tile) == "wall":
                cause = "entities that are on a wall"
            else:
                is_taken = ((is_ent or blocks) and tile in has_ent) or (is_ent and tile in is_blocked)
                cause = "entities whose tile is taken" * is_taken
            if cause:
                self._warn(
                    each.node.place, f"{cause} are left out", each.name or f"{stem_of(each.node)} at {each.position}"
                )
                continue
            kept.append(each)
            if (is_ent or blocks) and not {"at", "in"} & self._listed.get(each.name, _NOTHING).mapping().keys():
                (has_ent if is_ent else is_blocked).add(tile)
        return kept

    def _resolve(self, floor: int, value: Reference | complex) -> Any:
        """An entity's or a part's name, or else a position. An entity that needs a name of its own gets one."""
        if isinstance(value, complex):
            return [math.floor(value.real) - self._painter.left, math.floor(value.imag) - self._painter.top, floor]
        target = self._targets.get(value.id)
        self._idle_lines.pop(value.id, None)
        if not isinstance(target, _Candidate):
            return target
        if not target.name or self._name_counts[target.name] > 1:
            stem = target.name or stem_of(target.node)
            self._name_counts[f"{stem} "] += 1
            while (name := f"{stem}_{self._name_counts[f'{stem} ']}") in self._name_counts or name in self._listed:
                self._name_counts[f"{stem} "] += 1
            target.name, self._name_counts[name] = name, 1
        return target.name

    def _fill_in_keys(self) -> None:
        prototypes = self._assembly.world.registry["prototype"]
        for given, node in self._painter.keys.items():
            if isinstance(given, Reference):
                node.value = self._resolve(0, given) if isinstance(self._targets.get(given.id), _Candidate) else ""
            else:
                stem, _, serial = given.rpartition("-")
                names = [given, stem] if serial.isdecimal() else [given]
                is_named = self._name_counts[given] == 1 or self._name_counts[stem] > 1
                if not (is_named or any(n in self._listed or prototypes.try_qualify(n, self._pack) for n in names)):
                    node.value = ""
            if not node.value:
                name = f"object {given.id}" if isinstance(given, Reference) else given
                self._warn(node.place, "doors' keys that are no entity or prototype are left out", name)

    def _hand_over_entities(self) -> None:
        """The scenario's own `entities` are laid over those of the same name. Namesakes are numbered."""
        assembly, kept = self._assembly, self._with_room()
        self._targets |= {each.id: each for each in kept}
        self._name_counts.update(each.name for each in kept)
        self._fill_in_keys()
        reader = PropertyReader(assembly.world, self._pack, self._reading)
        given = [reader.of(each.label, each.node.place, partial(self._resolve, each.position[2])) for each in kept]
        named = {}
        for each, properties in zip(kept, given):
            is_listed = bool(each.name) and self._name_counts[each.name] == 1
            listed = Node(self._listed.get(each.name, _NOTHING).mapping(), each.node.place) if is_listed else None
            assembly.map_entities.append(MapEntity(each.name, each.node, properties, each.figure, listed))
            if listed:
                named[each.name] = each.node
                if "in" in listed.value:
                    del each.node.value["at"]
        place = assembly.sections["entities"].place if self._listed else self._level.place
        assembly.sections["entities"] = Node(named, place).merged_with(Node(self._listed, place))


def stem_of(entity: Node) -> str:
    """An entity with no name is called after its prototype."""
    return "".join(each.text().rpartition(":")[2] for each in entity.value["is"].items()[-1:])
