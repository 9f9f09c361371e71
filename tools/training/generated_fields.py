"""Scenarios made from a seed, varied enough that what a network learns on them holds on a user's own."""

import math
from collections.abc import Mapping, Sequence
from itertools import pairwise, product
from typing import Any

import numpy as np

from ...components.battle.state import SIDES
from ...content.battle.field_generator import BASES, Generator, generate_field
from ...content.battle.roads import derive_roads
from ...content.battle.zone_graph import Zone
from ...ecs.randomness import stream_seed

Plain = dict[str, Any]
Ground = tuple[Mapping[str, Zone], Sequence[Sequence[str]]]
"""Zones by name, and roads."""

_BUILDINGS, _LANES = 0.25, 0.55  # their shares of all scenarios
_SOLDIERS = ("assault", "rifleman", "gunner", "sniper")
_SQUADS = ("storm_squad", "line_squad", "support_squad")
_USUAL_SQUAD, _LARGEST_SQUAD = 5, 8
_MOST_WAVES = 32  # within the time limit; a match costs in proportion


def generated_scenario(seed: int) -> Plain:
    """A building, a field of lanes or a scattered one, with its forces and rules."""
    dice = np.random.default_rng(stream_seed(seed, "generated scenario"))
    rules = _rules(dice)
    if (kind := dice.random()) < _BUILDINGS:
        scenario, bases = _building(dice)
        largest = _USUAL_SQUAD
    else:
        ground = _lanes(dice) if kind < _BUILDINGS + _LANES else _scattered(dice, rules["most_roads"])
        scenario, bases = {"battle": _open_field(*ground, dice)}, list[Any](BASES)
        largest = _LARGEST_SQUAD
    blue = _force(dice, rules["time_limit"], largest)
    red = _rival_of(blue, dice, largest)
    forces = {side: {"base": base, **force} for side, base, force in zip(SIDES, bases, (blue, red))}
    battle = scenario.get("battle", {}) | {"rules": rules, "forces": forces}
    return scenario | {"prototypes": _soldier_types(dice), "battle": battle}


def _between(dice: np.random.Generator, low: float, high: float) -> float:
    """As likely to be doubled as halved."""
    return round(math.exp(dice.uniform(math.log(low), math.log(high))), 2)


def _rules(dice: np.random.Generator) -> Plain:
    return {
        "time_limit": 300 if dice.random() < 0.4 else 10 * round(_between(dice, 12, 48)),
        "decide_every": int(dice.choice([5, 8, 10, 15, 20], p=[0.06, 0.04, 0.8, 0.06, 0.04])),
        "throughput": 1 if dice.random() < 0.8 else _between(dice, 0.5, 2),
        "most_roads": 14 if dice.random() < 0.5 else int(dice.integers(3, 17)),
        "income": 0 if dice.random() < 0.8 else _between(dice, 0.3, 2.5),
    }


def _lanes(dice: np.random.Generator) -> Ground:
    """Lanes that fan out from one base and meet at the other, as people draw them. Some roads change lanes.

    A base of `generate` mostly has one or two ways out, where a force that leaves it meets whatever is coming.
    """
    count, spacing = int(dice.choice([2, 3, 4, 5], p=[0.07, 0.48, 0.3, 0.15])), _between(dice, 18, 27)
    length, gap = spacing * _between(dice, 4.5, 8), _between(dice, 20, 42)
    is_mirrored = dice.random() < 0.4
    places: list[complex] = [0j, length + 0j]
    lanes: list[list[int]] = []
    for number in range(count):
        if is_mirrored and number > (count - 1) / 2:
            way = [length - places[zone] for zone in lanes[count - 1 - number][-2:0:-1]]
        else:
            way = _lane(length, gap * (number - (count - 1) / 2), spacing, dice)
        lanes.append([0, *range(len(places), len(places) + len(way)), 1])
        places += way
    for (left, right), end in product(pairwise(lanes), (1, -2)):
        if dice.random() < (0.06 if count < 4 else 0.25):  # they share their way out of a base
            right[end] = left[end]
    roads = list(lanes)
    for left, right in pairwise(lanes):
        for _ in range(dice.choice(4, p=[0.3, 0.3, 0.25, 0.15])):
            first, second = (left, right) if dice.random() < 0.5 else (right, left)
            leaves = int(dice.integers(1, len(first) - 2))
            onward = places[first[leaves]] + spacing / 2
            joins = min(range(2, len(second) - 1), key=lambda at: abs(places[second[at]] - onward))
            roads.append(first[: leaves + 1] + second[joins:])
    for _ in range(dice.choice(3, p=[0.65, 0.2, 0.15])):  # dead ends
        lane = lanes[dice.integers(count)]
        fork = int(dice.integers(1, len(lane) - 1))
        places.append(places[lane[fork]] + spacing * complex(dice.uniform(-0.5, 0.5), dice.choice([-0.8, 0.8])))
        dead_end = len(places) - 1
        roads.append([*lane[: fork + 1], dead_end] if dice.random() < 0.5 else [dead_end, *lane[fork:]])
    names = [*BASES, *map(str, range(2, len(places)))]
    zones = {
        names[zone]: Zone((places[zone].real, places[zone].imag), *_capacity_and_cover(zone < len(BASES), dice))
        for zone in sorted({zone for road in roads for zone in road})
    }
    return zones, [[names[zone] for zone in road] for road in dict.fromkeys(map(tuple, roads))]


