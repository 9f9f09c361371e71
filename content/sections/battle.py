"""`battle`: a field, two forces and their commanders."""

from collections.abc import Callable

from ...components.battle.plan import Battle, Rules
from ...components.battle.state import SIDES, OpenField
from ...components.tilemap import TileMap
from ...ecs import Refused
from ...ecs.definitions import options_of
from ...ecs.fields import Options
from ...ecs.schema.nodes import Node, Problems
from ...ecs.schema.reading import Reader
from ...systems.battle.setup import open_battle
from ...systems.nn_command.command import Commanders
from ..battle.commanders import commander_name, read_commander
from ..battle.field_reading import read_field
from ..battle.force_reading import ForceReader, ListedSquad
from ..battle.zone_graph import FieldPlan, FieldTooLarge, build_zone_graph
from ..loading.assembly import POPULATE, Assembly, section

KEYS = ("zones", "generate", "links", "fire_lines", "roads", "forces", "rules", "tactics")
DEFAULT_COMMANDER = "scripted"
_WEIGHT = Options(min=-1e6, max=1e6)


def is_on_tiles(assembly: Assembly) -> bool:
    """With a map, the section is read by `make_siege`."""
    return assembly.world.has_any(TileMap)


@section("battle", POPULATE - 10)
def make_battle(assembly: Assembly, node: Node) -> None:
    if is_on_tiles(assembly):
        return
    node.mapping(*KEYS)
    battle = read_battle(assembly.reader, node, read_field)
    commanders = read_commanders(assembly.reader, node, battle)
    assembly.world.add_resource(OpenField(), constant=True)
    assembly.world.add_resource(commanders, constant=True)
    open_battle(assembly.world, battle)


def read_battle(reader: Reader, node: Node, field_of: Callable[[Reader, Node, Rules], FieldPlan]) -> Battle:
    entries, problems = node.mapping(), Problems()
    forces = entries["forces"].mapping(*SIDES) if "forces" in entries else {}
    if missing := [side for side in SIDES if side not in forces]:
        raise entries.get("forces", node).key_error(f"a battle needs 'forces' with {' and '.join(missing)}")
    rules = Rules()
    with problems.gather():
        rules = reader.record(Rules, entries["rules"]) if "rules" in entries else rules
    with problems.gather():
        tactics = read_weights(reader, "tactical term", entries.get("tactics"))
    with problems.gather():
        plan = field_of(reader, node, rules)
    force_reader, squads = ForceReader(reader, rules), []
    for side in SIDES:
        with problems.gather():
            squads.append(force_reader.squads(forces[side]))
    problems.raise_any()

    for side, base, listed in zip(SIDES, plan.bases, squads):
        _check_sizes(side, base, plan.zones[base].capacity, listed, problems)
    try:
        graph = build_zone_graph(plan, force_reader.soldier_types, rules)
    except Refused as refusal:
        keys = ("zones", "generate") if isinstance(refusal, FieldTooLarge) else ("roads", "links")
        problems.found += next((entries[key] for key in keys if key in entries), node).key_error(str(refusal)).problems
    problems.raise_any()
    plans = tuple(tuple(squad.plan for squad in listed) for listed in squads)
    return Battle(graph, rules, tuple(force_reader.soldier_types), plans, tactics)


def _check_sizes(side: str, base: str, capacity: int, squads: list[ListedSquad], problems: Problems) -> None:
    for squad in squads:
        if (size := len(squad.plan.soldiers)) > capacity:
            message = f"this squad of {size} is too large for {side}'s base, zone {base}, whose capacity is {capacity}"
            problems.found += squad.node.error(message).problems


def read_weights(reader: Reader, kind: str, node: Node | None) -> dict[str, float]:
    terms, problems = reader.world.registry[kind], Problems()
    weights = {name: options_of(term) for name, term in terms.items()}
    for name, weight in node.mapping().items() if node else ():
        with problems.gather():
            weights[terms.qualify(name, weight.key_place or weight.place)] = reader.read(float, weight, _WEIGHT)
    problems.raise_any()
    return weights


def read_commanders(reader: Reader, node: Node, battle: Battle) -> Commanders:
    names, minds, problems = [], [], Problems()
    for side, name in enumerate(SIDES):
        force = node.mapping()["forces"].mapping()[name]
        choice = force.mapping().get("commander", Node(DEFAULT_COMMANDER, force.place))
        with problems.gather():
            names.append(commander_name(choice))
            minds.append(read_commander(reader.world, choice, battle.graph, side))
    problems.raise_any()
    return Commanders(tuple(names), tuple(minds))
