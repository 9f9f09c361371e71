"""`battle` in a scenario with a `map`: the zones come from the map, and the soldiers are ents on it."""

from dataclasses import replace

from ...components.battle.plan import Battle, Rules
from ...components.battle.siege import TileRules
from ...components.battle.state import SIDES, SoldierType
from ...components.battle.zones import NO_ZONE
from ...components.fighting import MAX_SHOT
from ...components.places import Goal, read_tile
from ...components.tilemap import Names, TileMap
from ...components.units import Units
from ...ecs.fields import Array
from ...ecs.registry import BASE_PACK
from ...ecs.schema.nodes import Node, Problems, unknown
from ...ecs.schema.prototypes import EntitySpec
from ...ecs.schema.reading import Reader
from ...systems.battle.setup import open_battle
from ...systems.perception.vision import scenery_of
from ...systems.siege.deployment import embody_soldiers
from ...systems.terrain.regions import goal_tiles
from ..battle.field_reading import amend_field
from ..battle.map_field import farthest_shot, field_of_map, lay_battleground
from ..battle.roads import shortest_ways
from ..battle.zone_graph import MAX_ZONES, FieldPlan
from ..battle.zoning import Zoning, cut_into_zones
from ..loading.assembly import POPULATE, Assembly, section
from .battle import KEYS, is_on_tiles, read_battle, read_commanders, read_weights

DEFAULT_BODY = f"{BASE_PACK}:infantry"


@section("battle", POPULATE + 25)  # once the furniture stands
def make_siege(assembly: Assembly, node: Node) -> None:
    if not is_on_tiles(assembly):
        return
    world, reader = assembly.world, assembly.reader
    entries = node.mapping(*KEYS, "tiles")
    if "generate" in entries:
        raise entries["generate"].key_error("this scenario has a map, from which the zones come; drop 'generate'")
    given = entries.get("tiles", Node({}, node.place))
    rules = _in_units(assembly, reader.record(TileRules, given))
    weights = read_weights(reader, "tile term", given.mapping().get("terms"))
    field = _MapField(rules)
    battle = read_battle(reader, node, field.read)
    _check_squads_get_through(battle, node)
    if (tiles := farthest_shot(world.resource(TileMap), battle, rules)) > MAX_SHOT:
        raise node.key_error(f"a weapon reaches {tiles:,.0f} tiles on this map, over the limit of {MAX_SHOT:,}")
    bodies = _bodies(reader, battle, rules, given.mapping().get("body", given))
    world.add_resource(read_commanders(reader, node, battle), constant=True)
    ground = lay_battleground(world.resource(TileMap), field.zoning, battle, rules, weights)
    world.add_resource(ground, constant=True)
    open_battle(world, battle)
    embody_soldiers(world, bodies)


def _in_units(assembly: Assembly, rules: TileRules) -> TileRules:
    given = assembly.sections["units"].mapping() if "units" in assembly.sections else {}
    units = assembly.world.try_resource(Units) or Units()
    if units.seconds_per_tick != 1:
        raise given["seconds_per_tick"].error("in a battle, a tick is one second")
    return replace(rules, metres=units.metres_per_tile) if "metres_per_tile" in given else rules


