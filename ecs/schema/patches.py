"""The operations by which a patch changes a prototype: `append`, `replace` and `remove`."""

from collections.abc import Callable, Iterator
from dataclasses import replace

from .nodes import MAX_NESTING, Node, unknown

OPERATIONS = ("remove", "replace", "append")
Edit = Callable[[Node | None], Node | None]
"""From the value that a path leads to, or None if there is none, to the new value, or None to remove it."""


def edits(operation: str, node: Node) -> Iterator[tuple[Node, Edit]]:
    """Each dotted path that an operation names, with what is to be done there."""
    if operation == "remove":
        for entry in node.items():
            yield from _keyed(entry, _without) if entry.is_mapping else [(entry, _removal(entry))]
    else:
        yield from _keyed(node, _appending if operation == "append" else lambda value: lambda _: value)


def _keyed(node: Node, edit_for: Callable[[Node], Edit]) -> list[tuple[Node, Edit]]:
    return [(Node(path, value.key_place or value.place), edit_for(value)) for path, value in node.mapping().items()]


def _removal(path: Node) -> Edit:
    def remove(old: Node | None) -> None:
        if old is None:
            raise path.error(f"there is no '{path.value}' to remove")

    return remove


def _appending(more: Node) -> Edit:
    def append(old: Node | None) -> Node:
        if more.is_mapping and (old is None or old.is_mapping) and _leads_to_lists(more):
            entries = dict(old.value) if old else {}
            longer = {key: _appending(entry)(entries.get(key)) for key, entry in more.value.items()}
            return replace(more, value=entries | longer)
        if old is not None and old.is_mapping and not more.is_list:
            raise more.error("only a list can be appended to; to add to a mapping, write it outside `append`")
        return replace(more, value=(old.items() if old else []) + more.items())

    return append


def _leads_to_lists(node: Node) -> bool:
    return node.is_list or (node.is_mapping and all(map(_leads_to_lists, node.value.values())))


def _without(unwanted: Node) -> Edit:
    def remove_entries(old: Node | None) -> Node:
        if old is not None and old.is_mapping:
            for key in unwanted.items():
                old = edited(old, [key.text()], key, _removal(key))
                assert old is not None
            return old
        entries = old.items() if old else []
        for entry in unwanted.items():
            if entry.plain() not in [each.plain() for each in entries]:
                raise entry.error("the list has no such entry to remove")
            entries = [each for each in entries if each.plain() != entry.plain()]
        return replace(unwanted, value=entries)

    return remove_entries


def edited(node: Node | None, keys: list[str], path: Node, edit: Edit) -> Node | None:
    """A copy of a tree, with an edit made where the keys lead."""
    if not keys:
        return edit(node)
    if len(keys) > MAX_NESTING or not (node is None or node.is_null or node.is_mapping):
        raise path.error(f"'{path.value}' leads into a value that is not a mapping")
    entries = dict(node.mapping()) if node else {}
    if len(keys) > 1 and keys[0] not in entries:
        raise path.error(unknown("key", keys[0], entries))
    if (value := edited(entries.get(keys[0]), keys[1:], path, edit)) is None:
        entries.pop(keys[0], None)
    else:
        entries[keys[0]] = value
    return replace(node or path, value=entries)
