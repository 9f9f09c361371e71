"""One texture that holds every sprite and piece of text, each painted at the size at which it is shown."""

import math
from collections.abc import Callable, Hashable
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageDraw

from .lettering import runs_of
from .scene import Texture

WIDTH = 2048
_FIRST_HEIGHT, _FULL_HEIGHT = 512, 2048
_GAP = 2
_FINER = 4
"""Text is set this many times too large and reduced, as small sizes would space their letters unevenly."""
_WEIGHT = [round(255 * (level / 255) ** 0.8) for level in range(256)]


class Sprite(NamedTuple):
    left: int
    top: int
    right: int
    bottom: int


class Atlas:
    def __init__(self) -> None:
        self._start_over()

    def _start_over(self) -> None:
        self.texture = Texture(np.zeros((_FIRST_HEIGHT, WIDTH, 4), np.uint8), smooth=True)
        self._sprites: dict[Hashable, Sprite] = {}
        self._shelves: dict[int, tuple[int, int]] = {}
        self._bottom = _GAP

    def tidy(self) -> None:
        """Call between frames. What is still in use is painted again."""
        if self._bottom > _FULL_HEIGHT:
            self._start_over()

    def sprite(self, paint: Callable[..., Image.Image], *arguments: Hashable) -> Sprite:
        """Where `paint(*arguments)` is."""
        key = paint, arguments
        found = self._sprites.get(key)
        if found is None:
            found = self._sprites[key] = self._add(paint(*arguments))
        return found

    def _add(self, image: Image.Image) -> Sprite:
        pixels = np.asarray(image.convert("RGBa"))[:, : WIDTH - 2 * _GAP]
        height, width = pixels.shape[:2]
        shelf = math.ceil((height + _GAP) / 8) * 8
        left, top = self._shelves.get(shelf, (WIDTH, 0))
        if left + width + _GAP > WIDTH:
            left, top, self._bottom = _GAP, self._bottom, self._bottom + shelf
        self._shelves[shelf] = left + width + _GAP, top
        while self._bottom > len(self.texture.pixels):
            self.texture.pixels = np.concatenate([self.texture.pixels, np.zeros_like(self.texture.pixels)])
        self.texture.pixels[top : top + height, left : left + width] = pixels
        self.texture.changes.append((left, top, width, height))
        return Sprite(left, top, left + width, top + height)


@lru_cache(maxsize=8192)
def text_width(text: str, size: int, bold: bool) -> float:
    return sum(font.getlength(run) for run, font in runs_of(text, size * _FINER, bold)) / _FINER


def paint_text(text: str, size: int, bold: bool) -> Image.Image:
    """White, with the middle of its capitals half way down."""
    image = Image.new("RGBA", (math.ceil(text_width(text, size, bold)) + 2, 2 * round(0.75 * size)), "#ffffff00")
    cover, baseline = (
        Image.new("L", (image.width * _FINER, image.height * _FINER)),
        image.height // 2 + round(0.36 * size),
    )
    x = float(_FINER)
    for run, font in runs_of(text, size * _FINER, bold):
        ImageDraw.Draw(cover).text((x, baseline * _FINER), run, 255, font, "ls")
        x += font.getlength(run)
    image.putalpha(cover.reduce(_FINER).point(_WEIGHT))
    return image


def paint_box(width: int, height: int, radius: float, outline: float) -> Image.Image:
    """White, with rounded corners, in a margin of a pixel. With an `outline` it is hollow."""
    y, x = np.ogrid[: height + 2, : width + 2]
    beyond_x, beyond_y = abs(x - 0.5 - width / 2) - width / 2 + radius, abs(y - 0.5 - height / 2) - height / 2 + radius
    outside = np.hypot(np.maximum(beyond_x, 0), np.maximum(beyond_y, 0))
    depth = radius - outside - np.minimum(np.maximum(beyond_x, beyond_y), 0)
    cover = np.clip(depth + 0.5, 0, 1) - (np.clip(depth - outline + 0.5, 0, 1) if outline else 0)
    image = Image.new("RGBA", (width + 2, height + 2), "white")
    image.putalpha(Image.fromarray((255 * cover).round().astype(np.uint8)))
    return image
