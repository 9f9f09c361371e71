"""Chooses the tile on which an ent puts a thing down, and has whoever idles there make way."""

from collections.abc import Iterator
from enum import IntEnum

from ..components.motion import Mover, Position
from ..components.places import Goal
from ..components.reservations import Reservations, Standing
from ..components.things import Item
from ..components.tilemap import Terrain, TileMap, is_open
from ..ecs import Entity, Phase, World, system
from ..ecs.fields import NO_ENTITY
from .movement.bodies import gives_way_to, stands_still
from .navigation.goals import keep_to_spot
from .perception.queries import has_cone, sees_tile
from .perception.vision import scenery_of
from .reservations import is_withheld, key_of_tile, tickets_of_others
from .terrain.geometry import plain_costs, steps_from
from .terrain.litter import things_on
from .terrain.placing import costs_of
from .terrain.regions import has_reached

MOST_TILES_TO_LOOK_AT = 40
MOST_TILES_TO_WALK_ROUND = 400
"""If the tiles beside a spot are only joined by a longer way than this many tiles reveal, it counts as a passage."""


class Fit(IntEnum):
    """How well a tile suits a thing, the best first."""

    FREE = 0
    HEAP = 1
    TAKEN = 2  # an ent stands there, or has spoken for it
    IN_THE_WAY = 3
    CLAIMED = 4


def blocks(world: World, thing: Entity) -> bool:
    item = world.try_get(thing, Item)
    return item is not None and item.blocks


def nearby(world: World, entity: Entity) -> Iterator[tuple[int, int]]:
    """The open tiles in view or within reach, the nearest first, each after the first step towards it."""
    grid, here, costs = scenery_of(world).grid, world.get(entity, Position).tile, world.get(entity, Mover).costs
    first_steps, reached = {here: here}, [here]
    for tile in reached:
        yield first_steps[tile], tile
        for beside in steps_from(grid, tile, costs, opens_doors=True) if len(reached) < MOST_TILES_TO_LOOK_AT else ():
            if beside not in first_steps and (
                sees_tile(world, entity, beside) or (tile == here and has_cone(world, entity))
            ):
                first_steps[beside] = beside if tile == here else first_steps[tile]
                reached.append(beside)


def fit_of(world: World, entity: Entity, thing: Entity, tile: int) -> Fit:
    """A thing that blocks is in the way in or beside a door, on stairs, and where it cuts a passage."""
    tilemap, key = world.resource(TileMap), key_of_tile(tile)
    if is_withheld(world, entity, key):
        return Fit.CLAIMED
    is_spoken_for = bool(tickets_of_others(world, entity, key))
    if not blocks(world, thing):
        if not is_bare_floor(tilemap, tile):
            return Fit.IN_THE_WAY
        return Fit.TAKEN if is_spoken_for else Fit.HEAP if _is_stacked_up(world, thing, tile) else Fit.FREE
    if not is_open(tilemap.tiles[tile]) and tilemap.tiles["terrain"][tile] == Terrain.FLOOR:
        on_furniture = any(blocks(world, each) and world.get(each, Item).fixed for each in things_on(world, tile))
        return Fit.IN_THE_WAY if on_furniture else Fit.HEAP
    beside_door = Terrain.DOOR in tilemap.tiles["terrain"][tilemap.touching(tile)]
    if beside_door or not is_bare_floor(tilemap, tile) or not stay_joined(tilemap, tile, None):
        return Fit.IN_THE_WAY
    return Fit.TAKEN if is_spoken_for or tilemap.occupant[tile] not in (NO_ENTITY, entity) else Fit.FREE


def stack_of(world: World, thing: Entity) -> int | None:
    item = world.try_get(thing, Item)
    return item.stack if item else None


def _is_stacked_up(world: World, thing: Entity, tile: int) -> bool:
    stack = stack_of(world, thing)
    return stack is not None and len(things_on(world, tile)) >= stack


def _within_reach(world: World, thing: Entity, stand: int) -> list[int]:
    tilemap = world.resource(TileMap)
    tiles = [*([] if blocks(world, thing) else [stand]), *tilemap.sides(stand), *tilemap.diagonals(stand)]
    return [tile for tile in tiles if tilemap.tiles["terrain"][tile] != Terrain.WALL]


def spot_for(world: World, entity: Entity, thing: Entity, route: set[int], stand: int | None = None) -> int | None:
    """A tile within reach that is off the route, and where the thing hinders nobody."""
    tiles = _within_reach(world, thing, stand or world.get(entity, Position).tile)
    fits = {tile: fit_of(world, entity, thing, tile) for tile in tiles if tile not in route}
    best = min(fits, key=fits.__getitem__, default=None)
    return best if best and fits[best] <= Fit.HEAP else None


