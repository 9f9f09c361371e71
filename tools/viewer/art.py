"""The drawings of ents and things, one function for each shape that a `Look` can name."""

import math
from collections.abc import Callable

from PIL import Image

from .sketch import OUTLINE, Point, Sketch, shaded

STILL, EAST, SOUTH, WEST, NORTH = range(5)
_GAZE = {STILL: 0, EAST: 7, SOUTH: 0, WEST: -7}
WOOD, PALE_WOOD, DARK_WOOD, GOLD, STEEL, LEAF = "#b9783f", "#dcae6c", "#84502a", "#f7c531", "#c3ccd8", "#43a356"
_SKIN, _HAIR = "#ffdcb8", "#54382a"

_BEINGS: dict[str, Callable[[Sketch, str, int], None]] = {}
_THINGS: dict[str, tuple[Callable[[Sketch, str], None], str]] = {}


def _being(draw: Callable[[Sketch, str, int], None]) -> None:
    _BEINGS[draw.__name__] = draw


def _thing(colour: str) -> Callable[[Callable[[Sketch, str], None]], None]:
    return lambda draw: _THINGS.update({draw.__name__: (draw, colour)})


def is_being(name: str) -> bool:
    return name in _BEINGS


def is_shape(name: str) -> bool:
    return name in _BEINGS or name in _THINGS


def own_colour(shape: str) -> str | None:
    return _THINGS[shape][1] if shape in _THINGS else None


def paint_figure(pixels: int, shape: str, colour: str, facing: int = STILL) -> Image.Image:
    sketch = Sketch(pixels)
    if shape in _BEINGS:
        _BEINGS[shape](sketch, colour, facing)
    else:
        _THINGS[shape][0](sketch, colour)
    return sketch.image()


def _eyes(pen: Sketch, y: float, facing: int, apart: float = 8) -> None:
    for x in (50 - apart, 50 + apart) if facing in _GAZE else ():
        pen.oval(x + _GAZE[facing], y, 3, 4.2, OUTLINE, edge=False)


@_being
def person(pen: Sketch, colour: str, facing: int) -> None:
    pen.shadow(90, 33)
    pen.box(21, 44, 79, 93, colour, 21)
    pen.disc(50, 30, 25, _HAIR)
    if facing != NORTH:
        pen.oval(50 + _GAZE[facing] / 2, 36.5, 18, 14.5, _SKIN, edge=False)
    _eyes(pen, 36, facing)


@_being
def soldier(pen: Sketch, colour: str, facing: int) -> None:
    pen.shadow(90, 33)
    pen.box(21, 44, 79, 93, colour, 21)
    pen.disc(50, 30, 25, shaded(colour, -0.3))
    if facing != NORTH:
        pen.box(33, 32, 67, 49, _SKIN, 8, edge=False)
        pen.line([(70, 76), (10, 62)] if facing == WEST else [(30, 76), (90, 62)], OUTLINE, 8)
    _eyes(pen, 39, facing)


@_being
def cat(pen: Sketch, colour: str, facing: int) -> None:
    pen.shadow(88, 30)
    tail = 14 if facing == EAST else 86
    pen.line([(50, 80), (tail, 78), (tail, 56)], colour, 7, edge=True)
    pen.oval(50, 72, 24, 20, colour)
    for side in (-1, 1):
        pen.polygon([(50 + 23 * side, 40), (50 + 22 * side, 14), (50 + 3 * side, 28)], colour)
    pen.oval(50, 44, 26, 21, colour)
    _eyes(pen, 44, facing, 10)


@_thing("#c98ae0")
def dot(pen: Sketch, colour: str) -> None:
    pen.disc(50, 50, 36, colour)


@_thing("#9aa7ba")
def square(pen: Sketch, colour: str) -> None:
    pen.box(10, 10, 90, 90, colour, 10)


@_thing("#45c4d6")
def diamond(pen: Sketch, colour: str) -> None:
    pen.polygon([(50, 18), (78, 50), (50, 82), (22, 50)], colour)


@_thing(GOLD)
def star(pen: Sketch, colour: str) -> None:
    rays = [(19 if tip % 2 else 42, tip * math.pi / 5) for tip in range(10)]
    pen.polygon([(50 + reach * math.sin(angle), 54 - reach * math.cos(angle)) for reach, angle in rays], colour)


@_thing("#e8503f")
def flag(pen: Sketch, colour: str) -> None:
    pen.polygon([(30, 12), (86, 33), (30, 54)], colour)
    pen.line([(29, 11), (29, 89)], STEEL, 5, edge=True)


@_thing("#f2622a")
def fire(pen: Sketch, colour: str) -> None:
    flame: list[Point] = [
        (50, 92),
        (26, 84),
        (16, 62),
        (28, 32),
        (37, 46),
        (52, 7),
        (68, 40),
        (75, 31),
        (84, 62),
        (74, 84),
    ]
    pen.polygon(flame, colour)
    pen.polygon([(50, 86), (35, 73), (51, 45), (65, 73)], GOLD, edge=False)


