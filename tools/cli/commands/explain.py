from dataclasses import replace
from pathlib import Path

import click

from ...parallel.recipe import Recipe
from ..options import may_load_scenario
from ..output import echo


@click.command()
@may_load_scenario
@click.argument("names", nargs=-1)
def command(recipe: Recipe, names: tuple[str, ...]) -> None:
    """Show a prototype or an entity resolved, with the file and line of each value.

    NAMES may also be components, steps, conditions, scores and actions. Without any, show the files in load
    order and the pipeline. Without SCENARIO, look in the base pack, the mods and the plugins.
    """
    from ....content.loading.documents import bundled
    from ...explaining import explanation, overview, rulebook_of

    first = recipe.scenario
    if isinstance(first, str) and not names and not (first in bundled() or Path(first).exists() or Path(first).suffix):
        recipe, names = replace(recipe, scenario={}), (first,)
    rulebook = rulebook_of(recipe)
    echo("\n\n".join(explanation(rulebook, name) for name in names) or overview(rulebook))
