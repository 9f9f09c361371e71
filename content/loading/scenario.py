"""Loads a scenario into a new world."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ...ecs import World
from ...ecs.definitions import mark_of
from ...ecs.discovery import modules_in
from ...ecs.schema.nodes import ContentError, Node, Place, Problem, Problems, error_at, unknown
from ...ecs.schema.reading import read_int
from .. import sections as section_package
from ..io import files
from ..io.images import Images
from ..maps.array_maps import with_arrays_drawn
from ..maps.drawings import Floor
from ..maps.formats import format_of
from ..maps.movingai import scenario_of_agents
from .assembly import POPULATE, Assembly, Builder
from .compatibility import outline
from .documents import SCENARIO_PACK, SETTINGS_FILE, Document, bundled
from .gathering import Gatherer
from .origin import keeps_origin
from .parameters import parameters
from .rulebook import Rulebook, read_rulebook
from .settings import Settings, settings_document

Source = str | Path | Mapping[str, Any]
Mods = Iterable[str | Path]
SETTINGS = ("format", "description", "pack", "seed", "ticks", "params", "include", "plugins", "patch", "systems")


@dataclass(frozen=True, slots=True)
class Scenario:
    """A constant of every loaded world: what it was loaded from."""

    name: str
    description: str
    ticks: int | None
    """How long a run lasts at most."""
    documents: list[Document]
    sections: dict[str, Node] = field(default_factory=dict)
    """The documents merged, with what a foreign map has added to them."""
    floors: dict[str, Floor] = field(default_factory=dict)
    warnings: list[Problem] = field(default_factory=list)
    """What reading found doubtful. `warnings_about` adds what the finished world shows."""
    omissions: list[Problem] = field(default_factory=list)
    """What a foreign map has that is left out."""

    def told_warnings(self) -> list[str]:
        return [f"{each.place}: warning: {each.message}" for each in dict.fromkeys(self.warnings)]


def gather(
    source: Source, mods: Mods = (), settings: Settings = (), agents: int | None = None
) -> tuple[str, list[Document], Problems]:
    """A scenario's name, its documents in load order, and the faults so far."""
    path = None if isinstance(source, Mapping) else _locate(source)
    suffix = path.suffix.lower() if path and not files.is_dir(path) else ""
    if agents is not None and suffix != ".scen":
        raise error_at("--agents", "this only applies to a Moving AI .scen file")
    gatherer = Gatherer([mods] if isinstance(mods, str | Path) else mods)
    if path is None:
        gatherer.add_scenario(with_arrays_drawn(Node.of(source, Place("scenario", pack=SCENARIO_PACK))))
    elif suffix == ".scen":
        gatherer.add_scenario(scenario_of_agents(path, agents))
    elif suffix and format_of(path):
        gatherer.add_scenario(Node.of({"map": {"file": path.name}}, Place(str(path), 1, 1, SCENARIO_PACK)))
    else:
        gatherer.add_scenario(path)
    documents = [*gatherer.documents, settings_document(settings, gatherer.documents)]
    return Path(files.absolute(path)).stem if path else "scenario", documents, gatherer.problems


def _locate(source: str | Path) -> Path:
    path = Path(source)
    if isinstance(source, str) and source in bundled() and not files.is_file(path):
        return bundled()[source]
    if not files.exists(path) and not path.suffix and len(path.parts) == 1:
        raise error_at(str(source), unknown("scenario", str(source), bundled()))
    return path


def builders() -> list[tuple[int, str, Builder]]:
    """The order, key and function of each section's builder."""
    values = {id(value): value for module in modules_in(section_package) for value in vars(module).values()}
    marked = [(mark_of(value), value) for value in values.values()]
    found = [(mark.options, mark.name, value) for mark, value in marked if mark and mark.kind == "section"]
    return sorted(found, key=lambda each: each[:2])


@keeps_origin
def assemble(
    name: str,
    documents: list[Document],
    *,
    seed: int | None,
    plugins: object,
    trust: bool,
    problems: Problems | None = None,
    populated: bool = True,
) -> World:
    """Make a world from gathered documents. `problems` are faults that were found before.

    One that is about to be restored need not be `populated` with the scenario's `entities`.
    """
    problems = problems or Problems()
    with problems.gather():
        rulebook = read_rulebook(documents, plugins, trust, problems)
        world = _build(name, documents, rulebook, seed, problems, populated)
    problems.found.sort(key=lambda problem: (problem.place.file, problem.place.line, problem.place.column))
    problems.raise_any()
    world.ground = outline(world)
    return world


def _build(
    name: str, documents: list[Document], rulebook: Rulebook, seed: int | None, problems: Problems, populated: bool
) -> World:
    sections, steps = rulebook.sections, builders()
    for document in documents:
        with problems.gather():
            # A setting that names a parameter never gets here, but one that misspells it does.
            settable = parameters(documents) if document.root.place.file == SETTINGS_FILE else ()
            document.root.mapping(*SETTINGS, *(key for _, key, _ in steps), *settable)
    given = {key for key, entry in sections.items() if not entry.is_null}
    ticks, description = None, ""
    with problems.gather():
        ticks = read_int(sections["ticks"]) if "ticks" in given else None
        if ticks is not None and ticks < 0:
            raise sections["ticks"].expected("at least 0")
    with problems.gather():
        seed = read_int(sections["seed"]) if seed is None and "seed" in given else seed
    with problems.gather():
        description = sections["description"].text() if "description" in given else ""
    if not {"map", "battle"} & given:
        advice = "; to check or run a mod, give it to a scenario with --mod" if given & {"pack", "patch"} else ""
        last_file = next(each for each in reversed(documents) if not each.is_settings)
        raise last_file.root.error(f"a scenario needs a map or a battle{advice}")

    world = World(rulebook.registry, seed=seed or 0, overrides=rulebook.overrides)
    assembly = Assembly(world, sections, problems=problems, warnings=rulebook.warnings, is_populated=populated)
    scenario = Scenario(
        name, description, ticks, documents, sections, assembly.floors, assembly.warnings, assembly.omissions
    )
    world.add_resource(scenario, constant=True)
    world.add_resource(Images(assembly.warnings), constant=True)
    for order, key, build in steps:
        if key in sections and not sections[key].is_null:
            try:
                build(assembly, sections[key])
            except ContentError as error:
                problems.found.extend(error.problems)
                if order < POPULATE:
                    break
    return world