@_thing(PALE_WOOD)
def crate(pen: Sketch, colour: str) -> None:
    pen.box(9, 9, 91, 91, shaded(colour, -0.2))
    pen.box(22, 22, 78, 78, colour, 0, edge=False)
    pen.line([(23, 23), (77, 77)], shaded(colour, -0.35), 9)
    pen.line([(23, 77), (77, 23)], shaded(colour, -0.35), 9)


@_thing("#9fb2c6")
def bucket(pen: Sketch, colour: str) -> None:
    pen.shadow(88, 29)
    pen.arc(50, 38, 31, 180, 360, OUTLINE, 4)
    pen.polygon([(20, 40), (80, 40), (71, 89), (29, 89)], colour)
    pen.oval(50, 40, 32, 12, "#58b4f0")


@_thing(WOOD)
def table(pen: Sketch, colour: str) -> None:
    for left in (12, 73):
        pen.box(left, 60, left + 15, 94, shaded(colour, -0.3), 2)
    pen.box(3, 12, 97, 74, shaded(colour, -0.18), 8)
    pen.box(9, 18, 91, 60, shaded(colour, 0.14), 4, edge=False)


@_thing(WOOD)
def chair(pen: Sketch, colour: str) -> None:
    for left in (25, 62):
        pen.box(left, 30, left + 13, 92, shaded(colour, -0.3), 2)
    pen.box(23, 9, 77, 38, colour, 8)
    pen.box(19, 50, 81, 74, shaded(colour, 0.2), 6)


@_thing("#5d8fdc")
def bed(pen: Sketch, colour: str) -> None:
    pen.box(12, 2, 88, 98, DARK_WOOD, 6)
    pen.box(19, 10, 81, 50, "#e4e2dc", 2, edge=False)
    pen.box(29, 14, 71, 33, "#ffffff", 8, edge=False)
    pen.box(12, 39, 88, 94, colour, 5)
    pen.box(18, 44, 82, 53, shaded(colour, 0.55), 0, edge=False)


@_thing("#e7eaef")
def stove(pen: Sketch, colour: str) -> None:
    pen.box(8, 6, 92, 94, colour, 6)
    pen.disc(32, 28, 13, "#ef5a3c")
    pen.disc(68, 28, 13, "#566072")
    pen.box(20, 54, 80, 84, "#566072")


@_thing(LEAF)
def plant(pen: Sketch, colour: str) -> None:
    pen.shadow(90, 26)
    for x, y in ((29, 42), (71, 42), (50, 30)):
        pen.oval(x, y, 17, 24 if x == 50 else 18, shaded(colour, 0.18) if x == 50 else colour)
    pen.polygon([(29, 58), (71, 58), (64, 91), (36, 91)], "#cf6a45")


@_thing(LEAF)
def tree(pen: Sketch, colour: str) -> None:
    pen.shadow(90, 34)
    pen.box(41, 60, 59, 93, DARK_WOOD, 3)
    pen.oval(50, 39, 45, 37, shaded(colour, -0.15))
    pen.oval(43, 32, 29, 21, shaded(colour, 0.1), edge=False)


@_thing(WOOD)
def cupboard(pen: Sketch, colour: str) -> None:
    pen.box(9, 3, 91, 96, shaded(colour, -0.25))
    for left, knob in ((17, 41), (53, 59)):
        pen.box(left, 12, left + 30, 87, colour, 2, edge=False)
        pen.disc(knob, 52, 4, GOLD, edge=False)


@_thing(DARK_WOOD)
def chest(pen: Sketch, colour: str) -> None:
    pen.box(8, 44, 92, 88, colour)
    pen.box(8, 18, 92, 52, shaded(colour, 0.2), 11)
    pen.box(40, 40, 60, 64, GOLD, 3)


@_thing(GOLD)
def key(pen: Sketch, colour: str) -> None:
    pen.line([(68, 66), (68, 50), (36, 50), (86, 50), (86, 66)], colour, 8, edge=True)
    pen.disc(27, 50, 21, colour)
    pen.disc(27, 50, 7, OUTLINE, edge=False)
    pen.turn(-35)


@_thing("#3fae9a")
def watering_can(pen: Sketch, colour: str) -> None:
    pen.arc(28, 54, 21, 80, 300, OUTLINE, 6)
    pen.line([(62, 70), (88, 36)], colour, 8, edge=True)
    pen.box(25, 32, 68, 82, colour, 7)


@_thing("#e5402f")
def apple(pen: Sketch, colour: str) -> None:
    pen.shadow(83, 22)
    pen.oval(50, 57, 28, 27, colour)
    pen.line([(50, 37), (47, 20)], OUTLINE, 5)
    pen.oval(63, 24, 12, 7, LEAF, edge=False)
    pen.oval(39, 51, 5, 7, shaded(colour, 0.55), edge=False)


@_thing(STEEL)
def flute(pen: Sketch, colour: str) -> None:
    pen.line([(9, 50), (91, 50)], shaded(colour, 0.4), 12, edge=True)
    for x in (18, 46, 58, 70, 82):
        pen.disc(x, 50, 3.4, OUTLINE, edge=False)
    pen.turn(40)


