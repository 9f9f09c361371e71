"""The overlays of cones of sight and of sounds."""

import numpy as np

from ...components.motion import Position
from ...components.senses import ALL_ROUND, Sight
from ...components.sounds import STEPS, Sounds
from ...components.tilemap import Terrain, TileMap
from ...ecs.fields import Array
from ...systems.perception.earshot import earshot
from ...systems.perception.hearing import sounds_due
from ...systems.perception.queries import tiles_in_view
from . import theme
from .camera import DETAILED
from .canvas import Canvas
from .describing import spoken
from .figures import look_of
from .stage import Stage
from .strokes import draw_wash, on_screen, shown

MOST_SHOWN = 60
_SOUND = theme.colour("#f0a012")


def _cones(stage: Stage) -> Array | None:
    world, tilemap = stage.world, stage.world.resource(TileMap)
    sights = world.table(Sight)[world.rows(Position, Sight)[1]]
    ents = sorted(sights["entity"][sights["cone"] < ALL_ROUND].tolist(), key=lambda each: each != stage.entity)
    if not ents:
        return None
    colours, layers = np.zeros((len(tilemap.tiles), 4), np.float32), np.zeros(len(tilemap.tiles), np.float32)
    for entity in ents[:MOST_SHOWN]:
        tiles = tiles_in_view(world, entity)
        tiles, weight = tiles[tilemap.tiles["terrain"][tiles] != Terrain.WALL], 1.6 if entity == stage.entity else 1.0
        colours[tiles] += weight * np.array(theme.colour(look_of(world, entity)[1]))
        layers[tiles] += weight
    colours /= np.maximum(layers, 1)[:, None]
    colours[:, 3] = 1 - 0.8**layers
    return colours


def cones(canvas: Canvas, stage: Stage) -> None:
    """What each ent with a cone sees, in its own colour."""
    draw_wash(canvas, stage, _cones)


def _sounds(stage: Stage) -> Array:
    """Those that were heard in the last tick or made in it, the loudest first."""
    sounds = sounds_due(stage.world, stage.world.tick, stage.world.tick + 1)
    loudest: Array = sounds[np.argsort(-sounds["range"], kind="stable")[:MOST_SHOWN]]
    return loudest


def _loudness(stage: Stage) -> Array | None:
    if not len(sounds := stage.memo(_sounds)):
        return None
    colours = np.tile(np.array(theme.faded(_SOUND, 0), np.float32), (len(stage.world.resource(TileMap).tiles), 1))
    for source, reach in sounds[["tile", "range"]].tolist():
        tiles, ways = earshot(stage.world, source, reach)
        colours[tiles, 3] = np.maximum(colours[tiles, 3], 0.12 + 0.3 * (1 - ways / reach))
    return colours


def sounds(canvas: Canvas, stage: Stage) -> None:
    """How far each sound carries, and rings where it was made."""
    draw_wash(canvas, stage, _loudness)
    zoom, kinds, made = stage.camera.zoom, stage.world.resource(Sounds).kinds, stage.memo(_sounds)
    for kind, tile in dict.fromkeys(made[made["kind"] != kinds.index(STEPS)][["kind", "tile"]].tolist()):
        for point in shown(on_screen(stage, [tile])):
            for size in (0.8, 1.15):
                canvas.discs(point, max(size * zoom, 5 * size), theme.mixed(_SOUND, theme.BAD, 0.3), 1.5)
            if zoom >= DETAILED:
                canvas.tag(point[0], point[1] + 1.15 * zoom + 9, spoken(kinds[kind]), _SOUND, 10)
