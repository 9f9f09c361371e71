"""Writes a file so that a crash or a full disk never leaves half of it under its final name."""

import itertools
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


class _KeptAside(PermissionError):
    """A finished file could not be given its name."""


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A temporary path beside `path`, with the same suffix, renamed to it if the block succeeds."""
    is_special = path.exists() and not path.is_file()  # a device or a pipe is written directly
    target = Path(os.path.realpath(path)) if path.is_symlink() else path  # a link stays, and what it leads to changes
    temporary = path if is_special else target.with_name(f".{path.stem}.{os.getpid()}.part{path.suffix}")
    try:
        yield temporary
        if not is_special:
            _rename(temporary, target)
    except _KeptAside:
        if not is_special and temporary.exists():  # that was another of the files that are finished together
            _rename(temporary, target)
        raise
    except OSError as error:
        if error.filename is None or Path(error.filename) == temporary:
            error.filename = str(path)
        raise
    finally:
        if not is_special:
            temporary.unlink(missing_ok=True)


def _rename(finished: Path, target: Path) -> None:
    """Windows will not replace a file that another program has open. The work is then kept under another name."""
    try:
        finished.replace(target)
    except PermissionError as error:
        others = (target.with_stem(f"{target.stem} ({number})") for number in itertools.count(2))
        kept = finished.rename(next(each for each in others if not each.exists()))
        cause = f"{error.strerror}; is it open in another program? The new one is kept as {kept.name}"
        raise _KeptAside(error.errno, cause, str(target)) from None
