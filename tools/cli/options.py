"""The arguments of every command that loads a scenario."""

import functools
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ..parallel.recipe import Recipe
from .output import echo

if TYPE_CHECKING:
    from ...ecs import World
    from ...ecs.schema.nodes import Problem

Command = Callable[..., Any]
FILE = click.Path(dir_okay=False, path_type=Path)


def loads_scenario(command: Command) -> Command:
    """Add SCENARIO and its options, and hand them to the command as its first argument, a `Recipe`."""
    return _taking_recipe(command, required=True)


def may_load_scenario(command: Command) -> Command:
    """As `loads_scenario`, but without SCENARIO the recipe has only the base pack, the mods and the plugins."""
    return _taking_recipe(command, required=False)


def _taking_recipe(command: Command, *, required: bool) -> Command:
    @click.argument("scenario", required=required)
    @click.option("--seed", type=int, help="Use this seed instead of the scenario's.")
    @click.option("--mod", "mods", multiple=True, metavar="PATH", help="Load this file or pack on top.")
    @click.option(
        "--plugin", "plugins", multiple=True, metavar="FILE", help="Import a .py file, module or installed plugin."
    )
    @click.option("--trust", is_flag=True, help="Let the scenario import the plugins that it lists.")
    @click.option("--set", "settings", multiple=True, metavar="A.B=VALUE", help="Change a value or parameter.")
    @click.option("--agents", type=click.IntRange(0), help="Take only the first N trips of a .scen file.")
    @functools.wraps(command)
    def with_recipe(
        scenario: str | None,
        seed: int | None,
        mods: tuple[str, ...],
        plugins: tuple[str, ...],
        trust: bool,
        settings: tuple[str, ...],
        agents: int | None,
        **others: Any,
    ) -> Any:
        recipe = Recipe({} if scenario is None else scenario, seed, mods, plugins, trust, settings, agents)
        return command(recipe, **others)

    return with_recipe


def chooses_commanders(command: Command) -> Command:
    """Add --blue and --red below `loads_scenario`. They become settings of the recipe."""
    choices = "rush, hold, random, scripted, genetic, trained, net:FILE, counter:FILE, fixed:1,0.5,0 or a plugin's."

    @click.option("--blue", metavar="COMMANDER", help=f"Who commands blue: {choices}")
    @click.option("--red", metavar="COMMANDER", help="Who commands red.")
    @functools.wraps(command)
    def with_commanders(recipe: Recipe, blue: str | None, red: str | None, **others: Any) -> Any:
        with blaming_commanders_on({side: f"--{side}" for side, name in (("blue", blue), ("red", red)) if name}):
            return command(recipe.commanded(blue, red), **others)

    return with_commanders


@contextmanager
def blaming_commanders_on(typed: dict[str, str]) -> Iterator[None]:
    """A fault in a side's commander is put down to what was typed for that side."""
    try:
        yield
    except ValueError as error:
        from ...ecs import ContentError  # only now, so that a command can still start without Numba

        flags = {f"--set battle.forces.{side}.commander": flag for side, flag in typed.items()}
        if not (isinstance(error, ContentError) and any(each.place.file in flags for each in error.problems)):
            raise
        raise ContentError(*dict.fromkeys(_at_flag(problem, flags) for problem in error.problems)) from None


def _at_flag(problem: "Problem", flags: dict[str, str]) -> "Problem":
    """A problem with a setting, put down to the flag that was typed for it."""
    return replace(problem, place=replace(problem.place, file=flags.get(problem.place.file, problem.place.file)))


def loaded_with_warnings(recipe: Recipe) -> "World":
    """`check` looks for more slips than loading notices."""
    from ...content.loading.scenario import Scenario

    world = recipe.load()
    for warning in world.resource(Scenario).told_warnings():
        echo(warning, err=True)
    return world


def announce_compiling() -> None:
    echo("Compiling kernels, which can take a minute. Later runs start at once.", err=True)
