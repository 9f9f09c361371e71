"""The connected components of the map, for any set of passable tiles."""

import numpy as np

from ...components.tilemap import NO_ROOM, STRAIGHT, Terrain, TileMap
from ...ecs.fields import Array
from .building import enclosures_of


def pieces_of(tilemap: TileMap, passable: Array, *, by_links: bool) -> Array:
    """For each tile, a number that it shares with all that are joined to it. NO_ROOM if not passable."""
    piece = enclosures_of(np.where(passable, Terrain.FLOOR, Terrain.WALL), tilemap.stride)
    leaders = list(range(piece.max() + 1))  # a union-find over the pieces that stairs join

    def leader_of(each: int) -> int:
        while leaders[each] != each:
            leaders[each] = leaders[leaders[each]]
            each = leaders[each]
        return each

    for tile in np.flatnonzero((tilemap.stair > 0) & passable).tolist():
        for other in [end for end, span in tilemap.ends(tile) if passable[end] and (by_links or span == STRAIGHT)]:
            leaders[leader_of(piece[other])] = leader_of(piece[tile])
    joined: Array = np.array([*map(leader_of, range(len(leaders))), NO_ROOM])  # the last entry serves NO_ROOM
    return joined[piece]