class _MapField:
    zoning: Zoning

    def __init__(self, rules: TileRules) -> None:
        self._rules = rules

    def read(self, reader: Reader, battle: Node, _: Rules) -> FieldPlan:
        tilemap, names = reader.world.resource(TileMap), reader.world.resource(Names)
        entries, problems = battle.mapping(), Problems()
        forces = entries["forces"].mapping()
        for side in SIDES:
            if "base" not in forces[side].mapping():
                raise forces[side].key_error(f"{side} needs a 'base': a room, an area or a position on the map")
        bases = [forces[side].mapping()["base"] for side in SIDES]
        amended = entries["zones"].mapping() if "zones" in entries else {}
        wanted = [*amended, *(base.text() for base in bases if not (base.is_list or base.is_mapping))]
        self.zoning = zoning = cut_into_zones(tilemap, names, self._rules, _rooms_and_areas(reader, wanted))
        if len(zoning.names) > MAX_ZONES:
            advice = "raise `tiles: {sector: N}` to make fewer"
            raise battle.key_error(f"this map makes {len(zoning.names)} zones, over the limit of {MAX_ZONES}; {advice}")
        for name, node in amended.items():
            if name not in zoning.names:
                problems.found += node.key_error(unknown("zone", name, zoning.names)).problems
        zones = []
        for base in bases:
            with problems.gather():
                zones.append(self._zone_of_base(reader, base))
        problems.raise_any()
        self._check_joined(zones, bases[1])
        blue, red = (zoning.names[zone] for zone in zones)
        named = {side: {"base": Node(name, base.place)} for side, name, base in zip(SIDES, (blue, red), bases)}
        renamed = {side: replace(forces[side], value=named[side]) for side in SIDES}
        resolved = replace(battle, value={**entries, "forces": replace(entries["forces"], value=renamed)})
        field = field_of_map(tilemap, scenery_of(reader.world), zoning, self._rules, (blue, red))
        return amend_field(reader, resolved, field)

    def _zone_of_base(self, reader: Reader, base: Node) -> int:
        names = reader.world.resource(Names)
        if not (base.is_list or base.is_mapping):
            if base.text() in self.zoning.names:
                return self.zoning.names.index(base.text())
            if base.text() in (*names.rooms, *names.areas):
                raise base.error(f"{base.text()} has no tile of its own that a soldier can stand on")
            if base.text() not in (*names.places, *names.doors):
                raise base.error(
                    unknown("room, area or place", base.text(), [*names.rooms, *names.areas, *names.places])
                )
        tile = read_tile(base, reader)
        if self.zoning.zone_of[tile] == NO_ZONE:
            where = list(reader.world.resource(TileMap).position_of(tile))
            raise base.error(
                f"{where} cannot be a base: it is a wall, is blocked, or is shut in with no room for a squad"
            )
        return int(self.zoning.zone_of[tile])

    def _check_joined(self, bases: list[int], node: Node) -> None:
        links: dict[int, dict[int, float]] = {zone: {} for zone in range(len(self.zoning.names))}
        for (zone, onward), crossing in self.zoning.crossings.items():
            links[zone][onward] = crossing.ticks
        if bases[1] not in shortest_ways(links, bases[0]):
            blue, red = (self.zoning.names[base] for base in bases)
            cause = "walls, fixed furniture or locked doors shut every way, or stairs are missing"
            raise node.error(f"the bases are not connected: no soldier can walk from {blue} to {red}; {cause}")


def _rooms_and_areas(reader: Reader, wanted: list[str]) -> dict[str, Array]:
    """The tiles of those that are one or the other."""
    names = reader.world.resource(Names)
    goals = {name: Goal(rooms=(names.rooms[name],)) for name in wanted if name in names.rooms}
    goals |= {name: Goal(areas=(names.areas[name],)) for name in wanted if name in names.areas}
    return {name: goal_tiles(reader.world, goal) for name, goal in goals.items()}


def _check_squads_get_through(battle: Battle, node: Node) -> None:
    """Capacities are derived, so the author may not know of a room that stops a squad."""
    graph = battle.graph
    size = max((len(squad.soldiers) for side in battle.squads for squad in side), default=0)
    links = {zone: dict.fromkeys(graph.neighbours(zone), 1.0) for zone in range(len(graph.names))}
    tight = {zone for zone in links if graph.zones["capacity"][zone] < size}
    if graph.bases[1] not in shortest_ways(links, graph.bases[0], closed=tight - set(graph.bases)):
        zone = next(zone for zone in shortest_ways(links, graph.bases[0])[graph.bases[1]][1] if zone in tight)
        room = f"{graph.names[zone]}, for one, holds {graph.zones['capacity'][zone]}"
        advice = "make the squads smaller, or raise `tiles: {smallest_zone: N}` or that zone's `capacity`"
        raise node.key_error(f"a squad of {size} fits through no road: {room}; {advice}")


def _bodies(reader: Reader, battle: Battle, rules: TileRules, node: Node) -> list[EntitySpec]:
    """For each type of soldier, the body with that type's own components laid over it."""
    bodies = []
    for plan in battle.soldier_types:
        parents = Node.of({"is": [rules.body or DEFAULT_BODY, plan.spec.lineage[0]]}, node.place)
        body = reader.world.prototypes.resolve(parents)
        del body.components[SoldierType]
        bodies.append(body)
    return bodies
