"""A scenario's layers, as tints of the map."""

from dataclasses import dataclass

import numpy as np

from ...components.layers import Layers
from ...ecs import World
from ...ecs.fields import Array
from . import theme
from .canvas import Box, Canvas
from .describing import number_words, spoken
from .overlays import OVERLAYS
from .stage import Stage
from .strokes import draw_wash

LAYER_COLOURS = tuple(map(theme.colour, ("#8b3fe0", "#1a9e55", "#f08a12", "#0f8f9e", "#e02f55")))
_BELOW_ZERO = theme.colour("#2f6fe8")
_MOST_OPACITY, _SWATCHES = 0.75, 8


def layer_overlays(world: World) -> dict[str, str]:
    """By the name of its overlay, each layer."""
    layers = world.try_resource(Layers)
    return {f"{name}_layer" if name in OVERLAYS else name: name for name in layers.values} if layers else {}


def _opacity(share: Array) -> Array:
    """By the root, so that the thin edge of what spreads can be seen."""
    return np.asarray(_MOST_OPACITY * np.sqrt(np.minimum(share, 1)))


@dataclass(frozen=True, slots=True)
class _Tint:
    layer: str
    colour: theme.Colour

    def __call__(self, stage: Stage) -> Array:
        values = np.nan_to_num(stage.world.resource(Layers).values[self.layer])
        peak = stage.journal.history.peak(self.layer, stage.world.tick) or 1.0
        colours = np.where(values[:, None] < 0, _BELOW_ZERO, self.colour).astype(np.float32)
        colours[:, 3] = _opacity(np.minimum(abs(values), peak) / peak)
        return colours


def _tints(stage: Stage, on: list[str]) -> list[_Tint]:
    layers = enumerate(layer_overlays(stage.world).items())
    return [_Tint(layer, LAYER_COLOURS[number % len(LAYER_COLOURS)]) for number, (name, layer) in layers if name in on]


def draw_layers(canvas: Canvas, stage: Stage, on: list[str]) -> None:
    for tint in _tints(stage, on):
        draw_wash(canvas, stage, tint)


def draw_layer_scales(canvas: Canvas, stage: Stage, on: list[str]) -> None:
    viewport = stage.camera.viewport
    for number, tint in enumerate(_tints(stage, on)):
        peak = number_words(stage.journal.history.peak(tint.layer, stage.world.tick))
        name = canvas.fitted(spoken(tint.layer), 120, 11) + "  0"
        x, y = viewport.x + 14, viewport.bottom - 16 - 22 * number
        width = canvas.measure(name, 11) + 6 * _SWATCHES + canvas.measure(peak, 11) + 20
        canvas.box(Box(x - 6, y - 9, width, 18), theme.faded(theme.BACKDROP, 0.86), 5)
        x += canvas.text(x, y, name, theme.TEXT, 11) + 5
        for step, opacity in enumerate(_opacity(np.linspace(0, 1, _SWATCHES)).tolist()):
            canvas.box(Box(x + 6 * step, y - 5, 6, 10), theme.mixed(theme.WHITE, tint.colour, opacity))
        canvas.text(x + 6 * _SWATCHES + 5, y, peak, theme.TEXT, 11)
