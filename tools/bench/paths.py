"""Single paths, and the search, building and repair of the hierarchy, against pyastar2d and routingkit-cch."""

import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import cycle
from statistics import geometric_mean, median
from typing import Any

import numpy as np

from ...components import TileMap
from ...components.places import Where
from ...components.tilemap import Terrain, TileSpec
from ...ecs import World
from ...ecs.fields import Array
from ...systems.navigation.navigator import navigator_of
from ...systems.navigation.views import Traits
from ...systems.pathfinding import find_path, search_path
from ...systems.terrain.editing import set_terrain
from . import grounds
from .grounds import FLOOR, Ground, Trip
from .oracle import shortest_lengths, walked_lengths
from .results import Finding, Settings, check, missing, peer, timed

PUBLIC_MAPS = ("den520d", "brc202d", "16room_000", "maze512-8-0", "random512-10-0")
TRIPS = 200
SHORT = 20
PEERS = {"astar": "pyastar2d", "cch": "routingkit-cch"}
Solver = Callable[[Any, Any], Any]


def _place_name(x: int, y: int) -> str:
    return f"x{x}y{y}"


FORMS: dict[str, Callable[[int, int], Any]] = {
    "(x, y)": lambda x, y: (x, y),
    "(x, y, 0)": lambda x, y: (x, y, 0),
    "[x, y]": lambda x, y: [x, y],
    "a NumPy row": lambda x, y: np.array([x, y, 0], np.int32),
    "NumPy integers": lambda x, y: (np.int64(x), np.int64(y)),
    "a floor's name": lambda x, y: (x, y, FLOOR),
    "a place's name": _place_name,
}
"""The ways in which users write a position."""


def path_grounds(settings: Settings) -> list[Ground]:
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


def race(solver: Solver, trips: Sequence[tuple[Any, Any]]) -> tuple[float, list[Any]]:
    """Seconds for each trip, and the paths."""
    seconds, paths = timed(lambda: [solver(start, goal) for start, goal in trips])
    return seconds / len(trips), paths


def written(trips: list[Trip], *forms: str) -> list[tuple[Where, Where]]:
    """The trips take these forms in turn, or all of them."""
    return [(FORMS[form](*start), FORMS[form](*goal)) for (start, goal), form in zip(trips, cycle(forms or FORMS))]


def _ours(ground: Ground, solver: Solver, trips: list[Trip]) -> tuple[float, list[int]]:
    """Seconds for each trip, and the lengths of the paths."""
    seconds, paths = race(solver, written(trips))
    return seconds, walked_lengths(ground, trips, paths)


def _theirs(name: str, solver: Solver, trips: list[Trip], shortest: list[int]) -> float:
    seconds, paths = race(solver, trips)
    check([max(len(path) - 1, 0) for path in paths] == shortest, f"the paths of {name} are not shortest ones")
    return seconds


def _spread_of_forms(world: World, trips: list[Trip], rounds: int = 3) -> float:
    """The time of the slowest form over the quickest's. Each has its best round, since noise only adds."""
    forms, solver = [written(trips, form) for form in FORMS], partial(find_path, world)
    best = np.min([[race(solver, each)[0] for each in forms] for _ in range(rounds)], axis=0)
    return float(best.max() / best.min())


