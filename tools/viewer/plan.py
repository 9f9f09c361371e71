"""Lays a map's floors out on the plane, one alone or all side by side."""

import math

import numpy as np
from numpy.typing import ArrayLike

from ...components.tilemap import NOWHERE, TileMap
from ...ecs.fields import Array
from ...systems.navigation.layout import ever_open
from .camera import Camera
from .canvas import Box

_TITLE_POINTS = 26


def used_parts(tilemap: TileMap) -> list[Box]:
    """For each floor, the box round its open tiles and their walls."""
    boxes = []
    for floor in tilemap.by_floor(ever_open(tilemap)):
        rows, columns = np.flatnonzero(floor.any(axis=1)).tolist(), np.flatnonzero(floor.any(axis=0)).tolist()
        left, top = (max(columns[0] - 1, 0), max(rows[0] - 1, 0)) if rows else (0, 0)
        right, bottom = (min(columns[-1] + 2, tilemap.width), min(rows[-1] + 2, tilemap.height)) if rows else (1, 1)
        boxes.append(Box(left, top, right - left, bottom - top))
    return boxes


def _arranged(parts: dict[int, Box], columns: int, gap: int) -> dict[int, Box]:
    """From the bottom left, so that higher floors are above lower ones."""
    placed, floors, y = {}, list(parts), 0.0
    for first in reversed(range(0, len(floors), columns)):
        row, x = floors[first : first + columns], 0.0
        for floor in row:
            placed[floor] = Box(x, y, parts[floor].width, parts[floor].height)
            x += parts[floor].width + 1
        y += max(parts[floor].height for floor in row) + gap
    return placed


def _size(placed: dict[int, Box]) -> tuple[int, int]:
    return int(max(box.right for box in placed.values())), int(max(box.bottom for box in placed.values()))


def best_arrangement(parts: dict[int, Box], camera: Camera) -> dict[int, Box]:
    """The rows of floors that can be shown largest, with room for a title above each."""
    choices = []
    for columns in range(len(parts), 0, -1):
        gap = math.ceil(_TITLE_POINTS / camera.zoom_to_fit(*_size(_arranged(parts, columns, 1))))
        choices.append(_arranged(parts, columns, min(gap, int(max(part.height for part in parts.values())))))
    return max(choices, key=lambda placed: camera.zoom_to_fit(*_size(placed)))


class FloorPlan:
    def __init__(self, tilemap: TileMap, parts: list[Box], placed: dict[int, Box]) -> None:
        self.parts, self.placed = parts, placed
        width, height = _size(placed)
        self.bounds = Box(0, 0, width, height)
        self.tiles = np.full((height, width), NOWHERE, np.int32)
        """`[y, x]`: the tile at each square of the plane."""
        self._offsets = np.full((len(parts), 2), np.nan)
        numbers = tilemap.by_floor(np.arange(len(tilemap.tiles), dtype=np.int32))
        for floor, box in placed.items():
            self.tiles[_slices(box)] = numbers[floor][_slices(parts[floor])]
            self._offsets[floor] = box.x - parts[floor].x + 0.5, box.y - parts[floor].y + 0.5
        self.centres = np.full((len(tilemap.tiles), 2), np.nan, np.float32)
        """Where the middle of each tile is on the plane. NaN for those that are not shown."""
        self.centres[self.tiles] = np.indices(self.tiles.shape)[::-1].transpose(1, 2, 0) + 0.5
        self.centres[NOWHERE] = np.nan

    def points(self, positions: ArrayLike) -> Array:
        """For rows of x, y, floor."""
        rows = np.reshape(positions, (-1, 3))
        return rows[:, :2] + self._offsets[rows[:, 2].astype(int)]  # type: ignore[no-any-return]

    def tile_at(self, x: float, y: float) -> int:
        return int(self.tiles[int(y), int(x)]) if self.bounds.contains(x, y) else NOWHERE


def _slices(box: Box) -> tuple[slice, slice]:
    return slice(int(box.y), int(box.bottom)), slice(int(box.x), int(box.right))