@_thing("#c9672b")
def violin(pen: Sketch, colour: str) -> None:
    pen.oval(50, 75, 25, 22, colour)
    pen.oval(50, 47, 20, 17, colour)
    pen.box(39, 50, 61, 72, colour, 0, edge=False)
    pen.line([(50, 8), (50, 58)], OUTLINE, 8)
    pen.disc(50, 8, 7, DARK_WOOD)
    pen.line([(43, 74), (57, 74)], OUTLINE, 4)
    pen.turn(-35)


@_thing("#d23c4e")
def accordion(pen: Sketch, colour: str) -> None:
    pen.box(24, 27, 76, 75, "#f3ead8", 0)
    for x in (41, 50, 59):
        pen.line([(x, 29), (x, 73)], OUTLINE, 3)
    for left in (8, 67):
        pen.box(left, 20, left + 25, 82, colour, 6)
    pen.box(16, 30, 24, 72, "#ffffff", 1, edge=False)


@_thing("#4a6fd0")
def book(pen: Sketch, colour: str) -> None:
    pen.box(24, 17, 77, 84, colour)
    pen.box(31, 70, 72, 78, "#ffffff", 0, edge=False)
    pen.box(37, 31, 65, 39, GOLD, 0, edge=False)


@_thing("#fff4e0")
def egg(pen: Sketch, colour: str) -> None:
    pen.oval(50, 54, 22, 29, colour)


@_thing("#e08a35")
def meal(pen: Sketch, colour: str) -> None:
    pen.oval(50, 54, 40, 29, "#ffffff")
    pen.oval(45, 52, 20, 14, colour, edge=False)
    pen.disc(67, 57, 8, LEAF, edge=False)


@_thing("#5d8fdc")
def bowl(pen: Sketch, colour: str) -> None:
    pen.shadow(86, 28)
    for x, y, fruit in ((50, 32, LEAF), (32, 43, "#e5402f"), (68, 43, GOLD)):
        pen.disc(x, y, 17, fruit)
    pen.polygon([(8, 48), (92, 48), (82, 72), (66, 86), (34, 86), (18, 72)], colour)


@_thing("#e3d2a6")
def sack(pen: Sketch, colour: str) -> None:
    pen.polygon([(30, 9), (70, 9), (50, 40)], colour)
    pen.box(16, 27, 84, 93, colour, 24)
    pen.disc(50, 62, 11, shaded(colour, -0.3), edge=False)


@_thing(WOOD)
def log(pen: Sketch, colour: str) -> None:
    pen.box(10, 36, 86, 70, colour, 15)
    pen.oval(78, 53, 12, 17, PALE_WOOD)
    pen.oval(78, 53, 4, 6, colour, edge=False)


@_thing("#9aa1ac")
def stone(pen: Sketch, colour: str) -> None:
    pen.polygon([(18, 74), (24, 42), (48, 26), (74, 36), (84, 72), (54, 82)], colour)
    pen.polygon([(33, 46), (49, 35), (62, 41), (46, 52)], shaded(colour, 0.35), edge=False)


@_thing("#e3bd4c")
def wheat(pen: Sketch, colour: str) -> None:
    for x in (28, 72, 50):
        pen.line([(50 + (50 - x) / 3, 88), (x, 44)], shaded(colour, -0.2), 5, edge=True)
        pen.oval(x, 32, 9, 19, colour)


@_thing("#d99a4e")
def bread(pen: Sketch, colour: str) -> None:
    pen.oval(50, 56, 38, 23, colour)
    for x in (32, 48, 64):
        pen.line([(x, 58), (x + 7, 43)], shaded(colour, 0.5), 5)


@_thing("#4a90e2")
def blueprint(pen: Sketch, colour: str) -> None:
    for x, y in ((12, 12), (12, 88), (88, 12), (88, 88)):
        pen.line([(x + (50 - x) * 0.6, y), (x, y), (x, y + (50 - y) * 0.6)], colour, 9)
    pen.disc(50, 50, 7, colour, edge=False)


@_thing("#d2483c")
def house(pen: Sketch, colour: str) -> None:
    pen.box(15, 42, 85, 94, PALE_WOOD, 2)
    pen.polygon([(4, 46), (50, 6), (96, 46)], colour)
    pen.box(39, 60, 61, 92, OUTLINE, 6)


@_thing(GOLD)
def ammunition(pen: Sketch, colour: str) -> None:
    for left in (20, 40, 60):
        pen.box(left, 16, left + 21, 70, colour, 10)
    pen.box(13, 50, 88, 86, "#66753a")


@_thing("#e5402f")
def medical_kit(pen: Sketch, colour: str) -> None:
    pen.box(13, 20, 87, 84, "#ffffff", 9)
    pen.box(42, 31, 58, 73, colour, 0, edge=False)
    pen.box(29, 44, 71, 60, colour, 0, edge=False)


@_thing("#b5a578")
def barricade(pen: Sketch, colour: str) -> None:
    for left, top in ((2, 62), (48, 62), (25, 38), (2, 14), (48, 14)):
        pen.box(left, top, left + 50, top + 30, shaded(colour, (38 - top) / 150), 13)
