"""Clears the way. The planner has already chosen between going round and clearing; this does the clearing."""

from collections.abc import Iterator

from ..components.abilities import Bulldozer, Unloading, Wishlist
from ..components.motion import Act, Destination, Intent, Position, Route, revise
from ..components.places import Goal
from ..components.things import Held, Inventory, Item
from ..components.tilemap import DIRECTIONS, Terrain, TileMap
from ..ecs import Entity, Identity, Phase, World, system
from ..ecs.fields import NO_ENTITY
from .handling import has_room
from .navigation.queries import believed_path
from .perception.queries import sees_tile
from .terrain.geometry import is_open

MOST_TILES_TO_LOOK_AT = 40
MOST_TICKS_TO_UNLOAD = 40
MOST_TILES_TO_WALK_ROUND = 400
"""If the tiles beside a spot are only joined by a longer way than this many tiles reveal, it counts as a passage."""


def _heading_into(world: World, obstacle: str) -> list[Entity]:
    """The ents whose route's next tile has this field of its record set."""
    intents = world.table(Intent)
    routed = intents["routed"].nonzero()[0]
    hindered = world.resource(TileMap).tiles[obstacle][intents["tile"][routed]].nonzero()[0]
    return intents["entity"][routed[hindered]].tolist() if len(hindered) else []


@system(Phase.PLAN, after="pathfinding", before="bulldozing", needs=(Intent, TileMap))
def unlocking(world: World) -> None:
    """Have an ent unlock the door that its route leads through."""
    if len(world.resource(TileMap).keys) > 1:
        for entity in _heading_into(world, "locked"):
            world.get(entity, Intent).action = Act.UNLOCK


@system(Phase.PLAN, needs=(Bulldozer, Item, TileMap))
def bulldozing(world: World) -> None:
    """Have an ent clear the tile that its route leads through."""
    for entity in _heading_into(world, "clutter"):
        intent = world.get(entity, Intent)
        if intent.action != Act.MOVE or not world.has(entity, Bulldozer) or world.has(entity, Unloading):
            continue
        if has_room(world, entity):
            in_the_way = [each for each in world.resource(TileMap).things[intent.tile] if _blocks(world, each)]
            intent.action, intent.thing = Act.PICK_UP, in_the_way[-1]
        else:
            world.add(entity, Unloading(intent.tile, world.tick + MOST_TICKS_TO_UNLOAD))
    for entity, unloading, _ in world.query(Unloading, Position):
        if has_room(world, entity) or not world.get(entity, Intent).routed or not _unload(world, entity, unloading):
            world.discard(entity, Unloading)


def _unload(world: World, entity: Entity, unloading: Unloading) -> bool:
    """Put something down, here or as near as can be. If that is hopeless, plan without clearing that tile."""
    intent, destination = world.get(entity, Intent), world.get(entity, Destination)
    here = world.get(entity, Position).tile
    onward = believed_path(world, entity, destination.goal, unloading.obstacle).tolist()
    for first_step, stand in _nearby(world, entity, here) if world.tick <= unloading.last_tick else ():
        back = believed_path(world, entity, Goal((unloading.obstacle,)), stand).tolist()
        if choice := something_to_put_down(world, entity, {*back[1:], *onward}, stand=stand):
            world.get(entity, Route).stalled = 0
            intent.action, intent.tile = Act.MOVE, first_step
            break
    else:
        stand, choice = here, _shift_blockage(world, entity, here, unloading.obstacle)
    if choice is None:
        destination.avoided.append(unloading.obstacle)
        revise(world, entity)
        intent.action = Act.WAIT
    elif stand == here:
        intent.action, (intent.thing, intent.tile) = Act.PUT_DOWN, choice
    return choice is not None


