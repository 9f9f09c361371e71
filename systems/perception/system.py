"""The perception system: corrects each ent's Memory by what it has in view."""

from itertools import compress
from operator import is_not
from typing import NamedTuple

import numpy as np

from ...components.motion import Mover, Position, revise
from ...components.senses import MANY_ROOMS, Memory, Sight
from ...components.sounds import Hearing
from ...components.things import Held
from ...components.tilemap import NOWHERE, Glimpse, TileMap
from ...ecs import Entity, Phase, World, on_add, on_remove, system
from ...ecs.definitions import hook
from ..reporting.event_text import wording
from ..terrain.enclosures import enclosures_round, rooms_in
from ..terrain.litter import Litter
from ..terrain.regions import NOT_IN_ROOMS, goal_tiles, room_count, room_tiles
from .bitmaps import bitmap_of
from .changes import Changes
from .facing import note_turns
from .looking import Onlookers, look_round
from .queries import believed_glimpse, sees_tile, tiles_in_view
from .recall import Haunts
from .roster import onlookers_of
from .scanning import scan_for_changes, scan_for_ents, scan_space
from .sightings import meet
from .stocks import Stocks
from .vision import Scenery, scenery_of

Glimpses = dict[int, Glimpse]
SAW = wording("saw", "{who} notices {what}", told=False)


@system(Phase.SENSE, needs=(Sight, TileMap))
def perception(world: World) -> None:
    """Update what each ent sees and remembers."""
    note_turns(world)
    tilemap, changes, onlookers = world.resource(TileMap), world.cache(Changes), onlookers_of(world)
    _catch_up(world)
    changed = [tile for tile, before in tilemap.before.items() if changes.now[tile] != before]
    latest = _news_by_room(tilemap, changes, changed)
    onlookers.stirred.put(list(latest), True)
    bulletins = _bulletins(tilemap, latest)
    tilemap.before.clear()
    if tilemap.regrouped or tilemap.swung:
        _look_afresh(world, tilemap)
    scenery = scenery_of(world)
    looks = look_round(scenery, onlookers, np.array(changed, np.int64))
    onlookers.stirred.fill(False)
    if any_by_tiles := onlookers.sights["by_tiles"].any():
        looks = _look_within_radius(world, scenery, onlookers, looks)
    for entity, _, room, is_new in onlookers.looks[:looks].tolist():
        if memory := world.try_get(entity, Memory):
            if room == MANY_ROOMS:
                tiles = tiles_in_view(world, entity).tolist() if changes.now else ()
                in_view = {tile: changes.now[tile] for tile in changes.now.keys() & tiles}
            elif is_new:
                in_view = changes.by_room[room]
            elif room in bulletins:
                _take_in(world, entity, memory, bulletins[room])
                continue
            else:
                in_view = latest[room]
            if in_view or memory.unknown_rooms:
                _take_in(world, entity, memory, _correction(tilemap.at_first or {}, memory.tiles, in_view))
    all_have_a_radius = any_by_tiles and onlookers.sights["radius"].all()
    met = [] if all_have_a_radius else meet(scenery, onlookers, world.tick)
    if any_by_tiles:
        occupied = bitmap_of(world, onlookers.ents["tile"])
        met += scan_for_ents(scenery, onlookers, tilemap.occupant, occupied, world.cache(scan_space), world.tick)
    for observer, other in met:
        world.emit("saw", observer, what=world.name_of(other))


def _look_within_radius(world: World, scenery: Scenery, onlookers: Onlookers, looks: int) -> int:
    """Correct the memories of those that see a radius. Returns how many `looks` are left, for the others."""
    changes, explorers = world.cache(Changes), world.cache(_explorers)
    exploring = explorers.intersection(onlookers.looks["entity"][:looks].tolist()) if explorers else ()
    left, seen = scan_for_changes(scenery, onlookers, looks, changes.marks, bool(changes.now), world.cache(scan_space))
    in_view: dict[Entity, Glimpses] = {each: {} for each in exploring}
    for entity, tile in seen:
        in_view.setdefault(entity, {})[tile] = changes.now[tile]
    at_first = world.resource(TileMap).at_first or {}
    for entity in sorted(in_view):
        if (memory := world.try_get(entity, Memory)) and world.get(entity, Sight).radius:
            _take_in(world, entity, memory, _correction(at_first, memory.tiles, in_view[entity]))
    return left


def _explorers(world: World) -> set[Entity]:
    """At least the ents that have rooms to discover."""
    return {entity for entity, memory in world.query(Memory) if memory.unknown_rooms}


def _catch_up(world: World) -> Changes:
    changes = world.cache(Changes)
    changes.catch_up(world)
    if haunts := world.cached(Haunts):
        haunts.catch_up(world)
    return changes


def _look_afresh(world: World, tilemap: TileMap) -> None:
    """Walls, doors or opaque things have changed what lies in view from where."""
    positions, sights = world.table(Position), world.table(Sight)
    position_rows, sight_rows = world.rows(Position, Sight)
    at, radius = positions[position_rows], sights["radius"][sight_rows]
    is_affected = sights["by_tiles"][sight_rows] & (radius == 0)
    if tilemap.regrouped:
        is_affected |= np.isin(sights["rooms"][sight_rows], [MANY_ROOMS, *tilemap.regrouped]).any(axis=1)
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


