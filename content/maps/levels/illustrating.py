"""Gathers a level's art, floor by floor, as its layers are converted."""

import numpy as np

from ....ecs.fields import Array
from ..artwork import OPACITY, RED, SOLID, STAMP_COLUMNS, ArtLayer, Artwork, Stamp, X, Y
from .model import Layer, Level
from .reading import Reading

_BLANK = (0.0,) * STAMP_COLUMNS


class Illustrator:
    def __init__(self, level: Level, reading: Reading) -> None:
        self._level, self._reading = level, reading
        self._art: dict[tuple[int, int], list[ArtLayer]] = {}
        """By the floor and the `id` of the layer."""
        self._peopled: set[tuple[int, int]] = set()

    def add_grid(self, layer: Layer, corner: tuple[int, int, int], which: Array, stamps: list[Stamp | None]) -> None:
        cells = which.astype(np.min_scalar_type(len(stamps)))
        self._add(layer, corner[2], [each or _BLANK for each in stamps], complex(*corner[:2]) + layer.nudge, cells)

    def add_stamps(self, layer: Layer, floor: int, stamps: list[Stamp]) -> None:
        self._add(layer, floor, stamps, -complex(*self._level.box[:2]), None)

    def _add(self, layer: Layer, floor: int, stamps: list[Stamp], shift: complex, cells: Array | None) -> None:
        rows = _placed(stamps, layer, shift)
        if rows[:, OPACITY].any():
            self._art.setdefault((floor, id(layer)), []).append(ArtLayer(rows, cells, self._level.order))

    def figure(self, layer: Layer, floor: int, stamp: Stamp | None, shift: complex) -> Stamp | None:
        """Call for each entity. Returns the stamp as its layer would show it."""
        self._peopled.add((floor, id(layer)))
        row = _placed([stamp], layer, shift)[0].tolist() if stamp else _BLANK
        return tuple(round(each, 6) for each in row) if row[OPACITY] else None

    def artwork(self) -> Artwork | None:
        """What lies above the highest layer of entities is drawn over them all."""
        level, under, over = self._level, [], []
        if not self._art and len(self._reading.pieces) == 1:
            return None
        backdrop = np.array([(SOLID, 0, 0, level.box[2], 0, 0, level.box[3], *(level.backdrop or (0, 0, 0, 0)))], float)
        for floor, layers in enumerate(level.floors.values()):
            keys = [(floor, id(layer)) for layer in (*layers, *level.loose)]
            last = max((index for index, key in enumerate(keys) if key in self._peopled), default=len(keys))
            under.append([ArtLayer(backdrop)] if backdrop[0, OPACITY] else [])
            under[-1] += [each for key in keys[: last + 1] for each in self._art.get(key, ())]
            over.append([each for key in keys[last + 1 :] for each in self._art.get(key, ())])
        return Artwork(list(self._reading.pieces), under, over, self._reading.has_gaps or not self._art)


def _placed(stamps: list[Stamp], layer: Layer, shift: complex) -> Array:
    rows = np.array(stamps, float).reshape(-1, STAMP_COLUMNS)
    rows[:, X] += shift.real
    rows[:, Y] += shift.imag
    rows[:, RED:] *= layer.tint
    return rows
