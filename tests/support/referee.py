"""Checks the rules of movement from the outside. It imports nothing from the package.

It reads a map as a drawing, and a run as the frames of a trace.
"""

import heapq
from collections import Counter
from itertools import pairwise

SIDES = ((1, 0), (0, 1), (-1, 0), (0, -1))
CORNERS = ((1, 1), (-1, 1), (-1, -1), (1, -1))


class Plan:
    """Floors as lists of rows, with `stairs` and `links` as in a scenario.

    `costs` maps characters to ticks, or to None for ground that this mover shuns. `solid` lists those that nobody can
    enter or cut the corner of, and `doors` those that can be entered but cut off a diagonal.
    """

    def __init__(self, floors, stairs=(), solid="", costs=None, moves=4, links=(), doors=""):
        self.tiles = {
            (x, y, level): symbol
            for level, rows in enumerate(floors)
            for y, row in enumerate(rows)
            for x, symbol in enumerate(row)
        }
        self.solid, self.costs, self.links = "# " + solid, costs or {}, {}
        self.moves, self.doors, self.rides = moves, doors, {}
        for link in links:
            ends = tuple(link["from"]), tuple(link["to"])
            for start, end in (ends, ends[::-1]) if link.get("both_ways") else (ends,):
                self.rides.setdefault(start, {})[end] = link.get("ticks", 1)
        aligned = [
            ((x, y, level), (x, y, level + 1))
            for (x, y, level), symbol in self.tiles.items()
            if symbol in "<X" and self.tiles.get((x, y, level + 1), "#") in ">X"
        ]
        for one, other in [*aligned, *stairs]:
            self.links.setdefault(tuple(one), []).append(tuple(other))
            self.links.setdefault(tuple(other), []).append(tuple(one))

    def is_open(self, tile):
        return tile in self.tiles and self.tiles[tile] not in self.solid

    def open_tiles(self):
        return [tile for tile in self.tiles if self.is_open(tile)]

    def _near(self, tile):
        """Each with its distance."""
        x, y, level = tile
        ends = [(end, 1) for end in (*((x + dx, y + dy, level) for dx, dy in SIDES), *self.links.get(tile, ()))]
        for dx, dy in CORNERS if self.moves == 8 else ():
            passed = (x + dx, y, level), (x, y + dy, level)
            if all(self.is_open(each) and self.tiles[each] not in self.doors for each in passed):
                ends.append(((x + dx, y + dy, level), 2**0.5))
        return ends

    def beside(self, tile):
        """What is next to a tile, whether or not it can be entered."""
        return [end for end, _ in self._near(tile)]

    def steps(self, tile):
        """The ticks of each step from a tile, by where it ends."""
        near = self._near(tile)[::-1]
        ticks = {end: length * self.cost(end) for end, length in near if self.is_open(end) and self.cost(end)}
        rides = self.rides.get(tile, {})
        return ticks | {end: rides[end] for end in rides if self.is_open(end) and self.cost(end)}

    def cost(self, tile):
        return self.costs.get(self.tiles[tile], 1)

    def distances(self, start):
        """Ticks from the start to every tile that can be reached."""
        found, frontier = {}, [(0, start)]
        while frontier:
            cost, tile = heapq.heappop(frontier)
            if tile not in found:
                found[tile] = cost
                for each, ticks in self.steps(tile).items():
                    if each not in found:
                        heapq.heappush(frontier, (cost + ticks, each))
        return found

    def check_path(self, path, start, goal):
        """Returns what the path costs."""
        tiles = [tuple(row) for row in path.tolist()]
        assert (tiles[0], tiles[-1]) == (start, goal)
        for before, after in pairwise(tiles):
            assert after in self.steps(before), f"no step leads from {before} to {after}"
        return sum(self.steps(before)[after] for before, after in pairwise(tiles))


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
            assert end in self.plan.steps(start), f"{when}: no step leads from {start} to {end}"
            assert (end, start) not in steps, f"{when}: two ents pass through each other at {start}"
            if start[2] == end[2] and abs(start[0] - end[0]) == abs(start[1] - end[1]) == 1:
                across = (start[0], *end[1:]), (end[0], *start[1:])
                assert steps.isdisjoint((across, across[::-1])), f"{when}: two diagonals cross at {start}"
        self.before = now
