"""The perception system: keeps each Memory to just the tiles where belief and truth differ."""

import numpy as np

from ...components.motion import Mover, Position
from ...components.senses import MANY_ROOMS, Memory, Sight
from ...components.tilemap import NO_ROOM, Glimpse, TileMap
from ...ecs import Entity, Phase, World, on_add, system
from ...ecs.fields import Array
from ..pathfinding.beliefs import view_changed
from ..telling import wording
from ..terrain.editing import glimpse
from ..terrain.regions import goal_tiles, room_count, room_of, room_surroundings, room_tiles
from .queries import believed_glimpse, tiles_in_view
from .sightings import Onlookers, look_round, mark_witnesses
from .vision import scenery_of

SAW = wording("saw", None)


class _Roster:
    """What perception keeps about the rows of Sight, for as long as the same entities have them."""

    def __init__(self, _: World) -> None:
        self.key: tuple[object, ...] = ()

    def refresh(self, world: World) -> "_Roster":
        key = world.version(Sight), room_count(world)
        if key != self.key:
            self.key = key
            self.remembered = [memory.tiles for _, memory in world.query(Memory)]
            # By room and row: whether that ent may be wrong about the room. A needless look changes nothing.
            self.doubts = np.ones((room_count(world) + 1, len(world.table(Sight))), np.bool_)
            for row, entity in enumerate(world.table(Sight)["entity"].tolist()):
                memory = world.try_get(entity, Memory)
                if not (memory and (memory.tiles or memory.unknown_rooms)):
                    self.doubts[:, row] = False
        return self


def _onlookers(world: World) -> Onlookers:
    position_rows, mover_rows = world.rows(Position, Mover)
    positions, sights = world.table(Position), world.table(Sight)
    entities = positions["entity"][position_rows]
    rows = np.full(len(entities), -1)
    with_sight, _, sight_rows = world.rows(Position, Mover, Sight)
    rows[np.searchsorted(position_rows, with_sight)] = sight_rows
    earlier = world.table(Mover)["noticed_at"][mover_rows]
    return Onlookers(entities, positions["tile"][position_rows], earlier, rows, sights)


@system(Phase.SENSE, needs=(Sight, TileMap))
def perception(world: World) -> None:
    """Update what each ent sees and remembers."""
    tilemap, ents, roster = world.resource(TileMap), _onlookers(world), world.cache(_Roster).refresh(world)
    sights = ents.sights
    sights["changed"], sights["missed"], sights["company_changed"] = sights["missed"], False, False
    if tilemap.before:
        sights["changed"] |= _hand_out_changes(world, ents, roster.remembered, roster.doubts)
    met = look_round(scenery_of(tilemap), ents, tilemap.occupant, room_count(world), world.tick)
    world.table(Mover)["noticed_at"][world.rows(Position, Mover)[1]] = ents.tiles

    rows = np.flatnonzero(sights["changed"])
    rooms = sights["rooms"][rows]
    roster.doubts[NO_ROOM] = False
    unsure = (rooms[:, 0] == MANY_ROOMS) | roster.doubts[np.maximum(rooms, NO_ROOM), rows[:, None]].any(axis=1)
    roster.doubts[np.maximum(rooms, NO_ROOM)[rooms[:, 0] != MANY_ROOMS], rows[rooms[:, 0] != MANY_ROOMS, None]] = False
    for entity, in_view in zip(sights["entity"][rows[unsure]].tolist(), rooms[unsure].tolist()):
        _look(world, entity, in_view)
    for observer, other in met:
        world.emit("saw", observer, what=world.name_of(other))


def _hand_out_changes(world: World, ents: Onlookers, memories: list[dict[int, Glimpse]], doubts: Array | None) -> Array:
    """Each ent remembers a changed tile as it was, until it looks at it. Returns the rows of Sight that saw any."""
    tilemap = world.resource(TileMap)
    witnesses = np.zeros(len(ents.sights), np.bool_)
    for tile, before in tilemap.before.items():
        now = glimpse(world, tile)
        if now == before:
            continue
        for remembered in memories:
            if (believed := remembered.setdefault(tile, before)) is not before and believed == now:
                del remembered[tile]
        mark_witnesses(scenery_of(tilemap), ents, tile, witnesses)
        if doubts is not None:
            doubts[tilemap.room[[tile, *tilemap.neighbours(tile)]]] = True
    tilemap.before.clear()
    return witnesses


def _look(world: World, entity: Entity, rooms: list[int]) -> None:
    """Correct an ent's beliefs about all that it has in view."""
    memory = world.try_get(entity, Memory)
    if memory and world.has(entity, Position):
        if rooms[0] == MANY_ROOMS:
            nearby = memory.tiles.keys() & tiles_in_view(world, entity).tolist() if memory.tiles else set()
        else:
            around = (room_surroundings(world, room).tolist() for room in rooms if room != NO_ROOM)
            nearby = {tile for tiles in around for tile in memory.tiles.keys() & tiles}
        for tile in sorted(nearby):
            _correct(world, entity, tile, memory.tiles.pop(tile))
        if memory.unknown_rooms:
            _learn_rooms(world, entity, memory)


def _correct(world: World, entity: Entity, tile: int, believed: Glimpse) -> None:
    now, known = glimpse(world, tile), {thing.entity for thing in believed.things}
    if now.state != believed.state:
        view_changed(world, entity)
    for thing in now.things:
        if thing.entity not in known:
            world.emit("saw", entity, what=thing.identity.name)


def _learn_rooms(world: World, entity: Entity, memory: Memory) -> None:
    tilemap, tile = world.resource(TileMap), world.get(entity, Position).tile
    for room in sorted({room_of(tilemap, each) for each in (tile, *tilemap.neighbours(tile))} & memory.unknown_rooms):
        memory.unknown_rooms.remove(room)
        view_changed(world, entity)
        for spot in np.intersect1d(room_tiles(world, room), list(tilemap.things)).tolist():
            for thing in believed_glimpse(world, memory, spot).things:
                world.emit("saw", entity, what=thing.identity.name)


@on_add(Memory)
def begin_to_remember(world: World, entity: Entity) -> None:
    """An ent starts out knowing the world as it then is, or only the rooms that it `knows`."""
    memory, tilemap = world.get(entity, Memory), world.try_resource(TileMap)
    memory.knows_up_to = entity
    if tilemap is None:
        return
    if tilemap.before:
        others = [each.tiles for _, each in world.query(Memory) if each is not memory]
        world.table(Sight)["missed"] |= _hand_out_changes(world, _onlookers(world), others, None)
    world.cache(_Roster).key = ()
    if memory.knows is not None:
        known = {room for goal in memory.knows for room in tilemap.room[goal_tiles(world, goal)].tolist()}
        memory.unknown_rooms = set(range(room_count(world))) - known
