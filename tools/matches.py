"""A series of matches between two commanders, and its statistics."""

import csv
import math
import os
import platform
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from ..components.battle.state import NOBODY, SIDES, Ending, OpenField
from ..content.loading.scenario import Source
from ..ecs import World
from ..ecs.atomic_write import replacing
from ..ecs.fields import Array
from ..ecs.jit.kernels import CompileWatch
from ..ecs.registry import BASE_PACK
from ..ecs.schema.nodes import error_at
from ..ecs.world import Ledger
from ..systems.battle.outcome import side_name
from ..systems.nn_command.command import Commanders
from ..systems.timeline import Timeline
from .arena import Venue, load_battle, match_seeds, on_zone_graph, recipe_of, results_of, room_for_matches
from .outputs import check_writable
from .parallel.executor import Workers, executor
from .parallel.recipe import Recipe
from .running import run

__all__ = ["match"]

T = TypeVar("T")
BATCH = 128
_Z_95 = 1.959964


def wilson_interval(wins: int, matches: int) -> tuple[float, float]:
    """The 95% interval of a win rate."""
    rate, spread = wins / matches, _Z_95**2 / matches
    centre, margin = rate + spread / 2, math.sqrt(spread * rate * (1 - rate) + spread**2 / 4)
    return max((centre - margin) / (1 + spread), 0.0), min((centre + margin) / (1 + spread), 1.0)


@dataclass(frozen=True, slots=True)
class Series:
    """`commanders` are the two that were named for blue and red. In a `swapped` match each had the other side."""

    commanders: tuple[str, ...]
    seed: int
    seeds: list[int]
    swapped: Array
    results: Array
    """A record for each match: `winner` (a side, or -1), `ending`, `seconds`, and by side `zones` and `soldiers`."""
    wall_seconds: float

    def wins(self, commander: int) -> int:
        """Of the commander that was named for this side, on whichever side it played."""
        return int((self.results["winner"] == commander ^ self.swapped).sum())

    def summary(self) -> dict[str, Any]:
        count = len(self.seeds)
        summary: dict[str, Any] = {
            "matches": count,
            "seed": self.seed,
            "draws": int((self.results["winner"] == NOBODY).sum()),
            "swap": bool(self.swapped.any()),
            "simulated_seconds": int(self.results["seconds"].sum()),
            "wall_seconds": {"run": self.wall_seconds},
        }
        for side, name in enumerate(SIDES):
            interval = [round(end, 4) for end in wilson_interval(self.wins(side), count)]
            summary[name] = {"commander": self.commanders[side], "wins": self.wins(side), "interval": interval}
            for played, played_name in enumerate(SIDES):
                winners = self.results["winner"][side ^ self.swapped == played]
                summary[name][f"as_{played_name}"] = {"matches": len(winners), "wins": int((winners == played).sum())}
        return summary

    def rows(self) -> list[dict[str, Any]]:
        """A row for each match. Here blue and red are the sides as they were played."""
        return [
            {
                "match": number,
                "seed": seed,
                **{name: self.commanders[side ^ swapped] for side, name in enumerate(SIDES)},
                "winner": side_name(result["winner"]),
                "ending": Ending(result["ending"]).name.lower(),
                "seconds": int(result["seconds"]),
                **{
                    f"{name}_{of}": int(result[of][side])
                    for of in ("zones", "soldiers")
                    for side, name in enumerate(SIDES)
                },
            }
            for number, (seed, swapped, result) in enumerate(zip(self.seeds, self.swapped, self.results), 1)
        ]

    def write_csv(self, path: Path) -> None:
        rows = self.rows()
        with replacing(path) as temporary, temporary.open("w", encoding="utf-8", newline="") as file:
            writer = csv.DictWriter(file, list(rows[0]))
            writer.writeheader()
            writer.writerows(rows)


@dataclass(frozen=True, slots=True)
class _Batch:
    venue: Venue
    seeds: list[int]
    derived: bool
    """Whether the battle is one on tiles, to be played on its zone graph."""


