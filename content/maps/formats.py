"""The formats of map files: how each is known, and which keys of `map` only it takes."""

from pathlib import Path

from ...ecs.schema.nodes import Node, Place, error_at
from ..io import files

MOVING_AI, TILED, LDTK, FLOOR_PLAN = "Moving AI", "Tiled", "LDtk", "PNG"
_SUFFIXES = {".map": MOVING_AI, ".tmx": TILED, ".tmj": TILED, ".ldtk": LDTK, ".ldtkl": LDTK}
_NOT_MAPS = {
    **dict.fromkeys((".tsx", ".tsj"), "a Tiled tileset"),
    **dict.fromkeys((".tx", ".tj"), "a Tiled template"),
    ".world": "a Tiled world",
    ".tiled-project": "a Tiled project",
}
OWN_KEYS = {
    "classes": (TILED, LDTK, FLOOR_PLAN),
    "metres_per_pixel": (FLOOR_PLAN,),
    "groups": (TILED,),
    "tile_collisions": (TILED,),
    "world": (LDTK,),
    "levels": (LDTK,),
    "grid": (LDTK,),
}


def format_of(path: Path, asked_at: Place | None = None) -> str | None:
    """None for a file that is no map."""
    suffix = path.suffix.lower()
    if suffix in _NOT_MAPS:
        raise error_at(asked_at or str(path), f"{path.name} is {_NOT_MAPS[suffix]}; give one map, a .tmx or .tmj")
    if suffix != ".json":
        return _SUFFIXES.get(suffix)
    text = files.read_text(path, asked_at)
    return LDTK if '"layerInstances"' in text else TILED if '"tilewidth"' in text else None


def checked_format(path: Path | None, entries: dict[str, Node]) -> str | None:
    """Of the `file` of a scenario's map, if it has one."""
    found = None
    if path and path.suffix.lower() == ".png":  # only as a map's `file`, since an image alone has no scale
        found = FLOOR_PLAN
    elif path and not (found := format_of(path, entries["file"].place) or TILED * (path.suffix.lower() == ".json")):
        is_image = files.image_format(path)
        what = f"{path.name}, which is a {is_image} image" if is_image else path.name
        raise entries["file"].error(
            f"expected a Moving AI .map, a Tiled .tmx, .tmj or .json, an .ldtk or a .png, found {what}"
        )
    for key in sorted(entries.keys() & OWN_KEYS.keys()):
        if found not in OWN_KEYS[key]:
            raise entries[key].key_error(f"`{key}` only applies to a {' or '.join(OWN_KEYS[key])} map")
    return found
