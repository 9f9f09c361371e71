"""The perception system: corrects each ent's Memory by what it has in view."""

import numpy as np

from ...components.motion import Mover, Position, revise
from ...components.senses import MANY_ROOMS, Memory, Sight
from ...components.things import Held
from ...components.tilemap import MAX_WAYS, NOWHERE, Glimpse, TileMap
from ...ecs import Entity, Phase, World, on_add, on_remove, system
from ...ecs.jit.references import PinnedCache
from ..reporting.event_text import wording
from ..terrain.enclosures import enclosures_round, rooms_in
from ..terrain.regions import NOT_IN_ROOMS, goal_tiles, room_count, room_tiles
from .changes import Changes
from .looking import LOOK, NO_SIGHT, ONLOOKER, Onlookers, look_round
from .queries import believed_glimpse, sees_tile, tiles_in_view
from .sightings import meet
from .vision import scenery_of

SAW = wording("saw", None)


class _Roster:
    """Space for the kernels, which lasts as long as the ents on the map and the rooms do."""

    def __init__(self, _: World) -> None:
        self._key: tuple[object, ...] = ()

    def onlookers(self, world: World) -> Onlookers:
        rows, positions, sights = world.rows(Position, Mover), world.table(Position), world.table(Sight)
        entities, rooms = positions["entity"][rows[0]], len(world.resource(TileMap).enclosure_sizes)
        if (key := (entities.tobytes(), world.version(Sight), rooms)) != self._key:
            ents = np.zeros(len(entities), ONLOOKER)
            ents["entity"], ents["row"] = entities, NO_SIGHT
            with_sight, _, sight_rows = world.rows(Position, Mover, Sight)
            ents["row"][np.searchsorted(rows[0], with_sight)] = sight_rows
            by_room = np.zeros(rooms, np.bool_), np.zeros(rooms, np.int32)
            links = np.zeros((2, len(ents) * (MAX_WAYS + 1)), np.int32)
            self._key, self._space = key, (ents, np.zeros(2 * len(ents), LOOK), *by_room, *links)
        return world.cache(PinnedCache).pin(Onlookers(positions, world.table(Mover), sights, rows, *self._space))


@system(Phase.SENSE, needs=(Sight, TileMap))
def perception(world: World) -> None:
    """Update what each ent sees and remembers."""
    tilemap, changes, onlookers = world.resource(TileMap), world.cache(Changes), world.cache(_Roster).onlookers(world)
    changes.catch_up(world)
    changed = [tile for tile, before in tilemap.before.items() if changes.now[tile] != before]
    latest = _news_by_room(tilemap, changes, changed)
    onlookers.stirred.put(list(latest), True)
    tilemap.before.clear()
    if tilemap.regrouped or tilemap.swung:
        _look_afresh(world, tilemap)
    scenery = scenery_of(world)
    looks = look_round(scenery, onlookers, np.array(changed, np.int64))
    onlookers.stirred.fill(False)
    for entity, room, is_new in onlookers.looks[:looks].tolist():
        if memory := world.try_get(entity, Memory):
            if room == MANY_ROOMS:
                tiles = tiles_in_view(world, entity).tolist() if changes.now else ()
                in_view = {tile: changes.now[tile] for tile in changes.now.keys() & tiles}
            else:
                in_view = changes.by_room[room] if is_new else latest[room]
            _look(world, tilemap.at_first or {}, entity, memory, in_view)
    for observer, other in meet(scenery, onlookers, tilemap.occupant, world.tick):
        world.emit("saw", observer, what=world.name_of(other))


def _look_afresh(world: World, tilemap: TileMap) -> None:
    """Walls or doors have changed what lies in view from where."""
    positions, sights = world.table(Position), world.table(Sight)
    position_rows, sight_rows = world.rows(Position, Sight)
    at, radius = positions[position_rows], sights["radius"][sight_rows]
    is_affected = np.isin(sights["rooms"][sight_rows], [MANY_ROOMS, *tilemap.regrouped]).any(axis=1) & bool(
        tilemap.regrouped
    )
    for x, y, floor in map(tilemap.position_of, tilemap.swung) if radius.any() else ():
        is_affected |= (
            (radius > 0) & (at["floor"] == floor) & (np.maximum(abs(at["x"] - x), abs(at["y"] - y)) <= radius)
        )
    sights["missed"][sight_rows[is_affected]] = True
    if joined := [each for each, was_joined in tilemap.regrouped.items() if was_joined]:  # they meet as if newly come
        position_rows, mover_rows = world.rows(Position, Mover)
        is_inside = np.isin(tilemap.enclosure[positions["tile"][position_rows]], joined)
        world.table(Mover)["noticed_at"][mover_rows[is_inside]] = NOWHERE
    tilemap.regrouped.clear()
    tilemap.swung.clear()