def _is_opening(tilemap: TileMap, changed: int) -> bool:
    """A wall or door that has become floor also shows what lies behind it, and so do new stairs."""
    return tilemap.before[changed].terrain in NOT_IN_ROOMS or bool(tilemap.stair[changed])


def _news_by_room(tilemap: TileMap, changes: Changes, changed: list[int]) -> dict[int, dict[int, Glimpse]]:
    """What is new to those who already had a room in view."""
    news: dict[int, dict[int, Glimpse]] = {}
    for tile in changed:
        opened = _is_opening(tilemap, tile)
        for room in enclosures_round(tilemap, tile):
            news.setdefault(room, {}).update(changes.by_room[room] if opened else {tile: changes.now[tile]})
    return news


class Correction(NamedTuple):
    """What puts an ent's beliefs about some tiles right."""

    unlike_at_first: dict[int, Glimpse]
    as_at_first: list[int]
    changes_routes: bool
    new_things: list[str]


def _correction(at_first: Glimpses, believed: Glimpses, in_view: Glimpses) -> Correction | None:
    """`believed` need only have what is unlike at first."""
    unsure = compress(in_view, map(is_not, map(believed.get, in_view), in_view.values()))  # most are the very same
    wrong = [tile for tile in unsure if (believed.get(tile) or at_first[tile]) != in_view[tile]]
    if not wrong:
        return None
    unlike, alike, changes_routes, new_things = {}, [], False, []
    for tile in sorted(wrong):
        now, earlier = in_view[tile], believed.get(tile) or at_first[tile]
        if now is at_first[tile]:
            alike.append(tile)
        else:
            unlike[tile] = now
        changes_routes |= now.state != earlier.state
        known = [thing.entity for thing in earlier.things]
        new_things += [thing.identity.name for thing in now.things if thing.entity not in known]
    return Correction(unlike, alike, changes_routes, new_things)


def _bulletins(tilemap: TileMap, latest: dict[int, Glimpses]) -> dict[int, Correction | None]:
    """All who had a room in view believe the same of it, unless a new opening shows them more."""
    return {
        room: _correction(tilemap.at_first or {}, tilemap.before, news)
        for room, news in latest.items()
        if news.keys() <= tilemap.before.keys() and not any(_is_opening(tilemap, tile) for tile in news)
    }


def _take_in(world: World, entity: Entity, memory: Memory, correction: Correction | None) -> None:
    if correction:
        memory.tiles.update(correction.unlike_at_first)
        for tile in correction.as_at_first:
            memory.tiles.pop(tile, None)
        if world.has_any(Hearing):
            memory.learnt_at.update(dict.fromkeys([*correction.unlike_at_first, *correction.as_at_first], world.tick))
        if correction.changes_routes:
            revise(world, entity)
        for name in correction.new_things:
            world.emit("saw", entity, what=name)
    if memory.unknown_rooms:
        _learn_rooms(world, entity, memory)


def _learn_rooms(world: World, entity: Entity, memory: Memory) -> None:
    tilemap, tile = world.resource(TileMap), world.get(entity, Position).tile
    in_view = {room for each in enclosures_round(tilemap, tile) for room in rooms_in(world, each)}
    for room in sorted(in_view & memory.unknown_rooms):
        memory.unknown_rooms.remove(room)
        revise(world, entity)
        for spot in np.intersect1d(room_tiles(world, room), list(world.cache(Litter).on_tile)).tolist():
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
        changes = _catch_up(world)
        memory.tiles = {tile: changes.now[tile] for tile, first in at_first.items() if changes.now[tile] is not first}
    world.get(entity, Sight).missed = True
    if memory.knows is not None:
        known = {room for goal in memory.knows for room in tilemap.room[goal_tiles(world, goal)].tolist()}
        memory.unknown_rooms = set(range(room_count(world))) - known
        world.cache(_explorers).add(entity)


@on_add(Sight)
def take_the_start_to_be_now(world: World, entity: Entity) -> None:
    """While nobody could see, no changes were noted."""
    if world.count(Sight) == 1:
        world.forget(Stocks)


@hook("on_add", Position, having=Sight)
def look_again(world: World, entity: Entity) -> None:
    if sight := world.try_get(entity, Sight):
        sight.missed = True


@on_add(Held)
def look_with_more_in_hand(world: World, thing: Entity) -> None:
    look_again(world, world.get(thing, Held).by)


@on_remove(Held)
def look_with_less_in_hand(world: World, thing: Entity) -> None:
    look_again(world, world.get(thing, Held).by)


@hook("on_remove", Position, having=Mover)
def notice_departure(world: World, entity: Entity) -> None:
    """Sight that goes by tiles finds out by itself."""
    if world.has_any(Sight):
        sights, tile = world.table(Sight), world.get(entity, Position).tile
        watchers = (sights["alert"] & ~sights["by_tiles"]).nonzero()[0]
        if not len(watchers):
            return
        rooms = [MANY_ROOMS, *enclosures_round(world.resource(TileMap), tile)]
        sights["missed"][watchers[np.isin(sights["rooms"][watchers], rooms).any(axis=1)]] = True
