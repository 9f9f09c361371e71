"""Draws a map with its own tiles. What is in view is baked into a few textures, which last until the zoom changes."""

import itertools
import math

import numpy as np

from ...content.maps.artwork import ACROSS_X, DOWN_X, PIECE, RED, ArtLayer, Artwork, X
from ...ecs import World
from ...ecs.fields import Array
from . import scene
from .atlas import Atlas
from .camera import Camera
from .canvas import LARGEST_SPRITE, Box, Canvas
from .plan import FloorPlan
from .raster import paint
from .scene import Batch, Texture
from .sprites import paint_piece

_CHUNK = 512
"""Pixels on a side."""
_SPARE_CHUNKS = 48
_SIDES = 2**16


def with_art(part: Box, layers: list[ArtLayer], width: int, height: int) -> Box:
    """A part of a floor, grown to take in all of its art that lies on the map."""
    extents = np.array([(part.x, part.y, part.right, part.bottom), *(each.extent for each in layers)]).round(6)
    left, top = np.floor(extents[:, :2].min(axis=0)).clip(0).astype(int).tolist()
    right, bottom = np.minimum(np.ceil(extents[:, 2:].max(axis=0)), (width, height)).astype(int).tolist()
    return Box(left, top, right - left, bottom - top)


class MapArt:
    """A cache of a world that has an `Artwork`, so that one picture after another needs no new baking."""

    def __init__(self, world: World) -> None:
        self._artwork = artwork = world.resource(Artwork)
        self._sizes = np.array([piece[3:] for piece in artwork.pieces])
        self.has_gaps = artwork.has_gaps or any(each.image and not each.image.picture for each in artwork.pieces)
        self._set_scale(0)

    def restored(self) -> None:
        """Art is the same at every tick."""

    def _set_scale(self, scale: float) -> None:
        self._scale, self._atlas = scale, Atlas()
        self._atlas.texture.smooth = False
        self._large: dict[int, Texture] = {}
        self._chunks: dict[bool, dict[tuple[int, Box, int, int], Texture | None]] = {False: {}, True: {}}

    def draw(self, canvas: Canvas, camera: Camera, plan: FloorPlan, *, over: bool) -> None:
        """The layers under the entities, or those over them."""
        if self._scale != camera.zoom * canvas.ratio:
            self._set_scale(camera.zoom * canvas.ratio)
        chunks, view, in_view = self._chunks[over], camera.viewport, 0
        for floor, box in plan.placed.items():
            layers = (self._artwork.over if over else self._artwork.under)[floor]
            left, top, width, height = (round(each * canvas.ratio) for each in camera.box_on_screen(box))
            xs = _chunk_starts(view.x * canvas.ratio - left, view.right * canvas.ratio - left, width)
            ys = _chunk_starts(view.y * canvas.ratio - top, view.bottom * canvas.ratio - top, height)
            for x, y in itertools.product(xs, ys) if layers else ():
                key, size = (floor, plan.parts[floor], x, y), (min(_CHUNK, width - x), min(_CHUNK, height - y))
                texture = chunks.pop(key) if key in chunks else self._baked(layers, *key[1:], *size)
                chunks[key], in_view = texture, in_view + 1  # the oldest stay first
                if texture:
                    canvas.image(texture, Box(*(each / canvas.ratio for each in (left + x, top + y, *size))))
        for key in list(chunks)[: -in_view - _SPARE_CHUNKS]:
            del chunks[key]

    def _baked(self, layers: list[ArtLayer], part: Box, x: int, y: int, width: int, height: int) -> Texture | None:
        scale = self._scale
        left, top = part.x + x / scale, part.y + y / scale
        box, step = (left, top, left + width / scale, top + height / scale), max(int(1 / scale), 1)
        pixels = np.zeros((height, width, 4), np.uint8)
        for layer in layers:
            if len(stamps := layer.within(*box, step)):
                paint(pixels, self._batches(stamps, (part.x, part.y), (x, y)))
        return Texture(pixels) if pixels.any() else None

    def _batches(self, stamps: Array, origin: tuple[float, float], shift: tuple[int, int]) -> list[Batch]:
        corner, across, down = stamps[:, X:ACROSS_X] - origin, stamps[:, ACROSS_X:DOWN_X], stamps[:, DOWN_X:RED]
        # Corners go to whole pixels, so that neighbours leave no gap.
        first, second, third = (np.floor((corner + edge) * self._scale + 0.500001) for edge in (0, across, down))
        quads = np.empty((len(stamps), scene.QUAD_COLUMNS), np.float32)
        quads[:, scene.X : scene.U0] = np.hstack([first - shift, second - first, third - first])
        quads[:, scene.RED :] = stamps[:, RED:]
        pieces = stamps[:, PIECE].astype(np.int64)
        shown = np.column_stack([np.hypot(*across.T), np.hypot(*down.T)]) * self._scale
        width, height = np.minimum(shown.round().clip(1), self._sizes[pieces]).astype(np.int64).T
        kinds, which = np.unique((pieces * _SIDES + width) * _SIDES + height, return_inverse=True)
        textures, texels = zip(*map(self._texels, kinds.tolist()))
        quads[:, scene.U0 : scene.RED] = np.array(texels)[which]
        owners = np.array(list(map(id, textures)))[which]
        cuts = [0, *(np.flatnonzero(np.diff(owners)) + 1).tolist(), len(quads)]
        return [Batch(textures[which[start]], quads[start:end]) for start, end in itertools.pairwise(cuts)]

    def _texels(self, kind: int) -> tuple[Texture, tuple[int, int, int, int]]:
        """Of a piece, reduced to a size."""
        piece, width, height = self._artwork.pieces[kind // _SIDES**2], kind // _SIDES % _SIDES, kind % _SIDES
        if max(width, height) <= LARGEST_SPRITE:
            return self._atlas.texture, self._atlas.sprite(paint_piece, piece, width, height)
        if kind not in self._large:
            self._large[kind] = Texture(np.array(paint_piece(piece, width, height).convert("RGBa")))
        return self._large[kind], (0, 0, width, height)


def _chunk_starts(low: float, high: float, size: int) -> range:
    return range(max(math.floor(low / _CHUNK), 0) * _CHUNK, min(math.ceil(high), size), _CHUNK)
