"""Builds a zone graph from plain data, wherever that came from: a file, the generator or a tile map."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from ...components.battle.plan import Rules, SoldierPlan
from ...components.battle.state import BLUE, RED
from ...components.battle.zones import EXIT, ZONE, ZoneGraph
from ...ecs import Refused, field
from ...ecs.fields import Array
from ...systems.battle.combat.weapons import longest_reach, soldier_damage
from .roads import Road, derive_roads, shortest_ways

MAX_ZONES = 4000
MAX_FIRE_LINES = 64_000_000
"""Zones times zones times types of soldier."""
MAX_IN_REACH = 500
"""Zones that a weapon reaches from any one. Working out cover takes the square of this, for each zone."""


class FieldTooLarge(Refused):
    """Its fire lines would take too much time or memory."""


@dataclass(frozen=True, slots=True)
class Zone:
    at: tuple[float, float] = field(min=-1e7, max=1e7, doc="Its centre, in metres.")
    capacity: int = field(default=15, min=1, max=30_000, doc="The most soldiers that it holds.")
    cover: float = field(default=0.0, min=0, max=1, doc="The share of damage that a squad at rest is spared.")
    floor: int = field(default=0, internal=True)


@dataclass(frozen=True, slots=True)
class Link:
    between: tuple[str, str]
    distance: float | None = field(default=None, min=0.001, max=1e7, doc="Metres. By default, the straight line.")
    throughput: float | None = field(default=None, min=0.001, max=1e7, doc="Soldiers a second.")


@dataclass(frozen=True, slots=True)
class FireLine:
    between: tuple[str, str]
    one_way: bool = field(default=False, doc="Whether this holds only from the first zone to the second.")
    distance: float | None = field(default=None, min=0, max=1e7, doc="Metres. By default, the straight line.")
    clear: float | None = field(default=None, min=0, max=1, doc="The share of fire that gets through.")
    damage: dict[str, float] = field(factory=dict, min=0, max=1e9, doc="By soldier type.")


@dataclass(frozen=True, slots=True)
class FieldPlan:
    """A battlefield by the names of its zones. Later links and fire lines amend earlier ones."""

    zones: Mapping[str, Zone]
    bases: tuple[str, str]
    links: Sequence[Link] = ()
    roads: Mapping[str, Sequence[str]] | None = None
    """From blue's side. Neighbours on a road are linked. Without any, they are derived from the links."""
    fire_lines: Sequence[FireLine] = ()
    open_ground: bool = True
    """Whether zones see each other unless a fire line says otherwise, or only along the fire lines."""


def build_zone_graph(plan: FieldPlan, soldiers: Sequence[SoldierPlan], rules: Rules) -> ZoneGraph:
    """Raises `Refused` if no way joins the bases, or the field is past a limit."""
    names = tuple(plan.zones)
    if len(names) ** 2 * len(soldiers) > MAX_FIRE_LINES:
        most = MAX_FIRE_LINES // len(names) ** 2
        raise FieldTooLarge(f"a field of {len(names)} zones has room for {most} types of soldier, not {len(soldiers)}")
    number = {name: index for index, name in enumerate(names)}
    blue, red = (number[name] for name in plan.bases)
    given = {name: tuple(number[zone] for zone in road) for name, road in (plan.roads or {}).items()}
    distances, throughputs = _links(plan, number, list(given.values()), rules)
    roads = given or {str(n): road for n, road in enumerate(derive_roads(distances, blue, red, rules.most_roads), 1)}

    on_road = np.zeros((len(roads), len(names)), bool)
    walkable: dict[int, dict[int, float]] = {zone: {} for zone in range(len(names))}
    ways_out = []
    for index, road in enumerate(roads.values()):
        on_road[index, list(road)] = True
        for a, b in pairwise(road):
            walkable[a][b] = walkable[b][a] = distances[a][b]
            ways_out += [(a, b, index, BLUE), (b, a, index, RED)]
    ways_out.sort()
    ways = [shortest_ways(walkable, base) for base in (blue, red)]
    if red not in ways[BLUE]:
        raise Refused(f"no {'road' if given else 'link'}s join the bases, zones {' and '.join(plan.bases)}")
    span = ways[BLUE][red][0]
    to_base = np.array([[way[zone][0] / span if zone in way else 1 for zone in range(len(names))] for way in ways])

    exits = np.array([(b, road, side, distances[a][b], throughputs[a, b]) for a, b, road, side in ways_out], EXIT)
    starts = np.searchsorted([way[0] for way in ways_out], range(len(names) + 1))
    zones = np.array(
        [(*z.at, z.floor, z.capacity, z.cover, *span) for z, span in zip(plan.zones.values(), pairwise(starts))], ZONE
    )
    fire = _fire_lines(plan, number, soldiers, rules)
    return ZoneGraph(names, zones, (blue, red), tuple(roads), tuple(roads.values()), on_road, exits, fire, to_base)


