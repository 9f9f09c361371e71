import json
from pathlib import Path
from typing import Any

import click

from ...parallel.executor import Workers
from ...parallel.recipe import Recipe
from ..options import FILE, announce_compiling, chooses_commanders, loads_scenario
from ..output import echo
from ..progress import progress_bars
from ..workers import uses_workers


@click.command()
@loads_scenario
@chooses_commanders
@uses_workers
@click.option("--matches", type=click.IntRange(1, 10**7), default=100, show_default=True, help="How many to play.")
@click.option("--swap", is_flag=True, help="Change sides for every other match. Wins stay with the commander.")
@click.option("--batch", type=click.IntRange(1, 4096), help="Matches to a world. By default 128, where that is safe.")
@click.option("--zone-graph", is_flag=True, help="Play a battle on tiles on its derived zone graph.")
@click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")
@click.option("--out", type=FILE, help="Write a CSV row for each match.")
def command(
    recipe: Recipe,
    workers: Workers,
    matches: int,
    swap: bool,
    zone_graph: bool,
    batch: int | None,
    as_json: bool,
    out: Path | None,
) -> None:
    """Play two commanders against each other, and count their wins."""
    from ....ecs.jit.kernels import CompileWatch
    from ...matches import play_matches
    from ...outputs import check_writable

    if out:
        check_writable(out)
    with CompileWatch(announce_compiling), progress_bars() as report:
        series = play_matches(
            recipe,
            matches,
            swap=swap,
            zone_graph=zone_graph,
            batch=batch,
            workers=workers,
            progress=lambda done: report("Matches", done / matches, ""),
        )
    if out:
        series.write_csv(out)
    echo(json.dumps(series.summary()) if as_json else _in_words(series.summary()))


def _in_words(summary: dict[str, Any]) -> str:
    count, lines = summary["matches"], []
    for side in ("blue", "red"):
        result = summary[side]
        who = f"{result['commander']} (--{side})" if summary["swap"] else f"{side} ({result['commander']})"
        low, high = result["interval"]
        lines.append(
            f"{who} wins {result['wins']}: {result['wins'] / count:.1%} (95% interval {low:.1%} to {high:.1%})"
        )
        if summary["swap"]:
            lines[-1] += "; " + ", ".join(
                "{wins} of {matches} as {0}".format(played, **result[f"as_{played}"]) for played in ("blue", "red")
            )
    sides = ", changing sides" if summary["swap"] else ""
    return "\n".join([*lines, f"{summary['draws']} drawn, of {count} matches{sides}. Seed {summary['seed']}."])
