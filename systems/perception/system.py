"""The perception system: keeps each Memory to just the tiles where belief and truth differ."""

import numpy as np

from ...components.motion import Mover, Position
from ...components.senses import Memory, Sight
from ...components.tilemap import NO_ROOM, Glimpse, TileMap
from ...ecs import Entity, Phase, World, on_add, system
from ...ecs.fields import Array
from ..pathfinding.beliefs import view_changed
from ..telling import wording
from ..terrain.editing import glimpse
from ..terrain.regions import goal_tiles, room_count, room_of, room_tiles
from .queries import believed_glimpse, visible_among
from .sightings import Onlookers, look_round, mark_witnesses
from .vision import scenery_of

SAW = wording("saw", None)


def _onlookers(world: World) -> Onlookers:
    position_rows, mover_rows = world.rows(Position, Mover)
    positions, sights = world.table(Position), world.table(Sight)
    entities = positions["entity"][position_rows]
    rows = np.full(len(entities), -1)
    with_sight, _, sight_rows = world.rows(Position, Mover, Sight)
    rows[np.searchsorted(position_rows, with_sight)] = sight_rows
    return Onlookers(
        entities, positions["tile"][position_rows], world.table(Mover)["noticed_at"][mover_rows], rows, sights
    )


@system(Phase.SENSE, needs=(Sight, TileMap))
def perception(world: World) -> None:
    tilemap, ents = world.resource(TileMap), _onlookers(world)
    sights = ents.sights
    sights["changed"], sights["missed"] = sights["missed"], False
    met = look_round(scenery_of(tilemap), ents, tilemap.occupant, room_count(world), world.tick)
    world.table(Mover)["noticed_at"][world.rows(Position, Mover)[1]] = ents.tiles
    if tilemap.before:
        _hand_out_changes(world, ents)
    for entity in sights["entity"][sights["doubts"] & (sights["changed"] | _by_a_door(world, ents))].tolist():
        _look(world, entity)
    for observer, other in met:
        world.emit("saw", observer, what=world.name_of(other))


def _by_a_door(world: World, ents: Onlookers) -> Array:
    """The rows of Sight whose ents have stepped into a door, from where the next tile may be another door."""
    found = np.zeros(len(ents.sights), np.bool_)
    stepped = (ents.tiles != ents.earlier) & (ents.rows >= 0)
    found[ents.rows[stepped & (world.resource(TileMap).room[ents.tiles] == NO_ROOM)]] = True
    return found


def _hand_out_changes(world: World, ents: Onlookers, newcomer: Entity | None = None) -> None:
    """Each ent remembers a changed tile as it was, until it looks at it."""
    tilemap, sights = world.resource(TileMap), ents.sights
    memories = [memory.tiles for entity, memory in world.query(Memory) if entity != newcomer]
    witnesses = np.zeros(len(sights), np.bool_)
    for tile, before in tilemap.before.items():
        now = glimpse(world, tile)
        if now == before:
            continue
        for remembered in memories:
            if remembered.setdefault(tile, before) == now:
                del remembered[tile]
        mark_witnesses(scenery_of(tilemap), ents, tile, witnesses)
        sights["changed" if newcomer is None else "missed"] |= witnesses
    tilemap.before.clear()
    sights["doubts"] = True


def _look(world: World, entity: Entity) -> None:
    """Correct an ent's beliefs about all that it has in view."""
    memory, sight = world.try_get(entity, Memory), world.get(entity, Sight)
    if memory and world.has(entity, Position):
        for tile in visible_among(world, entity, list(memory.tiles)):
            _correct(world, entity, tile, memory.tiles.pop(tile))
        if memory.unknown_rooms:
            _learn_rooms(world, entity, memory)
    sight.doubts = bool(memory and (memory.tiles or memory.unknown_rooms))


def _correct(world: World, entity: Entity, tile: int, believed: Glimpse) -> None:
    now, known = glimpse(world, tile), {thing.entity for thing in believed.things}
    world.get(entity, Sight).changed = True
    if now.state != believed.state:
        view_changed(world, entity)
    for thing in now.things:
        if thing.entity not in known:
            world.emit("saw", entity, what=thing.identity.name)


def _learn_rooms(world: World, entity: Entity, memory: Memory) -> None:
    tilemap, tile = world.resource(TileMap), world.get(entity, Position).tile
    for room in sorted({room_of(tilemap, each) for each in (tile, *tilemap.neighbours(tile))} & memory.unknown_rooms):
        memory.unknown_rooms.remove(room)
        world.get(entity, Sight).changed = True
        view_changed(world, entity)
        for spot in np.intersect1d(room_tiles(world, room), list(tilemap.things)).tolist():
            for thing in believed_glimpse(world, memory, spot).things:
                world.emit("saw", entity, what=thing.identity.name)


@on_add(Memory)
def begin_to_remember(world: World, entity: Entity) -> None:
    """An ent starts out knowing the world as it then is, or only the rooms that it `knows`."""
    memory, tilemap = world.get(entity, Memory), world.try_resource(TileMap)
    if tilemap is None:
        return
    if tilemap.before:
        _hand_out_changes(world, _onlookers(world), newcomer=entity)
    if memory.knows is not None:
        known = {room for goal in memory.knows for room in tilemap.room[goal_tiles(world, goal)].tolist()}
        memory.unknown_rooms = set(range(room_count(world))) - known
        world.get(entity, Sight).doubts = True
