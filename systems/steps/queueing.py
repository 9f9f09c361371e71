"""The tiles on which ents stand in line for a thing."""

from ...components.tilemap import Terrain, TileMap, is_open_state
from ...ecs import World
from ..spots import is_bare_floor

LONGEST_LINE, STRAIGHT_ENOUGH = 40, 8


class _Lines:
    def __init__(self, _: World) -> None:
        self.revision: object = None
        self.by_tile: dict[int, list[int]] = {}


def line_at(world: World, tile: int) -> list[int]:
    """From the tile of the one being served. It runs straight out on the roomiest side, and turns at walls."""
    lines, tilemap = world.cache(_Lines), world.resource(TileMap)
    if lines.revision is not tilemap.revision:
        lines.revision, lines.by_tile = tilemap.revision, {}
    if tile not in lines.by_tile:
        line = [tile]
        while len(line) <= LONGEST_LINE and (onward := _next_place(tilemap, line)):
            line.append(onward)
        lines.by_tile[tile] = line[1:]
    return lines.by_tile[tile]


def _next_place(tilemap: TileMap, line: list[int]) -> int | None:
    end = line[-1]
    ways = [
        each
        for each in tilemap.sides(end)
        if _is_out_of_the_way(tilemap, each) and set(line[:-1]).isdisjoint((each, *tilemap.sides(each)))
    ]
    if len(line) > 1 and (ahead := 2 * end - line[-2]) in ways:
        return ahead
    return max(ways, key=lambda each: _run(tilemap, each, each - end), default=None)


def _run(tilemap: TileMap, start: int, step: int) -> int:
    shut = (count for count in range(STRAIGHT_ENOUGH) if not _is_out_of_the_way(tilemap, start + count * step))
    return next(shut, STRAIGHT_ENOUGH)


def _is_out_of_the_way(tilemap: TileMap, tile: int) -> bool:
    is_free = is_open_state(tilemap.states.item(tile)) and is_bare_floor(tilemap, tile)
    return is_free and Terrain.DOOR not in tilemap.tiles["terrain"][tilemap.sides(tile)]
