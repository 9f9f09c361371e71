"""Steps between tiles, and the one rule of who can make a step and what it costs.

The ways from a tile are numbered: its four sides from the east round by the south; with 8 moves, the diagonal after
each side; then its stairs and links.
"""

import math
from typing import Any

import numpy as np

from ...components.tilemap import (
    DIAGONAL,
    DIRECTIONS,
    MAX_GROUNDS,
    MAX_STAIRS_AT_A_TILE,
    NEVER_ENTERS,
    NO_WAY,
    NOWHERE,
    STRAIGHT,
    Grid,
    Terrain,
    TileMap,
    is_open,
)
from ...ecs import kernel
from ...ecs.fields import Array, Row
from ...ecs.jit.kernels import inlined

IMPASSABLE = 0
NOT_A_STEP = -1
PLAIN_COSTS = bytes(MAX_GROUNDS)

# An entry says what a tile is to one ent. Its bits are all the ticks to enter, or IMPASSABLE; those of them that go
# into clearing and unlocking; whether a diagonal step can pass the tile; and for each side, whether entering that way
# is against a lane.
TICKS, _EXTRA_SHIFT, CLEAR, LANE_SHIFT = (1 << 12) - 1, 12, 1 << 24, 25


@inlined
def entry_of(tile: Row, ticks_per_thing: int, has_key: bool, costs: Array) -> int:
    """For an ent that clears each thing in so many ticks (0 if it cannot), and has its own `costs` by ground."""
    own = np.int64(costs[tile.ground]) if tile.ground else 0
    if is_open(tile):
        return CLEAR if own == NEVER_ENTERS else CLEAR | int(own or np.int64(tile.cost))
    if tile.terrain == Terrain.WALL or tile.fixed > 0 or own == NEVER_ENTERS:
        return IMPASSABLE
    if (tile.locked and not has_key) or (tile.clutter > 0 and ticks_per_thing == 0):
        return IMPASSABLE
    extra = np.int64(tile.locked) + np.int64(tile.clutter) * ticks_per_thing
    return int(extra << _EXTRA_SHIFT | (own or np.int64(tile.cost)) + extra)


@kernel(allocates=False)
def _fill_entries(tiles: Array, ticks_per_thing: int, keys: Array, costs: Array, entries: Array) -> None:
    for index in range(len(tiles)):
        has_key = False
        for key in keys:
            has_key |= key == tiles[index].key
        entries[index] = entry_of(tiles[index], ticks_per_thing, has_key, costs)


def entries_for(
    tiles: Array, ticks_per_thing: int = 0, keys: frozenset[int] = frozenset(), costs: bytes = PLAIN_COSTS
) -> Array:
    entries = np.empty(len(tiles), np.int32)
    _fill_entries(tiles, ticks_per_thing, np.array(list(keys), np.int64), np.frombuffer(costs, np.uint8), entries)
    return entries


def plain_costs(tiles: Array, costs: bytes = PLAIN_COSTS) -> Array:
    """Ticks to enter each tile, for an ent that neither clears nor unlocks."""
    return entries_for(tiles, costs=costs) & TICKS


@kernel(allocates=False, inline=True)
def cost_of_step(entry: int, span: int, unit: int, diagonal: int) -> int:
    """What a step onto a tile costs if nothing cuts it off, where a tick costs `unit`. Or IMPASSABLE."""
    ticks, extra = entry & TICKS, entry >> _EXTRA_SHIFT & TICKS
    if span == STRAIGHT:
        return ticks * unit
    if span == DIAGONAL:
        return (ticks - extra) * diagonal + extra * unit
    return IMPASSABLE if span == NO_WAY or ticks == IMPASSABLE else (span + extra) * unit


@inlined
def toll(entry: int, way: int, unit: int) -> int:
    """What going against a lane adds to a step that can be made."""
    lanes = entry >> LANE_SHIFT
    if way < DIRECTIONS:
        return (lanes >> way & 1) * unit if way >= 0 else 0
    return ((lanes >> (way & 3) & 1) + (lanes >> (way + 1 & 3) & 1)) * unit


