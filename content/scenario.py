"""Loads a scenario into a new world."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..ecs import World
from ..ecs.definitions import mark_of
from ..ecs.discovery import modules_in
from ..ecs.reading import read_bool, read_int
from ..ecs.registry import BASE_PACK, Registry
from ..ecs.source import ContentError, Node, Place, Problems, error_at, unknown
from ..systems import builtin
from . import sections as section_package
from .assembly import POPULATE, Assembly, Builder
from .documents import (
    SCENARIO_PACK,
    SCENARIOS,
    Document,
    Gatherer,
    beside,
    parameters,
    settings_document,
    substitute,
)
from .movingai import scenario_of_agents
from .plugins import import_plugin, resolve_plugins

Source = str | Path | Mapping[str, Any]
_SETTINGS = ("format", "description", "seed", "ticks", "params", "include", "plugins", "systems")


@dataclass(frozen=True, slots=True)
class Scenario:
    """A constant of every loaded world: what it was loaded from."""

    name: str
    description: str
    ticks: int | None
    """How long a run lasts at most."""
    documents: list[Document]


def bundled() -> dict[str, Path]:
    """The scenarios that come with the package."""
    return {path.stem: path for path in sorted(SCENARIOS.glob("*.yaml"))}


def load(
    source: Source,
    *,
    seed: int | None = None,
    plugins: object = (),
    mods: Iterable[str | Path] = (),
    set: Mapping[str, Any] | Iterable[str] = (),
    trust: bool = False,
    agents: int | None = None,
) -> World:
    """Make a world from a bundled name, a file, a pack's folder or a dict.

    `set` changes values by their dotted paths. `trust` lets the scenario import its own `plugins`.
    `agents` is the number of rows to take from a Moving AI `.scen` file.
    Raises `ContentError`, with every fault that was found.
    """
    gatherer = Gatherer()
    name = _gather(gatherer, source, agents)
    for mod in [mods] if isinstance(mods, str | Path) else mods:
        gatherer.add_path(Path(mod), Path(mod).resolve().stem, Place("--mod"))
    documents = [*gatherer.documents, settings_document(set, gatherer.documents)]
    return assemble(name, documents, seed=seed, plugins=plugins, trust=trust)


def _gather(gatherer: Gatherer, source: Source, agents: int | None) -> str:
    path = None if isinstance(source, Mapping) else _locate(source)
    suffix = path.suffix.lower() if path else ""
    if agents is not None and suffix != ".scen":
        raise error_at("--agents", "this only applies to a Moving AI .scen file")
    if path is None:
        gatherer.add(Node.of(source, Place("scenario", pack=SCENARIO_PACK)), SCENARIO_PACK)
    elif suffix == ".scen":
        gatherer.add(scenario_of_agents(path, agents), SCENARIO_PACK)
    elif suffix == ".map":
        gatherer.add(Node.of({"map": {"file": path}}, Place(str(path))), SCENARIO_PACK)
    else:
        gatherer.add_path(path, SCENARIO_PACK)
    return path.stem if path else "scenario"


def _locate(source: str | Path) -> Path:
    path = Path(source)
    if isinstance(source, str) and source in bundled() and not path.is_file():
        return bundled()[source]
    if not path.exists():
        named = not path.suffix and len(path.parts) == 1
        raise error_at(str(source), unknown("scenario", str(source), bundled()) if named else "there is no such file")
    return path


def _builders() -> list[tuple[int, str, Builder]]:
    values = {id(value): value for module in modules_in(section_package) for value in vars(module).values()}
    marked = [(mark_of(value), value) for value in values.values()]
    found = [(mark.options, mark.name, value) for mark, value in marked if mark and mark.kind == "section"]
    return sorted(found, key=lambda each: each[:2])


def assemble(name: str, documents: list[Document], *, seed: int | None, plugins: object, trust: bool) -> World:
    """Make a world from gathered documents."""
    problems, builders = Problems(), _builders()
    registry = Registry()
    registry.take_up(builtin.definitions(), BASE_PACK)
    registry.take_up(resolve_plugins(plugins))
    params = parameters(documents)
    merged = Node({}, Place(name))
    for document in documents:
        root = substitute(document.root, params, problems)
        with problems.gather():
            root.mapping(*_SETTINGS, *(key for _, key, _ in builders))
        _register(registry, Document(document.pack, root), trust, problems)
        merged = merged.merged_with(root)
    entries = dict(merged.mapping())

    ticks = None
    with problems.gather():
        ticks = read_int(entries["ticks"]) if "ticks" in entries else None
        if ticks is not None and ticks < 0:
            raise entries["ticks"].expected("at least 0")
    with problems.gather():
        seed = read_int(entries["seed"]) if seed is None and "seed" in entries else seed
    if not {"map", "battle"} & {key for key, entry in entries.items() if not entry.is_null}:
        scenario_file = documents[-2].root.place
        raise ContentError(*problems.found, *error_at(scenario_file, "a scenario needs a map or a battle").problems)

    world = World(registry, seed=seed or 0, overrides=_overrides(registry, entries.get("systems"), problems))
    description = entries["description"].text() if "description" in entries else ""
    world.add_resource(Scenario(name, description, ticks, documents), constant=True)
    assembly = Assembly(world, entries, problems=problems)
    for order, key, build in builders:
        if key in entries and not entries[key].is_null:
            try:
                build(assembly, entries[key])
            except ContentError as error:
                problems.found.extend(error.problems)
                if order < POPULATE:
                    break
    problems.found.sort(key=lambda problem: (problem.place.file, problem.place.line, problem.place.column))
    problems.raise_any()
    return world


def _register(registry: Registry, document: Document, trust: bool, problems: Problems) -> None:
    """Take up one document's plugins and prototypes."""
    entries = document.root.mapping()
    for plugin in entries["plugins"].items() if "plugins" in entries else ():
        if not trust:
            raise plugin.error(f"the plugin {plugin.text()} is code; pass --trust (trust=True) to run it")
        registry.take_up(import_plugin(beside(plugin), plugin.place), document.pack)
    prototypes = registry["prototype"]
    with problems.gather():
        for name, node in entries["prototypes"].mapping().items() if "prototypes" in entries else ():
            qualified = f"{document.pack}:{name}"
            if qualified not in prototypes:
                prototypes.add(document.pack, name, node)
            elif node.place.line:
                first = prototypes[qualified].key_place
                problems.found.extend(node.key_error(f"'{name}' is already defined at {first}").problems)
            else:  # from --set
                prototypes[qualified] = prototypes[qualified].merged_with(node)


def _overrides(registry: Registry, node: Node | None, problems: Problems) -> dict[str, str | None]:
    """`systems: {name: false}` switches one off, and `{name: other}` runs another in its place."""
    overrides: dict[str, str | None] = {}
    with problems.gather():
        for name, choice in node.mapping().items() if node else ():
            qualified = registry["system"].qualify(name, choice.key_place or choice.place)
            try:
                overrides[qualified] = qualified if read_bool(choice) else None
            except ContentError:
                overrides[qualified] = registry["system"].qualify(choice.text(), choice.place)
    return overrides
