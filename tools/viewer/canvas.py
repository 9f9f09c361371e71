"""Builds a scene from boxes, lines, sprites and text.

Measures are in points from the top left. A point is `ratio` pixels, which is 2 on a high-density screen.
"""

import math
from bisect import bisect_right
from collections.abc import Callable, Hashable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from PIL import Image

from ...ecs.fields import Array
from . import theme
from .atlas import Atlas, paint_box, paint_text, text_width
from .scene import ACROSS_X, DOWN_X, QUAD_COLUMNS, RED, U0, Batch, Scene, Texture, X
from .theme import Colour

LARGEST_SPRITE = 256
_LONGEST_TEXT, _SMALLEST_TEXT = 400, 9
_CROWD = 2000
Icon = tuple[Any, ...]
"""A painter and its arguments, as `Canvas.icon` takes them."""


class Box(NamedTuple):
    x: float
    y: float
    width: float
    height: float

    @property
    def right(self) -> float:
        return self.x + self.width

    @property
    def bottom(self) -> float:
        return self.y + self.height

    @property
    def middle(self) -> tuple[float, float]:
        return self.x + self.width / 2, self.y + self.height / 2

    def contains(self, x: float, y: float) -> bool:
        return self.x <= x < self.right and self.y <= y < self.bottom

    def overlaps(self, other: "Box") -> bool:
        return self.x < other.right and other.x < self.right and self.y < other.bottom and other.y < self.bottom

    def grown(self, margin: float) -> "Box":
        return Box(self.x - margin, self.y - margin, self.width + 2 * margin, self.height + 2 * margin)


