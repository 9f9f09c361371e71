"""Single paths, building the hierarchy, and repairing it, against pyastar2d and routingkit-cch."""

import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import partial
from statistics import geometric_mean
from typing import Any

import numpy as np

from ...components import TileMap
from ...components.tilemap import Terrain, TileSpec
from ...ecs import World
from ...systems.navigation.navigator import navigator_of
from ...systems.navigation.views import Traits
from ...systems.pathfinding import find_path
from ...systems.terrain.editing import set_terrain
from . import grounds
from .grounds import Ground, Point, Trip
from .results import Finding, Settings, check, missing, peer, timed

PUBLIC_MAPS = ("den520d", "brc202d", "16room_000", "maze512-8-0", "random512-10-0")
TRIPS = 200
SHORT = 20
Solver = Callable[[Point, Point], Any]


def _grounds(settings: Settings) -> list[Ground]:
    count, side = (20, 96) if settings.quick else (TRIPS, 512)
    found = (
        [grounds.from_files(settings.maps, name, f"{name}.map.scen") for name in PUBLIC_MAPS] if settings.maps else []
    )
    if public := [ground for ground in found if ground]:
        for ground in public:
            ground.trips = [ground.trips[row] for row in np.linspace(0, len(ground.trips) - 1, count).astype(int)]
        return public
    dice = np.random.default_rng(0)
    kinds = grounds.caves, grounds.rooms, grounds.maze, grounds.scattered
    return [grounds.with_trips(make.__name__, make(side, dice), count) for make in kinds]


def _pyastar(ground: Ground) -> Solver | None:
    if (library := peer("pyastar2d")) is None:
        return None
    weights = np.where(ground.is_open, 1.0, np.inf).astype(np.float32)
    return lambda start, goal: library.astar_path(weights, start[::-1], goal[::-1])


def _cch(ground: Ground) -> tuple[float, Solver] | None:
    """Its set-up time, from the lists of edges on, and its solver."""
    if (library := peer("routingkit_cch")) is None:
        return None
    node = np.where(ground.is_open, np.cumsum(ground.is_open).reshape(ground.is_open.shape) - 1, -1)
    pairs = np.concatenate(
        [np.stack([node[:, :-1], node[:, 1:]], -1).reshape(-1, 2), np.stack([node[:-1], node[1:]], -1).reshape(-1, 2)]
    )
    pairs = pairs[(pairs >= 0).all(axis=1)]
    tails, heads = np.concatenate([pairs, pairs[:, ::-1]]).T.tolist()
    ys, xs = np.argwhere(ground.is_open).T.astype(float).tolist()

    def set_up() -> Any:
        order = library.compute_order_inertial(len(xs), tails, heads, ys, xs)
        return library.CCHQuery(library.CCHMetric(library.CCH(order, tails, heads, False), [1] * len(tails)))

    seconds, query = timed(set_up)
    nodes = node.tolist()
    return seconds, lambda start, goal: query.run(nodes[start[1]][start[0]], nodes[goal[1]][goal[0]]).node_path


def _race(solver: Solver, trips: list[Trip]) -> tuple[float, list[int]]:
    seconds, paths = timed(lambda: [solver(start, goal) for start, goal in trips])
    return seconds / len(trips), [len(path) - 1 for path in paths]


def _build(world: World, trip: Trip) -> None:
    """All that paths and ents need: the landmarks, the clusters and their door fields."""
    find_path(world, *trip)
    navigator_of(world).views.true_view(Traits())