@inlined
def ways_from(grid: Grid, tile: int) -> int:
    """How many ways to try from a tile. Those that do not exist lead to a wall."""
    return grid.moves + MAX_STAIRS_AT_A_TILE if grid.stair[tile] else grid.moves


@inlined
def side_step(stride: int, side: int) -> int:
    """East, south, west or north, as a difference of tiles. Only the lowest two bits of `side` count."""
    length = stride if side & 1 else 1
    return -length if side & 2 else length


@inlined
def step_of(stride: int, way: int) -> int:
    """A side or a diagonal, as a difference of tiles."""
    return side_step(stride, way) if way < DIRECTIONS else side_step(stride, way) + side_step(stride, way + 1)


@inlined
def neighbour(grid: Grid, tile: int, way: int) -> int:
    if way < grid.moves:
        return tile + step_of(grid.stride, way)
    return int(grid.links[grid.stair[tile], way - grid.moves])


@inlined
def span_of(grid: Grid, tile: int, way: int) -> int:
    if way < grid.moves:
        return STRAIGHT if way < DIRECTIONS else DIAGONAL
    return int(grid.spans[grid.stair[tile], way - grid.moves])


@inlined
def corners(grid: Grid, tile: int, way: int) -> tuple[int, int]:
    """The two tiles between which a diagonal step passes."""
    return tile + side_step(grid.stride, way), tile + side_step(grid.stride, way + 1)


@inlined
def can_step(grid: Grid, tile: int, way: int, costs: Array) -> bool:
    """Whether a mover could go this way on the true map, with nothing to do first but open a door."""
    if entry_of(grid.tiles[neighbour(grid, tile, way)], 0, False, costs) & TICKS == IMPASSABLE:
        return False
    if way < DIRECTIONS:
        return True
    if way >= grid.moves:
        return span_of(grid, tile, way) != NO_WAY
    one, other = corners(grid, tile, way)
    return is_open(grid.tiles[one]) and is_open(grid.tiles[other])


@inlined
def _is_closed(grid: Grid, tile: int) -> bool:
    return bool(grid.tiles[tile].terrain == Terrain.DOOR and grid.closed[tile])


@inlined
def closed_door_on(grid: Grid, tile: int, way: int) -> int:
    """A door that must be opened before a step this way, or NOWHERE."""
    if DIRECTIONS <= way < grid.moves:
        for corner in corners(grid, tile, way):
            if _is_closed(grid, corner):
                return corner
    onward = neighbour(grid, tile, way)
    return onward if _is_closed(grid, onward) else NOWHERE


@inlined
def can_step_now(grid: Grid, tile: int, way: int, costs: Array) -> bool:
    return can_step(grid, tile, way, costs) and closed_door_on(grid, tile, way) == NOWHERE


@inlined
def is_one_way(grid: Grid, tile: int, way: int) -> bool:
    if way < grid.moves:
        return False
    other = neighbour(grid, tile, way)
    for back in range(grid.moves, ways_from(grid, other)):
        if neighbour(grid, other, back) == tile:
            return span_of(grid, other, back) == NO_WAY
    return False


@inlined
def ticks_of_step(grid: Grid, tile: int, way: int, costs: Array) -> float:
    """How long a step that can be made takes at full speed."""
    entry, span = entry_of(grid.tiles[neighbour(grid, tile, way)], 0, False, costs), span_of(grid, tile, way)
    return (entry & TICKS) * math.sqrt(2) if span == DIAGONAL else float(cost_of_step(entry, span, 1, 0))


@inlined
def heading_of(grid: Grid, step: int) -> int:
    """The inverse of `step_of`, or NOT_A_STEP. It has few branches to mispredict."""
    stride = grid.stride
    way = (step == 1) + 2 * (step == stride) + 3 * (step == -1) + 4 * (step == -stride)
    if grid.moves > DIRECTIONS:
        way += (
            5 * (step == stride + 1) + 6 * (step == stride - 1) + 7 * (step == -stride - 1) + 8 * (step == 1 - stride)
        )
    return way - 1


