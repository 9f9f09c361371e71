"""Small buildings in which several ents do random steps, under the oracle's eye.

`python tests/support/step_scenes.py FIRST END` plays the scenes of those seeds with all features mixed, and counts how
the steps ended. Each is saved to a file at some tick, and goes on from what that opens to. Half have cones, ears and
weapons, and across those, half have jobs, recipes, seats and queues.
"""

import random
import sys
from collections import Counter

from fights import BOW, ENEMY, FACTIONS, SWORD
from referee import Plan
from senses_oracle import COMPASS
from soak import reopened
from step_oracle import PLUGIN, Oracle

from entworld.tools.testing import Scene, scene

LONGEST_RUN = 8000
PROTOTYPES = {
    "cot": {"is": "bed", "Usable": {"ticks": 12}},
    "bench": {"is": "furniture", "Usable": {"ticks": 6, "slots": 2}},
    "press": {"is": "furniture", "Usable": {"ticks": 3, "consumes": ["apple"], "yields": ["flute"]}},
    "bunk": {"is": "cot", "Usable": {"occupy": True, "owned": True, "keeps_progress": True}},
    "till": {"is": "bench", "Usable": {"slots": 1, "queue": True}},
    "wall_plan": {"Blueprint": {"becomes": "#", "needs": ["flute"], "ticks": 4}},
    "till_plan": {"Blueprint": {"becomes": "till", "ticks": 3, "yields": ["apple"]}},
    "box": {"is": "container", "Inventory": {"capacity": 2}},
}
PORTABLE, FURNITURE = ["apple", "apple", "crate", "crate", "flute"], ["cot", "bench", "press", "box"]
JOBS = {
    "tidy": {"for_each": {"is": "flute", "outside": "yard"}, "do": [{"deliver": {"what": "$it", "to": "yard"}}]},
    "raise": {"for_each": {"Blueprint": {}}, "priority": 1, "do": [{"build": "$it"}]},
}
WORKPLACES = ["bunk", "till", "press", "flute", "wall_plan", "wall_plan", "till_plan"]


def _building(rng):
    """Rooms in a grid, each with a door to its left or upper neighbour, and some with both."""
    widths, heights = (
        [rng.randint(*sizes) for _ in range(rng.randint(*counts))]
        for sizes, counts in (((2, 5), (1, 3)), ((1, 4), (1, 2)))
    )
    widths, heights = [max(widths[0], 4), *widths[1:]], [max(heights[0], 3), *heights[1:]]
    cells = [["#"] * (sum(widths) + len(widths) - 1) for _ in range(sum(heights) + len(heights) - 1)]
    rooms, doors = {}, []
    for row, height in enumerate(heights):
        for column, width in enumerate(widths):
            left, top = sum(widths[:column]) + column, sum(heights[:row]) + row
            rooms[f"room{len(rooms)}"] = {(left + x, top + y, 0) for x in range(width) for y in range(height)}
            ways = [(left - 1, top + rng.randrange(height), 0)] * (column > 0)
            ways += [(left + rng.randrange(width), top - 1, 0)] * (row > 0)
            doors += rng.sample(ways, rng.randint(min(len(ways), 1), len(ways)))
    for tiles, symbol in ((set().union(*rooms.values()), "."), (doors, "+")):
        for x, y, _ in tiles:
            cells[y][x] = symbol
    return ["".join(row) for row in cells], rooms, doors


