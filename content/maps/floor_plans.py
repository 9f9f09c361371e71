"""A floor plan as an image: dark is wall, and `classes` gives other colours their meanings."""

from pathlib import Path

import numpy as np

from ...components.look import check_colour
from ...components.tilemap import Terrain
from ...ecs.fields import Array, Options
from ...ecs.schema.nodes import Node
from ...ecs.schema.reading import Reader
from ..io.images import Images
from .drawings import Canvas

MAX_COLOURS = 64
"""Each takes a pass over the image."""
DARK = 128
TOLERANCE = 48
"""By how much each of red, green and blue may differ from a class's, since editors blend and compress."""
_LIGHTNESS = np.array([0.299, 0.587, 0.114])
_TERRAINS = [each.name.lower() for each in Terrain]


def read_floor_plan(path: Path, entries: dict[str, Node], reader: Reader, metres_per_tile: float) -> Node:
    """A tile is wall if anything dark touches the cross through its middle, so that no thin wall has a gap."""
    file, pixels = entries["file"], _pixels(path, entries["file"])
    scale = 1.0
    if given := entries.get("metres_per_pixel"):
        scale = metres_per_tile / reader.read(float, given, Options(min=1e-6))
    height, width = (max(round(side / scale), 1) for side in pixels.shape[:2])
    canvas = Canvas(["ground"], height, width, given or file)
    classes = entries["classes"].mapping() if "classes" in entries else {}
    if len(classes) > MAX_COLOURS:
        raise entries["classes"].key_error(f"a floor plan gives a meaning to at most {MAX_COLOURS} colours")
    colours = [_colour(name, entry) for name, entry in classes.items()]
    (rows, tops), (columns, lefts) = (_samples(*each, scale) for each in zip((height, width), pixels.shape))
    is_wall = np.logical_or.reduceat(_are_walls(pixels[rows], colours), lefts, axis=1)
    is_wall |= np.logical_or.reduceat(_are_walls(pixels[:, columns], colours), tops, axis=0)
    codes, middles = canvas.codes[0], _classes_of(pixels[rows][:, columns], colours)
    codes[~is_wall] = canvas.code_of({"tile": "floor"}, file.place)
    for number, meaning in enumerate(classes.values()):
        is_terrain = isinstance(meaning.value, str) and meaning.value in _TERRAINS
        node = Node({"tile": meaning}, meaning.place) if is_terrain else meaning
        codes[(middles == number) & ~is_wall] = canvas.code_for(node)
    return canvas.as_map(file.place)


def _pixels(path: Path, file: Node) -> Array:
    """As on white paper."""
    from PIL import Image

    picture = Images([]).required(path, file.place)
    return np.asarray(Image.alpha_composite(Image.new("RGBA", picture.size, "white"), picture).convert("RGB"))


def _colour(name: str, entry: Node) -> Array:
    try:
        check_colour(name)
    except ValueError as error:
        raise entry.key_error(str(error)) from None
    return np.array(list(bytes.fromhex(name[1:] if len(name) > 4 else "".join(2 * digit for digit in name[1:]))))


def _samples(tiles: int, pixels: int, scale: float) -> tuple[Array, Array]:
    """For each tile along one side, the pixel in its middle and its first."""
    middles, firsts = (
        np.minimum((np.arange(tiles) + part) * scale + 1e-9, pixels - 1).astype(int) for part in (0.5, 0)
    )
    return middles, firsts


def _classes_of(pixels: Array, colours: list[Array]) -> Array:
    """For each, the number of the nearest colour that is near enough, or -1."""
    found, least = np.full(pixels.shape[:2], -1), np.full(pixels.shape[:2], TOLERANCE + 1)
    channels = np.moveaxis(pixels, 2, 0).astype(np.int16, order="C")  # the greatest along a short last axis is slow
    for number, colour in enumerate(colours):
        gap = abs(channels - colour.astype(np.int16)[:, None, None]).max(axis=0)
        found[gap < least], least = number, np.minimum(gap, least)
    return found


def _are_walls(pixels: Array, colours: list[Array]) -> Array:
    return (pixels @ _LIGHTNESS.astype(np.float32) < DARK) & (_classes_of(pixels, colours) < 0)
