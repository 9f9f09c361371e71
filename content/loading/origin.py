"""Remembers what a load was given and what it read, so that a save can repeat it without the files."""

import functools
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import ParamSpec

from ...ecs import World
from ..io.files import Bundle, recording

P = ParamSpec("P")


@dataclass(frozen=True, slots=True)
class Origin:
    """A constant of every loaded world: what it takes, beside the scenario's documents, to load it again."""

    seed: int
    bundle: Bundle
    plugins: list[str]
    """The files and modules that the caller named, as opposed to the scenario."""


def keeps_origin(assemble: Callable[P, World]) -> Callable[P, World]:
    """Make a function that builds a world, with `plugins` as a keyword, give it an `Origin`."""

    @functools.wraps(assemble)
    def recorded(*arguments: P.args, **keywords: P.kwargs) -> World:
        plugins = keywords["plugins"] = flatten(keywords["plugins"])
        with recording() as bundle:
            world = assemble(*arguments, **keywords)
        named = [Path(each).as_posix() for each in plugins if isinstance(each, str | Path)]
        world.add_resource(Origin(world.seed, bundle, named), constant=True)
        return world

    return recorded


def flatten(plugins: object) -> list[object]:
    if isinstance(plugins, Iterable) and not isinstance(plugins, str | type):
        return [each for part in plugins for each in flatten(part)]
    return [plugins]
