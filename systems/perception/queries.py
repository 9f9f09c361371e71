"""What an ent sees and believes. What it decides about anything beyond its reach or view must come through here."""

from collections.abc import Iterable

import numpy as np

from ...components.motion import Mover, Position
from ...components.senses import Ghosts, Memory, Sight
from ...components.things import Held, Match
from ...components.tilemap import NO_ROOM, Glimpse, Terrain, Thing, TileMap
from ...ecs import Entity, Identity, World, on_remove
from ...ecs.fields import NO_ENTITY, Array
from ..terrain.editing import glimpse
from ..terrain.enclosures import enclosures_round, surroundings
from ..terrain.geometry import positions_of
from ..terrain.litter import Litter
from ..terrain.regions import area_tiles, room_of
from .candidates import candidates, closed_containers, members
from .changes import Changes
from .vision import can_see, mark_visible, scenery_of

MOST_GHOSTS = 64
_FEW = 8


def _radius(world: World, entity: Entity) -> int:
    sight = world.try_get(entity, Sight)
    return sight.radius if sight else 0


def sees_tile(world: World, entity: Entity, tile: int) -> bool:
    return can_see(scenery_of(world), world.get(entity, Position).tile, _radius(world, entity), tile)


def _visible(world: World, entity: Entity, tiles: Array) -> Array:
    visible = np.empty(len(tiles), np.bool_)
    scenery, eye = scenery_of(world), world.get(entity, Position).tile
    mark_visible(scenery, eye, _radius(world, entity), tiles.astype(np.int64), visible)
    return visible


def tiles_in_view(world: World, entity: Entity) -> Array:
    """The tiles that an ent sees and on which something could be, in ascending order."""
    tilemap, eye, radius = world.resource(TileMap), world.get(entity, Position).tile, _radius(world, entity)
    close = [eye, *tilemap.touching(eye)]
    if radius:
        square = np.union1d(area_tiles(tilemap, tilemap.square_round(eye, radius)), close)
        return square[_visible(world, entity, square)]
    rooms = enclosures_round(tilemap, eye)
    if len(rooms) == 1 and room_of(tilemap, eye) != NO_ROOM:
        return surroundings(world, *rooms)
    return np.unique(np.concatenate([close, *(surroundings(world, room) for room in rooms)]))


def in_view(world: World, entity: Entity, match: Match) -> list[Entity]:
    """The other ents and the things that an ent sees and that match, nearest first."""
    tilemap, is_of_any_kind = world.resource(TileMap), not (match.name or match.prototype)
    matching = world.holders(Position) | world.holders(Held) if is_of_any_kind else members(world, match)
    if len(matching) <= _FEW:
        seen = [
            (tile, each) for each in matching if (tile := _shown_at(world, each)) and sees_tile(world, entity, tile)
        ]
    else:
        tiles = tiles_in_view(world, entity)
        occupied, littered = (
            tiles[index[tiles] != NO_ENTITY] for index in (tilemap.occupant, world.cache(Litter).sole)
        )
        seen = [pair for pair in zip(occupied.tolist(), tilemap.occupant[occupied].tolist()) if pair[1] in matching]
        if len(seen) < len(matching):
            seen += [
                (tile, thing.entity) for tile, thing in things_in_view(world, littered) if thing.entity in matching
            ]
    seen = [pair for pair in seen if pair[1] != entity and (not match.values or match.fits(world, pair[1]))]
    if len(seen) < 2:
        return [each for _, each in seen]
    places, found = np.array(seen).T
    here = tilemap.position_of(world.get(entity, Position).tile)
    return found[np.lexsort((found, abs(positions_of(tilemap, places) - here).sum(axis=1)))].tolist()  # type: ignore[no-any-return]


def _shown_at(world: World, entity: Entity) -> int | None:
    """The tile on which an ent or a thing can be seen, if any."""
    if position := world.try_get(entity, Position):
        return position.tile
    tile = resting_place(world, entity)
    return tile if tile and any(thing.entity == entity for thing in glimpse(world, tile).things) else None


def things_in_view(world: World, tiles: Array) -> list[tuple[int, Thing]]:
    """What shows on these tiles."""
    littered = np.unique(tiles[world.cache(Litter).sole[tiles] != NO_ENTITY]).tolist()
    return [(tile, thing) for tile in littered for thing in glimpse(world, tile).things]


def believed_glimpse(world: World, memory: Memory | None, tile: int) -> Glimpse:
    at_first = world.resource(TileMap).at_first
    return (memory and at_first and (memory.tiles.get(tile) or at_first.get(tile))) or glimpse(world, tile)


