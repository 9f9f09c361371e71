"""Counts who passes through which door. Door tiles side by side are one door."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ...components.motion import Mover, Position
from ...components.tilemap import NO_ROOM, Names, Terrain, TileMap, names_of
from ...components.units import units_of
from ...ecs import Entity, World
from .tables import Row


@dataclass(slots=True, eq=False)
class _Door:
    name: str
    width: int
    passes: int = 0
    first_tick: int | None = None
    last_tick: int | None = None


class _Crossing(NamedTuple):
    who: str
    door: _Door
    came_from: str | None


def room_name(world: World, tile: int) -> str | None:
    room = int(world.resource(TileMap).room[tile])
    return None if room == NO_ROOM else names_of(world).room(room)


def _width(tilemap: TileMap, door: list[int]) -> int:
    """The tiles of its widest open side. A door in a thick wall has more behind them."""
    beside = tilemap.tiles["terrain"][[tilemap.sides(tile) for tile in door]]
    return max(int(np.isin(beside, (Terrain.WALL, Terrain.DOOR), invert=True).sum(axis=0).max()), 1)


class DoorFlow:
    """An ent has passed when it steps out into another room than it came from, or leaves the world there."""

    def __init__(self, world: World) -> None:
        self._doors: dict[int, _Door] = {}
        self._crossings: dict[Entity, _Crossing] = {}
        if tilemap := world.try_resource(TileMap):
            for tile in np.flatnonzero(tilemap.tiles["terrain"] == Terrain.DOOR).tolist():
                self._door_at(world, tile)

    def _door_at(self, world: World, tile: int) -> _Door:
        if tile not in self._doors:
            tilemap, tiles = world.resource(TileMap), [tile]
            for known in tiles:  # grows to the whole door
                beside = tilemap.sides(known)
                tiles += [t for t in beside if tilemap.tiles["terrain"][t] == Terrain.DOOR and t not in tiles]
            names = (name for name, named in world.resource(Names).doors.items() if named in tiles)
            door = _Door(next(names, f"door at {list(tilemap.position_of(min(tiles)))}"), _width(tilemap, tiles))
            self._doors = dict.fromkeys(tiles, door) | self._doors
        return self._doors[tile]

    def passages(self, world: World) -> list[Row]:
        """Those of the last tick. Call it at the start and after every tick."""
        if (tilemap := world.try_resource(TileMap)) is None:
            return []
        positions = world.table(Position)[["entity", "tile", "previous"]][world.rows(Position, Mover)[0]]
        in_doors = positions[tilemap.tiles["terrain"][positions["tile"]] == Terrain.DOOR]
        before, self._crossings, passages = self._crossings, {}, []
        for entity, tile, previous in in_doors.tolist():
            door = self._door_at(world, tile)
            if entity in before and before[entity].door is door:
                self._crossings[entity] = before.pop(entity)
            else:
                self._crossings[entity] = _Crossing(world.name_of(entity), door, room_name(world, previous))
        for entity, (who, door, came_from) in before.items():
            position = world.try_get(entity, Position)
            went_to = room_name(world, position.tile) if position else None
            if position is None or went_to != came_from:
                door.passes, door.first_tick, door.last_tick = (
                    door.passes + 1,
                    door.first_tick or world.tick,
                    world.tick,
                )
                passages.append({"tick": world.tick, "who": who, "door": door.name, "from": came_from, "to": went_to})
        return passages

    def totals(self, world: World) -> list[Row]:
        """A row for each door. Its flow is measured from the first passage to the last."""
        units, rows = units_of(world), []
        for door in dict.fromkeys(door for _, door in sorted(self._doors.items())):
            seconds = units.seconds((door.last_tick or 0) - (door.first_tick or 0))
            rows.append(
                {
                    "door": door.name,
                    "width_metres": round(door.width * units.metres_per_tile, 9),
                    "passes": door.passes,
                    "first_tick": door.first_tick,
                    "last_tick": door.last_tick,
                    "per_second": round((door.passes - 1) / seconds, 6) if seconds else None,
                }
            )
        return rows
