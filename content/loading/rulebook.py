"""What a scenario's documents define, before there is a world: plugins, prototypes, patches and systems."""

from dataclasses import dataclass, field

from ...ecs.registry import BASE_PACK, PLUGIN_PACK, Registry
from ...ecs.schema.nodes import ContentError, Node, Problem, Problems
from ...ecs.schema.reading import read_bool
from ...systems import builtin
from .documents import Document, beside, merge
from .first_names import let_later_names_give_way
from .parameters import Substitution, parameters
from .plugins import comes_from, import_plugin, names_file, resolve_plugins


@dataclass(slots=True)
class Rulebook:
    registry: Registry
    documents: list[Document]
    """With their parameters filled in."""
    sections: dict[str, Node]
    """The merged top-level entries."""
    overrides: dict[str, str | None] = field(default_factory=dict)
    """For each system that is switched off or replaced, what runs in its place."""
    warnings: list[Problem] = field(default_factory=list)


def read_rulebook(documents: list[Document], plugins: object, trust: bool, problems: Problems) -> Rulebook:
    """Faults go to `problems`. One in a plugin raises them at once, since all that it defines would be missed."""
    substitution = Substitution(parameters(documents), problems)
    documents = [Document(each.pack, substitution.apply(each.root)) for each in documents]
    registry = Registry()
    packs = dict.fromkeys(each.pack for each in reversed(documents) if not each.is_settings)
    registry.packs += [pack for pack in reversed(packs) if pack not in (BASE_PACK, PLUGIN_PACK)]
    registry.take_up(builtin.definitions(), BASE_PACK)
    let_later_names_give_way(registry)
    _take_up_plugins(registry, documents, resolve_plugins(plugins), trust, problems)

    rulebook = Rulebook(registry, documents, dict(merge(documents).mapping()))
    for step in (_add_prototypes, _add_patches, _choose_systems):
        for document in documents:
            with problems.gather():
                step(rulebook, document, problems)
    return rulebook


def _take_up_plugins(
    registry: Registry, documents: list[Document], given: list[object], trust: bool, problems: Problems
) -> None:
    """The only place where data can lead to code."""
    faults = Problems()
    for document in documents:
        for node in document.entry("plugins").items():
            with faults.gather():
                if trust:
                    registry.take_up(import_plugin(node), document.pack)
                elif same := [each for each in given if names_file(node) and comes_from(each, beside(node))]:
                    registry.take_up(same, document.pack)  # the user has named this very file
                else:
                    raise node.error(f"the plugin {node.text()} is code; pass --trust (trust=True) to run it")
    if faults.found:
        raise ContentError(*problems.found, *faults.found)
    registry.take_up(given)


def _add_prototypes(rulebook: Rulebook, document: Document, problems: Problems) -> None:
    prototypes, packs = rulebook.registry["prototype"], rulebook.registry.packs
    for name, node in document.entry("prototypes").mapping().items():
        known = prototypes.try_qualify(name, document.pack)
        with problems.gather():
            if document.is_settings and (known or "is" not in node.mapping()):
                continue  # a setting changes a prototype as a patch does
            if ":" in name:
                raise node.key_error("a prototype's name has no ':'; to change another pack's, list it under `patch`")
            if known == f"{document.pack}:{name}":
                raise node.key_error(f"'{name}' is already defined at {prototypes[known].key_place}")
            if known and (owner := known.partition(":")[0]) != BASE_PACK and owner in packs:
                message = f"this is a new '{name}', and leaves {known} as it is; to change that, list it under `patch`"
                rulebook.warnings += node.key_error(message).problems
            prototypes.add(document.pack, name, node)


def _add_patches(rulebook: Rulebook, document: Document, problems: Problems) -> None:
    registry = rulebook.registry
    for key in ("patch", "prototypes") if document.is_settings else ("patch",):
        for name, node in document.entry(key).mapping().items():
            with problems.gather():
                qualified = registry["prototype"].qualify(name, node.key_place or node.place)
                if registry["prototype"][qualified] is not node:
                    registry.patches.setdefault(qualified, []).append(node)


def _choose_systems(rulebook: Rulebook, document: Document, problems: Problems) -> None:
    """`systems: {name: false}` switches one off, and `{name: other}` runs another in its place."""
    systems = rulebook.registry["system"]
    for name, choice in document.entry("systems").mapping().items():
        with problems.gather():
            qualified = systems.qualify(name, choice.key_place or choice.place)
            try:
                rulebook.overrides[qualified] = qualified if read_bool(choice) else None
            except ContentError:
                rulebook.overrides[qualified] = systems.qualify(choice.text(), choice.place)
