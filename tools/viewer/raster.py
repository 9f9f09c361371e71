"""Draws a scene into a Pillow image, with no display and no GL."""

import math

import numpy as np
from PIL import Image

from ...ecs import kernel
from ...ecs.fields import Array
from ...ecs.jit.kernels import inlined
from .scene import ACROSS_X, ACROSS_Y, DOWN_X, DOWN_Y, OPACITY, RED, U0, U1, V0, V1, Batch, Scene, X, Y

_ALPHA = 3


def render(scene: Scene) -> Image.Image:
    backdrop = tuple(round(255 * part) for part in scene.backdrop[:3])
    pixels = np.array(Image.new("RGB", (scene.width, scene.height), backdrop))
    paint(pixels, scene.batches)
    return Image.fromarray(pixels)


def paint(pixels: Array, batches: list[Batch]) -> None:
    """Over RGB, or over RGBA whose colours are multiplied by the opacity."""
    for batch in batches:
        _draw(pixels, batch.texture.pixels, batch.quads, batch.texture.smooth)


@kernel(allocates=False)
def _draw(pixels: Array, texture: Array, quads: Array, smooth: bool) -> None:
    for quad in quads:
        area = quad[ACROSS_X] * quad[DOWN_Y] - quad[ACROSS_Y] * quad[DOWN_X]
        if not abs(area) > 0:
            continue
        left, right = _span(quad[X], quad[ACROSS_X], quad[DOWN_X], pixels.shape[1])
        top, bottom = _span(quad[Y], quad[ACROSS_Y], quad[DOWN_Y], pixels.shape[0])
        blend = smooth and not _lies_on_texels(quad)
        if not blend and _is_square_to_pixels(quad):
            _copy(pixels, texture, quad, left, right, top, bottom)
            continue
        for y in range(top, bottom):
            for x in range(left, right):
                from_x, from_y = x + 0.5 - quad[X], y + 0.5 - quad[Y]
                across = (from_x * quad[DOWN_Y] - from_y * quad[DOWN_X]) / area
                down = (from_y * quad[ACROSS_X] - from_x * quad[ACROSS_Y]) / area
                if not (0 <= across < 1 and 0 <= down < 1):
                    continue
                u, v = quad[U0] + across * (quad[U1] - quad[U0]), quad[V0] + down * (quad[V1] - quad[V0])
                _lay(pixels, x, y, texture, u, v, quad, blend)


@inlined
def _lay(pixels: Array, x: int, y: int, texture: Array, u: float, v: float, quad: Array, blend: bool) -> None:
    cover = _sample(texture, u, v, _ALPHA, blend) * quad[OPACITY] / 255
    for channel in range(_ALPHA if cover > 0 else 0):
        added = _sample(texture, u, v, channel, blend) * quad[RED + channel] * quad[OPACITY]
        pixels[y, x, channel] = min(added + pixels[y, x, channel] * (1 - cover) + 0.5, 255)
    if pixels.shape[2] > _ALPHA:
        pixels[y, x, _ALPHA] = min(255 * cover + pixels[y, x, _ALPHA] * (1 - cover) + 0.5, 255)


@inlined
def _is_square_to_pixels(quad: Array) -> bool:
    """Whether it fills its box of whole pixels, however it is flipped."""
    is_square = (quad[ACROSS_Y] == 0 and quad[DOWN_X] == 0) or (quad[ACROSS_X] == 0 and quad[DOWN_Y] == 0)
    for column in range(X, U0):
        is_square = is_square and quad[column] == math.floor(quad[column])
    return bool(is_square)


@inlined
def _copy(pixels: Array, texture: Array, quad: Array, left: int, right: int, top: int, bottom: int) -> None:
    """The short way for such a quad, on which most texels are either opaque or not there."""
    is_plain = quad[RED] == quad[RED + 1] == quad[RED + 2] == quad[OPACITY] == 1
    wide, tall = np.float64(quad[U1] - quad[U0]), np.float64(quad[V1] - quad[V0])
    u_by_x, u_by_y = (wide / quad[ACROSS_X], 0.0) if quad[ACROSS_X] else (0.0, wide / quad[ACROSS_Y])
    v_by_x, v_by_y = (0.0, tall / quad[DOWN_Y]) if quad[ACROSS_X] else (tall / quad[DOWN_X], 0.0)
    last_row, last_column = texture.shape[0] - 1, texture.shape[1] - 1
    for y in range(top, bottom):
        first_u, first_v = quad[U0] + (y + 0.5 - quad[Y]) * u_by_y, quad[V0] + (y + 0.5 - quad[Y]) * v_by_y
        for x in range(left, right):
            u, v = first_u + (x + 0.5 - quad[X]) * u_by_x, first_v + (x + 0.5 - quad[X]) * v_by_x
            row, column = np.uintp(min(int(v), last_row)), np.uintp(min(int(u), last_column))
            if is_plain and texture[row, column, _ALPHA] == 255:
                for channel in range(_ALPHA):
                    pixels[y, x, channel] = texture[row, column, channel]
                if pixels.shape[2] > _ALPHA:
                    pixels[y, x, _ALPHA] = 255
            elif texture[row, column, _ALPHA]:
                _lay(pixels, x, y, texture, u, v, quad, False)


@inlined
def _lies_on_texels(quad: Array) -> bool:
    """Whether each pixel falls on one texel, as for text and boxes, so that there is nothing to blend."""
    upright = quad[ACROSS_Y] == 0 and quad[DOWN_X] == 0 and quad[X] % 1 == 0 and quad[Y] % 1 == 0
    across, down = quad[U1] - quad[U0], quad[V1] - quad[V0]
    return bool(upright and (across == 0 or across == quad[ACROSS_X]) and (down == 0 or down == quad[DOWN_Y]))


@inlined
def _span(corner: float, across: float, down: float, size: int) -> tuple[int, int]:
    """The pixels that a quad may touch along one axis."""
    low, high = corner + min(across, 0) + min(down, 0), corner + max(across, 0) + max(down, 0)
    return math.floor(min(max(low, 0), size)), math.ceil(min(max(high, 0), size))


@inlined
def _sample(texture: Array, u: float, v: float, channel: int, smooth: bool) -> float:
    last_row, last_column = texture.shape[0] - 1, texture.shape[1] - 1
    if not smooth:
        return float(texture[min(int(v), last_row), min(int(u), last_column), channel])
    u, v = min(max(u - 0.5, 0), last_column), min(max(v - 0.5, 0), last_row)
    left, top = int(u), int(v)
    right, bottom, across, down = min(left + 1, last_column), min(top + 1, last_row), u - left, v - top
    upper = texture[top, left, channel] * (1 - across) + texture[top, right, channel] * across
    lower = texture[bottom, left, channel] * (1 - across) + texture[bottom, right, channel] * across
    return float(upper * (1 - down) + lower * down)