def mistaken_tiles(world: World, entity: Entity) -> dict[int, Glimpse]:
    """The tiles about which an ent is wrong, as it believes them to be."""
    memory = world.try_get(entity, Memory)
    if memory is None:
        return {}
    tilemap, now = world.resource(TileMap), world.cache(Changes).now
    return {
        tile: seen
        for tile, seen in ((tilemap.at_first or {}) | memory.tiles).items()
        if seen != (glimpse(world, tile) if tile in tilemap.before else now[tile])
    }


def believed_open_ground(world: World, entity: Entity, tiles: Array) -> Array:
    """Those of these tiles that an ent does not take for walls."""
    tilemap, memory = world.resource(TileMap), world.try_get(entity, Memory)
    is_ground = tilemap.tiles["terrain"][tiles] != Terrain.WALL
    for index in np.flatnonzero(np.isin(tiles, list(tilemap.at_first or ()))).tolist() if memory else ():
        is_ground[index] = believed_glimpse(world, memory, int(tiles[index])).terrain != Terrain.WALL
    ground: Array = tiles[is_ground]
    return ground


def outermost(world: World, thing: Entity) -> Entity:
    """The thing itself, or the holder of its holders."""
    while held := world.try_get(thing, Held):
        thing = held.by
    return thing


def resting_place(world: World, thing: Entity) -> int | None:
    """The tile of a thing, or of the container that it is in. None if an ent has it."""
    thing = outermost(world, thing)
    position = world.try_get(thing, Position)
    return position.tile if position and not world.has(thing, Mover) else None


def believed_things(world: World, entity: Entity, match: Match) -> list[tuple[int, Thing]]:
    """Where an ent believes that matching things are, in order of tiles."""
    tiles = _tiles_worth_a_thought(world, entity, candidates(world, match), match.name or match.prototype)
    return believed_on(world, entity, tiles, match)


def believed_closed_containers(world: World, entity: Entity) -> list[tuple[int, Thing]]:
    tiles = _tiles_worth_a_thought(world, entity, closed_containers(world), "")
    return [(tile, thing) for tile, thing in believed_on(world, entity, tiles, Match()) if thing.closed]


def _tiles_worth_a_thought(world: World, entity: Entity, things: list[Entity], word: str) -> set[int]:
    """Where these things truly are, and where the ent may remember one with this name or prototype."""
    tiles = {tile for thing in things if (tile := resting_place(world, thing))}
    if memory := world.try_get(entity, Memory):
        seen = [tile for tile, remembered in memory.tiles.items() if remembered.things]
        tiles.update(seen, world.resource(TileMap).before, world.cache(Changes).first_places.get(word, ()))
    return tiles


def believed_on(world: World, entity: Entity, tiles: Iterable[int], match: Match) -> list[tuple[int, Thing]]:
    """The matching things that an ent believes to be on these tiles, in order of tiles."""
    memory, room = world.try_get(entity, Memory), world.resource(TileMap).room
    if memory and memory.unknown_rooms:
        tiles = [tile for tile in tiles if room.item(tile) not in memory.unknown_rooms]
    return [
        (tile, thing)
        for tile in sorted(tiles)
        for thing in believed_glimpse(world, memory, tile).things
        if match.fits(world, thing.entity, thing.identity)
    ]


def believed_ents(world: World, entity: Entity, match: Match) -> dict[Entity, int]:
    """The matching others that an ent believes in, each with where it last saw it or knows that it started."""
    memory = world.try_get(entity, Memory)
    present = {each: position for each in candidates(world, match) if (position := world.try_get(each, Position))}
    present.pop(entity, None)
    if memory is None:
        return {each: position.tile for each, position in present.items()}
    origins = {each: position.origin for each, position in present.items()}
    for each, (identity, origin) in world.resource(Ghosts).ents.items():
        if each not in memory.ruled_out and match.fits(world, each, identity):
            origins[each] = origin
    sight = world.get(entity, Sight)
    seen = dict(zip(sight.seen_ents.tolist(), sight.seen_tiles.tolist()))
    return {
        each: seen.get(each, origins[each]) for each in sorted(origins) if each in seen or each <= memory.knows_up_to
    }


@on_remove(Mover)
def leave_a_ghost(world: World, entity: Entity) -> None:
    ghosts, identity = world.resource(Ghosts).ents, world.try_get(entity, Identity)
    if identity and world.has_any(Memory) and (position := world.try_get(entity, Position)):
        ghosts[entity] = identity, position.origin
        if len(ghosts) > MOST_GHOSTS:
            del ghosts[next(iter(ghosts))]
