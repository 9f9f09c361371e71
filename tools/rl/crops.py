"""What learning ents observe: a square round each, in which only what it sees is filled in."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...components.layers import Layers
from ...components.matches import Match
from ...components.motion import FAR, Position
from ...components.places import Goal
from ...components.senses import ALL_ROUND, Facing, Sight
from ...components.tilemap import NO_ROOM, NOWHERE, Terrain, TileMap, is_open
from ...ecs import World, kernel
from ...ecs.fields import NO_ENTITY, Array, Row
from ...ecs.jit.kernels import helper, inlined
from ...systems.navigation.beliefs import view_of
from ...systems.navigation.descent import best_first_step
from ...systems.navigation.navigator import navigator_of
from ...systems.perception.vision import ANYWHERE, Scenery, scenery_of, sees
from ...systems.terrain.geometry import coordinates, headings_of
from ...systems.terrain.litter import Litter

CHANNELS = ("seen", "blocked", "passage", "ent", "thing")
SEEN, BLOCKED, PASSAGE, ENT, THING = range(len(CHANNELS))
FIRST_EXTRA = len(CHANNELS)
_ONE, _TWO, _THREE = np.arange(1, 4, dtype=np.uint64)  # unsigned indices need no test of their sign
_EYE = np.dtype([("tile", np.int32), ("radius", np.int32), ("facing", np.int32), ("cone", np.float64)], align=True)


class _Sheet(NamedTuple):
    """The channels of each tile as someone sees it, and what they are painted from."""

    planes: Array  # [channel, tile]
    painted_for: Array  # each tile's viewpoint, or 0
    occupant: Array
    things: Array
    extras: Array  # [channel, tile]


def column_of(world: World, cls: type, name: str, entities: Array, default: float) -> Array:
    """A field of a columnar component for each entity, with the default for one that lacks it."""
    table = world.table(cls)
    if not len(table):
        return np.full(len(entities), default, table.dtype[name])
    holders = np.ascontiguousarray(table["entity"])
    rows = np.minimum(holders.searchsorted(entities), len(table) - 1)
    return np.where(holders[rows] == entities, table[name][rows], default)


class Crops:
    """For one episode. After `CHANNELS` comes one for each match, one for each layer, and then the route."""

    def __init__(self, view: int, matches: Sequence[Match], layers: Sequence[str], route: bool) -> None:
        self._matches, self._layers, self._route = matches, layers, route
        self.shape = (FIRST_EXTRA + len(matches) + len(layers) + route, 2 * view + 1, 2 * view + 1)
        self._known: dict[Match, Array] = {match: np.zeros(0, np.int8) for match in matches}
        """By entity: 1 if it fits, 0 if not, and -1 if that is not known."""

    def observe(self, world: World, entities: Array, tiles: Array, goals: Sequence[Goal | None]) -> Array:
        """`[ent, channel, y, x]`. An ent whose tile is NOWHERE sees nothing."""
        tilemap, eyes = world.resource(TileMap), np.empty(len(entities), _EYE)
        eyes["tile"], eyes["facing"] = tiles, column_of(world, Facing, "direction", entities, 0)
        eyes["radius"] = column_of(world, Sight, "radius", entities, 0)
        eyes["cone"] = column_of(world, Sight, "cone", entities, ALL_ROUND)
        extras = np.zeros((len(self._matches) + len(self._layers), len(tilemap.tiles)), np.float32)
        for plane, match in zip(extras, self._matches):
            plane[self._tiles_of(world, match)] = 1
        for plane, name in zip(extras[len(self._matches) :], self._layers):
            plane[:] = world.resource(Layers).values[name]
        crops = np.empty((len(entities), *self.shape), np.float32)
        planes = np.empty((FIRST_EXTRA + len(extras), len(tilemap.tiles)), np.float32)
        sheet = _Sheet(
            planes, np.zeros(len(tilemap.tiles), np.int32), tilemap.occupant, world.cache(Litter).sole, extras
        )
        _fill(scenery_of(world), sheet, eyes, self.shape[1] // 2, crops.reshape(len(crops), -1))
        if self._route:
            crops[:, -1] = 0
            steps = np.array([_next_tile(world, *each) for each in zip(entities.tolist(), tiles.tolist(), goals)])
            known = np.flatnonzero(steps)
            right, down = headings_of(tilemap.stride, steps[known] - tiles[known])
            crops[known, -1, self.shape[1] // 2 + down, self.shape[2] // 2 + right] = 1
        return crops

    def _tiles_of(self, world: World, match: Match) -> Array:
        """Names and prototypes never change, so each entity is asked about those only once."""
        positions, known = world.table(Position), self._known[match]
        entities = positions["entity"]
        if not match.is_plain or entities.max(initial=0) >= len(known):
            known = self._known[match] = np.full(2 * entities.max(initial=0) + 1, -1, np.int8)
        for entity in entities[known[entities] < 0].tolist():
            known[entity] = match.fits(world, entity)
        return np.asarray(positions["tile"][known[entities] > 0])


def _next_tile(world: World, entity: int, tile: int, goal: Goal | None) -> int:
    """On the way that the ent believes in. NOWHERE if it knows none, or is there."""
    if tile == NOWHERE or goal is None or goal.covers(world.resource(TileMap), tile):
        return NOWHERE
    navigator = navigator_of(world)
    guide = navigator.guide(world, view_of(world, navigator, entity), goal)
    cost, step = best_first_step(navigator.navigation, guide, tile)
    return step if cost < FAR else NOWHERE


@kernel(allocates=False)
def _fill(scenery: Scenery, sheet: _Sheet, eyes: Array, view: int, crops: Array) -> None:
    """Each ent's tiles are painted on the sheet unless they are there, and copied to its row of `crops`."""
    grid, side = scenery.grid, 2 * view + 1
    width, height = grid.stride - 2, grid.floor_size // grid.stride - 2
    for index in range(len(eyes)):
        eye, crop = eyes[index], crops[index]
        (x, y, _), viewpoint = coordinates(grid, eye.tile), _viewpoint(scenery, eye, index)
        left, right = max(view - x - 1, 0), min(view + width - x + 1, side)
        top, bottom = max(view - y - 1, 0), min(view + height - y + 1, side)
        if eye.tile == NOWHERE or (right - left) * (bottom - top) < side * side:
            for cell in range(len(crop)):
                crop[cell] = 0
        if eye.tile == NOWHERE:
            continue
        corner, across = eye.tile - view * grid.stride - view + left, right - left
        for row in range(top, bottom):
            for tile in range(corner + row * grid.stride, corner + row * grid.stride + across):
                if sheet.painted_for[np.uint64(tile)] != viewpoint:
                    _paint(scenery, sheet, eye, tile)
                    sheet.painted_for[tile] = viewpoint
        for channel in range(len(sheet.planes)):
            plane = sheet.planes[channel]
            for row in range(top, bottom):
                _copy(plane, corner + row * grid.stride, crop, (channel * side + row) * side + left, across)
        crop[(ENT * side + view) * side + view] = 0


