"""What `entworld explain` prints: where each value comes from, and in what order things run."""

import re
from collections.abc import Iterator
from pathlib import Path

from ..content.docgen.declarations import WRITTEN_BY_NAME, default_of, visible
from ..content.docgen.reference import Reference
from ..content.io.yaml_nodes import in_flow_style
from ..content.loading.documents import PACKS
from ..content.loading.rulebook import Rulebook, read_rulebook
from ..content.loading.scenario import Scenario, gather
from ..content.saves.saving import is_save
from ..ecs.fields import fields_of
from ..ecs.pipeline import arrange
from ..ecs.schema.nodes import Node, Place, error_at, unknown
from ..ecs.schema.prototypes import EntitySpec, Prototypes
from .parallel.recipe import Recipe

Line = tuple[str, str]
"""Text, and a remark beside it."""
_ALIGNED_UP_TO = 60


def rulebook_of(recipe: Recipe) -> Rulebook:
    """It needs no map, so a mod can be explained by itself."""
    if is_save(recipe.scenario):
        world = recipe.load()
        registry, saved = world.registry, world.resource(Scenario)
        overrides = {stage.name: registry.name_of(stage.definition) for stage in world.stages}
        return Rulebook(registry, saved.documents, saved.sections, overrides)
    _, documents, problems = gather(recipe.scenario, recipe.mods, recipe.settings, recipe.agents)
    with problems.gather():
        rulebook = read_rulebook(documents, recipe.plugins, recipe.trust, problems)
    problems.raise_any()
    return rulebook


def overview(rulebook: Rulebook) -> str:
    """The files in load order, and the pipeline."""
    lines: list[Line] = [("files:", "")]
    lines += [(f"  - {_shown(each.root.place, False)}", each.pack) for each in rulebook.documents if each.root.value]
    lines.append(("pipeline:", ""))
    phase = None
    for stage in arrange(rulebook.registry, rulebook.overrides):
        if stage.phase != phase:
            phase = stage.phase
            lines.append((f"  {phase.name.lower()}:", ""))
        running = rulebook.registry.name_of(stage.definition)
        remark = "switched off" if running is None else "" if running == stage.name else f"replaced by {running}"
        lines.append((f"    - {stage.name.removeprefix('base:')}", remark))
    return _aligned(lines)


def explanation(rulebook: Rulebook, name: str) -> str:
    """Everything of this name: an entity, a prototype, a component, a step and so on."""
    registry, prototypes, parts = rulebook.registry, Prototypes(rulebook.registry), []
    entities = rulebook.sections["entities"].mapping() if "entities" in rulebook.sections else {}
    if node := entities.get(name):
        own = {key: entry for key, entry in node.mapping().items() if key != "count"}
        spec = prototypes.resolve(Node(own, node.place, node.key_place))
        parts.append(_resolved(name, "an entity", spec.lineage, spec))
    if qualified := registry["prototype"].try_qualify(name):
        spec = prototypes.get(qualified)
        parts.append(_resolved(name, f"the prototype {qualified}", spec.lineage[1:], spec))
    kinds = ("component", *WRITTEN_BY_NAME)
    for kind in kinds:
        if cls := visible(registry, kind).get(name):
            entry = Reference(registry).entry(f"{name} ({kind})", cls)
            parts.append(re.sub(r"\[(\w+)\]\(#\w+\)", r"\1", entry))  # its links lead nowhere in a terminal
    if not parts:
        known = [*entities, *(each for kind in ("prototype", *kinds) for each in visible(registry, kind))]
        raise error_at(name, unknown("name", name, known))
    return "\n\n".join(parts)


def _resolved(name: str, what: str, ancestors: tuple[str, ...], spec: EntitySpec) -> str:
    lines: list[Line] = [(f"{name}:", f"{what}, {_shown(spec.place)}")]
    lines += [(f"  is: [{', '.join(ancestors)}]", "")] if ancestors else []
    for cls, node in spec.components.items():
        lines += _lines_of(cls.__name__, node, 1)
        unset = [each for each in fields_of(cls) if each.in_content and node.is_mapping and each.key not in node.value]
        defaults = [(each.key, default_of(each).strip("`")) for each in unset if each.make_default]
        defaults_shown = [(f"    {key}: {value}", "default") for key, value in defaults if value]
        if defaults_shown and not node.value:
            lines[-1] = lines[-1][0].removesuffix(" {}"), lines[-1][1]
        lines += defaults_shown
    return _aligned(lines)


def _lines_of(key: str, node: Node, depth: int) -> Iterator[Line]:
    """A value stays on one line if all of it was written on one."""
    indent = "  " * depth
    if len(_sources(node)) == 1 and (depth > 1 or not node.is_mapping or not node.value):
        yield f"{indent}{key}: {in_flow_style(node)}", _shown(node.place)
    elif node.is_list:
        yield f"{indent}{key}:", ""
        yield from ((f"{indent}  - {in_flow_style(each)}", _shown(each.place)) for each in node.value)
    else:
        yield f"{indent}{key}:", ""
        for inner, entry in node.value.items():
            yield from _lines_of(inner, entry, depth + 1)


def _sources(node: Node) -> set[tuple[str, int]]:
    children = node.value.values() if node.is_mapping else node.value if node.is_list else ()
    return {(node.place.file, node.place.line)}.union(*map(_sources, children))


def _shown(place: Place, with_line: bool = True) -> str:
    file, package = Path(place.file), PACKS.parents[2]
    name = file.relative_to(package).as_posix() if file.is_relative_to(PACKS.parent) else place.file
    return f"{name}:{place.line}" if place.line and with_line else name


def _aligned(lines: list[Line]) -> str:
    width = min(max(len(text) for text, _ in lines), _ALIGNED_UP_TO)
    return "\n".join(f"{text:<{width}}  # {remark}" if remark else text for text, remark in lines)
