"""Tests of the RiMEA guideline and of IMO MSC.1/Circ.1533, with the same pedestrians in all of them."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from ...components import Mover, Position, TileMap
from ...content import load
from ...ecs import World
from ...ecs.fields import Array
from .results import Finding, Settings, check

TILE = 0.5
FREE_SPEED = 1.34
MOST_SECONDS = 2000
Box = tuple[float, float, float, float]
"""Left, top, right and bottom, in metres."""


def weidmann(density: float) -> float:
    return FREE_SPEED * (1 - math.exp(-1.913 * (1 / density - 1 / 5.4)))


def _corners(box: Box) -> list[list[int]]:
    left, top, right, bottom = (round(each / TILE) for each in box)
    return [[left, top], [right - 1, bottom - 1]]


def _floor(*boxes: Box) -> Array:
    is_open = np.zeros(
        (round(max(box[3] for box in boxes) / TILE), round(max(box[2] for box in boxes) / TILE)), np.bool_
    )
    for (left, top), (right, bottom) in map(_corners, boxes):
        is_open[top : bottom + 1, left : right + 1] = True
    return is_open


@dataclass(frozen=True)
class Trials:
    tick: float = 0.25
    seed: int = 0

    def world(self, is_open: Array, areas: dict[str, Box], people: dict[str, Any], speed: float = FREE_SPEED) -> World:
        return load(
            {
                "units": {"seconds_per_tick": self.tick, "metres_per_tile": TILE},
                "map": {"walls": ~is_open, "moves": 8, "areas": {name: _corners(box) for name, box in areas.items()}},
                "prototypes": {
                    "person": {"is": "walker", "Pace": {"metres_per_second": speed, "crowding": "weidmann"}}
                },
                "entities": {name: {"is": "person", **keys} for name, keys in people.items()},
            },
            seed=self.seed,
        )

    def leaving(self, floor: list[Box], areas: dict[str, Box], count: int, goal: Any) -> list[tuple[float, int]]:
        """When each leaves, and at which x. They start in the area `start`."""
        world = self.world(
            _floor(*floor), areas, {"person": {"count": count, "in": "start", "do": [{"go_to": goal}, "leave"]}}
        )
        left: list[tuple[float, int]] = []
        while not world.finished and world.tick * self.tick < MOST_SECONDS:
            before = dict(world.table(Position)[["entity", "x"]].tolist())
            world.step()
            left += [(world.tick * self.tick, x) for entity, x in before.items() if not world.exists(entity)]
        check(len(left) == count, f"{count - len(left)} of {count} did not get out")
        return left

    def corridor(self, degrees: float) -> float:
        """RiMEA 1: seconds for one person at 1.33 m/s along 40 m of a corridor that is 2 m wide."""
        along, side = np.array([math.cos(math.radians(degrees)), math.sin(math.radians(degrees))]), round(46 / TILE)
        offsets = (np.indices((side, side)).T + 0.5) * TILE - 3
        is_open = abs(offsets @ (along[1], -along[0])) <= 1
        start, end = ((3 + metres * along) / TILE for metres in (0, 40))
        person = {"at": start.astype(int).tolist(), "do": [{"go_to": end.astype(int).tolist()}]}
        world = self.world(is_open, {}, {"person": person}, speed=1.33)
        while not world.finished:
            world.step()
        return world.tick * self.tick

    def speed_at(self, density: float, seconds: float = 60) -> tuple[float, float]:
        """RiMEA 4: the density and the speed along the middle 20 m of a corridor that is 10 m wide.

        It is long enough that neither end is felt there in the time, of which the first 10 s are not counted.
        """
        length = 20 + 2 * math.ceil(seconds * FREE_SPEED / 2 + 10)
        areas: dict[str, Box] = {"start": (0, 0, 1.5 * length, 10), "end": (1.5 * length, 0, 1.5 * length + 1, 10)}
        crowd = {"count": round(density * 15 * length), "in": "start", "do": [{"go_to": "end"}, "leave"]}
        world = self.world(_floor(*areas.values()), areas, {"person": crowd})
        world.step(round(10 / self.tick))
        first, present, advance = (length - 10) / TILE, 0, 0
        for _ in range(ticks := round((seconds - 10) / self.tick)):
            world.step()
            table = world.table(Position)
            inside = table[(first <= table["x"]) & (table["x"] < first + 20 / TILE)]
            stride = world.resource(TileMap).stride
            present, advance = (
                present + len(inside),
                advance + int((inside["tile"] % stride - inside["previous"] % stride).sum()),
            )
        return present / ticks / 200, advance * TILE / (present * self.tick)

    def door_flow(self) -> float:
        """IMO 4: people a second, as 100 leave a room of 8 by 5 m through a door of 1 m."""
        areas: dict[str, Box] = {"start": (0, 0, 8, 5), "out": (10.5, 0, 11, 5)}
        left = self.leaving([areas["start"], (8, 2, 8.5, 3), (8.5, 0, 11, 5)], areas, 100, "out")
        return 99 / (left[-1][0] - left[0][0])

    def early_starts(self) -> int:
        """RiMEA 5: of ten people in that room who react after 10 to 100 s, how many move before their time."""
        delays = np.random.default_rng(self.seed).uniform(10, 100, 10)
        areas: dict[str, Box] = {"start": (0, 0, 8, 5), "out": (8.5, 2, 9, 3)}
        people = {
            str(n): {"in": "start", "do": [{"wait": round(each / self.tick)}, {"go_to": "out"}, "leave"]}
            for n, each in enumerate(delays)
        }
        world, early = self.world(_floor(areas["start"], (8, 2, 9, 3)), areas, people), set[str]()
        while not world.finished:
            world.step()
            moved = (world.name_of(entity) for entity, mover in world.query(Mover) if mover.moves)
            early.update(name for name in moved if world.tick <= round(delays[int(name)] / self.tick))
        return len(early)

    def hall(self, exits: int) -> float:
        """RiMEA 9: seconds for 1,000 to leave a hall of 30 by 20 m. Each long wall has two doors of 1 m."""
        places = [(x, y) for y in (0, 22) for x in (7, 22)][:exits]
        areas: dict[str, Box] = {
            f"exit {n}": (x, y + 1.5 * (y > 0), x + 1, y + 0.5 + 1.5 * (y > 0)) for n, (x, y) in enumerate(places)
        }
        floor: list[Box] = [
            (0, 2, 30, 22),
            *((x - 1, y + 0.5 * (y > 0), x + 2, y + 1.5 + 0.5 * (y > 0)) for x, y in places),
            *((x, y, x + 1, y + 2) for x, y in places),
        ]
        return self.leaving(floor, areas | {"start": floor[0]}, 1000, {"quickest": list(areas)})[-1][0]

    def taking_the_farther(self) -> int:
        """RiMEA 11: of 300 who are all nearer to one of two exits that are 10 m apart, how many take the other."""
        areas: dict[str, Box] = {"near": (14, 0, 15, 0.5), "far": (24, 0, 25, 0.5)}
        floor: list[Box] = [
            (0, 2, 30, 22),
            *((x, 0, x + 1, 2) for x in (14, 24)),
            *((x - 1, 0, x + 2, 1.5) for x in (14, 24)),
        ]
        left = self.leaving(floor, areas | {"start": (0, 2, 12, 22)}, 300, {"quickest": list(areas)})
        return sum(x * TILE > 20 for _, x in left)

    def corner(self) -> tuple[float, float, float]:
        """RiMEA 15: seconds for 500 along a short corridor, round a corner, and along a long one, all 20 m wide.

        The short one is as long as the inner wall of the corner, and the long one as its outer wall.
        """
        start: Box = (0, 0, 10, 20)

        def seconds(floor: list[Box], end: Box) -> float:
            return self.leaving(floor, {"start": start, "end": end}, 500, "end")[-1][0]

        short, long = (seconds([(0, 0, length + 0.5, 20)], (length, 0, length + 0.5, 20)) for length in (44, 84))
        return short, seconds([(0, 0, 54, 20), (34, 0, 54, 30.5)], (34, 30, 54, 30.5)), long


def run(settings: Settings) -> list[Finding]:
    findings, seeds = [], range(settings.repeats)

    def add(work: str, unit: str, samples: list[Any], low: float | None, high: float | None) -> None:
        findings.append(Finding(work, unit, samples, low, high))

    for degrees in (0, 15, 30, 45):
        add(f"RiMEA 1: 40 m of corridor, turned by {degrees}°", "seconds", [Trials().corridor(degrees)], 26, 34)
    for tick in (0.25,) if settings.quick else (0.25, 0.1):
        for density in () if settings.quick else (1, 2, 3):
            shares = [
                speed / weidmann(found) for found, speed in (Trials(tick, seed).speed_at(density) for seed in seeds)
            ]
            add(f"RiMEA 4: speed at {density} a square metre, ticks of {tick} s", "of Weidmann's", shares, 0.8, 1.2)
        flows = [Trials(tick, seed).door_flow() for seed in seeds]
        add(f"IMO 4: a door of 1 m, ticks of {tick} s", "people a second", flows, 0.9, 1.33)
    if not settings.quick:
        add(
            "RiMEA 5: moved before their time, in 20 runs",
            "people",
            [sum(Trials(seed=n).early_starts() for n in range(20))],
            None,
            0,
        )
        trials = [Trials(seed=seed) for seed in seeds]
        add("RiMEA 9: two exits of four", "times as long", [each.hall(2) / each.hall(4) for each in trials], 1.6, 2.4)
        add("RiMEA 11: taking the farther exit", "of 300", [each.taking_the_farther() for each in trials], 30, None)
        shares = [(bent - short) / (long - short) for short, bent, long in (each.corner() for each in trials)]
        add("RiMEA 15: a corner, from the short corridor to the long", "of the way", shares, 0, 1)
    return findings