@inlined
def _copy(source: Array, start: int, target: Array, place: int, count: int) -> None:
    """Four at a time, as the compiler's own vector loop is only for longer rows. The last four may overlap."""
    if count < 4:
        for index in range(count):
            target[place + index] = source[start + index]
        return
    for four in range((count + 3) // 4):
        index = min(4 * four, count - 4)
        here, there = np.uint64(start + index), np.uint64(place + index)
        a, b, c, d = source[here], source[here + _ONE], source[here + _TWO], source[here + _THREE]
        target[there], target[there + _ONE], target[there + _TWO], target[there + _THREE] = a, b, c, d


@inlined
def _viewpoint(scenery: Scenery, eye: Row, index: int) -> int:
    """A number other than 0, which ents share if they see the same: as all do that simply see one room."""
    room = scenery.room[eye.tile]
    sees_rooms = eye.radius == 0 and eye.cone >= ALL_ROUND and not scenery.screens[ANYWHERE]
    return int(room + 1) if sees_rooms and room != NO_ROOM and not scenery.grid.stair[eye.tile] else -1 - index


@helper
def _paint(scenery: Scenery, sheet: _Sheet, eye: Row, tile: int) -> None:
    values, record = sheet.planes[:, tile], scenery.grid.tiles[tile]
    if not sees(scenery, eye.tile, eye.radius, eye.facing, eye.cone, tile):
        for channel in range(len(values)):
            values[channel] = 0
        return
    values[SEEN], values[BLOCKED] = 1, not is_open(record)
    values[PASSAGE] = record.terrain > Terrain.FLOOR or scenery.grid.stair[tile] != 0
    values[ENT], values[THING] = sheet.occupant[tile] != NO_ENTITY, sheet.things[tile] != NO_ENTITY
    for extra in range(len(sheet.extras)):
        values[FIRST_EXTRA + extra] = sheet.extras[extra, tile]
