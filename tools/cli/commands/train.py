import math
import shlex
import sys
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
from click.core import ParameterSource

from ...parallel.recipe import Recipe
from ..learning import last_changed, learns
from ..options import FILE, announce_compiling, loads_scenario
from ..output import echo
from ..progress import progress_bars

if TYPE_CHECKING:
    from ...training import Preset
    from ...training.budget import Report


@click.command()
@loads_scenario
@click.argument("more", nargs=-1, metavar="[SCENARIO]...")
@learns
@click.option("--general", is_flag=True, help="Write a network that is tied to no field.")
@click.option("--stage", type=click.Choice(["all", "fit", "improve"]), default="all", help="Stop at, or start with.")
@click.option("--solutions", type=FILE, help="Fit to these, from `entworld solve`.")
@click.option("--start", type=FILE, help="Improve these networks, or `trained`.")
@click.option("--resume", is_flag=True, help="Go on from the checkpoint beside --out.")
@click.option(
    "--multiplier",
    type=click.IntRange(1, 100),
    help="Train the thesis's kind of network, with this many hidden units for each road.",
)
@click.option("--rounds", type=click.IntRange(0), help="Rounds of improvement, of 512 matches each.")
@click.option("--curve", type=FILE, help="Where to draw the learning curve. By default, beside --out.")
def command(
    recipe: Recipe,
    more: tuple[str, ...],
    out: Path,
    preset: "Preset",
    stage: str,
    multiplier: int | None,
    rounds: int | None,
    curve: Path | None,
    **others: Any,
) -> None:
    """Train a commander on one scenario or several: solve, fit, and improve by play.

    The scenario `generated` is an endless supply of fields and buildings.
    """
    from ....ecs.jit.kernels import CompileWatch
    from ...training import charts, train
    from ...training.checkpoints import backup_of

    preset, resume = _adjusted(preset, stage, multiplier, rounds, others), others["resume"]
    settings = None if resume and rounds is None else preset
    if curve:
        charts.check_drawable(curve)
    if preset.rounds:
        charts.can_draw()  # imports matplotlib now, while the workers start
    if out.is_file() and not resume:
        echo(f"The {out} that is there will be kept as {backup_of(out)}. --resume would go on from it.", err=True)
    typed = shlex.join(["entworld", *sys.argv[1:]]) if sys.argv[1:2] == ["train"] else None
    before = last_changed(out)
    try:
        with CompileWatch(announce_compiling), progress_bars() as report:
            progress = partial(_report, report, others["minutes"])
            recipes = [recipe, *(replace(recipe, scenario=each) for each in more)]
            origin = train(recipes, out, settings, progress=progress, command=typed, **others).origin
    except KeyboardInterrupt:
        _tell_what_is_left(out, curve, has_written=last_changed(out) not in (before, None))
        raise
    for side, fit in origin["fit"].items() if "fit" in origin and not resume else ():
        echo(f"Fitted {side} to {fit['examples']} examples, with an error of {fit['error']:.4f}.")
    if tests := origin.get("tests"):
        scores = ", ".join(f"{share:.0%} against {name}" for name, share in tests[-1].items() if name != "matches")
        echo(f"Improved over {tests[-1]['matches']:,} matches. The last test won {scores}.")
        echo(_draw_curve(out, curve))
    echo(f"Wrote {out}. Play it with --blue {shlex.quote(f'net:{out}')}")


def _report(report: "Report", minutes: float, stage: str, done: float, remark: str) -> None:
    from ...training.trainer import RESUME

    if stage == RESUME:
        limit = f"for at most {minutes:g} minutes" if math.isfinite(minutes) else "with no limit of --minutes"
        echo(f"Resuming {remark}, {limit}.", err=True)
    else:
        report(stage, done, remark)


def _draw_curve(out: Path, curve: Path | None) -> str:
    from ...training import charts

    if not (charts.can_draw() and out.is_file()):
        return f"Learning curve: {charts.NEEDS_EXTRA if out.is_file() else 'none'}"
    curve = curve or out.with_name(f"{out.stem}.curve.png")
    charts.draw_learning_curve(out, curve)
    return f"Learning curve: {curve}"


def _tell_what_is_left(out: Path, curve: Path | None, *, has_written: bool) -> None:
    from ...training.checkpoints import checkpoint_beside

    if not has_written:
        echo(f"Interrupted before there were networks to write to {out}.", err=True)
    elif checkpoint_beside(out).exists():
        echo(f"Interrupted. {out} has the best networks so far, and --resume goes on from there.", err=True)
        echo(_draw_curve(out, curve), err=True)
    else:
        echo(f"Interrupted. {out} has the first networks, which --start can improve.", err=True)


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
    source_of = click.get_current_context().get_parameter_source
    typed = [name for name in ("preset", "examples", "multiplier") if source_of(name) is not ParameterSource.DEFAULT]
    if typed and (given["start"] or given["resume"]):
        raise click.UsageError(f"--{typed[0]} has no use with {sources[0]}, whose networks are already made")
    if multiplier:
        preset = replace(preset, multiplier=multiplier, least_hidden=1)
    if stage == "improve" or given["start"] or given["resume"]:
        preset = replace(preset, examples=0, rounds=PRESETS["default"].rounds)
    if given["solutions"] and "examples" not in typed:
        preset = replace(preset, examples=sys.maxsize)
    return replace(preset, rounds=0 if stage == "fit" else preset.rounds if rounds is None else rounds)
