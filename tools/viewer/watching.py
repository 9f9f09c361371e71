"""Opens a world in a window."""

from contextlib import closing
from typing import Any

from ...content.saves.saving import is_save
from ...ecs import World
from ..parallel.recipe import Recipe
from .framing import Framing
from .playback import Playback
from .reloading import Reloader
from .viewer import Viewer
from .window import Window

WINDOW_SIZE = 1280, 800
WINDOW_SPEED = 4


def view(
    world: World, *, ticks: int | None = None, speed: float = WINDOW_SPEED, paused: bool = False, **framing: Any
) -> None:
    """Play a world in a window, at `speed` ticks a second, until the user closes it. Other keywords are `picture`'s."""
    _watch(Viewer(world, ticks=ticks, speed=speed, paused=paused), framing)


def watch_recipe(
    recipe: Recipe, world: World, ticks: int | None, start: int, speed: float, paused: bool, framing: dict[str, Any]
) -> Playback:
    """Like `view`, from the tick `start`, and reloading when a file is saved. Returns the run as it was left."""
    reloader = None if is_save(recipe.scenario) else Reloader(recipe, world)
    viewer = Viewer(world, ticks=ticks, speed=speed, paused=paused, reloader=reloader)
    while world.tick < start and not viewer.player.playback.at_end:
        viewer.player.playback.step()
    _watch(viewer, framing)
    return viewer.player.playback


def _watch(viewer: Viewer, options: dict[str, Any]) -> None:
    framing = Framing(**{"size": WINDOW_SIZE, **options})
    framing.set_up(viewer.stage)
    with closing(Window(viewer, framing.size)) as window:
        window.run()
