from pathlib import Path

import click

from ..output import echo


@click.command()
@click.argument("folder", type=click.Path(path_type=Path))
def command(folder: Path) -> None:
    """Make a starter mod, with a plugin, a demo and a test."""
    from ...starter import make_starter

    for path in make_starter(folder):
        echo(path)
    echo(f'\nRun it:   entworld run "{folder}" --trust\nTest it:  python -m pytest "{folder}"')
