"""What the readers of all editors share: their files, their limits, and the pieces of their art."""

import json
import math
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from ....components.tilemap import MAX_TILES
from ....ecs.schema.nodes import ContentError, Node, Place, error_at
from ....ecs.schema.reading import read_float, read_int
from ...io.files import locate
from ...io.images import MAX_PIXELS, MAX_SIDE, ImageFile, Images
from ..artwork import SOLID, UNTINTED, Piece, Stamp, Tint
from .notes import Notes
from .outlines import Frame

MAX_CELLS = 4 * MAX_TILES
"""In all layers together."""
MAX_STAMPS = 1_000_000
"""Pictures that are not on a grid."""
FARTHEST = 10**7


class Reading:
    def __init__(self, images: Images) -> None:
        self.warnings, self.omissions = Notes(), Notes()
        self.pieces = {Piece(None, 0, 0, 1, 1): SOLID}
        self.has_gaps = False
        self._images, self._cells, self._stamps, self._pixels = images, 0, 0, 0
        self._paths: dict[tuple[Path, str], Path] = {}

    def count_cells(self, count: int, place: Place) -> None:
        """Call before they are unpacked."""
        self._cells += count
        if self._cells > MAX_CELLS or count > MAX_TILES:
            limits = f"{MAX_TILES:,} cells in a layer, or {MAX_CELLS:,} in all"
            raise error_at(place, f"this unpacks to more than the limit of {limits}")

    def may_stamp(self, count: int, place: Place) -> bool:
        if self._stamps + count > MAX_STAMPS:
            self.warnings.add(place, f"pictures past the limit of {MAX_STAMPS:,} are not drawn")
            return False
        self._stamps += count
        return True

    def image(self, file: Path, written: str, place: Place, transparent: str = "") -> ImageFile | None:
        if (file, written) not in self._paths:
            self._paths[file, written] = locate(file.parent, written)
        key = tuple(round(255 * each) for each in colour(transparent)[:3]) if transparent else None
        image = self._images.get(self._paths[file, written], place, key)
        self.has_gaps |= image is None
        return image

    def stamp(self, piece: Piece, frame: Frame, tint: Tint = UNTINTED) -> Stamp | None:
        """None for a piece that is not there to draw."""
        if piece not in self.pieces:
            if piece.image is None or min(piece[3:]) < 1 or max(map(abs, piece[1:])) > MAX_SIDE:
                return None
            if self._pixels + piece.width * piece.height > MAX_PIXELS:
                self.warnings.add(piece.image.asked_at, f"tiles past the limit of {MAX_PIXELS:,} pixels are not drawn")
                return None
            self._pixels += piece.width * piece.height
            self.pieces[piece] = len(self.pieces)
        corner, across, down = frame
        if not max(map(abs, frame)) < FARTHEST:
            return None
        return self.pieces[piece], corner.real, corner.imag, across.real, across.imag, down.real, down.imag, *tint

    def fill(self, frame: Frame, tint: Tint) -> Stamp | None:
        return self.stamp(next(iter(self.pieces)), frame, tint)


def colour(text: str) -> Tint:
    """From `#rrggbb` or `#aarrggbb`."""
    if not (found := re.fullmatch(r"#?([0-9a-fA-F]{2})?([0-9a-fA-F]{6})", text.strip())):
        raise ValueError(f"{text[:40]!r} is not a colour")
    red, green, blue = bytes.fromhex(found[2])
    return red / 255, green / 255, blue / 255, int(found[1] or "ff", 16) / 255


def tinted(tint: Tint, by: Tint = UNTINTED, opacity: float = 1) -> Tint:
    return tint[0] * by[0], tint[1] * by[1], tint[2] * by[2], tint[3] * by[3] * min(max(opacity, 0), 1)


def whole(value: Any, key: str) -> int:
    return value if type(value) is int and abs(value) < 2**40 else int(_read(read_int, value, key))


def number(value: Any, key: str) -> float:
    found = float(value) if type(value) is int else _read(read_float, value, key)
    if not (math.isfinite(found) and abs(found) < 2**40):
        raise ValueError(f"{key}: {found:g} is too large")
    return found


def _read(read: Any, value: Any, key: str) -> float:
    try:
        return read(Node(value, Place(key)))  # type: ignore[no-any-return]
    except ContentError as error:
        raise ValueError(f"it has no '{key}'" if value is None else str(error)) from None


@contextmanager
def blaming(editor: str, place: Place, what: str = "this") -> Iterator[None]:
    """A missing or ill-typed entry shows as one of Python's own errors."""
    try:
        yield
    except ContentError:
        raise
    except (ValueError, TypeError, LookupError, AttributeError, ArithmeticError) as error:
        cause = f"it has no {error}" if isinstance(error, KeyError) else error
        raise error_at(place, f"cannot read {what} as {editor} writes it: {cause}") from None
    except RecursionError:
        raise error_at(place, "nested too deeply") from None


def parse_json(text: str, path: Path) -> dict[str, Any]:
    def as_dict(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        entries = dict(pairs)
        if len(entries) < len(pairs):
            twice = next(key for (key, _), first in zip(pairs, [*entries, None]) if key != first)
            raise error_at(str(path), f"'{twice}' is given twice in one object")
        return entries

    if not text.strip():
        raise error_at(Place(str(path), 1, 1), "the file is empty")
    try:
        root = json.loads(text, object_pairs_hook=as_dict)
    except json.JSONDecodeError as error:
        raise error_at(Place(str(path), error.lineno, error.colno), f"not valid JSON: {error.msg}") from None
    if not isinstance(root, dict):
        raise error_at(Place(str(path), 1, 1), "expected a JSON object")
    return root
