"""What an ent sees and believes. What it decides about anything beyond its reach or view must come through here."""

from collections.abc import Callable, Collection, Iterable
from typing import NamedTuple

import numpy as np

from ...components.factions import NO_FACTION, factions_of, side_of
from ...components.matches import Match
from ...components.motion import Mover, Position
from ...components.senses import ALL_ROUND, Facing, Ghosts, Memory, Opaque, Sight
from ...components.things import Held
from ...components.tilemap import NO_ROOM, Glimpse, Terrain, Thing, TileMap
from ...ecs import Entity, Identity, World, on_remove
from ...ecs.fields import NO_ENTITY, Array
from ...ecs.jit.references import pinned
from ..terrain.editing import glimpse
from ..terrain.enclosures import enclosures_round, surroundings
from ..terrain.geometry import positions_of
from ..terrain.litter import Litter
from ..terrain.regions import area_tiles, room_of
from .candidates import candidates, closed_containers, members
from .changes import Changes
from .vision import ANYWHERE, Scenery, is_in_cone, mark_visible, scenery_of, sees

MOST_GHOSTS = 64
_FEW = 8


class Eye(NamedTuple):
    tile: int
    radius: int
    facing: int
    cone: float


def eye_of(world: World, entity: Entity, *, all_round: bool = False) -> Eye:
    held = world.held_by(entity)
    tile, sight = (held.get(Position) or world.get(entity, Position)).tile, held.get(Sight)
    if sight is None:
        return Eye(tile, 0, 0, ALL_ROUND)
    facing = int(held[Facing].direction) if Facing in held else 0
    return Eye(tile, sight.radius, facing, ALL_ROUND if all_round else sight.cone)


def has_cone(world: World, entity: Entity) -> bool:
    sight = world.try_get(entity, Sight)
    return sight is not None and sight.cone < ALL_ROUND


def has_blind_spots(world: World, entity: Entity) -> bool:
    """Whether its cone or an opaque thing may hide a part of what it would otherwise see."""
    return has_cone(world, entity) or scenery_of(world).screens.item(ANYWHERE) > 0


def sees_rooms(world: World, entity: Entity) -> bool:
    """Whether it simply sees all of the room that it is in."""
    sight = world.try_get(entity, Sight)
    return not ((sight and sight.radius) or has_blind_spots(world, entity))


def sees_tile(world: World, entity: Entity, tile: int) -> bool:
    return sees(scenery_of(world), *eye_of(world, entity), tile)


def can_tell(world: World, entity: Entity, tile: int) -> bool:
    """Whether an ent knows how things truly stand on a tile."""
    return not world.has(entity, Memory) or sees_tile(world, entity, tile)


def could_not_miss(world: World, entity: Entity, tile: int) -> bool:
    """For a tile within reach: whether it is not behind the ent's back."""
    if not has_cone(world, entity):
        return True
    eye = eye_of(world, entity)
    return is_in_cone(scenery_of(world).grid, eye.tile, eye.facing, eye.cone, tile)


def visible_from(world: World, eye: Eye, tiles: Array) -> Array:
    """For each of these tiles, whether it is seen."""
    visible = np.empty(len(tiles), np.bool_)
    mark_visible(scenery_of(world), *eye, tiles.astype(np.int64), visible)
    return visible


def tiles_in_view(world: World, entity: Entity) -> Array:
    """The tiles that an ent sees and on which something could be, in ascending order."""
    eye = eye_of(world, entity)
    tiles = tiles_round(world, eye)
    return tiles if sees_rooms(world, entity) else tiles[visible_from(world, eye, tiles)]


def tiles_round(world: World, eye: Eye) -> Array:
    """At least those that could be seen from there, in ascending order."""
    tilemap = world.resource(TileMap)
    close = [eye.tile, *tilemap.touching(eye.tile)]
    if eye.radius:
        return np.union1d(area_tiles(tilemap, tilemap.square_round(eye.tile, eye.radius)), close)
    rooms = enclosures_round(tilemap, eye.tile)
    if len(rooms) == 1 and room_of(tilemap, eye.tile) != NO_ROOM:
        return surroundings(world, *rooms)
    return np.unique(np.concatenate([close, *(surroundings(world, room) for room in rooms)]))


def fits_attitude(world: World, entity: Entity, other: Entity, match: Match) -> bool:
    """The part of a match that depends on who asks. `other` may be only remembered."""
    if match.hostile is None:
        return True
    if world.exists(other) and not world.has(other, Mover):
        return False
    side = world.resource(Ghosts).sides.get(other, side_of(world, other))
    return bool(factions_of(world).hostile[side_of(world, entity), side]) == match.hostile


