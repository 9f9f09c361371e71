"""Puts entities elsewhere at once."""

from typing import Any, cast

import numpy as np

from ...components.motion import Mover, Position
from ...components.places import Where, read_position
from ...components.reservations import Reservations
from ...components.things import Delivered, Held, Item
from ...components.tilemap import Grid, TileMap, is_open, is_open_state
from ...ecs import Entity, Refused, World, kernel
from ...ecs.fields import NO_ENTITY, Array
from ...ecs.tables import cells_at
from ..navigation.goals import take_up_spot, take_up_spots
from ..perception.vision import scenery_of
from ..reservations import tell_that_it_has_moved, tell_that_they_have_moved
from ..terrain.editing import is_watched
from ..terrain.geometry import coordinates
from ..terrain.litter import litter_worth_keeping
from ..terrain.placing import are_inconspicuous, check_free, holders_among, put_at, takes_up_room
from .arguments import NO_ROW, WHOLE, Entities, Positions, entity_array, position_rows, tile_array

_PAIRS = (tuple, list)


def move(world: World, entities: Entity | Entities, positions: Where | Positions) -> None:
    """Put one entity or many on these tiles. They all leave before any arrives, so two can swap.

    If a tile is a wall, or is taken and the entity needs room, it raises `Refused` and changes nothing.
    """
    if isinstance(entities, WHOLE):
        world.cache(_Ground).move(world, int(entities), positions)
        return
    moved, tiles = entity_array(entities, "move"), tile_array(world, cast(Positions, positions), "move")
    if len(moved) != len(tiles):
        raise ValueError(f"move: there are {len(moved)} entities and {len(tiles)} positions")
    if len(moved) and not _slip_many(world, moved, tiles):
        _lift_and_put(world, moved.tolist(), tiles.tolist())


def _lift_and_put(world: World, entities: list[Entity], tiles: list[int]) -> None:
    """The way that serves every case. The two below do the same where nobody would see, and nothing is in the way."""
    check_arrivals(world, entities, tiles)
    origins = [position.origin if (position := world.try_get(each, Position)) else None for each in entities]
    for entity in entities:
        world.discard(entity, Held)
        world.discard(entity, Position)
    for entity, tile, origin in zip(entities, tiles, origins):
        put_at(world, entity, tile, origin)


def check_arrivals(world: World, entities: list[Entity], tiles: list[int]) -> None:
    leaving, arrived = set(entities), dict[int, Entity]()
    if len(leaving) < len(entities):
        raise ValueError("move: an entity is given twice")
    for entity, tile in zip(entities, tiles):
        if not world.exists(entity):
            raise LookupError(f"move: there is no entity {entity}")
        check_free(world, entity, tile, leaving)
        if takes_up_room(world, entity):
            other = arrived.setdefault(tile, entity)
            if other != entity and (world.has(entity, Mover) or world.has(other, Mover)):
                where = list(world.resource(TileMap).position_of(tile))
                raise Refused(f"{world.name_of(other)} and {world.name_of(entity)} cannot both be at {where}")


class _Ground:
    """Users call `move` in their innermost loops, so what it needs is at hand here, and it makes few calls itself."""

    def __init__(self, world: World) -> None:
        self.tilemap = tilemap = world.resource(TileMap)
        self.occupants, self.states, self.closed = tilemap.occupant.data, tilemap.states.data, tilemap.closed.data
        self.has_users_hooks, self.lines = world.users_hook_into(Position), world.resource(Reservations).lines
        self.width, self.height = tilemap.width, 0 if tilemap.floors[1:] else tilemap.height  # of what x and y can name
        self.row_starts = [tilemap.tile_at(0, y) for y in range(self.height)]

    def move(self, world: World, entity: Entity, where: Any) -> None:
        tile = floor = 0
        if type(where) in _PAIRS and len(where) == 2:
            x, y = where
            if type(x) is type(y) is int and 0 <= x < self.width and 0 <= y < self.height:
                tile = self.row_starts[y] + x
        if not tile:
            x, y, floor = self.tilemap.position_of(tile := read_position(world, where, "move"))
        held = world.held_by(entity)
        is_plain = Position in held and Delivered not in held and not (Item in held and held[Item].blocks)
        is_free = is_open_state(self.states[tile]) and not self.closed[tile]
        is_ent = Mover in held
        if not (is_plain and is_free) or (is_ent and self.occupants[tile]) or self.has_users_hooks or is_watched(world):
            _lift_and_put(world, [entity], [tile])
            return
        (xs, ys, floors, tiles, previous, _), row = cells_at(held[Position])
        start = tiles[row]
        xs[row], ys[row], floors[row], tiles[row], previous[row] = x, y, floor, tile, tile
        if entity in self.lines:
            tell_that_it_has_moved(world, entity)
        if is_ent:
            self.occupants[start], self.occupants[tile] = NO_ENTITY, entity
            take_up_spot(world, entity)
        elif litter := litter_worth_keeping(world, 1):
            litter.remove(start, entity)
            litter.add(tile, entity)


def _slip_many(world: World, entities: Array, tiles: Array) -> bool:
    ground = world.cache(_Ground)
    if ground.has_users_hooks or not are_inconspicuous(world, entities) or holders_among(world, Delivered, entities):
        return False
    table, rows = world.table(Position), position_rows(world, entities)
    starts, is_ent = np.empty_like(tiles), np.empty(len(tiles), np.bool_)
    if not _relocate(scenery_of(world).grid, ground.tilemap.occupant, table, rows, tiles, starts, is_ent):
        return False
    if ground.lines:
        tell_that_they_have_moved(world, entities.tolist())
    if is_ent.any():
        take_up_spots(world, entities[is_ent], tiles[is_ent])
    if not is_ent.all() and (litter := litter_worth_keeping(world, len(tiles))):
        for thing, start, tile in zip(*(each[~is_ent].tolist() for each in (entities, starts, tiles))):
            litter.remove(start, thing)
            litter.add(tile, thing)
    return True


@kernel
def _relocate(
    grid: Grid, occupant: Array, table: Array, rows: Array, tiles: Array, starts: Array, is_ent: Array
) -> bool:
    """False, with nothing changed, unless each is on the map, is given once, and goes to a plainly free tile."""
    is_given = np.zeros(len(table), np.bool_)
    for index, row in enumerate(rows):
        if row == NO_ROW or is_given[row] or not is_open(grid.tiles[tiles[index]]) or grid.closed[tiles[index]]:
            return False
        is_given[row], starts[index] = True, table[row].tile
        is_ent[index] = occupant[starts[index]] == table[row].entity
    ents: Array = np.flatnonzero(is_ent)
    for index in ents:
        occupant[starts[index]] = NO_ENTITY
    for done, index in enumerate(ents):
        if occupant[tiles[index]] != NO_ENTITY:
            for each in ents[:done]:
                occupant[tiles[each]] = NO_ENTITY
            for each in ents:
                occupant[starts[each]] = table[rows[each]].entity
            return False
        occupant[tiles[index]] = table[rows[index]].entity
    for index, row in enumerate(rows):
        position = table[row]
        position.tile = position.previous = tiles[index]
        position.x, position.y, position.floor = coordinates(grid, tiles[index])
    return True
