import functools
from pathlib import Path
from typing import TYPE_CHECKING

import click

from ...parallel.recipe import Recipe
from .. import BAD_INPUT
from ..options import loads_scenario
from ..output import echo

if TYPE_CHECKING:
    from ....ecs.schema.nodes import Problem

_WIDEST = 160


@click.command()
@loads_scenario
@click.option("--strict", is_flag=True, help="Count warnings as errors.")
def command(recipe: Recipe, strict: bool) -> int:
    """Report every error in a scenario, and warn of likely slips."""
    from ....content import ContentError
    from ....content.lint.scenario_warnings import warnings_about

    try:
        errors, warnings = [], warnings_about(recipe.load())
    except ContentError as error:
        errors, warnings = list(error.problems), []
    lines_of = functools.cache(_lines_of)
    for problem in errors or warnings:
        echo(f"{problem.place}: {'' if errors else 'warning: '}{problem.message}", err=True)
        echo(_excerpt(problem, lines_of(problem.place.file) if problem.place.line else []), err=True, nl=False)
    if errors:
        echo(_counted(len(errors), "error"), err=True)
    else:
        echo(f"{recipe.scenario}: no errors" + (f", {_counted(len(warnings), 'warning')}" if warnings else ""))
    return BAD_INPUT if errors or (strict and warnings) else 0


def _counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"


def _lines_of(file: str) -> list[str]:
    from ....content import ContentError
    from ....content.io.files import read_text

    try:
        return read_text(Path(file)).split("\n")
    except ContentError:
        return []


def _excerpt(problem: "Problem", lines: list[str]) -> str:
    """The line, with a caret under the column."""
    if not 0 < problem.place.line <= len(lines):
        return ""
    column = problem.place.column - 1
    start = max(column - _WIDEST // 2, 0)
    shown = "".join(each if each.isprintable() else " " for each in lines[problem.place.line - 1][start:][:_WIDEST])
    return f"{problem.place.line:>6} | {shown}\n{'':>6} | {'':>{column - start}}^\n"
