"""A square of 100 by 100 units to draw a sprite on."""

from itertools import pairwise

from PIL import Image, ImageDraw

from . import theme

OUTLINE = "#2a2f3d"
Point = tuple[float, float]


def shaded(code: str, amount: float) -> str:
    """Towards white for a positive amount, and towards black for a negative one."""
    parts = theme.mixed(theme.colour(code), theme.WHITE if amount > 0 else theme.colour("#000"), abs(amount))
    return "#" + "".join(f"{round(255 * part):02x}" for part in parts[:3])


class Sketch:
    """Shapes have a dark edge unless `edge` is False."""

    def __init__(self, pixels: int) -> None:
        self._pixels = pixels
        side = pixels * (6 if pixels < 64 else 3)  # drawn large and reduced, which smooths the edges
        self._unit = side / 100
        self._edge = round(self._unit * min(max(3.2, 85 / pixels), 7))
        self._image = Image.new("RGBA", (side, side))
        self._draw = ImageDraw.Draw(self._image)

    def _scaled(self, *values: float) -> list[float]:
        return [value * self._unit for value in values]

    def box(
        self, left: float, top: float, right: float, bottom: float, fill: str, radius: float = 4, edge: bool = True
    ) -> None:
        corners = [*map(round, self._scaled(left, top, right, bottom))]  # older Pillows fail on some fractions
        self._draw.rounded_rectangle(corners, round(radius * self._unit), fill, OUTLINE if edge else None, self._edge)

    def oval(self, x: float, y: float, across: float, down: float, fill: str, edge: bool = True) -> None:
        corners = self._scaled(x - across, y - down, x + across, y + down)
        self._draw.ellipse(corners, fill, OUTLINE if edge else None, self._edge)

    def disc(self, x: float, y: float, radius: float, fill: str, edge: bool = True) -> None:
        self.oval(x, y, radius, radius, fill, edge)

    def polygon(self, points: list[Point], fill: str, edge: bool = True) -> None:
        self._draw.polygon(self._scaled(*(value for point in points for value in point)), fill)
        if edge:
            self.line([*points, points[0]], OUTLINE, self._edge / self._unit)

    def line(self, points: list[Point], fill: str, width: float, edge: bool = False) -> None:
        if edge:
            self.line(points, OUTLINE, width + 2 * self._edge / self._unit)
        for start, end in pairwise(points):
            self._draw.line(self._scaled(*start, *end), fill, round(width * self._unit))
        for point in points:
            self.disc(*point, width / 2, fill, edge=False)

    def arc(self, x: float, y: float, radius: float, start: float, end: float, fill: str, width: float) -> None:
        """Angles are degrees, clockwise from the right."""
        corners = self._scaled(x - radius, y - radius, x + radius, y + radius)
        self._draw.arc(corners, start, end, fill, round(width * self._unit))

    def shadow(self, y: float = 88, across: float = 34) -> None:
        self.oval(50, y, across, across / 3.6, "#00000038", edge=False)

    def turn(self, degrees: float) -> None:
        """Turn what has been drawn so far, anticlockwise."""
        self._image = self._image.convert("RGBa").rotate(degrees, Image.Resampling.BILINEAR).convert("RGBA")
        self._draw = ImageDraw.Draw(self._image)

    def image(self) -> Image.Image:
        return self._image.resize((self._pixels, self._pixels), Image.Resampling.BOX)
