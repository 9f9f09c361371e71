"""Gathers the files of a scenario and its mods, in load order."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from ...ecs.registry import BASE_PACK, PLUGIN_PACK
from ...ecs.schema.nodes import Node, Place, Problems, error_at, unknown
from ...ecs.schema.reading import read_int
from ..io import files
from ..io.yaml_nodes import read_yaml
from ..maps.formats import format_of
from .documents import FORMAT, PACKS, SCENARIO_PACK, Document, beside, bundled

MAX_FILES = 1000
MAX_INCLUDE_DEPTH = 32
MANIFEST = "pack.yaml"
MANIFEST_KEYS = ("name", "description", "needs", "after", "demo")
_SUFFIXES = (".yaml", ".yml")


@dataclass(slots=True)
class _Pack:
    """A folder or a single file, with what its `pack:` entry says."""

    path: Path
    asked_at: Place | None
    manifest: dict[str, Node] = field(default_factory=dict)

    @property
    def name(self) -> str:
        if "name" in self.manifest:
            return self.manifest["name"].text()
        path = Path(files.absolute(self.path))
        return (path.name if files.is_dir(self.path) else path.stem).replace(":", "-")

    def listed(self, key: str) -> list[Node]:
        return self.manifest[key].items() if key in self.manifest else []


class Gatherer:
    """Collects documents, so that each follows what it includes and each pack follows those that it needs.

    Faults that leave the rest readable go to `problems`.
    """

    def __init__(self, mods: Iterable[str | Path] = ()) -> None:
        self.documents: list[Document] = []
        self.problems = Problems()
        self._unreadable = Problems()
        self._names: dict[str, str] = {}  # of the packs so far, by their paths
        self._opening: list[str] = []
        self._seen: set[str] = set()
        self._depth = 0
        self._entities: dict[tuple[str, str], tuple[int, Place]] = {}
        self._add_pack(_Pack(PACKS / BASE_PACK, None), BASE_PACK)
        self._mods = [_open(Path(mod), Place("--mod")) for mod in mods]

    def add_scenario(self, source: Path | Node) -> None:
        """Add the scenario, and then the mods."""
        with self._unreadable.gather():
            if isinstance(source, Node):
                self._add(source, SCENARIO_PACK)
            else:
                self._add_pack(_open(source, None), SCENARIO_PACK, with_demo=True)
        for mod in self._mods:
            with self._unreadable.gather():
                self._add_pack(mod)
        if self._unreadable.found:  # whatever such a file defines would only be reported as missing
            self.problems.found += self._unreadable.found
            self.problems.raise_any()

    def _add_pack(self, pack: _Pack, name: str | None = None, *, with_demo: bool = False) -> None:
        key = files.absolute(pack.path)
        if key in self._names:
            return
        self._names[key] = name = name if name and "name" not in pack.manifest else self._free_name(pack)
        self._check_depth(len(self._opening), pack.asked_at)
        self._opening.append(name)
        try:
            for wanted in pack.listed("needs"):
                self._add_earlier(wanted, pack, needed=True)
            for wanted in pack.listed("after"):
                self._add_earlier(wanted, pack, needed=False)
        finally:
            self._opening.pop()
        demos = [(beside(demo), demo.place) for demo in pack.listed("demo")]
        paths = list(self._files_of(pack.path)) if files.is_dir(pack.path) else [pack.path]
        if not paths:
            raise error_at(pack.asked_at or str(pack.path), f"the folder {pack.path} has no .yaml file")
        for path in sorted(paths, key=lambda each: each.name.lower() != MANIFEST):
            if all(files.absolute(path) != files.absolute(demo) for demo, _ in demos):
                self._add_file(path, name, pack.asked_at)
        for path, place in demos if with_demo else ():
            self._add_file(path, name, place)

    def _free_name(self, pack: _Pack) -> str:
        taken, name = {*self._names.values(), PLUGIN_PACK, SCENARIO_PACK}, pack.name
        if (chosen := pack.manifest.get("name")) and (name in taken or ":" in name or not name):
            raise chosen.error(f"there is already a pack '{name}'" if name in taken else "expected a name without ':'")
        candidates = [name, *(f"{name}-{number}" for number in range(2, len(taken) + 2))]
        return next(each for each in candidates if each not in taken)

    def _add_earlier(self, wanted: Node, pack: _Pack, *, needed: bool) -> None:
        """A pack is found among the mods, beside the one that needs it, or in the package."""
        name = wanted.text()
        if name in self._opening:
            cycle = " -> ".join([*self._opening[self._opening.index(name) :], name])
            raise wanted.error(f"packs wait for each other: {cycle}")
        if name in self._names.values():
            return
        if mod := next((each for each in self._mods if each.name == name), None):
            self._add_pack(mod)
        elif needed:
            folder = Path(os.path.normpath(pack.path / os.pardir))
            known = {each: folder / each for each in files.names_in(folder) if files.is_dir(folder / each)}
            if (path := known.get(name) or _bundled(name)) is None:
                advice = f"put it beside {pack.name}, or load it with --mod"
                raise wanted.error(f"{unknown('pack', name, [*self._names.values(), *known])} ({advice})")
            self._add_pack(_open(path, wanted.place))

    def _files_of(self, folder: Path, depth: int = 0) -> Iterator[Path]:
        self._check_depth(depth, Place(str(folder)))
        for name in files.names_in(folder):
            if name.startswith((".", "__")):  # such as .venv and __MACOSX
                continue
            if files.is_dir(folder / name):
                yield from self._files_of(folder / name, depth + 1)
            elif name.lower().endswith(_SUFFIXES):
                yield folder / name

    def _check_depth(self, depth: int, place: Place | None) -> None:
        if depth > MAX_INCLUDE_DEPTH:
            raise error_at(place or "include", f"includes, packs or folders go more than {MAX_INCLUDE_DEPTH} deep")

    def _add_file(self, path: Path, pack: str, asked_at: Place | None) -> None:
        if files.absolute(path) in self._seen:
            return
        if len(self._seen) >= MAX_FILES:
            raise error_at(asked_at or str(path), f"more than {MAX_FILES} files are included")
        self._seen.add(files.absolute(path))
        with self._unreadable.gather():
            if found := format_of(path, asked_at):
                raise error_at(asked_at or str(path), f"{path.name} is a map from {found}; give it as the map's `file`")
            self._add(read_yaml(path, pack, asked_at, self.problems), pack)

    def _add(self, root: Node, pack: str) -> None:
        document, first_included = Document(pack, Node(root.mapping(), root.place)), len(self.documents)
        if not (version := document.entry("format")).is_null and read_int(version) != FORMAT:
            raise version.error(f"this release reads format {FORMAT}, not {version.value}")
        self._depth += 1
        try:
            for included in document.entry("include").items():
                self._include(included, pack)
        finally:
            self._depth -= 1
        with self.problems.gather():
            self._check_entity_names(document, first_included)
        self.documents.append(document)

    def _include(self, included: Node, pack: str) -> None:
        self._check_depth(self._depth, included.place)
        path = beside(included)
        if not files.is_file(path) and not files.is_dir(path) and (packaged := _bundled(included.text())):
            self._add_pack(_open(packaged, included.place))
        elif files.is_dir(path):
            self._add_pack(_open(path, included.place))
        else:
            self._add_file(path, pack, included.place)

    def _check_entity_names(self, document: Document, first_included: int) -> None:
        """Within a pack, a file may only change the entities of files that it includes."""
        entities = document.entry("entities")
        for name, entity in entities.value.items() if entities.is_mapping else ():
            here = len(self.documents), entity.key_place or entity.place
            index, place = self._entities.setdefault((document.pack, name), here)
            if index < first_included:
                self.problems.found += entity.key_error(f"'{name}' is already defined at {place}").problems


def _bundled(name: str) -> Path | None:
    return PACKS / name if name in files.names_in(PACKS) else bundled().get(name)


def _open(path: Path, asked_at: Place | None) -> _Pack:
    """Read a pack's manifest. The faults of its file are reported when that is added."""
    file, root = files.locate(path, MANIFEST) if files.is_dir(path) else path, None
    with Problems().gather():
        if "pack" in files.read_text(file):  # spares a large scenario from being parsed twice
            root = read_yaml(file, problems=Problems()).mapping().get("pack")
    return _Pack(path, asked_at, root.mapping(*MANIFEST_KEYS) if root else {})
