"""Entities that are drawn from users' images: by their `Look`, or as their map's editor showed them."""

from typing import NamedTuple

from PIL import Image

from ...components.look import Look
from ...components.senses import DIRECTION_NAMES
from ...content.io.images import ImageFile
from ...content.maps.artwork import PIECE, UNTINTED, Artwork, Piece, X
from ...content.sections.looks import image_called
from ...ecs import Entity, World

_MIRRORED = {"east": "west", "west": "east"}


class Sheet(NamedTuple):
    image: ImageFile
    frame: tuple[int, int]
    facings: tuple[str, ...]
    frames: tuple[tuple[str, tuple[int, ...]], ...]
    size: float

    def frames_for(self, *activities: str) -> tuple[int, ...]:
        """Those of the first that it has."""
        known = dict(self.frames)
        return next((known[each] for each in (*activities, "idle") if known.get(each)), (0,))

    def still(self, way: int, frame: int) -> "Still":
        """A diagonal takes the row of its side, and a side that has none the other side's, mirrored."""
        facing, (width, height) = DIRECTION_NAMES[way], self.frame
        side, ahead = facing.rpartition("_")[2], facing.partition("_")[0]
        choices = [(facing, False), (side, False), (_MIRRORED.get(side, ""), True), (ahead, False)]
        row, mirrored = next(
            ((self.facings.index(name), flip) for name, flip in choices if name in self.facings), (0, False)
        )
        down, column = divmod(frame, max(self.image.size[0] // width, 1))
        wide, tall = self.size * (-1 if mirrored else 1), self.size * height / width
        piece = Piece(self.image, column * width, min((down + row) * height, self.image.size[1]), width, height)
        return Still(piece, (0.5 - wide / 2, 1 - tall, wide, 0, 0, tall, *UNTINTED))


class Still(NamedTuple):
    piece: Piece
    stamp: tuple[float, ...]
    """The columns of a stamp from `X` on, measured from the corner of the entity's tile."""


def sprite_of(world: World, entity: Entity) -> Sheet | Still | None:
    look = world.try_get(entity, Look)
    if look and look.image and (image := image_called(world, look.image)) and image.picture:
        frame = (min(look.frame[0], image.size[0]), min(look.frame[1], image.size[1])) if look.frame else image.size
        frames = tuple((name, tuple(each)) for name, each in look.frames.items())
        return Sheet(image, frame, tuple(DIRECTION_NAMES[each] for each in look.facings), frames, look.size)
    artwork = world.try_resource(Artwork)
    if artwork and not (look and look.shape) and (stamp := artwork.figures.get(world.name_of(entity))):
        piece = artwork.pieces[int(stamp[PIECE])]
        return Still(piece, stamp[X:]) if piece.image and piece.image.picture else None
    return None


def paint_piece(piece: Piece, width: int, height: int) -> Image.Image:
    """Made larger, it keeps its pixels sharp."""
    image, left, top, across, down = piece
    if not (image and image.picture):
        return Image.new("RGBA", (width, height), "#00000000" if image else "white")
    part = image.picture.crop((left, top, left + across, top + down))
    is_smaller = width < across or height < down
    return part.resize((width, height), Image.Resampling.BOX if is_smaller else Image.Resampling.NEAREST)


def paint_icon(pixels: int, piece: Piece) -> Image.Image:
    """In the middle of a square."""
    width, height = (max(round(pixels * each / max(piece.width, piece.height)), 1) for each in piece[3:])
    icon = Image.new("RGBA", (pixels, pixels))
    icon.paste(paint_piece(piece, width, height), ((pixels - width) // 2, (pixels - height) // 2))
    return icon
