"""The file of a save: a zip of NumPy arrays, of which one is JSON."""

import hashlib
import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from ...ecs.fields import Array
from ...ecs.schema.nodes import ContentError, Node, Place, error_at
from ...ecs.state.codec import Unfit
from ...ecs.state.migrations import StoredState
from ..io.archives import read_archive, write_archive
from ..io.files import Bundle
from ..loading.documents import Document
from ..loading.origin import Origin
from .embedded_content import EmbeddedContent
from .migrations import bring_up_to_date, current_format
from .portable_paths import made_portable, place_here

KIND = "saved state"
_JSON = "json"
_SCALARS = (str, int, float, type(None))


@dataclass(frozen=True, slots=True)
class Saved:
    release: str
    content: EmbeddedContent
    state: dict[str, Any]
    arrays: dict[str, Array]


def write_save(path: Path, saved: Saved) -> None:
    content, places = saved.content, dict[Place, int]()
    documents, origin = made_portable(content.documents, content.origin)
    body = {
        "name": content.name,
        "seed": origin.seed,
        "named_plugins": origin.plugins,
        "folder": origin.bundle.folder,
        "files": list(origin.bundle.files),
        "documents": [[each.pack, _node_data(each.root, places)] for each in documents],
        "places": [(place.file, place.line, place.column, place.pack) for place in places],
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
        places = [Place(str(file), int(line), int(column), str(pack)) for file, line, column, pack in body["places"]]
        places = [place_here(place, str(body["folder"])) for place in places]
        documents = [Document(str(pack), _node_of(root, places)) for pack, root in body["documents"]]
        bundle = Bundle(str(body["folder"]), files, {key: key for key in files})
        origin = Origin(int(body["seed"]), bundle, [str(each) for each in body["named_plugins"]])
        bring_up_to_date(StoredState(body["state"], arrays), header["format"])
        needs = {plugin: [str(each) for each in names] for plugin, names in header["plugins"].items()}
        return Saved(
            str(header["release"]), EmbeddedContent(str(body["name"]), documents, origin, needs), body["state"], arrays
        )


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


def _node_data(node: Node, places: dict[Place, int]) -> list[Any]:
    value = node.value
    if type(value) is dict:
        value = {key: _node_data(entry, places) for key, entry in value.items()}
    elif type(value) is list:
        value = [_node_data(entry, places) for entry in value]
    elif not isinstance(value, _SCALARS):
        raise Unfit(f"{node.place} is a Python {type(value).__name__}; write it as plain data")
    key_place = node.key_place and places.setdefault(node.key_place, len(places))
    return [value, places.setdefault(node.place, len(places)), key_place, node.quoted]


def _node_of(data: list[Any], places: list[Place]) -> Node:
    value, place, key_place, quoted = data
    if isinstance(value, dict):
        value = {key: _node_of(entry, places) for key, entry in value.items()}
    elif isinstance(value, list):
        value = [_node_of(entry, places) for entry in value]
    return Node(value, places[place], None if key_place is None else places[key_place], bool(quoted))
