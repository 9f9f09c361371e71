"""The content that is embedded in a save, from which its world can be loaded where its files are not."""

import posixpath
from collections.abc import Mapping
from contextvars import copy_context
from dataclasses import dataclass, replace
from pathlib import Path

from ...ecs import World
from ...ecs.definitions import is_ours
from ...ecs.registry import BASE_PACK, Registry
from ...ecs.schema.nodes import Node, Place, error_at
from ...ecs.state.classes import source_name
from ..io import files, paths
from ..loading.documents import Document
from ..loading.gathering import Gatherer
from ..loading.origin import Origin, flatten
from ..loading.plugins import resolve_plugins
from ..loading.scenario import Mods, Scenario, assemble
from ..loading.settings import Settings, settings_document


@dataclass(frozen=True, slots=True)
class EmbeddedContent:
    name: str
    documents: list[Document]
    """Without the base pack, which each release brings itself."""
    origin: Origin
    needs: dict[str, list[str]]
    """For each plugin, what it defines."""

    @classmethod
    def of(cls, world: World) -> "EmbeddedContent":
        scenario = world.resource(Scenario)
        documents = [document for document in scenario.documents if document.pack != BASE_PACK]
        return cls(scenario.name, documents, world.resource(Origin), _plugins_in(world.registry))

    def additions(self, mods: Mods, settings: Settings) -> list[Document]:
        """The documents of more mods and settings, to go on top."""
        gatherer = Gatherer([mods] if isinstance(mods, str | Path) else mods)
        gatherer.add_scenario(Node({}, Place(self.name)))
        gatherer.problems.raise_any()
        added = [each for each in gatherer.documents if each.pack != BASE_PACK]
        added.append(settings_document(settings, self.documents + added))
        return [each for each in added if each.root.value]

    def load(self, additions: list[Document], plugins: object, *, trust: bool, populated: bool = True) -> World:
        """Its own plugins are code, and run only with `trust`. The caller's `plugins` stand in for them."""
        given = flatten(plugins)
        stand_ins = {Path(each).name: each for each in given if isinstance(each, str | Path)}
        if trust:
            given = [each for each in self.origin.plugins if Path(each).name not in stand_ins] + given
        else:
            self._check_supplied(given)
        documents = Gatherer().documents + [_with_stand_ins(each, stand_ins, trust) for each in self.documents]
        own = {
            path: data
            for path, data in self.origin.bundle.files.items()
            if Path(path).name not in stand_ins and (trust or not path.lower().endswith(".py"))
        }
        with files.serving(_moved_here(own, self.origin.bundle.folder)):
            world = assemble(
                self.name, documents + additions, seed=self.origin.seed, plugins=given, trust=trust, populated=populated
            )
        if missing := self._missing_from(world.registry):
            raise error_at(self.name, f"it needs the plugin {missing}; pass it with --plugin (plugins=)")
        return world

    def _check_supplied(self, given: list[object]) -> None:
        registry = Registry()
        registry.take_up(resolve_plugins(given))
        if missing := self._missing_from(registry):
            advice = "pass it with --plugin (plugins=), or let the copy inside run with --trust (trust=True)"
            raise error_at(self.name, f"it needs the plugin {missing}; {advice}")

    def _missing_from(self, registry: Registry) -> str:
        """A plugin counts as there if anything that it defined is, so that it can be renamed and worked on."""
        present = {name for names in _plugins_in(registry).values() for name in names}
        missing = [f"{plugin} ({', '.join(names)})" for plugin, names in self.needs.items() if not present & {*names}]
        return " and ".join(missing)


def _plugins_in(registry: Registry) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for kind in registry.kinds():
        for name, definition in registry[kind].items():
            if registry.name_of(definition) and not is_ours(definition):
                found.setdefault(source_name(definition), []).append(f"{kind} {name.partition(':')[2]}")
    return found


def _with_stand_ins(document: Document, stand_ins: Mapping[str, str | Path], trust: bool) -> Document:
    """The caller's file of the same name takes a listed plugin's place, and so joins the same pack."""
    if (listed := document.entry("plugins")).is_null:
        return document
    plugins = []
    for node in listed.items():
        if (name := paths.file_name(node.text())) in stand_ins and (trust or name.endswith(".py")):
            plugins.append(Node(str(stand_ins[name]), Place("--plugin", pack=document.pack), quoted=True))
        elif trust:
            plugins.append(node)
    entries = document.root.mapping() | {"plugins": Node(plugins, listed.place)}
    return replace(document, root=replace(document.root, value=entries))


def _moved_here(contents: dict[str, bytes], old_folder: str) -> files.Bundle:
    """Each file is found where its relative path leads from the present folder. An early save has absolute ones too."""
    here = files.absolute(Path())
    old = {path: data for path, data in contents.items() if paths.is_absolute(path)}
    relative = {posixpath.relpath(path, old_folder) if path in old else path: data for path, data in contents.items()}
    moved = {posixpath.normpath(posixpath.join(here, path)): data for path, data in relative.items()}
    return files.Bundle(here, _BeforeTheDisk(moved | old), stood_in=frozenset(filter(paths.has_stand_in, contents)))


class _BeforeTheDisk(dict[str, bytes]):
    """Any other file, such as a network that is named only now, is looked for as it would be without these."""

    def __init__(self, contents: dict[str, bytes]) -> None:
        super().__init__(contents)
        self._outside = copy_context()

    def __contains__(self, path: object) -> bool:
        return super().__contains__(path) or self._outside.run(files.is_file, Path(str(path)))

    def __missing__(self, path: str) -> bytes:
        return self._outside.run(files.read_bytes, Path(path))
