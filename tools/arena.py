"""Plays many matches at once in one world."""

import uuid
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from ..components.battle.plan import Battle
from ..components.battle.state import SIDES, Board, Ending, Force, MatchState, OpenField, Soldier, Squad
from ..content.loading.scenario import Scenario, Source
from ..ecs import ContentError, World
from ..ecs.cloning import empty_clone
from ..ecs.fields import Array
from ..ecs.randomness import stream_seed
from ..ecs.schema.nodes import error_at
from ..systems.battle.setup import multiply_match, open_battle, seed_matches
from ..systems.nn_command.command import Commander, Commanders
from .parallel.recipe import Recipe
from .running import last_tick

RESULT = np.dtype(
    [
        ("winner", np.int8),
        ("ending", np.int8),
        ("seconds", np.int32),
        ("zones", np.int32, len(SIDES)),
        ("soldiers", np.int32, len(SIDES)),
    ]
)
MAX_ARENA_ENTITIES = 1_000_000
_MOST_KEPT = 32  # arenas in one process
_SEED_LIMIT = 10**15  # spreadsheets keep 15 digits


def match_seeds(seed: int, purpose: str, count: int) -> list[int]:
    """Seeds for matches. Different purposes get different ones, so tests never replay training."""
    return [stream_seed(seed, f"{purpose} {number}") % _SEED_LIMIT for number in range(count)]


def recipe_of(scenario: Source | Recipe, loading: Mapping[str, Any]) -> Recipe:
    """From the arguments of a public function, whose other keywords are those of `load`."""
    if not isinstance(scenario, Recipe):
        return Recipe.of(scenario, **loading)
    if loading:
        raise TypeError(f"a Recipe already says how to load, so {next(iter(loading))}= has no use")
    return scenario


def load_battle(recipe: Recipe) -> World:
    world = recipe.load()
    if not world.has_any(Battle):
        raise error_at(world.resource(Scenario).name, "this scenario has no battle")
    return world


def without_commanders(recipe: Recipe) -> tuple[Recipe, World]:
    """A recipe and its world for work that brings its own: the scenario may name a network yet to be made."""
    holding = [f"battle.forces.{side}.commander=hold" for side in SIDES]
    changed = replace(recipe, settings=(*recipe.settings, *holding))
    return changed, load_recommanded(recipe, changed)


def load_recommanded(recipe: Recipe, changed: Recipe) -> World:
    """`changed` is the recipe with settings for its commanders."""
    try:
        return load_battle(changed)
    except ContentError as error:
        if any(problem.place.file.endswith(".commander") for problem in error.problems):
            load_battle(recipe)  # says what is missing, and does not blame these settings
        raise


def on_zone_graph(world: World) -> World:
    """The world itself, or if its battle is fought on tiles, a new one with the same battle on its zone graph."""
    if world.has_any(OpenField):
        return world
    abstract = empty_clone(world, constants=False)
    abstract.add_resource(OpenField(), constant=True)
    abstract.add_resource(world.resource(Commanders), constant=True)
    open_battle(abstract, world.resource(Battle))
    return abstract


def room_for_matches(world: World) -> int:
    """How many copies of a world's one match an arena may hold."""
    return MAX_ARENA_ENTITIES // max(len(world.table(Squad)) + len(world.table(Soldier)), 1)


def results_of(world: World) -> Array:
    """A `RESULT` record for each match of a world."""
    matches, squads, owners = world.table(MatchState), world.table(Squad), world.resource(Board).owners
    results = np.zeros(len(matches), RESULT)
    results["winner"], results["ending"], results["seconds"] = matches["winner"], matches["ending"], matches["clock"]
    for side in range(len(SIDES)):
        results["zones"][:, side] = (owners == side).sum(axis=1)
        results["soldiers"][:, side] = np.bincount(
            squads["match"], squads["size"] * (squads["side"] == side), len(matches)
        )
    return results


class Arena:
    """A world of `size` copies of a battle, which it plays side by side and then resets in place."""

    def __init__(self, world: World, size: int) -> None:
        if size > room_for_matches(world):
            excess = f"{size} matches side by side would have over {MAX_ARENA_ENTITIES:,} squads and soldiers"
            raise error_at(world.resource(Scenario).name, f"{excess}; this battle fits {room_for_matches(world)} times")
        self.world = on_zone_graph(world)
        self.is_derived = self.world is not world
        """Whether the real battle is one on tiles."""
        self.size = size
        self.commanders = self.world.resource(Commanders)
        """Those that the scenario chose."""
        multiply_match(self.world, size)
        self._start = self.world.snapshot()

    def reset(self, seeds: Sequence[int], minds: Sequence[Commander] = (), places: Array | None = None) -> None:
        """Start a match for each seed. `places[match, side]` says which of the `minds` commands there."""
        if len(seeds) > self.size:
            raise ValueError(f"this arena holds {self.size} matches, not {len(seeds)}")
        world = self.world
        world.restore(self._start)
        seed_matches(world, seeds)
        world.table(MatchState)["ending"][len(seeds) :] = Ending.DRAW
        names = tuple(getattr(mind, "__name__", type(mind).__name__) for mind in minds)
        world.add_resource(Commanders(names, tuple(minds)) if minds else self.commanders, constant=True)
        if places is not None:
            world.table(Force)["commander"][: places.size] = places.ravel()

    def play(self, seeds: Sequence[int], minds: Sequence[Commander] = (), places: Array | None = None) -> Array:
        """Reset, play to the end, and return a `RESULT` record for each seed."""
        self.reset(seeds, minds, places)
        return self.play_on()[: len(seeds)]

    def play_on(self) -> Array:
        """To the end. Returns a `RESULT` record for each match."""
        world, limit = self.world, self.world.resource(Battle).rules.time_limit
        ticks = last_tick(world)
        for _ in range(limit if ticks is None else min(limit, ticks)):
            world.step()
            if world.table(MatchState)["ending"].all():
                break
        return results_of(world)


@dataclass(frozen=True)
class Venue:
    """Tells a worker which arena to play in. Each process builds it once for all tasks with this venue."""

    recipe: Recipe
    size: int
    token: str = field(default_factory=lambda: uuid.uuid4().hex)
    kept: int = 1
    """How many arenas a process holds on to, for work that goes round several fields."""

    def arena(self) -> Arena:
        arena = _arenas.pop(self.token, None)
        while len(_arenas) >= min(self.kept, _MOST_KEPT):
            del _arenas[next(iter(_arenas))]  # the one that has been idle longest
        _arenas[self.token] = arena or Arena(load_battle(self.recipe), self.size)
        return _arenas[self.token]


_arenas: dict[str, Arena] = {}
