"""The built-in overlays, which show what the systems are thinking."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ...components.abilities import Pursuit
from ...components.battle.plan import Battle
from ...components.battle.siege import Battleground, Fighter
from ...components.battle.state import Squad
from ...components.motion import Destination, Position, Route
from ...components.places import Goal
from ...components.senses import Facing, Memory
from ...components.sounds import Hearing
from ...components.tilemap import Terrain, TileMap
from ...content.dashboard import Dashboard
from ...ecs import Entity, World
from ...ecs.fields import Array
from ...systems.avoidance import predicted_tiles
from ...systems.movement.traffic import FEWEST
from ...systems.navigation.beliefs import view_of
from ...systems.navigation.guides import search
from ...systems.navigation.lanes import EAST, SOUTH, against_lanes
from ...systems.navigation.navigator import navigator_of
from ...systems.navigation.queries import believed_path, expanded_doors
from ...systems.perception.queries import mistaken_tiles, tiles_in_view
from ...systems.terrain.geometry import headings_of
from ...systems.terrain.regions import goal_tiles
from . import art, senses, siege, theme
from .canvas import Canvas
from .figures import look_of, shape_of
from .stage import Stage
from .strokes import draw_links, draw_wash, on_screen, shown

MOST_ROUTES = 40
_MOST_EDGES = 20_000
_GRAPH, _EXPANDED, _PREDICTED, _AIM = map(theme.colour, ("#0f8f9e", "#8b3fe0", "#f08a12", "#e02f55"))
_HEAT = np.array([(255, 214, 74), (255, 128, 32), (200, 20, 40)])


def _selected_walker(stage: Stage) -> list[Entity]:
    world, entity = stage.world, stage.entity
    return (
        [entity]
        if entity and world.has(entity, Position) and getattr(world.try_get(entity, Route), "walking", 0)
        else []
    )


def _some_walkers(stage: Stage) -> list[Entity]:
    routes = stage.world.table(Route)[stage.world.rows(Position, Route)[1]]
    return routes["entity"][routes["walking"]][:MOST_ROUTES].tolist()  # type: ignore[no-any-return]


def route_tiles(world: World, entity: Entity) -> Array:
    """The way that an ent means to go: by the doors of its itinerary if it has one."""
    destination = world.get(entity, Destination)
    tiles = np.array([world.get(entity, Position).tile])
    for goal in (*(Goal((leg,)) for leg in destination.legs), destination.goal):
        tiles = np.append(tiles, believed_path(world, entity, goal, int(tiles[-1]))[1:])
    return tiles


def _selected_route(stage: Stage) -> dict[Entity, Array]:
    return {entity: route_tiles(stage.world, entity) for entity in _selected_walker(stage)}


def _all_routes(stage: Stage) -> dict[Entity, Array]:
    return {entity: route_tiles(stage.world, entity) for entity in _some_walkers(stage)}


def _draw_routes(canvas: Canvas, stage: Stage, routes: dict[Entity, Array], boldness: float) -> None:
    zoom, stride = stage.camera.zoom, stage.world.resource(TileMap).stride
    width = min(max(boldness * zoom, 1.5), 6)
    for entity, tiles in routes.items():
        colour = theme.colour(look_of(stage.world, entity)[1])
        points = np.vstack([stage.camera.to_screen(stage.point_of(entity)), on_screen(stage, tiles)])
        level = np.any(headings_of(stride, np.append(1, np.diff(tiles))), axis=0)
        draw_links(canvas, points[:-1][level], points[1:][level], width, colour)
        canvas.discs(shown(points), width / 2, colour)
        canvas.discs(shown(points[-1:]), max(0.3 * zoom, 4), colour, width)


def selected_route(canvas: Canvas, stage: Stage) -> None:
    _draw_routes(canvas, stage, stage.memo(_selected_route), 0.16)


def routes(canvas: Canvas, stage: Stage) -> None:
    _draw_routes(canvas, stage, stage.memo(_all_routes), 0.1)


def door_graph(stage: Stage) -> tuple[Array, Array]:
    """The tile of each node, and the two tiles of each edge: across a cluster, or by stairs."""
    layout, tilemap = navigator_of(stage.world).layout, stage.world.resource(TileMap)
    exits, terrain = layout.exits, tilemap.tiles["terrain"]
    own = exits["tile"] + exits["width"] // 2 * exits["step"]
    other = own[exits["mate"]]
    by_stairs = ~np.any(headings_of(tilemap.stride, own - other), axis=0)
    doorway = np.where(terrain[own] == Terrain.DOOR, own, np.where(terrain[other] == Terrain.DOOR, other, 0))
    nodes = np.where(by_stairs, own, np.where(doorway, doorway, np.minimum(own, other)))
    edges = [np.column_stack([own, other])[by_stairs & (own < other)]]
    for apart in range(1, layout.clusters["exits"].max(initial=0)):
        together = exits["cluster"][apart:] == exits["cluster"][:-apart]
        edges.append(np.column_stack([nodes[apart:], nodes[:-apart]])[together])
    return np.unique(nodes), np.concatenate(edges)


def doors(canvas: Canvas, stage: Stage) -> None:
    nodes, edges = stage.memo(door_graph)
    starts, ends = on_screen(stage, edges[:, 0]), on_screen(stage, edges[:, 1])
    seen = np.flatnonzero(stage.camera.sees(starts, 0) | stage.camera.sees(ends, 0))[:_MOST_EDGES]
    draw_links(canvas, starts[seen], ends[seen], 1, theme.faded(_GRAPH, 0.6))
    canvas.discs(shown(on_screen(stage, nodes)), min(max(stage.camera.zoom / 5, 1.5), 6), _GRAPH)


def _expanded(stage: Stage) -> Array:
    """The doors that a search from where the ent now stands would expand. With no selection, anyone's."""
    world, found = stage.world, [np.zeros((0, 3), np.int32)]
    navigator = navigator_of(world)
    for entity in _selected_walker(stage) if stage.entity else _some_walkers(stage):
        goal, view = world.get(entity, Destination).goal, view_of(world, navigator, entity)
        guide = navigator.scratch_guide(view, goal_tiles(world, goal), goal)
        search(navigator.navigation, guide, world.get(entity, Position).tile, 0, True)
        found.append(expanded_doors(world, guide))
    return np.unique(np.concatenate(found), axis=0)


