"""The tile grid as data.

A tile is one integer, its index in arrays that hold every floor with a border of wall around it. So each
tile that can be stood on has four neighbours, and tile 0, a corner of the border, can mean "none".
"""

import sys
from dataclasses import dataclass, replace
from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ..ecs import Entity, Identity, World, field, kernel, resource
from ..ecs.fields import Array, Row

NOWHERE = 0
NO_ROOM = -1
DIRECTIONS = 4
"""The sides of a tile: east, south, west and north."""
MAX_STAIRS_AT_A_TILE = 4
MAX_WAYS = 2 * DIRECTIONS + MAX_STAIRS_AT_A_TILE
MAX_COST = 250
MAX_CLUTTER = 250
MAX_GROUNDS = 32
NEVER_ENTERS = 255
"""Among a mover's own costs, where 0 stands for the tile's."""
MAX_LINK_TICKS = 10_000
MAX_OPEN_TICKS = 1_000_000_000
MAX_TILES = 16_000_000
MAX_TILES_WITH_8_MOVES = 4_000_000

# The span of a step is one of these, or else the ticks that a link takes.
STRAIGHT, DIAGONAL, NO_WAY = 0, -1, -2
STEP_COSTS = {4: (1, 0), 8: (169, 239)}
"""By the number of moves, what a straight and a diagonal step cost in routes. 239 / 169 is √2 to five places."""


class Terrain(IntEnum):
    WALL = 0
    FLOOR = 1
    DOOR = 2
    STAIRS_UP = 3
    STAIRS_DOWN = 4
    STAIRS = 5


SYMBOLS = {
    "#": Terrain.WALL,
    " ": Terrain.WALL,
    ".": Terrain.FLOOR,
    "+": Terrain.DOOR,
    "<": Terrain.STAIRS_UP,
    ">": Terrain.STAIRS_DOWN,
    "X": Terrain.STAIRS,
}

TILE = np.dtype(
    [
        ("terrain", np.uint8),
        ("cost", np.uint8),  # ticks to cross
        ("clutter", np.uint8),  # things in the way that can be carried
        ("ground", np.uint8),  # an index into TileMap.grounds
        ("fixed", np.uint8),  # things in the way that cannot, or that were delivered there
        ("locked", np.bool_),
        ("key", np.uint16),  # an index into TileMap.keys
    ]
)
"""All that decides who can enter a tile. It is eight bytes, so it also reads as one integer: its state.

Whether a door is closed is no part of it, so that a swinging door changes nobody's plans.
"""


@kernel(allocates=False, inline=True)
def is_open(tile: Row) -> bool:
    """Whether there is nothing on it to clear or unlock, and so a diagonal step can pass it."""
    return bool(tile.terrain != Terrain.WALL and tile.fixed == 0 and tile.clutter == 0 and not tile.locked)


@lru_cache(maxsize=1024)
def is_open_state(state: int) -> bool:
    """The same for Python, to which a record is slow to pass."""
    return is_open.py_func(np.array([state]).view(np.dtype((np.record, TILE)))[0])  # type: ignore[attr-defined,no-any-return]


@dataclass(frozen=True, slots=True)
class TileSpec:
    """A kind of tile, as in a legend: `{tile: floor, cost: 3}`."""

    tile: Terrain = Terrain.FLOOR
    cost: int = field(default=1, min=1, max=MAX_COST, doc="Ticks to cross it.")
    locked: bool = field(default=False, doc="For a door.")
    key: str = field(default="", doc="For a door: the prototype or entity that unlocks it.")
    ground: str = field(default="", doc="Any name for a kind of ground, for which movers can have their own `costs`.")
    closed: bool = field(default=False, doc="For a door: it stops sight and shots, and takes a tick to open.")
    closes_after: int | None = field(
        default=None, min=1, max=MAX_OPEN_TICKS, doc="For a door: it closes so many ticks after it was used."
    )

    def __post_init__(self) -> None:
        if (self.locked or self.key) and self.tile != Terrain.DOOR:
            raise ValueError("only a door can be locked or have a key")
        if (self.closed or self.closes_after) and self.tile != Terrain.DOOR:
            raise ValueError("only a door can close")


class Thing(NamedTuple):
    entity: Entity
    identity: Identity
    closed: bool
    portable: bool
    inside: Entity = 0  # the container on the tile that it is in
    delivered_at: int = 0


