"""Whole plans: the few sets of coefficients that move a force with one purpose.

Random coefficients pull squads all ways at once. So the genetic algorithm starts from these, and the shared network
chooses among them.
"""

from functools import lru_cache

import numpy as np

from ...components.battle.state import ADVANCE, FALL_BACK, HOLD
from ...components.battle.zones import ZoneGraph
from ...ecs.fields import Array

FOR_ALL_ROADS = {"hold": HOLD, "advance": ADVANCE, "fall_back": FALL_BACK}
"""The first plans, which give every road this coefficient."""
PUSHES = {"push": HOLD, "gather_and_push": FALL_BACK}
"""Each of these makes a plan for each road: it advances, and the others get this coefficient."""


def plan_count(roads: int) -> int:
    return len(FOR_ALL_ROADS) + len(PUSHES) * roads


def plan_priors(roads: int) -> Array:
    """Odds that are equal for each kind of plan, so that more roads do not make it likelier to push one."""
    shares = np.repeat([1, 1 / roads], [len(FOR_ALL_ROADS), len(PUSHES) * roads])
    return np.asarray(shares / (len(FOR_ALL_ROADS) + len(PUSHES)))


@lru_cache(maxsize=32)
def whole_plans(roads: int) -> Array:
    """`[plan, road]` coefficients, only for reading."""
    for_all = [np.full((1, roads), coefficient) for coefficient in FOR_ALL_ROADS.values()]
    plans = np.vstack([*for_all, *(np.where(np.eye(roads, dtype=bool), ADVANCE, rest) for rest in PUSHES.values())])
    plans.flags.writeable = False
    return plans


def plan_names(graph: ZoneGraph) -> list[str]:
    return [*FOR_ALL_ROADS, *(f"{push}_{road}" for push in PUSHES for road in graph.road_names)]
