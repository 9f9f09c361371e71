"""Sight and hearing worked out in other ways than the product's, on plain sets of (x, y)."""

import heapq
import math
from fractions import Fraction

COMPASS = {
    "east": 0,
    "south_east": 45,
    "south": 90,
    "south_west": 135,
    "west": 180,
    "north_west": 225,
    "north": 270,
    "north_east": 315,
}
HALF = Fraction(1, 2)


def _passes_through(start, end, tile):
    """Whether the segment between two centres enters a tile's open square, by clipping it exactly."""
    first, last = Fraction(0), Fraction(1)
    for a, b, centre in zip(start, end, tile):
        if a == b:
            if a != centre:
                return False
            continue
        one, other = (centre - HALF - a) / (b - a), (centre + HALF - a) / (b - a)
        first, last = max(first, min(one, other)), min(last, max(one, other))
    return first < last


def ray_is_clear(start, end, solid):
    """A ray is stopped by a solid tile on its way, and at a corner where two touch across it."""
    (x0, y0), (x1, y1) = start, end
    between = {
        (x, y) for x in range(min(x0, x1), max(x0, x1) + 1) for y in range(min(y0, y1), max(y0, y1) + 1)
    } & solid - {start, end}
    if any(_passes_through(start, end, tile) for tile in between):
        return False
    for x, y in between:
        for down in (-1, 1):
            on_the_ray = (2 * (x - x0) + 1) * (y1 - y0) == (2 * (y - y0) + down) * (x1 - x0)
            if on_the_ray and (x + 1, y + down) in between:
                return False
    return True


def within_cone(start, end, facing, cone):
    bearing = math.degrees(math.atan2(end[1] - start[1], end[0] - start[0]))
    return start == end or abs((bearing - COMPASS[facing] + 180) % 360 - 180) <= cone / 2 + 1e-7


def is_seen(start, end, solid, radius, facing="east", cone=360):
    return math.dist(start, end) <= radius and within_cone(start, end, facing, cone) and ray_is_clear(start, end, solid)


def ways_of_sound(source, ground, shut_doors, moves):
    """Dijkstra's lengths from a source to each tile of `ground`, which includes the doors."""
    ways, heap = {}, [(0.0, source)]
    while heap:
        way, (x, y) = heapq.heappop(heap)
        if (x, y) in ways:
            continue
        ways[x, y] = way
        for right, down in ((a, b) for a in (-1, 0, 1) for b in (-1, 0, 1) if a or b):
            onward, corners = (x + right, y + down), {(x + right, y), (x, y + down)}
            if onward in ground and not (right and down and (moves == 4 or not corners <= ground - shut_doors)):
                heapq.heappush(heap, (way + math.hypot(right, down) + 5 * (onward in shut_doors), onward))
    return ways