def in_view(world: World, entity: Entity, match: Match) -> list[Entity]:
    """The other ents and the things that an ent sees and that match, nearest first."""
    tilemap, is_of_any_kind = world.resource(TileMap), not (match.name or match.prototype)
    matching: Collection[Entity]
    if not is_of_any_kind:
        matching = members(world, match)
    elif match.hostile is None:
        matching = world.holders(Position) | world.holders(Held)
    else:
        matching = world.holders(Mover)
    if len(matching) <= _FEW:
        seen = [(tile, each) for each in matching if (tile := shown_at(world, each)) and sees_tile(world, entity, tile)]
    else:
        tiles = tiles_in_view(world, entity)
        occupied, littered = (
            tiles[index[tiles] != NO_ENTITY] for index in (tilemap.occupant, world.cache(Litter).sole)
        )
        seen = [pair for pair in zip(occupied.tolist(), tilemap.occupant[occupied].tolist()) if pair[1] in matching]
        if len(seen) < len(matching) and match.hostile is None:
            seen += [
                (tile, thing.entity) for tile, thing in things_in_view(world, littered) if thing.entity in matching
            ]
    seen = [pair for pair in seen if pair[1] != entity and (match.is_plain or match.fits(world, pair[1]))]
    if match.hostile is not None:
        seen = [pair for pair in seen if fits_attitude(world, entity, pair[1], match)]
    if len(seen) < 2:
        return [each for _, each in seen]
    places, found = np.array(seen).T
    here = tilemap.position_of(world.get(entity, Position).tile)
    return found[np.lexsort((found, abs(positions_of(tilemap, places) - here).sum(axis=1)))].tolist()  # type: ignore[no-any-return]


def shown_at(world: World, entity: Entity) -> int | None:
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
    for index in np.flatnonzero(tilemap.varied[tiles]).tolist() if memory else ():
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
    tiles = _tiles_worth_a_thought(world, entity, candidates(world, match.anywhere), match.name or match.prototype)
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
    things_on = recollection(world, entity, match)
    return [each for tile in sorted(tiles) for each in things_on(tile)]


def recollection(world: World, entity: Entity, match: Match) -> Callable[[int], list[tuple[int, Thing]]]:
    """`believed_on` for one tile after another. It holds until the world or the memory changes."""
    memory, tilemap = world.try_get(entity, Memory), world.resource(TileMap)
    unknown, at_first = memory.unknown_rooms if memory else (), (memory and tilemap.at_first) or {}
    remembered, lying = memory.tiles if memory and at_first else {}, world.cache(Litter).on_tile
    is_placed, anywhere = match.inside or match.outside, match.anywhere

    def things_on(tile: int) -> list[tuple[int, Thing]]:
        seen = remembered.get(tile) or at_first.get(tile)
        if not (seen.things if seen else tile in lying) or (unknown and tilemap.room.item(tile) in unknown):
            return []
        if is_placed and not match.admits(world, tile):
            return []
        things = (seen or glimpse(world, tile)).things
        return [(tile, thing) for thing in things if anywhere.fits(world, thing.entity, thing.identity)]

    return things_on


def believed_ents(world: World, entity: Entity, match: Match) -> dict[Entity, int]:
    """The matching others that an ent believes in, each with where it last saw it or knows that it started."""
    memory = world.try_get(entity, Memory)
    present = {each: position for each in candidates(world, match) if (position := world.try_get(each, Position))}
    present = {each: at for each, at in present.items() if each != entity and fits_attitude(world, entity, each, match)}
    if memory is None:
        return {each: position.tile for each, position in present.items()}
    origins = {each: position.origin for each, position in present.items()}
    for each, (identity, origin) in world.resource(Ghosts).ents.items():
        if (
            each not in memory.ruled_out
            and match.fits(world, each, identity)
            and _ghost_fits(world, entity, each, match)
        ):
            origins[each] = origin
    sight = world.get(entity, Sight)
    seen = dict(zip(sight.seen_ents.tolist(), sight.seen_tiles.tolist()))
    return {
        each: seen.get(each, origins[each]) for each in sorted(origins) if each in seen or each <= memory.knows_up_to
    }


def _ghost_fits(world: World, entity: Entity, ghost: Entity, match: Match) -> bool:
    side = world.resource(Ghosts).sides.get(ghost)
    faction = None if side is None else factions_of(world).names[side]
    return match.faction in (None, faction) and fits_attitude(world, entity, ghost, match)


def believed_scenery(world: World, entity: Entity) -> Scenery:
    """The map as an ent takes it to be. Nobody remembers whether a door was closed."""
    scenery, tilemap = scenery_of(world), world.resource(TileMap)
    if not world.has(entity, Memory):
        return scenery
    records, closed, screens = tilemap.states.copy(), tilemap.closed.copy(), scenery.screens.copy()
    doors = np.flatnonzero(closed)
    closed[doors] = visible_from(world, eye_of(world, entity), doors)
    for tile, seen in mistaken_tiles(world, entity).items():
        records[tile] = seen.state
        screens[tile] = sum(not each.inside and _is_opaque(world, each) for each in seen.things)
    grid = tilemap.grid._replace(tiles=records.view(tilemap.tiles.dtype), closed=closed)
    return pinned(Scenery(grid, tilemap.enclosure, tilemap.room, tilemap.varied, screens))


def _is_opaque(world: World, thing: Thing) -> bool:
    if world.exists(thing.entity) or not thing.identity.lineage:
        return world.has(thing.entity, Opaque)
    return Opaque in world.prototypes.get(thing.identity.lineage[0]).active


@on_remove(Mover)
def leave_a_ghost(world: World, entity: Entity) -> None:
    ghosts, identity = world.resource(Ghosts).ents, world.try_get(entity, Identity)
    if identity and world.has_any(Memory) and (position := world.try_get(entity, Position)):
        ghosts[entity] = identity, position.origin
        sides = world.resource(Ghosts).sides
        if (side := side_of(world, entity)) != NO_FACTION:
            sides[entity] = side
        if len(ghosts) > MOST_GHOSTS:
            del ghosts[oldest := next(iter(ghosts))]
            sides.pop(oldest, None)
