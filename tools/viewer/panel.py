"""The side panel: the inspector above, and below it the events or the time per system."""

from itertools import islice, takewhile
from typing import Literal, NamedTuple

import numpy as np

from ...systems.reporting.event_text import sentence
from . import theme
from .canvas import Box, Canvas
from .inspector import inspect
from .rows import Button, Command, Heading, Meter, Meters, Pair, Row, Strip, Title, Words
from .stage import Pick, Stage

Tab = Literal["events", "time"]
_MARGIN, _LINE, _SIZE = 14, 19, 12
_LABEL_SHARE, _MOST_LINES = 0.31, 4
_MOST_ALIGNED = 40
_MOST_EVENTS, _MOST_EVENTS_READ = 60, 3000


class Control(NamedTuple):
    box: Box
    command: Command
    slides: bool = False
    """It can be dragged, and the share of its width at the pointer is added to the arguments."""


def button(canvas: Canvas, box: Box, text: str, on: bool = False) -> None:
    canvas.box(box, theme.ACCENT if on else theme.RAISED, 5)
    canvas.text(*box.middle, text, theme.INK if on else theme.TEXT, _SIZE, bold=on, align=0.5, most=box.width - 4)


def _has_icon(row: Row) -> bool:
    return isinstance(row, Pair) and row.icon is not None


class _Column:
    """Draws rows one below another, for as long as they fit."""

    def __init__(self, canvas: Canvas, box: Box, controls: list[Control]) -> None:
        self._canvas, self._controls, self._box, self._y = canvas, controls, box, box.y
        self._label = box.width * _LABEL_SHARE

    def fill(self, rows: list[Row]) -> int:
        """Returns how many were drawn."""
        for number, row in enumerate(rows):
            if not isinstance(row, Heading) and (number == 0 or isinstance(rows[number - 1], Heading)):
                section = takewhile(lambda each: not isinstance(each, Heading), rows[number : number + _MOST_ALIGNED])
                self._label = self._label_width(list(section))
            lines = self._lines(row)
            height = {Title: 34, Heading: 27, Button: 32, Strip: 13}.get(type(row), _LINE + 15 * (len(lines) - 1))
            if self._y + height + (_LINE if isinstance(row, Heading) else 0) > self._box.bottom:
                return number
            box = Box(self._box.x, self._y, self._box.width, height)
            self._draw(row, box, lines)
            self._y += height
        return len(rows)

    def _label_width(self, section: list[Row]) -> float:
        """One for all rows under a heading, so that their values line up."""
        labelled = [row for row in section if isinstance(row, Pair | Meters)]
        wanted = [self._canvas.measure(row.label, _SIZE, True) + 10 + 22 * _has_icon(row) for row in labelled]
        if all(row.label.isdecimal() for row in labelled):  # ticks
            return max([30, *wanted])
        return min(max([self._box.width * _LABEL_SHARE, *wanted]), 0.62 * self._box.width)

    def _lines(self, row: Row) -> list[str]:
        if isinstance(row, Words):
            return self._canvas.wrapped(row.text[:600], self._box.width, _SIZE)
        if not isinstance(row, Pair):
            return [""]
        lines = self._canvas.wrapped(row.value[:300], self._box.width - self._label, _SIZE)
        return [*lines[: _MOST_LINES - 1], " ".join(lines[_MOST_LINES - 1 :])][: len(lines)]

    def _draw(self, row: Row, box: Box, lines: list[str]) -> None:
        canvas, y = self._canvas, box.y + _LINE / 2
        if isinstance(row, Pair | Meters) and row.link:
            area = box if isinstance(row, Pair) else box._replace(width=self._label)
            self._controls.append(Control(area, ("select", row.link)))
        match row:
            case Title():
                self._title(row, box)
            case Heading():
                width = canvas.text(box.x, box.y + 17, row.text, theme.TEXT, _SIZE, bold=True, most=box.width)
                canvas.box(Box(box.x + width + 8, box.y + 17, box.width - width - 8, 1), theme.RAISED)
            case Words():
                for number, line in enumerate(lines):
                    canvas.text(box.x, y + 15 * number, line, row.colour, _SIZE)
            case Pair():
                indent, icon = self._label, 22 * bool(row.icon)
                if row.icon:
                    canvas.icon((box.x + 8, y), 17, *row.icon)
                colour = theme.LINK if row.link and not row.label.isdecimal() else theme.MUTED
                canvas.text(box.x + icon, y, row.label, colour, _SIZE, most=indent - icon - 4)
                for number, line in enumerate(lines):
                    canvas.text(box.x + indent, y + 15 * number, line, row.colour, _SIZE, most=box.width - indent)
            case Meters():
                self._meters(row, box)
            case Strip():
                width = box.width / len(row.values)
                for number, value in enumerate(np.clip(row.values, 0, 1).tolist()):
                    cell = Box(box.x + number * width, box.y + 1, width - (width > 3), box.height - 3)
                    canvas.box(cell, theme.mixed(theme.RAISED, row.colour, value))
            case Button():
                area = Box(box.x, box.y + 7, box.width, box.height - 9)
                button(canvas, area, row.text)
                self._controls.append(Control(area, row.command))

    def _title(self, row: Title, box: Box) -> None:
        canvas, x, y = self._canvas, box.x + 34 * bool(row.icon), box.y + 14
        if row.icon:
            canvas.icon((box.x + 13, y), 28, *row.icon)
        x += canvas.text(x, y, row.text, theme.TEXT, 17, bold=True, most=box.right - x - 24) + 8
        canvas.text(x, y + 2, row.remark, theme.MUTED, _SIZE, most=box.right - x - 24)

    def _meters(self, row: Meters, box: Box) -> None:
        canvas, y, label = self._canvas, box.middle[1], self._label
        colour = theme.LINK if row.link else theme.TEXT if row.strong else theme.MUTED
        canvas.text(box.x, y, row.label, colour, _SIZE, bold=row.strong, most=label - 4)
        width = (box.width - label + 6) / len(row.meters)
        for number, meter in enumerate(row.meters):
            track = Box(box.x + label + number * width, box.y + 2, width - 6, box.height - 4)
            filled = track._replace(
                width=track.width * min(max(meter.share, 0), 1) if meter.share == meter.share else 0
            )
            canvas.box(track, theme.RAISED)
            canvas.box(filled, theme.mixed(theme.RAISED, meter.colour, 0.55))
            if meter.dragged:
                canvas.box(Box(min(filled.right, track.right - 2), track.y, 2, track.height), meter.colour)
                self._controls.append(Control(track, meter.dragged, slides=True))
            canvas.text(track.x + 5, y, meter.text, theme.TEXT, 11, most=track.width - 6)


