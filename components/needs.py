"""Needs: levels that rise by themselves."""

from dataclasses import dataclass
from typing import Any, ClassVar

from ..ecs import component, field

HIGHEST_NEED = 100


@dataclass(slots=True)
class Need:
    """A level from 0 to 100 that rises by itself."""

    start: float = field(default=0.0, key="level", min=0, max=HIGHEST_NEED, doc="The level at first.")
    rate: float = field(default=0.1, doc="Its rise in a tick. After a change the level goes on from where it was.")
    since: int = field(default=0, internal=True, doc="The tick at which the level was `start`.")
    former_rate: float | None = field(default=None, internal=True, doc="It holds until a change of rate is settled.")
    rates_changed: ClassVar[int] = 0
    """In this process, so that the `needs` system need not look at every need in every tick."""

    def __setattr__(self, name: str, value: Any) -> None:
        if name == "rate" and getattr(self, "former_rate", ...) is None and value != self.rate:
            self.former_rate = self.rate
            Need.rates_changed += 1
        object.__setattr__(self, name, value)

    def level(self, tick: int) -> float:
        rate = self.rate if self.former_rate is None else self.former_rate
        return min(max(self.start + rate * (tick - self.since), 0.0), float(HIGHEST_NEED))

    def go_on_from(self, level: float, tick: int) -> None:
        self.start, self.since, self.former_rate = level, tick, None


@component(short={"needs": "entries"})
class Needs:
    """Hunger, sleep and the like. Levels are worked out when asked for, so they cost nothing per tick."""

    entries: dict[str, Need] = field(factory=dict)
