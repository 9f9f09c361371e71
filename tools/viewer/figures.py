"""Draws ents and things. All of them are handled as arrays, and Python only meets each once, to learn its look."""

import math
from functools import lru_cache

import numpy as np
from PIL import ImageColor

from ...components.battle.siege import Battleground
from ...components.battle.state import Soldier, Squad
from ...components.look import Look
from ...components.motion import Mover, Position
from ...components.senses import Direction
from ...components.things import Inventory, Item
from ...components.tilemap import TileMap
from ...components.work import Blueprint
from ...ecs import Entity, Identity, World
from ...ecs.fields import Array
from ...ecs.registry import bare
from ...systems.reporting.ent_status import why_waiting
from ...systems.terrain.geometry import headings_of
from ..posing import ACTIVITIES, USE, stances
from . import art, theme
from .camera import DETAILED, Camera
from .canvas import LARGEST_SPRITE, Box, Canvas, Icon
from .plan import FloorPlan
from .sprites import Sheet, Still, paint_icon, paint_piece, sprite_of

MOST_NAMED = 24
"""With more ents than this in view, only the selected one gets its name and shows what it carries."""
_KINDS = {"food": "meal", "container": "chest", "obstacle": "crate", "flour": "sack"}
_CIVILIAN = "#c9a227"
_UNKNOWN = -1
_MOST_LOOKS = 4096
_FRAMES_A_TICK = 2
_REACH = 4
"""Tiles. From so far outside the view, a sprite may still reach into it."""
_Look = tuple[str, str, Sheet | Still | None]


@lru_cache(maxsize=1024)
def shape_of(lineage: tuple[str, ...], *, walks: bool = False) -> str | None:
    """The drawing of the nearest prototype that has one, by its name or the last word of that: `gold_key`."""
    names = [each for name in map(bare, lineage) for each in (name, name.rpartition("_")[2])]
    return next(filter(art.is_being if walks else art.is_shape, (_KINDS.get(name, name) for name in names)), None)


def look_of(world: World, entity: Entity) -> tuple[str, str]:
    """The shape and colour in which an entity is drawn."""
    look, identity, walks = world.try_get(entity, Look), world.try_get(entity, Identity), world.has(entity, Mover)
    own_shape, own_colour = (look.shape, look.colour) if look else ("", "")
    usual = "blueprint" if world.has(entity, Blueprint) else shape_of(identity.lineage if identity else (), walks=walks)
    shape = own_shape or usual
    if soldier := world.try_get(entity, Soldier):
        return shape or "soldier", own_colour or theme.SIDE_CODES[world.table(Squad)["side"][soldier.squad]]
    if walks and not own_colour and world.has_any(Battleground):  # so that nobody is taken for a soldier
        return shape or "person", _CIVILIAN
    if not shape:
        item = world.try_get(entity, Item)
        shape = "person" if walks else "square" if item and item.blocks else "diamond"
    return shape, own_colour or art.own_colour(shape) or theme.ENT_CODES[entity % len(theme.ENT_CODES)]


def icon_of(world: World, entity: Entity, *, plain: bool = False) -> Icon:
    """The arguments of `Canvas.icon` that show an entity."""
    sprite = None if plain else sprite_of(world, entity)
    if sprite is None:
        return art.paint_figure, *look_of(world, entity)
    still = sprite.still(Direction.SOUTH.value, sprite.frames_for()[0]) if isinstance(sprite, Sheet) else sprite
    return paint_icon, still.piece


class Wardrobe:
    """A cache of the world: each entity's place in a list of looks."""

    def __init__(self, _: World) -> None:
        self._start_over()

    def _start_over(self) -> None:
        self.looks: list[_Look] = []
        self.has_sprites = False
        self.colours = np.zeros((0, 4), np.uint8)
        self._places: dict[_Look, int] = {}
        self._worn = np.zeros(0, np.int32)
        self._changes = Look.changes

    def places(self, world: World, entities: Array) -> Array:
        if len(self.looks) > _MOST_LOOKS:
            self._start_over()
        if self._changes != Look.changes:
            self._worn[:], self._changes = _UNKNOWN, Look.changes
        if len(entities) and entities.max() >= len(self._worn):
            self._worn = np.pad(self._worn, (0, int(entities.max()) + 1), constant_values=_UNKNOWN)
        for entity in entities[self._worn[entities] == _UNKNOWN].tolist():
            look = *look_of(world, entity), sprite_of(world, entity)
            self._worn[entity] = self._places.setdefault(look, len(self._places))
        if len(self.looks) != len(self._places):
            self.looks = list(self._places)
            self.colours = np.array([ImageColor.getcolor(code, "RGBA") for _, code, _ in self.looks], np.uint8)
            self.has_sprites = any(sprite for *_, sprite in self.looks)
        return self._worn[entities]


