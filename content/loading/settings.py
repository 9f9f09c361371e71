"""`--set a.b=value`, as a last document."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any

from ...ecs.schema.nodes import MAX_NESTING, Node, Place, error_at, unknown
from ..io.yaml_nodes import parse_yaml
from .documents import SCENARIO_PACK, SETTINGS_FILE, Document, merge
from .parameters import parameters

Settings = Mapping[str, Any] | Iterable[str]


def settings_document(settings: Settings, earlier: list[Document]) -> Document:
    """A path that begins with a name from `params` means that parameter. A number picks an entry of a list."""
    root = Node({}, Place(SETTINGS_FILE, pack=SCENARIO_PACK))
    for path, value in _values(settings):
        params = parameters(earlier)
        keys = [path] if path in params else [key.strip() for key in path.split(".")]
        before = merge([*earlier, Document(SCENARIO_PACK, root)])
        if path in params or (keys[0] in params and keys[0] not in before.value):
            keys.insert(0, "params")
        if keys[0] == "params" and len(keys) > 1 and keys[1] not in params:
            raise value.error(unknown("parameter", keys[1], params))
        if keys[0] in ("include", "pack"):
            raise value.error("packs are chosen before settings apply; use --mod")
        if len(keys) > MAX_NESTING:
            raise value.error(f"nested more than {MAX_NESTING} deep")
        root = replace(root.merged_with(_change(before, keys, value)), place=root.place)
    return Document(SCENARIO_PACK, root)


def _values(settings: Settings) -> Iterator[tuple[str, Node]]:
    for setting in [settings] if isinstance(settings, str) else settings:
        path, equals, text = (setting, "=", "") if isinstance(settings, Mapping) else setting.partition("=")
        place = Place(f"{SETTINGS_FILE} {path}", pack=SCENARIO_PACK)
        if not equals:
            raise error_at(place, "expected a.b=value")
        if isinstance(settings, Mapping):
            yield path, Node.of(settings[path], place)
        elif text.lstrip().startswith("#"):  # a colour or a wall, which YAML would take for a comment
            yield path.strip(), Node(text.strip(), place)
        else:
            yield path.strip(), _moved(parse_yaml(text, place.file), place)


def _moved(node: Node, place: Place) -> Node:
    value = node.value
    if node.is_mapping:
        value = {key: _moved(entry, place) for key, entry in value.items()}
    elif node.is_list:
        value = [_moved(entry, place) for entry in value]
    return Node(value, place, quoted=node.quoted)


def _change(before: Node | None, keys: list[str], value: Node) -> Node:
    """The tree that, merged over `before`, sets this one value."""
    if not keys:
        return value
    key, rest = keys[0], keys[1:]
    if before is None or not before.is_list:
        inner = before.value.get(key) if before and before.is_mapping else None
        return Node({key: _change(inner, rest, value)}, value.place)
    items = before.items()
    if key not in map(str, range(len(items))):
        raise value.error(f"'{key}' is not an entry of this list of {len(items)}, which is counted from 0")
    entry = items[int(key)]
    items[int(key)] = entry.merged_with(_change(entry, rest, value)) if rest else value
    return Node(items, before.place)