def _capacity_and_cover(is_base: bool, dice: np.random.Generator) -> tuple[int, float]:
    return (30, 0.3) if is_base else (int(dice.choice([10, 15, 15, 20])), int(dice.integers(1, 6)) / 10)


def _lane(length: float, bulge: float, spacing: float, dice: np.random.Generator) -> list[complex]:
    """The places between the bases, about evenly along an arc."""
    along = np.linspace(0, 1, 50)
    arc = length * along + 1j * bulge * np.sin(np.pi * along).clip(0) ** 0.7
    walked = np.cumsum([0, *np.abs(np.diff(arc))])
    steps = max(round(walked[-1] / spacing + dice.uniform(-0.5, 0.5)), 4)
    places = np.interp(np.arange(1, steps) * walked[-1] / steps, walked, arc)
    shaken = places + 0.2 * spacing * (dice.uniform(-1, 1, steps - 1) + 1j * dice.uniform(-1, 1, steps - 1))
    return list(shaken.round(1).tolist())


def _scattered(dice: np.random.Generator, most_roads: int) -> Ground:
    """A field of `generate`, often with fewer links and with dead ends."""
    zones = round(_between(dice, 14, 36) if dice.random() < 0.7 else _between(dice, 7, 70))
    is_mirrored, spacing, aspect = dice.random() < 0.35, _between(dice, 17, 30), _between(dice, 0.6, 2.6)
    plan = generate_field(Generator(zones, int(dice.integers(2**31)), is_mirrored, spacing, aspect), most_roads)
    names, places = list(plan.zones), [zone.at for zone in plan.zones.values()]
    roads = list((plan.roads or {}).values())
    if not is_mirrored and dice.random() < 0.7:
        pairs = [(names.index(link.between[0]), names.index(link.between[1])) for link in plan.links]
        links: dict[int, dict[int, float]] = {zone: {} for zone in range(zones)}
        for a, b in _thinned(pairs, dice.uniform(0.3, 1), dice):
            links[a][b] = links[b][a] = math.dist(places[a], places[b])
        roads = [[names[zone] for zone in road] for road in derive_roads(links, 0, zones - 1, most_roads)]
    return plan.zones, roads


def _open_field(zones: Mapping[str, Zone], roads: Sequence[Sequence[str]], dice: np.random.Generator) -> Plain:
    """Often with slow crossings, other cover and other room in the bases."""
    slow = [road[(at := int(dice.integers(len(road) - 1))) : at + 2] for road in roads if dice.random() < 0.12]
    cover = 1 if dice.random() < 0.6 else dice.uniform(0.2, 1.4)
    base_capacity = 30 if dice.random() < 0.6 else int(dice.integers(15, 61))
    listed = {
        name: {"at": list(zone.at), "capacity": base_capacity if name in BASES else zone.capacity}
        | {"cover": round(zone.cover * cover, 2)}
        for name, zone in zones.items()
    }
    crossings = [{"between": ends, "throughput": _between(dice, 0.3, 0.7)} for ends in slow]
    return {"zones": listed, "roads": roads, "links": crossings}


def _thinned(pairs: list[tuple[int, int]], kept: float, dice: np.random.Generator) -> list[tuple[int, int]]:
    """A random spanning tree of these links, by Kruskal's method, and a share of the others."""
    part = {end: end for pair in pairs for end in pair}
    chosen = []
    for a, b in (pairs[each] for each in dice.permutation(len(pairs))):
        if part[a] != part[b] or dice.random() < kept:
            chosen.append((a, b))
            part = {end: part[a] if label == part[b] else label for end, label in part.items()}
    return chosen


