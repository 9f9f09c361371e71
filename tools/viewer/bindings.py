"""What each key does. The help panel is made from this table, so it is always complete."""

from typing import NamedTuple

from .rows import Command

SPEEDS = (1, 4, 9, 15, 100)
"""Ticks a second."""
TIMES = "\N{MULTIPLICATION SIGN}"
PANS = {"LEFT": (-1, 0), "RIGHT": (1, 0), "UP": (0, -1), "DOWN": (0, 1)}
WALKS = {"W": "north", "A": "west", "S": "south", "D": "east"}


class Binding(NamedTuple):
    label: str
    meaning: str
    keys: dict[str, Command]
    """By pyglet's names for them. Empty for the mouse."""


_SECTIONS = {
    "Time": [
        Binding("Space", "pause, or go on", {"SPACE": ("toggle_pause",)}),
        Binding(
            "F1 to F5",
            ", ".join(f"{speed}{TIMES}" for speed in SPEEDS),
            {f"F{number}": ("set_speed", speed) for number, speed in enumerate(SPEEDS, 1)},
        ),
        Binding("N or full stop", "one tick on", {"N": ("step_once",), "PERIOD": ("step_once",)}),
        Binding("B or comma", "one tick back", {"B": ("skip", -1), "COMMA": ("skip", -1)}),
        Binding("Backspace", "25 ticks back", {"BACKSPACE": ("skip", -25)}),
        Binding("Home, End", "the first tick, or the latest", {"HOME": ("scrub", 0.0), "END": ("scrub", 1.0)}),
        Binding("Esc", "quit", {"ESCAPE": ("quit",)}),
    ],
    "View": [
        Binding("Arrows, drag", "pan", {key: ("pan", *way) for key, way in PANS.items()}),
        Binding(
            "Wheel, + and -",
            "zoom",
            dict.fromkeys(("PLUS", "EQUAL", "NUM_ADD"), ("zoom", 1))
            | dict.fromkeys(("MINUS", "NUM_SUBTRACT"), ("zoom", -1)),
        ),
        Binding("0", "show everything", {"0": ("fit",)}),
        Binding("Page Up, Down", "one floor, higher or lower", {"PAGEUP": ("climb", 1), "PAGEDOWN": ("climb", -1)}),
        Binding("G", "one floor, or all side by side", {"G": ("toggle_floors",)}),
        Binding("P", "the plain plan, or your own art", {"P": ("toggle_plain",)}),
        Binding("F", "follow the selection", {"F": ("toggle_following",)}),
    ],
    "Ask why": [
        Binding("Click", "inspect; again for what is below", {}),
        Binding("Tab", "inspect the next ent or squad", {"TAB": ("select_next",)}),
        Binding("1 to 9", "overlays", {str(number): ("toggle_nth_overlay", number - 1) for number in range(1, 10)}),
        Binding("T", "events, or time per system", {"T": ("toggle_tab",)}),
        Binding("I", "hide or show the inspector", {"I": ("toggle_panel",)}),
        Binding("H", "this help", {"H": ("toggle_help",), "QUESTION": ("toggle_help",)}),
    ],
    "Take part": [
        Binding(
            "Enter",
            "steer the selected ent, or release it",
            dict.fromkeys(("ENTER", "NUM_ENTER"), ("toggle_steering",)),
        ),
        Binding("W A S D", "walk", {key: ("steer", way) for key, way in WALKS.items()}),
        Binding("X", "take the stairs", {"X": ("steer", "stairs")}),
        Binding("E, Q", "pick up or open, put down", {"E": ("steer", "take"), "Q": ("steer", "drop")}),
        Binding("U", "use a thing", {"U": ("steer", "use")}),
        Binding("Right click", "lock a door, drop or lift a crate", {}),
        Binding("Drag a slider", "set a road's coefficient", {}),
    ],
}
KEYS = {key: command for section in _SECTIONS.values() for each in section for key, command in each.keys.items()}


def help_sections() -> list[tuple[str, list[tuple[str, str]]]]:
    return [(title, [(each.label, each.meaning) for each in section]) for title, section in _SECTIONS.items()]