def expanded(canvas: Canvas, stage: Stage) -> None:
    assert stage.plan is not None
    points = shown(stage.camera.to_screen(stage.plan.points(stage.memo(_expanded))))
    canvas.discs(points, max(0.42 * stage.camera.zoom, 3.5), _EXPANDED, 2.5)


def _predicted(stage: Stage) -> Array:
    return predicted_tiles(stage.world)


def predicted(canvas: Canvas, stage: Stage) -> None:
    canvas.squares(
        shown(on_screen(stage, stage.memo(_predicted))), 0.8 * stage.camera.zoom, theme.faded(_PREDICTED, 0.4)
    )


def _lanes(stage: Stage) -> Array:
    """The open tiles round the walkers that keep to lanes."""
    world, tilemap = stage.world, stage.world.resource(TileMap)
    rows, route_rows = world.rows(Position, Route)
    routes = world.table(Route)
    tiles = world.table(Position)["tile"][rows[(routes["in_lanes"] & routes["walking"])[route_rows]]]
    tiles = np.unique(np.add.outer(tiles, np.add.outer(np.arange(-1, 2) * tilemap.stride, np.arange(-1, 2))))
    return tiles[tilemap.tiles["terrain"][tiles] != Terrain.WALL][:_MOST_EDGES]  # type: ignore[no-any-return]


def lanes(canvas: Canvas, stage: Stage) -> None:
    tiles, size = stage.memo(_lanes), 0.5 * stage.camera.zoom
    against, middles = against_lanes(tiles, stage.world.resource(TileMap).stride), on_screen(stage, tiles)
    for backwards, forwards, colour in ((EAST, (1, 0), _GRAPH), (SOUTH, (0, 1), _EXPANDED)):
        along = np.where(against & backwards, -size, size)[:, None] * forwards
        for side in (1, -1):  # a chevron on the edge by which the lane leaves the tile
            draw_links(canvas, middles + along, middles + 0.65 * along + 0.35 * side * along[:, ::-1], 1.5, colour)


def _pursuits(stage: Stage) -> list[tuple[Entity, int, str]]:
    found = [(entity, each.aim, each.rule) for entity, each in stage.world.query(Pursuit) if each.aim and each.catches]
    return sorted(found, key=lambda each: each[0] != stage.entity)[:MOST_ROUTES]


def aims(canvas: Canvas, stage: Stage) -> None:
    radius = max(0.36 * stage.camera.zoom, 5)
    for entity, tile, rule in stage.memo(_pursuits):
        for point in shown(on_screen(stage, [tile])):
            draw_links(canvas, stage.camera.to_screen([stage.point_of(entity)]), point[None], 1, theme.faded(_AIM, 0.6))
            arms = radius * np.array([(1, 0), (0, 1), (-1, 0), (0, -1)])
            canvas.discs(point, radius, _AIM, 2)
            canvas.lines(point + 0.5 * arms, point + 1.4 * arms, 2, _AIM)
            canvas.tag(
                point[0], point[1] + 1.4 * radius + 9, rule.replace("_", " "), theme.mixed(_AIM, theme.WHITE, 0.6), 10
            )


def _heat(stage: Stage) -> Array:
    delays = stage.journal.delays
    hot, colours = np.flatnonzero(delays), np.zeros((len(delays), 4), np.float32)
    share = np.sqrt(delays[hot] / max(delays.max(), 10))
    colours[hot, :3] = np.column_stack([np.interp(share, (0, 0.5, 1), channel) for channel in _HEAT.T / 255])
    colours[hot, 3] = 0.3 + 0.6 * share
    return colours


