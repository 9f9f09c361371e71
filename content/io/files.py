"""Every file that loading reads passes through here, so that a load can be repeated where its files are not."""

import codecs
import itertools
import posixpath
import sys
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass, field
from pathlib import Path

from ...ecs.schema.nodes import Place, error_at, unknown
from . import paths

MAX_FILE_BYTES = 64 * 2**20
_PIECE = 2**20
IMAGE_SIGNATURES = {"PNG": b"\x89PNG", "JPEG": b"\xff\xd8\xff", "GIF": b"GIF8", "BMP": b"BM", "WEBP": b"RIFF"}
BUNDLED = Path(__file__).parents[1]
"""The folder of the packs, scenarios and networks that come with entworld."""


@dataclass(slots=True)
class Bundle:
    """The user's files that a load has read, by their absolute paths."""

    folder: str
    """The working folder, from which relative paths start."""
    files: dict[str, bytes] = field(default_factory=dict)
    spellings: dict[str, str] = field(default_factory=dict)
    """For each path by which a file was asked for, its key in `files`."""
    stood_in: frozenset[str] = frozenset()
    """Of a save: the paths of its files that begin with a stand-in for a folder."""


_recording: ContextVar[tuple[Bundle, ...]] = ContextVar("recording", default=())
_serving: ContextVar[Bundle | None] = ContextVar("serving", default=None)


@contextmanager
def recording() -> Iterator[Bundle]:
    """Collect all that is read inside the block, except what comes with the package."""
    bundle = Bundle(absolute(Path()))
    token = _recording.set((*_recording.get(), bundle))
    try:
        yield bundle
    finally:
        _recording.reset(token)


@contextmanager
def serving(bundle: Bundle) -> Iterator[None]:
    """Inside the block, read from a bundle instead of the disk."""
    token = _serving.set(bundle)
    try:
        yield
    finally:
        _serving.reset(token)


def absolute(path: Path) -> str:
    """One spelling for a path. It is worked out without the disk, so it is the same wherever a bundle is served."""
    bundle, text = _serving.get(), path.as_posix()
    folder = bundle.folder if bundle else Path.cwd().as_posix()
    if bundle and bundle.stood_in and paths.is_absolute(text):
        saved = (f"{paths.stand_in(top)}/{rest}" for top, rest in paths.splits(posixpath.normpath(text)))
        text = next((each for each in saved if each in bundle.stood_in), text)
    return posixpath.normpath(text if paths.is_absolute(text) else posixpath.join(folder, text))


def _bundle_for(path: Path) -> Bundle | None:
    return None if path.is_relative_to(BUNDLED) else _serving.get()


def is_dir(path: Path) -> bool:
    if _bundle_for(path):
        return bool(names_in(path))
    with suppress(OSError, ValueError):
        return path.is_dir()
    return False


def exists(path: Path) -> bool:
    if bundle := _bundle_for(path):
        return absolute(path) in bundle.files or is_dir(path)
    with suppress(OSError, ValueError):
        return path.exists()
    return False


def is_file(path: Path) -> bool:
    return exists(path) and not is_dir(path)


def names_in(folder: Path) -> list[str]:
    """The names in a folder, in an order that is the same on every system. Empty for anything but a folder."""
    names: set[str] = set()
    if bundle := _bundle_for(folder):
        prefix = absolute(folder).rstrip("/") + "/"
        names = {key.removeprefix(prefix).partition("/")[0] for key in bundle.files if key.startswith(prefix)}
    else:
        with suppress(OSError, ValueError):
            names = {each.name for each in folder.iterdir()}
    return sorted(names, key=lambda name: (_folded(name), name))


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()


def locate(folder: Path, written: str) -> Path:
    """The path that a file gives. Backslashes, letter case and accents count as they do on Windows and macOS."""
    if written.startswith(paths.PACKAGE):
        return Path(f"{BUNDLED}{written.removeprefix(paths.PACKAGE)}")
    if paths.has_stand_in(written) or paths.is_from_windows(written):
        folder = Path()
    if exists(folder / written):
        return folder / written
    path = folder
    for part in Path(paths.with_slashes(written)).parts:
        alike = [] if exists(path / part) else [name for name in names_in(path) if _folded(name) == _folded(part)]
        path /= alike[0] if len(alike) == 1 else part
    return path


def begins_with(path: Path, signature: bytes) -> bool:
    """False for a pipe, as looking would use it up, and for what cannot be read."""
    if _bundle_for(path):
        return is_file(path) and read_bytes(path, limit=sys.maxsize).startswith(signature)
    with suppress(OSError, ValueError):
        if path.is_file():
            with path.open("rb") as file:
                return file.read(len(signature)) == signature
    return False


def image_format(path: Path) -> str | None:
    return next((name for name, signature in IMAGE_SIGNATURES.items() if begins_with(path, signature)), None)


def read_bytes(path: Path, asked_at: Place | None = None, limit: int = MAX_FILE_BYTES) -> bytes:
    if not exists(path):
        similar = [name for name in names_in(path.parent) if name.lower().endswith(path.suffix.lower())]
        hint = unknown("file", path.name, similar).partition("; did you mean")[2]
        message = f"there is no such file{f' as {path}' if asked_at else ''}{hint and '; did you mean'}{hint}"
        raise error_at(asked_at or str(path), message)
    bundle, too_large = _bundle_for(path), error_at(str(path), f"larger than the limit of {limit // 2**20} MB")
    try:
        if bundle:
            data = bundle.files[absolute(path)]
        elif path.stat().st_size > limit:
            raise too_large
        else:
            with path.open("rb") as file:  # in pieces, since asking for `limit` bytes would reserve them
                data = b"".join(itertools.islice(iter(lambda: file.read(_PIECE), b""), limit // _PIECE + 1))
    except (OSError, KeyError) as error:
        cause = getattr(error, "strerror", "it is a folder")
        raise error_at(asked_at or str(path), f"cannot read {path if asked_at else 'it'}: {cause}") from None
    if len(data) > limit:  # a pipe has no size beforehand
        raise too_large
    for recorded in () if path.is_relative_to(BUNDLED) else _recording.get():
        key = recorded.spellings[path.as_posix()] = absolute(path)
        recorded.files[key] = data
    return data


def _refuse_image(path: Path) -> None:
    if found := image_format(path):
        raise error_at(str(path), f"this is a {found} image, and not a scenario, a map or other text")


def read_text(path: Path, asked_at: Place | None = None) -> str:
    """The text of a UTF-8 file, or of a UTF-16 one with a byte order mark, with `\\n` between lines."""
    data = read_bytes(path, asked_at)
    try:
        text = data.decode("utf-16" if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) else "utf-8-sig")
    except UnicodeDecodeError as error:
        _refuse_image(path)
        before = data[: error.start]
        place = Place(str(path), before.count(b"\n") + 1, len(before) - before.rfind(b"\n"))
        raise error_at(place, "this is not UTF-8 text; save the file as UTF-8") from None
    if "\0" in text:
        _refuse_image(path)
        raise error_at(Place(str(path), 1, 1), "this is not UTF-8 text; save the file as UTF-8")
    # An accented letter is one character however it was typed, so names match and drawings keep their columns.
    return unicodedata.normalize("NFC", text.replace("\r\n", "\n").replace("\r", "\n"))
