import json
from pathlib import Path

import click

from ...parallel.executor import Workers
from ...parallel.recipe import Recipe
from ..options import FILE, announce_compiling, loads_scenario
from ..output import echo
from ..progress import progress_bars
from ..workers import uses_workers

STUDIES = ("training_times", "wins_table", "examples_curve", "genetic_search", "stages")


@click.command()
@loads_scenario
@uses_workers
@click.option("--out", type=click.Path(file_okay=False, path_type=Path), help="A folder for JSON and the picture.")
@click.option("--only", type=click.Choice(STUDIES), multiple=True, help="Run this study, and not all.")
@click.option("--matches", type=click.IntRange(1), default=400, show_default=True, help="For each win rate.")
@click.option("--examples", type=click.IntRange(1), default=3000, show_default=True, help="Where the curve ends.")
@click.option("--networks", type=FILE, help="The improved networks to judge, instead of the bundled one.")
def command(
    recipe: Recipe, workers: Workers, out: Path | None, only: tuple[str, ...], networks: Path | None, **sizes: int
) -> None:
    """Repeat the thesis's experiments on learning, and measure each stage."""
    from ....components.battle.plan import Battle
    from ....content.battle.network_files import read_networks
    from ....ecs.atomic_write import replacing
    from ....ecs.jit.kernels import CompileWatch
    from ...arena import load_battle
    from ...outputs import check_writable
    from ...parallel.executor import executor
    from ...training.studies import Studies, as_markdown

    improved = read_networks(networks, load_battle(recipe).resource(Battle).graph).networks if networks else None
    if out:
        out.mkdir(parents=True, exist_ok=True)
        check_writable(out / "tables.json")
    with CompileWatch(announce_compiling), executor(workers) as pool:
        for name in only or STUDIES:
            with progress_bars() as report:
                studies = Studies(recipe, pool, report, **sizes)
                rows = studies.stages(improved) if name == "stages" else getattr(studies, name)()
            echo(f"## {name}\n\n{as_markdown(rows)}\n")
            if out:
                with replacing(out / f"{name}.json") as temporary:
                    temporary.write_text(json.dumps(rows, indent=1), encoding="utf-8")
                if name == "examples_curve":
                    _draw(out / f"{name}.png", rows)


def _draw(path: Path, rows: list[dict[str, float]]) -> None:
    from ...training import charts

    if not charts.can_draw():
        echo(f"{path}: {charts.NEEDS_EXTRA}", err=True)
        return
    panels: dict[str, list[dict[str, float]]] = {}
    for row in rows:
        panels.setdefault(f"Preset: {row['preset']}", []).append({k: v for k, v in row.items() if k != "preset"})
    charts.draw_win_rates(path, panels, "examples", "Examples fitted, for each side", log=True)
