"""What never changes about a field's roads, in marching seconds and from each side's point of view."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ...components.battle.plan import Battle
from ...components.battle.state import BLUE, SIDES
from ...components.battle.zones import ZoneGraph
from ...ecs import World
from ...ecs.fields import Array
from .measures import NEVER

STOP = np.dtype(
    [
        ("zone", np.int32),
        ("behind", np.float32),  # seconds back along the road to our base
        ("ahead", np.float32),  # and on along it to theirs
    ]
)


class RoadMap(NamedTuple):
    """Beyond a dead end, a road goes on by the quickest way."""

    stops: Array
    """A `STOP` record for each zone of each road, in the order of our advance."""
    first_stop: Array
    """Of each road, and then their count."""
    length: Array
    """Of each road from base to base, over that of the quickest way."""
    slowest_link: Array
    """Of each road, in seconds."""


class RoadSurvey:
    """A cache. Times are those of a squad of the battle's mean size and speed."""

    def __init__(self, world: World) -> None:
        battle = world.resource(Battle)
        graph, squads = battle.graph, [squad.soldiers for side in battle.squads for squad in side]
        speeds = [min(battle.soldier_types[kind].type.speed for kind in soldiers) for soldiers in squads]
        self.squad_size = float(np.mean([len(soldiers) for soldiers in squads] or [1]))
        exits = graph.exits
        seconds = np.maximum(exits["distance"] / np.mean(speeds or [1]), self.squad_size / exits["throughput"])
        seconds = np.ceil(seconds).clip(1, NEVER)
        origins = np.repeat(np.arange(len(graph.names)), graph.zones["end_exit"] - graph.zones["first_exit"])
        self.to_base = np.array([_seconds_to(base, graph, origins, seconds) for base in graph.bases], np.float32)
        """`[side, zone]`: the seconds to that side's base."""
        gates = [_seconds_to(base, graph, origins, seconds * (exits["to"] != base)) for base in graph.bases]
        self.to_gate = np.array(gates, np.float32)
        """The same, until a squad sets out on the last link, which closes the base to the other side."""
        self.crossing = float(self.to_base[BLUE, graph.bases[1 - BLUE]])
        """The seconds from base to base."""
        links = dict(zip(zip(origins.tolist(), exits["to"].tolist()), seconds.tolist()))
        self.maps = tuple(self._map(graph, side, links) for side in range(len(SIDES)))

    def _map(self, graph: ZoneGraph, side: int, links: dict[tuple[int, int], float]) -> RoadMap:
        stops: list[tuple[int, float, float]] = []
        lengths, slowest = [], []
        for road in graph.roads:
            zones = road if side == BLUE else road[::-1]
            steps = [links[pair] for pair in pairwise(zones)]
            behind = self.to_base[side, zones[0]] + np.cumsum([0.0, *steps])
            length = behind[-1] + self.to_base[1 - side, zones[-1]]
            stops += zip(zones, behind, length - behind)
            lengths.append(length / self.crossing)
            slowest.append(max(steps, default=0.0))
        firsts = np.cumsum([0, *map(len, graph.roads)])
        return RoadMap(np.array(stops, STOP), firsts, np.array(lengths), np.array(slowest))

    def restored(self) -> None:
        """It comes from constants alone."""


def _seconds_to(base: int, graph: ZoneGraph, origins: Array, seconds: Array) -> Array:
    """From each zone, by the method of Bellman and Ford."""
    times = np.full(len(graph.names), NEVER)
    times[base] = 0
    while (sooner := (through := times[graph.exits["to"]] + seconds) < times[origins]).any():
        np.minimum.at(times, origins[sooner], through[sooner])
    return times