def glided(plan: FloorPlan, stride: int, tiles: Array, previous: Array, phase: float) -> Array:
    """Where on the plane things are, when `phase` of their last step is done. Stairs are taken at once."""
    points = plan.centres.take(tiles, axis=0)
    if phase < 1:
        right, down = headings_of(stride, previous - tiles)
        points[:, 0] += right * (1 - phase)
        points[:, 1] += down * (1 - phase)
    return points


def draw_figures(
    canvas: Canvas, camera: Camera, world: World, plan: FloorPlan, phase: float, *, plain: bool
) -> list[tuple[Entity, float, float]]:
    """Returns the ents in view with their places on the screen, unless they are a crowd."""
    positions, stride = world.table(Position), world.resource(TileMap).stride
    is_ent = np.zeros(len(positions), bool)
    is_ent[world.rows(Position, Mover)[0]] = True
    points = camera.to_screen(glided(plan, stride, positions["tile"], positions["previous"], phase))
    wardrobe = world.cache(Wardrobe)
    seen = camera.sees(points, _REACH * camera.zoom)
    ents = np.flatnonzero(seen & is_ent)
    rows = np.concatenate([np.flatnonzero(seen & ~is_ent), ents])
    places = wardrobe.places(world, positions["entity"][rows])
    if camera.zoom < DETAILED:
        colours, things = wardrobe.colours.take(places, axis=0), len(rows) - len(ents)
        colours[:things, :3] = colours[:things, :3] // 2 + 105  # paler, so that ents stand out
        canvas.specks(points.take(rows, axis=0), max(round(camera.zoom - 0.75), 2), colours)
    elif len(rows):
        if wardrobe.has_sprites and not plain:  # one that is nearer the bottom stands in front
            order = np.lexsort((points[rows, 1], is_ent[rows]))
            rows, places = rows[order], places[order]
        quads = _quads(canvas, camera.zoom, world, rows, places, phase, plain)
        canvas.quads_at(points.take(rows, axis=0), quads)
    ents = ents[camera.sees(points[ents], camera.zoom)] if len(ents) <= _REACH * MOST_NAMED else ents
    return list(zip(positions["entity"][ents].tolist(), *points[ents].T.tolist())) if len(ents) <= MOST_NAMED else []


