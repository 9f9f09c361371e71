"""The options of every command that works in parallel."""

import functools
from typing import Any

import click

from ..executor import Workers
from .options import Command


def uses_workers(command: Command) -> Command:
    """Add --workers, and hand the command a `Workers` as `workers`."""

    @click.option("--workers", type=click.IntRange(1), help="How many processes to use. By default, one a core.")
    @functools.wraps(command)
    def with_workers(*arguments: Any, workers: int | None, **others: Any) -> Any:
        return command(*arguments, workers=Workers(workers), **others)

    return with_workers
