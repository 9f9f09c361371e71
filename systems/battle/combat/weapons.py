"""What a shot does: by weapon, range and cover."""

from collections.abc import Iterable

import numpy as np

from ....components.battle.plan import SoldierPlan
from ....components.battle.state import SoldierType
from ....components.battle.zones import NO_ZONE
from ....ecs.fields import Array, Row
from ....ecs.jit.kernels import inlined
from ...fighting.ballistics import weapon_damage


def soldier_damage(soldier: SoldierType, metres: Array) -> Array:
    """The damage a second at each of these distances, with the best of its weapons for each."""
    metres = np.asarray(metres, float)
    damage = np.zeros_like(metres)
    for weapon in soldier.weapons.values():
        damage = np.maximum(damage, weapon_damage(weapon, metres))
    return damage


def longest_reach(soldiers: Iterable[SoldierPlan]) -> float:
    return max((weapon.reach for each in soldiers for weapon in each.type.weapons.values()), default=0.0)


@inlined
def exposure_of(squad: Row, zones: Array) -> float:
    """The share of damage that reaches a squad. Only one at rest has its zone's cover."""
    return 1.0 - zones[squad.zone].cover if squad.heading == NO_ZONE else 1.0


@inlined
def firepower(squad: Row, origin: int, target: int, fire: Array) -> float:
    """The damage a second that a squad would deal from one zone into another, before cover."""
    damage = np.float32(0)
    for kind in range(fire.shape[1]):
        damage += np.float32(squad.arms[kind]) * fire[origin, kind, target]
    return damage  # type: ignore[return-value]