def _links(
    plan: FieldPlan, number: Mapping[str, int], roads: list[Road], rules: Rules
) -> tuple[dict[int, dict[int, float]], dict[tuple[int, int], float]]:
    places = [zone.at for zone in plan.zones.values()]
    distances: dict[int, dict[int, float]] = {zone: {} for zone in range(len(places))}
    throughputs: dict[tuple[int, int], float] = {}

    def join(a: int, b: int, distance: float | None = None, throughput: float | None = None) -> None:
        distances[a][b] = distances[b][a] = distance or distances[a].get(b) or math.dist(places[a], places[b]) or 1.0
        throughputs[a, b] = throughputs[b, a] = throughput or throughputs.get((a, b), rules.throughput)

    for road in roads:
        for a, b in pairwise(road):
            join(a, b)
    for link in plan.links:
        join(number[link.between[0]], number[link.between[1]], link.distance, link.throughput)
    return distances, throughputs


def _fire_lines(plan: FieldPlan, number: Mapping[str, int], soldiers: Sequence[SoldierPlan], rules: Rules) -> Array:
    places = np.array([complex(*zone.at) for zone in plan.zones.values()])
    metres = np.abs(places[:, None] - places)
    np.fill_diagonal(metres, rules.zone_radius)
    if plan.open_ground:
        cover = np.array([zone.cover for zone in plan.zones.values()])
        clear = _clearness(places, cover, longest_reach(soldiers), rules.zone_radius)
    else:
        clear = np.eye(len(places))
    fixed: dict[tuple[int, int, int], float] = {}
    for line in plan.fire_lines:
        first, second = (number[name] for name in line.between)
        for a, b in [(first, second)] if line.one_way else [(first, second), (second, first)]:
            metres[a, b] = metres[a, b] if line.distance is None else line.distance
            clear[a, b] = (clear[a, b] or 1.0) if line.clear is None else line.clear
            fixed |= {(a, k, b): line.damage[each.name] for k, each in enumerate(soldiers) if each.name in line.damage}
    fire = np.zeros((len(places), len(soldiers), len(places)), np.float32)
    near = metres <= longest_reach(soldiers)  # on a large field, few pairs are
    for kind, soldier in enumerate(soldiers):
        fire[:, kind][near] = clear[near] * soldier_damage(soldier.type, metres[near])
    for index, damage in fixed.items():
        fire[index] = damage
    return fire


def _clearness(places: Array, cover: Array, reach: float, radius: float) -> Array:
    """`[from, to]`: the share of fire that passes the cover of the zones in between."""
    clear = np.ones((len(places), len(places)))
    for origin, place in enumerate(places):
        near = np.flatnonzero((places != place) & (np.abs(places - place) <= reach))
        if len(near) > MAX_IN_REACH:
            crowding = f"{len(near)} zones are within a weapon's reach of one, over the limit of {MAX_IN_REACH}"
            raise FieldTooLarge(f"{crowding}; spread them out, or shorten the reach of {reach:g} m")
        offsets = places[near] - place
        # Each other zone, in a frame that puts the shooter at 0 and the target at 1.
        seen = offsets / offsets[:, None]
        aside = np.abs(seen.imag) * np.abs(offsets[:, None])
        between = (seen.real > 1e-9) & (seen.real < 1 - 1e-9) & (aside < radius - 1e-9)
        clear[origin, near] = np.where(between, 1 - cover[near], 1).prod(axis=1)
    return np.minimum(clear, clear.T)
