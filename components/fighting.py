"""Health, weapons and ammunition, for any ent. A siege's soldiers have them too."""

from dataclasses import dataclass

import numpy as np

from ..ecs import Entity, component, field
from ..ecs.fields import NO_ENTITY
from .motion import Mover
from .senses import LONG_AGO
from .sounds import LOUDEST
from .tilemap import NOWHERE

MOST_HEALTH = 1e9
MOST_ROUNDS = 1_000_000
MAX_SHOT = 1000
"""Tiles. The table of damage by range grows with its square."""
COVER = 0.5
"""The share of a shot that furniture or a barricade stops, unless a siege sets another."""


@dataclass(frozen=True, slots=True)
class Weapon:
    damage: float = field(min=0, max=1e9, doc="Health taken each second, at its best range.")
    best: tuple[float, float] = field(
        min=0, max=1e7, doc="The nearest and farthest metres at which it does full damage."
    )
    reach: float = field(min=0, max=1e7, doc="The metres at which its damage has fallen to nothing.")
    melee: bool = field(default=False, doc="On tiles: it needs no ammunition, and no cover stops it.")
    noise: int = field(default=0, min=0, max=LOUDEST, doc="The range of a sound of the weapon's name, in tiles.")

    def __post_init__(self) -> None:
        if not self.best[0] <= self.best[1] <= self.reach:
            raise ValueError("a weapon needs best: [near, far] with near <= far <= reach")


@component(columnar=True, requires=(Mover,))
class Health:
    """An ent can be hurt. At no health it drops what it held and leaves the world."""

    points: float = field(default=100.0, dtype=np.float32, max=MOST_HEALTH)
    full: float = field(
        default=0.0, dtype=np.float32, min=0, max=MOST_HEALTH, doc="The most that it heals to. 0 stands for `points`."
    )
    regenerates: float = field(default=0.0, dtype=np.float32, min=0, max=MOST_HEALTH, doc="Points a tick.")
    reported: float = field(default=0.0, dtype=np.float32, internal=True, doc="As events last gave them.")
    struck_at: int = field(default=LONG_AGO, dtype=np.int32, internal=True, doc="The tick of the last blow it took,")
    struck_from: int = field(default=NOWHERE, dtype=np.int32, internal=True, doc="from where the nearest came,")
    struck_by: Entity = field(default=NO_ENTITY, dtype=np.int32, internal=True, doc="and from whom.")

    def __post_init__(self) -> None:
        self.full, self.reported = self.full or self.points, self.points
        if not 0 < self.points <= self.full:
            raise ValueError(f"an ent starts with `points` above 0 and at most `full`, not with {self.points:g}")


@component(columnar=True, internal=True, requires=(Mover,))
class Arms:
    """The part of `Armed` that kernels read, and the ent's last blow."""

    first: int = field(default=-1, dtype=np.int32, derived=True, doc="Where its table begins in the armoury, if known,")
    last: int = field(default=-1, dtype=np.int32, derived=True, doc="and where it ends.")
    struck_at: int = field(default=LONG_AGO, dtype=np.int32, doc="The tick,")
    target: Entity = field(default=NO_ENTITY, dtype=np.int32, doc="whom it hit,")
    target_tile: int = field(default=NOWHERE, dtype=np.int32, doc="where,")
    struck_from: int = field(default=NOWHERE, dtype=np.int32, doc="from where,")
    dealt: float = field(default=0.0, dtype=np.float32, doc="how hard,")
    weapon: int = field(default=0, dtype=np.int32, doc="and with which of its weapons.")


@component(requires=(Arms,))
class Armed:
    """An ent can `attack`. To change its weapons, replace the component."""

    weapons: dict[str, Weapon] = field(factory=dict, doc="By name. Each blow uses the best for its range.")


@component(columnar=True, requires=(Mover,))
class Ammunition:
    """Each shot takes a round. An ent without this never runs out."""

    rounds: int = field(default=20, dtype=np.int32, min=0)
    dry_damage: float = field(default=0.0, min=0, max=1, doc="The share of a shot's damage that it deals without any.")


@component
class Supply:
    """What an ent gains by using an item, which is then gone. It uses one that it holds when dry or at half health."""

    rounds: int = field(default=0, min=0, max=MOST_ROUNDS)
    health: float = field(default=0.0, min=0, max=MOST_HEALTH, doc="Up to its full health.")
    is_consumed: bool = field(default=False, internal=True, doc="It is gone even if its user gains nothing.")


@component(columnar=True, internal=True)
class Assault:
    """An ent has this while it attacks someone."""

    target: Entity = field(dtype=np.int32)
    last_seen: int = field(dtype=np.int32, doc="The target's tile.")
    any_enemy: bool = field(default=False, doc="It turns on the nearest enemy while it has no good blow at this one.")
    aim: int = field(default=NOWHERE, dtype=np.int32, doc="The tile that it is walking to, if it is.")
    makes_do: bool = field(default=False, doc="It can get no nearer, and strikes from here until the target moves.")
