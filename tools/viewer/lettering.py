"""The bundled font, and for letters that it lacks the first of this machine's that has them."""

import io
import os
import sys
import unicodedata
from contextlib import suppress
from functools import cache, lru_cache
from importlib.resources import files
from pathlib import Path

from PIL import ImageFont

_SUFFIXES = (".ttf", ".otf", ".ttc", ".otc")
_PROBE_SIZE, _NO_LETTER = 16, "\U0010fffd"
_BUNDLED = None


@lru_cache(maxsize=256)
def _font(path: Path | None, size: int, bold: bool) -> ImageFont.FreeTypeFont:
    """The bundled one has the basic layout, so that its text is the same on every machine."""
    if path is not _BUNDLED:
        return ImageFont.FreeTypeFont(path, size)
    file = files(__package__) / "fonts" / f"Roboto-{'Medium' if bold else 'Regular'}.ttf"
    return ImageFont.truetype(io.BytesIO(file.read_bytes()), size, layout_engine=ImageFont.Layout.BASIC)


def font_folders() -> list[Path]:
    home, variable = Path(os.path.expanduser("~")), os.environ.get  # noqa: PTH111  (Path.home can raise)
    if sys.platform == "win32":
        return [Path(variable("WINDIR", "C:/Windows"), "Fonts"), home / "AppData/Local/Microsoft/Windows/Fonts"]
    if sys.platform == "darwin":
        return [Path("/System/Library/Fonts"), Path("/Library/Fonts"), home / "Library/Fonts"]
    shared = (variable("XDG_DATA_DIRS") or "/usr/local/share:/usr/share").split(":")
    return [
        *(Path(each, "fonts") for each in (variable("XDG_DATA_HOME") or home / ".local/share", *shared)),
        home / ".fonts",
    ]


@cache
def _installed() -> list[Path]:
    """Plain sans-serif faces first. One that turns out to be of use moves to the front."""

    def oddness(path: Path) -> tuple[object, ...]:
        name = path.stem.lower()
        is_styled = any(each in name for each in ("bold", "italic", "oblique", "mono", "light", "thin", "black"))
        return "lastresort" in name, is_styled, "sans" not in name, path

    found = (path for folder in font_folders() for path in folder.rglob("*") if path.suffix.lower() in _SUFFIXES)
    return sorted(found, key=oddness)


def _has(path: Path | None, letter: str) -> bool:
    """A font draws all that it lacks alike."""
    with suppress(OSError):  # it is damaged, or has only bitmaps of other sizes
        font = _font(path, _PROBE_SIZE, False).font_variant(layout_engine=ImageFont.Layout.BASIC)
        drawn, lacking = (font.getmask(each) for each in (letter, _NO_LETTER))
        return (drawn.size, bytes(drawn)) != (lacking.size, bytes(lacking))
    return False


@lru_cache(maxsize=8192)
def _source_of(letter: str) -> Path | None:
    if letter.isascii() or _has(_BUNDLED, letter):
        return _BUNDLED
    installed = _installed()
    if found := next((path for path in installed if _has(path, letter)), _BUNDLED):
        installed.insert(0, installed.pop(installed.index(found)))
    return found


def _clusters(text: str) -> list[str]:
    """Each letter with the marks that follow it."""
    starts = [at for at, each in enumerate(text) if not at or unicodedata.category(each) not in ("Mn", "Mc", "Cf")]
    return [text[start:end] for start, end in zip(starts, [*starts[1:], len(text)])]


def runs_of(text: str, size: int, bold: bool) -> list[tuple[str, ImageFont.FreeTypeFont]]:
    """The text in pieces, each with its font. A space within one script stays with it, to be shaped with it."""
    runs: list[tuple[str, Path | None]] = []
    for cluster in [text] if text.isascii() else _clusters(text):
        source = _source_of(cluster[:1])
        if len(runs) > 1 and runs[-1][0].isspace() and runs[-2][1] == source:
            runs[-2:] = [(runs[-2][0] + runs[-1][0], source)]
        before = runs.pop()[0] if runs and runs[-1][1] == source else ""
        runs.append((before + cluster, source))
    return [(run, _font(source, size, bold)) for run, source in runs if run]
