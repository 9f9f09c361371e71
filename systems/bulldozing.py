"""Clears the way. The planner has already chosen between going round and clearing; this does the clearing."""

from collections.abc import Iterator

import numpy as np

from ..components.abilities import Bulldozer, Wishlist
from ..components.motion import Act, Destination, Intent, Position
from ..components.things import Held, Inventory, Item
from ..components.tilemap import SIDES, Terrain, TileMap
from ..ecs import Entity, Identity, Phase, World, system
from ..ecs.fields import NO_ENTITY
from .handling import has_room
from .pathfinding.beliefs import view_changed
from .pathfinding.queries import believed_path
from .terrain.geometry import is_open

MOST_TILES_TO_WALK_ROUND = 400
"""If the tiles beside a spot are only joined by a longer way than this many tiles reveal, it counts as a passage."""


def _heading_into(world: World, obstacle: str) -> list[Entity]:
    """The ents whose route's next tile has this field of its record set."""
    intents = world.table(Intent)
    routed = np.flatnonzero(intents["routed"])
    return intents["entity"][routed[world.resource(TileMap).tiles[obstacle][intents["tile"][routed]] > 0]].tolist()  # type: ignore[no-any-return]


@system(Phase.PLAN, after="pathfinding", before="bulldozing", needs=(Intent, TileMap))
def unlocking(world: World) -> None:
    if len(world.resource(TileMap).keys) > 1:
        for entity in _heading_into(world, "locked"):
            world.get(entity, Intent).action = Act.UNLOCK


@system(Phase.PLAN, needs=(Bulldozer, Item, TileMap))
def bulldozing(world: World) -> None:
    for entity in _heading_into(world, "clutter"):
        intent = world.get(entity, Intent)
        if intent.action != Act.MOVE or not world.has(entity, Bulldozer):
            continue
        if has_room(world, entity):
            in_the_way = [each for each in world.resource(TileMap).things[intent.tile] if _blocks(world, each)]
            intent.action, intent.thing = Act.PICK_UP, in_the_way[-1]
            continue
        route = believed_path(world, entity, world.get(entity, Destination).goal, intent.tile).tolist()
        if choice := something_to_put_down(world, entity, {intent.tile, *route}):
            intent.action, (intent.thing, intent.tile) = Act.PUT_DOWN, choice
        else:
            world.get(entity, Destination).avoided.append(intent.tile)
            view_changed(world, entity)
            intent.action = Act.WAIT


def _blocks(world: World, thing: Entity) -> bool:
    item = world.try_get(thing, Item)
    return item is not None and item.blocks


def something_to_put_down(
    world: World, entity: Entity, route: set[int], *, only_rubbish: bool = False
) -> tuple[Entity, int] | None:
    """The thing that the ent values least among those that it can put down here, and the tile for it."""
    wishlist, keys = world.try_get(entity, Wishlist), set(world.resource(TileMap).keys)

    def value(thing: Entity) -> tuple[bool, bool, bool]:
        identity = world.try_get(thing, Identity)
        is_key = identity is not None and not keys.isdisjoint((identity.name, *identity.lineage))
        wanted = wishlist is not None and any(wish.what.fits(world, thing) for wish in wishlist.wishes)
        return is_key, wanted, not world.get(thing, Held).in_the_way

    for thing in sorted((world.try_get(entity, Inventory) or Inventory()).items, key=value):
        if not (only_rubbish and any(value(thing))) and (tile := spot_for(world, entity, thing, route)):
            return thing, tile
    return None


def spot_for(world: World, entity: Entity, thing: Entity, route: set[int]) -> int | None:
    """A tile within reach that is off the route, in no doorway, and where the thing shuts nobody in."""
    tilemap, here = world.resource(TileMap), world.get(entity, Position).tile
    spots = [
        tile
        for tile in (here, *tilemap.neighbours(here)[:SIDES])
        if tile not in route and tilemap.tiles["terrain"][tile] == Terrain.FLOOR
        if not (tilemap.stair[tile] or tilemap.tiles["fixed"][tile])
    ]
    if not _blocks(world, thing):
        return next(iter(spots), None)
    spots = [tile for tile in spots if tilemap.occupant[tile] == NO_ENTITY]
    spots.sort(key=lambda tile: bool(tilemap.tiles["clutter"][tile]))  # heaps only when there is no bare floor
    for tile in spots:
        beside_door = Terrain.DOOR in tilemap.tiles["terrain"][tilemap.neighbours(tile)]
        if tilemap.tiles["clutter"][tile] or (not beside_door and _stay_joined(tilemap, tile, None)):
            return tile
    # At the end of a blocked corridor, moving the blockage behind itself takes no way from anyone else.
    for tile in spots:
        if list(_open_neighbours(tilemap, here)) == [tile] and _stay_joined(tilemap, tile, here):
            return None if _strands_someone(tilemap, tile, here) else tile
    return None


def _open_neighbours(tilemap: TileMap, tile: int) -> Iterator[int]:
    tiles = tilemap.tiles
    return (each for each in tilemap.neighbours(tile) if is_open(tiles[each]) or tiles["locked"][each])


def _stay_joined(tilemap: TileMap, spot: int, leaving_out: int | None) -> bool:
    """Whether the open tiles beside a spot can still reach each other without it."""
    missing = set(_open_neighbours(tilemap, spot)) - {leaving_out}
    reached = [missing.pop()] if missing else []
    seen = {spot, *reached}
    for tile in reached:
        if not missing or len(reached) > MOST_TILES_TO_WALK_ROUND:
            break
        for beside in _open_neighbours(tilemap, tile):
            if beside not in seen and not tilemap.tiles["locked"][beside]:
                seen.add(beside)
                reached.append(beside)
            missing.discard(beside)
    return not missing


def _strands_someone(tilemap: TileMap, spot: int, here: int) -> bool:
    """Whether an ent beside the spot would be left with no tile to step to."""
    others = [tile for tile in tilemap.neighbours(spot) if tile != here and tilemap.occupant[tile] != NO_ENTITY]
    return any(list(_open_neighbours(tilemap, tile)) == [spot] for tile in others)
