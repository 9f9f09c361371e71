"""Maps given as NumPy arrays. They become drawings at once, so that documents stay plain data."""

from dataclasses import replace

import numpy as np

from ...components.tilemap import MAX_COST, Terrain
from ...ecs.fields import Array
from ...ecs.schema.nodes import Node
from .drawings import Canvas, size_checked

_KEYS = ("walls", "terrain", "costs")


def with_arrays_drawn(root: Node) -> Node:
    """Replace `walls`, `terrain` and `costs` in a scenario's map, and any floor that is an array of characters."""
    node = root.mapping().get("map")
    if node is None or not node.is_mapping:
        return root
    entries = dict(node.value)
    if "floors" in entries and entries["floors"].is_mapping:
        floors = {name: _rows_of(drawing) for name, drawing in entries["floors"].value.items()}
        entries["floors"] = replace(entries["floors"], value=floors)
    if arrays := {key: entries.pop(key) for key in _KEYS if key in entries}:
        if {"floors", "file", "plan"} & entries.keys() or {"walls", "terrain"} <= arrays.keys():
            raise node.error("a map has one of `floors`, `file`, `plan`, `walls` and `terrain`")
        entries = _drawn(arrays, node).merged_with(Node(entries, node.place)).value
    return replace(root, value=root.value | {"map": replace(node, value=entries)})


def _rows_of(drawing: Node) -> Node:
    array = drawing.value
    if not isinstance(array, np.ndarray):
        return drawing
    if array.ndim != 2 or array.dtype.kind != "U" or (np.char.str_len(array) != 1).any():
        raise drawing.error("a floor is an array of characters; give numbers as the map's `walls` or `terrain`")
    return Node.of(["".join(row) for row in array.tolist()], drawing.place)


def _numbers(node: Node, highest: int) -> Array:
    """As `[floor, y, x]`."""
    try:
        array = np.asarray(node.value if isinstance(node.value, np.ndarray) else node.plain())
    except ValueError:
        raise node.error("the rows differ in length") from None
    if array.ndim not in (2, 3) or not array.size or array.dtype.kind not in "biuf":
        raise node.error("expected an array of numbers, as [y, x] or [floor, y, x]")
    array = array.reshape(-1, *array.shape[-2:])
    size_checked(node, *array.shape)
    valid = np.isin(array, np.arange(highest + 1))
    if not valid.all():
        floor, y, x = np.argwhere(~valid)[0]
        raise node.error(
            f"expected a whole number from 0 to {highest} at [{x}, {y}, {floor}], found {array[floor, y, x]}"
        )
    return array


def _drawn(arrays: dict[str, Node], node: Node) -> Node:
    costs = _numbers(arrays["costs"], MAX_COST) if "costs" in arrays else np.ones((1, 1, 1), np.uint8)
    terrain: Array = np.full(costs.shape, Terrain.FLOOR)
    if "walls" in arrays:
        terrain = np.where(_numbers(arrays["walls"], 1), Terrain.WALL, Terrain.FLOOR)
    elif "terrain" in arrays:
        terrain = _numbers(arrays["terrain"], max(Terrain))
    if "costs" in arrays and terrain.shape != costs.shape:
        raise arrays["costs"].error(f"expected the shape of the map, {terrain.shape}, found {costs.shape}")
    terrain = np.where(costs == 0, Terrain.WALL, terrain).astype(np.int32)
    floors, height, width = terrain.shape
    canvas = Canvas(["ground", *map(str, range(1, floors))], height, width, node)
    kinds = terrain * (MAX_COST + 1) + np.where(terrain == Terrain.WALL, 1, costs).astype(np.int32)
    for kind in np.unique(kinds).tolist():
        tile, cost = divmod(kind, MAX_COST + 1)
        canvas.codes[kinds == kind] = canvas.code_of({"tile": Terrain(tile).name.lower(), "cost": cost}, node.place)
    return canvas.as_map(node.place)
