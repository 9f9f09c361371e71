"""A battle that is fought on the tiles of a map: its ground, and what a soldier needs there."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ...ecs import PrototypeName, component, field
from ...ecs.fields import Array
from ..fighting import COVER, MOST_ROUNDS
from ..senses import LONG_AGO
from ..tilemap import NOWHERE
from .zones import NO_ZONE

NO_SOLDIER = -1


@dataclass(frozen=True, slots=True)
class TileRules:
    metres: float = field(default=4.0, internal=True, doc="The side of a tile, unless the scenario's `units` give it.")
    sector: int = field(default=12, min=4, max=200, doc="A room that is longer, in tiles, is cut into sectors.")
    smallest_zone: int = field(default=12, min=1, max=10_000, doc="A smaller one, in tiles, joins a neighbour.")
    tiles_each: float = field(default=2.0, min=1, max=1000, doc="The tiles that a soldier takes of a zone's capacity.")
    cover: float = field(default=COVER, min=0, max=1, doc="The share of a shot that furniture or a barricade stops.")
    rounds: int = field(default=20, min=0, max=MOST_ROUNDS, doc="The shots that a soldier starts with.")
    dry_damage: float = field(default=0.5, min=0, max=1, doc="The share of its damage that it deals without any.")
    pursuers: int = field(default=2, min=0, max=255, doc="The most of a squad that go after retreating enemies.")
    pursue_for: int = field(default=8, min=1, max=100_000, doc="Seconds.")
    body: PrototypeName | None = field(default=None, doc="What makes each soldier an ent. By default, `infantry`.")
    terms: dict[str, float] = field(factory=dict, doc="The weights of the terms by which a soldier picks its tile.")


class Land(NamedTuple):
    """What kernels know of a battle's tiles."""

    zone_of: Array
    """Each tile's zone, or -1."""
    spots: Array
    """The tiles that soldiers may take up, zone by zone, and in each from the centre outwards."""
    first_spot: Array
    """For each zone, and one more: where its tiles begin in `spots`."""
    doorway: Array
    """For each tile, whether it is a door or stairs, or next to one."""
    front: Array
    """`[side, zone]`: the tile by which that side expects the enemy to come in."""
    damage: Array
    """`[soldier type, squared distance in tiles]`: what it expects a shot to deal. It sees no enemy beyond the last."""
    cover: float
    """The share of a shot that furniture stops."""


@dataclass(frozen=True, slots=True, eq=False)
class Battleground:
    """A constant that marks a battle as fought on tiles, and ties its zones to them."""

    rules: TileRules
    land: Land
    weights: dict[str, float]
    """Of each tile term, by its qualified name."""

    @property
    def zone_of(self) -> Array:
        return self.land.zone_of

    def spots_of(self, zone: int) -> Array:
        return self.land.spots[self.land.first_spot[zone] : self.land.first_spot[zone + 1]]


@component(columnar=True, internal=True)
class Fighter:
    """A soldier on tiles. Every soldier has one, so the rows of the two tables are the same."""

    side: int = field(default=0, dtype=np.int8)
    tile: int = field(default=NOWHERE, dtype=np.int32, doc="A copy from its Position; 0 in reserve and when dead.")
    station: int = field(default=NOWHERE, dtype=np.int32, doc="The tile that it has picked.")
    zone: int = field(default=NO_ZONE, dtype=np.int16, doc="The zone for which it picked that.")
    seen_on: int = field(default=NOWHERE, dtype=np.int32, doc="Where the enemy last saw it,")
    seen_at: int = field(default=LONG_AGO, dtype=np.int32, doc="and when.")
    prospect: float = field(default=0.0, dtype=np.float32, doc="Its best shot now, as a share of its best ever.")
    at_close_quarters: bool = False
    retreating: bool = False
    quarry: int = field(default=NO_SOLDIER, dtype=np.int32, doc="The row of the nearest retreating enemy in sight.")
    pursues_until: int = field(default=0, dtype=np.int32, doc="0 unless it is after someone.")
    is_equipped: bool = field(default=False, doc="It has been given its faction, health and weapons.")
    health: float = field(default=0.0, dtype=np.float32, doc="When its `Soldier` and its `Health` last agreed.")