def heat(canvas: Canvas, stage: Stage) -> None:
    draw_wash(canvas, stage, _heat)


def _fog(stage: Stage) -> Array | None:
    world, entity, tilemap = stage.world, stage.entity, stage.world.resource(TileMap)
    if not (entity and world.has(entity, Position) and (memory := world.try_get(entity, Memory))):
        return None
    colours = np.tile(np.array(theme.faded(theme.BACKDROP, 0.32), np.float32), (len(tilemap.tiles), 1))
    colours[np.isin(tilemap.room, list(memory.unknown_rooms)), 3] = 0.8
    colours[tiles_in_view(world, entity), 3] = 0
    return colours


def beliefs(canvas: Canvas, stage: Stage) -> None:
    """What the selected ent cannot see is dimmed, and what it remembers wrongly is ringed."""
    draw_wash(canvas, stage, _fog)
    zoom = stage.camera.zoom
    for tile, seen in mistaken_tiles(stage.world, stage.entity or 0).items():
        point = shown(on_screen(stage, [tile]))
        for thing in seen.things[:1]:
            shape = shape_of(thing.identity.lineage) or "diamond"
            colour = art.own_colour(shape) or theme.ENT_CODES[0]
            canvas.icon(point, zoom, art.paint_figure, shape, colour, tint=theme.faded(theme.WHITE, 0.55))
        canvas.discs(point, max(0.6 * zoom, 3), theme.LINK, 1.5)


def _sides_in_question(stage: Stage) -> list[int]:
    """That of what is selected, or both."""
    world, entity = stage.world, stage.entity or 0
    own = world.try_get(entity, Squad) or world.try_get(entity, Fighter)
    if stage.selected and stage.selected.kind == "side":
        return [stage.selected.number]
    return [own.side] if own else [0, 1]


def _weight_of_fire(stage: Stage) -> Array:
    """`[side, zone]`: what the side would face there, from 0 to 1."""
    assert stage.match is not None
    weights = np.zeros_like(stage.match.threat)
    sides = _sides_in_question(stage)
    weights[sides] = np.tanh(stage.match.threat[sides] / (2 * stage.world.resource(Battle).rules.heavy_fire))
    return weights


def _threat_on_tiles(stage: Stage) -> Array:
    to_blue, to_red = np.pad(_weight_of_fire(stage), ((0, 0), (0, 1)))[..., None]
    colours = (to_red * theme.SIDE_COLOURS[0] + to_blue * theme.SIDE_COLOURS[1]) / np.maximum(to_blue + to_red, 1e-6)
    colours[:, 3:] *= 0.2 + 0.45 * np.maximum(to_blue, to_red)
    return colours[stage.world.cache(siege.zones_of_tiles)]  # type: ignore[no-any-return]


def threat(canvas: Canvas, stage: Stage) -> None:
    """A glow in the colour of the side that could fire into a zone, stronger for heavier fire."""
    field, weights = stage.field(), _weight_of_fire(stage)
    if field is None:
        draw_wash(canvas, stage, _threat_on_tiles)
        return
    for side, zone in np.argwhere(weights).tolist():
        weight = float(weights[side, zone])
        colour = theme.faded(theme.SIDE_COLOURS[1 - side], 0.16 + 0.24 * weight)
        canvas.discs(field.points[zone], 2 * round(field.radii[zone] * (1.15 + 0.75 * weight) / 2), colour)


class BuiltIn(NamedTuple):
    needs: type
    draw: Callable[[Canvas, Stage], None] | None
    on_top: bool = False
    """Over the ents, and not under them."""
    fewest: int = 0
    """It is only offered if so many entities have what it needs."""

    def suits(self, world: World) -> bool:
        return self.needs is object or (world.has_any(self.needs) and world.count(self.needs) >= self.fewest)


OVERLAYS = {
    "names": BuiltIn(object, None),
    "routes": BuiltIn(TileMap, routes),
    "doors": BuiltIn(TileMap, doors),
    "expanded": BuiltIn(TileMap, expanded, on_top=True),
    "predicted": BuiltIn(TileMap, predicted),
    "aims": BuiltIn(TileMap, aims, on_top=True),
    "heat": BuiltIn(TileMap, heat),
    "beliefs": BuiltIn(TileMap, beliefs, on_top=True),
    "cones": BuiltIn(Facing, senses.cones),
    "sounds": BuiltIn(Hearing, senses.sounds),
    "threat": BuiltIn(Battle, threat),
    "roads": BuiltIn(Battleground, siege.roads),
    "lanes": BuiltIn(Route, lanes, on_top=True, fewest=FEWEST),
    "charts": BuiltIn(Dashboard, None),
}