def _by_hierarchy(world: World, start: Where, goal: Where) -> Array | None:
    return search_path(world, start, goal, "hierarchy").path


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
    """Figures on one map, for each repeat."""
    astar, cch, warm = _pyastar(ground), _cch(ground), ground.world()
    _build(warm, ground.trips[0])
    search_path(warm, *ground.trips[0])
    trips = {
        "listed": ground.trips,
        "random": grounds.with_trips(ground.name, ground.is_open, len(ground.trips)).trips,
        "short": _short_trips(warm, ground.trips),
    }
    shortest = {kind: shortest_lengths(ground, each) for kind, each in trips.items()}
    places = {_place_name(*point): point for each in trips.values() for trip in each for point in trip}
    peers = {name: solver for name, solver in (("astar", astar), ("cch", cch and cch[1])) if solver}
    for repeat in range(repeats):
        world = ground.world(places=places)
        build = timed(partial(_build, world, ground.trips[0]))[0]
        theirs = {
            (name, kind): _theirs(f"{PEERS[name]} on {ground.name}", solver, trips[kind], shortest[kind])
            for name, solver in peers.items()
            for kind in trips
        }
        ratios: dict[str, float] = {}
        for row, kind, solver in (
            ("path", "listed", partial(find_path, world)),
            ("random", "random", partial(find_path, world)),
            ("short", "short", partial(find_path, world)),
            ("hierarchy", "listed", partial(_by_hierarchy, world)),
            # Last, since straight after the same trips it would find their tiles in the processor's cache.
            ("exact", "listed", partial(find_path, world, exact=True)),
        ):
            seconds, lengths = _ours(ground, solver, trips[kind])
            check(row == "hierarchy" or lengths == shortest[kind], f"a path on {ground.name} is not a shortest one")
            ratios |= {f"{row} micros": seconds * 1e6, f"{row} length": sum(lengths) / sum(shortest[kind])}
            ratios |= {f"{row} {name}": theirs[name, kind] / seconds for name in peers}
        ratios["forms"] = _spread_of_forms(world, ground.trips)
        if min(ground.is_open.shape) >= 480 or len(ground.trips) < TRIPS:
            for name, to in (("repair", Terrain.WALL), ("dig", Terrain.FLOOR)):
                ratios[name] = _repair_time(world, ground, np.random.default_rng(repeat), to) / build
            ratios |= {"build": build / cch[0]} if cch else {}
        yield ratios


def run(settings: Settings) -> list[Finding]:
    measured = {ground.name: list(_measure(ground, settings.repeats)) for ground in path_grounds(settings)}
    samples: dict[str, list[float]] = defaultdict(list)
    for repeat in zip(*measured.values()):
        for key in {key for ratios in repeat for key in ratios}:
            values = [ratios[key] for ratios in repeat if key in ratios]
            samples[key].append(100 * (max(values) - 1) if key.endswith("length") else geometric_mean(values))
    no_astar, no_cch = ("" if samples[f"path {key}"] else missing(name) for key, name in PEERS.items())

    def time_of(work: str, row: str) -> Finding:
        each_map = (f"{name} {median(each[f'{row} micros'] for each in runs):.0f}" for name, runs in measured.items())
        return Finding(work, "µs", samples[f"{row} micros"], note=", ".join(each_map))

    def to_astar(work: str, row: str, at_least: float | None = None) -> Finding:
        return Finding(work, "times pyastar2d", samples[f"{row} astar"], at_least, note=no_astar)

    def to_cch(work: str, row: str, at_least: float | None = None) -> Finding:
        return Finding(work, "times routingkit-cch", samples[f"{row} cch"], at_least, note=no_cch)

    hierarchy = "The hierarchy that ents plan with"
    return [
        time_of("One path", "path"),
        to_astar("One path", "path", 50),
        to_cch("One path", "path", 3.5),
        Finding("One path, on the worst map", "% too long", samples["path length"], at_most=1),
        Finding("The slowest form of position", "times the quickest", samples["forms"]),
        to_astar("Random trips", "random", 50),
        to_cch("Random trips", "random", 3.5),
        to_astar("Paths of up to 20 steps", "short", 1),
        to_astar("Exact paths", "exact", 3),
        to_cch("Exact paths", "exact"),
        time_of(hierarchy, "hierarchy"),
        to_astar(hierarchy, "hierarchy"),
        to_cch(hierarchy, "hierarchy"),
        Finding(f"{hierarchy}, on the worst map", "% too long", samples["hierarchy length"], at_most=1),
        Finding("Building the hierarchy", "of routingkit-cch's set-up", samples["build"], at_most=0.1, note=no_cch),
        Finding("Repair after a tile closes, with the next query", "of a build", samples["repair"], at_most=0.01),
        Finding("The same after a wall is dug out", "of a build", samples["dig"], at_most=0.01),
    ]
