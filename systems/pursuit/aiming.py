"""Where a pursuer heads for, given where its target is and which way it last stepped."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from ...components.places import Goal
from ...components.tilemap import DIRECTIONS, NO_ROOM, NOWHERE, Grid, Terrain, TileMap, is_open
from ...ecs import Entity, World, kernel
from ..navigation.layout import SECTOR
from ..navigation.queries import believed_cost, believed_costs, believed_path
from ..perception.vision import scenery_of
from ..terrain.enclosures import enclosure_goal, surroundings
from ..terrain.geometry import corners, heading_of, headings_of

LONGEST_LINE = 200
MOST_SECTORS = 4
TRIED_AT_ONCE = 32
ROOM_FOR_DETOURS = SECTOR // 2
DIAGONAL_REACH = 1.42
# The thesis's rule: a door is likely if (5 - 2 d1) + (5 - 2 d2) > 0.
NEARNESS, PER_STEP = 5, 2


@dataclass(slots=True)
class Chase:
    world: World
    tilemap: TileMap
    pursuer: Entity
    here: int
    target: int
    heading: int
    pace: float
    """The target's ticks for each of the pursuer's steps."""
    habits: dict[int, int]
    under_way: bool
    first_sight: bool
    dodges: bool = False
    """Whether the target steers round those who come at it."""


def aim(chase: Chase) -> tuple[str, int]:
    """The rule and the tile to head for: intercept if we can, else cut off at a door, else chase."""
    if chase.heading:
        line = predicted_line(chase)
        if chase.dodges and chase.here in line:
            return "intercept", chase.here
        if closing_in(chase) and (tile := meeting_point(chase, line)):
            return "intercept", tile
        if tile := cut_off_point(chase, line[-1]):
            return "cut_off", tile
    return "chase", chase_point(chase)


def closing_in(chase: Chase) -> bool:
    """Whether the target's heading brings it closer on its own axis."""
    (x, y, _), (its_x, its_y, _) = map(chase.tilemap.position_of, (chase.here, chase.target))
    right, down = headings_of(chase.tilemap.stride, chase.heading)
    # A slower target can be headed off from behind too.
    return bool((x - its_x) * right + (y - its_y) * down > 0) or chase.pace > 1


def _ticks_a_step(chase: Chase) -> float:
    """The pursuer's ticks for each step of its target."""
    return chase.pace * (1 if abs(chase.heading) in (1, chase.tilemap.stride) else 2**0.5)


def predicted_line(chase: Chase) -> range:
    """The target's tile, and those ahead of it up to a wall, or up to and with a door."""
    length = _length_of_line(scenery_of(chase.world).grid, chase.target, chase.heading)
    return range(chase.target, chase.target + length * chase.heading, chase.heading)


@kernel(allocates=False)
def _length_of_line(grid: Grid, tile: int, heading: int) -> int:
    way = heading_of(grid, heading)
    for length in range(1, LONGEST_LINE):
        one, other = corners(grid, tile, way) if way >= DIRECTIONS else (tile + heading, tile + heading)
        tile += heading
        if not (is_open(grid.tiles[tile]) and is_open(grid.tiles[one]) and is_open(grid.tiles[other])):
            return length
        if grid.tiles[tile].terrain == Terrain.DOOR:
            return length + 1
    return LONGEST_LINE


def meeting_point(chase: Chase, line: range) -> int:
    """The earliest tile of the line that the pursuer can be next to by the time the target is on it."""
    reach, ticks = 1 if chase.tilemap.moves == DIRECTIONS else DIAGONAL_REACH, _ticks_a_step(chase)
    # No way is shorter than the straight one, unless it takes stairs or a link.
    has_shortcuts = len(chase.tilemap.links) > 1
    in_time = iter(range(1, len(line))) if has_shortcuts else _in_time_if_straight(chase, line, reach, ticks)
    if (first := next(in_time, None)) is None:
        return NOWHERE
    # The first is usually the one, and then this search is also that of the walk there.
    if _costs_to(chase, line[first], [chase.here])[0] - reach <= first * ticks:
        return line[first]
    while batch := list(islice(in_time, TRIED_AT_ONCE)):
        # Measured backwards, which takes one search for all, and differs only by the two ends' costs.
        for steps, cost in zip(batch, _costs_to(chase, chase.here, [line[each] for each in batch])):
            if cost - reach <= steps * ticks:
                return line[steps]
    return NOWHERE


def _in_time_if_straight(chase: Chase, line: range, reach: float, ticks: float) -> Iterator[int]:
    steps = 1
    while steps < len(line):
        late_by = chase.tilemap.steps_between(chase.here, line[steps]) - reach - steps * ticks
        if late_by <= 0:
            yield steps
        steps += max(int(late_by / (DIAGONAL_REACH + ticks)), 1)  # no step of the target's gives back more


