"""How a map looks in its editor: pieces of images, and where each is stamped. Measures are in tiles."""

import math
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from ...ecs.fields import Array
from ..io.images import ImageFile

# The columns of a stamp: the number of its piece, where the piece's top left corner goes, where its upper and its
# left edge lead from there, and a tint.
PIECE, X, Y, ACROSS_X, ACROSS_Y, DOWN_X, DOWN_Y, RED, GREEN, BLUE, OPACITY = range(11)
STAMP_COLUMNS = 11
Stamp = tuple[float, ...]
Tint = tuple[float, float, float, float]
UNTINTED: Tint = 1.0, 1.0, 1.0, 1.0
SOLID = 0
"""The piece that is plain white, and so shows a stamp's tint."""


class Piece(NamedTuple):
    image: ImageFile | None
    left: int
    top: int
    width: int
    height: int


def bounds_of(stamps: Array) -> Array:
    """The left, top, right and bottom of each."""
    corner, across, down = stamps[:, X:ACROSS_X], stamps[:, ACROSS_X:DOWN_X], stamps[:, DOWN_X:RED]
    low, high = (corner + pick(across, 0) + pick(down, 0) for pick in (np.minimum, np.maximum))
    return np.hstack([low, high])


@dataclass(slots=True)
class ArtLayer:
    stamps: Array
    cells: Array | None = None
    """Of a grid: the row of `stamps` that is repeated at each `[y, x]`. One with no opacity is no stamp."""
    order: tuple[int, int] = (1, 1)
    """Whether the cells are drawn rightwards (1) or leftwards (-1), and downwards or upwards."""
    _bounds: Array = field(init=False)
    extent: Array = field(init=False)
    """The left, top, right and bottom of it all."""

    def __post_init__(self) -> None:
        self._bounds = bounds_of(self.stamps)
        shown = self._bounds[self.stamps[:, OPACITY] > 0]
        self.extent = np.concatenate([shown[:, :2].min(axis=0), shown[:, 2:].max(axis=0)])
        if self.cells is not None:
            self._bounds = self.extent.copy()  # of any one cell's stamp
            self.extent[2:] += np.subtract(self.cells.shape[::-1], 1)

    def within(self, left: float, top: float, right: float, bottom: float, step: int = 1) -> Array:
        """The stamps that may touch a box, from back to front. With a `step`, one cell stands for so many a side."""
        bounds = self._bounds.T
        if self.cells is None:
            return self.stamps[(bounds[0] < right) & (bounds[1] < bottom) & (bounds[2] > left) & (bounds[3] > top)]  # type: ignore[no-any-return]
        height, width = self.cells.shape
        xs = np.arange(
            max(math.floor(left - bounds[2]) // step * step, 0), min(math.ceil(right - bounds[0]), width), step
        )
        ys = np.arange(
            max(math.floor(top - bounds[3]) // step * step, 0), min(math.ceil(bottom - bounds[1]), height), step
        )
        xs, ys = xs[:: self.order[0]], ys[:: self.order[1]]
        cells = self.cells[np.ix_(ys, xs)]
        rows, columns = np.nonzero(self.stamps[cells, OPACITY])
        stamps: Array = self.stamps[cells[rows, columns]]
        if step > 1:
            stamps[:, X:RED] = (*bounds[:2], step, 0, 0, step)
        stamps[:, X] += xs[columns]
        stamps[:, Y] += ys[rows]
        return stamps


@dataclass(slots=True)
class Artwork:
    """A constant of a world whose map came with art."""

    pieces: list[Piece]
    under: list[list[ArtLayer]]
    """For each floor, from back to front."""
    over: list[list[ArtLayer]]
    """Those that lie above the entities."""
    has_gaps: bool
    """Whether an image is missing."""
    figures: dict[str, Stamp] = field(default_factory=dict)
    """By the name of each entity that the editor showed as a picture: its stamp, from the corner of its tile."""
    tiles: Array = field(init=False)
    """The map's tiles as they were loaded, and so as the art shows them."""