def event_rows(stage: Stage) -> list[Row]:
    """The latest first. While an entity is selected, only those that name it."""
    world, rows = stage.world, list[Row]()
    name = world.name_of(stage.entity) if stage.entity else None
    for event in islice(stage.journal.events_until(world.tick), _MOST_EVENTS_READ):
        concerned = name is None or name in (each for each in (event.who, *event.details.values()) if type(each) is str)
        if concerned and (text := sentence(world, event)):
            who = world.try_named(event.who or "")
            colour = theme.BAD if event.kind in ("failed", "refused", "gave_up") else theme.TEXT
            rows.append(Pair(str(event.tick), text, colour, Pick("entity", who) if who else None))
            if len(rows) == _MOST_EVENTS:
                break
    return rows or [Words(f"Nothing about {name} yet." if name else "None yet.", theme.MUTED)]


def time_rows(milliseconds: dict[str, float]) -> list[Row]:
    spent = sorted(((each, name) for name, each in milliseconds.items() if each > 0), reverse=True)
    total = sum(each for each, _ in spent)
    rows = [Meters(name, (Meter(each / total, f"{each:.3f} ms"),)) for each, name in spent]
    return [Pair("a tick", f"{total:.2f} ms"), *rows]


class Panel:
    def __init__(self) -> None:
        self.tab: Tab = "events"
        self.milliseconds: dict[str, float] = {}
        """What each system has lately taken in a tick."""
        self.scrolled = {"upper": 0, "lower": 0}
        """How many rows of each part are above its top."""
        self._split = 0.0
        self._has_more: dict[str, bool] = {}

    def scroll(self, y: float, rows: int) -> None:
        part = "upper" if y < self._split else "lower"
        if rows < 0 or self._has_more.get(part):
            self.scrolled[part] = max(self.scrolled[part] + rows, 0)

    def draw(self, canvas: Canvas, box: Box, stage: Stage, controls: list[Control], *, interactive: bool) -> None:
        canvas.box(box, theme.PANEL)
        self._split = split = box.bottom - round(box.height * (0.27 if self.tab == "events" else 0.5))
        left, width = box.x + _MARGIN, box.width - 2 * _MARGIN
        rows = [row for row in stage.memo(inspect) if interactive or not isinstance(row, Button)]
        self._draw_part(canvas, "upper", Box(left, box.y + 10, width, split - box.y - 14), rows, controls)
        if stage.selected and interactive:
            close = Box(box.right - 34, box.y + 13, 22, 22)
            button(canvas, close, "\N{MULTIPLICATION SIGN}")
            controls.append(Control(close, ("select", None)))
        canvas.box(Box(box.x, split, box.width, 1), theme.RAISED)
        x = left
        for tab, text in (("events", "Events"), ("time", "Time per system"))[: 1 + interactive]:
            across = canvas.text(x, split + 16, text, theme.TEXT if tab == self.tab else theme.MUTED, _SIZE, bold=True)
            if interactive:
                canvas.box(Box(x, split + 26, across, 2 * (tab == self.tab)), theme.ACCENT)
                controls.append(Control(Box(x - 6, split, across + 12, 30), ("show_tab", tab)))
            x += across + 18
        rows = stage.memo(event_rows) if self.tab == "events" else time_rows(self.milliseconds)
        self._draw_part(canvas, "lower", Box(left, split + 32, width, box.bottom - split - 36), rows, controls)

    def _draw_part(self, canvas: Canvas, part: str, box: Box, rows: list[Row], controls: list[Control]) -> None:
        first = self.scrolled[part] = min(self.scrolled[part], max(len(rows) - 1, 0))
        count = _Column(canvas, box, controls).fill(rows[first:])
        self._has_more[part] = first + count < len(rows)
        if count < len(rows):
            each = box.height / len(rows)
            canvas.box(Box(box.right + 6, box.y + first * each, 3, max(count * each, 8)), theme.faded(theme.MUTED, 0.4))
