"""Draws what does not move: the floors and walls as one texture, the doors and stairs, and the names of rooms."""

import math
import re
from functools import lru_cache

import numpy as np
from PIL import Image

from ...components.battle.siege import Battleground
from ...components.tilemap import NO_ROOM, NOWHERE, Terrain, TileMap, names_of
from ...content.maps.artwork import Artwork
from ...ecs import World
from ...ecs.fields import Array
from ...systems.terrain.litter import Litter
from . import theme
from .camera import DETAILED, Camera
from .canvas import Box, Canvas
from .fittings import LINK, paint_door, paint_link_end, paint_stairs
from .plan import FloorPlan
from .scene import Texture

_ROOMS = ("#efe5d1", "#e6d8c3", "#e9e4da", "#ecdcd2", "#e0e0d0", "#e3dde2", "#f0e3c4")
_BY_NAME = {"#bfdca4": "garden|yard|lawn|park|orchard|meadow|grass", "#d3e6ec": "bath|toilet|laundry|pool|wash"}
_GROUNDS = {
    "#8fbfe8": "water|river|lake|sea|pond|stream",
    "#a9d18c": "grass|meadow|lawn|field",
    "#7fae74": "forest|wood|bush|hedge",
    "#b79a78": "mud|swamp|marsh|bog|dirt",
    "#ecd99c": "sand|beach|desert",
    "#f09a6a": "lava|fire",
    "#e2f3f7": "ice|snow",
    "#c2c2c6": "road|path|street|stone|rock",
}
_OTHER_GROUNDS = ("#c9b3dd", "#a6d3c8", "#e5b3b8", "#d6cf8e")
_WALL, _DOOR, _LOCKED, _STAIRS, _PASSAGE = "#4c5872", "#c08a52", "#d2483c", "#f7c531", "#ddd2bd"
_FAR_WALL = "#9a9fa8"
"""Paler, so that ents stand out where they are only specks."""
_STONE = "#ebe8e2"
_COLOURS = (_WALL, _FAR_WALL, _STONE, _DOOR, _LOCKED, _STAIRS, _PASSAGE, *_ROOMS, *_BY_NAME, *_GROUNDS, *_OTHER_GROUNDS)
# A square's code is the place of its colour, times `_MARKS`, plus these bits:
_ODD, _BELOW_WALL, _BESIDE_WALL, _ROUGH, _FACE, _EMPTY, _MARKS = 1, 2, 4, 8, 16, 32, 64
_LABEL = theme.colour("#766e5e")


