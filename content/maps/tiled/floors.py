"""Which layers of a Tiled map make a floor, and how far an infinite map reaches."""

from dataclasses import replace

import numpy as np

from ....ecs.schema.nodes import Node, Place, error_at
from ..levels.model import Layer
from ..levels.notes import Notes


def floors_of(layers: list[Layer], choice: Node | None, notes: Notes) -> tuple[dict[str, list[Layer]], list[Layer]]:
    """The layers of each floor, and those that belong to none. A group with tiles is a floor."""
    if choice is not None and choice.text() not in ("floors", "layers"):
        raise choice.expected("floors or layers")
    tiled_layers = [layer for layer in layers if any(leaf.blocks for leaf in layer.leaves())]
    groups = [layer for layer in tiled_layers if layer.members is not None]
    is_mixed, is_named = len(groups) < len(tiled_layers), len({each.name for each in groups}) == len(groups)
    are_floors = choice.text() == "floors" if choice else is_named and not is_mixed
    if not choice and len(tiled_layers) > 1 and groups:
        read = "floors" if are_floors else "layers of one floor"
        notes.add(
            groups[0].place, f"groups are read as {read}; settle it in `map`, by `groups: floors` or `groups: layers`"
        )
    if not (groups and are_floors):
        return {"ground": [leaf for layer in layers for leaf in _inheriting(layer)]}, []
    loose = [leaf for layer in layers if all(layer is not each for each in groups) for leaf in _inheriting(layer)]
    floors = {}
    if is_mixed:
        floors["ground"], loose = loose, []
    for group in groups:
        if group.name in floors:
            raise error_at(group.place, f"there is already a floor '{group.name}'; rename this group")
        floors[group.name] = [leaf for member in group.members or () for leaf in _inheriting(member)]
    return floors, loose


def _inheriting(layer: Layer) -> list[Layer]:
    """The layers in a group take on its class and properties."""
    if layer.members is None:
        return [layer]
    return [replace(leaf, label=leaf.label.over(layer.label)) for each in layer.members for leaf in _inheriting(each)]


def extent(layers: list[Layer], place: Place, warnings: Notes) -> tuple[int, int, int, int]:
    """Tiled's coordinates of our [0, 0], and the width and height."""
    xs, ys = [], []
    for x, y, cells in (block for layer in layers for leaf in layer.leaves() for block in leaf.blocks):
        if cells.any():
            xs += (x + np.flatnonzero(cells.any(axis=0))[[0, -1]]).tolist()
            ys += (y + np.flatnonzero(cells.any(axis=1))[[0, -1]]).tolist()
    if not xs:
        raise error_at(place, "the map has no tiles")
    left, top = min(0, *xs), min(0, *ys)
    if left or top:
        warnings.add(place, f"positions start at 0, so Tiled's cell {left}, {top} is [0, 0] here")
    return left, top, max(xs) - left + 1, max(ys) - top + 1
