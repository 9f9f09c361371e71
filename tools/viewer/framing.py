"""Puts one frame together, for the window and for films alike."""

from collections.abc import Iterable
from dataclasses import dataclass

from ...components.battle.plan import Battle
from ...components.battle.state import SIDES
from ...components.tilemap import TileMap
from ...ecs import World
from ...ecs.schema.nodes import error_at, unknown
from . import theme
from .bars import Transport, draw_bottom_bar, draw_top_bar
from .canvas import Box, Canvas
from .charts import draw_dashboard
from .overlays import OVERLAYS
from .panel import Control, Panel
from .scenery import draw_stage, overlay_states
from .stage import Pick, Stage

SMALLEST, LARGEST = (320, 200), (8192, 8192)


@dataclass(frozen=True, slots=True)
class Framing:
    """What to show. These are the keywords of `picture` and `recording`, and options of `entworld view`."""

    size: tuple[int, int] = (960, 600)
    select: str | None = None
    """The name of an entity, zone or side to inspect."""
    follow: bool = False
    overlays: Iterable[str] = ()
    floor: str | int | None = None
    zoom: float | None = None
    """Points a tile. By default everything fits."""
    plain: bool = False
    """Whether to show the plan and the built-in drawings, in place of users' images."""

    def __post_init__(self) -> None:
        if len(self.size) != 2 or not all(low <= each <= high for low, each, high in zip(SMALLEST, self.size, LARGEST)):
            raise error_at("size", "expected a width and height from {}x{} to {}x{}".format(*SMALLEST, *LARGEST))
        if self.zoom is not None and not 0.01 <= self.zoom <= 128:
            raise error_at("zoom", "expected from 0.01 to 128 points a tile")
        if self.follow and self.select is None:
            raise error_at("follow", "this needs something to be selected")

    def set_up(self, stage: Stage) -> None:
        world = stage.world
        stage.selected = None if self.select is None else _pick_named(world, self.select)
        stage.floor = None if self.floor is None else _floor_named(world, self.floor)
        stage.following, stage.plain = self.follow, self.plain
        for name in [self.overlays] if isinstance(self.overlays, str) else self.overlays:
            if name not in OVERLAYS and name not in overlay_states(stage):
                raise error_at("overlay", unknown("overlay", name, OVERLAYS | overlay_states(stage)))
            stage.switches[name] = True
        if self.zoom is not None:
            stage.aim_camera(Box(0, 0, *self.size))
            stage.camera.wanted_zoom, stage.camera.fitting = self.zoom, False


def _pick_named(world: World, name: str) -> Pick:
    battle = world.try_resource(Battle)
    zones, sides = (battle.graph.names, SIDES) if battle else ((), ())
    if name in sides:
        return Pick("side", sides.index(name))
    if entity := world.try_named(name):
        return Pick("entity", entity)
    if name in zones:
        return Pick("zone", zones.index(name))
    raise error_at("select", unknown("entity", name, [*world.names(), *zones, *sides]))


def _floor_named(world: World, floor: str | int) -> int:
    tilemap = world.try_resource(TileMap)
    names = tilemap.floors if tilemap else []
    for known in (names, [str(number) for number in range(len(names))])[isinstance(floor, int) :]:
        if str(floor) in known:
            return known.index(str(floor))
    raise error_at("floor", unknown("floor", str(floor), names))


def draw_frame(
    canvas: Canvas, stage: Stage, panel: Panel | None, status: str = "", transport: Transport | None = None
) -> list[Control]:
    """Only a window has a `transport`. Returns what can be clicked, the uppermost last."""
    controls: list[Control] = []
    height = canvas.height - theme.TOP_BAR - (theme.BOTTOM_BAR if transport else 0)
    beside = min(theme.PANEL_WIDTH, max(round(0.3 * canvas.width), 240), canvas.width // 2) if panel else 0
    rest = canvas.width - beside
    charts = min(theme.DASHBOARD_WIDTH, round(0.4 * rest)) if overlay_states(stage).get("charts") else 0
    stage.aim_camera(Box(0, theme.TOP_BAR, rest - charts, height))
    draw_stage(canvas, stage)
    if charts:
        draw_dashboard(canvas, Box(rest - charts, theme.TOP_BAR, charts, height), stage, controls)
    if panel:
        box = Box(canvas.width - beside, theme.TOP_BAR, beside, height)
        panel.draw(canvas, box, stage, controls, interactive=transport is not None)
    draw_top_bar(canvas, stage, status)
    if transport:
        draw_bottom_bar(canvas, stage, transport, controls)
    return controls
