"""Turns metres and seconds into tiles and ticks."""

from ..components.motion import Mover
from ..components.units import Pace, units_of
from ..ecs import Entity, World, field, on_add
from .brain import Actor, Behaviour, Outcome, behaviour


@on_add(Pace)
def set_pace(world: World, entity: Entity) -> None:
    world.get(entity, Mover).speed = world.get(entity, Pace).metres_per_second / units_of(world).top_speed


@behaviour
class Delay(Behaviour):
    """Wait for so many seconds, to the nearest tick."""

    seconds: float = field(min=0, max=1e9)

    def achieved(self, me: Actor) -> bool:
        return self._ticks(me) == 0

    def start(self, me: Actor) -> Outcome:
        return me.wait(self._ticks(me))

    def _ticks(self, me: Actor) -> int:
        return round(self.seconds / units_of(me.world).seconds_per_tick)
