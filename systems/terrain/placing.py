"""Puts ents and things on the map and takes them off, keeping the tiles' records true."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from ...components.motion import Mover, Placement, Position
from ...components.places import Goal
from ...components.senses import Opaque
from ...components.things import Delivered, Item
from ...components.tilemap import MAX_CLUTTER, NOWHERE, Terrain, TileMap, is_open_state
from ...components.work import Blueprint
from ...ecs import Entity, Refused, World
from ...ecs.definitions import hook
from ...ecs.fields import NO_ENTITY, Array
from .editing import about_to_change, edit_tile, is_watched, swing
from .geometry import IMPASSABLE, PLAIN_COSTS, plain_costs
from .litter import Litter, litter_worth_keeping, things_on
from .regions import goal_tiles

_QUICK_DRAWS = 8


@dataclass
class FixedPlaces:
    """While a scenario loads: the tiles that entities with a fixed position are going to need."""

    tiles: set[int]


def fixed_places(_: World) -> FixedPlaces:
    return FixedPlaces(set())


def takes_up_room(world: World, entity: Entity) -> bool:
    item = world.try_get(entity, Item)
    return world.has(entity, Mover) or (item is not None and item.blocks)


def _can_be_in_a_wall(world: World, entity: Entity) -> bool:
    return world.has(entity, Blueprint) and not takes_up_room(world, entity)


def _is_on_the_map(tilemap: TileMap, tile: int) -> bool:
    x, y, floor = tilemap.position_of(tile)
    return 0 <= x < tilemap.width and 0 <= y < tilemap.height and 0 <= floor < len(tilemap.floors)


def costs_of(world: World, entity: Entity) -> bytes:
    """An ent's own costs for the kinds of ground."""
    mover = world.try_get(entity, Mover) if len(world.resource(TileMap).grounds) > 1 else None
    return mover.costs.tobytes() if mover else PLAIN_COSTS


def check_free(world: World, entity: Entity, tile: int, leaving: Collection[Entity] = ()) -> None:
    """Raise `Refused` unless the entity can be put on this tile, once those that are leaving have."""
    tilemap = world.resource(TileMap)
    where = list(tilemap.position_of(tile))
    if tilemap.tiles["terrain"].item(tile) == Terrain.WALL and not _can_be_in_a_wall(world, entity):
        raise Refused(f"{where} is a wall")
    occupant = int(tilemap.occupant[tile])
    if takes_up_room(world, entity) and occupant not in (NO_ENTITY, entity) and occupant not in leaving:
        raise Refused(f"{world.name_of(occupant)} already stands at {where}", passing=True)
    if world.has(entity, Mover):
        for thing in () if is_open_state(tilemap.states.item(tile)) else things_on(world, tile):
            if takes_up_room(world, thing) and thing not in leaving:
                raise Refused(f"{world.name_of(thing)} blocks {where}", passing=not world.get(thing, Item).fixed)


def choose_tile(world: World, entity: Entity, goal: Goal) -> int:
    """The goal's only tile, or one of its free tiles drawn at random."""
    if (tile := goal.only_tile) is not None:
        check_free(world, entity, tile)
        return tile
    tilemap, dice = world.resource(TileMap), world.random("placement")
    reserved = world.cache(fixed_places).tiles
    tiles, costs = _candidates(world, goal), costs_of(world, entity)
    if costs != PLAIN_COSTS:
        tiles = tiles[plain_costs(tilemap.tiles[tiles], costs) != IMPASSABLE]
    for _ in range(_QUICK_DRAWS if len(tiles) else 0):  # nearly always enough, and no pass over a large room
        tile = int(tiles[dice.integers(len(tiles))])
        if is_open_state(tilemap.states.item(tile)) and not tilemap.occupant[tile] and tile not in reserved:
            return tile
    free = tiles[(plain_costs(tilemap.tiles[tiles]) != IMPASSABLE) & (tilemap.occupant[tiles] == NO_ENTITY)]
    free = free[~np.isin(free, list(reserved))]
    if not len(free):
        raise Refused("there is no free tile left where it should be put", passing=True)
    return int(dice.choice(free))


def _candidates(world: World, goal: Goal) -> Array:
    known = world.cache(_last_candidates)
    key = goal, world.resource(TileMap).shape_revision
    if key not in known:
        known.clear()
        known[key] = goal_tiles(world, goal)
    return known[key]


def _last_candidates(_: World) -> dict[tuple[Goal, object], Array]:
    return {}


