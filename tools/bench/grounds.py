"""Maps and trips to measure on: Moving AI files from a folder, or generated ones of the same kinds."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from ...components import TileMap
from ...content import load
from ...ecs import World
from ...ecs.fields import Array

FLOOR = "ground"
Point = tuple[int, int]
Trip = tuple[Point, Point]


@dataclass
class Ground:
    name: str
    is_open: Array
    """As [y, x]."""
    trips: list[Trip]
    moves: int = 4
    published: list[float] = field(default_factory=list)
    """From a scenario file: each trip's shortest length with 8 moves."""

    def world(
        self,
        entities: dict[str, Any] | None = None,
        seed: int = 0,
        places: dict[str, Point] | None = None,
        plugins: object = (),
    ) -> World:
        return load(self.scenario(entities, places), seed=seed, plugins=plugins)

    def scenario(
        self, entities: dict[str, Any] | None = None, places: dict[str, Point] | None = None
    ) -> dict[str, Any]:
        rows = ["".join(row) for row in np.where(self.is_open, ".", "#").tolist()]
        tiles = {"floors": {FLOOR: rows}, "places": places or {}, "moves": self.moves}
        return {"map": tiles, "entities": entities or {}}


def from_files(folder: Path, map_name: str, scenario_name: str) -> Ground | None:
    """None if the folder lacks the scenario file."""
    scenario = next(folder.rglob(scenario_name), None)
    if scenario is None:
        return None
    tilemap = load(scenario.with_name(f"{map_name}.map")).resource(TileMap)
    lines = [line.split()[-5:] for line in scenario.read_text(encoding="utf-8").splitlines()[1:] if line.strip()]
    trips = [((int(a), int(b)), (int(c), int(d))) for a, b, c, d, _ in lines]
    return Ground(map_name, tilemap.by_floor(tilemap.drawn)[0], trips, published=[float(line[-1]) for line in lines])


def with_trips(name: str, is_open: Array, count: int, seed: int = 0) -> Ground:
    """Trips between distinct starts and distinct goals, all in the largest connected part."""
    ground, dice = Ground(name, is_open, []), np.random.default_rng(seed)
    tilemap = ground.world().resource(TileMap)
    rooms = tilemap.by_floor(tilemap.room)[0]
    tiles = np.argwhere(rooms == np.bincount(rooms[rooms >= 0]).argmax())[:, ::-1]
    starts, goals = (map(tuple, dice.choice(tiles, count, replace=False).tolist()) for _ in range(2))
    ground.trips = list(zip(starts, goals))
    return ground


def scattered(side: int, dice: np.random.Generator) -> Array:
    return dice.random((side, side)) >= 0.1


def rooms(side: int, dice: np.random.Generator, pitch: int = 16) -> Array:
    is_open = np.ones((side, side), np.bool_)
    is_open[::pitch], is_open[:, ::pitch] = False, False
    for y in range(0, side - pitch + 1, pitch):
        for x in range(0, side - pitch + 1, pitch):
            is_open[y, x + dice.integers(1, pitch)] = y > 0 and dice.random() < 0.8
            is_open[y + dice.integers(1, pitch), x] = x > 0 and dice.random() < 0.8
    return is_open


def maze(side: int, dice: np.random.Generator, pitch: int = 9) -> Array:
    cells, is_open = side // pitch, np.zeros((side, side), np.bool_)
    path, seen = [(0, 0)], {(0, 0)}
    while path:
        x, y = path[-1]
        onward = [each for each in ((x + 1, y), (x - 1, y), (x, y + 1), (x, y - 1)) if each not in seen]
        onward = [each for each in onward if min(each) >= 0 and max(each) < cells]
        if not onward:
            path.pop()
            continue
        to_x, to_y = onward[dice.integers(len(onward))]
        left, top, right, bottom = min(x, to_x), min(y, to_y), max(x, to_x) + 1, max(y, to_y) + 1
        is_open[top * pitch + 1 : bottom * pitch, left * pitch + 1 : right * pitch] = True
        seen.add((to_x, to_y))
        path.append((to_x, to_y))
    return is_open


def caves(side: int, dice: np.random.Generator, blur: int = 6) -> Array:
    heights = dice.random((side, side))
    for axis in (0, 1) * 3:
        heights = np.sum([np.roll(heights, shift, axis) for shift in range(-blur, blur + 1)], axis=0)
    return heights > np.quantile(heights, 0.38)


def warehouse(across: int, down: int, aisle: int = 2, margin: int = 50) -> Array:
    """Shelves of 10 by 2 tiles, with open floor to the left and right."""
    shelf = np.pad(np.zeros((2, 10), np.bool_), ((0, aisle), (0, aisle)), constant_values=True)
    return np.pad(np.tile(shelf, (down, across)), ((aisle, 0), (margin, margin - aisle)), constant_values=True)
