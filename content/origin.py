"""Keeps the files that a load reads, so that it can be repeated without them: from a save, or on a worker."""

import atexit
import functools
import hashlib
import os
import shutil
import tempfile
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import ParamSpec

from ..ecs import World

P = ParamSpec("P")
MAX_KEPT_BYTES = 2**28


@dataclass(slots=True)
class Origin:
    """A constant of every loaded world: what it takes, beside the scenario's documents, to load it again."""

    seed: int = 0
    files: dict[str, bytes] = field(default_factory=dict)
    """By their paths as content gave them."""
    plugins: list[str] = field(default_factory=list)
    """The files and modules that the caller named, as opposed to the scenario."""


_recording: ContextVar[Origin | None] = ContextVar("recording", default=None)
_copies: ContextVar[Mapping[str, Path] | None] = ContextVar("copies", default=None)


def _key(path: Path) -> str:
    return Path(os.path.normpath(path)).as_posix()


def on_disk(path: Path) -> Path:
    """Where to open a file that content names. Every reader asks this first, for each file that it needs."""
    found, origin = (_copies.get() or {}).get(_key(path), path), _recording.get()
    with suppress(OSError, ValueError):  # the reader reports it
        if origin and _key(path) not in origin.files and found.is_file() and found.stat().st_size <= MAX_KEPT_BYTES:
            origin.files[_key(path)] = found.read_bytes()
    return found


def keeps_origin(assemble: Callable[P, World]) -> Callable[P, World]:
    """Make a function that builds a world, with `plugins` as a keyword, give it an `Origin`."""

    @functools.wraps(assemble)
    def recorded(*arguments: P.args, **keywords: P.kwargs) -> World:
        plugins = keywords["plugins"] = flatten(keywords["plugins"])
        origin = Origin(plugins=[_key(Path(each)) for each in plugins if isinstance(each, str | Path)])
        token = _recording.set(origin)
        try:
            world = assemble(*arguments, **keywords)
        finally:
            _recording.reset(token)
        origin.seed = world.seed
        world.add_resource(origin, constant=True)
        return world

    return recorded


def flatten(plugins: object) -> list[object]:
    if isinstance(plugins, Iterable) and not isinstance(plugins, str | type):
        return [each for part in plugins for each in flatten(part)]
    return [plugins]


@contextmanager
def standing_in(files: Mapping[str, bytes]) -> Iterator[None]:
    """Inside the block, these contents are found under these paths."""
    token = _copies.set(_unpacked(files))
    try:
        yield
    finally:
        _copies.reset(token)


def _unpacked(files: Mapping[str, bytes]) -> dict[str, Path]:
    """Real files in their old layout, since other libraries' parsers and Python's importer want those."""
    if not files:
        return {}
    digest = hashlib.sha256(repr([(key, hashlib.sha256(data).digest()) for key, data in files.items()]).encode())
    root = _scratch_folder() / digest.hexdigest()[:16]
    working = root.joinpath("here", *["in"] * max(PurePosixPath(key).parts.count("..") for key in files))
    copies = {}
    for key, data in files.items():
        absolute = key.startswith("/") or key[1:2] == ":"
        copy = Path(os.path.normpath(root / "root" / key.replace(":", "").lstrip("/") if absolute else working / key))
        if not copy.is_relative_to(root):
            raise ValueError(f"the path {key} leads outside")
        if not copy.is_file():
            copy.parent.mkdir(parents=True, exist_ok=True)
            copy.write_bytes(data)
        copies[key] = copy
    return copies


@functools.cache
def _scratch_folder() -> Path:
    """It lasts as long as the process, because a plugin's source is needed for tracebacks and by Numba."""
    folder = Path(tempfile.mkdtemp(prefix="entworld-"))
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return folder
