"""All that content says about a battle. It is a constant of the world, from which matches are made."""

from dataclasses import dataclass
from functools import cached_property

from ...ecs import field
from ...ecs.schema.prototypes import EntitySpec
from .state import SoldierType
from .zones import MAX_ROADS, ZoneGraph


@dataclass(frozen=True, slots=True)
class Rules:
    time_limit: int = field(default=300, min=1, max=100_000, doc="Seconds until territory decides.")
    decide_every: int = field(default=10, min=1, max=100_000, doc="Seconds between a commander's decisions.")
    throughput: float = field(default=1.0, min=0.001, max=1e7, doc="Soldiers a second, on links that give none.")
    zone_radius: float = field(default=7.0, min=0, max=1e7, doc="A zone's cover screens shots that pass this near.")
    hold_appeal: float = field(default=0.3, min=-1000, max=1000, doc="The score of staying; an advance has at most 1.")
    retreat_appeal: float = field(default=0.7, min=-1000, max=1000, doc="The score of falling back at coefficient 0.")
    heavy_fire: float = field(default=40.0, min=0.001, max=1e9, doc="The damage a second at which terms level off.")
    most_roads: int = field(default=14, min=1, max=MAX_ROADS, doc="How many to derive at most, if none are given.")
    income: float = field(
        default=0.0, min=0, max=10, doc="Seconds that a side's waves gain each second, times its lead in zones held."
    )


@dataclass(frozen=True, slots=True)
class SoldierPlan:
    name: str
    type: SoldierType
    spec: EntitySpec
    """Its prototype's other components."""


@dataclass(frozen=True, slots=True)
class SquadPlan:
    due: int
    soldiers: tuple[int, ...]
    """Places in `Battle.soldier_types`."""
    spec: EntitySpec


@dataclass(frozen=True, eq=False)
class Battle:
    graph: ZoneGraph
    rules: Rules
    soldier_types: tuple[SoldierPlan, ...]
    squads: tuple[tuple[SquadPlan, ...], ...]
    """For each side, in the order in which they arrive."""
    tactics: dict[str, float]
    """The weight of each tactical term, by its qualified name."""

    @cached_property
    def squad_health(self) -> float:
        """The health of an average fresh squad: the unit in which commanders see strength."""
        squads = [squad for side in self.squads for squad in side]
        total = sum(self.soldier_types[kind].type.health for squad in squads for kind in squad.soldiers)
        return total / len(squads) if squads else 1.0
