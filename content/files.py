"""Turns users' files into text."""

import codecs
from pathlib import Path

from ..ecs.source import Place, error_at

MAX_FILE_BYTES = 64 * 2**20


def read_text(path: Path, asked_at: Place | None = None) -> str:
    """The text of a UTF-8 file, or of a UTF-16 one with a byte order mark, with `\\n` between lines."""
    try:
        with path.open("rb") as file:
            data = file.read(MAX_FILE_BYTES + 1)
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", None) or error
        raise error_at(asked_at or str(path), f"cannot read {path if asked_at else 'it'}: {cause}") from None
    if len(data) > MAX_FILE_BYTES:
        raise error_at(str(path), f"larger than the limit of {MAX_FILE_BYTES // 2**20} MB")
    try:
        text = data.decode("utf-16" if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) else "utf-8-sig")
    except UnicodeDecodeError as error:
        before = data[: error.start]
        place = Place(str(path), before.count(b"\n") + 1, len(before) - before.rfind(b"\n"))
        raise error_at(place, "this is not UTF-8 text; save the file as UTF-8") from None
    return text.replace("\r\n", "\n").replace("\r", "\n")
