import importlib
import json
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

import click

from ..output import echo

if TYPE_CHECKING:
    from ...bench.results import Finding

SUITES = {
    "paths": ("paths", "run"),
    "diagonals": ("diagonals", "run"),
    "walkers": ("crowds", "run_walkers"),
    "costs": ("crowds", "run_costs"),
    "endless": ("endless", "run"),
    "evacuations": ("evacuations", "run"),
    "ents": ("crowds", "run_ents"),
    "fights": ("fights", "run"),
    "work": ("work", "run"),
    "scale": ("crowds", "run_scale"),
    "growth": ("growth", "run_growth"),
    "edits": ("growth", "run_edits"),
    "files": ("growth", "run_files"),
    "models": ("models", "run"),
    "learners": ("learners", "run"),
    "battles": ("commands", "run_battles"),
    "workers": ("commands", "run_workers"),
    "start": ("commands", "run_start"),
}


@click.command()
@click.argument("suites", nargs=-1, type=click.Choice(list(SUITES)))
@click.option(
    "--maps",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="A folder with the public Moving AI maps and scenarios. By default, maps are generated.",
)
@click.option("--repeats", type=click.IntRange(1), default=3, show_default=True, help="Samples of each figure.")
@click.option("--quick", is_flag=True, help="Tiny sizes, only to see that it all runs.")
@click.option("--json", "as_json", is_flag=True, help="Print every sample as JSON.")
def command(suites: tuple[str, ...], maps: Path | None, repeats: int, quick: bool, as_json: bool) -> None:
    """Measure our speed beside the installed peers'."""
    from ...bench.results import Settings

    findings: list[Finding] = []
    if not as_json:
        echo("| Work | Median | Range | Target | Note |\n|---|---|---|---|---|")
    for suite in suites or SUITES:
        echo(f"Measuring {suite}", err=True)
        module, function = SUITES[suite]
        run = getattr(importlib.import_module(f"...bench.{module}", __package__), function)
        for finding in run(Settings(maps, repeats, quick)):
            findings.append(finding)
            if not as_json:
                echo(_row(finding))
    if as_json:
        echo(json.dumps([asdict(each) | {"value": each.value, "met": each.met} for each in findings]))


def _number(value: float) -> str:
    return f"{float(f'{value:.3g}'):,.0f}" if value >= 100 else f"{value:.3g}"


def _row(finding: "Finding") -> str:
    value = "not measured" if finding.value is None else f"{_number(finding.value)} {finding.unit}"
    spread = f"{_number(min(finding.samples))} to {_number(max(finding.samples))}" if len(finding.samples) > 1 else ""
    bounds = (("at least", finding.at_least), ("at most", finding.at_most))
    target = ", ".join(f"{words} {_number(bound)}" for words, bound in bounds if bound is not None)
    verdict = {True: ": met", False: ": **missed**", None: ""}[finding.met]
    return f"| {finding.work} | {value} | {spread} | {target}{verdict} | {finding.note} |"