class Glimpse(NamedTuple):
    """A tile as it looked at some time: its state, and the things that could be seen on it."""

    state: int
    things: tuple[Thing, ...]

    @property
    def terrain(self) -> int:
        return self.state.to_bytes(TILE.itemsize, sys.byteorder, signed=True)[0]


class Grid(NamedTuple):
    """What kernels need of the map."""

    tiles: Array
    stair: Array
    links: Array
    spans: Array
    closed: Array
    stride: int
    floor_size: int
    moves: int
    unit: int  # what a tick costs in routes
    diagonal: int  # the same, for a diagonal step


@dataclass(frozen=True, slots=True)
class Names:
    """A constant of the world: what the scenario calls the parts of its map."""

    rooms: dict[str, int] = field(factory=dict)
    areas: dict[str, tuple[int, int]] = field(factory=dict, doc="The top left and bottom right tiles.")
    places: dict[str, int] = field(factory=dict)
    doors: dict[str, int] = field(factory=dict)
    legend: dict[str, TileSpec] = field(factory=dict)
    of_room: dict[int, str] = field(factory=dict)

    def room(self, room: int) -> str:
        return self.of_room.get(room) or f"room {room}"


@resource
class TileMap:
    """The map. Read it freely, and change it through `world.apply`."""

    width: int
    height: int
    floors: list[str]
    tiles: Array = field(doc="A TILE record for each tile.")
    room: Array = field(doc="Each tile's room, as drawn or named. Doors and the walls of the drawing have NO_ROOM.")
    enclosure: Array = field(doc="The same by the walls and doors as they are now, which is what sight follows.")
    closed: Array = field(doc="Whether the tile is a closed door.")
    varied: Array = field(doc="Whether the tile has ever been anything but plain floor or plain wall.")
    drawn: Array = field(doc="Whether the tile was anything but wall at the start.")
    stair: Array = field(doc="Each tile's row of `links`, or 0.")
    links: Array = field(doc="The tiles at the other ends of its stairs and links, padded with NOWHERE.")
    spans: Array = field(doc="For each of those: STRAIGHT for stairs, a link's ticks, or NO_WAY at its wrong end.")
    occupant: Array = field(doc="The ent on each tile, or 0.")
    moves: int = 4
    room_sizes: list[int] = field(factory=list)
    enclosure_sizes: list[int] = field(factory=list, doc="A number whose size is 0 is free.")
    later_rooms: dict[str, int] = field(factory=dict, doc="The names that `name_room` has given, or is going to.")
    grounds: list[str] = field(factory=lambda: [""], doc="The kinds of ground. The first is plain.")
    closed_doors: int = field(default=0, doc="How many.")
    closes_after: dict[int, int] = field(factory=dict, doc="For each door that closes by itself.")
    closes_at: dict[int, int] = field(factory=dict, doc="For those of them that are open, the tick.")
    swung: set[int] = field(factory=set, doc="Doors that have opened or closed since perception last ran.")
    regrouped: dict[int, bool] = field(factory=dict, doc="Enclosures split or joined since then, and whether joined.")
    regroupings: int = field(default=0, doc="How often enclosures have been split or joined.")
    keys: list[str] = field(factory=lambda: [""], doc="What unlocks doors. The first means no key.")
    before: dict[int, Glimpse] = field(factory=dict, doc="Tiles changed since perception last ran, as they were.")
    at_first: dict[int, Glimpse] | None = field(
        factory=dict, doc="Changed tiles as they were when first there was an ent to see. None while loading."
    )
    room_revisions: dict[int, int] = field(
        factory=dict, derived=True, doc="By enclosure: rises with any change in view."
    )
    extent_revisions: dict[int, int] = field(factory=dict, derived=True, doc="Likewise when its tiles or stairs do.")
    terrain_revision: object = field(factory=object, derived=True, doc="Replaced whenever a tile is set.")
    revision: object = field(factory=object, derived=True, doc="Replaced whenever `tiles` changes.")
    shape_revision: object = field(factory=object, derived=True, doc="Likewise for the extent of rooms, and stairs.")
    tiles_as_states: Array | None = field(default=None, derived=True, doc="Kept for `states`.")
    edits: list[int] = field(factory=list, derived=True, doc="The tiles edited lately. A long list is replaced.")

    @property
    def stride(self) -> int:
        return self.width + 2

    @property
    def floor_size(self) -> int:
        return (self.width + 2) * (self.height + 2)

    @property
    def grid(self) -> Grid:
        arrays = self.tiles, self.stair, self.links, self.spans, self.closed
        return Grid(*arrays, self.stride, self.floor_size, self.moves, *STEP_COSTS[self.moves])

    @property
    def unit(self) -> int:
        return STEP_COSTS[self.moves][0]

    @property
    def states(self) -> Array:
        if self.tiles_as_states is None:
            self.tiles_as_states = self.tiles.view(np.int64)
        return self.tiles_as_states

    def tile_at(self, x: int, y: int, floor: int = 0) -> int:
        if not (0 <= x < self.width and 0 <= y < self.height and 0 <= floor < len(self.floors)):
            size = f"{self.width} wide and {self.height} high"
            raise ValueError(f"[{x}, {y}, {floor}] is off the map, which is {size}, with x and y counted from 0")
        return (floor * (self.height + 2) + y + 1) * (self.width + 2) + x + 1

    def position_of(self, tile: int) -> tuple[int, int, int]:
        row, x = divmod(int(tile), self.width + 2)
        floor, y = divmod(row, self.height + 2)
        return x - 1, y - 1, floor

    def sides(self, tile: int) -> list[int]:
        stride = self.stride
        return [tile + 1, tile + stride, tile - 1, tile - stride]

    def ends(self, tile: int) -> list[tuple[int, int]]:
        """Where a tile's stairs and links end, each with its span."""
        row = self.stair.item(tile)
        return [each for each in zip(self.links[row].tolist(), self.spans[row].tolist()) if each[0]] if row else []

    def touching(self, tile: int) -> list[int]:
        """The tiles at its sides and at the ends of its stairs. Rooms and sight go by these, whatever the moves."""
        beside = self.sides(tile)
        return beside + [end for end, span in self.ends(tile) if span == STRAIGHT] if self.stair.item(tile) else beside

    def diagonals(self, tile: int) -> list[int]:
        """With 8 moves, the tiles at its corners that no wall, locked door or blocking thing cuts off."""
        if self.moves == DIRECTIONS:
            return []
        sides = [each if each < len(self.tiles) and is_open(self.tiles[each]) else None for each in self.sides(tile)]
        return [one + other - tile for one, other in zip(sides, sides[1:] + sides[:1]) if one and other]

    def neighbours(self, tile: int) -> list[int]:
        """The tiles next to one, walls included: east, south, west, north, then by stairs, then diagonally."""
        return self.touching(tile) + self.diagonals(tile)

    def steps_between(self, one: int, other: int) -> float:
        """The ticks that the way would take in x and y, if nothing lay between."""
        stride, rows = self.width + 2, self.height + 2
        across = abs(int(one) % stride - int(other) % stride)
        down = abs(int(one) // stride % rows - int(other) // stride % rows)
        return across + down if self.moves == DIRECTIONS else across + down - (2 - 2**0.5) * min(across, down)

    def square_round(self, tile: int, radius: int) -> tuple[int, int]:
        """The top left and bottom right tiles of a square, cut to the map."""
        x, y, floor = self.position_of(tile)
        first = self.tile_at(max(x - radius, 0), max(y - radius, 0), floor)
        return first, self.tile_at(min(x + radius, self.width - 1), min(y + radius, self.height - 1), floor)

    def by_floor(self, values: Array) -> Array:
        """A per-tile array as `[floor, y, x]`, without the border."""
        return values.reshape(len(self.floors), self.height + 2, self.stride)[:, 1:-1, 1:-1]


def names_of(world: World) -> Names:
    """The names of the map, with those of `name_room`."""
    later = world.resource(TileMap).later_rooms
    if not later:
        return world.resource(Names)
    merged = world.cache(_merged_names)
    if len(later) not in merged:
        names, of_later = world.resource(Names), {room: name for name, room in later.items()}
        merged.clear()
        merged[len(later)] = replace(names, rooms=names.rooms | later, of_room=names.of_room | of_later)
    return merged[len(later)]


def _merged_names(_: World) -> dict[int, Names]:
    return {}
