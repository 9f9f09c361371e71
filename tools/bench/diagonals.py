"""Single paths with 8 moves, against tcod and the lengths that the Moving AI files give."""

from dataclasses import replace
from functools import partial
from statistics import geometric_mean, median
from typing import Any

import numpy as np

from ...ecs.fields import Array
from ...systems.pathfinding import find_path
from . import grounds
from .grounds import Ground
from .paths import Solver, path_grounds, race, written
from .results import Finding, Settings, check, missing, peer

TCOD_STRAIGHT, TCOD_DIAGONAL = 985, 1393
PUBLISHED_PRECISION = 1e-5  # some of the files give six digits


def _tcod(ground: Ground) -> Solver | None:
    if (library := peer("tcod.path")) is None:
        return None
    graph, cost = library.CustomGraph(ground.is_open.shape), ground.is_open.astype(np.int8)
    for down in (-1, 0, 1):
        for right in (-1, 0, 1):
            if down and right:
                passable = np.roll(cost, -down, 0) & np.roll(cost, -right, 1)
                graph.add_edge((down, right), TCOD_DIAGONAL, cost=cost, condition=passable)
            elif down or right:
                graph.add_edge((down, right), TCOD_STRAIGHT, cost=cost)
    graph.set_heuristic(cardinal=TCOD_STRAIGHT, diagonal=TCOD_DIAGONAL)
    finder = library.Pathfinder(graph)

    def solve(start: Any, goal: Any) -> Any:
        finder.clear()
        finder.add_root(start[::-1])
        return finder.path_to(goal[::-1])[:, ::-1]

    return solve


def walked_length(ground: Ground, trip: grounds.Trip, path: Array | None) -> float:
    """The path must join the ends of its trip by open tiles, and cut no corner."""
    what = f"the path from {trip[0]} to {trip[1]} on {ground.name}"
    check(path is not None, f"{what} was not found")
    tiles = np.asarray(path)[:, :2]
    (x, y), steps = tiles.T, np.diff(tiles, axis=0)
    check(np.array_equal(tiles[[0, -1]], trip), f"{what} has other ends")
    check((abs(steps).max(axis=1, initial=0) == 1).all(), f"{what} has a gap")
    is_open = ground.is_open
    check(is_open[y, x].all() and (is_open[y[1:], x[:-1]] & is_open[y[:-1], x[1:]]).all(), f"{what} touches a wall")
    return float(np.hypot(*steps.T).sum())


def _lengths(ground: Ground, paths: list[Any]) -> Array:
    return np.array([walked_length(ground, trip, path) for trip, path in zip(ground.trips, paths, strict=True)])


def _against_the_files(settings: Settings) -> Finding:
    rows, wrong = 0, 0
    for scenario in sorted(settings.maps.rglob("*.map.scen")) if settings.maps and not settings.quick else ():
        if ground := grounds.from_files(scenario.parent, scenario.name.removesuffix(".map.scen"), scenario.name):
            world = replace(ground, moves=8).world()
            lengths = _lengths(ground, [find_path(world, *trip) for trip in ground.trips])
            rows += len(lengths)
            wrong += int((~np.isclose(lengths, ground.published, rtol=PUBLISHED_PRECISION)).sum())
    note = f"of {rows:,}" if rows else "the lengths are in the public files; give --maps"
    return Finding(
        "Paths with 8 moves that lack the published length", "rows", [wrong] * bool(rows), at_most=0, note=note
    )


def run(settings: Settings) -> list[Finding]:
    micros: dict[str, list[float]] = {}
    ratios: dict[str, list[float]] = {}
    for ground in path_grounds(settings):
        world, tcod = replace(ground, moves=8).world(), _tcod(ground)
        find_path(world, *ground.trips[0])
        for _ in range(settings.repeats):
            theirs = race(tcod, ground.trips) if tcod else None
            seconds, paths = race(partial(find_path, world), written(ground.trips, "(x, y)", "[x, y]", "a NumPy row"))
            lengths = _lengths(ground, paths)
            micros.setdefault(ground.name, []).append(seconds * 1e6)
            if theirs:
                check(np.allclose(lengths, _lengths(ground, theirs[1])), f"tcod has other lengths on {ground.name}")
                ratios.setdefault(ground.name, []).append(theirs[0] / seconds)

    def over_the_maps(unit: str, samples: dict[str, list[float]], at_least: float | None = None) -> Finding:
        each_map = ", ".join(f"{name} {median(values):.0f}" for name, values in samples.items())
        means = [geometric_mean(repeat) for repeat in zip(*samples.values())]
        return Finding("One path with 8 moves", unit, means, at_least, note=each_map or missing("tcod"))

    return [over_the_maps("µs", micros), over_the_maps("times tcod", ratios, 40), _against_the_files(settings)]
