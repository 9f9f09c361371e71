from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ...parallel.recipe import Recipe
from ..measuring import measures_runs
from ..options import FILE, announce_compiling, chooses_commanders, loads_scenario
from ..output import echo
from ..progress import progress_bars
from ..workers import uses_workers

if TYPE_CHECKING:
    from ...experiments.intervals import Estimate


@click.command()
@loads_scenario
@chooses_commanders
@click.option("--vary", multiple=True, metavar="'A.B=[1, 2]'", help="Try each of these values. `mods` takes files.")
@click.option("--seeds", type=click.IntRange(1), default=1, help="Runs for each combination, from --seed upwards.")
@click.option("--out", type=FILE, required=True, help="A .csv or .jsonl file with a row a run. Others go beside it.")
@click.option("--ticks", type=click.IntRange(0), help="Stop each run after this many ticks at most.")
@click.option("--plot", "picture", type=FILE, help="Draw the finishing times in this .png, .svg or .pdf file.")
@measures_runs
@uses_workers
def command(recipe: Recipe, vary: list[str], out: Path, picture: Path | None, **others: Any) -> None:
    """Run a scenario for each combination of values, with several seeds.

    If it is cut short, the same command goes on where it was.
    """
    from ....ecs.jit.kernels import CompileWatch
    from ...experiments import plot, sweep
    from ...experiments.intervals import estimates, varied_columns
    from ...experiments.plots import DEFAULT_RESULT
    from ...training.charts import check_drawable

    if picture:
        check_drawable(picture)
    try:
        with CompileWatch(announce_compiling), progress_bars() as report:

            def progress(done: int, runs: int) -> None:
                report("Runs", done / runs, f"{done} of {runs}")

            rows = sweep(recipe, vary, out=out, progress=progress, **others)
    except KeyboardInterrupt:
        echo("Interrupted. The same command goes on from the runs that have finished.", err=True)
        raise
    failed = [row for row in rows if row["error"]]
    if len(failed) < len(rows):
        varied = varied_columns(rows)
        if any(row.get(DEFAULT_RESULT) is not None for row in rows):
            for estimate in estimates(rows, DEFAULT_RESULT, varied):
                echo(_in_words(varied, estimate))
        else:
            echo(f"No run has a finishing time. `entworld plot {out} --y COLUMN --out plot.png` draws another result.")
        if cut_short := sum(row.get("finished") is False for row in rows):
            echo(f"{cut_short} of the runs ran out of ticks, with an ent, the timeline or a plugin still going on.")
        if given_up := sum(bool(row.get("finished") and row.get("failed")) for row in rows):
            echo(f"In {given_up} of the runs an ent failed. The table `ents` says why.")
        if picture:
            plot(rows, picture)
    if failed:
        echo(f"{len(failed)} of the runs failed. Run {failed[0]['run']}: {failed[0]['error']}", err=True)
    echo(f"Wrote {len(rows)} row{'s' * (len(rows) > 1)} to {out}.")


def _in_words(varied: list[str], estimate: "Estimate") -> str:
    from ...experiments.plots import label

    count = len(estimate.values)
    words = f"{count} of {count + estimate.missing} runs have a finishing time"
    if estimate.mean is not None:
        words += f", {estimate.mean:.1f} s on average"
    if estimate.interval:
        words += f" (95% interval {estimate.interval[0]:.1f} to {estimate.interval[1]:.1f})"
    values = ", ".join(f"{name}={label(value)}" for name, value in zip(varied, estimate.group))
    return f"{values}: {words}" if values else words