def best_spot(world: World, entity: Entity, thing: Entity, within: Goal | None) -> tuple[int, int] | None:
    """Where to stand, and the nearby tile that suits the thing best, however badly."""
    tilemap, fits = world.resource(TileMap), {}
    best, least = None, (len(Fit), True)
    for _, stand in nearby(world, entity):
        is_taken = tilemap.occupant[stand] not in (NO_ENTITY, entity) or _is_wanted(world, entity, stand)
        for tile in _within_reach(world, thing, stand):
            if within is None or has_reached(tilemap, tile, within):
                if tile not in fits:
                    fits[tile] = fit_of(world, entity, thing, tile)
                if (fits[tile], is_taken) < least:
                    best, least = (stand, tile), (fits[tile], is_taken)
        if least == (Fit.FREE, False):
            break
    return best


def _is_wanted(world: World, entity: Entity, tile: int) -> bool:
    return any(each.standing == Standing.WAITING for each in tickets_of_others(world, entity, key_of_tile(tile)))


@system(Phase.DECIDE, after="brain", needs=(Mover, TileMap))
def making_way(world: World) -> None:
    """Have an ent that stands where another waits to put a thing down take a spot beside it."""
    tilemap = world.resource(TileMap)
    for key in world.resource(Reservations).lines:
        occupant = int(tilemap.occupant[-key]) if key < 0 else NO_ENTITY
        if occupant and stands_still(world, occupant) and not is_withheld(world, NO_ENTITY, key):
            for ticket in tickets_of_others(world, occupant, key):
                if ticket.standing == Standing.WAITING and gives_way_to(world, occupant, ticket.ent):
                    if spot := _spot_aside(world, occupant, -key, world.get(ticket.ent, Position).tile):
                        keep_to_spot(world, occupant, spot)
                    break


def can_step_aside(world: World, tile: int) -> bool:
    """Whether the tile is free, or whoever stands there has a free one beside it."""
    tilemap = world.resource(TileMap)
    return any(not tilemap.occupant[each] for each in (tile, *open_neighbours(tilemap, tile)))


def _spot_aside(world: World, entity: Entity, tile: int, others_tile: int) -> int | None:
    """The nearest free tile, and if it can be, not one where the thing would shut the ent in."""
    tilemap = world.resource(TileMap)
    tiles, costs = tilemap.tiles, costs_of(world, entity)
    sides = {
        side: _region(tilemap, side, tile)
        for side in open_neighbours(tilemap, tile)
        if plain_costs(tiles[[side]], costs).all()
    }
    roomy = [side for side, region in sides.items() if len(region) >= MOST_TILES_TO_LOOK_AT or others_tile in region]
    for side in roomy:
        if not tilemap.occupant[side] and not _is_wanted(world, entity, side):
            return side
    for side in sorted(sides, key=lambda side: -len(sides[side])):
        free = [each for each in sides[side] if not tilemap.occupant[each] and not _is_wanted(world, entity, each)]
        if free and (side == free[0] or _has_a_junction(tilemap, sides[side])):
            return free[0]
    return None


def _region(tilemap: TileMap, start: int, without: int) -> list[int]:
    reached = [start]
    for tile in reached:
        if len(reached) < MOST_TILES_TO_LOOK_AT:
            beside = [each for each in tilemap.touching(tile) if is_open(tilemap.tiles[each])]
            reached += [each for each in beside if each != without and each not in reached]
    return reached


def _has_a_junction(tilemap: TileMap, tiles: list[int]) -> bool:
    """Where two ents can pass each other."""
    return any(len(list(open_neighbours(tilemap, tile))) > 2 for tile in tiles)


def is_bare_floor(tilemap: TileMap, tile: int) -> bool:
    record = tilemap.tiles[tile]
    return bool(record["terrain"] == Terrain.FLOOR and not record["fixed"] and not tilemap.stair[tile])


def open_neighbours(tilemap: TileMap, tile: int) -> Iterator[int]:
    tiles = tilemap.tiles
    return (each for each in tilemap.touching(tile) if is_open(tiles[each]) or tiles["locked"][each])


def stay_joined(tilemap: TileMap, spot: int, leaving_out: int | None) -> bool:
    """Whether the open tiles beside a spot can still reach each other without it."""
    missing = set(open_neighbours(tilemap, spot)) - {leaving_out}
    reached = [missing.pop()] if missing else []
    seen = {spot, *reached}
    for tile in reached:
        if not missing or len(reached) > MOST_TILES_TO_WALK_ROUND:
            break
        for beside in open_neighbours(tilemap, tile):
            if beside not in seen and not tilemap.tiles["locked"][beside]:
                seen.add(beside)
                reached.append(beside)
            missing.discard(beside)
    return not missing
