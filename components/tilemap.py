"""The tile grid as data.

A tile is one integer, its index in arrays that hold every floor with a border of wall around it. So each
tile that can be stood on has four neighbours, and tile 0, a corner of the border, can mean "none".
"""

import sys
from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from ..ecs import Entity, Identity, field, resource
from ..ecs.fields import Array

NOWHERE = 0
NO_ROOM = -1
DIRECTIONS = 4
MAX_STAIRS_AT_A_TILE = 4
MAX_WAYS = DIRECTIONS + MAX_STAIRS_AT_A_TILE
MAX_COST = 250
MAX_TILES = 16_000_000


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
        ("clutter", np.uint16),  # things in the way that can be carried
        ("fixed", np.uint8),  # things in the way that cannot, or that were delivered there
        ("locked", np.bool_),
        ("key", np.uint16),  # an index into TileMap.keys
    ]
)
"""All that decides who can enter a tile. It is eight bytes, so it also reads as one integer: its state."""


@dataclass(frozen=True, slots=True)
class TileSpec:
    """A kind of tile, as in a legend: `{tile: floor, cost: 3}`."""

    tile: Terrain = Terrain.FLOOR
    cost: int = field(default=1, min=1, max=MAX_COST, doc="Ticks to cross it.")
    locked: bool = field(default=False, doc="For a door.")
    key: str = field(default="", doc="For a door: the prototype or entity that unlocks it.")

    def __post_init__(self) -> None:
        if (self.locked or self.key) and self.tile != Terrain.DOOR:
            raise ValueError("only a door can be locked or have a key")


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
    stride: int
    floor_size: int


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
    room: Array = field(doc="Each tile's room. Walls and doors of the drawing have NO_ROOM.")
    varied: Array = field(doc="Whether the tile has ever been anything but plain floor or plain wall.")
    drawn: Array = field(doc="Whether the tile was anything but wall at the start.")
    stair: Array = field(doc="Each tile's row of `links`, or 0.")
    links: Array = field(doc="The tiles that stairs lead to, padded with NOWHERE.")
    occupant: Array = field(doc="The ent on each tile, or 0.")
    things: dict[int, list[Entity]] = field(factory=dict, doc="What lies on each tile.")
    keys: list[str] = field(factory=lambda: [""], doc="What unlocks doors. The first means no key.")
    before: dict[int, Glimpse] = field(factory=dict, doc="Tiles changed since perception last ran, as they were.")
    at_first: dict[int, Glimpse] | None = field(
        factory=dict, doc="Changed tiles as they were at the start. None while a scenario loads."
    )
    room_revisions: dict[int, int] = field(factory=dict, derived=True, doc="Each rises with any change in its view.")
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
        return Grid(self.tiles, self.stair, self.links, self.stride, self.floor_size)

    @property
    def states(self) -> Array:
        if self.tiles_as_states is None:
            self.tiles_as_states = self.tiles.view(np.int64)
        return self.tiles_as_states

    def tile_at(self, x: int, y: int, floor: int = 0) -> int:
        if not (0 <= x < self.width and 0 <= y < self.height and 0 <= floor < len(self.floors)):
            size = f"{self.width} wide and {self.height} high"
            raise ValueError(f"[{x}, {y}, {floor}] is off the map, which is {size}, with x and y counted from 0")
        return floor * self.floor_size + (y + 1) * self.stride + x + 1

    def position_of(self, tile: int) -> tuple[int, int, int]:
        floor, rest = divmod(int(tile), self.floor_size)
        y, x = divmod(rest, self.stride)
        return x - 1, y - 1, floor

    def neighbours(self, tile: int) -> list[int]:
        """The tiles one step away, walls included: east, south, west, north, then by stairs."""
        stride, stair = self.stride, self.stair.item(tile)
        beside = [tile + 1, tile + stride, tile - 1, tile - stride]
        return [*beside, *filter(None, self.links[stair].tolist())] if stair else beside

    def steps_between(self, one: int, other: int) -> int:
        """Manhattan distance in x and y, whatever lies between."""
        (x, y, _), (other_x, other_y, _) = self.position_of(one), self.position_of(other)
        return abs(x - other_x) + abs(y - other_y)

    def square_round(self, tile: int, radius: int) -> tuple[int, int]:
        """The top left and bottom right tiles of a square, cut to the map."""
        x, y, floor = self.position_of(tile)
        first = self.tile_at(max(x - radius, 0), max(y - radius, 0), floor)
        return first, self.tile_at(min(x + radius, self.width - 1), min(y + radius, self.height - 1), floor)

    def by_floor(self, values: Array) -> Array:
        """A per-tile array as `[floor, y, x]`, without the border."""
        return values.reshape(len(self.floors), self.height + 2, self.stride)[:, 1:-1, 1:-1]
