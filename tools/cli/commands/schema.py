import json
from pathlib import Path

import click

from ...parallel.recipe import Recipe
from ..options import FILE, may_load_scenario
from ..output import echo


@click.command()
@may_load_scenario
@click.option("--markdown", is_flag=True, help="Make a reference for people instead.")
@click.option("--out", type=FILE, help="Write it to this file.")
def command(recipe: Recipe, markdown: bool, out: Path | None) -> None:
    """Print a JSON Schema of scenarios, for editors.

    It includes what SCENARIO, the mods and the plugins define.
    """
    from ....content.docgen.reference import Reference
    from ....content.docgen.schema import json_schema
    from ....ecs.atomic_write import replacing
    from ...explaining import rulebook_of

    registry = rulebook_of(recipe).registry
    text = Reference(registry).whole() if markdown else json.dumps(json_schema(registry), indent=1) + "\n"
    if out is None:
        echo(text, nl=False)
        return
    with replacing(out) as temporary:
        temporary.write_text(text, encoding="utf-8", newline="\n")
