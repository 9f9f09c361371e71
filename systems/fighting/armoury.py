"""Turns each set of weapons into a table of damage by range, for kernels."""

import math
from typing import NamedTuple

import numpy as np

from ...components.battle.siege import Battleground
from ...components.fighting import COVER, MAX_SHOT, Ammunition, Armed, Arms, Health, Weapon
from ...components.motion import Position
from ...components.tilemap import TileMap
from ...components.units import units_of
from ...ecs import Entity, World, on_add, on_remove
from ...ecs.fields import Array
from ...ecs.jit.kernels import inlined
from ...ecs.jit.references import PinnedCache
from .ballistics import weapon_damage

UNKNOWN = NO_ROW = -1
AT_A_RANGE = np.dtype(
    [
        *[(name, np.float32) for name in ("shot", "blow")],  # in a tick, by the best ranged and the best melee weapon
        *[(name, np.float32) for name in ("best_shot", "best_blow")],  # the most at this range or any nearer
        *[(name, np.int32) for name in ("shot_with", "blow_with")],
    ]
)
"""A table has one for each squared distance in tiles. Nothing reaches as far as its last."""


class Armoury:
    """A cache. Ents with equal weapons share a table."""

    def __init__(self, world: World) -> None:
        self.tables = np.zeros(0, AT_A_RANGE)
        self._spans: dict[tuple[Weapon, ...], tuple[int, int]] = {}
        world.table(Arms)["first"] = UNKNOWN

    def refresh(self, world: World) -> Array:
        arms, added, size = world.table(Arms), [], len(self.tables)
        for row in np.flatnonzero(arms["first"] == UNKNOWN).tolist():
            weapons = tuple((world.try_get(arms["entity"].item(row), Armed) or Armed()).weapons.values())
            if weapons not in self._spans:
                added.append(_table(world, weapons))
                self._spans[weapons], size = (size, size + len(added[-1]) - 1), size + len(added[-1])
            arms["first"][row], arms["last"][row] = self._spans[weapons]
        if added:
            self.tables = np.concatenate([self.tables, *added])
        return self.tables


def _metres_per_tile(world: World) -> float:
    ground = world.try_resource(Battleground)
    return ground.rules.metres if ground else units_of(world).metres_per_tile


def squared_reach(world: World, weapons: tuple[Weapon, ...]) -> int:
    """In tiles, as far as it can matter on this map."""
    tilemap, reach = world.resource(TileMap), max((each.reach for each in weapons), default=0) / _metres_per_tile(world)
    return int(min(reach, math.hypot(tilemap.width, tilemap.height), MAX_SHOT) ** 2)


def _table(world: World, weapons: tuple[Weapon, ...]) -> Array:
    ranges, units = np.sqrt(np.arange(squared_reach(world, weapons) + 3)) * _metres_per_tile(world), units_of(world)
    table = np.zeros(len(ranges), AT_A_RANGE)
    for number, weapon in enumerate(weapons):
        column, damage = "blow" if weapon.melee else "shot", weapon_damage(weapon, ranges) * units.seconds_per_tick
        damage[[0, -1]] = 0
        is_better = damage > table[column]
        table[column][is_better], table[f"{column}_with"][is_better] = damage[is_better], number
    for column in ("shot", "blow"):
        table[f"best_{column}"] = np.maximum.accumulate(table[column])
    return table


def cover_of(world: World) -> float:
    ground = world.try_resource(Battleground)
    return ground.land.cover if ground else COVER


class Combatants(NamedTuple):
    """The tables that blows concern. Each is in entity order, so `row_of` finds an ent in it."""

    positions: Array
    healths: Array
    arms: Array
    ammunition: Array
    tables: Array


def combatants_of(world: World) -> Combatants:
    tables = world.cache(Armoury).refresh(world)
    positions, healths, arms, ammunition = map(world.table, (Position, Health, Arms, Ammunition))
    return world.cache(PinnedCache).pin(Combatants(positions, healths, arms, ammunition, tables))


@inlined
def row_of(table: Array, entity: int) -> int:
    low, high = 0, len(table)
    while low < high:
        middle = (low + high) >> 1
        low, high = (middle + 1, high) if table[middle].entity < entity else (low, middle)
    return low if low < len(table) and table[low].entity == entity else NO_ROW


@inlined
def force_of_shots(ammunition: Array, row: int) -> float:
    return 1.0 if row == NO_ROW or ammunition[row].rounds > 0 else float(ammunition[row].dry_damage)


def damage_by_range(world: World, entity: Entity) -> Array:
    """What an ent could deal now, by squared distance and before cover."""
    if not world.has(entity, Arms):
        return np.zeros(1, np.float32)
    tables, arms, pouch = (
        world.cache(Armoury).refresh(world),
        world.get(entity, Arms),
        world.try_get(entity, Ammunition),
    )
    table = tables[arms.first : arms.last + 1]
    damage: Array = np.maximum(table["shot"] * (1 if not pouch or pouch.rounds else pouch.dry_damage), table["blow"])
    return damage


@on_add(Armed)
def take_up_arms(world: World, entity: Entity) -> None:
    world.get(entity, Arms).first = UNKNOWN


@on_remove(Armed)
def lay_down_arms(world: World, entity: Entity) -> None:
    world.get(entity, Arms).first = UNKNOWN
