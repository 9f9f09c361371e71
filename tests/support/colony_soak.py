"""Runs `colony` under a bookkeeper that reads only events and public components.

`python tests/support/colony_soak.py TICKS SEED...` also saves and resumes each run, and reports its memory.
"""

import sys
from collections import Counter

from soak import soaked

from entworld.components import Blueprint, Inventory, Mover, Needs, Position
from entworld.content import load
from entworld.ecs import Identity

DAY = 600
GAINS = {
    "pine": {"pine": -1, "log": 6},
    "field": {"wheat": 1},
    "mill": {"wheat": -1, "flour": 1},
    "oven": {"flour": -1, "bread": 4},
    "counter": {"bread": -1},
    "bunk": {},
    "wall_plan": {"wall_plan": -1, "log": -1},
    "door_plan": {"door_plan": -1, "log": -1, "stone": -1},
    "bed_plan": {"bed_plan": -1, "log": -1, "bunk": 1},
    "quarry": {"quarry": -1, "stone": 1},
}


class Bookkeeper:
    def __init__(self, world):
        self.world = world
        self.expected = self.census()
        self.settlers = {world.name_of(entity) for entity, _ in world.query(Mover)}
        self.beds, self.slept, self.meals, self.hungriest, self.built_by = {}, set(), 0, 0, None
        self.failures = Counter()

    def census(self):
        world = self.world
        placed = {entity for entity, _ in world.query(Position)}
        held = [thing for _, inventory in world.query(Inventory) for thing in inventory.items]
        assert sorted([*placed, *held]) == [entity for entity, _ in world.query(Identity)], "something is nowhere"
        return Counter(identity.prototype for _, identity in world.query(Identity))

    def step(self):
        world = self.world
        for event in world.step():
            if event.kind in ("used", "built"):
                self.expected.update(GAINS[event.details["what"].rpartition("-")[0]])
                self.meals += event.details["what"].startswith("counter")
            elif event.kind in ("spawned", "died") and event.who.startswith("raider"):
                self.expected["raider"] += 1 if event.kind == "spawned" else -1
            elif event.kind == "got_on":
                assert self.beds.setdefault(event.details["what"], event.who) == event.who, "a bed has two sleepers"
                self.slept.add(event.who)
            elif event.kind in ("gave_up", "job_set_aside"):
                self.failures[event.details["reason"]] += 1
        if world.tick % 10 == 0:
            levels = [needs.entries["hunger"].level(world.tick) for _, needs in world.query(Needs)]
            self.hungriest = max(self.hungriest, *levels)
            assert self.hungriest < 100, f"someone starves at tick {world.tick}"
        if world.tick % DAY == 0:
            assert self.census() == +self.expected
            # The huts, the green and the hall lie far apart, so whoever eats and sleeps is not stuck.
            assert not self.built_by or self.built_by > world.tick - 200 or self.slept == self.settlers
            self.slept = set()
        if not self.built_by and not world.count(Blueprint):
            self.built_by = world.tick


def soak(ticks, seed):
    books = Bookkeeper(load("colony", seed=seed))
    report = soaked(books.world, ticks, books.step)
    assert books.built_by and len(set(books.beds.values())) == len(books.beds) == len(books.settlers)
    print(
        f"seed {seed}: all built by tick {books.built_by}, {books.meals} meals, hunger at most {books.hungriest:.0f},",
        f"{report}, {dict(books.failures)}",
        flush=True,
    )


if __name__ == "__main__":
    for each in sys.argv[2:]:
        soak(int(sys.argv[1]), int(each))
