"""The options that `solve`, `train` and `exploit` share."""

import functools
import math
from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from ..parallel.executor import Workers, executor
from ..parallel.recipe import Recipe
from .options import FILE, Command
from .workers import uses_workers

_MOST_WORKERS = 4  # neither command keeps more busy


def limits_time(command: Command) -> Command:
    """Add --minutes, which is infinite unless it is given."""

    def checked(context: click.Context, option: click.Parameter, minutes: float | None) -> float:
        if minutes is not None and math.isnan(minutes):
            raise click.BadParameter("expected a number")
        return minutes or math.inf

    kind = click.FloatRange(0, min_open=True)
    return click.option("--minutes", type=kind, callback=checked, help="Take no longer than this.")(command)


def learns(command: Command) -> Command:
    """Add --out, --preset, --examples, --minutes and the workers. The command gets a `Preset` as `preset`."""

    @uses_workers
    @click.option("--out", type=FILE, required=True, help="The file to write, for both sides.")
    @click.option("--preset", type=click.Choice(["default", "thesis"]), default="default", help="Which settings.")
    @click.option("--examples", type=click.IntRange(1), help="How many solutions for each side.")
    @limits_time
    @functools.wraps(command)
    def with_preset(recipe: Recipe, workers: Workers, preset: str, examples: int | None, **others: Any) -> Any:
        with executor(workers, _MOST_WORKERS, warm_up=recipe.load) as pool:  # they import while this process does
            from ..training import PRESETS

            settings = replace(PRESETS[preset], examples=examples or PRESETS[preset].examples)
            return command(recipe, preset=settings, workers=Workers(pool=pool), **others)

    return with_preset


def last_changed(path: Path) -> int | None:
    """By which a command that is interrupted knows whether it has written its file."""
    return path.stat().st_mtime_ns if path.exists() else None
