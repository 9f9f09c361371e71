"""Notices when a scenario's files are saved."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from ...content.io import files
from ...content.loading.origin import Origin
from ...content.loading.scenario import Scenario
from ...ecs import World
from ..parallel.recipe import Recipe


def _stamp(path: Path) -> object:
    """For a folder, its YAML files and not its time, which an editor's own files would change."""
    try:
        if path.is_dir():
            return sorted(path.rglob("*.y*ml"))
        status = path.stat()
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size


class Reloader:
    def __init__(self, recipe: Recipe, world: World) -> None:
        self._recipe = replace(recipe, seed=world.seed)
        self.slid: dict[str, float] = {}
        """The parameters that sliders have set."""
        self._stamps: dict[Path, object] = {}
        places = [document.root.place for document in world.resource(Scenario).documents]
        self._watch(each for each in (recipe.scenario, *recipe.mods) if isinstance(each, str | Path))
        self._watch([*(place.file for place in places if place.line), *world.resource(Origin).bundle.files])

    def _watch(self, paths: Iterable[str | Path]) -> None:
        self._stamps |= {path: _stamp(path) for path in map(Path, paths) if path not in self._stamps}

    def reloaded(self) -> World | None:
        """A new world with the same seed if a file has changed. Raises `ContentError` once for each bad edit."""
        stamps = {path: _stamp(path) for path in self._stamps}
        if stamps == self._stamps:
            return None
        self._stamps = stamps
        return self._load(self.slid)

    def restarted(self, values: dict[str, float]) -> World:
        """A new world with the same seed and these parameters, which then also hold for later reloads."""
        world = self._load(self.slid | values)
        self.slid |= values
        return world

    def _load(self, values: dict[str, float]) -> World:
        recipe = self._recipe
        for name, value in values.items():
            recipe = recipe.setting(name, value)
        with files.recording() as read:
            try:
                return recipe.load()
            finally:  # also after an error, which may be in a file that has only now been included
                self._watch(read.files)
