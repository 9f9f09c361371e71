"""Who can hit whom from where, and how hard. Sight is symmetric; cover is not."""

import math

import numpy as np

from ...components.fighting import Weapon
from ...components.tilemap import Grid
from ...ecs import kernel
from ...ecs.fields import Array
from ...ecs.jit.kernels import helper, inlined
from ..perception.enemies import gap
from ..perception.vision import Scenery, has_line_of_sight
from ..terrain.geometry import coordinates

GOOD_SHOT = 0.5
"""The share of its best damage for which an ent stops short of where it is going."""


def weapon_damage(weapon: Weapon, metres: Array) -> Array:
    """Full within its best range. It falls in a straight line to nothing at its reach, and at no distance."""
    near, far = weapon.best
    rising = metres / near if near else np.ones_like(metres)
    falling = (weapon.reach - metres) / (weapon.reach - far) if weapon.reach > far else metres <= far
    damage: Array = weapon.damage * np.clip(np.minimum(rising, falling), 0, 1)
    return damage


@helper
def range_in_sight(scenery: Scenery, limit: int, one: int, other: int) -> int:
    """The `gap` between two tiles, if it is below a limit and they see each other. Else 0."""
    squared = gap(scenery.grid, one, other)
    return squared if squared == 1 or (squared < limit and has_line_of_sight(scenery, one, other)) else 0


@helper
def share_stopped(grid: Grid, cover: float, tile: int, shooter: int) -> float:
    """All of `cover` if furniture or a barricade stands right beside a tile, on a side that faces the shooter."""
    x, y, floor = coordinates(grid, tile)
    from_x, from_y, from_floor = coordinates(grid, shooter)
    across, down = from_x - x, from_y - y
    if floor != from_floor:
        return 0.0
    if 2 * abs(across) >= abs(down) and _is_obstacle(grid, tile + (1 if across > 0 else -1)):
        return cover
    is_sheltered = 2 * abs(down) >= abs(across) and _is_obstacle(
        grid, tile + (grid.stride if down > 0 else -grid.stride)
    )
    return cover if is_sheltered else 0.0


@inlined
def _is_obstacle(grid: Grid, tile: int) -> bool:
    return bool(grid.tiles[tile].fixed > 0 or grid.tiles[tile].clutter > 0)


@helper
def weigh_fire(
    scenery: Scenery, cover: float, limit: int, damage: Array, tile: int, enemies: Array
) -> tuple[float, float]:
    """The share of these enemies' shots that would not reach a tile, and the best shot back by a table of `damage`."""
    spared, best = 0.0, 0.0
    for enemy in enemies:
        squared = range_in_sight(scenery, limit, tile, enemy)
        if squared:
            spared += share_stopped(scenery.grid, cover, tile, enemy)
            best = max(best, damage[min(squared, len(damage) - 1)])
        else:
            spared += 1.0
    return spared / len(enemies), best


@kernel(allocates=False)
def survey_sight(scenery: Scenery, these: Array, those: Array) -> tuple[float, float]:
    """The share of pairs of tiles that see each other, and the mean distance of those that do."""
    pairs, distance = 0, 0.0
    for one in these:
        for other in those:
            if has_line_of_sight(scenery, one, other):
                pairs += 1
                distance += math.sqrt(gap(scenery.grid, one, other))
    return pairs / (len(these) * len(those)), distance / max(pairs, 1)
