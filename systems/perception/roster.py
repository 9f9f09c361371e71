"""Gathers the ents on the map for perception's kernels."""

import numpy as np

from ...components.motion import Mover, Position
from ...components.senses import Sight
from ...components.tilemap import MAX_WAYS, TileMap
from ...ecs import World
from ...ecs.jit.references import PinnedCache
from .looking import LOOK, NO_SIGHT, ONLOOKER, Onlookers


class _Roster:
    """Space for the kernels, which lasts as long as the ents on the map and the rooms do."""

    def __init__(self, _: World) -> None:
        self._key: tuple[object, ...] = ()

    def onlookers(self, world: World) -> Onlookers:
        rows, positions, sights = world.rows(Position, Mover), world.table(Position), world.table(Sight)
        entities, rooms = positions["entity"][rows[0]], len(world.resource(TileMap).enclosure_sizes)
        if (key := (entities.tobytes(), world.version(Sight), rooms)) != self._key:
            ents = np.zeros(len(entities), ONLOOKER)
            ents["entity"], ents["row"] = entities, NO_SIGHT
            with_sight, _, sight_rows = world.rows(Position, Mover, Sight)
            ents["row"][np.searchsorted(rows[0], with_sight)] = sight_rows
            by_room = np.zeros(rooms, np.bool_), np.zeros(rooms, np.int32)
            links = np.zeros((2, len(ents) * (MAX_WAYS + 1)), np.int32)
            self._key, self._space = key, (ents, np.zeros(2 * len(ents), LOOK), *by_room, *links)
        return world.cache(PinnedCache).pin(Onlookers(positions, world.table(Mover), sights, rows, *self._space))


def onlookers_of(world: World) -> Onlookers:
    return world.cache(_Roster).onlookers(world)