def chase_point(chase: Chase) -> int:
    """The target's tile, or a first step towards it that gives away no chance of heading it off."""
    tilemap = chase.tilemap
    (x, y, floor), (to_x, to_y, to_floor) = tilemap.position_of(chase.here), tilemap.position_of(chase.target)
    across, down = to_x - x, to_y - y
    # With 8 moves a shortest way closes both gaps at once.
    if not chase.under_way or floor != to_floor or abs(across) + abs(down) <= 1 or tilemap.moves > DIRECTIONS:
        return chase.target
    if chase.heading and not closing_in(chase):
        return chase.target
    if chase.heading:  # close the gap to its line first, since the other is closing by itself
        sideways = abs(chase.heading) != 1
    elif abs(across) == abs(down) and chase.first_sight:
        return chase.here  # either step would lose one way of intercepting, and its heading shows in a tick
    else:
        sideways = abs(across) > abs(down)
    gap = across if sideways else down
    step = chase.here + (1 if sideways else tilemap.stride) * (1 if gap > 0 else -1)
    from_here, from_step = _costs_to(chase, chase.target, [chase.here, step])
    return step if gap and from_step < from_here else chase.target


def cut_off_point(chase: Chase, wall_point: int) -> int:
    """The door that the target is likely to take, or another way into the room behind it if that is sooner."""
    door = likely_door(chase, wall_point)
    behind = door and beyond(chase.tilemap, door, chase.tilemap.enclosure.item(chase.target))
    if not behind:
        return NOWHERE
    to_door = believed_cost(chase.world, chase.pursuer, Goal((door,)))
    if to_door <= chase.tilemap.steps_between(chase.target, door) * chase.pace + 1:
        return door
    room = chase.tilemap.enclosure.item(behind)
    room_behind = Goal((behind,)) if room == NO_ROOM else enclosure_goal(chase.world, room)
    if 0 < believed_cost(chase.world, chase.pursuer, room_behind) < to_door:
        return int(believed_path(chase.world, chase.pursuer, room_behind)[-1])
    return NOWHERE


def likely_door(chase: Chase, wall_point: int) -> int:
    tilemap, room = chase.tilemap, chase.tilemap.enclosure.item(chase.target)
    if room == NO_ROOM:
        return NOWHERE
    doors = _ways_out(chase.world, tilemap, room)
    times = sum(chase.habits.get(door, 0) for door in doors)
    # A door that the target is walking away from is not one that it is making for.
    behind_it = chase.target - chase.heading
    doors = [
        door for door in doors if tilemap.steps_between(chase.target, door) < tilemap.steps_between(behind_it, door)
    ]

    def likelihood(door: int) -> float:
        """The more of a habit a door is, the less its distance counts against it."""
        doubt = 1 - chase.habits.get(door, 0) / (times + 1)
        return sum(
            NEARNESS - doubt * PER_STEP * tilemap.steps_between(tile, door) for tile in (chase.target, wall_point)
        )

    best = max(doors, key=likelihood, default=NOWHERE)
    return best if best and likelihood(best) > 0 else NOWHERE


def _ways_out(world: World, tilemap: TileMap, room: int) -> list[int]:
    known, revision = world.cache(_ways_out_by_room), (tilemap.terrain_revision, tilemap.shape_revision)
    if room not in known or known[room][0] != revision:
        around = surroundings(world, room)
        is_stair = (tilemap.stair[around] > 0) & (tilemap.enclosure[around] == room)
        known[room] = revision, around[(tilemap.tiles["terrain"][around] == Terrain.DOOR) | is_stair].tolist()
    return known[room][1]


def _ways_out_by_room(_: World) -> dict[int, tuple[object, list[int]]]:
    return {}


def beyond(tilemap: TileMap, door: int, room: int) -> int:
    """The first tile on the far side of a door or stairs, seen from a room."""
    onward = [*tilemap.touching(door), *(end for end, span in tilemap.ends(door) if span > 0)]
    far_side = [tile for tile in onward if is_open(tilemap.tiles[tile]) and tilemap.enclosure[tile] != room]
    return far_side[0] if far_side else NOWHERE


def exact_goal(tilemap: TileMap, tile: int, one: int, other: int) -> Goal:
    """A goal to which distances are exact from all round two tiles, and from between.

    A single step decides whether a meeting is possible.
    """
    (x, y, floor), (one_x, one_y, _), (other_x, other_y, _) = map(tilemap.position_of, (tile, one, other))
    (left, right), (top, bottom) = _span(x, one_x, other_x, tilemap.width), _span(y, one_y, other_y, tilemap.height)
    return Goal((tile,), exact_over=(tilemap.tile_at(left, top, floor), tilemap.tile_at(right, bottom, floor)))


def _span(own: int, one: int, other: int, size: int) -> tuple[int, int]:
    """From the start of one sector to that of another, so that a goal stays the same for many steps."""
    first = max(min(own, one, other) - ROOM_FOR_DETOURS, own - MOST_SECTORS * SECTOR, 0)
    last = min(max(own, one, other) + ROOM_FOR_DETOURS, own + MOST_SECTORS * SECTOR, size - 1)
    return first - first % SECTOR, last - last % SECTOR


def _costs_to(chase: Chase, end: int, tiles: Sequence[int]) -> list[float]:
    """From tiles that lie in a line."""
    goal = exact_goal(chase.tilemap, end, tiles[0], tiles[-1])
    costs: list[float] = believed_costs(chase.world, chase.pursuer, goal, tiles).tolist()
    return costs
