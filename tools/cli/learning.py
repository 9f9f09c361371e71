"""The options that `solve` and `train` share."""

import functools
import math
from pathlib import Path
from typing import Any

import click

from .options import Command

FILE = click.Path(dir_okay=False, path_type=Path)


def learns(command: Command) -> Command:
    """Add --out, --preset, --examples and --minutes. The command gets a `Preset` as `preset`."""

    @click.option("--out", type=FILE, required=True, help="The file to write, for both sides.")
    @click.option("--preset", type=click.Choice(["default", "thesis"]), default="default", help="Which settings.")
    @click.option("--examples", type=click.IntRange(1), help="How many solutions for each side.")
    @click.option("--minutes", type=click.FloatRange(0, min_open=True), help="Take no longer than this.")
    @functools.wraps(command)
    def with_preset(
        *arguments: Any, out: Path, preset: str, examples: int | None, minutes: float | None, **others: Any
    ) -> Any:
        from dataclasses import replace

        from ..training import PRESETS

        if minutes is not None and math.isnan(minutes):
            raise click.BadParameter("expected a number", param_hint="--minutes")
        settings = replace(PRESETS[preset], examples=examples or PRESETS[preset].examples)
        return command(*arguments, out=out, preset=settings, minutes=minutes or math.inf, **others)

    return with_preset