def _building(dice: np.random.Generator) -> tuple[Plain, list[Any]]:
    """A map of rooms in a grid, on one floor or two, and a position in each base."""
    storeys = 1 + int(dice.random() < 0.5)
    across, down = int(dice.integers(3, 7 - storeys)), int(dice.integers(2, 6 - storeys))
    walls_x = np.cumsum([0, *dice.integers(7, 14, across)]).tolist()
    walls_y = np.cumsum([0, *dice.integers(6, 10, down)]).tolist()
    tiles = np.full((storeys, walls_y[-1] + 1, walls_x[-1] + 1), ".")
    odd = tiles[:, 2:-2:2, 2:-2:2]  # never side by side, so furniture closes no way
    odd[dice.random(odd.shape) < dice.uniform(0.05, 0.4)] = "t"
    for wall in walls_x:
        tiles[:, :, max(wall - 1, 0) : wall + 2] = "."
    for wall in walls_y:
        tiles[:, max(wall - 1, 0) : wall + 2] = "."
    tiles[:, :, walls_x] = tiles[:, walls_y] = "#"

    rooms = list(product(range(across), range(down)))
    beside = [
        (rooms.index((x, y)), rooms.index(far)) for x, y in rooms for far in ((x + 1, y), (x, y + 1)) if far in rooms
    ]
    for floor in tiles:
        for a, b in _thinned(beside, dice.uniform(0.3, 1), dice):
            (x, y), (far_x, far_y) = rooms[a], rooms[b]
            if far_x > x:
                floor[dice.integers(walls_y[y] + 2, walls_y[y + 1] - 1), walls_x[far_x]] = "+"
            else:
                floor[walls_y[far_y], dice.integers(walls_x[x] + 2, walls_x[x + 1] - 1)] = "+"
    bases = [(0, int(dice.integers(down))), (across - 1, int(dice.integers(down)))]
    landings = dice.permutation([room for room in rooms if room not in bases])[: dice.integers(2, 6)]
    for x, y in landings if storeys > 1 else ():
        tiles[:, walls_y[y] + 1, walls_x[x] + 1] = "<", ">"
    floors = {f"floor_{level}": "\n".join(map("".join, floor)) for level, floor in enumerate(tiles)}
    positions = [[walls_x[x] + 1, walls_y[y] + 1, level] for (x, y), level in zip(bases, (0, storeys - 1))]
    return {"map": {"legend": {"t": "table"}, "floors": floors}}, positions


def _squads(dice: np.random.Generator, count: int, largest: int) -> list[Any]:
    """Each has its own mix, so that some waves are too weak to hold a base alone."""
    if dice.random() < 0.5:
        return list(dice.choice(_SQUADS, count).tolist())
    size, likings = dice.integers(3, largest + 1), dice.dirichlet([1.1, 1, 0.8, 0.6], count)
    return [dice.choice(_SOLDIERS, size - dice.integers(2), p=liking).tolist() for liking in likings]


def _force(dice: np.random.Generator, time_limit: int, largest: int) -> Plain:
    opening = int(dice.choice([1, 2, 3, 4, 5, 6], p=[0.06, 0.19, 0.4, 0.2, 0.1, 0.05]))
    every = 20 if dice.random() < 0.25 else round(_between(dice, 10, 45))
    squads = _squads(dice, opening + int(dice.integers(1, 4)), largest)
    waves: Plain = {"every": max(every, time_limit // _MOST_WAVES), "sequence": squads[opening:]}
    if dice.random() < 0.3:
        waves["waves"] = int(dice.integers(0 if opening > 2 else 2, 9))
    return {"squads": squads[:opening], "reinforcements": waves}


def _rival_of(force: Plain, dice: np.random.Generator, largest: int) -> Plain:
    """Mostly its equal, since a match that one side cannot win teaches little."""
    if dice.random() < 0.85:
        return force
    opening, waves = max(len(force["squads"]) + int(dice.integers(-1, 2)), 1), force["reinforcements"]
    squads = _squads(dice, opening + len(waves["sequence"]), largest)
    every = round(waves["every"] * _between(dice, 0.8, 1.25))
    return {"squads": squads[:opening], "reinforcements": waves | {"every": every, "sequence": squads[opening:]}}


def _soldier_types(dice: np.random.Generator) -> Plain:
    """In some scenarios the bundled soldiers have another pace and health."""
    if dice.random() < 0.8:
        return {}
    pace, health = _between(dice, 2.5, 6), _between(dice, 50, 160)
    return {
        name: {"SoldierType": {"speed": pace * _between(dice, 0.85, 1.15), "health": health * _between(dice, 0.5, 1.5)}}
        for name in _SOLDIERS
    }
