"""The kinds of row that the side panel shows. They are data, so that inspecting needs no drawing."""

from dataclasses import dataclass

from ...ecs.fields import Array
from . import theme
from .canvas import Icon
from .stage import Pick
from .theme import Colour

Command = tuple[str, *tuple[object, ...]]
"""What a click does: the name of a method of the viewer, and its arguments."""


@dataclass(frozen=True, slots=True)
class Title:
    text: str
    remark: str = ""
    icon: Icon | None = None


@dataclass(frozen=True, slots=True)
class Heading:
    text: str


@dataclass(frozen=True, slots=True)
class Words:
    """Wrapped to as many lines as it needs."""

    text: str
    colour: Colour = theme.TEXT


@dataclass(frozen=True, slots=True)
class Pair:
    label: str
    value: str
    colour: Colour = theme.TEXT
    link: Pick | None = None
    icon: Icon | None = None


@dataclass(frozen=True, slots=True)
class Meter:
    share: float
    text: str
    colour: Colour = theme.LINK
    dragged: Command | None = None
    """Makes it a slider. The new share is added to the arguments."""


@dataclass(frozen=True, slots=True)
class Meters:
    label: str
    meters: tuple[Meter, ...]
    link: Pick | None = None
    strong: bool = False


@dataclass(frozen=True, slots=True)
class Strip:
    """Values from 0 to 1, as a row of cells."""

    values: Array
    colour: Colour


@dataclass(frozen=True, slots=True)
class Button:
    text: str
    command: Command


Row = Title | Heading | Words | Pair | Meters | Strip | Button
