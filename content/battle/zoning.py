"""Cuts a map into zones: its rooms, with large ones in sectors and small ones joined to a neighbour."""

import heapq
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from ...components.battle.siege import TileRules
from ...components.battle.zones import NO_ZONE
from ...components.tilemap import NO_ROOM, Names, Terrain, TileMap
from ...ecs.fields import Array
from ...systems.terrain.geometry import IMPASSABLE, TICKS, entries_for, positions_of

_TICKS_TO_CLEAR = 1


@dataclass(frozen=True, slots=True)
class Crossing:
    """All the steps that lead from one zone into another."""

    ticks: int
    """From centre to centre."""
    gate: int
    """The last tile of the first zone on that way."""
    lanes: int


@dataclass(frozen=True, slots=True)
class Zoning:
    names: list[str]
    zone_of: Array
    """For each tile. A door belongs to the zone on one of its sides."""
    spots: list[list[int]]
    """Each zone's tiles without its doors, from the centre outwards."""
    crossings: dict[tuple[int, int], Crossing]


class _Ground:
    """The tiles that a soldier without keys can get onto, if need be by clearing them."""

    def __init__(self, tilemap: TileMap) -> None:
        costs = entries_for(tilemap.tiles, _TICKS_TO_CLEAR) & TICKS
        tiles = np.flatnonzero(costs != IMPASSABLE)
        self.cost: dict[int, int] = dict(zip(tiles.tolist(), costs[tiles].tolist()))
        self.beside = {tile: [each for each in _both_ways(tilemap, tile) if each in self.cost] for tile in self.cost}
        self.doors = set(tiles[tilemap.tiles["terrain"][tiles] == Terrain.DOOR].tolist())

    def walks(self, start: int, zone_of: Mapping[int, object]) -> dict[int, int]:
        """Ticks from a tile to all that can be reached without leaving its zone, the nearest first."""
        found: dict[int, int] = {}
        frontier = [(0, start)]
        while frontier:
            ticks, tile = heapq.heappop(frontier)
            if tile not in found:
                found[tile] = ticks
                for each in self.beside[tile]:
                    if each not in found and zone_of.get(each) == zone_of[start]:
                        heapq.heappush(frontier, (ticks + self.cost[each], each))
        return found

    def borders(self, tiles: list[int], zone_of: Mapping[int, int]) -> Iterator[tuple[int, int]]:
        """The steps from these tiles into other zones."""
        for tile in tiles:
            for each in self.beside[tile]:
                if zone_of.get(each, zone_of[tile]) != zone_of[tile]:
                    yield tile, each


def _both_ways(tilemap: TileMap, tile: int) -> list[int]:
    """Zones are the same for 4 moves and 8. A squad must be able to fall back, so a one-way link joins none."""
    links = [end for end, span in tilemap.ends(tile) if span > 0 and dict(tilemap.ends(end))[tile] > 0]
    return tilemap.touching(tile) + links


def cut_into_zones(tilemap: TileMap, names: Names, rules: TileRules, whole: Mapping[str, Array]) -> Zoning:
    """`whole` names sets of tiles that are to be zones as they are."""
    ground = _Ground(tilemap)
    labels = _labels(tilemap, names, rules.sector, ground, whole)
    zone_of: dict[int, int] = {}
    pieces: dict[int, list[int]] = {}
    for tile in labels:
        if tile not in zone_of:
            pieces[tile] = list(ground.walks(tile, labels))
            zone_of |= dict.fromkeys(pieces[tile], tile)
    name_of = {piece: labels[piece][0] for piece in pieces}
    # Furniture or walls may split what was to be whole. Its largest piece stands for it.
    kept = {name_of[piece]: piece for piece in sorted(pieces, key=lambda each: len(pieces[each]))}
    kept = {name: piece for name, piece in kept.items() if name in whole}
    _hand_out_doors(ground, zone_of, pieces)
    _join_small_pieces(ground, zone_of, pieces, rules.smallest_zone, set(kept.values()))

    order = sorted(pieces)
    number = {piece: index for index, piece in enumerate(order)}
    zone_of = {tile: number[piece] for tile, piece in zone_of.items() if piece in number}
    walks = [ground.walks(_centre(tilemap, set(pieces[piece]) - ground.doors), zone_of) for piece in order]
    zones = np.full(len(tilemap.tiles), NO_ZONE, np.int32)
    zones[list(zone_of)] = list(zone_of.values())
    spots = [[tile for tile in walk if tile not in ground.doors] for walk in walks]
    return Zoning(_distinct_names(order, name_of, kept), zones, spots, _crossings(ground, zone_of, walks))


