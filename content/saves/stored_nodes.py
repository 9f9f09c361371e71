"""A document as JSON, and back. It is stored a level of its tree at a time, with a list for each part of a node."""

from collections.abc import Callable, Sequence
from itertools import chain, compress, cycle, islice
from operator import attrgetter
from typing import Any

from ...ecs.schema.nodes import MAX_NESTING, Node, Place
from ...ecs.state.codec import Unfit

Rename = Callable[[str], str]
"""Changes the file of each place that has a line."""
_SCALARS = (str, int, float, type(None))
_MOST_LEVELS = 4 * MAX_NESTING  # a setting puts a nested value at the end of a path


def levels_of(root: Node, rename: Rename) -> list[dict[str, Any]]:
    """Among the values, a mapping is the list of its keys, and a list is `{"length": n}`."""
    levels, nodes = [], [root]
    while nodes:
        values, below = list(map(attrgetter("value"), nodes)), list[Node]()
        for index, value in enumerate(values):
            if type(value) is dict:
                values[index] = list(value)
                below += value.values()
            elif type(value) is list:
                values[index] = {"length": len(value)}
                below += value
            elif not isinstance(value, _SCALARS):
                raise Unfit(f"{nodes[index].place} is a Python {type(value).__name__}; write it as plain data")
        key_places = list(map(attrgetter("key_place"), nodes))
        levels.append(
            {
                "values": values,
                "quoted": list(map(attrgetter("quoted"), nodes)),
                "places": _columns_of(list(map(attrgetter("place"), nodes)), rename),
                "with_keys": list(compress(range(len(nodes)), key_places)),
                "key_places": _columns_of(list(filter(None, key_places)), rename),
            }
        )
        nodes = below
    return levels


def _columns_of(places: list[Place], rename: Rename) -> list[list[Any]]:
    files = [rename(each.file) if each.line else each.file for each in places]
    return [files, *(_shortened(list(map(attrgetter(name), places))) for name in ("line", "column", "pack"))]


def _shortened(column: list[Any]) -> list[Any]:
    """One value stands for all, if they are the same."""
    return column[:1] if column and column.count(column[0]) == len(column) else column


def root_of(levels: list[dict[str, Any]], rename: Rename) -> Node:
    if len(levels) > _MOST_LEVELS:
        raise ValueError("a document is nested too deep")
    nodes: list[Node] = []
    for level in reversed(levels):
        values, below = level["values"], iter(nodes)
        if set(map(type, chain.from_iterable(each for each in values if type(each) is list))) - {str}:
            raise ValueError("a key is not text")
        for index, value in enumerate(values):
            if type(value) is list:
                values[index] = dict(zip(value, below))
            elif type(value) is dict:
                values[index] = list(islice(below, value["length"]))
        key_places: list[Place | None] = [None] * len(values)
        for index, place in zip(level["with_keys"], places_of(level["key_places"], rename)):
            key_places[index] = place
        nodes = list(map(Node, values, places_of(level["places"], rename), key_places, map(bool, level["quoted"])))
    (root,) = nodes
    return root


def places_of(columns: Sequence[Sequence[Any]], rename: Rename) -> list[Place]:
    files, lines, indents, packs = (map(kind, each) for kind, each in zip((str, int, int, str), columns))
    places = list(map(Place, files, cycle(lines), cycle(indents), cycle(packs)))
    for place in filter(attrgetter("line"), places):
        place.file = rename(place.file)
    return places


def nested_root_of(data: list[Any], places: list[Place]) -> Node:
    """Format 1 has a list for each node, with indices into one list of places."""
    value, place, key_place, quoted = data
    if isinstance(value, dict):
        value = {key: nested_root_of(entry, places) for key, entry in value.items()}
    elif isinstance(value, list):
        value = [nested_root_of(entry, places) for entry in value]
    return Node(value, places[place], None if key_place is None else places[key_place], bool(quoted))
