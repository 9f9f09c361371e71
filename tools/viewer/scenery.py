"""Draws a stage, layer by layer."""

from itertools import takewhile

import numpy as np

from ...components.battle.state import Squad
from ...components.fighting import Health
from ...components.motion import Mover
from ...content.maps.artwork import Artwork
from ...ecs import Entity
from ...systems.overlay import marks_of
from . import fighting, siege, theme
from .camera import DETAILED
from .canvas import Canvas
from .field import Field, draw_zone_names
from .figures import draw_details, draw_figures, draw_speech
from .layer_overlays import draw_layer_scales, draw_layers, layer_overlays
from .map_art import MapArt
from .marks import draw_marks
from .overlays import OVERLAYS, selected_route
from .stage import Stage
from .strokes import on_screen, shown

_TICKS_OF_SPEECH = 8


def overlay_states(stage: Stage) -> dict[str, bool]:
    """Each overlay that this world has, and whether it is on."""
    world = stage.world
    built_in = [name for name, each in OVERLAYS.items() if each.suits(world)]
    defaults = dict.fromkeys(built_in, False) | dict.fromkeys([*layer_overlays(world), *marks_of(world)], True)
    return {name: stage.switches.get(name, default) for name, default in defaults.items()}


def draw_stage(canvas: Canvas, stage: Stage) -> None:
    on = [name for name, state in overlay_states(stage).items() if state]
    if field := stage.field():
        _draw_field(canvas, stage, field, on)
    else:
        _draw_tiles(canvas, stage, on)
    for name, marks in marks_of(stage.world).items():
        if name in on:
            draw_marks(canvas, stage, name, marks)


def _draw_overlays(canvas: Canvas, stage: Stage, on: list[str], *, on_top: bool) -> None:
    for name, overlay in reversed(OVERLAYS.items()):
        if name in on and overlay.draw and overlay.on_top == on_top and stage.world.has_any(overlay.needs):
            overlay.draw(canvas, stage)


def _draw_field(canvas: Canvas, stage: Stage, field: Field, on: list[str]) -> None:
    kind, number = stage.selected or ("", 0)
    _draw_overlays(canvas, stage, on, on_top=False)
    field.draw_ground(canvas, number if kind == "road" else None)
    if kind == "zone":
        canvas.discs(field.points[number], field.radii[number] + 2, theme.ACCENT, 3)
    if "names" in on:
        draw_zone_names(canvas, field.view, field.points, field.radii)
    field.draw_forces(canvas)
    if stage.entity in field.squads:
        canvas.discs(field.squads[number], field.token + 4, theme.ACCENT, 2.5)


def _draw_tiles(canvas: Canvas, stage: Stage, on: list[str]) -> None:
    assert stage.plan is not None and stage.ground is not None
    camera, world, entity = stage.camera, stage.world, stage.entity
    art = world.cache(MapArt) if world.has_any(Artwork) and not stage.plain else None
    if art is None or art.has_gaps:
        stage.ground.draw(canvas, camera, world)
    if art:
        art.draw(canvas, camera, stage.plan, over=False)
        stage.ground.draw_changes(canvas, camera, world)
    stage.ground.draw_fittings(canvas, camera, world, only_news=bool(art and not art.has_gaps))
    if stage.match:
        siege.draw_territory(canvas, stage)
    draw_layers(canvas, stage, on)
    _draw_overlays(canvas, stage, on, on_top=False)
    if stage.selected and stage.selected.kind == "road":
        siege.draw_marked_road(canvas, stage, stage.selected.number)
    if "names" in on and (camera.zoom >= DETAILED or not stage.match):
        stage.ground.draw_names(canvas, camera, on_art=art is not None)
    selected_route(canvas, stage)
    marked = np.zeros((0, 2))
    if entity and not world.has(entity, Squad):
        marked = shown(camera.to_screen([stage.point_of(entity)]))
    elif stage.selected and stage.selected.kind == "tile":
        marked = shown(on_screen(stage, [stage.selected.number]))
    radius = max(0.72 * camera.zoom, 7)
    canvas.discs(marked, radius, theme.faded(theme.ACCENT, 0.45))
    ents = draw_figures(canvas, camera, world, stage.plan, stage.phase, plain=stage.plain)
    if art:
        art.draw(canvas, camera, stage.plan, over=True)
    canvas.discs(marked, radius, theme.mixed(theme.ACCENT, theme.BAD, 0.25), 2)
    if stage.match:  # names would hide the fighting
        siege.ring_squad(canvas, stage)
        ents = []
    if world.has_any(Health):
        fighting.draw_health(canvas, stage)
        fighting.draw_blows(canvas, stage)
    _draw_overlays(canvas, stage, on, on_top=True)
    if entity and len(marked) and world.has(entity, Mover):
        ents = [(entity, marked[0, 0], marked[0, 1]), *(each for each in ents if each[0] != entity)]
    draw_details(canvas, camera.zoom, world, ents, "names" in on, plain=stage.plain)
    draw_speech(canvas, camera.zoom, world, ents, stage.memo(_lately_said), plain=stage.plain)
    draw_layer_scales(canvas, stage, on)


def _lately_said(stage: Stage) -> dict[Entity, str]:
    world, since = stage.world, stage.world.tick - _TICKS_OF_SPEECH
    events = list(takewhile(lambda event: event.tick > since, stage.journal.events_until(world.tick)))
    said = [event for event in reversed(events) if event.kind == "said" and event.who]
    return {world.try_named(event.who or "") or 0: str(event.details.get("text", "")) for event in said}
