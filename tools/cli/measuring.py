"""The options that `run` and `sweep` share."""

import functools
from typing import Any

import click
from click.core import ParameterSource

from .options import Command


def measures_runs(command: Command) -> Command:
    """Add --measure, --every and --table, and hand the command a `Measures` as `measures`."""

    @click.option("--measure", multiple=True, metavar="NAME", help="Record a field, as Position.x, or a metric.")
    @click.option("--every", type=click.IntRange(1), default=1, help="Ticks between two such records.")
    @click.option("--table", multiple=True, type=click.Choice(["events", "passages"]), help="Also write this table.")
    @functools.wraps(command)
    def with_measures(*arguments: Any, measure: list[str], every: int, table: list[str], **others: Any) -> Any:
        from ..experiments import Measures

        return command(*arguments, measures=Measures(measure, every, (*Measures().tables, *table)), **others)

    return with_measures


def measuring_options_given() -> list[str]:
    source = click.get_current_context().get_parameter_source
    return [f"--{name}" for name in ("measure", "every", "table") if source(name) is not ParameterSource.DEFAULT]
