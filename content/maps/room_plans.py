"""Maps given as rooms with their own coordinates, and doors that pair their tiles (Bajer 2007, chapter 3).

A breadth-first walk through the doors puts the rooms of one floor in place. Stairs lead to the next floor.
"""

from collections import deque
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ...ecs.schema.nodes import Node, Problems, unknown
from ...ecs.schema.reading import read_int
from .drawings import Canvas, Floor, size_checked

_SIDES = {"east": (1, 0), "south": (0, 1), "west": (-1, 0), "north": (0, -1)}
_NOT_IN_A_ROOM = "# +"
_THROUGH_A_DOOR = 2  # steps between the two tiles that it pairs


@dataclass(eq=False)
class _Room:
    name: str
    node: Node
    rows: list[str]
    doors: list["_Door"] = field(default_factory=list)
    floor: int | None = None
    x: int = 0
    y: int = 0

    @property
    def size(self) -> tuple[int, int]:
        return max(map(len, self.rows)), len(self.rows)


@dataclass(frozen=True, slots=True)
class _Spot:
    """A tile in a room's own coordinates."""

    room: _Room
    x: int
    y: int

    def is_on_edge(self, dx: int, dy: int) -> bool:
        width, height = self.room.size
        return not (0 <= self.x + dx < width and 0 <= self.y + dy < height)

    def position(self, dx: int = 0, dy: int = 0) -> list[int]:
        return [self.room.x + self.x + dx, self.room.y + self.y + dy, self.room.floor or 0]


@dataclass(frozen=True, slots=True)
class _Door:
    node: Node
    here: _Spot
    there: _Spot
    step: tuple[int, int]


def lay_out(plan: Node) -> Node:
    """The `floors`, `rooms`, `places`, `doors` and `stairs` of a scenario's map."""
    entries, problems = plan.mapping("rooms", "doors", "stairs", "places"), Problems()
    nothing = Node(None, plan.place)
    rooms = {name: _read_room(name, node) for name, node in entries.get("rooms", nothing).mapping().items()}
    if not rooms:
        raise plan.error("a plan needs `rooms`")
    doors, stairs, places = [], [], {}
    for node in entries.get("doors", nothing).items():
        with problems.gather():
            doors.append(_read_door(node, rooms))
    for node in entries.get("stairs", nothing).items():
        with problems.gather():
            stairs.append(_read_pair(node, rooms))
    for name, node in entries.get("places", nothing).mapping().items():
        with problems.gather():
            places[name] = _read_spot(node, rooms)
    problems.raise_any()

    canvas = _draw(_arrange(list(rooms.values()), stairs), plan)
    named_doors = {}
    for door in doors:
        x, y, floor = door.here.position(*door.step)
        given = door.node.value if door.node.is_mapping else {}
        kind: dict[str, Any] = {"tile": "door", **{key: given[key] for key in ("locked", "key") if key in given}}
        canvas.codes[floor, y, x] = canvas.code_of(kind, door.node.place)
        if "name" in given:
            if given["name"].text() in named_doors:
                raise given["name"].error(f"there is already a door '{given['name'].text()}'")
            named_doors[given["name"].text()] = [x, y, floor]
    _draw_stairs(canvas, stairs)
    parts = {
        "rooms": {name: Node.of(_first_tile(room).position(), room.node.place) for name, room in rooms.items()},
        "places": {name: spot.position() for name, spot in places.items()},
        "doors": named_doors,
        "stairs": [[end.position() for end in ends] for ends in stairs],
    }
    return canvas.as_map(plan.place).merged_with(Node.of(parts, plan.place))


def _read_room(name: str, node: Node) -> _Room:
    """`[width, height]`, or a drawing of its inside."""
    if node.is_list and len(node.value) == 2 and all(each.text().strip().isdecimal() for each in node.value):
        width, height = map(read_int, node.value)
        size_checked(node, 1, height, width)
        rows = ["." * width] * height
    else:
        rows = Floor.from_node(node).rows
    if not any(row.strip(_NOT_IN_A_ROOM) for row in rows):
        raise node.error(f"{name} has no floor tile")
    return _Room(name, node, rows)


def _first_tile(room: _Room) -> _Spot:
    tiles = (
        _Spot(room, x, y)
        for y, row in enumerate(room.rows)
        for x, symbol in enumerate(row)
        if symbol not in _NOT_IN_A_ROOM
    )
    return next(tiles)


def _read_spot(node: Node, rooms: dict[str, _Room]) -> _Spot:
    if not node.is_list or len(node.value) != 3:
        raise node.expected("[room, x, y]")
    name, x, y = node.value[0].text(), read_int(node.value[1]), read_int(node.value[2])
    if name not in rooms:
        raise node.value[0].error(unknown("room", name, rooms))
    rows = rooms[name].rows
    if not (0 <= y < len(rows) and 0 <= x < len(rows[y])) or rows[y][x] in _NOT_IN_A_ROOM:
        raise node.error("[{}, {}] is not a tile of {}, which is {} by {}".format(x, y, name, *rooms[name].size))
    return _Spot(rooms[name], x, y)


