import re
import time
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import click

from ...parallel.recipe import Recipe
from ..options import FILE, announce_compiling, chooses_commanders, loaded_with_warnings, loads_scenario
from ..output import echo


def _read_size(_: click.Context, __: click.Parameter, text: str | None) -> tuple[int, int] | None:
    if text is None:
        return None
    if not (found := re.fullmatch(r"([0-9]{1,9})x([0-9]{1,9})", text.lower())):
        raise click.BadParameter(f"expected a width and a height, such as 1280x800, found {text!r}")
    return int(found[1]), int(found[2])


@click.command()
@loads_scenario
@chooses_commanders
@click.option("--ticks", type=click.IntRange(0), help="Show this many ticks at most.")
@click.option("--start", type=click.IntRange(0), default=0, help="Play up to this tick before showing anything.")
@click.option(
    "--speed", type=click.FloatRange(0, min_open=True), help="Ticks a second: 4 in a window, and 10 in a film."
)
@click.option("--paused", is_flag=True, help="Open the window paused.")
@click.option("--size", callback=_read_size, metavar="WxH", help="1280x800 for a window, and 960x600 for a film.")
@click.option("--select", metavar="NAME", help="Inspect this entity, zone or side.")
@click.option("--follow", is_flag=True, help="Keep the selection in the middle.")
@click.option("--overlay", "overlays", multiple=True, metavar="NAME", help="Switch this overlay on.")
@click.option("--floor", metavar="FLOOR", help="Show this floor alone.")
@click.option("--zoom", type=float, help="Points a tile. By default everything fits.")
@click.option("--plain", is_flag=True, help="Show the plan and the built-in drawings, in place of your images.")
@click.option("--record", type=FILE, help="On closing, film the run as it was played: .gif, .mp4 or .png.")
@click.option("--trace", type=FILE, help="On closing, write the state after each tick, as JSON Lines.")
@click.option("--save", "save_to", type=FILE, help="On closing, save the world.")
@click.option("--json", "as_json", is_flag=True, help="On closing, print the result as JSON.")
@click.option("--no-window", is_flag=True, help="Only write the files, which needs no display.")
def command(
    recipe: Recipe,
    ticks: int | None,
    start: int,
    speed: float | None,
    paused: bool,
    record: Path | None,
    trace: Path | None,
    save_to: Path | None,
    as_json: bool,
    no_window: bool,
    **options: Any,
) -> None:
    """Watch a scenario in a window. H lists the keys."""
    from ....content.saves.saving import save
    from ....ecs.jit.kernels import CompileWatch
    from ....systems.reporting.event_text import summary
    from ...compiling_ahead import compiling_ahead
    from ...outputs import check_writable
    from ...running import run
    from ...trace import to_json, tracing
    from ...viewer.films import FILM_SPEED, recording
    from ...viewer.watching import WINDOW_SPEED, watch_recipe

    if no_window and not record:
        raise click.UsageError("--no-window shows nothing without --record FILE")
    if save_to:
        check_writable(save_to)
    framing = {name: value for name, value in options.items() if value is not None}
    with CompileWatch(announce_compiling) as compiling, compiling_ahead(), ExitStack() as files:
        began = time.perf_counter()
        world, observers = loaded_with_warnings(recipe), []
        loading, compiling_at_load = time.perf_counter() - began, compiling.seconds
        ticks = None if ticks is None else ticks + max(start - world.tick, 0)
        if record:
            observers.append(files.enter_context(recording(record, speed=speed or FILM_SPEED, start=start, **framing)))
        if trace:
            observers.append(files.enter_context(tracing(trace)))
        if no_window:
            run(world, ticks, observers)
        else:
            playback = watch_recipe(recipe, world, ticks, start, speed or WINDOW_SPEED, paused, framing)
            world = playback.world
            if observers:
                playback.replay(observers)
    if no_window and world.tick < start:
        echo(f"The run ended at tick {world.tick}, before --start, so only its end was filmed.", err=True)
    if save_to:
        save(world, save_to)
    if as_json:
        compiling_since = compiling.seconds - compiling_at_load
        seconds = {"load": loading + compiling_since, "run": max(sum(world.timings().values()) - compiling_since, 0.0)}
        echo(to_json(summary(world) | {"wall_seconds": seconds}))
