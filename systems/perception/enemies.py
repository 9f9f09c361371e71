"""Factions, and each ent's watch for enemies. It runs in a kernel, so that a mind sleeps until there is one to see."""

import numpy as np

from ...components.factions import NO_FACTION, Allegiance, Faction, factions_of
from ...components.motion import FAR, Mover, Position
from ...components.senses import Ghosts, Memory
from ...components.tilemap import Grid, TileMap
from ...ecs import Entity, Phase, Refused, World, kernel, on_add, on_remove, system
from ...ecs.fields import NO_ENTITY, Array
from ...ecs.jit.kernels import helper
from ...ecs.randomness import mix, stream_seed
from ...ecs.schema.nodes import unknown
from ..reporting.event_text import wording
from ..terrain.geometry import are_touching, coordinates
from .bitmaps import bitmap_of
from .looking import Onlookers
from .queries import sees_tile
from .roster import onlookers_of
from .scanning import is_in_view, list_near, scan_space
from .sightings import list_by_room
from .vision import Scenery, scenery_of

SPOTTED = wording("spotted", "{who} now has an enemy in view: {what}", told=False)
LOST_SIGHT = wording("lost_sight", "{who} no longer has an enemy in view", told=False)


@helper
def gap(grid: Grid, one: int, other: int) -> int:
    """The squared distance in tiles. The two ends of stairs are neighbours, and other floors are FAR."""
    if grid.stair[one] and are_touching(grid, one, other):
        return 1
    x, y, floor = coordinates(grid, one)
    other_x, other_y, other_floor = coordinates(grid, other)
    return (x - other_x) ** 2 + (y - other_y) ** 2 if floor == other_floor else FAR


def _sides_by_tile(world: World) -> Array:
    """A cache, of which only the tiles that were just written count."""
    return np.zeros(len(world.resource(TileMap).tiles), np.int16)


@system(Phase.SENSE, after="perception", needs=(Allegiance, TileMap))
def enemy_watch(world: World) -> None:
    """Find the nearest enemy that each ent of a faction sees, and report the first to come and the last to go."""
    onlookers, allegiances = onlookers_of(world), world.table(Allegiance)
    position_rows, own = world.rows(Position, Allegiance)
    before, sides = allegiances["enemy"].copy(), world.cache(_sides_by_tile)
    tiles = world.table(Position)["tile"][position_rows]
    sides[tiles] = allegiances["side"][own]
    allegiances["enemy"] = NO_ENTITY
    _watch(
        scenery_of(world),
        onlookers,
        onlookers.rows[0].searchsorted(position_rows),
        allegiances,
        own,
        factions_of(world).hostile,
        bitmap_of(world, tiles),
        sides,
        world.resource(TileMap).occupant,
        world.cache(scan_space),
        stream_seed(world.seed, "watch"),
        world.tick,
    )
    news = np.flatnonzero((before == NO_ENTITY) != (allegiances["enemy"] == NO_ENTITY))
    for entity, now in allegiances[["entity", "enemy"]][news].tolist():
        if now:
            world.emit("spotted", entity, what=world.name_of(now))
        else:
            world.emit("lost_sight", entity)


@kernel(allocates=False)
def _watch(
    scenery: Scenery,
    onlookers: Onlookers,
    who: Array,
    allegiances: Array,
    rows: Array,
    hostile: Array,
    marks: Array,
    sides: Array,
    occupant: Array,
    found: Array,
    dice: int,
    tick: int,
) -> None:
    """Of equally near enemies it keeps to the last, or else draws one, which favours no order of ents or tiles."""
    for index, ent in enumerate(onlookers.ents):  # a handler of perception's events may have moved someone
        ent.tile = onlookers.positions[onlookers.rows[0, index]].tile
    any_sees_rooms = False
    for sight in onlookers.sights:
        any_sees_rooms |= sight.radius == 0
    if any_sees_rooms:
        list_by_room(scenery, onlookers)
    for index in range(len(who)):
        ent, own = onlookers.ents[who[index]], allegiances[rows[index]]
        nearest, least, lot, key = 0, FAR + 1, 0, mix(mix(dice, tick), ent.tile)
        for each in range(list_near(scenery, onlookers, ent, marks, found) if own.side != NO_FACTION else 0):
            tile = found[each]
            if hostile[own.side, sides[tile]] and is_in_view(scenery, onlookers, ent, tile):
                squared, drawn = (
                    gap(scenery.grid, ent.tile, tile),
                    -1 if occupant[tile] == own.suspect else mix(key, tile),
                )
                if squared < least or (squared == least and drawn < lot):
                    nearest, least, lot = tile, squared, drawn
        if nearest:
            own.enemy = own.suspect = occupant[nearest]
            own.suspect_tile, own.suspect_tick = nearest, tick


def forget_the_fallen(world: World, fallen: Entity, tile: int) -> None:
    """Those who were watching an enemy, and see it fall, no longer look for it."""
    allegiances = world.table(Allegiance)
    for entity in allegiances["entity"][allegiances["suspect"] == fallen].tolist():
        if world.has(entity, Position) and sees_tile(world, entity, tile):
            world.get(entity, Allegiance).suspect = NO_ENTITY
            rule_out(world, entity, fallen)


def rule_out(world: World, entity: Entity, other: Entity) -> None:
    """If the other has left the world, this ent knows it."""
    if memory := world.try_get(entity, Memory):
        memory.ruled_out = {other, *memory.ruled_out} & world.resource(Ghosts).ents.keys()


@on_add(Faction)
def join_faction(world: World, entity: Entity) -> None:
    factions, name = factions_of(world), world.get(entity, Faction).name
    if name not in factions.names:
        world.discard(entity, Faction)
        raise Refused(unknown("faction", name, factions.names))
    side = world.get(entity, Allegiance).side = factions.names.index(name)
    if (mover := world.get(entity, Mover)).team == 0 and factions.hostile[side].any():
        mover.team = side + 1


@on_remove(Faction)
def leave_faction(world: World, entity: Entity) -> None:
    if not world.is_leaving(entity):
        allegiance, mover = world.get(entity, Allegiance), world.get(entity, Mover)
        mover.team *= mover.team != allegiance.side + 1
        allegiance.side, allegiance.suspect = NO_FACTION, NO_ENTITY
