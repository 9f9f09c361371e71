"""Takes the author's folders and system out of the content of a save.

Relative paths stay as they were typed. The top folder of an absolute one is replaced by a stand-in.
"""

import posixpath
import re
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from itertools import chain, compress
from operator import attrgetter

from ...ecs.schema.nodes import Node
from ..io import paths
from ..io.files import BUNDLED, Bundle
from ..loading.documents import Document
from ..loading.origin import Origin

_PREFIXED = re.compile(r"(net:|counter:|)(.*)", re.S)
_Change = Callable[[str], str]


def made_portable(documents: list[Document], origin: Origin) -> tuple[list[Document], Origin, _Change]:
    """The documents keep their places. The last part says what is to be stored for the file of a place."""
    bundle, named = origin.bundle, set(origin.bundle.spellings)
    read = [_normalised(each) for each in named if paths.is_absolute(each)]
    leading_to_files = {folder for each in read for folder, rest in paths.splits(each) if rest} - {"/"}
    spelt = paths.with_slashes if paths.is_from_windows(bundle.folder) else str

    def changed(document: Document, change: _Change) -> Document:
        return replace(document, root=_Rewriter(change, leading_to_files).node(document.root, ()))

    def note(path: str) -> str:
        named.add(path)
        return path

    have_slashes = []
    for document in documents:
        nodes = document.root.flattened()
        places = chain(map(attrgetter("place"), nodes), filter(None, map(attrgetter("key_place"), nodes)))
        named.update(map(spelt, {place.file for place in places if place.line}))
        texts = "".join([each.value for each in nodes if isinstance(each.value, str)])
        have_slashes.append("/" in texts or "\\" in texts)
    for document in compress(documents, have_slashes):
        changed(document, note)
    hidden = _hider([*named, *origin.plugins], leading_to_files)
    files = {posixpath.normpath(hidden(path)): bundle.files[key] for path, key in bundle.spellings.items()}
    return (
        [changed(each, hidden) if has_slashes else each for each, has_slashes in zip(documents, have_slashes)],
        Origin(origin.seed, Bundle(".", files), [hidden(each) for each in origin.plugins]),
        cache(lambda file: hidden(spelt(file))),
    )


def file_here(file: str, folder: str) -> str:
    """The file of a place in a save that was made in this working folder, as this system would write it."""
    file = paths.with_slashes(file) if paths.is_from_windows(folder) else file
    return f"{BUNDLED}{file.removeprefix(paths.PACKAGE)}" if file.startswith(paths.PACKAGE) else file


def _normalised(path: str) -> str:
    return posixpath.normpath(paths.with_slashes(path))


def _top(path: str) -> str:
    """The highest folder that matters to an absolute path: that of its file, or the highest that a `..` leads to."""
    parts = paths.with_slashes(path).split("/")
    reached = [_normalised("/".join(parts[: index + 1])) for index, part in enumerate(parts) if part == ".."]
    return min([posixpath.dirname(_normalised(path)), *reached], key=len).rstrip("/") + "/"


def _hider(named: list[str], leading_to_files: set[str]) -> _Change:
    package = _normalised(BUNDLED.as_posix()) + "/"
    folders = {each: _normalised(each) + "/" for each in named if paths.is_absolute(each)}
    tops = {folder if folder in leading_to_files else _top(each) for each, folder in folders.items()}

    def hidden(path: str) -> str:
        if not paths.is_absolute(path):
            return path
        splits = dict(paths.splits(_normalised(path)))
        top = package if package in splits else next(folder for folder in splits if folder in tops)
        return posixpath.join(paths.PACKAGE if top == package else paths.stand_in(top), splits[top]).rstrip("/")

    return hidden


class _Rewriter:
    """Changes each value that is a path. Other text is left alone."""

    def __init__(self, change: _Change, leading_to_files: set[str]) -> None:
        self._change, self._leading_to_files = change, leading_to_files

    def node(self, node: Node, keys: tuple[str, ...]) -> Node:
        value = node.value
        if node.is_mapping:
            value = {key: self.node(entry, (*keys, key)) for key, entry in value.items()}
        elif node.is_list:
            value = [self.node(entry, keys) for entry in value]
        elif isinstance(value, str) and ("/" in value or "\\" in value) and (parts := _PREFIXED.match(value)):
            value = parts[1] + self._change(parts[2]) if self._is_path(parts[2], keys) else value
        return node if value is node.value else Node(value, node.place, node.key_place, node.quoted)

    def _is_path(self, text: str, keys: tuple[str, ...]) -> bool:
        if keys[0] == "params":
            return _normalised(text) + "/" in self._leading_to_files
        listed = keys in (("include",), ("plugins",), ("pack", "demo"), ("map", "file"))
        return listed or ".".join(keys).endswith(("Look.image", ".commander"))
