"""What a commander sees, and the network's inputs."""

from functools import cached_property
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from ...components.battle.plan import Battle
from ...components.battle.state import SIDES, Board, Force, MatchState
from ...components.battle.zones import ZoneGraph
from ...ecs import World, kernel
from ...ecs.fields import Array
from ..battle.dice import roll_for_commanders
from ..battle.threat import Survey, fresh_survey

InputSet = Literal["thesis", "full"]


class Situation:
    """One side's view of some matches. Every array has a row for each match.

    Strength is health, in units of one fresh squad. Distances run along roads, and are 1 from base to base.
    """

    def __init__(self, world: World, side: int, matches: Array | None = None, survey: Survey | None = None) -> None:
        if side not in range(len(SIDES)):
            raise ValueError(f"a side is 0 for blue or 1 for red, not {side!r}")
        self.world = world
        self.side = side
        self.matches = np.arange(len(world.table(MatchState))) if matches is None else matches
        """Their rows in the table of matches."""
        self.battle = world.resource(Battle)
        self.graph = self.battle.graph
        self.survey = survey or fresh_survey(world)

    def __len__(self) -> int:
        return len(self.matches)

    def random(self, count: int, stream: int = 0) -> Array:
        """`[match, count]` draws from [0, 1) by each match's own dice. Another `stream` gives other draws."""
        matches = self.world.table(MatchState)[self.matches]
        draws = np.empty((len(matches), count))
        roll_for_commanders(matches, self.side, stream, draws)
        return draws

    def along_roads(self, by_zone: ArrayLike) -> Array:
        """`[match, road]`: the sums over each road of `[match, zone]` values, or of one row for all matches."""
        sums = np.zeros((len(self), len(self.graph.roads)))
        values = np.broadcast_to(by_zone, (len(self), len(self.graph.names))).astype(np.float64, order="C")
        _sum_along_roads(values, self.graph.on_road, sums)
        return sums

    @cached_property
    def clock(self) -> Array:
        """Seconds played."""
        return self.world.table(MatchState)["clock"][self.matches]

    @cached_property
    def coefficients(self) -> Array:
        """`[match, road]`: those now in force."""
        return np.asarray(self.world.resource(Board).coefficients[self.matches, self.side])

    @cached_property
    def held(self) -> Array:
        """`[match, zone]`: whether we own it."""
        return np.asarray(self.world.resource(Board).owners[self.matches] == self.side)

    @cached_property
    def enemy_held(self) -> Array:
        return np.asarray(self.world.resource(Board).owners[self.matches] == 1 - self.side)

    @cached_property
    def strength(self) -> Array:
        """`[match, zone]`"""
        return self._strength_of(self.side)

    @cached_property
    def enemy_strength(self) -> Array:
        return self._strength_of(1 - self.side)

    def _strength_of(self, side: int) -> Array:
        return np.asarray(self.survey.strength[self.matches, side] / self.battle.squad_health, float)

    @cached_property
    def distance(self) -> Array:
        """What our foremost squad has left to go to the enemy's base."""
        return np.asarray(np.where(self.strength > 0, self.graph.to_base[1 - self.side], 1).min(axis=1, initial=1))

    @cached_property
    def enemy_distance(self) -> Array:
        """What their foremost squad has left to go to ours."""
        return np.asarray(np.where(self.enemy_strength > 0, self.graph.to_base[self.side], 1).min(axis=1, initial=1))

    def inputs(self, which: InputSet = "full") -> Array:
        """`[match, input]`, in the order of `input_names`, each from 0 to 1."""
        if which not in ("thesis", "full"):
            raise ValueError(f"the inputs are 'thesis' or 'full', not {which!r}")
        columns = [
            self.held.mean(axis=1),
            self.enemy_distance,
            self.along_roads(self.held) / self.graph.on_road.sum(axis=1),
            _odds(self.along_roads(self.strength), self.along_roads(self.enemy_strength)),
        ]
        if which == "full":
            columns += [
                self.clock / self.battle.rules.time_limit,
                self._wait_for_reinforcements(),
                0.5 + (self.held.mean(axis=1) - self.enemy_held.mean(axis=1)) / 2,
                self.distance,
                _odds(self.strength.sum(axis=1), self.enemy_strength.sum(axis=1)),
                self.strength / (1 + self.strength),
                self.enemy_strength / (1 + self.enemy_strength),
                0.5 + (self.held.astype(float) - self.enemy_held) / 2,
            ]
        return np.column_stack(columns).astype(np.float32)

    def _wait_for_reinforcements(self) -> Array:
        due = np.array([squad.due for squad in self.battle.squads[self.side]] + [np.inf])
        now = self.clock + self.world.table(Force)["seconds_gained"][len(SIDES) * self.matches + self.side]
        wait = due[np.searchsorted(due, now, side="right")] - now
        return np.asarray(np.minimum(wait / (3 * self.battle.rules.decide_every), 1))


def input_names(graph: ZoneGraph, which: InputSet) -> list[str]:
    names = ["held", "enemy_distance"]
    names += [f"{measure}_road_{road}" for measure in ("held", "odds") for road in graph.road_names]
    if which == "full":
        names += ["clock", "next_wave", "lead", "distance", "odds"]
        names += [f"{measure}_zone_{zone}" for measure in ("strength", "enemy", "owner") for zone in graph.names]
    return names


def _odds(ours: Array, theirs: Array) -> Array:
    """Our share of the strength, which tends to a half where there is next to none."""
    return np.asarray((ours + 0.1) / (ours + theirs + 0.2))


@kernel(allocates=False)
def _sum_along_roads(by_zone: Array, on_road: Array, sums: Array) -> None:
    # Not a matrix product, whose last bits depend on how many matches there are.
    for road in range(on_road.shape[0]):
        for zone in range(on_road.shape[1]):
            if on_road[road, zone]:
                for row in range(len(by_zone)):
                    sums[row, road] += by_zone[row, zone]
