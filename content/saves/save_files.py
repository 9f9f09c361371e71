"""The file of a save: a zip of NumPy arrays, of which one is JSON."""

import hashlib
import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np

from ...ecs.fields import Array
from ...ecs.schema.nodes import ContentError, error_at
from ...ecs.state.codec import Unfit
from ...ecs.state.migrations import StoredState
from ..io.archives import read_archive, write_archive
from ..io.files import Bundle
from ..loading.documents import Document
from ..loading.origin import Origin
from .embedded_content import EmbeddedContent
from .migrations import bring_up_to_date, current_format
from .portable_paths import file_here, made_portable
from .stored_nodes import levels_of, nested_root_of, places_of, root_of

KIND = "saved state"
_JSON = "json"


@dataclass(frozen=True, slots=True)
class Saved:
    release: str
    content: EmbeddedContent
    state: dict[str, Any]
    arrays: dict[str, Array]


def write_save(path: Path, saved: Saved) -> None:
    content = saved.content
    documents, origin, rename = made_portable(content.documents, content.origin)
    body = {
        "name": content.name,
        "seed": origin.seed,
        "named_plugins": origin.plugins,
        "folder": origin.bundle.folder,
        "files": list(origin.bundle.files),
        "documents": [[each.pack, levels_of(each.root, rename)] for each in documents],
        "state": saved.state,
    }
    blobs = {_JSON: json.dumps(body, separators=(",", ":"), check_circular=False).encode()}
    blobs |= {f"file {number}": data for number, data in enumerate(origin.bundle.files.values())}
    arrays = saved.arrays | {name: np.frombuffer(data, np.uint8) for name, data in blobs.items()}
    header = {"release": saved.release, "plugins": content.needs, "checksum": checksum(arrays)}
    write_archive(path, KIND, current_format(), header, arrays)


def read_save(path: Path) -> Saved:
    """Its state is migrated to the present format."""
    with reading(path):
        header, arrays = read_archive(path, KIND, current_format())
        if header["checksum"] != checksum(arrays):
            raise Unfit("it was changed after it was written")
        body = json.loads(arrays.pop(_JSON).tobytes())
        files = {str(key): arrays.pop(f"file {number}").tobytes() for number, key in enumerate(body["files"])}
        documents = _documents_in(body)
        bundle = Bundle(str(body["folder"]), files, {key: key for key in files})
        origin = Origin(int(body["seed"]), bundle, [str(each) for each in body["named_plugins"]])
        bring_up_to_date(StoredState(body["state"], arrays), header["format"])
        needs = {plugin: [str(each) for each in names] for plugin, names in header["plugins"].items()}
        return Saved(
            str(header["release"]), EmbeddedContent(str(body["name"]), documents, origin, needs), body["state"], arrays
        )


def _documents_in(body: dict[str, Any]) -> list[Document]:
    rename = cache(partial(file_here, folder=str(body["folder"])))
    if "places" not in body:
        return [Document(str(pack), root_of(levels, rename)) for pack, levels in body["documents"]]
    places = places_of(list(zip(*body["places"], strict=True)) or [()] * 4, rename)
    return [Document(str(pack), nested_root_of(root, places)) for pack, root in body["documents"]]


@contextmanager
def reading(path: Path | str) -> Iterator[None]:
    """Report whatever malformed data leads to as a fault of the file."""
    try:
        yield
    except ContentError:
        raise
    except Unfit as error:
        raise error_at(str(path), f"cannot open this save: {error}") from None
    except Exception as error:
        raise error_at(str(path), f"this save is damaged ({type(error).__name__}: {error})") from error


def checksum(arrays: Mapping[str, Array]) -> str:
    digest = hashlib.sha256()
    for name in sorted(arrays):
        digest.update(f"{name} {arrays[name].dtype.str} {arrays[name].shape}".encode())
        digest.update(arrays[name].tobytes())
    return digest.hexdigest()
