"""The charts and sliders that a scenario asks the viewer for."""

import math
from dataclasses import dataclass, field

from ..ecs import World
from .measures import Measure

_STEPS = 100


@dataclass(frozen=True, slots=True)
class Slider:
    low: float
    high: float
    step: float
    initial: float
    holders: tuple[tuple[str, str], ...]
    """The resources and fields that hold the value. With none, a change restarts the run."""

    def value_at(self, share: float) -> float:
        value = min(self.low + self.step * round(share * (self.high - self.low) / self.step), self.high)
        value = float(f"{self.high if share >= 1 else value:.12g}")
        return int(value) if value.is_integer() else value


def round_step(low: float, high: float) -> float:
    """A power of ten that gives at least a hundred steps."""
    return float(10 ** math.floor(math.log10((high - low) / _STEPS) + 1e-9))


@dataclass(frozen=True, slots=True)
class Dashboard:
    """A constant of the world, if its scenario has `charts` or `sliders`."""

    charts: dict[str, list[Measure]] = field(default_factory=dict)
    sliders: dict[str, Slider] = field(default_factory=dict)


def dashboard_of(world: World) -> Dashboard:
    return world.try_resource(Dashboard) or Dashboard()
