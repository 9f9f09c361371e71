"""Files of arrays with a JSON header, which NumPy opens as `.npz`: saves, networks, solutions and checkpoints."""

import io
import json
import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from ...ecs.atomic_write import replacing
from ...ecs.fields import Array
from ...ecs.schema.nodes import ContentError, Place, error_at
from .files import read_bytes

_HEADER = "header"
_ARRAY_HEADER_BYTES = 4096  # at most
MAX_ARCHIVE_BYTES = 2**30
"""Packed or unpacked."""
_BOUNDED_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)  # the others unpack a piece whole, whatever it claims


def write_archive(
    path: Path,
    kind: str,
    version: int,
    header: Mapping[str, Any],
    arrays: Mapping[str, Array],
    *,
    compress: bool = True,
) -> None:
    contents: dict[str, Any] = {_HEADER: np.array(json.dumps({"kind": kind, "format": version, **header})), **arrays}
    _check_size(sum(array.nbytes + _ARRAY_HEADER_BYTES for array in contents.values()), path)
    method = zipfile.ZIP_DEFLATED if compress else zipfile.ZIP_STORED
    # NumPy's own level of compression takes four times as long.
    with replacing(path) as temporary, zipfile.ZipFile(temporary, "w", method, compresslevel=1) as archive:
        for name, array in contents.items():
            with archive.open(f"{name}.npy", "w") as member:
                np.save(member, array, allow_pickle=False)


def _check_size(unpacked: int, path: Path) -> None:
    if unpacked > MAX_ARCHIVE_BYTES:
        raise error_at(str(path), f"unpacked, it is larger than the limit of {MAX_ARCHIVE_BYTES // 2**20} MB")


def read_archive(
    path: Path, kind: str, version: int, asked_at: Place | None = None
) -> tuple[dict[str, Any], dict[str, Array]]:
    """The header and the arrays of a file of this kind, whose `format` is this version or an earlier one."""
    place = asked_at or str(path)
    data = read_bytes(path, asked_at, MAX_ARCHIVE_BYTES)
    try:
        with io.BytesIO(data) as file:
            members = zipfile.ZipFile(file).infolist()
            _check_size(sum(member.file_size for member in members), path)
            if any(member.compress_type not in _BOUNDED_METHODS for member in members):
                raise ValueError
            file.seek(0)
            with np.load(file, allow_pickle=False) as archive:
                arrays = {name: np.asarray(archive[name]) for name in archive.files}
        header = dict(json.loads(str(arrays.pop(_HEADER))))
    except ContentError:
        raise
    except OSError as error:
        raise error_at(place, f"cannot read {path}: {error.strerror or error}") from None
    except Exception:  # zipfile, zlib and NumPy's parser of headers each have several of their own
        raise error_at(place, f"{path} is not a file of {kind}, or it is damaged") from None
    if header.get("kind") != kind:
        raise error_at(place, f"{path} holds {header.get('kind')}, not {kind}")
    if type(found := header.get("format")) is not int or not 1 <= found <= version:
        advice = "; a later release wrote it" if type(found) is int and found > version else ""
        raise error_at(place, f"{path} has format {found}, and this release reads up to format {version}{advice}")
    return header, arrays
