"""Small random workshops, and a forward brute force that shares no code with the planner.

`python tests/support/recipe_cases.py FIRST END` compares the two on those seeds.
"""

import random
import sys
from collections import Counter
from itertools import product

from entworld.tools.testing import scene

GOODS, MOST_OF_ONE = ["ore", "coal", "bar", "nail", "gem"], 7
FITS = {"metal": ["bar", "nail"]}
DRAWING = ["......+....+...", "......#....#...", "......#....#...", "......#....#...", "......#....#..."]
SPOTS = [[(x, y) for x in xs for y in (2, 4)] for xs in ((0, 2, 4), (7, 9), (12, 14))]


class Case:
    """Three rooms in a row. A door may be locked, and its key is one of the goods."""

    def __init__(self, seed):
        rng = random.Random(seed)
        self.capacity, self.goal, self.count = rng.choice([1, 2, 2, 3, 8]), rng.choice(GOODS), rng.choice([1, 1, 2])
        self.keys = [rng.choice([None, rng.choice(GOODS)]) for _ in range(2)]
        others = [each for each in GOODS if each != self.goal]
        self.recipes = [
            (
                rng.choice([0, 0, 0, 1, 2]),
                rng.choices([*GOODS, "metal"], k=rng.choice([0, 1, 1, 1, 1, 1, 2, 2])),
                rng.choices([*GOODS, self.goal], k=rng.choice([1, 1, 2])),
                rng.random() < 0.3,
            )
            for _ in range(rng.randint(2, 4))
        ]
        self.recipes = [
            each for n, each in enumerate(self.recipes) if [r[0] for r in self.recipes[:n]].count(each[0]) < 3
        ]
        self.lying = [
            (rng.choice([0, 0, 1, 2]), rng.choice(others * 3 + [self.goal])) for _ in range(rng.randint(1, 5))
        ]
        self.boxed = [rng.random() < 0.25 for _ in self.lying]
        self.held, self.kind = rng.choices(others, k=rng.randint(0, 1)), rng.choice(["ent", "walker"])

    def can_be_done(self):
        """Tries every order of uses and unlockings. What is within reach is as good as in hand, if hands suffice."""

        def within(room):
            return Counter(good for where, good in self.lying if where == room)

        start = 0, frozenset((within(0) + Counter(self.held)).items()), frozenset()
        seen, frontier = {start}, [start]
        for rooms, stock, spent in frontier:
            have, onward = Counter(dict(stock)), []
            if have[self.goal] >= self.count <= self.capacity:
                return True
            if rooms < 2 and (self.keys[rooms] is None or have[self.keys[rooms]]):
                onward.append((rooms + 1, have + within(rooms + 1), spent))
            for number, (room, consumes, yields, once) in enumerate(self.recipes):
                if room <= rooms and number not in spent and max(len(consumes), len(yields)) <= self.capacity:
                    for used in map(Counter, product(*(FITS.get(each, [each]) for each in consumes))):
                        if used <= have:
                            onward.append((rooms, have - used + Counter(yields), spent | {number} if once else spent))
            for rooms_now, goods, spent_now in onward:
                state = rooms_now, frozenset((good, min(n, MOST_OF_ONE)) for good, n in goods.items()), spent_now
                if state not in seen:
                    seen.add(state)
                    frontier.append(state)
        return False

    def play(self):
        """Returns the event that ends the order."""
        spots = [list(each) for each in SPOTS]
        prototypes = {good: {"is": "metal" if good in FITS["metal"] else "item"} for good in GOODS}
        prototypes |= {
            "metal": {"is": "item"},
            "tin": {"is": "item", "Inventory": {"closed": True}, "Item": {"fixed": True}},
        }
        step = {"obtain": {"what": self.goal, "count": self.count}}
        entities = {"anna": {"is": self.kind, "at": [0, 0], "holds": self.held, "do": [step]}}
        entities["anna"]["Inventory"] = {"capacity": self.capacity}
        for number, (room, consumes, yields, once) in enumerate(self.recipes):
            usable = {"consumes": consumes, "yields": yields, "consumed": once}
            entities[f"bench{number}"] = {"is": "table", "at": spots[room].pop(), "Usable": usable}
        for number, ((room, good), is_boxed) in enumerate(zip(self.lying, self.boxed)):
            thing = {"is": "tin", "holds": [good]} if is_boxed else {"is": good}
            entities[f"thing{number}"] = thing | {"at": [(0, 7, 12)[room] + number % 3, 1]}
        doors = {f"door{x}": {"at": [x, 0], "locked": True, "key": key} for x, key in zip((6, 11), self.keys) if key}
        play = scene("\n".join(DRAWING), entities, prototypes=prototypes, doors=doors)
        play.run(limit=3000)
        return [*play.find("done"), *play.find("failed")][0]


def main(first, end):
    ends = Counter()
    for seed in range(first, end):
        case = Case(seed)
        event = case.play()
        ends[event.details.get("reason", "done")] += 1
        if (event.kind == "done") != case.can_be_done():
            ends["disagreements"] += 1
            print(f"seed {seed}: {event.kind} {event.details}, for {vars(case)}")
    print(dict(ends))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
