"""Users' images. Loading only reads a file and its header. The pixels are unpacked when something is drawn."""

import io
import warnings
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from ...ecs.schema.nodes import ContentError, Place, Problem, error_at
from . import files

if TYPE_CHECKING:
    from PIL import Image

MAX_IMAGE_PIXELS = 8192 * 8192
MAX_PIXELS = 2 * MAX_IMAGE_PIXELS
"""Of all the images of a scenario."""
MAX_SIDE = 32_768
_TOO_LARGE = f"it is larger than the limit of {MAX_IMAGE_PIXELS:,} pixels, or {MAX_SIDE:,} on a side"


@dataclass(eq=False)
class ImageFile:
    path: Path
    asked_at: Place
    data: bytes = field(repr=False)
    size: tuple[int, int]
    transparent: tuple[int, ...] | None = None
    """The red, green and blue that stand for nothing."""

    @cached_property
    def picture(self) -> "Image.Image | None":
        """As RGBA. None if the file is damaged past its header."""
        from PIL import Image

        try:
            picture = _opened(self.data).convert("RGBA")
        except Exception:  # each of Pillow's decoders has errors of its own
            return None
        if self.transparent is None:
            return picture
        pixels = np.array(picture)
        pixels[(pixels[..., :3] == self.transparent).all(axis=2)] = 0
        return Image.fromarray(pixels)


def _opened(data: bytes) -> "Image.Image":
    from PIL import Image

    with warnings.catch_warnings(action="ignore"):  # we have a limit of our own
        return Image.open(io.BytesIO(data), formats=list(files.IMAGE_SIGNATURES))  # some others would start programs


@dataclass
class Images:
    """A constant of every loaded world. An image that cannot be used is only a warning, as no run depends on it."""

    warnings: list[Problem]
    _files: dict[object, ImageFile | None] = field(default_factory=dict)
    _pixels: int = 0

    def get(self, path: Path, asked_at: Place, transparent: tuple[int, ...] | None = None) -> ImageFile | None:
        if (path, transparent) not in self._files:
            self._files[path, transparent] = None
            try:
                self._files[path, transparent] = ImageFile(path, asked_at, *self._read(path, asked_at), transparent)
            except ContentError as error:
                self.warnings.append(not_drawn(path, asked_at, error.problems[0].message))
        return self._files[path, transparent]

    def required(self, path: Path, asked_at: Place) -> "Image.Image":
        """For an image on which a run does depend."""
        try:
            picture = ImageFile(path, asked_at, *self._read(path, asked_at)).picture
        except ContentError as error:
            raise error_at(asked_at, f"cannot read {path.name}: {error.problems[0].message}") from None
        if picture is None:
            raise error_at(asked_at, f"cannot read {path.name}: it is damaged")
        return picture

    def damaged(self) -> list[Problem]:
        """This unpacks them all."""
        found = [each for each in self._files.values() if each and each.picture is None]
        return [not_drawn(each.path, each.asked_at, "it is damaged") for each in found]

    def _read(self, path: Path, asked_at: Place) -> tuple[bytes, tuple[int, int]]:
        from PIL import Image

        # What is read goes into saves, so a file of any other kind is not read at all.
        if files.exists(path) and not files.image_format(path):
            raise error_at(asked_at, f"it is none of {', '.join(files.IMAGE_SIGNATURES)}")
        data = files.read_bytes(path)
        try:
            width, height = _opened(data).size
        except Exception as error:
            is_large = isinstance(error, Image.DecompressionBombError)
            raise error_at(asked_at, _TOO_LARGE if is_large else "it is damaged") from None
        if width * height > MAX_IMAGE_PIXELS or max(width, height) > MAX_SIDE:
            raise error_at(asked_at, _TOO_LARGE)
        if self._pixels + width * height > MAX_PIXELS:
            raise error_at(asked_at, f"with it, the images are past the limit of {MAX_PIXELS:,} pixels in all")
        self._pixels += width * height
        return data, (width, height)


def not_drawn(path: Path, place: Place, cause: str) -> Problem:
    return Problem(place, f"the image {path} is not drawn: {cause}")