def _repair_time(world: World, ground: Ground, dice: np.random.Generator, to: Terrain, changes: int = 20) -> float:
    """Change a tile, bring everything up to date and find a path, on average. Each is changed back afterwards."""
    tilemap, total, is_open = world.resource(TileMap), 0.0, ground.is_open
    beside_open = np.any([np.roll(is_open, shift, axis) for shift in (1, -1) for axis in (0, 1)], axis=0)
    spots = dice.choice(np.argwhere(is_open if to == Terrain.WALL else beside_open & ~is_open), changes).tolist()
    for (y, x), trip in zip(spots, ground.trips[:: max(len(ground.trips) // changes, 1)]):
        tile = tilemap.tile_at(x, y)
        start = time.process_time()
        set_terrain(world, tile, TileSpec(to))
        _build(world, trip)
        total += time.process_time() - start
        set_terrain(world, tile, TileSpec(Terrain.FLOOR if to == Terrain.WALL else Terrain.WALL))
        _build(world, trip)
    return total / changes


def _short_trips(world: World, trips: list[Trip]) -> list[Trip]:
    """The beginnings of the long trips' paths, from 1 to 20 steps."""
    paths = [find_path(world, *trip, exact=True) for trip in trips]
    ends = [path[min(1 + number % SHORT, len(path) - 1)] for number, path in enumerate(paths) if path is not None]
    return [(start, (int(x), int(y))) for (start, _), (x, y, _floor) in zip(trips, ends)]


def _measure(ground: Ground, repeats: int) -> Iterator[dict[str, float]]:
    """Ratios on one map, for each repeat."""
    astar, cch, trips = _pyastar(ground), _cch(ground), ground.trips
    warm = ground.world()
    _build(warm, trips[0])
    short = _short_trips(warm, trips)
    for repeat in range(repeats):
        world = ground.world()
        build = timed(partial(_build, world, trips[0]))[0]
        ours, lengths = _race(partial(find_path, world), trips)
        exact, shortest = _race(partial(find_path, world, exact=True), trips)
        near, near_lengths = _race(partial(find_path, world), short)
        ratios = {"micros": ours * 1e6, "length": sum(lengths) / sum(shortest)}
        if astar:
            theirs, their_lengths = _race(astar, trips)
            their_near, their_near_lengths = _race(astar, short)
            check(their_lengths == shortest, f"exact paths on {ground.name} differ from pyastar2d's in length")
            check(their_near_lengths == near_lengths, f"short paths on {ground.name} are not shortest")
            ratios |= {"astar": theirs / ours, "exact": theirs / exact, "short": their_near / near}
        if cch:
            theirs, their_lengths = _race(cch[1], trips)
            check(
                all(max(a, 0) == b for a, b in zip(their_lengths, shortest)),
                f"paths on {ground.name} differ from CCH's",
            )
            ratios |= {"cch": theirs / ours, "exact_cch": theirs / exact}
        if min(ground.is_open.shape) >= 480 or len(trips) < TRIPS:
            for name, to in (("repair", Terrain.WALL), ("dig", Terrain.FLOOR)):
                ratios[name] = _repair_time(world, ground, np.random.default_rng(repeat), to) / build
            ratios |= {"build": build / cch[0]} if cch else {}
        yield ratios


def run(settings: Settings) -> list[Finding]:
    measured = {ground.name: list(_measure(ground, settings.repeats)) for ground in _grounds(settings)}
    samples: dict[str, list[float]] = defaultdict(list)
    for repeat in zip(*measured.values()):
        for key in {key for ratios in repeat for key in ratios}:
            values = [ratios[key] for ratios in repeat if key in ratios]
            samples[key].append(100 * (max(values) - 1) if key == "length" else geometric_mean(values))
    no_astar, no_cch = (
        "" if samples[key] else missing(name) for key, name in (("astar", "pyastar2d"), ("cch", "routingkit-cch"))
    )
    each_map = ", ".join(f"{name} {min(each['micros'] for each in ratios):.0f}" for name, ratios in measured.items())
    return [
        Finding("One path", "µs", samples["micros"], note=each_map),
        Finding("One path", "times pyastar2d", samples["astar"], at_least=25, note=no_astar),
        Finding("One path", "times routingkit-cch", samples["cch"], at_least=2, note=no_cch),
        Finding("One path, on the worst map", "% too long", samples["length"], at_most=1),
        Finding("Paths of up to 20 steps", "times pyastar2d", samples["short"], at_least=1, note=no_astar),
        Finding("Exact paths", "times pyastar2d", samples["exact"], at_least=3, note=no_astar),
        Finding("Exact paths", "times routingkit-cch", samples["exact_cch"], note=no_cch),
        Finding("Building the hierarchy", "of routingkit-cch's set-up", samples["build"], at_most=0.1, note=no_cch),
        Finding("Repair after a tile closes, with the next query", "of a build", samples["repair"], at_most=0.01),
        Finding("The same after a wall is dug out", "of a build", samples["dig"], at_most=0.01),
    ]