def _read_pair(node: Node, rooms: dict[str, _Room]) -> tuple[_Spot, _Spot]:
    if not node.is_list or len(node.value) != 2:
        raise node.expected("two tiles, as [[room, x, y], [room, x, y]]")
    return _read_spot(node.value[0], rooms), _read_spot(node.value[1], rooms)


def _read_door(node: Node, rooms: dict[str, _Room]) -> _Door:
    entries = node.mapping("between", "side", "name", "locked", "key") if node.is_mapping else {"between": node}
    here, there = _read_pair(entries.get("between", node), rooms)
    sides = [side for side, (dx, dy) in _SIDES.items() if here.is_on_edge(dx, dy) and there.is_on_edge(-dx, -dy)]
    if not sides:
        raise node.error(f"these tiles are not at walls of {here.room.name} and {there.room.name} that face each other")
    if "side" in entries and entries["side"].text() not in sides:
        raise entries["side"].expected(" or ".join(sides))
    if "side" not in entries and len(sides) > 1:
        advice = f"write {{between: [...], side: {sides[0]}}}"
        raise node.error(f"this door could lead {' or '.join(sides)} from {here.room.name}; {advice}")
    dx, dy = _SIDES[entries["side"].text() if "side" in entries else sides[0]]
    door = _Door(node, here, there, (dx, dy))
    here.room.doors.append(door)
    there.room.doors.append(_Door(node, there, here, (-dx, -dy)))
    return door


def _arrange(rooms: list[_Room], stairs: list[tuple[_Spot, _Spot]]) -> list[list[_Room]]:
    """The rooms of each floor, in the order in which the walk finds the floors."""
    floors: list[list[_Room]] = []
    waiting = deque(rooms[:1])
    while waiting:
        if (first := waiting.popleft()).floor is None:
            floors.append(_walk_floor(first, len(floors)))
            ways = (way for ends in stairs for way in (ends, ends[::-1]))
            waiting.extend(there.room for here, there in ways if here.room.floor == first.floor)
    if lost := next((room for room in rooms if room.floor is None), None):
        raise lost.node.key_error(f"no door or stairs lead from {rooms[0].name} to {lost.name}")
    return floors


def _walk_floor(first: _Room, floor: int) -> list[_Room]:
    first.floor, found = floor, [first]
    for room in found:
        for door in room.doors:
            x, y, _ = door.here.position(*(_THROUGH_A_DOOR * part for part in door.step))
            other, corner = door.there.room, (x - door.there.x, y - door.there.y)
            if other.floor is None:
                other.floor, (other.x, other.y) = floor, corner
                found.append(other)
            elif (other.x, other.y) != corner:
                gap = f"{abs(other.x - corner[0])} in x and {abs(other.y - corner[1])} in y"
                raise door.node.error(f"by the other doors, {room.name} and {other.name} miss each other here by {gap}")
    left, top = min(room.x for room in found), min(room.y for room in found)
    for room in found:  # leaves a column and a row for the outer walls
        room.x, room.y = room.x - left + 1, room.y - top + 1
    return found


def _draw(floors: list[list[_Room]], plan: Node) -> Canvas:
    rooms = [room for floor in floors for room in floor]
    width, height = max(room.x + room.size[0] for room in rooms), max(room.y + room.size[1] for room in rooms)
    canvas = Canvas([floor[0].name for floor in floors], height + 1, width + 1, plan)
    owners = np.full(canvas.codes.shape, -1, np.int32)
    for index, room in enumerate(rooms):
        right, bottom = room.x + room.size[0], room.y + room.size[1]
        if (other := owners[room.floor, room.y - 1 : bottom + 1, room.x - 1 : right + 1].max()) >= 0:
            raise room.node.key_error(f"{room.name} would overlap {rooms[other].name}, or leave no wall between them")
        owners[room.floor, room.y : bottom, room.x : right] = index
        for y, row in enumerate(room.rows, room.y):
            canvas.codes[room.floor, y, room.x : room.x + len(row)] = list(map(ord, row))
    return canvas


def _draw_stairs(canvas: Canvas, stairs: list[tuple[_Spot, _Spot]]) -> None:
    """The signs are only for the eye. None is drawn where it would join two ends that lie one above the other."""
    ends = {tuple(end.position()) for pair in stairs for end in pair}
    for pair in stairs:
        for end, sign in zip(sorted(pair, key=lambda each: each.position()[2]), "<>"):
            x, y, floor = end.position()
            by_chance = sign == ">" and (x, y, floor - 1) in ends - {tuple(each.position()) for each in pair}
            if canvas.codes[floor, y, x] == ord(".") and not by_chance:
                canvas.codes[floor, y, x] = ord(sign)
