"""Paths as text, understood alike on every system, whichever one wrote them."""

import hashlib
import posixpath
import re
from collections.abc import Iterator

_ABSOLUTE = re.compile(r"[/\\]|[A-Za-z]:[/\\]")
_STAND_IN = re.compile(r"<\w+>([/\\]|$)")
PACKAGE = "<entworld>"
"""Stands in for the folder of the bundled content."""


def is_absolute(path: str) -> bool:
    return bool(_ABSOLUTE.match(path))


def is_from_windows(absolute: str) -> bool:
    """It begins with a drive or a server."""
    return absolute[1:3] in (":/", ":\\") or absolute.startswith("//")


def with_slashes(path: str) -> str:
    return path.replace("\\", "/")


def file_name(path: str) -> str:
    return posixpath.basename(with_slashes(path))


def stand_in(folder: str) -> str:
    """What a save has in place of an absolute folder. The folder can be recognised by it, but not read from it."""
    return f"<{hashlib.sha256(folder.encode(errors='replace')).hexdigest()[:8]}>"


def has_stand_in(path: str) -> bool:
    return bool(_STAND_IN.match(path))


def splits(path: str) -> Iterator[tuple[str, str]]:
    """Each folder on a normalised absolute path, from the top and with the path itself, and the rest below it."""
    parts = path.rstrip("/").split("/")
    for count in range(1, len(parts) + 1):
        yield "/".join(parts[:count]) + "/", "/".join(parts[count:])