@lru_cache(maxsize=512)
def _stamp(code: int, pixels: int) -> Array:
    """The picture of one square."""
    light, thin = np.ones((pixels, pixels, 1)), max(pixels // 7, 1)
    if code & _ROUGH:
        y, x = np.ogrid[:pixels, :pixels]
        light[(x + y) * 3 // pixels % 2 == 0] = 0.9
        light *= 0.86
    if pixels > 1:
        light *= 0.972 if code & _ODD else 1.0
        light[: thin if code & _BELOW_WALL else 0] *= 0.86
        light[:, : (thin + 1) // 2 if code & _BESIDE_WALL else 0] *= 0.9
        light[pixels - 2 * thin if code & _FACE else pixels :] *= 0.68
    stamp = np.full((pixels, pixels, 4), 255, np.uint8)
    stamp[..., :3] = (255 * light * theme.colour(_COLOURS[code // _MARKS])[:3]).round()
    if code & _EMPTY:
        stamp[:] = 0
    return stamp


def _paint_square(pixels: int, code: int) -> Image.Image:
    return Image.fromarray(_stamp(code, pixels))


def _changed_tiles(world: World) -> Array:
    """Those that are no longer as the map's art shows them."""
    tiles, artwork = world.resource(TileMap).tiles, world.try_resource(Artwork)
    changes = [artwork.tiles[name] != tiles[name] for name in ("terrain", "cost", "ground")] if artwork else []
    return np.flatnonzero(np.any(changes, axis=0))


def _room_colours(world: World) -> Array:
    """For each room the place of its colour, and last that for tiles of no room."""
    rooms, names = np.arange(len(world.resource(TileMap).room_sizes) + 1), names_of(world)
    if world.has_any(Battleground):  # there, colour tells who holds a room
        return np.full_like(rooms, _COLOURS.index(_STONE))
    places = _COLOURS.index(_ROOMS[0]) + rooms % len(_ROOMS)
    for code, words in _BY_NAME.items():
        places[
            [room for name, room in names.rooms.items() if re.search(rf"\b({words})(room)?s?\b", _spoken(name).lower())]
        ] = _COLOURS.index(code)
    places[NO_ROOM] = _COLOURS.index(_PASSAGE)
    return places


def _ground_colours(tilemap: TileMap) -> Array:
    def colour(number: int, name: str) -> str:
        fitting = (code for code, words in _GROUNDS.items() if re.search(words, name.lower()))
        return next(fitting, _OTHER_GROUNDS[number % len(_OTHER_GROUNDS)])

    return np.array([_COLOURS.index(colour(*each)) for each in enumerate(tilemap.grounds)])


def _codes(world: World, plan: FloorPlan, detailed: bool) -> Array:
    tilemap = world.resource(TileMap)
    tiles = tilemap.tiles[plan.tiles]
    wall = tiles["terrain"] == Terrain.WALL
    walls, (height, width) = np.pad(wall, 1, constant_values=True), wall.shape
    buried = np.all([walls[y : y + height, x : x + width] for y in range(3) for x in range(3)], axis=0)
    colours = _room_colours(world)[tilemap.room[plan.tiles]]
    colours = np.where(tiles["ground"] > 0, _ground_colours(tilemap)[tiles["ground"]], colours)
    if not detailed:
        colours[tiles["terrain"] == Terrain.DOOR] = _COLOURS.index(_DOOR)
        colours[tiles["terrain"] > Terrain.DOOR] = _COLOURS.index(_STAIRS)
        colours[tiles["locked"]] = _COLOURS.index(_LOCKED)
    floors = colours * _MARKS + np.indices(wall.shape).sum(axis=0) % 2 * _ODD + (tiles["cost"] > 1) * _ROUGH
    floors += walls[:-2, 1:-1] * _BELOW_WALL + walls[1:-1, :-2] * _BESIDE_WALL
    empty = buried | (plan.tiles == NOWHERE)
    faces = ~walls[2:, 1:-1] | np.pad(empty[1:], ((0, 1), (0, 0)), constant_values=True)
    return np.where(
        empty, _EMPTY, np.where(wall, _COLOURS.index(_WALL if detailed else _FAR_WALL) * _MARKS + faces * _FACE, floors)
    )


def _baked(codes: Array, pixels: int) -> Texture:
    present = np.flatnonzero(np.bincount(codes.ravel()))
    stamps = np.array([_stamp(code, pixels) for code in present.tolist()]).view(np.uint32)[..., 0]
    picture = np.ascontiguousarray(stamps[np.searchsorted(present, codes)].transpose(0, 2, 1, 3))
    return Texture(picture.view(np.uint8).reshape(len(codes) * pixels, -1, 4))


class Ground:
    """It keeps what it has worked out for one floor plan, until the map changes."""

    def __init__(self, plan: FloorPlan) -> None:
        self._plan = plan
        self._revision: object = None
        self._built = np.zeros(0)
        self._codes: dict[bool, Array] = {}
        self._texture: tuple[object, Texture] | None = None

    def _refresh(self, world: World, tilemap: TileMap) -> None:
        if self._revision is tilemap.revision:
            return
        self._revision, tiles = tilemap.revision, tilemap.tiles
        built = np.stack([tiles["terrain"], tiles["cost"], tiles["locked"], tiles["ground"], tilemap.room])
        if not np.array_equal(built, self._built):
            self._built, self._codes, self._texture = built, {}, None
            self._fittings = np.flatnonzero(tiles["terrain"] >= Terrain.DOOR)
            self._changed = _changed_tiles(world)
            self._labels = _label_places(world, tilemap, self._plan)

    def _codes_for(self, world: World, detailed: bool) -> Array:
        if detailed not in self._codes:
            self._codes[detailed] = _codes(world, self._plan, detailed)
        return self._codes[detailed]

    def draw(self, canvas: Canvas, camera: Camera, world: World) -> None:
        self._refresh(world, world.resource(TileMap))
        detailed = camera.zoom >= DETAILED
        part = self._part_in_view(camera) if detailed else self._plan.bounds
        if part.width > 0 and part.height > 0:
            pixels = round(camera.zoom * canvas.ratio) if detailed else 1
            if self._texture is None or self._texture[0] != (part, pixels):
                codes = self._codes_for(world, detailed)[int(part.y) : int(part.bottom), int(part.x) : int(part.right)]
                self._texture = (part, pixels), _baked(codes, pixels)
            self._texture[1].smooth = camera.zoom * canvas.ratio < 1
            canvas.image(self._texture[1], camera.box_on_screen(part))

    def draw_changes(self, canvas: Canvas, camera: Camera, world: World) -> None:
        """Only the tiles that have been rebuilt, for which a map's own art is out of date."""
        self._refresh(world, world.resource(TileMap))
        centres = self._plan.centres[self._changed]
        centres = centres[camera.sees(camera.to_screen(centres), camera.zoom)]
        if len(centres):
            codes = self._codes_for(world, True)[tuple(centres[:, ::-1].astype(int).T)]
            codes[codes == _EMPTY] = _COLOURS.index(_WALL) * _MARKS
            for code in np.unique(codes).tolist():
                canvas.icon(camera.to_screen(centres[codes == code]), camera.zoom, _paint_square, code)

    def draw_fittings(self, canvas: Canvas, camera: Camera, world: World, *, only_news: bool) -> None:
        """Doors, stairs, links and titles. `only_news` leaves out the open doors and stairs that were always there."""
        tilemap = world.resource(TileMap)
        if camera.zoom >= DETAILED:
            tiles = self._fittings
            if only_news:
                tiles = tiles[tilemap.tiles["locked"][tiles] | tilemap.closed[tiles] | np.isin(tiles, self._changed)]
            self._draw_doors_and_stairs(canvas, camera, tilemap, tiles)
            self._draw_links(canvas, camera, tilemap)
        for floor, box in self._plan.placed.items() if len(tilemap.floors) > 1 else ():
            x, y, width, _ = camera.box_on_screen(box)
            canvas.text(x, y - 11, _spoken(tilemap.floors[floor]).upper(), theme.MUTED, 11, bold=True, most=width)

    def _part_in_view(self, camera: Camera) -> Box:
        """In steps of some tiles, so that a small move of the camera needs no new texture."""
        view, bounds, step = camera.viewport, self._plan.bounds, math.ceil(160 / camera.zoom)
        left, top = (max(math.floor(each / step) * step, 0) for each in camera.to_plane(view.x, view.y))
        right, bottom = (math.ceil(each / step) * step for each in camera.to_plane(view.right, view.bottom))
        return Box(left, top, min(right, bounds.width) - left, min(bottom, bounds.height) - top)

    def _draw_doors_and_stairs(self, canvas: Canvas, camera: Camera, tilemap: TileMap, tiles: Array) -> None:
        points = camera.to_screen(self._plan.centres[tiles])
        seen, terrain = camera.sees(points, camera.zoom), tilemap.tiles["terrain"]
        tiles, points = tiles[seen], points[seen]
        wall = [terrain[tiles + step] == Terrain.WALL for step in (1, -1, tilemap.stride, -tilemap.stride)]
        door = [terrain[tiles + step] == Terrain.DOOR for step in (1, -1, tilemap.stride, -tilemap.stride)]
        solid = np.array(wall, int) + door
        upright = solid[2] + solid[3] > solid[0] + solid[1]
        locked = tilemap.tiles["locked"][tiles]
        ajar = ~(locked | tilemap.closed[tiles]) | (tilemap.occupant[tiles] > 0)
        kinds = np.column_stack([terrain[tiles], upright, locked, ajar])
        for kind in sorted(set(map(tuple, kinds.tolist()))):
            at = points[(kinds == kind).all(axis=1)]
            if kind[0] == Terrain.DOOR:
                canvas.icon(at, camera.zoom, paint_door, *kind[1:])
            else:
                canvas.icon(at, camera.zoom, paint_stairs, kind[0] != Terrain.STAIRS_DOWN, kind[0] != Terrain.STAIRS_UP)

    def _draw_links(self, canvas: Canvas, camera: Camera, tilemap: TileMap) -> None:
        if not tilemap.spans.any():
            return
        tiles = np.flatnonzero(tilemap.stair)
        rows, slots = np.nonzero(tilemap.spans[tilemap.stair[tiles]] > 0)
        starts, ends = tiles[rows], tilemap.links[tilemap.stair[tiles[rows]], slots]
        froms, tos = (camera.to_screen(self._plan.centres[each]) for each in (starts, ends))
        level = (starts // tilemap.floor_size == ends // tilemap.floor_size) & np.isfinite(froms + tos).all(axis=1)
        canvas.lines(froms[level], tos[level], max(camera.zoom / 12, 1.5), theme.colour(LINK))
        for points, leads_away in ((tos, False), (froms, True)):
            canvas.icon(points[camera.sees(points, camera.zoom)], camera.zoom, paint_link_end, leads_away)

    def draw_names(self, canvas: Canvas, camera: Camera, *, on_art: bool) -> None:
        """Art can be of any colour, so there they get a backing."""
        size, colour = min(max(round(camera.zoom * 0.45), 11), 15), theme.TEXT if on_art else _LABEL
        for name, place, row in self._labels:
            box = camera.box_on_screen(place)
            if box.overlaps(camera.viewport):
                canvas.label(box.grown(-1.5), box.y + (row - place.y) * camera.zoom, name, colour, size, backed=on_art)


def _spoken(name: str) -> str:
    return " ".join(name.replace("_", " ").split())


def _label_places(world: World, tilemap: TileMap, plan: FloorPlan) -> list[tuple[str, Box, float]]:
    """For each named room: its name, a box of floor, and the y in that of a wide bare run near the room's middle."""
    bare = tilemap.tiles["terrain"] == Terrain.FLOOR
    bare[list(world.cache(Litter).on_tile)] = False
    rooms = np.pad(np.where(bare, tilemap.room, NO_ROOM)[plan.tiles], ((0, 0), (0, 1)), constant_values=NO_ROOM)
    starts = np.flatnonzero(np.diff(rooms.ravel(), prepend=NO_ROOM - 1))
    lengths, owners = np.diff(starts, append=rooms.size), rooms.ravel()[starts]
    y, x = np.divmod(starts, rooms.shape[1])
    places = []
    for room, name in names_of(world).of_room.items():
        if len(runs := np.flatnonzero(owners == room)):
            off_centre = abs(y[runs] - np.average(y[runs], weights=lengths[runs]))
            best = runs[np.argmax(np.minimum(lengths[runs], 2 + len(name) / 2) - 0.3 * off_centre)]
            left, row, width = int(x[best]), int(y[best]), int(lengths[best])
            top, bottom = _reach_of(tilemap.room[plan.tiles[:, left + width // 2]] == room, row)
            places.append((_spoken(name), Box(left, top, width, bottom - top), row + 0.5))
    return places


def _reach_of(inside: Array, row: int) -> tuple[int, int]:
    """The start and end of the run of true values that has this row."""
    outside = np.flatnonzero(~np.pad(inside, 1)) - 1
    return int(outside[outside < row][-1]) + 1, int(outside[outside > row][0])