class Canvas:
    def __init__(self, atlas: Atlas, width: int, height: int, ratio: float = 1.0) -> None:
        atlas.tidy()
        self.atlas, self.width, self.height, self.ratio = atlas, width, height, ratio
        self.texts: list[tuple[str, Box]] = []
        """All that has been written, and where."""
        self._runs: list[tuple[Texture, list[Array]]] = []
        self._single: list[tuple[float, ...]] = []
        left, top, *_ = atlas.sprite(paint_box, 4, 4, 0, 0)
        self._solid = (left + 3, top + 3) * 2

    def scene(self) -> Scene:
        self._flush()
        batches = [Batch(texture, np.concatenate(parts, dtype=np.float32)) for texture, parts in self._runs]
        return Scene(self._pixels(self.width), self._pixels(self.height), theme.BACKDROP, batches)

    def _pixels(self, points: float) -> int:
        return math.floor(points * self.ratio + 0.5)

    def _flush(self) -> None:
        if self._single:
            quads, self._single = np.array(self._single, np.float32), []
            self._add(quads)

    def _add(self, quads: Array, texture: Texture | None = None) -> None:
        self._flush()
        texture = texture or self.atlas.texture
        if not self._runs or self._runs[-1][0] is not texture:
            self._runs.append((texture, []))
        self._runs[-1][1].append(quads)

    def _edges(self, box: Box) -> tuple[int, int, int, int]:
        left, top = self._pixels(box.x), self._pixels(box.y)
        return left, top, self._pixels(box.right) - left, self._pixels(box.bottom) - top

    def box(self, box: Box, colour: Colour, radius: float = 0) -> None:
        left, top, width, height = self._edges(box)
        if width <= 0 or height <= 0:
            return
        corner = min(self._pixels(radius), width // 2, height // 2)
        if not corner:
            self._single.append((left, top, width, 0, 0, height, *self._solid, *colour))
            return
        # The corners are the quarters of a disc, and what lies between them is stretched from its middle.
        u, v, *_ = self.atlas.sprite(paint_box, 2 * corner + 2, 2 * corner + 2, corner, 0)
        for x, across, u0, u1 in _thirds(left, width, corner, u + 1):
            for y, down, v0, v1 in _thirds(top, height, corner, v + 1):
                self._single.append((x, y, across, 0, 0, down, u0, v0, u1, v1, *colour))

    def image(self, texture: Texture, box: Box) -> None:
        left, top, width, height = self._edges(box)
        rows, columns = texture.pixels.shape[:2]
        self._add(np.array([(left, top, width, 0, 0, height, 0, 0, columns, rows, *theme.WHITE)]), texture)

    def sprite_pixels(self, size: float) -> int:
        """How large to paint a sprite that is shown at this size."""
        return min(max(self._pixels(size), 1), LARGEST_SPRITE)

    def icon(
        self, at: ArrayLike, size: float, paint: Callable[..., Image.Image], *how: Hashable, tint: Colour = theme.WHITE
    ) -> None:
        """The square picture `paint(pixels, *how)`, centred on each of some points."""
        self.sprites(at, size, self.atlas.sprite(paint, self.sprite_pixels(size), *how), tint)

    def sprites(self, centres: ArrayLike, size: float, texels: ArrayLike, tint: ArrayLike = theme.WHITE) -> None:
        """Squares. `texels` and `tint` are one for all, or a row for each."""
        points = np.reshape(centres, (-1, 2))
        quads = np.empty((len(points), QUAD_COLUMNS), np.float32)
        quads[:, X:U0], quads[:, U0:RED], quads[:, RED:] = self.square(size), texels, tint
        self.quads_at(points, quads)

    def square(self, size: float) -> tuple[float, ...]:
        """The corner and edges of a quad that is centred on 0."""
        side = max(self._pixels(size), 1)
        return -side / 2, -side / 2, side, 0, 0, side

    def quads_at(self, points: Array, quads: Array) -> None:
        """Quads of the atlas, whose corners are in pixels from these points."""
        quads[:, X:ACROSS_X] = np.floor(points * self.ratio + 0.5 + quads[:, X:ACROSS_X])
        self._add(quads)

    def squares(self, centres: ArrayLike, size: float, colour: ArrayLike) -> None:
        self.sprites(centres, size, self._solid, colour)

    def specks(self, centres: Array, size: float, colours: Array) -> None:
        """Small opaque squares, each in its row of RGBA bytes.

        A crowd of them is stamped into one texture, since GL without a graphics card is slow for each quad.
        """
        if len(centres) < _CROWD:
            self.squares(centres, size, colours / 255)
            return
        side = round(size)
        x, y = (np.floor(centres[:, axis] + (0.5 - side / 2)).astype(np.intp) for axis in (0, 1))
        left, top = int(x.min()), int(y.min())
        layer = np.zeros((y.max() - top + side, x.max() - left + side), np.uint32)
        squares = np.lib.stride_tricks.sliding_window_view(layer, (side, side), writeable=True)
        squares[y - top, x - left] = colours.view(np.uint32)[..., None]
        self.image(Texture(layer[..., None].view(np.uint8)), Box(left, top, *layer.shape[::-1]))

    def discs(self, centres: ArrayLike, radius: float, colour: ArrayLike, outline: float = 0) -> None:
        """Filled, or with an `outline` rings of that width."""
        wanted = max(self._pixels(2 * radius), 1)
        side = min(wanted, LARGEST_SPRITE)
        texels = self.atlas.sprite(paint_box, side, side, side / 2, round(outline * self.ratio * side / wanted, 1))
        self.sprites(centres, (side + 2) * wanted / side / self.ratio, texels, colour)

    def lines(self, starts: ArrayLike, ends: ArrayLike, width: float, colour: ArrayLike) -> None:
        first, last = (np.reshape(points, (-1, 2)) * self.ratio for points in (starts, ends))
        thickness = min(max(self._pixels(width), 1), LARGEST_SPRITE)
        left, top, _, bottom = self.atlas.sprite(paint_box, 4, thickness, 0, 0)
        along = last - first
        side = along[:, ::-1] * (-1, 1) * ((thickness + 2) / np.maximum(np.hypot(*along.T), 1e-6))[:, None]
        quads = np.empty((len(first), QUAD_COLUMNS), np.float32)
        quads[:, X:ACROSS_X], quads[:, ACROSS_X:DOWN_X], quads[:, DOWN_X:U0] = first - side / 2, along, side
        quads[:, U0:RED], quads[:, RED:] = (left + 3, top, left + 3, bottom), colour
        self._add(quads)

    def measure(self, text: str, size: float = 13, bold: bool = False) -> float:
        return text_width(text[:_LONGEST_TEXT], self._pixels(size), bold) / self.ratio

    def fitted(self, text: str, width: float, size: float = 13, bold: bool = False) -> str:
        """As much of the text as fits, with an ellipsis for the rest."""
        if self.measure(text, size, bold) <= width:
            return text
        lengths = range(min(len(text), _LONGEST_TEXT))
        count = bisect_right(lengths, width, key=lambda n: self.measure(text[:n] + "…", size, bold))
        return text[: count - 1].rstrip() + "…" if count else ""

    def wrapped(self, text: str, width: float, size: float = 13) -> list[str]:
        lines = [""]
        for word in text.split():
            longer = f"{lines[-1]} {word}".lstrip()
            if self.measure(longer, size) <= width or not lines[-1]:
                lines[-1] = longer
            else:
                lines.append(word)
            while len(lines[-1]) > 1 and self.measure(lines[-1], size) > width:
                cut = max(len(self.fitted(lines[-1], width, size)) - 1, 1)
                lines[-1:] = lines[-1][:cut], lines[-1][cut:]
        return lines

    def text(
        self,
        x: float,
        y: float,
        text: str,
        colour: Colour = theme.TEXT,
        size: float = 13,
        *,
        bold: bool = False,
        align: float = 0,
        most: float | None = None,
    ) -> float:
        """One line, centred on y, with x at its left (`align` 0), middle (0.5) or right (1). Returns its width."""
        text = " ".join(text[:_LONGEST_TEXT].split())
        text = text if most is None else self.fitted(text, most, size, bold)
        if not text:
            return 0.0
        width = self.measure(text, size, bold)
        sprite = self.atlas.sprite(paint_text, text, self._pixels(size), bold)
        across, down = sprite.right - sprite.left, sprite.bottom - sprite.top
        left, top = self._pixels(x - align * width) - 1, self._pixels(y) - down // 2
        self._single.append((left, top, across, 0, 0, down, *sprite, *colour))
        self.texts.append((text, Box(x - align * width, y - size / 2, width, size)))
        return width

    def label(self, box: Box, y: float, text: str, colour: Colour, largest: int, *, backed: bool = False) -> bool:
        """Text in the middle of a box and near y, as large as fits on two lines. Returns whether it does fit."""
        for size in range(largest, _SMALLEST_TEXT - 1, -1) if box.width > _SMALLEST_TEXT else ():
            lines = self.wrapped(text, box.width, size)
            half = size * len(lines) / 2
            if len(lines) <= 2 and " ".join(lines) == text and 2 * half <= box.height:
                top = min(max(y - half, box.y), box.bottom - 2 * half)
                for number, line in enumerate(lines):
                    middle = box.middle[0], top + (number + 0.5) * size
                    if backed:
                        self.box(self.tag_box(*middle, line, size), theme.faded(theme.BACKDROP, 0.6), size / 4)
                    self.text(*middle, line, colour, size, align=0.5)
                return True
        return False

    def tag_box(self, x: float, y: float, text: str, size: float = 11) -> Box:
        width = self.measure(text, size, True) + 0.9 * size
        return Box(x - width / 2, y - 0.7 * size, width, 1.4 * size)

    def tag(self, x: float, y: float, text: str, colour: Colour = theme.TEXT, size: float = 11) -> None:
        """Text on a dark lozenge, readable on anything."""
        self.box(self.tag_box(x, y, text, size), theme.faded(theme.BACKDROP, 0.86), size / 2)
        self.text(x, y, text, colour, size, bold=True, align=0.5)


def _thirds(start: int, length: int, corner: int, texel: int) -> list[tuple[int, int, int, int]]:
    """Along one axis of a rounded box: the start, length, first texel and last texel of each part."""
    middle = texel + corner + 1
    return [
        (start, corner, texel, texel + corner),
        (start + corner, length - 2 * corner, middle, middle),
        (start + length - corner, corner, middle + 1, middle + 1 + corner),
    ]