@inlined
def way_to(grid: Grid, tile: int, other: int) -> int:
    """The way that leads from one tile to another, or NOT_A_STEP."""
    heading = heading_of(grid, other - tile)
    if not 0 <= heading < DIRECTIONS and other != NOWHERE:
        for way in range(grid.moves, ways_from(grid, tile)):
            if neighbour(grid, tile, way) == other and span_of(grid, tile, way) != NO_WAY:
                return way
    return heading


@kernel(allocates=False)
def _list_steps(grid: Grid, tile: int, costs: Array, opens_doors: bool, found: Array) -> int:
    count = 0
    for way in range(ways_from(grid, tile)):
        is_free = can_step(grid, tile, way, costs) and (opens_doors or not closed_door_on(grid, tile, way))
        if is_free and not is_one_way(grid, tile, way):
            found[count], count = neighbour(grid, tile, way), count + 1
    return count


def steps_from(grid: Grid, tile: int, costs: Array, *, opens_doors: bool = False) -> list[int]:
    """The tiles that a mover can step to and back from."""
    found = np.empty(2 * DIRECTIONS + MAX_STAIRS_AT_A_TILE, np.int64)
    steps: list[int] = found[: _list_steps(grid, int(tile), costs, opens_doors, found)].tolist()
    return steps


@inlined
def touches_from(grid: Grid, tile: int) -> int:
    """Like `ways_from` and `neighbour`, these two go through `TileMap.touching`."""
    return DIRECTIONS + MAX_STAIRS_AT_A_TILE if grid.stair[tile] else DIRECTIONS


@inlined
def touched(grid: Grid, tile: int, index: int) -> int:
    if index < DIRECTIONS:
        return tile + side_step(grid.stride, index)
    row = grid.stair[tile]
    return int(grid.links[row, index - DIRECTIONS]) if grid.spans[row, index - DIRECTIONS] == STRAIGHT else NOWHERE


@inlined
def are_touching(grid: Grid, tile: int, other: int) -> bool:
    gap = abs(other - tile)
    if (gap == 1) | (gap == grid.stride):
        return other > 0
    for index in range(DIRECTIONS, touches_from(grid, tile)):
        if touched(grid, tile, index) == other:
            return other > 0
    return False


@inlined
def straight_cost(grid: Grid, across: int, down: int) -> int:
    """Of so many columns and rows over plain ground."""
    saved = 2 * grid.unit - grid.diagonal if grid.moves > DIRECTIONS else 0
    return (across + down) * grid.unit - saved * min(across, down)


@inlined
def coordinates(grid: Grid, tile: int) -> tuple[int, int, int]:
    # Unsigned 32-bit division is several times quicker than Python's signed kind.
    floor = np.uint32(tile) // np.uint32(grid.floor_size)
    rest = np.uint32(tile - np.int64(floor) * grid.floor_size)
    y = rest // np.uint32(grid.stride)
    return int(np.int64(rest) - np.int64(y) * grid.stride - 1), int(np.int64(y) - 1), int(np.int64(floor))


def positions_of(tilemap: TileMap, tiles: Array) -> Array:
    """Rows of x, y, floor."""
    floor, rest = np.divmod(tiles, tilemap.floor_size)
    y, x = np.divmod(rest, tilemap.stride)
    return np.column_stack([x - 1, y - 1, floor]).astype(np.int32)


def headings_of(stride: int, steps: Any) -> tuple[Any, Any]:
    """The dx and dy of a difference of tiles, or of many. Both are 0 unless the tiles are next to each other."""
    down, right = divmod(steps + 1, stride)
    is_step = (abs(down) <= 1) & (right <= 2)
    return (right - 1) * is_step, down * is_step
