"""Unpacks the cells of a tile layer, in any of Tiled's encodings, and never to more than the layer's size."""

import base64
import importlib
import sys
import zlib
from typing import Any

import numpy as np

from ....ecs.fields import Array

_GID = np.dtype("<u4")
_ZLIB_OR_GZIP = zlib.MAX_WBITS | 32


def unpack(data: Any, encoding: str, compression: str, height: int, width: int) -> Array:
    """Each cell's tile, with the bits that flip it, as `[y, x]`. Raises `ValueError` with the cause."""
    count = height * width
    if encoding.lower() == "base64":
        packed = base64.b64decode("".join(data.split()), validate=True)
        cells = np.frombuffer(_decompressed(packed, compression.lower(), count * _GID.itemsize), _GID)
    elif encoding.lower() in ("csv", ""):
        numbers = data.strip().rstrip(",").split(",", count) if isinstance(data, str) else data
        if len(numbers) > count:
            raise ValueError(f"it has more cells than its size of {width} by {height}")
        cells = np.array(list(map(_whole, numbers)), np.int64)
        if len(cells) and not 0 <= cells.min() <= cells.max() <= np.iinfo(_GID).max:
            raise ValueError("a tile's number is out of range")
    else:
        raise ValueError(f"unknown encoding '{encoding}'")
    if len(cells) != count:
        raise ValueError(f"it has {len(cells)} cells, but its size is {width} by {height}")
    return cells.astype(np.uint32).reshape(height, width)


def _whole(number: object) -> int:
    """Some JSON writers give every number a point."""
    return int(number) if isinstance(number, float) and number.is_integer() else int(str(number))


def _decompressed(packed: bytes, compression: str, size: int) -> bytes:
    if not compression:
        return packed
    if compression in ("zlib", "gzip"):
        unpacker, damaged = zlib.decompressobj(_ZLIB_OR_GZIP), zlib.error
    elif compression == "zstd":
        try:
            zstd = importlib.import_module("compression.zstd" if sys.version_info >= (3, 14) else "backports.zstd")
        except ModuleNotFoundError:
            raise ValueError("zstd needs a library: pip install 'entworld[tiled]'") from None
        unpacker, damaged = zstd.ZstdDecompressor(), zstd.ZstdError
    else:
        raise ValueError(f"unknown compression '{compression}'")
    try:
        data: bytes = unpacker.decompress(packed, size + 1)
    except damaged as error:
        raise ValueError(f"its {compression} data is damaged ({error})") from None
    if len(data) > size:
        raise ValueError("it unpacks to more cells than its size")
    if not unpacker.eof:
        raise ValueError(f"its {compression} data is cut short")
    return data
