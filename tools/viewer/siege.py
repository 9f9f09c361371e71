"""Draws what a battle adds to a map: zones tinted by owner, roads, and the selected squad."""

from itertools import pairwise

import numpy as np

from ...components.battle.plan import Battle
from ...components.battle.siege import Battleground
from ...components.battle.state import Soldier, Squad
from ...components.battle.zones import NO_ZONE
from ...components.motion import Position
from ...components.tilemap import NO_ROOM, TileMap
from ...ecs import World
from ...ecs.fields import Array
from ...systems.pathfinding import find_path
from . import art, theme
from .canvas import Canvas
from .field import links_of
from .figures import glided
from .stage import Stage
from .strokes import draw_links, draw_wash, shown


def zones_of_tiles(world: World) -> Array:
    """A cache: each tile's zone. Furniture is in none, so for a picture it takes that of a tile beside it."""
    tilemap, zones = world.resource(TileMap), world.resource(Battleground).zone_of.copy()
    for step in (1, -1, tilemap.stride, -tilemap.stride) * 2:
        covered = np.flatnonzero((zones == NO_ZONE) & (tilemap.room != NO_ROOM))
        zones[covered] = zones[covered + step]
    return zones


def _tints(stage: Stage) -> Array:
    assert stage.match is not None
    kind, number = stage.selected or ("", 0)
    by_owner = np.array([*(theme.faded(colour, 0.2) for colour in theme.SIDE_COLOURS), (0, 0, 0, 0)], np.float32)
    by_zone = by_owner[np.append(stage.match.owners, -1)]  # the last is for tiles of no zone
    if kind == "zone":
        by_zone[number] = theme.faded(theme.ACCENT, 0.4)
    return by_zone[stage.world.cache(zones_of_tiles)]  # type: ignore[no-any-return]


def draw_territory(canvas: Canvas, stage: Stage) -> None:
    draw_wash(canvas, stage, _tints)
    zoom, bases = stage.camera.zoom, stage.world.resource(Battle).graph.bases
    for side, point in enumerate(stage.camera.to_screen(stage.zone_centres()[list(bases)])):
        above = shown(point[None]) + np.array((0.3, -1.2)) * zoom
        canvas.icon(above, max(1.8 * zoom, 14), art.paint_figure, "flag", theme.SIDE_CODES[side])


def _link_paths(world: World) -> dict[tuple[int, int], Array]:
    """A cache: rows of x, y, floor from the middle of each zone to that of its neighbour. Straight if it is barred."""
    ground, tilemap = world.resource(Battleground), world.resource(TileMap)
    paths = {}
    for link in links_of(world.resource(Battle).graph):
        ends = [tilemap.position_of(ground.spots_of(zone)[0]) for zone in link]
        path = find_path(world, ends[0], ends[1])
        paths[link] = np.array(ends) if path is None else path
    return paths


def roads(canvas: Canvas, stage: Stage) -> None:
    """Each link has a lane for each side, as bold as the highest coefficient among the roads that use it."""
    assert stage.match is not None
    match, paths, zoom = stage.match, stage.world.cache(_link_paths), stage.camera.zoom
    for link, numbers in links_of(match.graph).items():
        for side, colour in enumerate(theme.SIDE_COLOURS):
            boldness = float(match.coefficients[side, numbers].max())
            lane = theme.faded(colour, 0.1 + 0.5 * boldness)
            _draw_path(canvas, stage, paths[link], 1 + boldness * zoom / 10, lane, (side - 0.5) * zoom / 4)


def _draw_path(canvas: Canvas, stage: Stage, path: Array, width: float, colour: theme.Colour, aside: float = 0) -> None:
    assert stage.plan is not None
    points, level = stage.camera.to_screen(stage.plan.points(path)) + aside, np.diff(path[:, 2]) == 0
    draw_links(canvas, points[:-1][level], points[1:][level], width, colour)


def draw_marked_road(canvas: Canvas, stage: Stage, road: int) -> None:
    for link in pairwise(stage.world.resource(Battle).graph.roads[road]):
        path = stage.world.cache(_link_paths)[min(link), max(link)]
        _draw_path(canvas, stage, path, max(stage.camera.zoom / 3, 3), theme.mixed(theme.ACCENT, theme.BAD, 0.25))


def ring_squad(canvas: Canvas, stage: Stage) -> None:
    """Rings round the soldiers of the selected squad."""
    assert stage.plan is not None
    world, camera, zoom = stage.world, stage.camera, stage.camera.zoom
    position_rows, soldier_rows = world.rows(Position, Soldier)
    positions, soldiers = world.table(Position)[position_rows], world.table(Soldier)[soldier_rows]
    stride = world.resource(TileMap).stride
    points = camera.to_screen(glided(stage.plan, stride, positions["tile"], positions["previous"], stage.phase))
    chosen = world.table(Squad)["entity"][soldiers["squad"]] == stage.entity
    canvas.discs(shown(points[chosen]), max(0.68 * zoom, 4), theme.mixed(theme.ACCENT, theme.BAD, 0.25), 2)


def zone_at(world: World, tile: int) -> int | None:
    ground = world.try_resource(Battleground)
    return int(ground.zone_of[tile]) if ground and ground.zone_of[tile] != NO_ZONE else None
