"""The drawings of doors and stairs, and the symbols on buttons."""

from PIL import Image

from .art import DARK_WOOD, GOLD, WOOD
from .sketch import OUTLINE, Point, Sketch, shaded

_LOCKED = "#d2483c"
_STONE = "#aab3c2"
LINK = "#7a5cc6"
_SYMBOLS: dict[str, list[list[Point]]] = {
    "play": [[(26, 14), (86, 50), (26, 86)]],
    "pause": [[(left, 16), (left + 20, 16), (left + 20, 84), (left, 84)] for left in (22, 58)],
    "next": [[(18, 20), (66, 50), (18, 80)], [(68, 20), (82, 20), (82, 80), (68, 80)]],
    "back": [[(82, 20), (34, 50), (82, 80)], [(18, 20), (32, 20), (32, 80), (18, 80)]],
}


def paint_door(pixels: int, upright: bool, locked: bool, ajar: bool) -> Image.Image:
    """An `upright` door is in a wall that runs from north to south."""
    pen = Sketch(pixels)
    if not ajar:
        pen.box(2, 35, 98, 65, _LOCKED if locked else shaded(WOOD, 0.1), 2)
    else:
        pen.box(4, 2, 19, 50, shaded(WOOD, 0.1), 2)
    for left in (0, 88):
        pen.box(left, 27, left + 12, 73, DARK_WOOD, 2, edge=False)
    if upright:
        pen.turn(90)
    if locked:
        pen.arc(50, 40, 19, 170, 370, OUTLINE, 9)
        pen.box(26, 39, 74, 76, GOLD, 6)
        pen.disc(50, 57, 5, OUTLINE, edge=False)
    return pen.image()


def paint_stairs(pixels: int, up: bool, down: bool) -> Image.Image:
    pen = Sketch(pixels)
    pen.box(2, 2, 98, 98, shaded(_STONE, -0.55), 4, edge=False)
    for step in range(4):
        pen.box(
            7, 7 + 22 * step, 93, 25 + 22 * step, shaded(_STONE, (0.6 if up else 0.05) - 0.17 * step), 1, edge=False
        )
    if up:
        base = 44 if down else 66
        pen.polygon([(50, base - 36), (73, base), (27, base)], GOLD)
    if down:
        base = 56 if up else 34
        pen.polygon([(50, base + 36), (73, base), (27, base)], GOLD)
    return pen.image()


def paint_symbol(pixels: int, name: str) -> Image.Image:
    pen = Sketch(pixels)
    for outline in _SYMBOLS[name]:
        pen.polygon(outline, "#ffffff", edge=False)
    return pen.image()


def paint_link_end(pixels: int, leads_away: bool) -> Image.Image:
    """A ring where a link ends, and filled where one can take it."""
    pen = Sketch(pixels)
    pen.disc(50, 50, 36, LINK)
    pen.disc(50, 50, 22, GOLD if leads_away else "#ffffff", edge=False)
    return pen.image()
