"""The two forms of action. Each works on a row for each match."""

from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import ArrayLike

from ...components.battle.plan import Battle
from ...components.battle.state import Board, MatchState, Service, Squad
from ...components.battle.zones import NO_ZONE
from ...ecs import World
from ...ecs.fields import Array

NO_ORDER = 0


def squad_rows(world: World, side: int) -> Array:
    """`[match, squad]`: a side's rows in the table of squads. A squad keeps its place for the whole match."""
    return np.flatnonzero(world.table(Squad)["side"] == side).reshape(len(world.table(MatchState)), -1)


def _shaped(action: ArrayLike, shape: tuple[int, ...]) -> Array:
    values = np.asarray(action)
    if values.shape != shape:
        raise ValueError(f"expected {shape[1]} values for each of {shape[0]} matches, found the shape {values.shape}")
    return values


class Coefficients:
    """One for each road, from 0, fall back, to 1, advance. Values beyond count as those."""

    def __init__(self, world: World) -> None:
        self._world = world
        self._roads = len(world.resource(Battle).graph.roads)

    def space(self, side: int) -> spaces.Space[Any]:
        return spaces.Box(0, 1, (self._roads,), np.float32)

    def checked(self, side: int, action: ArrayLike) -> Array:
        values = _shaped(action, (len(self._world.table(MatchState)), self._roads)).astype(float)
        if np.isnan(values).any():
            raise ValueError("a coefficient is not a number")
        return np.asarray(values.clip(0, 1))

    def apply(self, side: int, action: Array) -> None:
        self._world.resource(Board).coefficients[:, side] = action

    def masks(self, side: int) -> Array | None:
        return None


class Orders:
    """One for each squad: 0 leaves it to hold its ground by its own tactics, and `1 + zone` posts it there."""

    def __init__(self, world: World) -> None:
        self._world = world
        graph = world.resource(Battle).graph
        self._within_reach = np.eye(len(graph.names), dtype=np.int8)
        for zone in range(len(graph.names)):
            self._within_reach[zone, graph.neighbours(zone)] = 1
        self.choices = 1 + len(graph.names)

    def space(self, side: int) -> spaces.Space[Any]:
        return spaces.MultiDiscrete([self.choices] * squad_rows(self._world, side).shape[1])

    def checked(self, side: int, action: ArrayLike) -> Array:
        values = _shaped(action, squad_rows(self._world, side).shape)
        if not np.isin(values, range(self.choices)).all():
            raise ValueError(f"an order is a whole number from 0 to {self.choices - 1}")
        return values.astype(np.int64)

    def apply(self, side: int, action: Array) -> None:
        """An order that the mask forbids counts as none."""
        obeyed = np.take_along_axis(self.masks(side), action[..., None], axis=2)[..., 0] * action
        self._world.table(Squad)["post"][squad_rows(self._world, side)] = np.where(obeyed, obeyed - 1, NO_ZONE)

    def masks(self, side: int) -> Array:
        """`[match, squad, order]`. A squad on the march takes orders from where it is going."""
        squads, rows = self._world.table(Squad), squad_rows(self._world, side)
        origins = np.where(squads["heading"] == NO_ZONE, squads["zone"], squads["heading"])[rows]
        masks = np.ones((*rows.shape, self.choices), np.int8)
        masks[..., NO_ORDER + 1 :] = self._within_reach[origins] * (
            squads["service"][rows, None] == Service.ALIVE.value
        )
        return masks


CONTROLS = {"coefficients": Coefficients, "orders": Orders}
