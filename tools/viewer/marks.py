"""Draws the marks that users' systems have put on their overlays."""

from numbers import Integral, Real

import numpy as np

from ...components.battle.plan import Battle
from ...components.places import Tile, read_position
from ...components.tilemap import Names, TileMap
from ...ecs.fields import Array
from ...ecs.schema.nodes import error_at
from ...systems.overlay import Mark, Where
from . import theme
from .canvas import Canvas
from .stage import Stage
from .strokes import draw_links, shown


def _point(stage: Stage, where: Where, overlay: str) -> Array:
    """On the plane. What has left the world or is on a floor that is not shown is at NaN."""
    world = stage.world
    if isinstance(where, Tile) and stage.plan:
        where = world.resource(TileMap).position_of(read_position(world, where, f"overlay {overlay}"))
    if isinstance(where, Integral):
        return stage.point_of(int(where))
    if isinstance(where, str):
        names, battle = world.try_resource(Names) or Names(), world.try_resource(Battle)
        if stage.plan and not world.try_named(where) and (tile := names.places.get(where) or names.doors.get(where)):
            return stage.plan.centres[tile]  # type: ignore[no-any-return]
        if battle and where in battle.graph.names:
            return stage.zone_centres()[battle.graph.names.index(where)]  # type: ignore[no-any-return]
        return stage.point_of(world.try_named(where) or 0)
    floors = world.resource(TileMap).floors if stage.plan else [""]
    parts: list[object] = [*where, 0][:3] if isinstance(where, tuple) and len(where) in (2, 3) else [None] * 3
    floor = floors.index(parts[2]) if parts[2] in floors else parts[2]
    if not (isinstance(parts[0], Real) and isinstance(parts[1], Real) and floor in range(len(floors))):
        raise error_at(f"overlay {overlay}", f"expected an entity, a name, (x, y) or (x, y, floor), found {where!r}")
    position = np.array([*parts[:2], floor], float)
    return stage.plan.points(position)[0] if stage.plan else position[:2]


def draw_marks(canvas: Canvas, stage: Stage, overlay: str, marks: list[Mark]) -> None:
    zoom = stage.camera.zoom
    for mark in marks:
        points = stage.camera.to_screen(np.reshape([_point(stage, each, overlay) for each in mark.points], (-1, 2)))
        colour = theme.colour(mark.colour)
        if mark.kind == "line":
            draw_links(canvas, points[:-1], points[1:], mark.size, colour)
        elif mark.kind == "circle":
            canvas.discs(shown(points), max(mark.size * zoom, 2), colour, 2)
        elif mark.kind == "tiles":
            canvas.squares(shown(points), zoom, theme.faded(colour, 0.45))
        else:
            for x, y in shown(points).tolist():
                canvas.tag(x, y + zoom / 2 + 7, mark.text, colour)
