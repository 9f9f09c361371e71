"""A scene: all that one frame shows, as textured quads. The window and the software renderer both draw this."""

from dataclasses import dataclass, field

from ...ecs.fields import Array
from .theme import Colour

# The columns of a quad, in pixels from the top left: a corner, the two edges that leave it, the texels at that
# corner and the opposite one, and a tint.
X, Y, ACROSS_X, ACROSS_Y, DOWN_X, DOWN_Y, U0, V0, U1, V1, RED, GREEN, BLUE, OPACITY = range(14)
QUAD_COLUMNS = 14


@dataclass(eq=False)
class Texture:
    pixels: Array
    """`[y, x, channel]` bytes of RGBA, with the colours multiplied by the opacity."""
    smooth: bool = False
    """Whether to blend between texels."""
    changes: list[tuple[int, int, int, int]] = field(default_factory=list)
    """The x, y, width and height of each part that was written after it was made."""


@dataclass(frozen=True, slots=True)
class Batch:
    texture: Texture
    quads: Array


@dataclass(frozen=True, slots=True)
class Scene:
    width: int
    height: int
    backdrop: Colour
    batches: list[Batch]
    """From back to front."""
