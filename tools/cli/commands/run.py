import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ...parallel.recipe import Recipe
from ..measuring import measures_runs, measuring_options_given
from ..options import FILE, announce_compiling, chooses_commanders, loaded_with_warnings, loads_scenario
from ..output import echo

if TYPE_CHECKING:
    from ....ecs import Event, World
    from ...experiments import Measures
    from ...running import Observer


@click.command()
@loads_scenario
@chooses_commanders
@click.option("--ticks", type=click.IntRange(0), help="Stop after this many more ticks at most.")
@click.option("--json", "as_json", is_flag=True, help="Print the result as JSON, and nothing else.")
@click.option("--quiet", is_flag=True, help="Print only the result, not what happens.")
@click.option("--timings", is_flag=True, help="Print the time that each system took.")
@click.option("--trace", type=FILE, help="Write the state after each tick, as JSON Lines.")
@click.option("--save", type=FILE, help="Write the world as it is at the end, to be run or viewed from there.")
@click.option("--record", type=FILE, help="Write a film of the run.")
@click.option("--metrics", type=FILE, help="Write the summary to this .csv or .jsonl file, and tables beside it.")
@measures_runs
def command(
    recipe: Recipe, ticks: int | None, as_json: bool, quiet: bool, timings: bool, measures: "Measures", **outputs: Any
) -> None:
    """Run a scenario without a window."""
    from ....content.saves.saving import save
    from ....ecs.jit.kernels import CompileWatch
    from ....systems.reporting.event_text import summary
    from ...compiling_ahead import compiling_ahead
    from ...running import run
    from ...trace import to_json

    _check_outputs(outputs)
    with CompileWatch(announce_compiling) as compiling, compiling_ahead(), ExitStack() as files:
        start = time.perf_counter()
        world = loaded_with_warnings(recipe)
        loading = time.perf_counter() - start
        observers: list[Observer] = [] if as_json or quiet else [_narrator()]
        observers += [files.enter_context(each) for each in _writers(world, measures, outputs)]
        compiling_at_load = compiling.seconds
        running = run(world, ticks, observers)
        compiling_in_run = compiling.seconds - compiling_at_load
    if outputs["save"]:
        save(world, outputs["save"])
    seconds = {"load": loading + compiling_in_run, "run": max(running - compiling_in_run, 0.0)}
    result = summary(world) | {"wall_seconds": seconds}
    echo(to_json(result) if as_json else _in_words(world, result))
    if timings:
        for name, spent in world.timings().items():
            echo(f"{name:>20} {1000 * spent:10.1f} ms", err=True)


def _check_outputs(outputs: dict[str, Path | None]) -> None:
    from ...outputs import check_writable

    if not outputs["metrics"] and (given := measuring_options_given()):
        raise click.UsageError(f"{given[0]} needs --metrics FILE")
    flags: dict[Path, str] = {}
    for flag, path in outputs.items():
        if path:
            check_writable(path)
            if (other := flags.setdefault(path.resolve(), flag)) != flag:
                raise click.UsageError(f"--{other} and --{flag} name the same file")


def _writers(
    world: "World", measures: "Measures", outputs: dict[str, Path | None]
) -> Iterator[AbstractContextManager["Observer"]]:
    from ...experiments import recording_metrics
    from ...trace import tracing

    if outputs["trace"]:
        yield tracing(outputs["trace"])
    if outputs["metrics"]:
        yield recording_metrics(world, outputs["metrics"], measures)
    if outputs["record"]:
        from ...viewer import recording

        yield recording(outputs["record"])


def _narrator() -> "Observer":
    """A behaviour that fails again as it did before, with nothing else told of its ent since, is not told again."""
    from ....systems.reporting.event_text import sentence

    failures: dict[str | None, set[str]] = {}

    def tell(world: "World", events: list["Event"]) -> None:
        for event in events:
            if not (words := sentence(world, event)) or words in failures.get(event.who, ()):
                continue
            if event.kind == "gave_up":
                failures.setdefault(event.who, set()).add(words)
            else:
                failures.pop(event.who, None)
            echo(f"{event.tick:>6}  " + words.replace("\n", "\n" + " " * 8))  # so that no text passes for an event

    return tell


def _in_words(world: "World", result: dict[str, Any]) -> str:
    from ....systems.timeline import Timeline, timeline_not_spent

    words = f"{'Finished' if result['finished'] else 'Stopped'} after {result['ticks']} ticks"
    statuses = ["removed" if ent["reason"] == "removed" else ent["status"] for ent in result.get("ents", {}).values()]
    if statuses and "winner" not in result:  # soldiers have no lists to be done with
        counts = {status: statuses.count(status) for status in ("done", "failed", "removed", "running")}
        words += ": " + ", ".join(f"{count} {status}" for status, count in counts.items() if count)
        if not (result["finished"] or counts["running"]) and timeline_not_spent(world):
            words += f"; the timeline goes on until tick {world.resource(Timeline).last_tick}"
    if "winner" in result:
        words += f"; {result['winner']} wins" if result["winner"] else "; no winner"
    return f"{words}. Seed {result['seed']}, hash {result['hash']}."
