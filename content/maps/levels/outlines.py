"""The outlines of objects, and the tiles that they cover. A point is a complex number, x + iy."""

import cmath
import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ....ecs.fields import Array

_ARC_POINTS = 16
"""For each quarter of a circle."""


class Frame(NamedTuple):
    """Where a picture's top left corner goes, and where its upper and its left edge lead from there."""

    corner: complex
    across: complex
    down: complex

    @classmethod
    def upright(cls, left: float, top: float, width: float, height: float) -> "Frame":
        return cls(complex(left, top), complex(width), complex(0, height))

    def at(self, share: complex) -> complex:
        return self.corner + share.real * self.across + share.imag * self.down

    def flipped(self, sideways: object, upside_down: object, diagonally: object = False) -> "Frame":
        """Within the same box. The picture is flipped diagonally first."""
        corner, across, down = self
        corner, across = (corner + across, -across) if sideways else (corner, across)
        corner, down = (corner + down, -down) if upside_down else (corner, down)
        return Frame(corner, down, across) if diagonally else Frame(corner, across, down)

    def fitting(self, width: float, height: float, anchor: complex) -> "Frame":
        """The largest part of this that has these proportions."""
        scale = min(abs(self.across) / width, abs(self.down) / height)
        return self.resized(width * scale, height * scale, anchor)

    def resized(self, width: float, height: float, anchor: complex) -> "Frame":
        """The point at the shares `anchor` stays where it is."""
        across, down = width * self.across / abs(self.across), height * self.down / abs(self.down)
        return Frame(self.at(anchor) - anchor.real * across - anchor.imag * down, across, down)

    def mapped(self, move: Callable[[complex], complex]) -> "Frame":
        corner = move(self.corner)
        return Frame(corner, move(self.corner + self.across) - corner, move(self.corner + self.down) - corner)

    def outline(self) -> "Outline":
        return Outline([self.at(share) for share in (0, 1, 1 + 1j, 1j)])


class Outline(NamedTuple):
    points: list[complex]
    is_closed: bool = True

    @classmethod
    def rounded(cls, width: float, height: float, *, is_ellipse: bool) -> "Outline":
        """An ellipse or a capsule, with the corner of its box at 0."""
        x, y = (width / 2, height / 2) if is_ellipse else (min(width, height) / 2,) * 2
        centres = complex(width - x, height - y), complex(x, height - y), complex(x, y), complex(width - x, y)
        turns = [(quarter, quarter + each / _ARC_POINTS) for quarter in range(4) for each in range(_ARC_POINTS + 1)]
        arcs = [(centres[quarter], cmath.rect(1, turn * math.pi / 2)) for quarter, turn in turns]
        return cls([centre + complex(x * way.real, y * way.imag) for centre, way in arcs])

    def mapped(self, move: Callable[[complex], complex]) -> "Outline":
        """Rounding keeps a point that belongs on a tile's edge or middle exactly there."""
        moved = map(move, self.points)
        return Outline([complex(round(each.real, 6), round(each.imag, 6)) for each in moved], self.is_closed)

    @property
    def box(self) -> tuple[float, float, float, float]:
        """Its left, top, right and bottom."""
        xs, ys = [each.real for each in self.points], [each.imag for each in self.points]
        return min(xs), min(ys), max(xs), max(ys)

    @property
    def is_box(self) -> bool:
        """Whether it is a point or an upright rectangle."""
        left, top, right, bottom = self.box
        corners = {complex(x, y) for x in (left, right) for y in (top, bottom)}
        return self.is_closed and set(self.points) == corners

    def covers(self, columns: range, rows: range) -> Array:
        """For these tiles as `[y, x]`, whether the middle is inside. Upper and left edges count as inside."""
        starts = np.array(self.points if self.is_closed else [], complex) - complex(columns.start, rows.start)
        ends = np.roll(starts, 1)
        first, stop = (
            np.ceil(each - 0.5).clip(0, len(rows)).astype(int) for each in np.sort([starts.imag, ends.imag], 0)
        )
        edge = np.repeat(np.arange(len(starts)), stop - first)
        row = np.arange(len(edge)) - (np.cumsum(stop - first) - stop)[edge]
        way = (ends - starts)[edge]
        x = starts.real[edge] + (row + 0.5 - starts.imag[edge]) * way.real / way.imag
        crossed = np.zeros((len(rows), len(columns) + 1), bool)
        np.logical_xor.at(crossed, (row, np.ceil(x.round(6) - 0.5).clip(0, len(columns)).astype(int)), True)
        return np.logical_xor.accumulate(crossed, axis=1)[:, :-1]


def middles(start: float, end: float) -> range:
    """The cells whose middles lie in a span."""
    return range(math.ceil(start - 0.5), math.ceil(end - 0.5))
