"""Moving AI benchmark files: `.map` grids and `.scen` lists of trips."""

from pathlib import Path, PureWindowsPath

from ...ecs.schema.nodes import Node, Place, error_at
from ..io.files import locate, read_text
from ..loading.assembly import check_entity_count
from ..loading.documents import SCENARIO_PACK
from .drawings import size_checked

# Ground, swamp and the stations of the League of Robot Runners (E) can be crossed.
# Out of bounds, trees and water cannot.
_TERRAIN = {".": ".", "G": ".", "S": ".", "E": ".", "@": "#", "O": "#", "T": "#", "W": "#"}
_TO_OUR_TILES = str.maketrans(_TERRAIN)


def read_map(path: Path, asked_at: Place | None = None) -> list[str]:
    """The rows of a `.map` file, drawn with `#` and `.`."""
    return [row.text() for row in map_drawing(path, asked_at).items()]


def map_drawing(path: Path, asked_at: Place | None = None) -> Node:
    """The same rows, each with its place."""
    lines = [line.strip() for line in read_text(path, asked_at).rstrip().split("\n")]

    def place(index: int, column: int = 0) -> Place:
        return Place(str(path), index + 1, column + 1)

    size: dict[str, int] = {}
    for index, line in enumerate(lines):
        key, *values = line.lower().split() or [""]
        if key == "map":
            break
        if key == "type" and values[:1] in (["octile-corner"], ["raw"]):
            raise error_at(place(index), f"this is HOG's {values[0]} format, with heights; only `type octile` is read")
        if key in ("height", "width") and len(values) == 1 and values[0].isdecimal() and len(values[0]) < 10:
            size[key] = int(values[0])
        elif key not in ("type", ""):
            raise error_at(place(index), f"expected 'type', 'height N', 'width N' or 'map', found {line[:40]!r}")
    else:
        raise error_at(place(index), "the header does not end with a line 'map'")
    if len(size) < 2:
        raise error_at(place(index), "the header needs a height and a width")
    size_checked(Node(None, place(0)), 1, size["height"], size["width"])

    rows = [(number, line) for number, line in enumerate(lines) if number > index and line]
    if len(rows) != size["height"]:
        raise error_at(place(len(lines) - 1), f"the header says {size['height']} rows, but there are {len(rows)}")
    for number, row in rows:
        if strays := set(row) - _TERRAIN.keys():
            column = min(map(row.index, strays))
            raise error_at(
                place(number, column), f"unknown terrain {row[column]!r}; expected one of {''.join(_TERRAIN)}"
            )
        if len(row) != size["width"]:
            raise error_at(place(number), f"the header says {size['width']} columns, but this row has {len(row)}")
    return Node([Node(row.translate(_TO_OUR_TILES), place(number), quoted=True) for number, row in rows], place(0))


def scenario_of_agents(path: Path, agents: int | None) -> Node:
    """A scenario with a walker for each of the first rows of a `.scen` file."""
    file = str(path)
    lines = read_text(path).split("\n")
    trips = [index for index, line in enumerate(lines) if line.strip()]
    if trips and lines[trips[0]].split()[0].lower().strip('"') == "version":
        del trips[0]
    if not trips:
        raise error_at(Place(file, 1, 1), "there are no trips in this file")
    if agents is not None and not 0 <= agents <= len(trips):
        raise error_at(file, f"--agents is {agents}, but the file has {len(trips)} trips")
    check_entity_count(len(trips[:agents]), file)

    first = Place(file, trips[0] + 1, 1, SCENARIO_PACK)
    map_name, _, _ = _read_trip(first, lines[trips[0]])
    map_path = locate(path.parent, map_name)
    rows = read_map(map_path, first)
    entities = {}
    for number, index in enumerate(trips[:agents]):
        place = Place(file, index + 1, 1, SCENARIO_PACK)
        name, size, trip = _read_trip(place, lines[index])
        if name.casefold() != map_name.casefold():
            raise error_at(place, f"this trip is on {name}, but the first is on {map_name}")
        if rows and size != [len(rows[0]), len(rows)]:
            actual = f"{len(rows[0])} by {len(rows)}"
            raise error_at(place, f"this is for a map of {size[0]} by {size[1]}, but {map_name} is {actual}")
        entities[str(number)] = Node.of({"is": "walker", "at": trip[:2], "do": [{"go_to": trip[2:]}]}, place)
    return Node.of({"map": {"file": map_path.name}, "entities": entities}, first)


def _read_trip(place: Place, line: str) -> tuple[str, list[int], list[int]]:
    """The map's file name, its width and height, and the start and goal."""
    columns = line.replace('"', "").split()
    numbers = columns[-7:-1]
    if len(columns) < 9 or not all(each.removeprefix("-").isdecimal() and len(each) < 10 for each in numbers):
        raise error_at(place, "expected bucket, map, width, height, start x, start y, goal x, goal y and length")
    values = [int(each) for each in numbers]
    return PureWindowsPath(" ".join(columns[1:-7])).name, values[:2], values[2:]
