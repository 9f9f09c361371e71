"""Notices when a scenario's files are saved."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from ...content.documents import beside
from ...content.scenario import Scenario
from ...ecs import ContentError, World
from ..recipe import Recipe


def _files_of(world: World) -> Iterator[Path]:
    for document in world.resource(Scenario).documents:
        root = document.root
        if root.place.line:
            yield Path(root.place.file)
        drawing = root.value.get("map") if root.is_mapping else None
        if drawing is not None and drawing.is_mapping and "file" in drawing.value:
            yield beside(drawing.value["file"])


def _stamp(path: Path) -> tuple[int, int] | None:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size


class Reloader:
    def __init__(self, recipe: Recipe, world: World) -> None:
        self._recipe = replace(recipe, seed=world.seed)
        given = [Path(each) for each in (recipe.scenario, *recipe.mods) if isinstance(each, str | Path)]
        self._given = [path for path in given if path.exists()]
        self._stamps: dict[Path, tuple[int, int] | None] = {}
        self._watch([*self._given, *_files_of(world)])

    def _watch(self, paths: list[Path]) -> None:
        self._stamps |= {path: _stamp(path) for path in paths if path not in self._stamps}

    def reloaded(self) -> World | None:
        """A new world with the same seed if a file has changed. Raises `ContentError` once for each bad edit."""
        stamps = {path: _stamp(path) for path in self._stamps}
        if stamps == self._stamps:
            return None
        self._stamps = stamps
        try:
            world = self._recipe.load()
        except ContentError as error:  # the fault may be in a file that has only now been included
            self._watch([Path(problem.place.file) for problem in error.problems if problem.place.line])
            raise
        self._watch(list(_files_of(world)))
        return world