def _news_by_room(tilemap: TileMap, changes: Changes, changed: list[int]) -> dict[int, dict[int, Glimpse]]:
    """What is new to those who already had a room in view."""
    news: dict[int, dict[int, Glimpse]] = {}
    for tile in changed:
        # A wall or door that has become floor also shows what lies behind it, and so do new stairs.
        opened = tilemap.before[tile].terrain in NOT_IN_ROOMS or tilemap.stair[tile]
        for room in enclosures_round(tilemap, tile):
            news.setdefault(room, {}).update(changes.by_room[room] if opened else {tile: changes.now[tile]})
    return news


def _look(
    world: World, at_first: dict[int, Glimpse], entity: Entity, memory: Memory, in_view: dict[int, Glimpse]
) -> None:
    """Correct an ent's beliefs about these tiles."""
    remembered = memory.tiles
    for tile in sorted(in_view):
        now, first = in_view[tile], at_first[tile]
        if (believed := remembered.get(tile, first)) is now or believed == now:
            continue
        if now is first:
            del remembered[tile]
        else:
            remembered[tile] = now
        if now.state != believed.state:
            revise(world, entity)
        for thing in now.things:
            if all(thing.entity != known.entity for known in believed.things):
                world.emit("saw", entity, what=thing.identity.name)
    if memory.unknown_rooms:
        _learn_rooms(world, entity, memory)


def _learn_rooms(world: World, entity: Entity, memory: Memory) -> None:
    tilemap, tile = world.resource(TileMap), world.get(entity, Position).tile
    in_view = {room for each in enclosures_round(tilemap, tile) for room in rooms_in(world, each)}
    for room in sorted(in_view & memory.unknown_rooms):
        memory.unknown_rooms.remove(room)
        revise(world, entity)
        for spot in np.intersect1d(room_tiles(world, room), list(tilemap.things)).tolist():
            for thing in believed_glimpse(world, memory, spot).things if sees_tile(world, entity, spot) else ():
                world.emit("saw", entity, what=thing.identity.name)


@on_add(Memory)
def begin_to_remember(world: World, entity: Entity) -> None:
    """An ent starts out knowing the world as it then is, or only the rooms that it `knows`."""
    memory, tilemap = world.get(entity, Memory), world.try_resource(TileMap)
    memory.knows_up_to = max([entity, *world.table(Position)["entity"][-1:].tolist()])
    if tilemap is None:
        return
    if at_first := tilemap.at_first:
        changes = world.cache(Changes)
        changes.catch_up(world)
        memory.tiles = {tile: changes.now[tile] for tile, first in at_first.items() if changes.now[tile] is not first}
    world.get(entity, Sight).missed = True
    if memory.knows is not None:
        known = {room for goal in memory.knows for room in tilemap.room[goal_tiles(world, goal)].tolist()}
        memory.unknown_rooms = set(range(room_count(world))) - known


@on_add(Position)
def look_again(world: World, entity: Entity) -> None:
    if sight := world.try_get(entity, Sight):
        sight.missed = True


@on_add(Held)
def look_with_more_in_hand(world: World, thing: Entity) -> None:
    look_again(world, world.get(thing, Held).by)


@on_remove(Held)
def look_with_less_in_hand(world: World, thing: Entity) -> None:
    look_again(world, world.get(thing, Held).by)


@on_remove(Position)
def notice_departure(world: World, entity: Entity) -> None:
    """Sight by a radius finds out by itself."""
    if world.has(entity, Mover) and world.has_any(Sight):
        sights, tile = world.table(Sight), world.get(entity, Position).tile
        watchers = (sights["alert"] & (sights["radius"] == 0)).nonzero()[0]
        rooms = [MANY_ROOMS, *enclosures_round(world.resource(TileMap), tile)]
        sights["missed"][watchers[np.isin(sights["rooms"][watchers], rooms).any(axis=1)]] = True
