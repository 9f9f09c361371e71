"""Which part of the plane is in view. The plane is measured in tiles, or on a battlefield in metres."""

import math
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from ...ecs.fields import Array
from .canvas import Box

DETAILED = 8
"""From this many points a tile, the map is drawn in detail, and a tile is a whole number of points."""
_CLOSEST, _CLOSEST_FIT = 128, 72


@dataclass
class Camera:
    viewport: Box = field(default_factory=lambda: Box(0, 0, 1, 1))
    x: float = 0.0
    y: float = 0.0
    """The point of the plane in the middle of the viewport."""
    wanted_zoom: float = 16.0
    fitting: bool = True
    """It shows everything, also after a resize, until it is moved by hand."""
    _farthest: float = 0.01

    @property
    def zoom(self) -> float:
        """Points for each unit of the plane."""
        return math.floor(self.wanted_zoom) if self.wanted_zoom >= DETAILED else self.wanted_zoom

    def zoom_to_fit(self, width: float, height: float) -> float:
        return max(min((self.viewport.width - 24) / width, (self.viewport.height - 44) / height, _CLOSEST_FIT), 1e-6)

    def fit(self, bounds: Box) -> None:
        """Show all of this, with room for a title above."""
        self.wanted_zoom = self.zoom_to_fit(bounds.width, bounds.height)
        self._farthest = self.wanted_zoom / 4
        self.x, self.y = bounds.middle[0], bounds.middle[1] - 8 / self.zoom

    def _origin(self) -> Array:
        return np.round(np.array(self.viewport.middle) - np.array((self.x, self.y)) * self.zoom)  # type: ignore[no-any-return]

    def to_screen(self, points: ArrayLike) -> Array:
        return np.asarray(points) * self.zoom + self._origin()  # type: ignore[no-any-return]

    def to_plane(self, x: float, y: float) -> tuple[float, float]:
        left, top = self._origin().tolist()
        return (x - left) / self.zoom, (y - top) / self.zoom

    def box_on_screen(self, box: Box) -> Box:
        x, y = self.to_screen((box.x, box.y)).tolist()
        return Box(x, y, box.width * self.zoom, box.height * self.zoom)

    def sees(self, points: Array, margin: float) -> Array:
        """Which of these points of the screen are in view, or nearly."""
        box, x, y = self.viewport.grown(margin), points[:, 0], points[:, 1]
        return (x >= box.x) & (x <= box.right) & (y >= box.y) & (y <= box.bottom)

    def pan(self, right: float, down: float) -> None:
        """Move the view by so many points."""
        self.x, self.y, self.fitting = self.x + right / self.zoom, self.y + down / self.zoom, False

    def zoom_by(self, factor: float, about: tuple[float, float] | None = None) -> None:
        """What is at the point `about` stays there."""
        x, y = about or self.viewport.middle
        before = self.to_plane(x, y)
        self.wanted_zoom = min(max(self.wanted_zoom * factor, self._farthest), _CLOSEST)
        after = self.to_plane(x, y)
        self.x, self.y, self.fitting = self.x + before[0] - after[0], self.y + before[1] - after[1], False
