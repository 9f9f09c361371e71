"""The form that every kind of map is read into: floors of characters, with a legend."""

import textwrap
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from ...components.tilemap import SYMBOLS
from ...ecs import Refused
from ...ecs.schema.nodes import Node, Place
from ...systems.terrain.building import check_size

SYMBOL_OF = {terrain.name.lower(): symbol for symbol, terrain in SYMBOLS.items() if symbol != " "}
_PRIVATE_USE = range(0xE000, 0xF900)  # characters that no legend of a user's is likely to have


@dataclass(slots=True)
class Floor:
    rows: list[str]
    place_of: Callable[[int, int], Place]
    """Where the character at x, y was written."""

    @classmethod
    def from_node(cls, node: Node) -> "Floor":
        """A block of text, or a list of rows. Blanks at the end of a row count for nothing."""
        for part in node.items() or [node]:
            if part.folded:
                raise part.error("YAML joins these rows into one; begin the drawing with |")
            if part.value is None:
                raise part.error("there is no drawing here; YAML takes # for a comment unless it follows | or a quote")
        if node.is_list:
            rows: list[Node] = node.value
            return cls([row.text().rstrip() for row in rows], lambda _, y: rows[y].place)
        start, text = node.place, node.text().replace("\r\n", "\n")
        if not start.line and text.startswith("\n"):  # in Python's triple quotes
            text = textwrap.dedent(text[1:])

        def place_of(x: int, y: int) -> Place:
            return Place(start.file, start.line + y, start.column + x) if start.line else start

        return cls([row.rstrip() for row in text.rstrip().split("\n")], place_of)


def size_checked(node: Node, floors: int, height: int, width: int) -> None:
    try:
        check_size(floors, height, width)
    except Refused as refusal:
        raise node.error(str(refusal)) from None


class Canvas:
    """A drawing that a program makes. `codes[floor, y, x]` are its characters, all wall at first."""

    def __init__(self, floors: list[str], height: int, width: int, asked_by: Node) -> None:
        size_checked(asked_by, len(floors), height, width)
        self.floors = floors
        self.codes = np.full((len(floors), height, width), ord(SYMBOL_OF["wall"]), np.uint32)
        self._symbols: dict[str, str] = {}
        self._legend: dict[str, Node] = {}

    def code_of(self, kind: dict[str, Any], place: Place) -> int:
        """The character for a kind of tile, such as `{tile: floor, cost: 3}`."""
        unusual = {key: value for key, value in kind.items() if (key, value) not in (("cost", 1), ("locked", False))}
        if list(unusual) == ["tile"] and str(kind["tile"]) in SYMBOL_OF:
            return ord(SYMBOL_OF[kind["tile"]])
        return self.code_for(Node.of(unusual, place))

    def code_for(self, meaning: Node) -> int:
        """The character for anything that a legend can hold."""
        if (key := repr(meaning.plain())) not in self._symbols:
            if len(self._symbols) == len(_PRIVATE_USE):
                raise meaning.error(f"the map has more than {len(_PRIVATE_USE)} kinds of tile")
            self._symbols[key] = symbol = chr(_PRIVATE_USE[len(self._symbols)])
            self._legend[symbol] = meaning
        return ord(self._symbols[key])

    def as_map(self, place: Place) -> Node:
        """The `floors` and `legend` of a scenario's map."""
        rows = self.codes.view(f"U{self.codes.shape[2]}")[:, :, 0].tolist()
        floors = {
            name: Node([Node(row, place, quoted=True) for row in floor], place)
            for name, floor in zip(self.floors, rows)
        }
        return Node({"floors": Node(floors, place), "legend": Node(self._legend, place)}, place)
