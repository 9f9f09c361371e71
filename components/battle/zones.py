"""The zone graph: a battlefield as data. It is a constant of the world, shared by all its matches."""

from dataclasses import dataclass

import numpy as np

from ...ecs.fields import Array

NO_ZONE = -1
NO_ROAD = -1
MAX_ROADS = 1000

ZONE = np.dtype(
    [
        ("x", np.float32),
        ("y", np.float32),
        ("floor", np.int32),
        ("capacity", np.int32),
        ("cover", np.float32),
        ("first_exit", np.int32),
        ("end_exit", np.int32),
    ]
)
EXIT = np.dtype(
    [
        ("to", np.int32),
        ("road", np.int32),
        ("forward_for", np.int32),  # the side that advances by taking it
        ("distance", np.float32),  # metres
        ("throughput", np.float32),  # soldiers a second
    ]
)


@dataclass(frozen=True, slots=True, eq=False)
class ZoneGraph:
    """Zones and roads are numbered from 0, in the order of `names` and `road_names`."""

    names: tuple[str, ...]
    zones: Array
    """A `ZONE` record for each zone."""
    bases: tuple[int, int]
    """Blue's and red's."""
    road_names: tuple[str, ...]
    roads: tuple[tuple[int, ...], ...]
    """The zones of each road, from blue's side."""
    on_road: Array
    """`[road, zone]`: whether the road passes through the zone."""
    exits: Array
    """An `EXIT` record for each way to leave a zone along a road, sorted by zone and then by destination."""
    fire: Array
    """`[from, soldier type, to]`: the damage a second that one soldier deals to a squad in the open."""
    to_base: Array
    """`[side, zone]`: the way along roads to that side's base, as a share of the way between the bases."""

    def neighbours(self, zone: int) -> list[int]:
        """The zones that a squad can move to from this one."""
        exits = self.exits[self.zones[zone]["first_exit"] : self.zones[zone]["end_exit"]]
        return sorted(set(exits["to"].tolist()))

    def outline(self) -> dict[str, object]:
        """What a network or a file of solutions must agree with, as plain data."""
        return {
            "zones": list(self.names),
            "bases": [self.names[base] for base in self.bases],
            "roads": [[self.names[zone] for zone in road] for road in self.roads],
        }
