"""Warnings about the map: unpaired stairs, half-locked doors and sealed rooms."""

from collections.abc import Iterator
from typing import TypeVar

import numpy as np

from ...components.motion import Position
from ...components.tilemap import NO_ROOM, Names, Terrain, TileMap, TileSpec
from ...components.work import Blueprint
from ...ecs import World
from ...ecs.fields import Array
from ...ecs.schema.nodes import Place, Problem
from ...systems.terrain.actions import SetTile
from ...systems.terrain.building import GOING_DOWN, GOING_UP
from ...systems.terrain.pieces import pieces_of
from ...systems.timeline import Timeline
from ..loading.scenario import Scenario

T = TypeVar("T")


def _place_of(world: World, tile: int) -> Place:
    x, y, floor = world.resource(TileMap).position_of(tile)
    return list(world.resource(Scenario).floors.values())[floor].place_of(x, y)


def timeline_actions(world: World, kind: type[T]) -> list[T]:
    timeline = world.try_resource(Timeline)
    return [each for due in timeline.entries.values() for each in due if isinstance(each, kind)] if timeline else []


def ever_not_wall(world: World) -> Array:
    passable: Array = world.resource(TileMap).tiles["terrain"] != Terrain.WALL
    passable[[edit.at for edit in timeline_actions(world, SetTile) if edit.to.tile != Terrain.WALL]] = True
    for _, blueprint, position in world.query(Blueprint, Position):
        passable[position.tile] |= isinstance(blueprint.becomes, TileSpec) and blueprint.becomes.tile != Terrain.WALL
    return passable


def unpaired_stairs(world: World) -> Iterator[Problem]:
    tilemap = world.resource(TileMap)
    terrain = tilemap.tiles["terrain"]
    for tile in np.flatnonzero(np.isin(terrain, GOING_UP + GOING_DOWN) & (tilemap.stair == 0)).tolist():
        partner = "> on the floor above" if terrain[tile] in GOING_UP else "< on the floor below"
        advice = f"draw {partner} at the same x and y, or join them under `stairs`"
        yield Problem(_place_of(world, tile), f"the stairs at {list(tilemap.position_of(tile))} lead nowhere; {advice}")


def half_locked_doors(world: World) -> Iterator[Problem]:
    """Two door tiles are side by side, and not one behind the other, if they lead into the same rooms."""
    tilemap = world.resource(TileMap)

    def rooms_beside(door: int) -> set[int]:
        return set(tilemap.room[tilemap.touching(door)].tolist()) - {NO_ROOM}

    unlocked = (tilemap.tiles["terrain"] == Terrain.DOOR) & ~tilemap.tiles["locked"]
    for tile in np.flatnonzero(tilemap.tiles["locked"]).tolist():
        if any(unlocked[each] and rooms_beside(each) == rooms_beside(tile) for each in tilemap.touching(tile)):
            door = f"the door at {list(tilemap.position_of(tile))}"
            message = f"{door} is locked, but the one beside it is not; each tile of a wide door has its own lock"
            yield Problem(_place_of(world, tile), message)


def sealed_rooms(world: World) -> Iterator[Problem]:
    """All but the largest piece of the map. Open ground from a benchmark has pockets by the hundred, and no rooms."""
    tilemap, names = world.resource(TileMap), world.resource(Names)
    given = world.resource(Scenario).sections["map"].value
    if "file" in given and given["file"].text().lower().endswith(".map"):
        return
    tiles = np.flatnonzero(tilemap.room != NO_ROOM)
    _, firsts, sizes = np.unique(
        pieces_of(tilemap, ever_not_wall(world), by_links=True)[tiles], return_index=True, return_counts=True
    )
    for tile in sorted(tiles[np.delete(firsts, sizes.argmax())].tolist()) if len(tiles) else ():
        room = names.of_room.get(int(tilemap.room[tile]), f"the room at {list(tilemap.position_of(tile))}")
        yield Problem(_place_of(world, tile), f"{room} is sealed: no door or stairs join it to the rest of the map")
