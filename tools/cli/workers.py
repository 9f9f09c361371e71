"""The options of every command that works in parallel."""

import functools
from typing import Any

import click

from ..parallel.executor import Workers
from .options import Command


def uses_workers(command: Command) -> Command:
    """Add --workers and --scheduler, and hand the command a `Workers` as `workers`."""

    @click.option("--workers", type=click.IntRange(1), help="How many processes to use. By default, one a core.")
    @click.option("--scheduler", metavar="ADDRESS", help="Use the workers of this Dask scheduler instead.")
    @functools.wraps(command)
    def with_workers(*arguments: Any, workers: int | None, scheduler: str | None, **others: Any) -> Any:
        if workers and scheduler:
            raise click.UsageError("--workers counts processes on this machine, and has no use with --scheduler")
        return command(*arguments, workers=Workers(workers, scheduler), **others)

    return with_workers