def put_at(world: World, entity: Entity, tile: int, origin: int | None = None) -> None:
    """Give an entity its position. The caller has checked that the tile is free."""
    x, y, floor = world.resource(TileMap).position_of(tile)
    world.add(entity, Position(x, y, floor, tile, tile, origin or tile))


def _position_if_plainly_free(world: World, placement: Placement) -> Position | None:
    tilemap, tile = world.resource(TileMap), placement.where.only_tile
    if tile is None or is_watched(world) or tilemap.occupant.item(tile) or not is_open_state(tilemap.states.item(tile)):
        return None
    return Position(*tilemap.position_of(tile), tile, tile, tile)


@hook("on_add", Placement, instead=_position_if_plainly_free)
def place_new_entity(world: World, entity: Entity) -> None:
    tile = choose_tile(world, entity, world.get(entity, Placement).where)
    world.discard(entity, Placement)
    put_at(world, entity, tile)


def _lay_many(world: World, things: list[Entity]) -> None:
    """Only things that `are_inconspicuous` come and go in bulk."""
    if litter := litter_worth_keeping(world, len(things)):
        for thing in things:
            litter.add(world.get(thing, Position).tile, thing)


def _lift_many(world: World, things: list[Entity]) -> None:
    if litter := litter_worth_keeping(world, len(things)):
        for thing in things:
            litter.remove(world.get(thing, Position).tile, thing)


def holders_among(world: World, cls: type, entities: Array) -> set[Entity]:
    return world.holders(cls).intersection(entities.tolist()) if world.has_any(cls) else set()


def are_inconspicuous(world: World, entities: Array) -> bool:
    """Whether they can come, go and move with no change but to the spatial index."""
    if is_watched(world) or holders_among(world, Opaque, entities):
        return False
    return not any(world.get(each, Item).blocks for each in holders_among(world, Item, entities))


@hook("on_add", Position, bulk=_lay_many)
def enter_map(world: World, entity: Entity) -> None:
    tilemap, held = world.resource(TileMap), world.held_by(entity)
    tile = held[Position].tile
    was_ever_open = 0 <= tile < len(tilemap.tiles) and (tilemap.drawn.item(tile) or tilemap.varied.item(tile))
    if not (was_ever_open or (_can_be_in_a_wall(world, entity) and _is_on_the_map(tilemap, tile))):
        positions = world.table(Position)  # so that the hooks of its removal get a tile that they can look up
        positions["tile"][positions["entity"] == entity] = NOWHERE
        world.discard(entity, Position)
        raise Refused("this Position is a wall or off the map; use the action `place`")
    if Mover in held:
        tilemap.occupant[tile] = entity
        if (litter := world.cached(Litter)) and entity in litter.on_tile.get(tile, ()):  # made by an earlier hook
            litter.remove(tile, entity)
        if tilemap.closed.item(tile):
            swing(world, tile, closed=False)
        return
    is_blocking = Item in held and held[Item].blocks
    if not is_blocking and not is_watched(world):
        if litter := litter_worth_keeping(world, 1):
            litter.add(tile, entity)
        return
    litter = world.cache(Litter)
    if is_watched(world):
        if entity in litter.on_tile.get(tile, ()):
            litter.remove(tile, entity)
        about_to_change(world, tile)
    litter.add(tile, entity)
    if is_blocking:
        _recount_blockers(world, tile)


@hook("on_remove", Position, bulk=_lift_many)
def leave_map(world: World, entity: Entity) -> None:
    tilemap, tile = world.resource(TileMap), world.get(entity, Position).tile
    if tilemap.occupant.item(tile) == entity:
        tilemap.occupant[tile] = NO_ENTITY
        return
    if world.is_leaving_quietly(entity) and is_open_state(tilemap.states.item(tile)) and not is_watched(world):
        if (litter := litter_worth_keeping(world, 1)) and entity in litter.on_tile.get(tile, ()):
            litter.remove(tile, entity)
        return
    litter = world.cache(Litter)
    if entity in litter.on_tile.get(tile, ()):
        if is_watched(world):
            about_to_change(world, tile)
        litter.remove(tile, entity)
        if not is_open_state(tilemap.states.item(tile)) and tile != NOWHERE:
            _recount_blockers(world, tile)
        if not world.is_leaving(entity):
            world.discard(entity, Delivered)


def _recount_blockers(world: World, tile: int) -> None:
    items = {thing: world.try_get(thing, Item) for thing in things_on(world, tile)}
    fixed = [item.fixed or world.has(thing, Delivered) for thing, item in items.items() if item and item.blocks]
    edit_tile(world, tile, clutter=min(fixed.count(False), MAX_CLUTTER), fixed=any(fixed))
