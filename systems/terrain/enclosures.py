"""Enclosures: the stretches of floor between the walls and doors as they are now. Sight and touring follow them.

A room is a named set of tiles, and stays what it was when a wall splits it or a gap joins it to another.
"""

from collections import deque

import numpy as np

from ...components.places import Goal
from ...components.tilemap import NO_ROOM, STRAIGHT, TileMap
from ...ecs import World
from ...ecs.fields import Array
from .building import note_new_extent


def regroup(tilemap: TileMap, tile: int) -> bool:
    """Mend the enclosures after a tile has become floor or ceased to be. True if any was split, joined, made or lost.

    The work is in proportion to the smaller pieces, and the largest keeps its number.
    """
    numbers, sizes, own = tilemap.enclosure, tilemap.enclosure_sizes, tilemap.enclosure.item(tile)
    sides = [each for each in tilemap.sides(tile) if numbers.item(each) != NO_ROOM]
    if own == NO_ROOM:
        beside = sorted(
            {numbers.item(each): each for each in sides}.items(), key=lambda each: (-sizes[each[0]], each[0])
        )
        own = beside[0][0] if beside else _free_number(tilemap)
        moved = [(other, _flood(tilemap, start)) for other, start in beside[1:]]
        _renumber(tilemap, [tile], own)
        for other, tiles in moved:
            _renumber(tilemap, tiles, own)
            tilemap.regrouped[other] = tilemap.regrouped[own] = True
        has_changed = len(beside) != 1
    else:
        _renumber(tilemap, [tile], NO_ROOM)
        pieces = _pieces_cut_off(tilemap, sides)
        for tiles in pieces:
            _renumber(tilemap, tiles, new := _free_number(tilemap))
            tilemap.regrouped.setdefault(new, False)
        has_changed = bool(pieces) or not sides
    if has_changed:
        tilemap.regrouped.setdefault(own, False)
        tilemap.regroupings += 1
    return has_changed


def _free_number(tilemap: TileMap) -> int:
    if 0 not in tilemap.enclosure_sizes:
        tilemap.enclosure_sizes.append(0)
    return tilemap.enclosure_sizes.index(0)


def _renumber(tilemap: TileMap, tiles: list[int], number: int) -> None:
    """The tiles must all have one number now."""
    for each, change in ((tilemap.enclosure.item(tiles[0]), -len(tiles)), (number, len(tiles))):
        if each != NO_ROOM:
            tilemap.enclosure_sizes[each] += change
            note_new_extent(tilemap, each)
    tilemap.enclosure[tiles] = number


def _flood(tilemap: TileMap, start: int) -> list[int]:
    number_of, tiles, seen = tilemap.enclosure.item, [start], {start}
    for tile in tiles:
        for beside in tilemap.sides(tile):
            if beside not in seen and number_of(beside) == number_of(start):
                seen.add(beside)
                tiles.append(beside)
    return tiles


def _pieces_cut_off(tilemap: TileMap, starts: list[int]) -> list[list[int]]:
    """Floods from all the starts take turns. Those that meet become one, and the last that is left need not finish."""
    number_of, owner = tilemap.enclosure.item, {start: start for start in starts}
    leader, fronts, pieces = dict(owner), {start: deque([start]) for start in starts}, []
    while len(fronts) > 1:
        for start in list(fronts):
            if start not in fronts or len(fronts) == 1:
                continue
            if not (front := fronts[start]):
                del fronts[start]
                pieces.append(_flood(tilemap, start))
                continue
            for beside in tilemap.sides(front.popleft()):
                if beside not in owner and number_of(beside) != NO_ROOM:
                    owner[beside] = start
                    front.append(beside)
                elif beside in owner and (other := leader[owner[beside]]) != start:
                    front += fronts.pop(other)
                    leader = {each: start if led_by == other else led_by for each, led_by in leader.items()}
    return pieces


def enclosures_round(tilemap: TileMap, tile: int) -> set[int]:
    """Those that have a tile among their surroundings."""
    return {tilemap.enclosure.item(each) for each in (tile, *tilemap.touching(tile))} - {NO_ROOM}


class _Index:
    """Sorts the map once, and then looks for the tiles of an enclosure anew only if that one has changed."""

    def __init__(self, world: World) -> None:
        tilemap = world.resource(TileMap)
        self._sorted_at = dict(tilemap.extent_revisions)
        self._order = np.argsort(tilemap.enclosure, kind="stable").astype(np.int32)
        self._starts = np.cumsum(np.bincount(tilemap.enclosure + 1, minlength=len(tilemap.enclosure_sizes) + 1))
        self._known: dict[int, tuple[int, Array, Array]] = {}

    def extent(self, tilemap: TileMap, number: int) -> tuple[int, Array, Array]:
        """Its revision, its tiles, and those with their neighbours."""
        revision, known = tilemap.extent_revisions.get(number, 0), self._known.get(number)
        if known is None or known[0] != revision:
            if revision == self._sorted_at.get(number, 0):
                tiles = self._order[self._starts[number] : self._starts[number + 1]]
            else:
                tiles = np.flatnonzero(tilemap.enclosure == number).astype(np.int32)
            beside = tiles[:, None] + np.array([0, 1, -1, tilemap.stride, -tilemap.stride])
            rows = tilemap.stair[tiles]
            ends = np.where(tilemap.spans[rows] == STRAIGHT, tilemap.links[rows], 0)
            found = np.sort(np.concatenate([beside.ravel(), ends.ravel()]))
            # Several times quicker than np.unique.
            known = self._known[number] = revision, tiles, found[np.diff(found, prepend=-1) != 0]
        return known


def enclosure_tiles(world: World, number: int) -> Array:
    """In ascending order."""
    return world.cache(_Index).extent(world.resource(TileMap), number)[1]


def surroundings(world: World, number: int) -> Array:
    """An enclosure's tiles and those that touch them, in ascending order."""
    return world.cache(_Index).extent(world.resource(TileMap), number)[2]


def rooms_in(world: World, number: int) -> list[int]:
    """The rooms that an enclosure has tiles of."""
    rooms = world.resource(TileMap).room[enclosure_tiles(world, number)]
    return [int(rooms[0])] if len(rooms) and (rooms == rooms[0]).all() else np.unique(rooms).tolist()


def enclosure_goal(world: World, number: int) -> Goal:
    """By rooms where that comes to the same, as such a goal is quicker to work with."""
    tilemap, rooms = world.resource(TileMap), rooms_in(world, number)
    if sum(tilemap.room_sizes[room] for room in rooms) == tilemap.enclosure_sizes[number]:
        return Goal(rooms=tuple(rooms))
    return Goal(tuple(enclosure_tiles(world, number).tolist()))


def all_enclosures(world: World) -> list[int]:
    return [number for number, size in enumerate(world.resource(TileMap).enclosure_sizes) if size]
