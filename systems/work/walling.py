"""What a wall on a tile would cut off. It goes by the true map, since the rule is that nobody is ever walled in."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ...components.things import Item
from ...components.tilemap import NO_ROOM, Terrain, TileMap, TileSpec
from ...components.work import Blueprint
from ...ecs import Entity, World
from ...ecs.fields import NO_ENTITY, Array
from ..terrain.building import enclosures_of
from ..terrain.litter import Litter, things_on
from ..terrain.pieces import pieces_of
from .recipes import declared

RADIUS = 12
"""Most ways round a new wall are found within this, which spares a flood of the whole map."""


class Survey(NamedTuple):
    stands: list[int]
    """The tiles beside the site that stay joined to the largest piece of ground."""
    cut_off: set[int]
    stranded: Entity
    """A blueprint that nobody could get to any more, or NO_ENTITY."""


def blocks_when_built(world: World, blueprint: Blueprint) -> bool:
    if isinstance(blueprint.becomes, TileSpec):
        return blueprint.becomes.tile == Terrain.WALL or blueprint.becomes.locked
    item = declared(world, blueprint.becomes, Item)
    return item is not None and item.blocks


def _is_passable(tiles: Array) -> Array:
    passable: Array = (tiles["terrain"] != Terrain.WALL) & (tiles["fixed"] == 0) & ~tiles["locked"]
    return passable


def blueprint_on(world: World, tile: int) -> Entity:
    return next((each for each in things_on(world, tile) if world.has(each, Blueprint)), NO_ENTITY)


def survey(world: World, thing: Entity, site: int) -> Survey:
    tilemap = world.resource(TileMap)
    beside = tilemap.touching(site)
    is_open = _is_passable(tilemap.tiles[[site, *beside]]).tolist()
    ways = [each for each, passable in zip(beside, is_open[1:]) if passable]
    if not (ways and is_open[0] and blocks_when_built(world, world.get(thing, Blueprint))):
        return Survey(ways, set(), NO_ENTITY)
    piece_at = _pieces_round(tilemap, site)
    is_whole = len({piece_at(each) for each in ways}) == 1 and not tilemap.stair[site]
    if is_whole and not _stranded(world, beside, lambda tile: piece_at(tile) == piece_at(ways[0])):
        return Survey(ways, set(), NO_ENTITY)
    passable = _is_passable(tilemap.tiles)
    passable[site] = False
    pieces = pieces_of(tilemap, passable, by_links=False)
    sizes = {int(each): int(np.count_nonzero(pieces == each)) for each in pieces[ways]}
    largest = max(sizes, key=sizes.__getitem__)
    cut_off = np.flatnonzero(np.isin(pieces, [each for each in sizes if each != largest])).tolist()
    lying = world.cache(Litter).on_tile
    at_risk = [each for each in surroundings_of(tilemap, [site, *cut_off]) if each in lying and each != site]
    stranded = _stranded(world, at_risk, lambda tile: pieces.item(tile) == largest)
    return Survey([each for each in ways if pieces[each] == largest], set(cut_off), stranded)


def surroundings_of(tilemap: TileMap, tiles: list[int]) -> list[int]:
    return sorted({each for tile in tiles for each in (tile, *tilemap.touching(tile))})


def _stranded(world: World, tiles: list[int], stays_joined: Callable[[int], bool]) -> Entity:
    touching = world.resource(TileMap).touching
    found = (
        each for tile in tiles if (each := blueprint_on(world, tile)) and not any(map(stays_joined, touching(tile)))
    )
    return next(found, NO_ENTITY)


def _pieces_round(tilemap: TileMap, site: int) -> Callable[[int], int]:
    """The pieces of a square round the site, with a wall on it."""
    row, column = divmod(site, tilemap.stride)
    top, left = max(row - RADIUS, 0), max(column - RADIUS, 0)
    square = tilemap.tiles.reshape(-1, tilemap.stride)[top : row + RADIUS + 1, left : column + RADIUS + 1]
    height, width = len(square) + 2, len(square[0]) + 2
    terrain = np.zeros((height, width), np.uint8)
    terrain[1:-1, 1:-1] = np.where(_is_passable(square), Terrain.FLOOR, Terrain.WALL)
    terrain[row - top + 1, column - left + 1] = Terrain.WALL
    pieces = enclosures_of(terrain.ravel(), width).reshape(height, width)

    def piece_at(tile: int) -> int:
        y, x = tile // tilemap.stride - top + 1, tile % tilemap.stride - left + 1
        return int(pieces[y, x]) if 0 <= y < height and 0 <= x < width else NO_ROOM

    return piece_at
