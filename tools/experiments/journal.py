"""The finished runs of a sweep, on disk as soon as they are known."""

import io
import json
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO

FORMAT = 1


class Journal:
    """JSON Lines, a line a run, under a key that stands for all that decides its result."""

    def __init__(self, file: BinaryIO | None = None) -> None:
        """With no file, it is kept in memory."""
        self._file, self._is_on_disk = file or io.BytesIO(), file is not None
        self._places: dict[str, tuple[int, int]] = {}
        if file is None:
            return
        end = 0
        with Path(file.name).open("rb") as lines:
            for line in lines:
                if not line.endswith(b"\n"):  # cut short by a kill or a full disk
                    break
                with suppress(ValueError, KeyError, TypeError):
                    entry = json.loads(line)
                    if entry["format"] == FORMAT and not entry["result"]["summary"].get("error"):
                        self._places[entry["key"]] = end, len(line)
                end += len(line)
        file.truncate(end)

    def __contains__(self, key: str) -> bool:
        """A run that failed before this journal was opened does not count, and so is tried again."""
        return key in self._places

    def __getitem__(self, key: str) -> Any:
        start, length = self._places[key]
        self._file.seek(start)
        return json.loads(self._file.read(length))["result"]

    def add(self, key: str, result: Any) -> None:
        line = json.dumps({"format": FORMAT, "key": key, "result": result}).encode() + b"\n"
        try:
            written = 0
            self._file.seek(0, os.SEEK_END)
            while written < len(line):
                written += self._file.write(line[written:])
            if self._is_on_disk:
                os.fsync(self._file.fileno())
        except OSError as error:
            error.filename = self._file.name
            raise
        self._places[key] = self._file.tell() - len(line), len(line)


@contextmanager
def journal_at(path: Path) -> Iterator[Journal]:
    """It is deleted when the block succeeds."""
    with path.open("a+b", buffering=0) as file:
        yield Journal(file)
    path.unlink(missing_ok=True)
