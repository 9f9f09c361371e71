"""A level as its editor has it, before anything in it is given a meaning. Measures are in tiles."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from ....ecs.fields import Array
from ....ecs.schema.nodes import Node, Place
from ..artwork import UNTINTED, Stamp, Tint
from .outlines import Outline


class Reference(NamedTuple):
    """A value that stands for another object, by its `id`."""

    id: str


class FileName(str):
    """A value that is a path, and so is never YAML."""


class Property(NamedTuple):
    value: Any
    """A scalar, a `Reference`, a point as a complex number, or a list or dict of those."""
    file: Path
    """Where it was given, and so where a path in it starts."""
    type_name: str = ""
    """Of the author's own types."""


@dataclass(frozen=True, slots=True)
class Label:
    """What the author has said about a tile, a layer or an object."""

    class_: str = ""
    properties: dict[str, Property] = field(default_factory=dict)
    aliases: tuple[str, ...] = ()
    """What else a scenario's `classes` can call it, such as its number. These beat the class."""
    tags: tuple[str, ...] = ()
    """Further classes, for when its own means nothing."""

    def over(self, other: "Label") -> "Label":
        properties = other.properties | self.properties
        for name in other.properties.keys() & self.properties.keys():
            own, inherited = self.properties[name], other.properties[name].value
            if isinstance(own.value, dict) and isinstance(inherited, dict):
                properties[name] = own._replace(value=inherited | own.value)
        return Label(self.class_ or other.class_, properties, self.aliases, self.tags)


@dataclass(frozen=True, slots=True)
class Cell:
    """What one number in a layer's grid stands for. Its measures are from the corner of the cell."""

    label: Label = field(default_factory=Label)
    stamp: Stamp | None = None
    solids: tuple[Outline, ...] = ()
    """Its own collision shapes."""


@dataclass(frozen=True, slots=True, eq=False)
class Shape:
    """An object."""

    name: str
    label: Label
    place: Place
    outline: Outline
    id: str = ""
    stamp: Stamp | None = None
    solids: tuple[Outline, ...] = ()
    depth: float = 0
    """Within its layer, one with more is drawn later."""


@dataclass(slots=True)
class Layer:
    name: str
    label: Label
    place: Place
    blocks: list[tuple[int, int, Array]] = field(default_factory=list)
    """Its grid, in blocks with the x and y of their corners. 0 is an empty cell."""
    cell: Callable[[int], Cell] = lambda _: Cell()
    shapes: list[Shape] = field(default_factory=list)
    members: list["Layer"] | None = None
    """For a group."""
    stamps: list[Stamp] = field(default_factory=list)
    """Art that means nothing."""
    tint: Tint = UNTINTED
    nudge: complex = 0
    """How far from their cells the blocks are drawn."""
    is_decor: bool = False
    """Its cells count only where they name a terrain."""

    def leaves(self) -> list["Layer"]:
        return [self] if self.members is None else [leaf for member in self.members for leaf in member.leaves()]


@dataclass(slots=True)
class Level:
    place: Place
    box: tuple[int, int, int, int]
    """The editor's coordinates of our [0, 0], and the width and height."""
    floors: dict[str, list[Layer]]
    """The lowest first, each with its layers from back to front."""
    loose: list[Layer] = field(default_factory=list)
    """Those that belong to no floor."""
    grounds: list[tuple[int, int, int, int, int]] | None = None
    """The floor, x, y, width and height of each part in which empty cells are floor, if the editor knows that."""
    order: tuple[int, int] = (1, 1)
    """As in an `ArtLayer`."""
    backdrop: Tint | None = None


@dataclass(slots=True)
class MapEntity:
    """An entity that a level puts down."""

    name: str
    """Until it is made, the stem of its name, unless it is `listed`."""
    node: Node
    properties: list[tuple[str, list[Node]]]
    """Those that have the names of our keys, each with its possible readings. They may yet be the game's own."""
    figure: Stamp | None
    listed: Node | None
    """If it has joined the scenario's `entities`, what the scenario itself says of it."""
