"""Works out a battlefield from a map that has been cut into zones."""

import math

import numpy as np

from ...components.battle.plan import Battle
from ...components.battle.siege import Battleground, Land, TileRules
from ...components.battle.state import SIDES
from ...components.battle.zones import ZoneGraph
from ...components.tilemap import Terrain, TileMap
from ...ecs.fields import Array
from ...systems.battle.combat.weapons import longest_reach, soldier_damage
from ...systems.fighting.ballistics import survey_sight
from ...systems.perception.vision import Scenery
from ...systems.terrain.geometry import positions_of
from .zone_graph import FieldPlan, FireLine, Link, Zone
from .zoning import Zoning

_FILING = 3
"""Ticks that a squad loses at a passage one tile wide, until enough of it is through."""
_SAMPLES = 24
"""The tiles of each zone between which sight is tried."""
_FARTHEST_SIGHT = 80
"""Metres between centres, beyond which no fire line is derived, unless the zones are linked."""
_AT_THE_THRESHOLD = 0.6
"""The least share of fire between linked zones: soldiers who see nobody go to the door or up the stairs."""
_THRESHOLD_METRES = 18.0
"""They close to about this range, however large the zones are."""


def field_of_map(
    tilemap: TileMap, scenery: Scenery, zoning: Zoning, rules: TileRules, bases: tuple[str, str]
) -> FieldPlan:
    furnished = _beside(tilemap, (tilemap.tiles["fixed"] > 0) | (tilemap.tiles["clutter"] > 0))
    zones = {}
    for name, spots in zip(zoning.names, zoning.spots):
        x, y, floor = tilemap.position_of(spots[0])
        capacity = max(1, int(len(spots) / rules.tiles_each))
        cover = rules.cover * min(1.0, float(furnished[spots].sum()) / capacity)
        zones[name] = Zone((x * rules.metres, y * rules.metres), capacity, round(cover, 3), floor)
    links = [
        Link(
            (zoning.names[a], zoning.names[b]),
            (crossing.ticks + _FILING / crossing.lanes) * rules.metres,
            float(crossing.lanes),
        )
        for (a, b), crossing in sorted(zoning.crossings.items())
        if a < b
    ]
    return FieldPlan(zones, bases, links, None, _fire_lines(tilemap, scenery, zoning, rules.metres), open_ground=False)


def _beside(tilemap: TileMap, marked: Array) -> Array:
    found: Array = np.any([np.roll(marked, step) for step in (1, -1, tilemap.stride, -tilemap.stride)], axis=0)
    return found


def _fire_lines(tilemap: TileMap, scenery: Scenery, zoning: Zoning, metres: float) -> list[FireLine]:
    samples = [np.array(spots[:: -(-len(spots) // _SAMPLES)], np.int64) for spots in zoning.spots]
    centres = positions_of(tilemap, np.array([spots[0] for spots in zoning.spots]))
    pairs = {pair for pair in zoning.crossings if pair[0] < pair[1]}
    for zone, centre in enumerate(centres):
        near = (centres[:, 2] == centre[2]) & (np.hypot(*(centres - centre)[:, :2].T) * metres <= _FARTHEST_SIGHT)
        pairs |= {(zone, other) for other in np.flatnonzero(near).tolist() if zone < other}
    lines = []
    for a, b in sorted(pairs):
        share, tiles = survey_sight(scenery, samples[a], samples[b])
        # Soldiers pick tiles with a view, so more fire gets through than between tiles drawn by chance.
        clear, distance = share**0.5, tiles * metres
        if (a, b) in zoning.crossings:
            clear, distance = max(clear, _AT_THE_THRESHOLD), min(distance or np.inf, _THRESHOLD_METRES)
        if clear:
            lines.append(FireLine((zoning.names[a], zoning.names[b]), distance=distance, clear=clear))
    return lines


def farthest_shot(tilemap: TileMap, battle: Battle, rules: TileRules) -> float:
    """In tiles."""
    return min(longest_reach(battle.soldier_types) / rules.metres, math.hypot(tilemap.width, tilemap.height))


def lay_battleground(
    tilemap: TileMap, zoning: Zoning, battle: Battle, rules: TileRules, weights: dict[str, float]
) -> Battleground:
    passages = (tilemap.tiles["terrain"] == Terrain.DOOR) | (tilemap.stair > 0)
    ranges = np.sqrt(np.arange(int(farthest_shot(tilemap, battle, rules) ** 2) + 2)) * rules.metres
    damage = np.array([soldier_damage(each.type, ranges) for each in battle.soldier_types], np.float32)
    land = Land(
        zoning.zone_of,
        np.concatenate(zoning.spots).astype(np.int32),
        np.cumsum([0, *map(len, zoning.spots)]),
        passages | _beside(tilemap, passages),
        np.array([_fronts(zoning, battle.graph, side) for side in range(len(SIDES))], np.int32),
        damage.reshape(len(battle.soldier_types), len(ranges)),
        float(rules.cover),
    )
    return Battleground(rules, land, weights)


def _fronts(zoning: Zoning, graph: ZoneGraph, side: int) -> list[int]:
    """For each zone, its way out towards the enemy's base."""
    fronts = [spots[0] for spots in zoning.spots]
    for zone, onward in sorted(zoning.crossings, key=lambda pair: -graph.to_base[1 - side, pair[1]]):
        fronts[zone] = zoning.crossings[zone, onward].gate
    return fronts
