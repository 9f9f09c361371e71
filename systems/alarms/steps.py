"""Turning, making a sound, telling allies, and the condition `hears`."""

from typing import ClassVar

from ...components.minds import NEVER, Condition, Wait
from ...components.places import Tile
from ...components.senses import Direction, Facing
from ...components.sounds import LOUDEST, Hearing, Telling
from ...ecs import Refused, field
from ..brain import Actor, Behaviour, Outcome, behaviour, condition
from ..perception.facing import direction_to, turn_to
from ..perception.hearing import heard_by, make_sound


@behaviour
class Face(Behaviour):
    """Turn to a direction, such as `east` or `north_west`, or towards a position. That takes a tick.

    Done when the ent faces that way, or the nearest of the eight.
    """

    towards: Direction | Tile

    def _direction(self, me: Actor) -> Direction | None:
        towards = self.towards
        return towards if isinstance(towards, Direction) else direction_to(me.world, me.tile, towards)

    def achieved(self, me: Actor) -> bool:
        facing = me.world.try_get(me.entity, Facing)
        return facing is not None and self._direction(me) in (None, facing.direction)

    def start(self, me: Actor) -> Outcome:
        if not me.world.has(me.entity, Facing):
            me.world.add(me.entity, Facing())
        if (way := self._direction(me)) is not None:
            turn_to(me.world, me.entity, way)
        return me.wait(then=self.start)


@behaviour
class Noise(Behaviour):
    """Make a sound on the ent's own tile. Others hear it in the next tick.

    Done at once.
    """

    kind: str = field(doc="Any word, for `hears`.")
    range: int = field(default=10, min=0, max=LOUDEST, doc="Tiles.")

    def start(self, me: Actor) -> Outcome:
        make_sound(me.world, self.kind, me.tile, self.range, me.entity)
        return me.done()


@behaviour
class Tell(Behaviour):
    """Call out. Allies in earshot take over what the ent has seen more lately than they, and all hear a `shout`.

    Done after a tick.
    """

    range: int = field(default=10, min=0, max=LOUDEST, doc="Tiles.")

    def start(self, me: Actor) -> Outcome:
        return me.until(Wait(until_tick=me.world.tick, component=Telling(self.range)))


@condition
class Hears(Condition):
    """The ent hears a sound in this tick, or did within so many."""

    kind: str | None = field(default=None, doc="By default, any.")
    within: int = field(default=0, min=0, max=1_000_000_000)
    every: ClassVar[int] = 0
    woken_by: ClassVar[tuple[str, ...]] = ("heard",)

    def _ticks_left(self, me: Actor) -> int:
        heard = heard_by(me.world, me.entity, self.kind)
        return heard[0].tick + self.within + 1 - me.world.tick if heard else 0

    def holds(self, me: Actor) -> bool:
        return self._ticks_left(me) > 0

    def steady_for(self, me: Actor) -> int:
        return left if (left := self._ticks_left(me)) > 0 else NEVER

    def check_fit(self, me: Actor) -> None:
        if not me.world.has(me.entity, Hearing):
            raise Refused("it has no Hearing, so it never `hears`; add `Hearing: {}`")
