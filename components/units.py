"""What ticks and tiles stand for in the real world."""

from dataclasses import dataclass
from typing import Literal

from ..ecs import World, component, field
from ..ecs.fields import Options, fields_of
from ..ecs.schema.nodes import Node
from ..ecs.schema.reading import Reader
from .motion import FAR, Mover


@dataclass(frozen=True, slots=True)
class Units:
    """A constant of the world, if its scenario has `units`."""

    seconds_per_tick: float = field(default=1.0, min=1e-6, max=1e9)
    metres_per_tile: float = field(default=1.0, min=1e-6, max=1e9)

    @property
    def top_speed(self) -> float:
        """One tile a tick, in metres a second."""
        return self.metres_per_tile / self.seconds_per_tick

    def seconds(self, ticks: int | None) -> float | None:
        return None if ticks is None else round(ticks * self.seconds_per_tick, 9)


def units_of(world: World) -> Units:
    return world.try_resource(Units) or Units()


class MetresASecond(float):
    """A field of this type holds a speed that a `Mover` can have under the scenario's units."""

    @classmethod
    def read(cls, node: Node, reader: Reader) -> float:
        slowest = next(each.options.min for each in fields_of(Mover) if each.name == "speed") or 0
        top = units_of(reader.world).top_speed
        speed: float = reader.read(float, node, Options(min=slowest * top, max=top))
        return speed


@component(requires=(Mover,))
class Pace:
    """Sets an ent's speed in real units, when it is made."""

    metres_per_second: MetresASecond = field(doc="At most one tile a tick.")
    crowding: Literal["none", "weidmann"] = field(
        default="none", doc="With `weidmann` it slows with the density ahead and on stairs, and is not readily pushed."
    )
    up_stairs: float = field(default=0.46, min=0.01, max=1, doc="With crowding: the share of its speed.")
    down_stairs: float = field(default=0.52, min=0.01, max=1, doc="Likewise.")


@component(columnar=True, internal=True, requires=(Mover,))
class Pedestrian:
    """An ent whose Pace has crowding."""

    up_stairs: float = field(min=0.01, max=1)
    down_stairs: float = field(min=0.01, max=1)
    remaining: int = field(default=FAR, doc="Of its route, after the last tick.")
