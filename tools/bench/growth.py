"""Work that is apt to grow faster than the world does, and what edits, loading and saving cost."""

import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from ...components import Inventory, Mover, Orders
from ...content import load, save
from ...ecs import World
from ...systems.space import free_tiles
from ..embedding import warm_up
from .crowds import walkers_on, warehouse_crowd
from .results import Finding, Settings, check, timed

TILES_FOR_EACH = 25
TICKS = 40


def _room(count: int, entities: dict[str, Any], seed: int) -> World:
    side = round((count * TILES_FOR_EACH) ** 0.5)
    return load({"map": {"size": [side, side], "rooms": {"room": [0, 0]}}, "entities": entities}, seed=seed)


def _many(count: int, prototype: str, **keys: Any) -> dict[str, Any]:
    return {"is": prototype, "count": count, "in": "room", **keys}


def _gathering(count: int, seed: int, **keys: Any) -> float:
    world = _room(count, {"ent": _many(count, "ent", **keys), "apple": _many(count, "apple")}, seed)
    seconds = timed(lambda: world.step(TICKS))[0]
    check(sum(bool(hands.items) for _, hands in world.query(Inventory)) > 0.7 * count, "few have an apple")
    return seconds


def wishers(count: int, seed: int) -> float:
    return _gathering(count, seed, wants=["apple"])


def fetchers(count: int, seed: int) -> float:
    return _gathering(count, seed, do=[{"fetch": "apple"}])


def pursuers(count: int, seed: int) -> float:
    """Each has a quarry of its own, which starts up to 20 tiles off and walks on."""
    dice, side = np.random.default_rng(seed), round((count * TILES_FOR_EACH) ** 0.5)
    taken, entities = set[tuple[int, ...]](), {}

    def free_near(x: int, y: int, reach: int) -> list[int]:
        while True:
            at = tuple(np.add((x, y), dice.integers(-reach, reach + 1, 2)).tolist())
            if at not in taken and 0 <= min(at) <= max(at) < side:
                taken.add(at)
                return list(at)

    for number in range(count):
        start = free_near(side // 2, side // 2, side)
        stops = [free_near(start[0], start[1], 20) for _ in range(3)]
        entities[f"quarry-{number}"] = {
            "is": "ent",
            "at": start,
            "Mover": {"speed": 0.5},
            "do": [{"patrol": stops[1:]}],
        }
        entities[f"pursuer-{number}"] = {"is": "ent", "at": stops[0], "do": [{"pursue": f"quarry-{number}"}]}
    world = _room(count, entities, seed)
    seconds = timed(lambda: world.step(TICKS))[0]
    check(sum(orders.status == "done" for _, orders in world.query(Orders)) > count / 2, "few were caught")
    return seconds


def births_and_deaths(count: int, seed: int) -> float:
    """In each tick, one walker in a hundred is removed and another is made."""
    world, dice = _room(count // 5, {"walker": _many(count, "walker")}, seed), np.random.default_rng(seed)

    def live() -> None:
        for _ in range(TICKS):
            for entity in dice.choice(world.table(Mover)["entity"], count // 100, replace=False).tolist():
                world.remove(entity)
            for at in dice.choice(free_tiles(world), count // 100, replace=False).tolist():
                world.spawn("walker", at=at)
            world.step()

    return timed(live)[0]


def run_growth(settings: Settings) -> list[Finding]:
    warm_up()
    cases: list[tuple[str, Callable[[int, int], float], int]] = [
        ("wishers and apples", wishers, 100),
        ("fetchers and apples", fetchers, 100),
        ("pursuers", pursuers, 100),
        ("births and deaths", births_and_deaths, 2000),
    ]
    findings = []
    for name, work, count in cases:
        count = count // 5 if settings.quick else count
        work(count, 0)
        findings.append(Finding(f"Ten times {count:,} {name}, in one room", "times the time", at_most=13))
        for seed in range(settings.repeats):
            before, large, after = work(count, seed), work(10 * count, seed), work(count, seed + 1)
            findings[-1].samples.append(2 * large / (before + after))
    return findings


def _ticks_on_open_ground(seed: int, ticks: int, *, edited: bool) -> float:
    """100 ents wander between far corners, and each edit is a wall on a new tile."""
    dice, side = np.random.default_rng(seed), 128
    spots = [list(divmod(each, side)) for each in dice.permutation(side * side).tolist()]
    entities = {
        str(n): {"is": "ent", "at": spots.pop(), "do": [{"patrol": [spots.pop(), spots.pop()]}]} for n in range(100)
    }
    world = load({"map": {"size": [side, side]}, "entities": entities}, seed=seed)
    world.step(3)

    def play() -> None:
        for _ in range(ticks):
            if edited:
                world.apply(set_tile={"at": spots.pop(), "to": "#"})
            world.step()

    return timed(play)[0]


def run_edits(settings: Settings) -> list[Finding]:
    warm_up()
    ticks = 5 if settings.quick else 200
    finding = Finding("A new wall in each tick, among 100 ents on open ground", "times the plain tick", at_most=3)
    _ticks_on_open_ground(0, 5, edited=True)
    for seed in range(settings.repeats):
        with_edits, without = (_ticks_on_open_ground(seed, ticks, edited=each) for each in (True, False))
        finding.samples.append(with_edits / without)
    return [finding]


def run_files(settings: Settings) -> list[Finding]:
    warm_up()
    ground, agents = warehouse_crowd(settings)
    findings = [Finding(f"{what} {agents:,} walkers", "seconds") for what in ("Loading", "Saving", "Opening")]
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "crowd.save")
        for _ in range(settings.repeats):
            loading, world = timed(lambda: walkers_on(ground, agents))
            world.step(10)
            saving = timed(lambda: save(world, path))[0]  # noqa: B023
            opening, opened = timed(lambda: load(path))
            check(opened.hash() == world.hash(), "the save opened to another world")
            for finding, seconds in zip(findings, (loading, saving, opening)):
                finding.samples.append(seconds)
    return findings