def _nearby(world: World, entity: Entity, here: int) -> Iterator[tuple[int, int]]:
    """The open tiles in view, the nearest first, each after the first step towards it."""
    tilemap, first_steps = world.resource(TileMap), {here: here}
    reached = [here]
    for tile in reached:
        yield first_steps[tile], tile
        for beside in tilemap.neighbours(tile) if len(reached) < MOST_TILES_TO_LOOK_AT else ():
            if beside not in first_steps and is_open(tilemap.tiles[beside]) and sees_tile(world, entity, beside):
                first_steps[beside] = beside if tile == here else first_steps[tile]
                reached.append(beside)


def _shift_blockage(world: World, entity: Entity, here: int, obstacle: int) -> tuple[Entity, int] | None:
    """At the end of a blocked corridor, moving the blockage behind itself takes no way from anyone else."""
    tilemap, held = world.resource(TileMap), _least_valued_first(world, entity)
    behind = [tile for tile in _open_neighbours(tilemap, here) if tile != obstacle]
    if held and len(behind) == 1 and _is_bare_floor(tilemap, behind[0]) and not tilemap.occupant[behind[0]]:
        harmless = _stay_joined(tilemap, behind[0], here) and not _strands_someone(tilemap, behind[0], here)
        return (held[0], behind[0]) if harmless else None
    return None


def _blocks(world: World, thing: Entity) -> bool:
    item = world.try_get(thing, Item)
    return item is not None and item.blocks


def _least_valued_first(world: World, entity: Entity, *, only_rubbish: bool = False) -> list[Entity]:
    """What the ent holds: first what it only cleared, and last its wishes and keys."""
    wishlist, keys = world.try_get(entity, Wishlist), set(world.resource(TileMap).keys)

    def value(thing: Entity) -> tuple[bool, bool, bool]:
        identity = world.try_get(thing, Identity)
        is_key = identity is not None and not keys.isdisjoint((identity.name, *identity.lineage))
        wanted = wishlist is not None and any(wish.what.fits(world, thing) for wish in wishlist.wishes)
        return is_key, wanted, not world.get(thing, Held).in_the_way

    held = sorted((world.try_get(entity, Inventory) or Inventory()).items, key=value)
    rubbish = [thing for thing in held if not any(value(thing))]
    return rubbish if rubbish or only_rubbish else [thing for thing in held if value(thing) == value(held[0])]


def something_to_put_down(
    world: World, entity: Entity, route: set[int], *, stand: int | None = None, only_rubbish: bool = False
) -> tuple[Entity, int] | None:
    """One of the things that the ent values least, and a tile for it within reach of where it is or would stand."""
    for thing in _least_valued_first(world, entity, only_rubbish=only_rubbish):
        if tile := spot_for(world, entity, thing, route, stand):
            return thing, tile
    return None


def spot_for(world: World, entity: Entity, thing: Entity, route: set[int], stand: int | None = None) -> int | None:
    """A tile within reach that is off the route, in no doorway, and where the thing shuts nobody in."""
    tilemap, stand = world.resource(TileMap), stand or world.get(entity, Position).tile
    spots = [
        tile for tile in tilemap.neighbours(stand)[:DIRECTIONS] if tile not in route and _is_bare_floor(tilemap, tile)
    ]
    if not _blocks(world, thing):
        return stand if _is_bare_floor(tilemap, stand) and stand not in route else next(iter(spots), None)
    spots = [tile for tile in spots if tilemap.occupant[tile] in (NO_ENTITY, entity)]
    spots.sort(key=lambda tile: bool(tilemap.tiles["clutter"][tile]))  # heaps only when no other tile will do
    for tile in spots:
        beside_door = Terrain.DOOR in tilemap.tiles["terrain"][tilemap.neighbours(tile)]
        if tilemap.tiles["clutter"][tile] or (not beside_door and _stay_joined(tilemap, tile, None)):
            return tile
    return None


def _is_bare_floor(tilemap: TileMap, tile: int) -> bool:
    record = tilemap.tiles[tile]
    return bool(record["terrain"] == Terrain.FLOOR and not record["fixed"] and not tilemap.stair[tile])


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
