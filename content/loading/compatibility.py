"""What a snapshot or a save must have in common with a world, to be put into it."""

from typing import Any

from ...components.battle.plan import Battle
from ...components.battle.siege import Fighter
from ...components.battle.state import Board, Force, March, MatchState, Order, Soldier, Squad, Volley
from ...components.tilemap import TileMap
from ...ecs import World

_FIXED_COLUMNS: dict[type, list[str]] = {
    MatchState: ["first_squad", "end_squad"],
    Force: ["match", "side", "base", "end_squad"],
    Squad: ["match", "side", "first_soldier", "end_soldier"],
    Soldier: ["squad", "kind"],
    Fighter: ["side"],
    Order: [],
    March: [],
    Volley: [],
}


def outline(world: World) -> list[Any]:
    """What no run ever changes: the sizes and types of arrays, and who belongs to whom in a battle."""
    found: list[Any] = [world.table(cls)[["entity", *columns]].tolist() for cls, columns in _FIXED_COLUMNS.items()]
    if tilemap := world.try_resource(TileMap):
        arrays: tuple[Any, ...] = (
            tilemap.tiles,
            tilemap.room,
            tilemap.varied,
            tilemap.drawn,
            tilemap.stair,
            tilemap.occupant,
        )
        arrays += (tilemap.enclosure, tilemap.closed)
        found += [
            repr((tilemap.width, tilemap.height, tilemap.floors, tilemap.moves)),
            *((a.shape, a.dtype) for a in arrays),
        ]
        found += [tilemap.links.shape[1:], tilemap.links.dtype, tilemap.spans.dtype]
    if board := world.try_resource(Board):
        found += [(each.shape, each.dtype) for each in (board.owners, board.coefficients)]
    if battle := world.try_resource(Battle):
        found += [len(battle.soldier_types)]
    return found
