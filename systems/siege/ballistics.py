"""Who can hit whom from where. Sight is symmetric; cover is not."""

import math

from ...components.motion import FAR
from ...components.tilemap import Grid
from ...ecs import kernel
from ...ecs.fields import Array
from ...ecs.jit.kernels import helper, inlined
from ..perception.vision import has_line_of_sight
from ..terrain.geometry import are_touching, coordinates


@helper
def gap(grid: Grid, one: int, other: int) -> int:
    """The squared distance in tiles. The two ends of stairs are neighbours, and other floors are FAR."""
    if grid.stair[one] and are_touching(grid, one, other):
        return 1
    x, y, floor = coordinates(grid, one)
    other_x, other_y, other_floor = coordinates(grid, other)
    return (x - other_x) ** 2 + (y - other_y) ** 2 if floor == other_floor else FAR


@helper
def range_in_sight(grid: Grid, damage: Array, one: int, other: int) -> int:
    """The `gap` between two tiles that see each other within any weapon's reach, or else 0."""
    squared = gap(grid, one, other)
    return squared if squared == 1 or (squared < damage.shape[1] and has_line_of_sight(grid, one, other)) else 0


@helper
def is_sheltered(grid: Grid, tile: int, shooter: int) -> bool:
    """Whether furniture or a barricade stands right beside a tile, on a side that faces the shooter."""
    x, y, floor = coordinates(grid, tile)
    from_x, from_y, from_floor = coordinates(grid, shooter)
    across, down = from_x - x, from_y - y
    if floor != from_floor:
        return False
    if 2 * abs(across) >= abs(down) and _is_obstacle(grid, tile + (1 if across > 0 else -1)):
        return True
    return 2 * abs(down) >= abs(across) and _is_obstacle(grid, tile + (grid.stride if down > 0 else -grid.stride))


@inlined
def _is_obstacle(grid: Grid, tile: int) -> bool:
    return bool(grid.tiles[tile].fixed > 0 or grid.tiles[tile].clutter > 0)


@helper
def best_damage(damage: Array, kind: int) -> float:
    """What a type of soldier deals at its best range. Never 0, so that it can divide."""
    best = 1e-9
    for squared in range(1, damage.shape[1]):
        best = max(best, damage[kind, squared])
    return best


@kernel(allocates=False)
def survey_sight(grid: Grid, these: Array, those: Array) -> tuple[float, float]:
    """The share of pairs of tiles that see each other, and the mean distance of those that do."""
    pairs, distance = 0, 0.0
    for one in these:
        for other in those:
            if has_line_of_sight(grid, one, other):
                pairs += 1
                distance += math.sqrt(gap(grid, one, other))
    return pairs / (len(these) * len(those)), distance / max(pairs, 1)
