import click


@click.command()
def command() -> None:
    """Show the bundled scenarios."""
    from ....content.documents import bundled
    from ....content.yaml_nodes import read_yaml

    width = max(map(len, bundled()))
    for name, path in bundled().items():
        click.echo(f"{name:<{width}}  {read_yaml(path).mapping()['description'].text()}")
