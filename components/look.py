"""How an entity is drawn."""

import re

from ..ecs import component, field


@component
class Look:
    """Only pictures read this."""

    shape: str = field(default="", doc="A built-in drawing. By default, that of the nearest prototype with one.")
    colour: str = field(default="", doc='As "#rgb" or "#rrggbb", in quotes. By default, the shape\'s own.')

    def __post_init__(self) -> None:
        if self.colour and not re.fullmatch(r"#([0-9a-fA-F]{3}){1,2}", self.colour):
            raise ValueError(f'expected a colour such as "#ff8800", found {self.colour!r}')
