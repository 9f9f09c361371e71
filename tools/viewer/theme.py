"""Colours and measures."""

from functools import lru_cache

from PIL import ImageColor

Colour = tuple[float, float, float, float]
"""Red, green, blue and opacity, from 0 to 1."""


@lru_cache(maxsize=4096)
def colour(code: str) -> Colour:
    red, green, blue = ImageColor.getrgb(code)[:3]
    return red / 255, green / 255, blue / 255, 1.0


def faded(base: Colour, opacity: float) -> Colour:
    return base[0], base[1], base[2], base[3] * opacity


def mixed(first: Colour, second: Colour, share: float) -> Colour:
    """`share` of the way from the first to the second."""
    red, green, blue, opacity = (a + (b - a) * share for a, b in zip(first, second))
    return red, green, blue, opacity


WHITE = colour("#ffffff")
BACKDROP = colour("#151a24")
PANEL = colour("#1e2532")
RAISED = colour("#2d3749")
TEXT = colour("#e8ecf3")
MUTED = colour("#939fb4")
ACCENT = colour("#ffc23d")
LINK = colour("#7cc4ff")
GOOD = colour("#5fd08a")
BAD = colour("#ff6b62")
INK = colour("#232936")
SIDE_CODES = ("#4b9dff", "#ff5f57")
SIDE_COLOURS = tuple(colour(code) for code in SIDE_CODES)
ENT_CODES = ("#e8503f", "#2f86e8", "#1fa971", "#f29b18", "#9558dd", "#12a9bd", "#e856a0", "#7f9c1c", "#5561e0")

TOP_BAR = 40
BOTTOM_BAR = 62
PANEL_WIDTH = 312
DASHBOARD_WIDTH = 272
