"""Gathers a scenario's files, in load order, and merges them into one tree."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..ecs.reading import read_int
from ..ecs.registry import BASE_PACK
from ..ecs.source import Node, Place, Problems, error_at, unknown
from .yaml_nodes import parse_yaml, read_yaml

FORMAT = 1
PACKS = Path(__file__).parent / "packs"
SCENARIOS = Path(__file__).parent / "scenarios"
SCENARIO_PACK = "scenario"
MAX_FILES = 1000
_PARAMETER = re.compile(r"\$\{([^{}]*)\}")


@dataclass(slots=True)
class Document:
    pack: str
    root: Node


def beside(node: Node) -> Path:
    """The path that a node gives, relative to the file that it stands in."""
    return (Path(node.place.file).parent if node.place.line else Path()) / node.text()


class Gatherer:
    """Collects documents so that each follows those it includes."""

    def __init__(self) -> None:
        self.documents: list[Document] = []
        self._seen: set[Path] = set()
        self.add_path(PACKS / BASE_PACK, BASE_PACK)

    def add_path(self, path: Path, pack: str, asked_at: Place | None = None) -> None:
        if path.resolve() in self._seen:
            return
        self._seen.add(path.resolve())
        if len(self._seen) > MAX_FILES:
            raise error_at(asked_at or str(path), f"more than {MAX_FILES} files are included")
        if not path.is_dir():
            self.add(read_yaml(path, pack, asked_at), pack)
            return
        files = sorted(each for each in path.rglob("*") if each.suffix.lower() in (".yaml", ".yml"))
        if not files:
            raise error_at(asked_at or str(path), f"the folder {path} has no .yaml file")
        for file in files:
            self.add_path(file, pack, asked_at)

    def add(self, root: Node, pack: str) -> None:
        entries = root.mapping()
        if "format" in entries and (version := read_int(entries["format"])) != FORMAT:
            raise entries["format"].error(f"this release reads format {FORMAT}, not {version}")
        for included in entries["include"].items() if "include" in entries else ():
            path = beside(included)
            if not path.exists() and (PACKS / included.text()).is_dir():
                path = PACKS / included.text()
            self.add_path(path, path.resolve().name if path.is_dir() else pack, included.place)
        self.documents.append(Document(pack, Node(entries, root.place)))


def settings_document(settings: Mapping[str, Any] | Iterable[str], earlier: list[Document]) -> Document:
    """`a.b=value` as a last document. A bare name that `params` defines means that parameter."""
    params = parameters(earlier)
    root = Node({}, Place("--set", pack=SCENARIO_PACK))
    for setting in [settings] if isinstance(settings, str) else settings:
        if isinstance(settings, Mapping):
            path, place = setting, Place(f"--set {setting}", pack=SCENARIO_PACK)
            node = Node.of(settings[setting], place)
        else:
            path, equals, text = setting.partition("=")
            place = Place(f"--set {path}", pack=SCENARIO_PACK)
            if not equals:
                raise error_at(place, "expected a.b=value")
            node = Node.of(parse_yaml(text, place.file).plain(), place, quoted=False)
        keys = ["params", path] if path in params else path.split(".")
        if keys[0] == "params" and len(keys) > 1 and keys[1] not in params:
            raise error_at(place, unknown("parameter", keys[1], params))
        for key in reversed(keys):
            node = Node({key.strip(): node}, place)
        root = root.merged_with(node)
    return Document(SCENARIO_PACK, root)


def parameters(documents: list[Document]) -> dict[str, Node]:
    found: dict[str, Node] = {}
    for document in documents:
        if "params" in document.root.value:
            found |= document.root.value["params"].mapping()
    return found


def substitute(node: Node, params: dict[str, Node], problems: Problems) -> Node:
    """Replace `${name}`. Standing alone it takes the parameter's value, whatever its shape."""
    value = node.value
    if isinstance(value, dict):
        value = {key: substitute(entry, params, problems) for key, entry in value.items()}
    elif isinstance(value, list):
        value = [substitute(entry, params, problems) for entry in value]
    elif isinstance(value, str) and "${" in value:
        with problems.gather():
            if missing := [name for name in _PARAMETER.findall(value) if name not in params]:
                raise node.error(unknown("parameter", missing[0], params))
            if whole := _PARAMETER.fullmatch(value):
                given = params[whole[1]]
                return Node(given.value, given.place, node.key_place, given.quoted)
            value = _PARAMETER.sub(lambda match: params[match[1]].text(), value)
    return node if value is node.value else Node(value, node.place, node.key_place, node.quoted)
