"""Steps that arrange other steps, or pass the time."""

from dataclasses import dataclass

from ...components.minds import NEVER, Condition, Score, Step
from ...components.units import units_of
from ...ecs import field
from ..brain import Actor, Behaviour, Outcome, behaviour
from ..brain.running import guarded
from ..reporting.event_text import wording

SAID = wording("said", '{who}: "{text}"')


@behaviour
class Repeat(Behaviour):
    """Run steps again and again.

    Done after its `times`, or when `until` holds. Fails if one of its steps does.
    """

    do: list[Step]
    times: int | None = field(default=None, min=0, doc="How often. By default, for ever.")
    until: Condition | None = field(default=None, doc="Tested before each round.")
    rounds: int = field(default=0, internal=True)
    began_at: int = field(default=-1, internal=True)

    def achieved(self, me: Actor) -> bool:
        return me.failure is None and self.rounds == self.times

    def start(self, me: Actor) -> Outcome:
        if self.until and guarded(me, self.until, self.until.holds):
            return me.done()
        if self.began_at == me.world.tick and self.times is None:  # a round that took no time would never end
            return me.wait(then=self.start)
        self.rounds, self.began_at = self.rounds + 1, me.world.tick
        return me.call(*self.do, then=self.start)


@behaviour
class Try(Behaviour):
    """Run steps, and if one fails, run others instead of failing.

    Done when either list is. Fails if a step of `else` does.
    """

    do: list[Step]
    otherwise: list[Step] = field(factory=list, key="else")

    def start(self, me: Actor) -> Outcome:
        return me.call(*self.do, otherwise=self.recover)

    def recover(self, me: Actor) -> Outcome:
        return me.call(*self.otherwise)


@dataclass(slots=True)
class Alternative:
    do: list[Step]
    score: Score | None = field(default=None, doc="By default 0. Among equals the first listed wins.")
    when: Condition | None = None


@behaviour
class Choose(Behaviour):
    """Take the alternative with the highest score whose condition holds. If it fails, take the next best.

    Done when one is. Fails with the reason of the last, or with `not_found` if no condition holds.
    """

    alternatives: list[Alternative]

    def start(self, me: Actor) -> Outcome:
        scores = {
            index: guarded(me, each.score, each.score.value) if each.score else 0.0
            for index, each in enumerate(self.alternatives)
            if each.when is None or guarded(me, each.when, each.when.holds)
        }
        if not scores:
            return me.fail(me.failure or "not_found")
        return me.call(*self.alternatives.pop(max(scores, key=scores.__getitem__)).do, otherwise=self.start)


@behaviour("wait")
class WaitTicks(Behaviour):
    """Stand for so many ticks.

    Done when they have passed, also during an interrupt.
    """

    ticks: int = field(min=0, max=NEVER // 2)

    def achieved(self, me: Actor) -> bool:
        return self.ticks == 0

    def start(self, me: Actor) -> Outcome:
        return me.wait(self.ticks)


@behaviour
class WaitFor(Behaviour):
    """Sleep until an event. Meanwhile the ent's other behaviours run.

    Done when it has happened, or its `ticks` have passed.
    """

    event: str = field(doc="Its kind, such as `unlocked`.")
    anyone: bool = field(default=True, doc="Whether it may be anyone's event, or must be the ent's own.")
    ticks: int | None = field(default=None, min=1, max=NEVER // 2, doc="Stop waiting after so long.")

    def start(self, me: Actor) -> Outcome:
        return me.sleep(self.event, ticks=self.ticks, anyone=self.anyone)


@behaviour
class WaitUntil(Behaviour):
    """Sleep until a condition holds. Meanwhile the ent's other behaviours run.

    Done when it holds.
    """

    condition: Condition

    def start(self, me: Actor) -> Outcome:
        if guarded(me, self.condition, self.condition.holds):
            return me.done()
        ticks = guarded(me, self.condition, self.condition.steady_for)
        events = ("used", *self.condition.depends_on_events())
        return me.sleep(events, ticks=ticks if ticks < NEVER else None, watching=True, then=self.start)


@behaviour
class Say(Behaviour):
    """Emit a `said` event.

    Done at once.
    """

    text: str

    def start(self, me: Actor) -> Outcome:
        me.emit("said", text=self.text)
        return me.done()


@behaviour
class Emit(Behaviour):
    """Emit an event of this kind, for others to wait for.

    Done at once.
    """

    event: str

    def start(self, me: Actor) -> Outcome:
        me.emit(self.event)
        return me.done()


@behaviour
class Delay(Behaviour):
    """Wait for so many seconds, to the nearest tick.

    Done as `wait` is.
    """

    seconds: float = field(min=0, max=1e9)

    def achieved(self, me: Actor) -> bool:
        return self._ticks(me) == 0

    def start(self, me: Actor) -> Outcome:
        return me.wait(self._ticks(me))

    def _ticks(self, me: Actor) -> int:
        return round(self.seconds / units_of(me.world).seconds_per_tick)
