"""Which way ents face and what they are doing, for the viewer and for host games alike."""

import math
from typing import NamedTuple

import numpy as np

from ..components.look import COMPASS
from ..components.motion import Mover, Position, Route
from ..components.reservations import Reservations, Standing
from ..components.senses import Facing
from ..components.tilemap import DIRECTIONS, TileMap
from ..ecs import Entity, World
from ..ecs.fields import Array
from ..systems.steps.labour import use_under_way
from ..systems.terrain.geometry import headings_of

ACTIVITIES = "idle", "walk", "use"
IDLE, WALK, USE = range(3)
_SOUTH = COMPASS.index("south")
_WAYS = np.array([[6, 3, 7], [2, -1, 0], [5, 1, 4]])
"""The place in `COMPASS` of each `[dy + 1, dx + 1]`."""


class Stances(NamedTuple):
    facing: Array
    """A place in `COMPASS`."""
    activity: Array
    progress: Array
    verbs: dict[int, str]
    """Of those that are using something, by their places in the arrays."""


def stances(world: World, rows: Array) -> Stances:
    """For some rows of `world.table(Position)`."""
    tilemap, positions = world.resource(TileMap), world.table(Position)[rows]
    found = Stances(np.full(len(rows), _SOUTH), np.full(len(rows), IDLE), np.zeros(len(rows)), {})
    of_position, of_mover, of_route = world.rows(Position, Mover, Route)
    nth_ent = np.full(len(world.table(Position)), -1)
    nth_ent[of_position] = np.arange(len(of_position))
    ents = np.flatnonzero(nth_ent[rows] >= 0)
    movers, routes = (
        world.table(Mover)[of_mover[nth_ent[rows[ents]]]],
        world.table(Route)[of_route[nth_ent[rows[ents]]]],
    )
    tiles, heading, debt = positions["tile"][ents], routes["heading"], movers["debt"]
    is_level = (heading >= 0) & (heading < tilemap.moves)
    found.facing[ents[is_level]] = heading[is_level]
    is_on_its_way = routes["walking"] & (routes["stalled"] == 0) & (heading >= 0)  # as in a slow step's last tick
    walks = (tiles != positions["previous"][ents]) | (debt > 0) | is_on_its_way
    own_cost = movers["costs"][np.arange(len(ents)), tilemap.tiles["ground"][tiles]]
    ticks = np.where(own_cost > 0, own_cost, tilemap.tiles["cost"][tiles]) / movers["speed"]
    ticks *= np.where(is_level & (heading >= DIRECTIONS), math.sqrt(2), 1)
    found.activity[ents[walks]] = WALK
    found.progress[ents[walks]] = (1 - debt / np.maximum(ticks, debt + 1))[walks]
    lines = world.resource(Reservations).lines.values()
    users = [ticket.ent for line in lines for ticket in line if ticket.standing == Standing.USING]
    for index in np.flatnonzero(np.isin(positions["entity"], users)).tolist() if users else ():
        _note_use(world, int(positions["entity"][index]), int(positions["tile"][index]), found, index)
    if world.has_any(Facing):
        directions = np.full(len(nth_ent), -1)
        of_position, of_facing = world.rows(Position, Facing)
        directions[of_position] = world.table(Facing)["direction"][of_facing]
        np.copyto(found.facing, directions[rows], where=directions[rows] >= 0)
    return found


def _note_use(world: World, ent: Entity, tile: int, found: Stances, index: int) -> None:
    if not (use := use_under_way(world, ent)):
        return
    thing, found.verbs[index], found.progress[index] = use
    found.activity[index] = USE
    if other := world.try_get(thing, Position):
        right, down = headings_of(world.resource(TileMap).stride, other.tile - tile)
        found.facing[index] = _WAYS[down + 1, right + 1] if right or down else found.facing[index]
