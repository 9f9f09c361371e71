import time
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ...recipe import Recipe
from ..options import announce_compiling, chooses_commanders, loads_scenario

if TYPE_CHECKING:
    from ....ecs import Event, World

FILE = click.Path(dir_okay=False, path_type=Path)


@click.command()
@loads_scenario
@chooses_commanders
@click.option("--ticks", type=click.IntRange(0), help="Stop after this many more ticks at most.")
@click.option("--json", "as_json", is_flag=True, help="Print the result as JSON, and nothing else.")
@click.option("--quiet", is_flag=True, help="Print only the result, not what happens.")
@click.option("--timings", is_flag=True, help="Print the time that each system took.")
@click.option("--trace", type=FILE, help="Write the state after each tick, as JSON Lines.")
def command(recipe: Recipe, ticks: int | None, as_json: bool, quiet: bool, timings: bool, trace: Path | None) -> None:
    """Run a scenario without a window."""
    from ....ecs.kernels import CompileWatch
    from ....systems.telling import summary
    from ...running import Observer, run
    from ...trace import to_json, tracing

    with CompileWatch(announce_compiling) as compiling, ExitStack() as files:
        start = time.perf_counter()
        world = recipe.load()
        loading, compiling_at_load = time.perf_counter() - start, compiling.seconds
        observers: list[Observer] = [] if as_json or quiet else [_tell]
        if trace:
            observers.append(files.enter_context(tracing(trace)))
        running = run(world, ticks, observers)
        compiling_in_run = compiling.seconds - compiling_at_load
    seconds = {"load": loading + compiling_in_run, "run": max(running - compiling_in_run, 0.0)}
    result = summary(world) | {"wall_seconds": seconds}
    click.echo(to_json(result) if as_json else _in_words(result))
    if timings:
        for name, spent in world.timings().items():
            click.echo(f"{name:>20} {1000 * spent:10.1f} ms", err=True)


def _tell(world: "World", events: list["Event"]) -> None:
    from ....systems.telling import sentence

    for event in events:
        if words := sentence(world, event):
            click.echo(f"{event.tick:>6}  {words}")


def _in_words(result: dict[str, Any]) -> str:
    words = f"{'Finished' if result['finished'] else 'Stopped'} after {result['ticks']} ticks"
    if statuses := [ent["status"] for ent in result.get("ents", {}).values()]:
        counts = {status: statuses.count(status) for status in ("done", "failed", "running")}
        words += ": " + ", ".join(f"{count} {status}" for status, count in counts.items() if count)
    if "winner" in result:
        words += f"; {result['winner']} wins" if result["winner"] else "; no winner"
    return f"{words}. Seed {result['seed']}, hash {result['hash']}."
