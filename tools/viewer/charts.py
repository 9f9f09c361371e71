"""Draws the column of sliders and charts."""

import math

import numpy as np

from ...content.dashboard import Slider, dashboard_of
from ...ecs.fields import Array
from . import theme
from .canvas import Box, Canvas
from .describing import number_words, spoken
from .panel import Control
from .stage import Stage
from .strokes import draw_links, shown

CURVE_COLOURS = tuple(map(theme.colour, ("#7cc4ff", "#ff6b62", "#5fd08a", "#ffc23d", "#c39bff", "#ff9ad5", "#4fd8d8")))
_MARGIN, _LINE, _SLIDER_HEIGHT, _LEAST_CHART, _MOST_CHART = 14, 15, 42, 96, 230
_FIRST_SPAN = 50


def slider_value(stage: Stage, name: str) -> float:
    """What the user has just chosen, or else what the world has."""
    world, slider = stage.world, dashboard_of(stage.world).sliders[name]
    if (slid := stage.slid.get(name)) and (slid[0] == world.tick or not slider.holders):
        return slid[1]
    for resource, field in slider.holders:
        return getattr(world.resource(world.registry["resource"][resource]), field)  # type: ignore[no-any-return]
    return slider.initial


def draw_dashboard(canvas: Canvas, box: Box, stage: Stage, controls: list[Control]) -> None:
    dashboard, y = dashboard_of(stage.world), box.y + 8
    canvas.box(box, theme.PANEL)
    canvas.box(Box(box.right - 1, box.y, 1, box.height), theme.RAISED)
    left, width, bottom = box.x + _MARGIN, box.width - 2 * _MARGIN, box.bottom - _LINE
    sliders = list(dashboard.sliders.items())[: max(int((bottom - y) // _SLIDER_HEIGHT), 0)]
    for name, slider in sliders:
        _draw_slider(canvas, Box(left, y, width, _SLIDER_HEIGHT), name, slider, slider_value(stage, name), controls)
        y += _SLIDER_HEIGHT
    titles = list(dashboard.charts)[: max(int((bottom - y) // _LEAST_CHART), 0)]
    height = min((bottom - y) / max(len(titles), 1), _MOST_CHART)
    for number, title in enumerate(titles):
        _draw_chart(canvas, Box(left, y + number * height, width, height), stage, title)
    if hidden := len(dashboard.sliders) + len(dashboard.charts) - len(sliders) - len(titles):
        canvas.text(left, bottom + 5, f"No room for {hidden} more", theme.MUTED, 11, most=width)


def _draw_slider(canvas: Canvas, box: Box, name: str, slider: Slider, value: float, controls: list[Control]) -> None:
    room = box.width - canvas.text(box.right, box.y + 10, f"{value:.12g}", theme.ACCENT, 12, bold=True, align=1) - 8
    used = canvas.text(box.x, box.y + 10, spoken(name), theme.TEXT, 12, bold=True, most=room) + 6
    canvas.text(box.x + used, box.y + 11, "" if slider.holders else "restarts", theme.MUTED, 11, most=room - used)
    track = Box(box.x, box.y + 26, box.width, 4)
    filled = track._replace(width=track.width * min(max((value - slider.low) / (slider.high - slider.low), 0), 1))
    canvas.box(track, theme.RAISED)
    canvas.box(filled, theme.LINK)
    canvas.discs((filled.right, track.middle[1]), 6, theme.LINK)
    controls.append(Control(Box(track.x, track.y - 8, track.width, 20), ("slide", name), slides=True))


def _draw_chart(canvas: Canvas, box: Box, stage: Stage, title: str) -> None:
    history, tick = stage.journal.history, stage.world.tick
    curves = history.curves(title, tick)
    canvas.text(box.x, box.y + 14, spoken(title), theme.TEXT, 12, bold=True, most=box.width)
    top = _draw_legend(canvas, box._replace(y=box.y + 31, height=box.height / 4), curves)
    if fault := history.faults.get(title):
        for line in canvas.wrapped(fault[:200], box.width, 11)[:2]:
            canvas.text(box.x, top, line, theme.BAD, 11)
            top += _LINE
    low, high = _range_of(list(curves.values()))
    marks = {share: number_words(low + share * (high - low)) for share in (0, 0.5, 1)}
    indent = max(28, *(canvas.measure(text, 10) + 6 for text in marks.values()))
    area = Box(box.x + indent, top + 2, box.width - indent, box.bottom - top - 20)
    if area.height < 10:
        return
    for share, text in marks.items():
        y = area.bottom - share * area.height
        canvas.box(Box(area.x, y, area.width, 1), theme.RAISED)
        canvas.text(area.x - 5, y, text, theme.MUTED, 10, align=1)
    span = _FIRST_SPAN
    while history.first + span < tick:  # it doubles, so that the scale seldom changes
        span *= 2
    canvas.text(area.x, area.bottom + 10, f"tick {history.first}", theme.MUTED, 10)
    canvas.text(area.right, area.bottom + 10, str(history.first + span), theme.MUTED, 10, align=1)
    for number, curve in enumerate(curves.values()):
        ticks, values = _thinned(curve, math.ceil(span / max(area.width, 1)))
        points = np.column_stack(
            [area.x + area.width * ticks / span, area.bottom - area.height * (values - low) / (high - low)]
        )
        colour = CURVE_COLOURS[number % len(CURVE_COLOURS)]
        draw_links(canvas, points[:-1], points[1:], 2, colour)
        canvas.discs(shown(points[-1:]), 2.5, colour)


def _draw_legend(canvas: Canvas, box: Box, curves: dict[str, Array]) -> float:
    """Each curve's name and latest value. Returns the y below them."""
    x, y = box.x, box.y
    stems = {name.partition(".")[0] for name in curves}
    for number, (name, curve) in enumerate(curves.items()):
        name = name.partition(".")[2] or name if len(stems) == 1 and " " not in name else name
        text = f"{spoken(name)} {number_words(curve[-1]) if len(curve) and np.isfinite(curve[-1]) else 'none'}"
        width = canvas.measure(f"{spoken(name)} 0000", 11) + 6  # not the value's own, or the names would jump about
        if x > box.x and x + width > box.right + 6:
            x, y = box.x, y + _LINE
        if y > box.bottom:
            return y
        x += max(width, canvas.text(x, y, text, CURVE_COLOURS[number % len(CURVE_COLOURS)], 11, most=box.width) + 6)
    return y + _LINE


def _range_of(curves: list[Array]) -> tuple[float, float]:
    """Round ends that take in 0 and every value."""
    values = np.concatenate([[0.0], *curves])
    values = values[np.isfinite(values)]
    low, high = -_rounded_up(-values.min()), _rounded_up(values.max())
    return (low + 0.0, high) if high > low else (0.0, 1.0)


def _rounded_up(value: float) -> float:
    if value < 1e-300:
        return 0.0
    unit = 10.0 ** math.floor(math.log10(value))
    return next((step * unit for step in (1, 2, 3, 4, 6, 8) if step * unit >= value), 10 * unit)


def _thinned(curve: Array, ticks_a_point: int) -> tuple[Array, Array]:
    """Of the ticks that share a point of the screen, the least and the greatest stay, so that no spike is lost."""
    if ticks_a_point <= 2 or not len(curve):
        return np.arange(len(curve)), curve
    starts = np.arange(0, len(curve), ticks_a_point)
    extremes = np.column_stack([np.fmin.reduceat(curve, starts), np.fmax.reduceat(curve, starts)])
    return np.append(starts.repeat(2), len(curve) - 1), np.append(extremes, curve[-1])
