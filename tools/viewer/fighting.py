"""Draws health bars, and the blows and shots of the last tick."""

import numpy as np

from ...components.battle.siege import Fighter
from ...components.fighting import Arms, Health
from ...components.motion import Position
from ...components.tilemap import TileMap
from ...ecs.fields import Array
from . import theme
from .camera import DETAILED
from .canvas import Canvas
from .field import draw_shots
from .figures import glided, look_of
from .stage import Stage
from .strokes import draw_links, on_screen

_SPARKS = np.array([(1, 1), (1, -1), (-1, 1), (-1, -1)])
_HAND_TO_HAND = 1.5


def draw_health(canvas: Canvas, stage: Stage) -> None:
    """A bar under each ent that is wounded, since its name is above it."""
    assert stage.plan is not None
    world, zoom = stage.world, stage.camera.zoom
    if zoom < DETAILED:
        return
    placed, own = world.rows(Position, Health)
    healths = world.table(Health)[own]
    shares = np.maximum(healths["points"], 0) / np.maximum(healths["full"], 1e-9)
    positions, shares = world.table(Position)[placed[shares < 1]], shares[shares < 1]
    points = glided(stage.plan, world.resource(TileMap).stride, positions["tile"], positions["previous"], stage.phase)
    left, across = (stage.camera.to_screen(points) + np.array((-0.45, 0.52)) * zoom).round(), np.array((0.9 * zoom, 0))
    draw_links(canvas, left - (1, 0), left + across + (1, 0), 4, theme.INK)
    draw_links(canvas, left, left + across * shares[:, None], 2, theme.GOOD)


def _blows(stage: Stage) -> dict[str, Array]:
    """By the striker's colour, rows of the two tiles."""
    world, arms, found = stage.world, stage.world.table(Arms), dict[str, list[tuple[int, int]]]()
    for entity, start, end in arms[["entity", "struck_from", "target_tile"]][arms["struck_at"] == world.tick].tolist():
        fighter = world.try_get(entity, Fighter)
        found.setdefault(theme.SIDE_CODES[fighter.side] if fighter else look_of(world, entity)[1], []).append(
            (start, end)
        )
    return {code: np.array(tiles) for code, tiles in found.items()}


def draw_blows(canvas: Canvas, stage: Stage) -> None:
    """A tracer for a shot, and sparks between two who are hand to hand."""
    zoom = stage.camera.zoom
    for code, tiles in stage.memo(_blows).items():
        starts, ends = on_screen(stage, tiles[:, 0]), on_screen(stage, tiles[:, 1])
        lengths = np.hypot(*(ends - starts).T)
        far, close = lengths > _HAND_TO_HAND * zoom, lengths <= _HAND_TO_HAND * zoom  # neither, on a hidden floor
        draw_shots(canvas, starts[far], ends[far], theme.colour(code), stage.phase)
        points = (0.35 * starts[close] + 0.65 * ends[close])[:, None]
        tips = (points + _SPARKS * max(zoom * (0.12 + 0.14 * stage.phase), 2)).reshape(-1, 2)
        for width, colour in ((4, theme.WHITE), (2, theme.BAD)):
            canvas.lines(points.repeat(len(_SPARKS), axis=1).reshape(-1, 2), tips, width, colour)
