"""Field types that name somewhere on the map."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import IntEnum
from functools import lru_cache
from typing import Any, Protocol

import numpy as np

from ..ecs import World
from ..ecs.fields import Array
from ..ecs.schema.nodes import Node, Problems, unknown
from ..ecs.schema.reading import Reader, read_int
from .tilemap import NOWHERE, Names, TileMap, names_of

MAX_RIVALS = 1000
"""An ent weighs a route to each, again and again."""
_FEW_AREAS = 4
_SEQUENCES = (tuple, list)
_NUMBERS = frozenset(
    {int, float, np.float32, np.float64, *(np.dtype(code).type for code in np.typecodes["AllInteger"])}
)


def _map_for(node: Node, world: World) -> TileMap:
    tilemap = world.try_resource(TileMap)
    if tilemap is None:
        raise node.error("this names a position, but the scenario has no map")
    return tilemap


def _is_number(node: Node) -> bool:
    with Problems().gather():
        read_int(node)
        return True
    return False


def read_floor(node: Node, tilemap: TileMap) -> int:
    if isinstance(node.value, str) and node.value in tilemap.floors and (node.quoted or not _is_number(node)):
        return tilemap.floors.index(node.value)
    if not _is_number(node):
        raise node.error(unknown("floor", node.text(), tilemap.floors))
    index = read_int(node)
    if node.value in tilemap.floors and tilemap.floors.index(node.value) != index:
        raise node.error(f"{index} is both a floor's name and an index; quote it to mean the name")
    if not 0 <= index < len(tilemap.floors):
        raise node.error(f"there is no floor {index}; the floors are {', '.join(tilemap.floors)}, counted from 0")
    return index


def _named_tile(names: Names, name: str) -> int:
    return names.places.get(name) or names.doors.get(name, NOWHERE)


def _plainly_written(node: Node, tilemap: TileMap) -> int:
    """The tile of two whole numbers on a map of one floor, as most positions are. Else NOWHERE."""
    if type(node.value) is list and len(node.value) == 2 and len(tilemap.floors) == 1:
        x, y = node.value
        if type(x.value) is type(y.value) is int or (_is_digits(x) and _is_digits(y)):
            try:
                return tilemap.tile_at(int(x.value), int(y.value))
            except ValueError:
                return NOWHERE
    return NOWHERE


def _is_digits(node: Node) -> bool:
    return type(node.value) is str and not node.quoted and node.value.isdecimal()


def _why_no_place(world: World, name: str) -> str:
    names = world.resource(Names)
    if name in names.rooms or name in names.areas:
        return f"'{name}' is {'a room' if name in names.rooms else 'an area'}, and this takes one tile"
    message = unknown("place", name, [*names.places, *names.doors])
    return f"{message} ({name} is an entity: give its position)" if world.try_named(name) else message


def read_tile(node: Node, reader: Reader) -> int:
    tilemap = _map_for(node, reader.world)
    if isinstance(node.value, str):
        names = reader.world.resource(Names)
        if not (tile := _named_tile(names, node.value)):
            raise node.error(_why_no_place(reader.world, node.value))
        return tile
    if isinstance(node.value, Tile):
        if not 0 < node.value < len(tilemap.tiles):
            raise node.error(f"this map has no tile numbered {node.value}")
        return read_tile(Node.of(tilemap.position_of(node.value), node.place), reader)
    if type(node.value) is int and not node.place.line:
        advice = "give an entity by its name or its Position, and a tile's number as Tile(number)"
        raise node.error(f"expected a position, found the bare number {node.value}; {advice}")
    if not node.is_list or len(node.value) not in (2, 3):
        raise node.expected("a position: [x, y], [x, y, floor] or a place's name")
    if len(node.value) == 2 and len(tilemap.floors) > 1:
        raise node.error(f"this map has floors ({', '.join(tilemap.floors)}), so write [x, y, floor]")
    x, y = (reader.read(int, part) for part in node.value[:2])
    floor = read_floor(node.value[2], tilemap) if len(node.value) == 3 else 0
    try:
        return tilemap.tile_at(x, y, floor)
    except ValueError as error:
        raise node.error(str(error)) from None


class Tile(int):
    """A field of this type holds one tile, given as `[x, y]`, `[x, y, floor]` or the name of a place or door."""

    @classmethod
    def read(cls, node: Node, reader: Reader) -> int:
        return Tile(read_tile(node, reader))


class Placed(Protocol):
    """Such as a `Position`."""

    def as_content(self) -> tuple[int, int, int]: ...


Where = Sequence[int | str] | str | Array | Tile | Placed


def read_position(world: World, where: Where, role: str) -> int:
    """The tile that a caller in Python means, as `Tile.read` would give it. An error begins with `role`."""
    return plain_position(world, where) or read_tile(Node.of(where, role), Reader(world, trial=True))


def plain_position(world: World, where: Any) -> int:
    """Nodes take longer to make than a path to find, so they are kept for what is odd or wrong. That gives NOWHERE."""
    tilemap, parts = world.try_resource(TileMap), where.tolist() if type(where) is np.ndarray else where
    if tilemap is None or not isinstance(parts, _SEQUENCES):
        return _named_tile(world.resource(Names), where) if tilemap and isinstance(where, str) else NOWHERE
    try:
        x, y, floor = (*parts, 0) if len(parts) == 2 and len(tilemap.floors) == 1 else parts
        if type(x) is type(y) is type(floor) is int:
            return tilemap.tile_at(x, y, floor)
        if isinstance(floor, str):
            floor = tilemap.floors.index(floor)
        if type(x) in _NUMBERS and type(y) in _NUMBERS and type(floor) in _NUMBERS:
            whole = int(x), int(y), int(floor)
            return tilemap.tile_at(*whole) if whole == (x, y, floor) else NOWHERE
    except (ValueError, OverflowError):
        pass
    return NOWHERE


class Reach(IntEnum):
    """Where an ent must stand to have reached a goal."""

    ON = 0
    BESIDE = 1
    ON_OR_BESIDE = 2


@dataclass(frozen=True, slots=True)
class Goal:
    """A set of tiles: a position, a place, a room, an area, or `{nearest: [...]}` or `{quickest: [...]}` of these."""

    tiles: tuple[int, ...] = ()
    rooms: tuple[int, ...] = ()
    areas: tuple[tuple[int, int], ...] = ()
    reach: Reach = Reach.ON
    exact_within: int = 8
    """Among sectors, distances to it are exact at least this far out. Beyond, they may be a little too long."""
    rivals: tuple["Goal", ...] = ()
    """With `quickest`, the parts among which `go_to` chooses. To any other step it is the nearest."""
    exact_over: tuple[int, int] = (NOWHERE, NOWHERE)
    """The first and last tile of a rectangle over which they are exact as well."""

    @property
    def only_tile(self) -> int | None:
        single = len(self.tiles) == 1 and not (self.rooms or self.areas or self.reach)
        return self.tiles[0] if single else None

    def covers(self, tilemap: TileMap, tile: int) -> bool:
        """Whether a tile is one of its own, whatever the reach."""
        if tile in self.tiles or (self.rooms and tilemap.room.item(tile) in self.rooms):
            return True
        is_long = len(self.areas) > _FEW_AREAS
        for first, last in (
            _areas_across(self.areas, tilemap.stride).get(tile // tilemap.stride, ()) if is_long else self.areas
        ):
            if first <= tile <= last and first % tilemap.stride <= tile % tilemap.stride <= last % tilemap.stride:
                return True
        return False

    def within(self, reach: Reach) -> "Goal":
        if reach == self.reach:
            return self
        return Goal(self.tiles, self.rooms, self.areas, reach, self.exact_within, (), self.exact_over)

    @classmethod
    def read(cls, node: Node, reader: Reader) -> "Goal":
        if tile := _plainly_written(node, _map_for(node, reader.world)):
            return goal_at(tile)
        names = names_of(reader.world)
        if isinstance(node.value, Goal):
            return node.value
        if isinstance(node.value, str):
            if node.value in names.rooms:
                return cls(rooms=(names.rooms[node.value],))
            if node.value in names.areas:
                return cls(areas=(names.areas[node.value],))
            if node.value not in names.places and node.value not in names.doors:
                known = [*names.rooms, *names.areas, *names.places, *names.doors]
                raise node.error(unknown("room, area or place", node.value, known))
        elif node.is_mapping and node.value:
            (key, parts), *others = node.mapping("nearest", "quickest").items()
            if others:
                raise node.error("a goal is either the `nearest` or the `quickest`")
            return cls._read_union(parts, reader, are_rivals=key == "quickest")
        elif node.is_list and node.value and not _is_position(node, names):
            return cls._read_union(node, reader)
        return cls(tiles=(read_tile(node, reader),))

    @classmethod
    def read_plain(cls, world: World, where: object) -> "Goal | None":
        tile = NOWHERE if isinstance(where, str) else plain_position(world, where)  # a room's name comes first
        return goal_at(tile) if tile else None

    @classmethod
    def _read_union(cls, node: Node, reader: Reader, *, are_rivals: bool = False) -> "Goal":
        if are_rivals and len(node.items()) > MAX_RIVALS:
            raise node.error(f"`quickest` chooses among at most {MAX_RIVALS:,} goals; `nearest` takes any number")
        parts: list[Goal] = reader.each(Goal, node.items())
        if not parts:
            raise node.expected("at least one position or room")
        return replace(cls.union(parts), rivals=tuple(parts)) if are_rivals else cls.union(parts)

    @classmethod
    def union(cls, parts: list["Goal"]) -> "Goal":
        """Whichever of these is nearest. They must have the same reach."""
        return cls(
            tuple(tile for part in parts for tile in part.tiles),
            tuple(room for part in parts for room in part.rooms),
            tuple(area for part in parts for area in part.areas),
            parts[0].reach if parts else Reach.ON,
        )


@lru_cache(maxsize=16)
def _areas_across(areas: tuple[tuple[int, int], ...], stride: int) -> dict[int, list[tuple[int, int]]]:
    """By row."""
    rows: dict[int, list[tuple[int, int]]] = {}
    for first, last in areas:
        for row in range(first // stride, last // stride + 1):
            rows.setdefault(row, []).append((first, last))
    return rows


@lru_cache(maxsize=1 << 16)
def goal_at(tile: int) -> Goal:
    """A frozen class is slow to make."""
    return Goal((int(tile),))


def _is_position(node: Node, names: Names) -> bool:
    """Whether a list is `[x, y, ...]` rather than a list of goals. Only quoted numbers can be rooms here."""
    first = node.value[0]
    if first.is_mapping:
        return not first.value.keys() & {"nearest", "quickest"}
    named = isinstance(first.value, str) and any(first.value in each for each in (names.rooms, names.areas))
    return _is_number(first) and not (named and (first.quoted or len(node.value) == 1))


class Named(str):
    """A field of this type holds the name of an entity, where no room, area or place has that name."""

    @classmethod
    def read(cls, node: Node, reader: Reader) -> Any:
        if not isinstance(node.value, str) or not reader.world.has_any(TileMap):
            return Goal.read(node, reader)  # for its error
        if reader.coming_names is None or reader.knows(node.value):
            return node.value
        names = names_of(reader.world)
        known = [*names.rooms, *names.areas, *names.places, *names.doors, *reader.coming_names, *reader.world.names()]
        raise node.error(unknown("room, area, place or entity", node.value, known))