def _quads(canvas: Canvas, zoom: float, world: World, rows: Array, places: Array, phase: float, plain: bool) -> Array:
    """One for each of these rows of positions. Python meets each kind of picture once."""
    positions, wardrobe = world.table(Position), world.cache(Wardrobe)
    right, down = headings_of(world.resource(TileMap).stride, (positions["tile"] - positions["previous"])[rows])
    ways = np.select([right > 0, right < 0, down > 0, down < 0], [art.EAST, art.WEST, art.SOUTH, art.NORTH], art.STILL)
    frames = np.zeros(len(rows), np.int64)
    if wardrobe.has_sprites and not plain:
        has_sheet = np.array([isinstance(sprite, Sheet) for *_, sprite in wardrobe.looks])[places]
        ways[has_sheet], frames[has_sheet] = _animated(world, rows[has_sheet], places[has_sheet], phase)
    kinds, which = np.unique((frames * len(wardrobe.looks) + places) * len(Direction) + ways, return_inverse=True)
    table = []
    for kind in kinds.tolist():
        (frame, place), way = divmod(kind // len(Direction), len(wardrobe.looks)), kind % len(Direction)
        shape, colour, sprite = wardrobe.looks[place]
        if sprite is None or plain:
            texels = canvas.atlas.sprite(art.paint_figure, canvas.sprite_pixels(zoom), shape, colour, way)
            table.append((*canvas.square(zoom), *texels, *theme.WHITE))
        else:
            table.append(_quad_of(canvas, zoom, sprite.still(way, frame) if isinstance(sprite, Sheet) else sprite))
    return np.array(table, np.float32).take(which, axis=0)


def _animated(world: World, rows: Array, places: Array, phase: float) -> tuple[Array, Array]:
    """The facing and frame of each. A use is spread over its ticks and a blow over one, and the others loop."""
    found, looks = stances(world, rows), world.cache(Wardrobe).looks
    beat = math.floor((world.tick - 1 + phase) * _FRAMES_A_TICK)
    kinds, which = np.unique(places * len(ACTIVITIES) + found.activity, return_inverse=True)
    loops = [_sheet(looks[kind // len(ACTIVITIES)]).frames_for(ACTIVITIES[kind % len(ACTIVITIES)]) for kind in kinds]
    frames = np.array([loop[beat % len(loop)] for loop in loops], np.int64)[which]
    for index, verb in found.verbs.items():
        spread = _sheet(looks[places[index]]).frames_for(verb, ACTIVITIES[USE])
        progress = found.progress[index] if found.activity[index] == USE else phase
        frames[index] = spread[max(math.ceil(progress * len(spread)) - 1, 0)]
    return found.facing, frames


def _sheet(look: _Look) -> Sheet:
    assert isinstance(look[2], Sheet)
    return look[2]


def _quad_of(canvas: Canvas, zoom: float, still: Still) -> tuple[float, ...]:
    scale, (x, y, *edges) = zoom * canvas.ratio, still.stamp[:-4]
    edges = [round(each * scale) for each in edges]
    size = (min(max(round(math.hypot(*edge)), 1), 2 * LARGEST_SPRITE) for edge in (edges[:2], edges[2:]))
    texels = canvas.atlas.sprite(paint_piece, still.piece, *size)
    return (x - 0.5) * scale, (y - 0.5) * scale, *edges, *texels, *still.stamp[-4:]


def _height_of(world: World, entity: Entity, *, plain: bool) -> float:
    """Tiles from the middle of its tile to the top of its picture."""
    if plain or (sprite := sprite_of(world, entity)) is None:
        return 0.5
    _, top, _, across_y, _, down_y = (sprite.still(0, 0) if isinstance(sprite, Sheet) else sprite).stamp[:6]
    return 0.5 - min(top + min(across_y, 0) + min(down_y, 0), 0)


def draw_speech(
    canvas: Canvas,
    zoom: float,
    world: World,
    ents: list[tuple[Entity, float, float]],
    said: dict[Entity, str],
    *,
    plain: bool,
) -> None:
    for entity, x, y in ents:
        if entity in said:
            text = canvas.fitted(said[entity], 200, 12, True)
            box = canvas.tag_box(x, y - zoom * _height_of(world, entity, plain=plain) - 27, text, 12)
            canvas.box(box.grown(2), theme.INK, 9)
            canvas.box(box.grown(1), theme.WHITE, 8)
            canvas.text(*box.middle, text, theme.INK, 12, bold=True, align=0.5)


def draw_details(
    canvas: Canvas, zoom: float, world: World, ents: list[tuple[Entity, float, float]], names: bool, *, plain: bool
) -> None:
    """What each carries, a sign over those that cannot go on, and the names that fit. The first is always named."""
    taken: list[Box] = []
    for entity, x, y in ents if zoom >= DETAILED else ():
        if (inventory := world.try_get(entity, Inventory)) and inventory.items:
            icon = icon_of(world, inventory.items[-1], plain=plain)
            canvas.icon((x + 0.3 * zoom, y + 0.22 * zoom), 0.62 * zoom, *icon)
        if world.has(entity, Mover) and why_waiting(world, entity):
            canvas.discs((x - 0.38 * zoom, y - 0.25 * zoom), 6, theme.BAD)
            canvas.text(x - 0.38 * zoom, y - 0.25 * zoom, "!", theme.WHITE, 10, bold=True, align=0.5)
    for entity, x, y in ents if names else ():
        name = canvas.fitted(world.name_of(entity), 120, 11, True)
        box = canvas.tag_box(x, y - zoom * _height_of(world, entity, plain=plain) - 8, name)
        if not any(map(box.overlaps, taken)):
            taken.append(box)
            canvas.tag(*box.middle, name, theme.mixed(theme.colour(look_of(world, entity)[1]), theme.WHITE, 0.6))
