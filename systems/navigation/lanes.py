"""Lanes: rows run east and west in turn, and columns south and north. A step against one costs a tick more."""

import numpy as np

from ...ecs.fields import Array

EAST, SOUTH, WEST, NORTH = 1, 2, 4, 8


def against_lanes(tiles: Array, stride: int) -> Array:
    """For each tile, a bit for each way in which a step onto it goes against its lanes."""
    rows, columns = np.divmod(tiles, stride)
    return (np.where(rows % 2, EAST, WEST) | np.where(columns % 2, NORTH, SOUTH)).astype(np.int32)
