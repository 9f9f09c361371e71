"""Checks that the arrays of a restored world stay within bounds, since kernels do not."""

from typing import Any

import numpy as np

from ..components.battle import SIDES, Board, Force, March, MatchState, Order, Soldier, Squad, Volley
from ..components.battle_plan import Battle
from ..components.motion import Intent, Position, Route
from ..components.tilemap import NO_ROOM, Terrain, TileMap
from ..ecs import World
from ..ecs.fields import Array


def outline(world: World) -> list[Any]:
    """What no run ever changes: the sizes and types of the map's and the battle's arrays."""
    found: list[Any] = []
    if tilemap := world.try_resource(TileMap):
        arrays = tilemap.tiles, tilemap.room, tilemap.varied, tilemap.drawn, tilemap.stair, tilemap.occupant
        found += [tilemap.width, tilemap.height, tilemap.floors, *((each.shape, each.dtype) for each in arrays)]
        found += [tilemap.links.shape[1:], tilemap.links.dtype]
    if board := world.try_resource(Board):
        found += [(each.shape, each.dtype) for each in (board.owners, board.coefficients)]
        found += [len(world.table(cls)) for cls in (MatchState, Force, Squad, Order, March, Volley, Soldier)]
    return found


def check_bounds(world: World) -> None:
    if tilemap := world.try_resource(TileMap):
        tiles, terrain = len(tilemap.tiles), tilemap.tiles["terrain"]
        if np.count_nonzero(terrain != Terrain.WALL) != np.count_nonzero(tilemap.by_floor(terrain) != Terrain.WALL):
            raise ValueError("the map's border is open")
        _within("rooms", tilemap.room, NO_ROOM, tiles)
        _within("stairs", tilemap.stair, 0, len(tilemap.links))
        _within("stairs", tilemap.links, 0, tiles)
        _within("keys", tilemap.tiles["key"], 0, len(tilemap.keys))
        _columns_within(world, Position, 0, tile=tiles, previous=tiles, origin=tiles)
        _columns_within(world, Intent, 0, tile=tiles)
        _columns_within(world, Route, 0, spot=tiles, next=tiles)
    if battle := world.try_resource(Battle):
        zones, squads, soldiers = len(battle.graph.names), len(world.table(Squad)), len(world.table(Soldier))
        _columns_within(world, MatchState, 0, first_squad=squads + 1, end_squad=squads + 1)
        _columns_within(world, Force, 0, match=1, side=len(SIDES), base=zones, next_squad=squads + 1)
        _columns_within(world, Force, 0, end_squad=squads + 1)
        _columns_within(world, Squad, 0, match=1, side=len(SIDES), first_soldier=soldiers + 1, end_soldier=soldiers + 1)
        _columns_within(world, Squad, -1, zone=zones, heading=zones, post=zones)
        _columns_within(world, Order, -1, zone=zones, road=len(battle.graph.roads))
        _columns_within(world, March, -1, origin=zones)
        _columns_within(world, Volley, -1, target=squads)
        _columns_within(world, Soldier, 0, squad=squads, kind=len(battle.soldier_types))


def _columns_within(world: World, cls: type, low: int, **ends: int) -> None:
    for column, end in ends.items():
        _within(f"{cls.__name__}.{column}", world.table(cls)[column], low, end)


def _within(what: str, values: Array, low: int, end: int) -> None:
    if values.size and not low <= values.min() <= values.max() < end:
        raise ValueError(f"{what} out of range")
