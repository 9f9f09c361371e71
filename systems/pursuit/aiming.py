"""Where a pursuer heads for, given where its target is and which way it last stepped."""

from dataclasses import dataclass

from ...components.places import Goal
from ...components.tilemap import NO_ROOM, NOWHERE, Terrain, TileMap
from ...ecs import Entity, World
from ..navigation.layout import SECTOR
from ..navigation.queries import believed_cost, believed_costs, believed_path
from ..terrain.geometry import is_open
from ..terrain.regions import room_of, room_surroundings

LONGEST_LINE = 200
MOST_SECTORS = 4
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


def chase_point(chase: Chase) -> int:
    """The target's tile, or a first step towards it that gives away no chance of heading it off."""
    tilemap = chase.tilemap
    (x, y, floor), (to_x, to_y, to_floor) = tilemap.position_of(chase.here), tilemap.position_of(chase.target)
    across, down = to_x - x, to_y - y
    if not chase.under_way or floor != to_floor or abs(across) + abs(down) <= 1:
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
    from_here, from_step = _costs_from(chase, chase.target, [chase.here, step])
    return step if gap and from_step < from_here else chase.target


def cut_off_point(chase: Chase, wall_point: int) -> int:
    """The door that the target is likely to take, or another way into the room behind it if that is sooner."""
    door = likely_door(chase, wall_point)
    behind = door and beyond(chase.tilemap, door, room_of(chase.tilemap, chase.target))
    if not behind:
        return NOWHERE
    to_door = believed_cost(chase.world, chase.pursuer, Goal((door,)))
    if to_door <= chase.tilemap.steps_between(chase.target, door) * chase.pace + 1:
        return door
    room_behind = Goal(rooms=(room,)) if (room := room_of(chase.tilemap, behind)) != NO_ROOM else Goal((behind,))
    if 0 < believed_cost(chase.world, chase.pursuer, room_behind) < to_door:
        return int(believed_path(chase.world, chase.pursuer, room_behind)[-1])
    return NOWHERE


def likely_door(chase: Chase, wall_point: int) -> int:
    tilemap, room = chase.tilemap, room_of(chase.tilemap, chase.target)
    if room == NO_ROOM:
        return NOWHERE
    around = room_surroundings(chase.world, room)
    is_stair = (tilemap.stair[around] > 0) & (tilemap.room[around] == room)
    doors: list[int] = around[(tilemap.tiles["terrain"][around] == Terrain.DOOR) | is_stair].tolist()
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


def beyond(tilemap: TileMap, door: int, room: int) -> int:
    """The first tile on the far side of a door or stairs, seen from a room."""
    far_side = [
        tile for tile in tilemap.neighbours(door) if is_open(tilemap.tiles[tile]) and tilemap.room[tile] != room
    ]
    return far_side[0] if far_side else NOWHERE


def exact_goal(tilemap: TileMap, tile: int, pursuer: int, target: int) -> Goal:
    """A goal to which distances are exact all round the chase, since a step decides whether a meeting is possible."""
    return Goal((tile,), exact_within=min(tilemap.steps_between(pursuer, target) // SECTOR + 2, MOST_SECTORS) * SECTOR)


def _costs_from(chase: Chase, start: int, tiles: list[int]) -> list[int]:
    """Measured from the tiles to the start, which takes one search, and differs only by the two ends' costs."""
    goal = exact_goal(chase.tilemap, start, chase.here, chase.target)
    costs: list[int] = believed_costs(chase.world, chase.pursuer, goal, tiles).tolist()
    return costs
