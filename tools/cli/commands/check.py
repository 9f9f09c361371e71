import click

from ...recipe import Recipe
from ..options import loads_scenario


@click.command()
@loads_scenario
def command(recipe: Recipe) -> None:
    """Report every error in a scenario."""
    recipe.load()
    click.echo(f"{recipe.scenario}: no errors")
