"""Seeded sets of chases and crossings. Run this file to print the figures that the docs give."""

import random

import numpy as np

from entworld.components import Mover
from entworld.content import load

ROOM, ACROSS, DOWN = 8, 4, 3


def rooms_with_loops(rng):
    """A grid of rooms with a door in most walls."""
    pitch = ROOM + 1
    rows = [
        ["#" if x % pitch == 0 or y % pitch == 0 else "." for x in range(ACROSS * pitch + 1)]
        for y in range(DOWN * pitch + 1)
    ]
    for column in range(ACROSS):
        for row in range(DOWN):
            if column:
                rows[row * pitch + rng.randint(1, ROOM)][column * pitch] = "+"
            if row and (column == 0 or rng.random() < 0.8):
                rows[row * pitch][column * pitch + rng.randint(1, ROOM)] = "+"
    return ["".join(row) for row in rows]


def chase_time(seed, *, leads, limit=300):
    """Ticks to catch an ent that patrols four random tiles at full speed, from a start in its room."""
    rng = random.Random(seed)
    rows = rooms_with_loops(rng)
    tiles = [[x, y] for y, row in enumerate(rows) for x, symbol in enumerate(row) if symbol == "."]
    start, *stops = rng.sample(tiles, 5)
    same_room = [
        tile for tile in tiles if [each // (ROOM + 1) for each in tile] == [each // (ROOM + 1) for each in start]
    ]
    pursuer = rng.choice([tile for tile in same_room if abs(tile[0] - start[0]) + abs(tile[1] - start[1]) >= 4])
    entities = {
        "runner": {"is": "ent", "at": start, "do": [{"patrol": stops}]},
        "pursuer": {"is": "ent", "at": pursuer, "Pursuer": {"leads": leads}, "do": [{"pursue": "runner"}]},
    }
    world = load({"map": {"floors": {"ground": rows}}, "entities": entities}, seed=seed)
    while world.tick < limit and not any(event.kind == "caught" for event in world.step()):
        pass
    return world.tick


def crossing_world(seed, ents, side, *, foresight):
    rng = random.Random(seed)
    tiles = [[x, y] for x in range(side) for y in range(side)]
    trips = zip(rng.sample(tiles, ents), rng.sample(tiles, ents))
    entities = {
        str(number): {"is": "ent", "at": start, "Foresight": foresight, "do": [{"go_to": goal}]}
        for number, (start, goal) in enumerate(trips)
    }
    return load({"map": {"floors": {"ground": ["." * side] * side}}, "entities": entities}, seed=seed)


def crossings(seeds, *, foresight, side=30):
    """Overruled moves and ticks of all trips, in open rooms 1% to 5% full."""
    overruled = ticks = 0
    for seed in seeds:
        world = crossing_world(seed, side * side * (1 + seed % 5) // 100, side, foresight=foresight)
        while not world.finished:
            assert world.tick < 300
            ticks += sum(event.tick for event in world.step() if event.kind == "done")
        overruled += int(world.table(Mover)["overruled"].sum())
    return overruled, ticks


def foresight_cost(ents):
    """Microseconds of avoidance for each ent and tick, at 4% full, while nearly all are under way."""
    costs = []
    for seed in range(5):
        world = crossing_world(seed, ents, round((ents / 0.04) ** 0.5), foresight=True)
        world.step(2)
        before = world.timings()["avoidance"]
        world.step(10)
        costs.append((world.timings()["avoidance"] - before) / (10 * ents) * 1e6)
    return min(costs)


if __name__ == "__main__":
    for leads in (True, False):
        print(f"leading {leads}: mean time {np.mean([chase_time(seed, leads=leads) for seed in range(200)]):.1f}")
    for foresight in (True, False):
        print(f"foresight {foresight}: overruled moves, trip ticks {crossings(range(100), foresight=foresight)}")
    print({ents: f"{foresight_cost(ents):.2f} µs" for ents in (100, 1000)})
