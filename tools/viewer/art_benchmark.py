"""What users' art adds to a frame: `python -m entworld.tools.viewer.art_benchmark [SPRITES [SIDE]]`."""

import itertools
import json
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from ...content import load
from .camera import Camera
from .raster import render
from .viewer import Viewer
from .watching import WINDOW_SIZE
from .window import Window

_PIXELS, _KINDS, _ZOOM, _WARM_UP, _PAN_POINTS = 32, 256, 16, 3, 8
_YARD = 56, 40
"""Tiles in the middle of the map. They are all in view at `_ZOOM`."""


def textured_scenario(folder: Path, sprites: int, side: int) -> dict[str, Any]:
    """Three layers of tiles with random flips, of which two are a quarter full, and a crowd with an animated sheet."""
    dice = np.random.default_rng(0)
    noise = dice.integers(256, size=(16 * _PIXELS, 16 * _PIXELS, 4), dtype=np.uint8)
    noise[..., 3] = 255
    noise[8 * _PIXELS :: 2, :, 3] = 0  # the lower half has holes
    Image.fromarray(noise).save(folder / "tiles.png")
    Image.fromarray(noise[-4 * _PIXELS :, : 4 * _PIXELS]).save(folder / "sheet.png")
    layers = []
    for first, share in ((1, 1), (_KINDS // 2 + 1, 0.25), (_KINDS // 2 + 1, 0.25)):
        cells = (first + dice.integers(_KINDS // 2, size=side**2)) | dice.integers(8, size=side**2) << 29
        data = (cells * (dice.random(side**2) < share)).tolist()
        layers.append({"type": "tilelayer", "width": side, "height": side, "data": data})
    size = {"tilewidth": _PIXELS, "tileheight": _PIXELS}
    level = {"orientation": "orthogonal", "width": side, "height": side, **size, "layers": layers}
    (folder / "map.tmj").write_text(json.dumps(level | {"tilesets": [{"firstgid": 1, "image": "tiles.png", **size}]}))
    low, high = ([min(max((side + sign * each) // 2, 0), side - 1) for each in _YARD] for sign in (-1, 1))
    look = {"image": folder / "sheet.png", "frame": [_PIXELS] * 2, "facings": ["south", "west", "east", "north"]}
    walker = {"is": "walker", "in": "yard", "Look": look | {"frames": {"walk": [1, 2, 3]}}}
    crowd = {"count": sprites, "do": [{"patrol": {"stops": [low, high]}}]}
    return {"map": {"file": folder / "map.tmj", "areas": {"yard": [low, high]}}, "entities": {"one": walker | crowd}}


def frame_times(sprites: int = 1000, side: int = 256, frames: int = 40) -> dict[str, tuple[float, float]]:
    """Mean milliseconds of CPU time for a plain frame and for one with art. They take turns, and ticks do not count."""
    with tempfile.TemporaryDirectory() as folder:
        world = load(textured_scenario(Path(folder), sprites, side))
    viewers, found = [Viewer(world, paused=True) for _ in range(2)], {}
    viewers[0].stage.plain = True
    with ExitStack() as stack:
        windows = [stack.enter_context(closing(Window(viewer, WINDOW_SIZE))) for viewer in viewers]
        outputs: dict[str, list[Callable[[], object]]] = {
            "window": [partial(_shown, window) for window in windows],
            "film": [partial(_filmed, viewer) for viewer in viewers],
        }
        for view, (output, draws) in itertools.product(_VIEWS, outputs.items()):
            times = np.zeros((_WARM_UP + frames, 2))
            for frame, row in enumerate(times):
                world.step()
                for index, draw in enumerate(draws):
                    _VIEWS[view](viewers[index].stage.camera, frame, side)
                    start = time.process_time()
                    draw()
                    row[index] = 1000 * (time.process_time() - start)
            found[f"{view}, {output}"] = tuple(times[_WARM_UP:].mean(axis=0).tolist())
    return found


def _aim(camera: Camera, zoom: float, x: float, y: float) -> None:
    camera.wanted_zoom, camera.x, camera.y, camera.fitting = zoom, x, y, False


_VIEWS: dict[str, Callable[[Camera, int, int], None]] = {
    "whole map": lambda *_: None,
    "close": lambda camera, _, side: _aim(camera, _ZOOM, side / 2, side / 2),
    "panning": lambda camera, frame, side: _aim(camera, _ZOOM, side / 2 + frame * _PAN_POINTS / _ZOOM, side / 2),
    "zooming, close": lambda camera, frame, side: _aim(camera, _ZOOM + frame % 2, side / 2, side / 2),
    "zooming, whole map": lambda camera, frame, side: _aim(camera, (600 + 60 * (frame % 2)) / side, side / 2, side / 2),
}


def _shown(window: Window) -> None:
    from pyglet import gl

    window.show()
    gl.glFinish()


def _filmed(viewer: Viewer) -> None:
    render(viewer.draw(*WINDOW_SIZE).scene())


if __name__ == "__main__":
    for name, (plain, textured) in frame_times(*map(int, sys.argv[1:])).items():
        print(f"{name}: plain {plain:.1f} ms, with art {textured:.1f} ms, {textured / plain:.2f} times")
