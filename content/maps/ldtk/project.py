"""The levels of an LDtk project, each with its file and its place in the world."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ....ecs.schema.nodes import Node, Place, error_at, unknown
from ...io.files import locate, read_text
from ..levels.notes import Notes
from ..levels.reading import blaming, parse_json, whole

MAX_LEVELS = 10_000
Json = dict[str, Any]


@dataclass(slots=True)
class LevelEntry:
    name: str
    data: Json
    place: Place
    x: int
    y: int
    """In pixels, as its size is."""
    width: int
    height: int
    depth: int


def read_project(path: Path, asked_at: Place) -> Json:
    project = parse_json(read_text(path, asked_at), path)
    if "defs" not in project:
        is_level = "layerInstances" in project
        cause = "one level of an LDtk project; give the .ldtk file" if is_level else "not a project of LDtk's"
        raise error_at(Place(str(path), 1, 1), f"this is {cause}")
    return project


def levels_of(project: Json, path: Path, entries: dict[str, Node], omissions: Notes) -> list[LevelEntry]:
    """Those of one world that the scenario asks for."""
    place, worlds = Place(str(path), 1, 1), {str(each["identifier"]): each for each in project.get("worlds") or ()}
    world = next(iter(worlds.values()), project)
    if "world" in entries:
        world = _picked(entries["world"], "world", worlds)
    for name in list(worlds)[1:] if "world" not in entries else ():
        omissions.add(place, "only the first world is read; the map's `world` picks another", name)
    listed = world["levels"]
    if "levels" in entries:
        by_name = {str(each["identifier"]): each for each in listed}
        wanted = {id(_picked(node, "level", by_name)) for node in entries["levels"].items()}
        listed = [each for each in listed if id(each) in wanted]
    if not 0 < len(listed) <= MAX_LEVELS:
        raise error_at(place, f"expected from 1 to {MAX_LEVELS:,} levels, found {len(listed):,}")
    levels, layout, x, y, files = [], str(world.get("worldLayout")).strip().lower(), 0, 0, set[Path]()
    for data in listed:
        name, file = str(data["identifier"]).strip(), path
        with blaming("LDtk", Place(f"{path} ({name})"), "this level"):
            if data.get("layerInstances") is None:
                if (file := locate(path.parent, data["externalRelPath"])) in files:
                    raise ValueError(f"{file} is the file of another level")
                files.add(file)
                data = data | parse_json(read_text(file, place), file)
            if layout not in ("linearhorizontal", "linearvertical"):
                x, y = whole(data.get("worldX"), "worldX"), whole(data.get("worldY"), "worldY")
            width, height = whole(data.get("pxWid"), "pxWid"), whole(data.get("pxHei"), "pxHei")
            if min(width, height) < 1:
                raise ValueError(f"it is {width} by {height} pixels")
            depth = whole(data.get("worldDepth") or 0, "worldDepth")
            levels.append(LevelEntry(name, data, Place(f"{file} ({name})"), x, y, width, height, depth))
            x, y = x + width * (layout == "linearhorizontal"), y + height * (layout == "linearvertical")
    return levels


def _picked(node: Node, what: str, by_name: dict[str, Json]) -> Json:
    if node.text() not in by_name:
        raise node.error(unknown(what, node.text(), by_name))
    return by_name[node.text()]
