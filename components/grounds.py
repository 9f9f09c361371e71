"""A mover's own costs for kinds of ground."""

import difflib
from typing import Any

import numpy as np

from ..ecs.fields import Options
from ..ecs.schema.nodes import Node, unknown
from ..ecs.schema.reading import Reader
from .tilemap import MAX_COST, MAX_GROUNDS, NEVER_ENTERS, TileMap

_A_SLIP_OF = 0.75


class GroundCosts(np.ndarray[Any, Any]):
    """A field of this type holds ticks to cross, or `never`, by the name of a ground: `{water: 1, lava: never}`."""

    @classmethod
    def read(cls, node: Node, reader: Reader) -> tuple[int, ...]:
        """A pack may know of grounds that this map lacks, so only what looks like a slip is an error."""
        tilemap, costs = reader.world.try_resource(TileMap), [0] * MAX_GROUNDS
        grounds = tilemap.grounds[1:] if tilemap else []
        for name, entry in node.mapping().items():
            cost = _read_cost(entry, reader)
            if name in grounds:
                costs[1 + grounds.index(name)] = cost
            elif difflib.get_close_matches(name, grounds, 1, _A_SLIP_OF):
                raise entry.key_error(unknown("ground", name, grounds))
        return tuple(costs)


def _read_cost(node: Node, reader: Reader) -> int:
    if node.is_null:  # it takes back an inherited one
        return 0
    if isinstance(node.value, str) and node.value.strip()[:1].isalpha():
        if node.value.strip().lower() != "never":
            raise node.expected("a number of ticks, or never")
        return NEVER_ENTERS
    cost: int = reader.read(int, node, Options(min=1, max=MAX_COST))
    return cost
