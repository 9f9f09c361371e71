"""The bars above and below the world, and what is shown over it: notices, errors and help."""

from dataclasses import dataclass

from ...components.battle.state import SIDES
from ...content.loading.scenario import Scenario
from ...systems.nn_command.inspection import MatchView
from . import theme
from .bindings import SPEEDS, TIMES, help_sections
from .canvas import Box, Canvas
from .fittings import paint_symbol
from .panel import Control, button
from .scenery import overlay_states
from .stage import Stage

_ENDINGS = {"base": "takes the base", "territory": "wins on territory", "health": "wins on health"}
_MOST_ERROR_LINES = 9


@dataclass(frozen=True, slots=True)
class Transport:
    """The state of playing, for the bar at the bottom."""

    first: int
    furthest: int
    last: int
    """The ticks at the left of the scrubber, that have been played, and at its right."""
    input_ticks: list[int]
    paused: bool
    speed: float


def draw_top_bar(canvas: Canvas, stage: Stage, status: str) -> None:
    """The scenario's name and the tick, and in a battle the score."""
    world, y = stage.world, theme.TOP_BAR / 2
    scenario = world.try_resource(Scenario)
    canvas.box(Box(0, 0, canvas.width, theme.TOP_BAR), theme.PANEL)
    canvas.box(Box(0, theme.TOP_BAR - 1, canvas.width, 1), theme.RAISED)
    x = 14 + canvas.text(14, y, scenario.name if scenario else "", size=15, bold=True, most=canvas.width / 4) + 14
    x += max(canvas.text(x, y, f"tick {world.tick}", theme.ACCENT, 15, bold=True), canvas.measure("tick 000", 15)) + 14
    right = _draw_score(canvas, stage.match, x, canvas.width - 14.0, y) if stage.match else canvas.width
    if canvas.measure(status) < right - x - 12:
        canvas.text(x, y + 1, status, theme.MUTED)


def _draw_score(canvas: Canvas, match: MatchView, left: float, right: float, y: float) -> float:
    """Zones held, as a tug of war. Returns where it starts."""
    held = [int((match.owners == side).sum()) for side in range(len(SIDES))]
    width = min(max((right - left) / 5, 30), 160)
    bar = Box(right - 24 - width, y - 5, width, 10)
    blue, red = (width * count / len(match.owners) for count in held)
    canvas.box(bar, theme.RAISED)
    canvas.box(bar._replace(width=blue), theme.SIDE_COLOURS[0])
    canvas.box(bar._replace(x=bar.right - red, width=red), theme.SIDE_COLOURS[1])
    canvas.text(bar.x - 7, y, str(held[0]), theme.SIDE_COLOURS[0], 15, bold=True, align=1)
    canvas.text(bar.right + 7, y, str(held[1]), theme.SIDE_COLOURS[1], 15, bold=True)
    text, colour = f"{match.time_limit - match.clock} s left · zones", theme.MUTED
    if match.winner and match.ending:
        text, colour = (
            f"{match.winner} {_ENDINGS.get(match.ending, 'wins')}",
            theme.SIDE_COLOURS[SIDES.index(match.winner)],
        )
    elif match.ending:
        text, colour = "a draw", theme.TEXT
    x = bar.x - 36
    return x - canvas.text(x, y + 1, text, colour, bold=bool(match.ending), align=1, most=x - left)


def draw_bottom_bar(canvas: Canvas, stage: Stage, transport: Transport, controls: list[Control]) -> None:
    top = canvas.height - theme.BOTTOM_BAR
    canvas.box(Box(0, top, canvas.width, theme.BOTTOM_BAR), theme.PANEL)
    canvas.box(Box(0, top, canvas.width, 1), theme.RAISED)
    x = 14.0
    middle = "play" if transport.paused else "pause"
    for symbol, command in (("back", ("skip", -1)), (middle, ("toggle_pause",)), ("next", ("step_once",))):
        box = Box(x, top + 7, 28, 22)
        button(canvas, box, "")
        canvas.icon(box.middle, 13, paint_symbol, symbol, tint=theme.TEXT)
        controls.append(Control(box, command))
        x += 32
    speeds = canvas.width - 10 - 42 * len(SPEEDS)
    for number, speed in enumerate(SPEEDS):
        box = Box(speeds + 42 * number, top + 7, 38, 22)
        button(canvas, box, f"{speed}{TIMES}", speed == transport.speed)
        controls.append(Control(box, ("set_speed", speed)))
    _draw_scrubber(canvas, Box(x + 12, top + 7, speeds - x - 28, 22), stage.world.tick, transport, controls)
    _draw_switches(canvas, stage, top + 35, controls)


