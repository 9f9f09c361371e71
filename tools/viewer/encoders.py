"""Writes frames to a file as they come, so that a long film needs no more memory than a short one."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

import numpy as np
from PIL import GifImagePlugin, Image

from ...ecs.atomic_write import replacing
from ...ecs.fields import Array
from ...ecs.schema.nodes import error_at

FRAMES_A_SECOND = 20
_LAST_FRAME_SECONDS = 1.5
_CLEAR = 0
"""The place in a GIF's palette that lets the frame before show through."""
_PIXELS_A_COLOUR, _FEWEST_COLOURS, _MOST_COLOURS = 100, 63, 255
"""A small change gets a small palette, which would otherwise outweigh it."""
Encoder = Callable[[Image.Image], None]


@contextmanager
def gif(path: Path) -> Iterator[Encoder]:
    with replacing(path) as temporary, temporary.open("wb") as file:
        writer = _GifWriter(file)
        yield writer.add
        writer.finish()


class _GifWriter:
    """Each frame holds only the pixels that changed, in a palette of its own."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self._shown: Array | None = None
        self._waiting: tuple[Image.Image, tuple[int, int]] | None = None
        self._frames = 0
        """For how long the waiting frame has stayed the same."""

    def add(self, image: Image.Image) -> None:
        pixels = np.asarray(image.convert("RGBX")).view(np.uint32)[..., 0]
        if self._shown is None:
            self._file.writelines(GifImagePlugin.getheader(Image.new("P", image.size), info={"loop": 0})[0])
        changed = np.ones(pixels.shape, bool) if self._shown is None else pixels != self._shown
        if changed.any():
            self._write()
            self._shown, self._waiting = pixels, _patch(pixels, changed)
        self._frames += 1

    def _write(self, more_seconds: float = 0) -> None:
        if self._waiting:
            duration = round(1000 * (self._frames / FRAMES_A_SECOND + more_seconds))
            options = {"duration": duration, "transparency": _CLEAR, "disposal": 1, "include_color_table": True}
            patch, corner = self._waiting
            self._file.writelines(GifImagePlugin.getdata(patch, corner, **options))
        self._frames = 0

    def finish(self) -> None:
        self._write(_LAST_FRAME_SECONDS)
        self._file.write(b";")


def _patch(pixels: Array, changed: Array) -> tuple[Image.Image, tuple[int, int]]:
    rows, columns = np.flatnonzero(changed.any(axis=1)), np.flatnonzero(changed.any(axis=0))
    part = np.s_[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1]
    fresh = pixels[part][changed[part]]
    palette, indices = _quantised(fresh, min(max(len(fresh) // _PIXELS_A_COLOUR, _FEWEST_COLOURS), _MOST_COLOURS))
    places = np.full(changed[part].shape, _CLEAR, np.uint8)
    places[changed[part]] = _CLEAR + 1 + indices
    patch = Image.fromarray(places)
    patch.putpalette(bytes(3) + palette.tobytes())
    return patch, (int(columns[0]), int(rows[0]))


def _quantised(pixels: Array, most: int) -> tuple[Array, Array]:
    """A palette, and each pixel's place in it. The commonest colours stay exact, so that flat areas show no trails."""
    colours, which, counts = np.unique(pixels, return_inverse=True, return_counts=True)
    order = np.argsort(-counts, kind="stable")
    rgb = colours.view(np.uint8).reshape(-1, 4)[order, :3]
    exact = len(rgb) if len(rgb) <= most else most // 3
    palette, places = rgb[:exact], np.arange(len(rgb))
    if exact < len(rgb):
        rest = Image.fromarray(rgb[None, exact:]).quantize(
            most - exact, Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE
        )
        places[exact:] = exact + np.asarray(rest)[0].astype(int)
        others = np.array(rest.getpalette(), np.uint8).reshape(-1, 3)
        palette = np.concatenate([palette, others[: most - exact]])
    return palette, places[np.argsort(order)][which]


@contextmanager
def mp4(path: Path, size: tuple[int, int]) -> Iterator[Encoder]:
    try:
        import av
    except ImportError:
        raise error_at(str(path), "MP4 needs an extra: pip install 'entworld[video]'") from None
    with replacing(path) as temporary, av.open(str(temporary), "w", "mp4") as container:
        stream = container.add_stream("libx264", FRAMES_A_SECOND, options={"crf": "18"})
        codec = stream.codec_context
        codec.width, codec.height, codec.pix_fmt = size[0] // 2 * 2, size[1] // 2 * 2, "yuv420p"

        def add(image: Image.Image) -> None:
            pixels = np.asarray(image.crop((0, 0, codec.width, codec.height)))
            container.mux(stream.encode(av.VideoFrame.from_ndarray(pixels, "rgb24")))

        yield add
        container.mux(stream.encode())


def save_png(image: Image.Image, path: Path) -> None:
    with replacing(path) as temporary:
        image.save(temporary, "PNG")
