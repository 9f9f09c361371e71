"""The form that every kind of map is read into: floors of characters, with a legend."""

from collections.abc import Callable
from dataclasses import dataclass

from ..ecs.source import Node, Place


@dataclass(slots=True)
class Floor:
    rows: list[str]
    place_of: Callable[[int, int], Place]
    """Where the character at x, y was written."""

    @classmethod
    def from_node(cls, node: Node) -> "Floor":
        """A block of text, or a list of rows."""
        if node.is_list:
            rows: list[Node] = node.value
            return cls([row.text() for row in rows], lambda _, y: rows[y].place)
        start = node.place

        def place_of(x: int, y: int) -> Place:
            return Place(start.file, start.line + y, start.column + x) if start.line else start

        return cls(node.text().replace("\r\n", "\n").rstrip("\n").split("\n"), place_of)
