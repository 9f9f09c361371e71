"""Checks the rules of movement from the outside. It imports nothing from the package.

It reads a map as a drawing, and a run as the frames of a trace.
"""

import heapq
from collections import Counter
from itertools import pairwise

SIDES = ((1, 0), (0, 1), (-1, 0), (0, -1))


class Plan:
    """Floors as lists of rows. `costs` maps characters to ticks, and `solid` lists those that cannot be entered."""

    def __init__(self, floors, stairs=(), solid="", costs=None):
        self.tiles = {
            (x, y, level): symbol
            for level, rows in enumerate(floors)
            for y, row in enumerate(rows)
            for x, symbol in enumerate(row)
        }
        self.solid, self.costs, self.links = "# " + solid, costs or {}, {}
        aligned = [
            ((x, y, level), (x, y, level + 1))
            for (x, y, level), symbol in self.tiles.items()
            if symbol in "<X" and self.tiles.get((x, y, level + 1), "#") in ">X"
        ]
        for one, other in [*aligned, *stairs]:
            self.links.setdefault(tuple(one), []).append(tuple(other))
            self.links.setdefault(tuple(other), []).append(tuple(one))

    def is_open(self, tile):
        return self.tiles.get(tile, "#") not in self.solid

    def open_tiles(self):
        return [tile for tile in self.tiles if self.is_open(tile)]

    def beside(self, tile):
        x, y, level = tile
        return [*((x + dx, y + dy, level) for dx, dy in SIDES), *self.links.get(tile, ())]

    def cost(self, tile):
        return self.costs.get(self.tiles[tile], 1)

    def distances(self, start):
        """Ticks from the start to every tile that can be reached."""
        found, frontier = {}, [(0, start)]
        while frontier:
            cost, tile = heapq.heappop(frontier)
            if tile not in found:
                found[tile] = cost
                for each in self.beside(tile):
                    if self.is_open(each) and each not in found:
                        heapq.heappush(frontier, (cost + self.cost(each), each))
        return found

    def check_path(self, path, start, goal):
        """Returns what the path costs."""
        tiles = [tuple(row) for row in path.tolist()]
        assert (tiles[0], tiles[-1]) == (start, goal)
        for before, after in pairwise(tiles):
            assert after in self.beside(before), f"jump from {before} to {after}"
            assert self.is_open(after), f"{after} is solid"
        return sum(map(self.cost, tiles[1:]))


class Referee:
    """Give it each frame of a trace in turn."""

    def __init__(self, plan):
        self.plan, self.before = plan, {}

    def check(self, frame):
        now = {name: tuple(tile) for name, tile in frame["ents"].items()}
        when = f"tick {frame['tick']}"
        shared = [tile for tile, count in Counter(now.values()).items() if count > 1]
        assert not shared, f"{when}: two ents on {shared[0]}"
        for event in frame.get("events", ()):
            if event["kind"] == "placed":
                self.before.pop(event["who"], None)
        steps = {(self.before[name], tile) for name, tile in now.items() if self.before.get(name, tile) != tile}
        for start, end in steps:
            assert end in self.plan.beside(start), f"{when}: jump from {start} to {end}"
            assert self.plan.is_open(end), f"{when}: {end} is solid"
            assert (end, start) not in steps, f"{when}: two ents pass through each other at {start}"
        self.before = now
