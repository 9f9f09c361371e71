"""How an entity is drawn."""

import posixpath
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, ClassVar, Literal, get_args

from ..ecs import component, field
from ..ecs.schema.nodes import Node
from ..ecs.schema.reading import Reader
from .senses import Direction

Shape = Literal[
    "", "person", "soldier", "cat", "dot", "square", "diamond", "star", "flag", "fire",
    "crate", "bucket", "table", "chair", "bed", "stove", "plant", "tree", "cupboard", "chest",
    "key", "watering_can", "apple", "flute", "violin", "accordion", "book", "egg", "meal", "bowl", "sack", "house",
    "ammunition", "medical_kit", "barricade", "log", "stone", "wheat", "bread", "blueprint",
]  # fmt: skip
MAX_SIZE = 16
_SHAPES = frozenset(get_args(Shape))
_COLOUR = re.compile(r"#([0-9a-fA-F]{3}){1,2}")


def check_colour(colour: str) -> None:
    if not (isinstance(colour, str) and _COLOUR.fullmatch(colour)):
        raise ValueError(f'expected a colour such as "#ff8800", found {colour!r}')


@dataclass(slots=True)
class ImageRequests:
    """A constant: for the name of each image that content has asked for, the node that has its path."""

    by_name: dict[str, Node] = field(factory=dict)
    names: dict[str, str] = field(factory=dict)


class ImageName(str):
    """A field of this type holds the name of an image, given as a path from the file that it stands in.

    Only the file's name is kept, so that no state depends on folders. A second of the same name is `guard.png (2)`.
    """

    @classmethod
    def read(cls, node: Node, reader: Reader) -> str:
        written, requests = node.text().replace("\\", "/"), reader.world.try_resource(ImageRequests)
        name = stem = posixpath.basename(written)
        if not (name and requests):
            return name
        folder = posixpath.dirname(node.place.file.replace("\\", "/")) if node.place.line else ""
        if (path := posixpath.normpath(posixpath.join(folder, written))) not in requests.names:
            number = 1
            while name in requests.by_name:
                name = f"{stem} ({(number := number + 1)})"
            requests.names[path], requests.by_name[name] = name, node
        return requests.names[path]


def _are_whole(values: Any, least: int) -> bool:
    return isinstance(values, list | tuple) and all(type(each) is int and least <= each < 2**31 for each in values)


_SHEET_RULES: dict[str, tuple[Callable[[Any], bool], str]] = {
    "image": (lambda value: isinstance(value, str), "a file's name"),
    "frame": (lambda value: value is None or (_are_whole(value, 1) and len(value) == 2), "a width and a height"),
    "facings": (lambda value: all(isinstance(each, Direction) for each in value), "members of Direction"),
    "frames": (lambda value: all(_are_whole(each, 0) for each in dict(value).values()), "lists of frames, from 0"),
    "size": (lambda value: 0 < value <= MAX_SIZE, f"more than 0, and at most {MAX_SIZE}"),
}


@component
class Look:
    """Only pictures read this. A system may change it at any time."""

    shape: Shape = field(default="", doc="A built-in drawing. By default, that of the nearest prototype with one.")
    colour: str = field(default="", doc='As "#rgb" or "#rrggbb", in quotes. By default, the shape\'s own.')
    image: ImageName = field(default="", doc="A picture or a sprite sheet, in place of the shape.")
    frame: tuple[int, int] | None = field(default=None, doc="Of a sheet: the width and height of a frame, in pixels.")
    facings: tuple[Direction, ...] = field(default=(), doc="Of a sheet: the way that each row faces, from the top.")
    frames: dict[str, tuple[int, ...]] = field(
        factory=dict, doc="Of a sheet: the first facing's frames for `idle`, `walk`, `use`, `attack`, or a use's verb."
    )
    size: float = field(default=1.0, min=0.05, max=MAX_SIZE, doc="The image's width, in tiles.")

    changes: ClassVar[int] = 0
    """Rises whenever any Look changes, so that pictures need not read them all for each frame."""

    def __setattr__(self, name: str, value: Any) -> None:
        if getattr(self, name, ...) == value:
            return
        if name in _SHEET_RULES and not _SHEET_RULES[name][0](value):
            raise ValueError(f"{name}: expected {_SHEET_RULES[name][1]}, found {value!r}")
        if name == "colour" and value != "":
            check_colour(value)
        if name == "shape" and value not in _SHAPES:
            raise ValueError(f"there is no shape {value!r}; the shapes are {', '.join(sorted(_SHAPES - {''}))}")
        object.__setattr__(self, name, value)
        Look.changes += 1