def _labels(
    tilemap: TileMap, names: Names, sector: int, ground: _Ground, whole: Mapping[str, Array]
) -> dict[int, tuple[str, int]]:
    """The name of each floor tile's room, and its sector of that room."""
    rooms: dict[int, list[int]] = defaultdict(list)
    for tile in ground.cost:
        if tile not in ground.doors and (room := int(tilemap.room[tile])) != NO_ROOM:
            rooms[room].append(tile)
    labels: dict[int, tuple[str, int]] = {}
    for room, tiles in rooms.items():
        places = positions_of(tilemap, np.array(tiles))[:, :2].astype(np.int64)
        places -= places.min(axis=0)
        size = places.max(axis=0) + 1
        cuts = -(-size // sector)
        column, row = (places * cuts // size).T
        name = names.of_room.get(room, f"room_{room}")
        labels |= {tile: (name, each) for tile, each in zip(tiles, (row * cuts[0] + column).tolist())}
    for name, given in sorted(whole.items(), key=lambda item: -len(item[1])):  # an area may lie within a room
        labels |= {tile: (name, -1) for tile in given.tolist() if tile in labels}
    return dict(sorted(labels.items()))


def _hand_out_doors(ground: _Ground, zone_of: dict[int, int], pieces: dict[int, list[int]]) -> None:
    reached = list(zone_of)
    for tile in reached:
        for door in ground.beside[tile]:
            if door not in zone_of:
                zone_of[door] = zone_of[tile]
                pieces[zone_of[tile]].append(door)
                reached.append(door)


def _join_small_pieces(
    ground: _Ground, zone_of: dict[int, int], pieces: dict[int, list[int]], smallest: int, kept: set[int]
) -> None:
    """A squad would not fit in them. Each joins the neighbour with the longest border, or without any, is dropped."""

    def size(piece: int) -> int:
        return sum(tile not in ground.doors for tile in pieces[piece])

    for piece in sorted(pieces.keys() - kept, key=lambda each: (size(each), each)):
        if size(piece) >= smallest:
            continue
        borders = Counter(zone_of[tile] for _, tile in ground.borders(pieces[piece], zone_of))
        tiles = pieces.pop(piece)
        if borders:
            host = max(borders, key=lambda each: (each not in kept, borders[each], -each))
            pieces[host] += tiles
            zone_of |= dict.fromkeys(tiles, host)


def _centre(tilemap: TileMap, tiles: set[int]) -> int:
    listed = np.array(sorted(tiles))
    places = positions_of(tilemap, listed).astype(np.int64)
    return int(listed[((places * len(places) - places.sum(axis=0)) ** 2).sum(axis=1).argmin()])


def _distinct_names(pieces: list[int], name_of: Mapping[int, str], kept: Mapping[str, int]) -> list[str]:
    """The pieces of a room are `hall_1`, `hall_2` and so on, in reading order."""
    counts, taken, names = Counter(name_of[piece] for piece in pieces), set(name_of.values()), []
    serials: Counter[str] = Counter()
    for piece in pieces:
        name = stem = name_of[piece]
        while counts[stem] > 1 and kept.get(stem) != piece and name in taken:
            serials[stem] += 1
            name = f"{stem}_{serials[stem]}"
        taken.add(name)
        names.append(name)
    return names


def _crossings(
    ground: _Ground, zone_of: Mapping[int, int], walks: list[dict[int, int]]
) -> dict[tuple[int, int], Crossing]:
    steps: dict[tuple[int, int], list[tuple[int, int, int]]] = defaultdict(list)
    for zone, walk in enumerate(walks):
        for tile, beyond in ground.borders(list(walk), zone_of):
            steps[zone, zone_of[beyond]].append((walk[tile] + 1 + walks[zone_of[beyond]][beyond], tile, beyond))
    return {
        pair: Crossing(*min(found)[:2], min(len({step[1] for step in found}), len({step[2] for step in found})))
        for pair, found in steps.items()
    }
