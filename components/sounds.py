"""Sounds, who makes them, and who hears them."""

from dataclasses import dataclass

import numpy as np

from ..ecs import Entity, component, field, resource
from ..ecs.fields import NO_ENTITY, Array
from .factions import NO_FACTION
from .motion import Mover
from .senses import LONG_AGO
from .tilemap import NOWHERE

LOUDEST = 1000
KINDS_REMEMBERED = 4
STEPS, DOOR, SHOUT = "steps", "door", "shout"


@component(columnar=True, requires=(Mover,))
class Hearing:
    """An ent hears the sounds that reach it, and remembers where the latest of each kind came from."""

    keenness: float = field(default=1.0, min=0, max=10, doc="It hears a sound so many times as far as its range.")
    kinds: Array = field(default=0, dtype=np.int32, shape=(KINDS_REMEMBERED,), internal=True, doc="What it heard,")
    tiles: Array = field(default=NOWHERE, dtype=np.int32, shape=(KINDS_REMEMBERED,), internal=True, doc="from where,")
    ways: Array = field(default=0, dtype=np.float32, shape=(KINDS_REMEMBERED,), internal=True, doc="how far off,")
    ticks: Array = field(default=LONG_AGO, dtype=np.int32, shape=(KINDS_REMEMBERED,), internal=True, doc="and when.")
    told_at: int = field(default=LONG_AGO, dtype=np.int32, internal=True, doc="When it was last told of someone.")


@component(columnar=True, requires=(Mover,))
class Noisy:
    """The sounds that an ent cannot help making. Its own faction takes no notice of them."""

    steps: int = field(default=0, dtype=np.int32, min=0, max=LOUDEST, doc="The range of the sound `steps`, in tiles.")
    doors: int = field(
        default=0, dtype=np.int32, min=0, max=LOUDEST, doc="That of `door`, when it opens or unlocks one."
    )


@component(internal=True)
class Telling:
    """An ent has this in the tick in which it tells its allies what it has seen."""

    range: int


@dataclass(slots=True)
class Sound:
    kind: int  # its place in `Sounds.kinds`
    tile: int
    range: int
    due: int  # the tick in which it is heard
    maker: Entity = NO_ENTITY
    familiar_to: int = field(default=NO_FACTION, doc="The faction that takes no notice of it.")


@resource
class Sounds:
    """The sounds of this tick and the next, other than steps."""

    kinds: list[str] = field(factory=lambda: [STEPS])
    made: list[Sound] = field(factory=list)