def _draw_scrubber(canvas: Canvas, box: Box, tick: int, transport: Transport, controls: list[Control]) -> None:
    def x_of(at: int) -> float:
        return box.x + box.width * (at - transport.first) / (transport.last - transport.first)

    y = box.middle[1]
    for end, colour in ((transport.last, theme.RAISED), (transport.furthest, theme.MUTED), (tick, theme.ACCENT)):
        canvas.box(Box(box.x, y - 2, x_of(end) - box.x, 4), colour)
    canvas.squares([(x_of(at), y - 7) for at in transport.input_ticks], 3, theme.LINK)
    canvas.discs((x_of(tick), y), 6, theme.ACCENT)
    controls.append(Control(box, ("scrub",), slides=True))


def _draw_switches(canvas: Canvas, stage: Stage, y: float, controls: list[Control]) -> None:
    help_box = Box(canvas.width - 94, y, 80, 21)
    button(canvas, help_box, "Help (H)")
    controls.append(Control(help_box, ("toggle_help",)))
    states = overlay_states(stage)
    labels = [f"{number} {name}" if number < 10 else name for number, name in enumerate(states, 1)]
    widths = [canvas.measure(label, 12, True) + 16 for label in labels]
    squeeze, x = min((help_box.x - 22) / sum(width + 4 for width in widths), 1), 14.0
    for (name, on), label, width in zip(states.items(), labels, widths):
        box = Box(x, y, width * squeeze, 21)
        button(canvas, box, label if squeeze > 0.85 else name, on)
        controls.append(Control(box, ("toggle_overlay", name)))
        x += (width + 4) * squeeze


def draw_notice(canvas: Canvas, viewport: Box, text: str) -> None:
    lines = canvas.wrapped(text, viewport.width - 40, 13)
    for number, line in enumerate(reversed(lines)):
        canvas.tag(viewport.middle[0], viewport.bottom - 16 - 19 * number, line, theme.ACCENT, 13)


def draw_error(canvas: Canvas, viewport: Box, message: str) -> Box:
    width, (headline, *problems) = viewport.width - 48, message.splitlines()
    lines = [line for problem in problems[:_MOST_ERROR_LINES] for line in canvas.wrapped(problem, width)]
    lines = lines[:_MOST_ERROR_LINES]
    box = Box(viewport.x + 12, viewport.y + 12, viewport.width - 24, 40 + 18 * len(lines))
    canvas.box(box, theme.mixed(theme.BACKDROP, theme.BAD, 0.3), 8)
    canvas.text(box.x + 12, box.y + 18, headline, bold=True, most=width)
    for number, line in enumerate(lines):
        canvas.text(box.x + 12, box.y + 40 + 18 * number, line)
    return box


def draw_help(canvas: Canvas) -> None:
    sections = help_sections()
    columns = [sections[:2], sections[2:]]
    count = max(sum(len(entries) + 1.5 for _, entries in column) for column in columns)
    line, width = min(22, (canvas.height - 44) / count), min(canvas.width - 16, 800)
    size = 13 if width > 740 else 11
    box = Box((canvas.width - width) / 2, (canvas.height - count * line - 24) / 2, width, count * line + 24)
    canvas.box(Box(0, 0, canvas.width, canvas.height), theme.faded(theme.BACKDROP, 0.7))
    canvas.box(box.grown(1), theme.MUTED, 11)
    canvas.box(box, theme.PANEL, 10)
    for number, column in enumerate(columns):
        x, y, indent = box.x + 20 + number * (width / 2 - 10), box.y + 2, 9.5 * size
        for title, entries in column:
            y += 1.5 * line
            canvas.text(x, y - 4, title, theme.TEXT, size + 2, bold=True)
            for keys, meaning in entries:
                y += line
                canvas.text(x, y - 4, keys, theme.ACCENT, size)
                canvas.text(x + indent, y - 4, meaning, theme.TEXT, size, most=width / 2 - indent - 20)
