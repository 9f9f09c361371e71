"""What an ent sees, for users to ask."""

import numpy as np

from ...components.motion import Mover, Position
from ...components.tilemap import TileMap
from ...ecs import Entity, World
from ...ecs.fields import Array
from ..terrain.geometry import positions_of
from .queries import sees_tile, shown_at, tiles_in_view


def can_see(world: World, entity: Entity | str, other: Entity | str) -> bool:
    """Whether an ent now sees another ent or a thing, each given as an entity or by its name.

    Nobody sees what an ent holds, or what is in a closed container.
    """
    eye, tile = _onlooker(world, entity), shown_at(world, _entity(world, other))
    return bool(tile and world.has(eye, Position) and sees_tile(world, eye, tile))


def field_of_view(world: World, entity: Entity | str) -> Array:
    """Rows of x, y, floor: the tiles that an ent now sees, with its own and the walls that end its view."""
    eye = _onlooker(world, entity)
    if not world.has(eye, Position):
        return np.zeros((0, 3), np.int32)
    tilemap = world.resource(TileMap)
    places = positions_of(tilemap, tiles_in_view(world, eye))
    is_on_map = ((places >= 0) & (places < (tilemap.width, tilemap.height, len(tilemap.floors)))).all(axis=1)
    return places[is_on_map]


def _entity(world: World, given: Entity | str) -> Entity:
    if isinstance(given, str):
        return world.named(given)
    world.held_by(given)
    return int(given)


def _onlooker(world: World, given: Entity | str) -> Entity:
    entity = _entity(world, given)
    if not world.has(entity, Mover):
        raise ValueError(f"{world.name_of(entity)} is no ent, so it sees nothing")
    return entity
