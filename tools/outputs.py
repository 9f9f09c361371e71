"""Finds out before long work, not after it, that its result cannot be written."""

import uuid
from pathlib import Path

from ..ecs.schema.nodes import error_at


def check_writable(path: Path) -> None:
    if path.exists() and not path.is_file() and not path.is_dir():  # a device or a pipe
        return
    probe = path.parent / f".{uuid.uuid4().hex}.probe"  # on Windows, `tempfile` takes a refusal for a name in use
    try:
        probe.touch(exist_ok=False)
        probe.unlink()
    except OSError as error:
        raise error_at(str(path), f"cannot write there: {error.strerror}") from None
