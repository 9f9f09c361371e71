"""Gets an ent onto the tile of a thing that it occupies, such as a bed, and off it again."""

from ..components.minds import Seated, Sitting
from ..components.motion import Act, Intent, Position
from ..components.tilemap import TileMap
from ..ecs import Entity, Phase, World, keeps_running, system
from .reporting.event_text import wording
from .terrain.geometry import plain_costs
from .terrain.placing import costs_of, put_at

GOT_ON = wording("got_on", "{who} gets onto {what}")
GOT_OFF = wording("got_off", "{who} gets off its seat or bed", told=False)


@system(Phase.ACT, after="handling", needs=(Intent, TileMap))
def seating(world: World) -> None:
    """Put ents on the things that they occupy, and beside them again afterwards."""
    for entity in sorted(world.holders(Seated)) if world.has_any(Seated) else ():
        _get_off_if_done(world, entity)
    for entity in sorted(world.holders(Sitting) - world.holders(Seated)) if world.has_any(Sitting) else ():
        _get_on(world, entity, world.get(entity, Sitting).thing)


def _get_on(world: World, entity: Entity, thing: Entity) -> None:
    tilemap, own, seat = world.resource(TileMap), world.try_get(entity, Position), world.try_get(thing, Position)
    if not (own and seat) or own.tile != own.previous or _has_finished(world, entity):
        return
    here, there = own.tile, seat.tile
    corners = set(tilemap.sides(here)) & set(tilemap.sides(there))  # on a diagonal, another may have just crossed it
    if there in tilemap.neighbours(here) and not tilemap.occupant[[there, *corners]].any():
        put_at(world, entity, there, own.origin)
        world.add(entity, Seated(there, here))
        world.emit("got_on", entity, what=world.name_of(thing))


def _has_finished(world: World, entity: Entity) -> bool:
    intent = world.get(entity, Intent)
    return intent.action == Act.USE and intent.succeeded


def _get_off_if_done(world: World, entity: Entity) -> None:
    own, seated = world.try_get(entity, Position), world.get(entity, Seated)
    if own and own.tile == seated.seat:
        if (world.has(entity, Sitting) and not _has_finished(world, entity)) or not (tile := _way_off(world, entity)):
            return
        put_at(world, entity, tile, own.origin)
    world.discard(entity, Seated)
    world.emit("got_off", entity)


def _way_off(world: World, entity: Entity) -> int | None:
    """The way that it came, or else another side."""
    tilemap, seated, costs = world.resource(TileMap), world.get(entity, Seated), costs_of(world, entity)
    sides = sorted(tilemap.touching(seated.seat), key=lambda each: tilemap.steps_between(each, seated.came_from))
    is_free = (plain_costs(tilemap.tiles[sides], costs) > 0) & ~tilemap.closed[sides] & (tilemap.occupant[sides] == 0)
    return sides[is_free.argmax()] if is_free.any() else None


@keeps_running
def someone_is_getting_off(world: World) -> bool:
    return world.has_any(Seated) and any(
        _way_off(world, each) for each in world.holders(Seated) - world.holders(Sitting)
    )
