"""Watches battles on tiles from the outside. Run this file to print the figures that the docs give."""

from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from fractions import Fraction
from math import ceil, floor

import numpy as np
from referee import Plan, Referee

from entworld.components.battle.siege import Battleground, Fighter
from entworld.components.battle.state import SIDES, Soldier, Squad
from entworld.components.fighting import Arms
from entworld.components.motion import Route
from entworld.components.tilemap import Terrain, TileMap
from entworld.content import load
from entworld.systems.siege import shots
from entworld.tools.arena import Arena, match_seeds, results_of
from entworld.tools.trace import frame

HALLS = [
    "#####################",
    "#B....#.......#....R#",
    "#.....#.......#.....#",
    "#.....+.......+.....#",
    "#.....#.......#.....#",
    "#.....#.......#.....#",
    "#####################",
]
LEGEND = {"t": "table", "b": "barricade", "a": "ammunition", "m": "medical_kit", "L": {"tile": "door", "locked": True}}


def siege(*floors, blue=None, red=None, commanders=("rush", "hold"), map=None, battle=None, set=(), plugins=(), **more):
    """B and R mark the rooms `west` and `east`, which are the bases. By default each side has one soldier."""
    rooms = {
        {"B": "west", "R": "east"}[symbol]: [x, y, level]
        for level, rows in enumerate(floors)
        for y, row in enumerate(rows)
        for x, symbol in enumerate(row)
        if symbol in "BR"
    }
    plain = {f"floor{n}": [row.replace("B", ".").replace("R", ".") for row in rows] for n, rows in enumerate(floors)}
    forces = {
        side: {"base": base, "commander": commander, "squads": [["assault"]] if squads is None else squads}
        for side, base, commander, squads in zip(SIDES, ("west", "east"), commanders, (blue, red))
    }
    tiles = {"floors": plain, "legend": LEGEND, "rooms": rooms} | (map or {})
    return load({"map": tiles, "battle": {"forces": forces} | (battle or {}), **more}, set=set, plugins=plugins)


def plan_of(world):
    """The map as a drawing for the referee, with fixed furniture as `t`."""
    tilemap = world.resource(TileMap)
    symbols = dict(zip(Terrain, "#.+<>X"))
    floors = tilemap.by_floor(tilemap.tiles)[["terrain", "fixed"]].tolist()
    drawn = [["".join("t" if fixed else symbols[kind] for kind, fixed in row) for row in rows] for rows in floors]
    return Plan(drawn, solid="t")


def crosses_a_wall(plan, start, end):
    """Whether the segment between two centres passes through the inside of a wall's square."""
    (x, y, level), (to_x, to_y, _) = start, end
    steps = 4 * max(1, abs(to_x - x)) * max(1, abs(to_y - y))
    for step in range(1, steps, 2):  # it meets the edges of squares only at even steps
        share = Fraction(step, steps)
        across, down = x + share * (to_x - x), y + share * (to_y - y)
        if plan.tiles.get((floor(across + Fraction(1, 2)), ceil(down - Fraction(1, 2)), level), "#") in "# ":
            return True
    return False


class Watched:
    """A siege whose every tick is checked: moves by the referee, and shots for a line of sight."""

    def __init__(self, world):
        self.world, self.plan = world, plan_of(world)
        self.referee, self.events, self.shots = Referee(self.plan), [], []
        self.idle = np.zeros(len(world.table(Fighter)), int)
        self.longest_idle = 0
        self._tiles, self._lines = world.table(Fighter)["tile"].copy(), set()
        self.referee.check(frame(world, []))

    def step(self, ticks=1):
        for _ in range(ticks):
            events = self.world.step()
            self.events += events
            self.referee.check(frame(self.world, [event for event in events if event.kind == "placed"]))
            for shot in shots(self.world):
                self._check(shot.start, shot.end)
                self.shots.append(shot)
            self._count_idle()
        return self

    def finish(self):
        while not self.world.finished:
            self.step()
        return self

    def happened(self, kind, who=""):
        return [event for event in self.events if event.kind == kind and (event.who or "").startswith(who)]

    def _check(self, start, end):
        if (start, end) not in self._lines and end not in self.plan.beside(start):
            assert start[2] == end[2], f"tick {self.world.tick}: a shot from {start} through the floor to {end}"
            assert not crosses_a_wall(self.plan, start, end), f"a shot from {start} through a wall to {end}"
            self._lines.add((start, end))

    def _count_idle(self):
        """Ticks on one tile with somewhere else to be: a goal, a station, or its squad's zone. Firing pauses it."""
        world = self.world
        fighters, squads = world.table(Fighter), world.table(Squad)[world.table(Soldier)["squad"]]
        routes = world.table(Route)[world.rows(Fighter, Route)[1]]
        tiles, zone_of = fighters["tile"], world.resource(Battleground).zone_of
        bound = (routes["remaining"] > 0) | (fighters["station"] != tiles)
        bound |= (squads["heading"] >= 0) & (zone_of[tiles] != squads["heading"])
        standing = (tiles > 0) & (tiles == self._tiles) & bound
        self.idle = np.where(
            standing, self.idle + (world.table(Arms)["struck_at"][world.rows(Fighter, Arms)[1]] != world.tick), 0
        )
        self.longest_idle, self._tiles = max(self.longest_idle, int(self.idle.max())), tiles.copy()


def commanded(blue, red, seed, source="siege"):
    return load(source, seed=seed, set={f"battle.forces.{s}.commander": name for s, name in zip(SIDES, (blue, red))})


def compare(one, other, matches):
    """The share that `one` wins over both sides, on tiles and on the zone graph, and the longest idle spell."""
    wins, longest = Counter(), 0
    for side, pair in enumerate([(one, other), (other, one)]):
        for seed in match_seeds(1, f"trial {pair} {side}", matches // 2):
            siege = Watched(commanded(*pair, seed)).finish()
            wins["tiles"] += (results_of(siege.world)["winner"][0] == side) / matches
            longest = max(longest, siege.longest_idle)
        wins["graph"] += (Arena(commanded(*pair, 0), 200).play(range(200))["winner"] == side).sum() / 400
    return wins["tiles"], wins["graph"], longest


TRIALS = [
    ("trained", "rush", 100),
    ("trained", "scripted", 20),
    ("trained", "random", 20),
    ("scripted", "rush", 20),
    ("scripted", "random", 20),
    ("random", "rush", 20),
    ("hold", "rush", 10),
]

if __name__ == "__main__":
    shares = []
    with ProcessPoolExecutor(2) as pool:
        for (one, other, count), (tiles, graph, longest) in zip(TRIALS, pool.map(compare, *zip(*TRIALS))):
            shares.append((tiles, graph))
            print(f"{one} against {other}: {tiles:.0%} of {count} on tiles, {graph:.0%} on the graph; idle {longest}")
    error = np.abs(np.diff(shares)).mean()
    print(f"correlation {np.corrcoef(np.transpose(shares))[0, 1]:.2f}, mean difference {error:.0%}")
