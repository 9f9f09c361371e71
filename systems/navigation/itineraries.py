"""Routes of ents that do not know all distances, or all rooms.

An ent that plans on estimates commits to a list of doors, and works out the tiles a room at a time.
One that knows no route at all heads for the nearest way into a room that it has not seen.
"""

import heapq

import numpy as np

from ...components.motion import FAR, Destination, Planner
from ...components.places import Goal
from ...components.senses import Memory
from ...components.tilemap import NO_WAY, TileMap
from ...ecs import World
from ...ecs.fields import Array
from ..terrain.building import is_room_floor
from ..terrain.geometry import IMPASSABLE
from .descent import cost_between, walk_downhill
from .fields import field_start
from .guides import CONFINED, cost_in_view, remaining_from
from .layout import ever_open
from .navigator import Navigator

_ARRIVED = -1


class Itinerary:
    """A search over doors on estimated or remembered distances. The room that the ent is in, it can see."""

    def __init__(self, world: World, navigator: Navigator, view: int, planner: Planner) -> None:
        self._tilemap, self._layout, self._planner = world.resource(TileMap), navigator.layout, planner
        self._world, self._navigator, self._view = world, navigator, view

    def true_cost(self, tile: int, door: int) -> int:
        """From a tile to an exit of its cluster."""
        number, local = self._layout.cells[tile].item()
        cluster, views = self._layout.clusters[number], self._navigator.views
        start = field_start(cluster, views.rows[self._view, number], local)
        return int(views.blocks[start + door - cluster["first_exit"]])

    def door_tile(self, door: int) -> int:
        _, _, tile, width, step = self._layout.exits[door].item()[:5]
        return int(tile + width // 2 * step)

    def _guess(self, start: int, end: int, true_cost: int, here: int) -> int:
        cluster = self._layout.cells["cluster"]
        if true_cost >= FAR or cluster[start] == cluster[here]:
            return true_cost
        straight = round(self._tilemap.steps_between(start, end) * self._tilemap.unit)
        return self._planner.crossings.get((start, end), straight)

    def plan(self, here: int, goal: Goal) -> list[int]:
        """The tile by which to leave each cluster, then the goal's tile. Empty if there is no route."""
        layout, targets = self._layout, self._navigator.targets(self._world, self._view, goal)
        frontier: list[tuple[int, int, int, tuple[int, ...]]] = [(0, 0, here, ())]
        if self._entry_cost(here) == IMPASSABLE:  # it stands in a door that was locked
            frontier = [(0, 0, tile, ()) for tile in self._tilemap.touching(here) if self._entry_cost(tile)]
        expanded = set()
        while frontier:
            cost, count, tile, legs = heapq.heappop(frontier)
            if tile == _ARRIVED:
                return list(legs)
            if tile in expanded:
                continue
            expanded.add(tile)
            cluster = int(layout.cells["cluster"][tile])
            own_targets = targets[layout.cells["cluster"][targets] == cluster]
            if len(own_targets):
                target, true_cost = self._nearest(tile, own_targets)
                if (across := self._guess(tile, target, true_cost, here)) < FAR:
                    heapq.heappush(frontier, (cost + across, count, _ARRIVED, (*legs, target)))
            for door in layout.exits_of(cluster):
                inside, outside = self.door_tile(door), self.door_tile(int(layout.exits["mate"][door]))
                across = self._guess(tile, inside, self.true_cost(tile, door), here)
                if across < FAR and (entry := self._step_cost(inside, outside)) != IMPASSABLE:
                    heapq.heappush(frontier, (cost + across + entry, count + 1, outside, (*legs, inside)))
        return []

    def _entry_cost(self, tile: int) -> int:
        return cost_in_view(self._navigator.atlas, self._view, tile)

    def _step_cost(self, tile: int, onward: int) -> int:
        return cost_between(self._navigator.navigation, self._view, tile, onward)

    def _nearest(self, tile: int, targets: Array) -> tuple[int, int]:
        """The target in the tile's own cluster that is quickest to reach, and its cost."""
        guide = self._navigator.scratch_guide(self._view, targets, Goal(exact_within=CONFINED))
        path = walk_downhill(self._navigator.navigation, guide, tile)
        return (int(path[-1]), remaining_from(self._navigator.navigation, guide, tile)) if len(path) else (tile, FAR)


def finish_leg(destination: Destination, planner: Planner) -> None:
    """The ent stands at the end of its leg. One that remembers notes what the crossing cost."""
    end = destination.legs.pop(0)
    if destination.leg_start and planner.precision == "remembered":
        start, cost = destination.leg_start
        planner.crossings[start, end] = planner.crossings[end, start] = cost
    destination.leg_start = None


def frontier_of(tilemap: TileMap, memory: Memory) -> Goal:
    """The tiles from which an ent believes that it could see into a room that it does not know."""
    terrain = tilemap.tiles["terrain"].copy()
    for tile, seen in ((tilemap.at_first or {}) | memory.tiles).items():
        terrain[tile] = seen.terrain
    hidden = np.isin(tilemap.room, list(memory.unknown_rooms)) & is_room_floor(terrain)
    touching = np.zeros_like(hidden)
    for offset in (1, tilemap.stride, -1, -tilemap.stride):
        touching |= np.roll(hidden, offset)
    touching |= (hidden[tilemap.links] & (tilemap.spans != NO_WAY)).any(axis=1)[tilemap.stair]
    return Goal(tuple(np.flatnonzero(touching & ~hidden & ever_open(tilemap)).tolist()))
