"""All the content of a world in one value, from which it can be loaded where its files are not."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from ..ecs import World
from ..ecs.registry import BASE_PACK, Registry
from ..ecs.source import Node, Place, error_at
from ..ecs.state_classes import is_ours, source_name
from .documents import Document, Gatherer, settings_document
from .origin import Origin, flatten, standing_in
from .plugins import resolve_plugins
from .scenario import Scenario, assemble


@dataclass(frozen=True, slots=True)
class Parcel:
    name: str
    documents: list[Document]
    """Without the base pack, which each release brings itself."""
    origin: Origin
    needs: dict[str, list[str]]
    """For each plugin, what it defines."""

    @classmethod
    def of(cls, world: World) -> "Parcel":
        scenario = world.resource(Scenario)
        documents = [document for document in scenario.documents if document.pack != BASE_PACK]
        return cls(scenario.name, documents, world.resource(Origin), _plugins_in(world.registry))

    def changed(self, mods: Iterable[str | Path], settings: Mapping[str, Any] | Iterable[str]) -> "Parcel":
        """With more mods and settings on top."""
        gatherer = Gatherer()
        base = len(gatherer.documents)
        gatherer.documents += self.documents
        for mod in [mods] if isinstance(mods, str | Path) else mods:
            gatherer.add_path(Path(mod), Path(mod).resolve().stem, Place("--mod"))
        last = settings_document(settings, gatherer.documents)
        return replace(self, documents=gatherer.documents[base:] + ([last] if last.root.value else []))

    def load(self, seed: int | None, plugins: object, *, trust: bool) -> World:
        """Its own plugins are code, and run only with `trust`. The caller's `plugins` stand in for them."""
        given = flatten(plugins)
        files = {Path(each).name: each for each in given if isinstance(each, str | Path)}
        if trust:
            given = [each for each in self.origin.plugins if Path(each).name not in files] + given
        else:
            self._check_supplied(given)
        listed = {Path(node.text()).name for document in self.documents for node in _listed(document)}
        given = [each for each in given if not (isinstance(each, str | Path) and Path(each).name in listed)]
        documents = Gatherer().documents + [_with_stand_ins(each, files, trust) for each in self.documents]
        own_files = {key: data for key, data in self.origin.files.items() if Path(key).name not in files}
        with standing_in(own_files):
            # Without `trust`, the documents by now list only what the caller named.
            world = assemble(self.name, documents, seed=seed, plugins=given, trust=True)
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


def _listed(document: Document) -> list[Node]:
    entries = document.root.mapping()
    return entries["plugins"].items() if "plugins" in entries else []


def _with_stand_ins(document: Document, files: Mapping[str, str | Path], trust: bool) -> Document:
    """The caller's file of the same name takes a listed plugin's place, and so joins the same pack."""
    if not _listed(document):
        return document
    plugins = []
    for node in _listed(document):
        if (name := Path(node.text()).name) in files:
            plugins.append(Node(str(files[name]), Place("--plugin", pack=document.pack), quoted=True))
        elif trust:
            plugins.append(node)
    entries = document.root.mapping() | {"plugins": Node(plugins, document.root.place)}
    return replace(document, root=replace(document.root, value=entries))
