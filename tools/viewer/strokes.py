"""Ways of drawing on a stage that leave out whatever is on a floor that is not shown."""

from collections.abc import Callable

import numpy as np

from ...ecs.fields import Array
from . import theme
from .canvas import Canvas
from .scene import Texture
from .stage import Stage


def on_screen(stage: Stage, tiles: Array | list[int]) -> Array:
    assert stage.plan is not None
    return stage.camera.to_screen(stage.plan.centres[tiles])


def shown(points: Array) -> Array:
    """Without the rows that have a NaN."""
    return points[~np.isnan(points).any(axis=1)]


def draw_links(canvas: Canvas, starts: Array, ends: Array, width: float, colour: theme.Colour) -> None:
    pairs = shown(np.column_stack([starts, ends]))
    canvas.lines(pairs[:, :2], pairs[:, 2:], width, colour)


def draw_wash(canvas: Canvas, stage: Stage, make: Callable[[Stage], Array | None]) -> None:
    """Tint the map. `make` gives a row of RGBA for each tile, and is asked once a tick."""
    if stage.plan and (colours := stage.memo(make)) is not None:
        pixels = colours.take(stage.plan.tiles, axis=0)
        pixels[..., :3] *= pixels[..., 3:]
        canvas.image(Texture((255 * pixels).astype(np.uint8)), stage.camera.box_on_screen(stage.plan.bounds))
