"""Where each learning ent is meant to get to."""

from collections.abc import Sequence

import numpy as np

from ...components.minds import Orders
from ...components.places import Goal
from ...components.tilemap import NOWHERE
from ...ecs import Entity, World
from ...ecs.fields import Array
from ...systems.steps.going import GoTo
from ...systems.terrain.regions import goal_tiles


def own_goal(world: World, entity: Entity) -> Goal | None:
    """The place of the first `go_to` in the ent's `do`."""
    orders = world.try_get(entity, Orders)
    places = (step.goal for step in orders.steps if type(step) is GoTo) if orders else iter(())
    return next((place for place in places if isinstance(place, Goal)), None)


class Goals:
    def __init__(self, goals: Sequence[Goal | None]) -> None:
        self.each = goals
        self._tiles = np.array([(goal and goal.only_tile) or NOWHERE for goal in goals])
        sharers: dict[Goal, list[int]] = {}
        for index, goal in enumerate(goals):
            if goal and not goal.only_tile:
                sharers.setdefault(goal, []).append(index)
        self._wide = {goal: np.array(indices) for goal, indices in sharers.items()}

    def reached(self, world: World, tiles: Array) -> Array:
        reached = (tiles == self._tiles) & (tiles != NOWHERE)
        for goal, indices in self._wide.items():
            reached[indices] = np.isin(tiles[indices], goal_tiles(world, goal))
        return np.asarray(reached)
