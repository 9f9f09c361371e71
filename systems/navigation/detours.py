"""Tiles that an ent plans without for the rest of a walk, because of others or of what it cannot clear."""

from ...components.motion import FAR, Destination, Route, Trouble
from ...components.tilemap import TileMap
from ...ecs import Entity, World
from ..terrain.editing import mark_varied
from .queries import believed_cost


def avoid(world: World, entity: Entity, tiles: list[int]) -> bool:
    """Treat these tiles as shut, if that leaves the ent a route."""
    destination, route = world.get(entity, Destination), world.get(entity, Route)
    before = destination.avoided
    for tile in tiles:
        mark_varied(world.resource(TileMap), tile)
    destination.avoided = before + tiles
    if believed_cost(world, entity, destination.goal) >= FAR:
        destination.avoided = before
        return False
    route.stale, route.stalled, route.trouble = True, 0, Trouble.NONE
    return True


def has_a_route_but_for_detours(world: World, entity: Entity) -> bool:
    destination = world.get(entity, Destination)
    avoided, destination.avoided = destination.avoided, []
    try:
        return bool(avoided) and believed_cost(world, entity, destination.goal) < FAR
    finally:
        destination.avoided = avoided
