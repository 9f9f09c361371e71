"""Takes the author's folders and system out of the content of a save.

Relative paths stay as they were typed. The top folder of an absolute one is replaced by a stand-in.
"""

import posixpath
import re
from collections.abc import Callable
from dataclasses import replace
from functools import cache

from ...ecs.schema.nodes import Node, Place
from ..io import paths
from ..io.files import BUNDLED, Bundle
from ..loading.documents import Document
from ..loading.origin import Origin

_PREFIXED = re.compile(r"(net:|counter:|)(.*)", re.S)
_Change = Callable[[str], str]


def made_portable(documents: list[Document], origin: Origin) -> tuple[list[Document], Origin]:
    bundle, named = origin.bundle, set(origin.bundle.spellings)
    read = [_normalised(each) for each in named if paths.is_absolute(each)]
    leading_to_files = {folder for each in read for folder, rest in paths.splits(each) if rest} - {"/"}

    def changed(change: _Change) -> list[Document]:
        rewriter = _Rewriter(change, paths.is_from_windows(bundle.folder), leading_to_files)
        return [replace(each, root=rewriter.node(each.root, ())) for each in documents]

    def note(path: str) -> str:
        named.add(path)
        return path

    changed(note)
    hidden = _hider([*named, *origin.plugins], leading_to_files)
    files = {posixpath.normpath(hidden(path)): bundle.files[key] for path, key in bundle.spellings.items()}
    return changed(hidden), Origin(origin.seed, Bundle(".", files), [hidden(each) for each in origin.plugins])


def place_here(place: Place, folder: str) -> Place:
    """A place from a save that was made in this working folder, as this system would write it."""
    file = paths.with_slashes(place.file) if place.line and paths.is_from_windows(folder) else place.file
    return replace(
        place, file=f"{BUNDLED}{file.removeprefix(paths.PACKAGE)}" if file.startswith(paths.PACKAGE) else file
    )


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
    """Changes the file of each place, and each value that is a path. Other text is left alone."""

    def __init__(self, change: _Change, from_windows: bool, leading_to_files: set[str]) -> None:
        self._change, self._leading_to_files = change, leading_to_files
        self._file = cache(lambda file: change(paths.with_slashes(file) if from_windows else file))

    def node(self, node: Node, keys: tuple[str, ...]) -> Node:
        value = node.value
        if node.is_mapping:
            value = {key: self.node(entry, (*keys, key)) for key, entry in value.items()}
        elif node.is_list:
            value = [self.node(entry, keys) for entry in value]
        elif isinstance(value, str) and ("/" in value or "\\" in value) and (parts := _PREFIXED.match(value)):
            value = parts[1] + self._change(parts[2]) if self._is_path(parts[2], keys) else value
        return Node(value, self._place(node.place), node.key_place and self._place(node.key_place), node.quoted)

    def _place(self, place: Place) -> Place:
        file = self._file(place.file) if place.line else place.file
        return place if file == place.file else replace(place, file=file)

    def _is_path(self, text: str, keys: tuple[str, ...]) -> bool:
        if keys[0] == "params":
            return _normalised(text) + "/" in self._leading_to_files
        listed = keys in (("include",), ("plugins",), ("pack", "demo"), ("map", "file"))
        return listed or ".".join(keys).endswith(("Look.image", ".commander"))
