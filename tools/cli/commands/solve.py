from pathlib import Path
from typing import TYPE_CHECKING

import click

from ...parallel.executor import Workers
from ...parallel.recipe import Recipe
from ..learning import last_changed, learns
from ..options import announce_compiling, loads_scenario
from ..output import echo
from ..progress import progress_bars

if TYPE_CHECKING:
    from ...training import Preset


@click.command()
@loads_scenario
@learns
def command(recipe: Recipe, out: Path, preset: "Preset", minutes: float, workers: Workers) -> None:
    """Find good coefficients for many situations, by the genetic algorithm.

    The file is a table if its name ends in .csv, and otherwise NumPy's .npz.
    """
    from ....ecs.jit.kernels import CompileWatch
    from ...training import solve

    before = last_changed(out)
    try:
        with CompileWatch(announce_compiling), progress_bars() as report:
            solutions = solve(recipe, out, preset, minutes=minutes, workers=workers, progress=report)
    except KeyboardInterrupt:
        kept = f"{out} has the solutions so far" if last_changed(out) != before else "There were no solutions yet"
        echo(f"Interrupted. {kept}.", err=True)
        raise
    echo(f"{out}: {len(solutions.of_side(0))} solutions for blue and {len(solutions.of_side(1))} for red")
