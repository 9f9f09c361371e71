"""Where a pursuer heads for, given where its target is and which way it last stepped."""

from dataclasses import dataclass

from ...components.places import Goal
from ...components.tilemap import NO_ROOM, NOWHERE, Terrain, TileMap
from ...ecs import Entity, World
from ..pathfinding.queries import believed_costs
from ..terrain.geometry import is_open
from ..terrain.regions import room_of, room_surroundings

LONGEST_LINE = 200
# The thesis's rule: a door is likely if (5 - 2 d1) + (5 - 2 d2) > 0.
NEARNESS, PER_STEP = 5, 2
HABIT = 20
"""What a door gains if the target has always taken it, and often."""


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


def aim(chase: Chase) -> tuple[str, int]:
    """The rule and the tile to head for: intercept if we can, else cut off at a door, else chase."""
    if chase.heading:
        line = predicted_line(chase)
        if closing_in(chase) and (tile := meeting_point(chase, line)):
            return "intercept", tile
        if tile := cut_off_point(chase, line[-1]):
            return "cut_off", tile
    return "chase", chase.target


def closing_in(chase: Chase) -> bool:
    """Whether the target's heading brings it closer on its own axis."""
    if abs(chase.heading) not in (1, chase.tilemap.stride):
        return False
    axis = 0 if abs(chase.heading) == 1 else 1
    gap = chase.tilemap.position_of(chase.here)[axis] - chase.tilemap.position_of(chase.target)[axis]
    return gap * chase.heading > 0 or chase.pace > 1  # a slower target can be headed off from behind too


def predicted_line(chase: Chase) -> list[int]:
    """The target's tile, and those ahead of it up to a wall, or up to and with a door."""
    line, tiles = [chase.target], chase.tilemap.tiles
    while len(line) < LONGEST_LINE and is_open(tiles[line[-1] + chase.heading]):
        line.append(line[-1] + chase.heading)
        if tiles["terrain"][line[-1]] == Terrain.DOOR:
            break
    return line


def meeting_point(chase: Chase, line: list[int]) -> int:
    """The earliest tile of the line that the pursuer can be next to by the time the target is on it."""
    for steps, (tile, cost) in enumerate(zip(line, _costs_from(chase, chase.here, line))):
        if steps and cost - 1 <= steps * chase.pace:
            return tile
    return NOWHERE


def cut_off_point(chase: Chase, wall_point: int) -> int:
    """The tile behind the door that the target is likely to take, if the pursuer has a quicker way there."""
    door = likely_door(chase, wall_point)
    behind = door and beyond(chase.tilemap, door, room_of(chase.tilemap, chase.target))
    if not behind:
        return NOWHERE
    to_door, to_behind = _costs_from(chase, chase.here, [door, behind])
    if to_behind < to_door:
        return behind
    return door if to_door <= _steps(chase.tilemap, chase.target, door) * chase.pace + 1 else NOWHERE


def likely_door(chase: Chase, wall_point: int) -> int:
    tilemap, room = chase.tilemap, room_of(chase.tilemap, chase.target)
    if room == NO_ROOM:
        return NOWHERE
    around = room_surroundings(chase.world, room)
    is_stair = (tilemap.stair[around] > 0) & (tilemap.room[around] == room)
    doors: list[int] = around[(tilemap.tiles["terrain"][around] == Terrain.DOOR) | is_stair].tolist()
    # A door that the target is walking away from is not one that it is making for.
    behind_it = chase.target - chase.heading
    doors = [door for door in doors if _steps(tilemap, chase.target, door) < _steps(tilemap, behind_it, door)]
    times = sum(chase.habits.get(door, 0) for door in doors)

    def likelihood(door: int) -> float:
        by_rule = sum(NEARNESS - PER_STEP * _steps(tilemap, tile, door) for tile in (chase.target, wall_point))
        return by_rule + HABIT * chase.habits.get(door, 0) / (times + 1)

    best = max(doors, key=likelihood, default=NOWHERE)
    return best if best and likelihood(best) > 0 else NOWHERE


def beyond(tilemap: TileMap, door: int, room: int) -> int:
    """The first tile on the far side of a door or stairs, seen from a room."""
    far_side = [
        tile for tile in tilemap.neighbours(door) if is_open(tilemap.tiles[tile]) and tilemap.room[tile] != room
    ]
    return far_side[0] if far_side else NOWHERE


def _steps(tilemap: TileMap, one: int, other: int) -> int:
    return sum(abs(a - b) for a, b in zip(tilemap.position_of(one)[:2], tilemap.position_of(other)[:2]))


def _costs_from(chase: Chase, start: int, tiles: list[int]) -> list[int]:
    """Measured from the tiles to the start, which takes one search, and differs only by the two ends' costs."""
    return believed_costs(chase.world, chase.pursuer, Goal((start,)), tiles).tolist()  # type: ignore[no-any-return]
