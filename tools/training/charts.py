"""Win rates as a picture. It needs the `plot` extra."""

import importlib
from collections.abc import Mapping, Sequence
from pathlib import Path

from ...content.battle.network_files import FORMAT, KIND
from ...content.io.archives import read_archive
from ...ecs.atomic_write import replacing
from ...ecs.schema.nodes import error_at
from ..outputs import check_writable

_FORMATS = (".png", ".svg", ".pdf")
NEEDS_EXTRA = "drawing it needs matplotlib: pip install 'entworld[plot]'"


def can_draw() -> bool:
    try:
        importlib.import_module("matplotlib.figure")
    except ImportError:
        return False
    return True


def check_drawable(path: Path) -> None:
    if not can_draw():
        raise error_at(str(path), NEEDS_EXTRA)
    if path.suffix.lower() not in _FORMATS:
        raise error_at(str(path), f"a picture's name ends in {', '.join(_FORMATS)}")
    check_writable(path)


def draw_learning_curve(networks: Path, out: Path) -> None:
    """From the tests that a file of networks records."""
    check_drawable(out)
    origin = read_archive(networks, KIND, FORMAT)[0].get("origin")
    try:
        tests = [{name: float(share) for name, share in test.items()} for test in origin["tests"]]  # type: ignore[index]
        is_table = "matches" in tests[0] and all(test.keys() == tests[0].keys() for test in tests)
    except (AttributeError, LookupError, TypeError, ValueError, OverflowError):
        is_table = False
    if not is_table:
        raise error_at(str(networks), "these networks have no learning curve, which comes from improving by play")
    draw_win_rates(out, {networks.stem: tests}, "matches", "Matches played")


def draw_win_rates(
    path: Path, panels: Mapping[str, Sequence[Mapping[str, float]]], along: str, label: str, *, log: bool = False
) -> None:
    """A panel for each title. Its rows have the key `along`, and a share of matches won for each opponent."""
    from matplotlib.figure import Figure

    figure = Figure(figsize=(2.5 + 4.5 * len(panels), 4), layout="constrained")
    for axes, (title, rows) in zip(figure.subplots(1, len(panels), squeeze=False)[0], panels.items()):
        for opponent in [key for key in rows[0] if key != along]:
            axes.plot([row[along] for row in rows], [100 * row[opponent] for row in rows], ".-", label=opponent)
        axes.set_title(title, parse_math=False)
        axes.set(xlabel=label, ylabel="Matches won (%)", ylim=(-2, 102), xscale="log" if log else "linear")
        axes.xaxis.set_major_formatter("{x:,.0f}")
        axes.grid(alpha=0.3)
    figure.legend(*axes.get_legend_handles_labels(), title="Against", loc="outside right center")
    with replacing(path) as temporary:
        figure.savefig(temporary, dpi=110)
