"""Whole commands: battles, two workers against one, and starting up. These are timed by the wall clock."""

import os
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

from ..matches import play_matches
from ..parallel.recipe import Recipe
from .results import Finding, Settings, check, timed

ENTWORLD = ("-m", "entworld.tools.cli")


def _seconds(*arguments: str, environment: dict[str, str] | None = None, saying: str = "") -> float:
    start = time.perf_counter()
    result = subprocess.run([sys.executable, *arguments], capture_output=True, env=os.environ | (environment or {}))
    check(result.returncode == 0, f"{' '.join(arguments)} failed: {result.stderr.decode(errors='replace')}")
    check(saying.encode() in result.stderr, f"{' '.join(arguments)} did not say '{saying}'")
    return time.perf_counter() - start


def run_battles(settings: Settings) -> list[Finding]:
    recipe = Recipe("thirteen_roads").setting("battle.forces.blue.commander", "scripted")
    recipe = recipe.setting("battle.forces.red.commander", "rush")
    play_matches(recipe, 2)
    finding = Finding("Battles, one core", "simulated seconds a second", at_least=30_000)
    for _ in range(settings.repeats):
        seconds, series = timed(lambda: play_matches(recipe, 10 if settings.quick else 1000))
        finding.samples.append(series.summary()["simulated_seconds"] / seconds)
    return [finding]


def run_workers(settings: Settings) -> list[Finding]:
    findings = []
    rounds, seeds = ("1", "2") if settings.quick else ("40", "80")
    with tempfile.TemporaryDirectory() as folder:
        for name, suffix, *arguments in (
            ("train", ".npz", "thirteen_roads", "--stage", "improve", "--rounds", rounds),
            ("sweep", ".csv", "house", "--seeds", seeds),
        ):
            runs = (
                _seconds(*ENTWORLD, name, *arguments, "--workers", workers, "--out", str(Path(folder, f"{n}{suffix}")))
                for n, workers in enumerate("2" + "12" * settings.repeats)
            )
            next(runs)  # it only fills the kernel cache
            ratios = [one / two for one, two in zip(runs, runs)]
            findings.append(Finding(f"`{name}`, two workers", "times one worker", ratios, at_least=1.7))
    return findings


def run_start(settings: Settings) -> list[Finding]:
    helping = Finding("`--help`", "times importing NumPy", at_most=3)
    warm = Finding("A warm `run house`", "times importing Numba", at_most=3)
    cold = Finding("The first `run house`", "seconds", at_most=30)
    with tempfile.TemporaryDirectory() as cache:
        # As after an installation, both sides start from byte code, whatever this shell has set.
        fresh = {"NUMBA_CACHE_DIR": cache, "PYTHONPYCACHEPREFIX": cache, "PYTHONDONTWRITEBYTECODE": ""}
        seconds = partial(_seconds, environment=fresh)
        seconds("-c", "import numba, entworld.content, entworld.systems.builtin")
        seconds(*ENTWORLD, "--help")
        cold.samples.append(seconds(*ENTWORLD, "run", "house", saying="Compiling"))
        for _ in range(settings.repeats):
            helping.samples.append(seconds(*ENTWORLD, "--help") / seconds("-c", "import numpy"))
            warm.samples.append(seconds(*ENTWORLD, "run", "house") / seconds("-c", "import numba"))
    return [helping, warm, cold]
