"""Runs a scenario for each combination of values and each seed, and gathers the tables."""

import logging
import shlex
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from ...content.loading.scenario import Scenario, Source
from ...ecs import ContentError, World
from ..parallel.errors import WorkerDied
from ..parallel.executor import Workers, each_result
from ..parallel.recipe import Recipe
from ..running import run
from .columns import Columns, columns_of, table_in_memory
from .intervals import varied_columns
from .journal import Journal, journal_at
from .metrics import COLUMNS, Measures, Meter
from .tables import Row, check_table_path, companion, table_file
from .variants import Variant, Variations, read_variations, variants_of

DEFAULT_TICKS = 100_000
"""Ends a run whose scenario has no limit of its own, so that one stuck run cannot hold up a sweep for ever."""


@dataclass(frozen=True, slots=True)
class _Run:
    recipe: Recipe
    ticks: int | None
    measures: Measures


class Study(list[Row]):
    """A row for each run of a sweep."""

    tables: dict[str, Columns]
    """By name, as columns. The others than `summary` are here only if they went to no file."""


def sweep(
    scenario: Source | Recipe,
    vary: Variations = (),
    *,
    seeds: int = 1,
    out: str | Path | None = None,
    ticks: int | None = None,
    measures: Measures | None = None,
    workers: int | Workers | None = 1,
    scheduler: str | None = None,
    progress: Callable[[int, int], object] = lambda done, runs: None,
    **loading: Any,
) -> Study:
    """Run every combination of the values in `vary` with the same `seeds` seeds, and return a row for each run.

    `vary` maps dotted paths, parameters or `mods` to lists. Other keywords are those of `load`, and its `seed`
    is the first. With `out`, the rows go to that .csv or .jsonl file and the other tables beside it, and a sweep
    that was cut short goes on where it was. Without it, all tables are in the result's `tables`, and no file is
    written. The rows are the same for any `workers` or Dask `scheduler`.
    """
    if loading and isinstance(scenario, Recipe):
        raise TypeError(f"a Recipe already says how to load, so {next(iter(loading))}= has no use")
    recipe = scenario if isinstance(scenario, Recipe) else Recipe.of(scenario, **loading)
    measures, out = measures or Measures(), None if out is None else Path(out)
    if out:
        check_table_path(out)
    variants = variants_of(recipe, read_variations(vary), seeds)
    first_seed = _first_that_loads(variants, measures).seed
    plan: list[tuple[str, Variant, _Run]] = []
    for variant in variants:
        packed = variant.recipe.packed()
        content = packed.fingerprint(ticks, measures)
        for seed in range(first_seed, first_seed + seeds):
            plan.append((f"{content} {seed}", variant, _Run(replace(packed, seed=seed), ticks, measures)))

    with ExitStack() as stack:
        journal = stack.enter_context(journal_at(out.with_name(f"{out.name}.journal"))) if out else Journal()
        waiting = {key: task for key, _, task in plan if key not in journal}
        done = len(plan) - len(waiting)
        progress(done, len(plan))
        for key, result in stack.enter_context(each_result(Workers.of(workers, scheduler), _perform, waiting)):
            journal.add(key, _failure(result) if isinstance(result, WorkerDied) else result)
            progress(done := done + 1, len(plan))
        for warning in dict.fromkeys(each for key, _, _ in plan for each in journal[key].get("warnings", ())):
            logging.getLogger(__name__).warning("%s", warning)
        rows, keys = Study(_rows(plan, journal)), [key for key, _, _ in plan]
        rows.tables = {"summary": columns_of(rows)}
        if out:
            _write_tables(out, keys, rows, journal)
        else:
            rows.tables |= _gather_tables(keys, rows, journal)
    return rows


def _first_that_loads(variants: list[Variant], measures: Measures) -> World:
    """A fault that all variants share is bad input, not a result."""
    errors = []
    for variant in variants:
        try:
            world = variant.recipe.load()
            Meter(world, measures, {})
            return world
        except ContentError as error:
            errors.append(error)
    raise errors[0]


def _perform(task: _Run) -> dict[str, Any]:
    try:
        world = task.recipe.load()
        tables: dict[str, list[Row]] = {name: [] for name in task.measures.tables_for(world)}
        meter = Meter(world, task.measures, {name: rows.append for name, rows in tables.items()})
        unlimited = task.ticks is None and world.resource(Scenario).ticks is None
        warnings = world.resource(Scenario).told_warnings()
        run(world, DEFAULT_TICKS if unlimited else task.ticks, [meter])
        return {"summary": meter.finish(world), "tables": tables, "warnings": warnings}
    except Exception as error:
        if isinstance(error.__cause__, KeyboardInterrupt):  # how Numba reports Ctrl-C from some kernels
            raise KeyboardInterrupt from None
        return _failure(error)


def _failure(error: Exception) -> dict[str, Any]:
    kind = "" if isinstance(error, ContentError | WorkerDied) else f"{type(error).__name__}: "
    message = "; ".join([*f"{kind}{error}".splitlines(), *getattr(error, "__notes__", ())])
    return {"summary": {"error": message}, "tables": {}}


def _rows(plan: list[tuple[str, Variant, _Run]], journal: Journal) -> list[Row]:
    summaries = [journal[key]["summary"] for key, _, _ in plan]
    results = dict.fromkeys(["seed", "hash", *(key for summary in summaries for key in summary if key != "error")])
    taken, rows = {"run", "error", "arguments", *results}, []
    for number, ((_, variant, task), summary) in enumerate(zip(plan, summaries), 1):
        values = {f"set.{path}" if path in taken else path: value for path, value in variant.values.items()}
        arguments = replace(variant.recipe, seed=task.recipe.seed).arguments()
        if arguments and task.ticks is not None:
            arguments += ["--ticks", str(task.ticks)]
        row = {"run": number, **values, **results, "error": None, **summary, "seed": task.recipe.seed}
        rows.append(row | {"arguments": shlex.join(arguments) or None})
    return rows


def _gather_tables(keys: list[str], rows: list[Row], journal: Journal) -> dict[str, Columns]:
    """Each row begins with its run's number, varied values and seed, so that no join is needed."""
    tables, writers, varied = {}, {}, varied_columns(rows)
    for key, summary in zip(keys, rows):
        for name, table in journal[key]["tables"].items():
            values = {f"set.{path}" if path in COLUMNS[name] else path: summary[path] for path in varied}
            lead = {"run": summary["run"], **values, "seed": summary["seed"]}
            if name not in tables:
                tables[name], writers[name] = table_in_memory([*lead, *COLUMNS[name]])
            for row in table:
                writers[name](lead | row)
    return tables


def _write_tables(out: Path, keys: list[str], rows: list[Row], journal: Journal) -> None:
    """The summary comes last, so that its presence means that all are whole."""
    with ExitStack() as files:
        writers = {}
        for number, key in enumerate(keys, 1):
            for name, table in journal[key]["tables"].items():
                if name not in writers:
                    writers[name] = files.enter_context(table_file(companion(out, name), ("run", *COLUMNS[name])))
                for row in table:
                    writers[name]({"run": number, **row})
    with table_file(out, list(rows[0])) as write:
        for row in rows:
            write(row)
