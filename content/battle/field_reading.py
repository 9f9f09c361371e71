"""Reads the battlefield of a `battle` section into plain data."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import TypeVar

from ...components.battle.plan import Rules
from ...components.battle.state import SIDES
from ...components.battle.zones import MAX_ROADS
from ...ecs.registry import bare
from ...ecs.schema.nodes import Node, Problems, unknown
from ...ecs.schema.reading import Reader
from .field_generator import Generator, generate_field
from .zone_graph import MAX_ZONES, FieldPlan, FireLine, Link, Zone

Line = TypeVar("Line", Link, FireLine)


def read_field(reader: Reader, battle: Node, rules: Rules) -> FieldPlan:
    """The field that a section lists or generates."""
    entries = battle.mapping()
    if "generate" in entries and not entries["generate"].is_null:
        plan = generate_field(reader.abbreviated(Generator, entries["generate"]), rules.most_roads)
    elif "zones" in entries:
        plan = FieldPlan({}, ("", ""))
    else:
        raise battle.key_error("a battle needs 'zones', or 'generate' to have them made")
    return amend_field(reader, battle, plan)


def amend_field(reader: Reader, battle: Node, plan: FieldPlan) -> FieldPlan:
    """A plan with the section's zones, bases, links, fire lines and roads laid over it."""
    entries, problems = battle.mapping(), Problems()

    def given(key: str) -> Node:
        return entries.get(key, Node(None, battle.key_place or battle.place))

    zones = dict(plan.zones)
    for name, node in given("zones").mapping().items():
        with problems.gather():
            known = zones.get(name)
            zones[name] = Zone((0, 0))  # so that a fault in it is not also reported wherever it is named
            zones[name] = replace(known, **reader.given_fields(Zone, node)) if known else reader.record(Zone, node)
    if len(zones) > MAX_ZONES:
        raise given("zones").error(f"a field has at most {MAX_ZONES} zones")
    bases = list(plan.bases)
    for side, name in enumerate(SIDES):
        force = given("forces").mapping()[name]
        with problems.gather():
            if "base" in force.mapping():
                bases[side] = _zone(force.mapping()["base"], zones)
            elif not bases[side]:
                raise force.key_error(f"{name} needs a 'base'")
            if side and bases[0] == bases[1]:
                bases[1] = ""
                raise force.key_error(f"both sides have their base in zone {bases[0]}")
    links, fire_lines, roads = list(plan.links), list(plan.fire_lines), {}
    for node in given("links").items():
        with problems.gather():
            links.append(_line(reader, Link, node, zones))
    for node in given("fire_lines").items():
        with problems.gather():
            fire_lines.append(_line(reader, FireLine, node, zones))
    listed = given("roads")
    numbered = {str(number): node for number, node in enumerate(listed.items(), 1)}
    if len(named := listed.mapping() if listed.is_mapping else numbered) > MAX_ROADS:
        raise listed.key_error(f"a field has at most {MAX_ROADS} roads")
    for name, node in named.items():
        with problems.gather():
            roads[name] = _road(name, node, zones, bases)
    problems.raise_any()
    kept_roads = plan.roads if tuple(bases) == plan.bases else None
    return FieldPlan(zones, (bases[0], bases[1]), links, roads or kept_roads, fire_lines, plan.open_ground)


def _zone(node: Node, zones: Collection[str]) -> str:
    if node.text() not in zones:
        raise node.error(unknown("zone", node.text(), zones))
    return node.text()


def _zones(nodes: list[Node], zones: Collection[str]) -> list[str]:
    problems = Problems()
    for node in nodes:
        with problems.gather():
            _zone(node, zones)
    problems.raise_any()
    return [node.text() for node in nodes]


def _line(reader: Reader, cls: type[Line], node: Node, zones: Mapping[str, Zone]) -> Line:
    line = reader.record(cls, node)
    first, second = _zones(node.mapping()["between"].items(), zones)
    if isinstance(line, Link) and first == second:
        raise node.error(f"a link joins two zones, but both ends are zone {first}")
    if isinstance(line, FireLine) and line.damage:
        prototypes = reader.world.registry["prototype"]
        given = node.mapping()["damage"].mapping()
        named = {bare(prototypes.qualify(key, each.key_place or each.place)): key for key, each in given.items()}
        return replace(line, damage={name: line.damage[key] for name, key in named.items()})
    return line


def _road(name: str, node: Node, zones: Mapping[str, Zone], bases: list[str]) -> list[str]:
    if not node.is_list or len(node.value) < 2:
        raise node.error(f"road {name} must be a list of at least two zones")
    road = _zones(node.items(), zones)
    passed = set()
    for zone, item in zip(road, node.items()):
        if zone in passed:
            raise item.error(f"road {name} passes through zone {zone} twice")
        passed.add(zone)
    blue, red = bases
    if not (blue and red):  # already reported
        return road
    if blue not in road and red not in road:
        raise node.error(f"road {name} ({', '.join(road)}) reaches neither base, zone {blue} or zone {red}")
    if road[0] == red or road[-1] == blue:
        raise node.error(f"road {name} runs the wrong way; list it from blue's side, zone {blue}")
    return road
