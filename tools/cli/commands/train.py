import shlex
import sys
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
from click.core import ParameterSource

from ...recipe import Recipe
from ..learning import learns
from ..options import FILE, announce_compiling, loads_scenario
from ..progress import progress_bars

if TYPE_CHECKING:
    from ...training import Preset


@click.command()
@loads_scenario
@learns
@click.option("--stage", type=click.Choice(["all", "fit", "improve"]), default="all", help="Stop at, or start with.")
@click.option("--solutions", type=FILE, help="Fit to these, from `entworld solve`.")
@click.option("--start", type=FILE, help="Improve these networks.")
@click.option("--resume", is_flag=True, help="Go on from the checkpoint beside --out.")
@click.option("--multiplier", type=click.IntRange(1, 100), help="Units in a hidden layer, for each road.")
@click.option("--rounds", type=click.IntRange(0), help="Rounds of improvement, of 512 matches each.")
@click.option("--curve", type=FILE, help="Where to draw the learning curve. By default, beside --out.")
def command(
    recipe: Recipe,
    out: Path,
    preset: "Preset",
    stage: str,
    multiplier: int | None,
    rounds: int | None,
    curve: Path | None,
    **others: Any,
) -> None:
    """Train both sides' networks: solve, fit, and improve by play."""
    from ....ecs.kernels import CompileWatch
    from ...training import charts, train

    preset = _adjusted(preset, stage, multiplier, rounds, others)
    as_planned = others["resume"] and rounds is None
    if curve:
        charts.check_drawable(curve)
    can_draw = bool(preset.rounds) and charts.can_draw()  # imports matplotlib now, while the workers start
    typed = shlex.join(["entworld", *sys.argv[1:]]) if sys.argv[1:2] == ["train"] else None
    before = out.stat().st_mtime_ns if out.exists() else None
    try:
        with CompileWatch(announce_compiling), progress_bars() as report:
            origin = train(recipe, out, None if as_planned else preset, progress=report, command=typed, **others).origin
    except KeyboardInterrupt:
        if out.exists() and out.stat().st_mtime_ns != before:
            click.echo(f"Interrupted. {out} has the best networks so far.", err=True)
        raise
    for side, fit in origin.get("fit", {}).items():
        click.echo(f"Fitted {side} to {fit['examples']} examples, with an error of {fit['error']:.4f}.")
    if tests := origin.get("tests"):
        scores = ", ".join(f"{share:.0%} against {name}" for name, share in tests[-1].items() if name != "matches")
        click.echo(f"Improved over {tests[-1]['matches']:,} matches. The last test won {scores}.")
        if can_draw:
            curve = curve or out.with_name(f"{out.stem}.curve.png")
            charts.draw_win_rates(curve, {Path(str(recipe.scenario)).stem: tests}, "matches", "Matches played")
        click.echo(f"Learning curve: {curve or charts.NEEDS_EXTRA}")
    click.echo(f"Wrote {out}. Play it with --blue {shlex.quote(f'net:{out}')}")


def _adjusted(
    preset: "Preset", stage: str, multiplier: int | None, rounds: int | None, given: dict[str, Any]
) -> "Preset":
    from ...training import PRESETS

    sources = [f"--{name}" for name in ("solutions", "start", "resume") if given[name]]
    if len(sources) > 1:
        raise click.UsageError(f"{' and '.join(sources)} are different places to start from; give one")
    if sources and stage == ("improve" if given["solutions"] else "fit"):
        raise click.UsageError(f"{sources[0]} has no use with --stage {stage}")
    if stage == "fit" and rounds:
        raise click.UsageError("--rounds has no use with --stage fit")
    if multiplier and (given["start"] or given["resume"]):
        raise click.UsageError(f"--multiplier has no use with {sources[0]}, whose networks have their size")
    if multiplier:
        preset = replace(preset, multiplier=multiplier, least_hidden=1)
    if stage == "improve" or given["start"] or given["resume"]:
        preset = replace(preset, examples=0, rounds=PRESETS["default"].rounds)
    if given["solutions"] and click.get_current_context().get_parameter_source("examples") is ParameterSource.DEFAULT:
        preset = replace(preset, examples=sys.maxsize)
    return replace(preset, rounds=0 if stage == "fit" else preset.rounds if rounds is None else rounds)