class _Draw:
    def __init__(self, seed):
        """A negative seed gives a scene with work in it."""
        rng, self.has_work = random.Random(seed), seed < 0
        self.rng = rng
        self.rows, self.rooms, self.doors = _building(rng)
        self.floor = sorted(set().union(*self.rooms.values()))
        room = sorted(rng.choice(list(self.rooms.values())))
        self.corners = [room[0], rng.choice(room[:3])]
        yard = {tile for tile in room if all(a <= b <= c for a, b, c in zip(self.corners[0], tile, self.corners[1]))}
        self.regions, self.cases = self.rooms | {"yard": yard}, []
        self.ents = [f"e{number}" for number in range(rng.randint(2, 4))]
        kinds = rng.choices(PORTABLE, k=rng.randint(3, 7)) + rng.choices(FURNITURE, k=rng.randint(1, 3))
        kinds += rng.choices(WORKPLACES, k=rng.randint(2, 5)) if self.has_work else []
        self.things = {f"t{number}": kind for number, kind in enumerate(kinds[-(len(self.floor) // 2 - 2) :])}

    def tile(self):
        return list(self.rng.choice(self.floor))

    def place(self):
        return self.rng.choice([self.tile(), self.tile(), "yard", self.rng.choice(list(self.rooms))])

    def kind(self, among):
        return self.rng.choice([each for each in self.things.values() if each in among] or among)

    def work(self):
        steps = [
            ("obtain", {"what": self.rng.choice(["flute", "flute", "apple", "crate"])}),
            ("satisfy", {"need": "hunger"}),
            ("build", {"what": self.kind(["wall_plan", "till_plan"])}),
            ("work", {"jobs": self.rng.choice([["tidy"], ["raise"], ["tidy", "raise"]])}),
            ("use", {"what": self.kind(["bunk", "till"])}),
        ]
        return self.checked(*self.rng.choice(steps))

    def step(self):
        if self.has_work and self.rng.random() < 0.7:
            return self.work()
        rng, other, cargo = self.rng, self.rng.choice(self.ents), self.kind(PORTABLE)
        receiver = rng.choice(["box", other] if "box" in self.things.values() else [other])
        usable = self.kind(["cot", "bench", "press", "apple", "flute"])
        return self.checked(
            *rng.choice(
                [
                    *[("go_to", {"goal": self.place()})] * 2,
                    *[("deliver", {"what": cargo, "to": self.place()})] * 3,
                    *[("deliver", {"what": cargo, "into": receiver})] * 2,
                    *[("use", {"what": usable})] * 4,
                    ("go_near", {"goal": self.tile()}),
                    (rng.choice(["go_to", "go_near"]), {"goal": rng.choice([*self.ents, *self.things])}),
                    ("fetch", {"what": cargo, "count": rng.randint(1, 2)}),
                    (rng.choice(["pick_up", "approach"]), {"what": cargo}),
                    ("put_down", {"what": cargo} | rng.choice([{}, {"at": self.place()}, {"into": receiver}])),
                    rng.choice(
                        [("use_each", {"what": usable}), ("use_all", {"what": "flute"}), ("open", {"what": "box"})]
                    ),
                    rng.choice(
                        [("pursue", {"who": other}), ("follow", {"who": other, "ticks": 12}), ("flee", {"from": other})]
                    ),
                    rng.choice([("wander", {"within": self.place()}), ("wait", {"ticks": rng.randint(1, 20)})]),
                    rng.choice(
                        [
                            ("tour", {"rooms": list(self.rooms)}),
                            ("patrol", {"stops": [self.tile(), self.tile()], "laps": 1}),
                        ]
                    ),
                ]
            )
        )

    def checked(self, kind, arguments):
        self.cases.append((kind, arguments))
        return {"checked": {"do": {kind: arguments}, "case": len(self.cases) - 1}}

    def steps(self, most):
        return [self.step() for _ in range(self.rng.randint(1, most))]

    def interrupt(self):
        rng, first = self.rng, self.rng.randint(2, 30)
        meal = [self.checked("fetch", {"what": "apple"}), self.checked("use", {"what": "apple"})]
        window = {"during": {"from": first, "to": first + rng.randint(0, 25)}}
        return {rng.choice(["when", "when", "while"]): window, "repeat": False, "do": rng.choice([meal, self.steps(1)])}

    def ent(self):
        rng, capacity = self.rng, self.rng.choice([1, 1, 2, 3, 8])
        own = {"is": rng.choice(["ent", "ent", "walker"]), "do": self.steps(3), "Inventory": {"capacity": capacity}}
        own["holds"] = rng.choices([*PORTABLE, "key"], k=rng.choice([0, 0, 1, min(capacity, 3)]))
        own["Mover"] = {"speed": rng.choice([1, 1, 1, 0.5, 0.7]), "team": rng.choice([0, 0, 0, 1, 2])}
        own |= {"needs": {"hunger": {"level": 60}}} if self.has_work else {}
        extras = [
            {"wants": [{"is": self.kind(PORTABLE), "count": rng.randint(1, 3)}]},
            {"Planner": {"precision": rng.choice(["estimate", "remembered"])}},
            {"behaviours": {"distraction": self.interrupt()}},
        ]
        rare = [{"Sight": {"radius": 3}}, {"knows": []}, {"Bulldozer": False}]
        for extra in [each for each in extras if rng.random() < 0.35] + [each for each in rare if rng.random() < 0.07]:
            own |= extra
        return own

    def edit(self):
        rng, door = self.rng, list(self.rng.choice(self.doors or self.floor))
        edits = [
            {"remove": rng.choice([*self.things, *self.things, *self.ents])},
            {"place": {"who": rng.choice([*self.things, *self.ents]), "at": self.tile()}},
            {"spawn": {"is": rng.choice(PORTABLE), "at": self.tile()}},
            {"set_tile": {"at": self.tile(), "to": rng.choice(["#", {"tile": "floor", "cost": 3}])}},
            {"set_tile": {"at": door, "to": {"tile": "door", "locked": True, "key": "key"}}},
            {"order": {"who": rng.choice(self.ents), "do": self.steps(2), "queue": rng.random() < 0.5}},
        ]
        return {"tick": rng.randint(1, 40), **rng.choice(edits)}

    def ground(self):
        rng = self.rng
        swinging = [door for door in self.doors if rng.random() < 0.25]
        doors = {
            f"door{number}": {"at": list(door), "closed": rng.random() < 0.7, "closes_after": rng.choice([None, 1, 4])}
            for number, door in enumerate(swinging)
        }
        return {"moves": rng.choice([4, 8]), "doors": doors}

    def scenario(self):
        rng, tiles = self.rng, self.rng.sample(self.floor, len(self.things) + len(self.ents))
        entities = {name: {"is": kind, "at": list(tiles.pop())} for name, kind in self.things.items()}
        for box in (each for each in entities.values() if each["is"] == "box"):
            box["holds"] = ["apple"] * rng.randint(0, 2)
        entities |= {name: self.ent() | {"at": list(tiles.pop())} for name in self.ents}
        timeline = [self.edit() for _ in range(rng.choice([0, 1, 2, 4]))]
        return {"entities": entities, "timeline": timeline} | ({"jobs": JOBS} if self.has_work else {})


class _ArmedDraw(_Draw):
    """The same, with cones, ears, factions and weapons, and the steps that use them."""

    def step(self):
        rng, whom = self.rng, self.rng.choice([ENEMY, self.rng.choice(self.ents)])
        steps = [
            *[("attack", {"who": whom})] * 2,
            ("take_cover", {"from": whom, "shoots": rng.random() < 0.3}),
            *[("investigate", rng.choice([{}, {"sound": "bell"}]))] * 2,
            ("face", {"towards": rng.choice([self.tile(), rng.choice(list(COMPASS))])}),
            rng.choice([("noise", {"kind": "bell", "range": rng.randint(1, 20)}), ("tell", {})]),
        ]
        return self.checked(*rng.choice(steps)) if rng.random() < 0.55 else super().step()

    def ent(self):
        rng, own = self.rng, super().ent()
        own |= {"faction": rng.choice(list(FACTIONS)), "Hearing": {}, "Health": {"points": rng.choice([30, 100])}}
        extras = [
            {"Sight": {"radius": rng.choice([0, 1, 3, 6]), "cone": rng.choice([30, 90, 200])}},
            {"Armed": {"weapons": rng.choice([{"sword": SWORD}, {"bow": BOW}, {"sword": SWORD, "bow": BOW}])}},
            {"Ammunition": {"rounds": rng.randint(0, 6)}},
            {"Noisy": {"steps": 2, "doors": 5}},
        ]
        for extra, chance in zip(extras, (0.6, 0.85, 0.3, 0.3)):
            own |= extra if rng.random() < chance else {}
        return own

    def scenario(self):
        rng, scenario = self.rng, super().scenario()
        bells = [{"kind": "bell", "at": self.tile(), "range": 30} for _ in range(2)]
        scenario["timeline"] += [{"tick": tick, "noise": bell} for tick, bell in zip((1, rng.randint(2, 40)), bells)]
        if rng.random() < 0.25:
            scenario["entities"][rng.choice(list(self.things))]["Opaque"] = {}
        return scenario | {"factions": FACTIONS}


def play(seed, on_tick=None, armed=False):
    """Returns the oracle once the run has ended. Any fault is an exception, with the scene in its notes."""
    draw = (_ArmedDraw if armed else _Draw)(seed)
    scenario = draw.scenario()
    rooms, areas = (
        {name: list(min(tiles)) for name, tiles in draw.rooms.items()},
        {"yard": list(map(list, draw.corners))},
    )
    drawing = "\n".join(draw.rows)
    ground = draw.ground()
    plan = Plan([draw.rows], moves=ground["moves"])
    world = scene(
        drawing, rooms=rooms, areas=areas, prototypes=PROTOTYPES, plugins=PLUGIN, seed=seed, **scenario, **ground
    ).world
    with Scene(world) as story, Oracle(world, plan, draw.cases, draw.regions, scenario) as oracle:
        while not world.finished:
            assert world.tick < LONGEST_RUN, "the run does not end"
            oracle.step()
            if on_tick:
                on_tick(story, oracle)
    return oracle


def play_mixed(number):
    saved_at = random.Random(number).randint(1, 40)

    def save_and_open(story, _):
        if (world := story.world).tick == saved_at:
            before = world.hash()
            world.restore(reopened(world, plugins=PLUGIN).snapshot())
            assert world.hash() == before, "the save opens to another world"

    return play(-number if number % 2 else number, save_and_open, armed=number % 4 >= 2)


def main(first, end):
    ends, with_a_plan, faults, longest = Counter(), Counter(), 0, 0
    for seed in range(first, end):
        try:
            oracle = play_mixed(seed)
        except Exception as error:
            faults += 1
            print(f"seed {seed}: {type(error).__name__}: {error}", flush=True)
            continue
        longest = max(longest, oracle.world.tick)
        for (_, how), count in oracle.ends.items():
            ends[how] += count
        for _, reason, said in oracle.failures_with_a_plan:
            with_a_plan[reason] += 1
            print(f"seed {seed} had a plain plan: {said}", flush=True)
    print(f"{end - first} scenes, {faults} faults, the longest {longest} ticks")
    print(f"Steps: {dict(ends)}\nFailed although a plain plan exists: {dict(with_a_plan)}")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
