import click

from ..output import echo


@click.command()
def command() -> None:
    """Show the bundled scenarios and prototypes, and the installed plugins."""
    from ....content.io.yaml_nodes import read_yaml
    from ....content.loading.documents import bundled
    from ....content.loading.plugins import installed
    from ...explaining import rulebook_of
    from ...parallel.recipe import Recipe

    width = max(map(len, bundled()))
    echo("Scenarios:")
    for name, path in bundled().items():
        description = read_yaml(path).mapping().get("description")
        echo(f"  {name:<{width}}  {description.text() if description else ''}")
    lists = {"Prototypes": rulebook_of(Recipe({})).registry["prototype"].names(), "Installed plugins": installed()}
    for title, names in lists.items():
        if names:
            text = click.wrap_text(", ".join(sorted(names)), initial_indent="  ", subsequent_indent="  ")
            echo(f"\n{title}:\n{text}")
