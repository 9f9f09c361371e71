"""Writes a file so that a crash or a full disk never leaves half of it under its final name."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A temporary path beside `path`, with the same suffix, renamed to it if the block succeeds."""
    is_special = path.exists() and not path.is_file()  # a device or a pipe is written directly
    target = Path(os.path.realpath(path)) if path.is_symlink() else path  # a link stays, and what it leads to changes
    temporary = path if is_special else target.with_name(f".{path.stem}.{os.getpid()}.part{path.suffix}")
    try:
        yield temporary
        if not is_special:
            temporary.replace(target)
    except OSError as error:
        if error.filename is None or Path(error.filename) == temporary:
            error.filename = str(path)
        raise
    finally:
        if not is_special:
            temporary.unlink(missing_ok=True)
