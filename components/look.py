"""How an entity is drawn."""

import re
from typing import Any, ClassVar, Literal, get_args

from ..ecs import component, field

Shape = Literal[
    "", "person", "soldier", "cat", "dot", "square", "diamond", "star", "flag", "fire",
    "crate", "bucket", "table", "chair", "bed", "stove", "plant", "tree", "cupboard", "chest",
    "key", "watering_can", "apple", "flute", "violin", "accordion", "book", "egg", "meal", "bowl", "sack", "house",
    "ammunition", "medical_kit", "barricade",
]  # fmt: skip
_SHAPES = frozenset(get_args(Shape))
_COLOUR = re.compile(r"#([0-9a-fA-F]{3}){1,2}")


def check_colour(colour: str) -> None:
    if not (isinstance(colour, str) and _COLOUR.fullmatch(colour)):
        raise ValueError(f'expected a colour such as "#ff8800", found {colour!r}')


@component
class Look:
    """Only pictures read this. A system may change it at any time."""

    shape: Shape = field(default="", doc="A built-in drawing. By default, that of the nearest prototype with one.")
    colour: str = field(default="", doc='As "#rgb" or "#rrggbb", in quotes. By default, the shape\'s own.')

    changes: ClassVar[int] = 0
    """Rises whenever any Look changes, so that pictures need not read them all for each frame."""

    def __setattr__(self, name: str, value: Any) -> None:
        if getattr(self, name, None) == value:
            return
        if name == "colour" and value != "":
            check_colour(value)
        if name == "shape" and value not in _SHAPES:
            raise ValueError(f"there is no shape {value!r}; the shapes are {', '.join(sorted(_SHAPES - {''}))}")
        object.__setattr__(self, name, value)
        Look.changes += 1
