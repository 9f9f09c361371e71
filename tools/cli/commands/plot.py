from pathlib import Path

import click

from ..options import FILE


@click.command()
@click.argument("table", type=FILE)
@click.option("--out", type=FILE, required=True, help="A .png, .svg or .pdf file.")
@click.option("--y", metavar="COLUMN", help="What to draw. By default, finish_seconds.")
@click.option("--x", metavar="COLUMN", help="What to draw it against. By default, the first varied value.")
def command(table: Path, out: Path, y: str | None, x: str | None) -> None:
    """Draw a column of a sweep's table, with means and 95% intervals, or the learning curve of an .npz of networks."""
    if table.suffix.lower() == ".npz":
        from ...training.charts import draw_learning_curve

        if x or y:
            raise click.UsageError("--x and --y have no use with a learning curve")
        return draw_learning_curve(table, out)
    from ...experiments.plots import DEFAULT_RESULT, plot

    plot(table, out, y=y or DEFAULT_RESULT, x=x)