def match(
    scenario: Source,
    blue: str | None = None,
    red: str | None = None,
    *,
    matches: int = 100,
    swap: bool = False,
    zone_graph: bool = False,
    out: str | Path | None = None,
    workers: int | None = 1,
    scheduler: str | None = None,
    **loading: Any,
) -> dict[str, Any]:
    """What `entworld match --json` prints. `out` gets a row for each match. Other keywords are those of `load`."""
    recipe = recipe_of(scenario, loading).commanded(blue, red)
    if out:
        check_writable(Path(out))
    series = play_matches(recipe, matches, swap=swap, zone_graph=zone_graph, workers=Workers(workers, scheduler))
    if out:
        series.write_csv(Path(out))
    return series.summary()


def play_matches(
    recipe: Recipe,
    count: int,
    *,
    swap: bool = False,
    workers: Workers = Workers(1),  # noqa: B008
    batch: int | None = None,
    zone_graph: bool = False,
    progress: Callable[[int], object] = lambda done: None,
) -> Series:
    """Play `count` matches between the recipe's commanders. With `swap`, they change sides for every other one.

    `batch` matches share a world; by default many do, wherever that cannot change a result.
    With `zone_graph`, a battle on tiles is played on the zone graph that was derived from its map.
    `progress` is told how many have been played.
    """
    if count < 1:
        raise ValueError("a series needs at least one match")
    world = load_battle(recipe)
    derived = zone_graph and not world.has_any(OpenField)
    size = batch or (
        min(BATCH, room_for_matches(world)) if _may_share_a_world(on_zone_graph(world) if derived else world) else 1
    )
    if size > 1 and not (derived or world.has_any(OpenField)):
        raise error_at("--batch", "matches on tiles cannot share a world")
    names, seeds = world.resource(Commanders).names, match_seeds(world.seed, "match", count)
    swapped = np.arange(count) % 2 * swap
    batches, order = [], []
    for turned in np.unique(swapped):
        numbers = np.flatnonzero(swapped == turned).tolist()
        venue = Venue(recipe.commanded(*reversed(names)) if turned else recipe, min(size, len(numbers)))
        for at in range(0, len(numbers), size):
            batches.append(_Batch(venue, [seeds[n] for n in numbers[at : at + size]], derived))
        order += numbers
    parts: list[Array] = []
    busy: dict[object, float] = {}
    with executor(workers, len(batches)) as pool:
        for results, process, seconds in pool.map(_play_batch, batches):
            parts.append(results)
            busy[process] = busy.get(process, 0.0) + seconds
            progress(sum(map(len, parts)))
    return Series(names, world.seed, seeds, swapped, np.concatenate(parts)[np.argsort(order)], max(busy.values()))


def _may_share_a_world(world: World) -> bool:
    """Whether matches are sure to go side by side as they would alone.

    Users' systems, event handlers and timelines may take it for granted that there is one match.
    """
    code = [name for kind in ("system", "on_event") for name, _ in world.registry[kind].items()]
    ours = all(name.startswith(f"{BASE_PACK}:") for name in code)
    return ours and world.has_any(OpenField) and not world.has_any(Timeline) and not _has_used_dice(world)


def _has_used_dice(world: World) -> bool:
    """The world's own dice belong to no one match."""
    world.snapshot()  # brings the ledger up to date
    return bool(world.resource(Ledger).dice)


def _play_batch(batch: _Batch) -> tuple[Array, tuple[str, int], float]:
    """The results, the process that played them, and the seconds that took, without loading or compiling."""
    results, seconds = None, 0.0
    if batch.venue.size > 1:
        arena = batch.venue.arena()
        results, seconds = _timed(arena.play, batch.seeds)
        if _has_used_dice(arena.world):
            results = None
    if results is None:
        worlds = (replace(batch.venue.recipe, seed=seed).load() for seed in batch.seeds)
        fields = map(on_zone_graph, worlds) if batch.derived else worlds
        parts, times = zip(*(_timed(_play_alone, world) for world in fields))
        results, seconds = np.concatenate(parts), sum(times)
    return results, (platform.node(), os.getpid()), seconds


def _play_alone(world: World) -> Array:
    run(world)
    return results_of(world)


def _timed(play: Callable[[T], Array], argument: T) -> tuple[Array, float]:
    with CompileWatch() as compiling:
        start = time.perf_counter()
        results = play(argument)
        seconds = time.perf_counter() - start
    return results, max(seconds - compiling.seconds, 1e-9)
