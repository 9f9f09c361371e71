"""Making sounds, and hearing them. What ents do is heard at the start of the next tick."""

import math
from typing import NamedTuple

import numpy as np

from ...components.factions import NO_FACTION, Allegiance, side_of
from ...components.motion import Act, Intent, Position
from ...components.places import Tile
from ...components.sounds import DOOR, KINDS_REMEMBERED, LOUDEST, STEPS, Hearing, Noisy, Sound, Sounds
from ...components.tilemap import Grid, TileMap
from ...ecs import Action, Entity, Phase, World, action, field, keeps_running, kernel, system
from ...ecs.fields import NO_ENTITY, Array, Row
from ...ecs.jit.kernels import helper, inlined
from ...ecs.tables import cells_at
from ..reporting.event_text import wording
from ..terrain.geometry import positions_of
from .bitmaps import bitmap_of, list_square
from .earshot import ROUNDING, Flood, flood_space, spread
from .vision import scenery_of

HEARD = wording("heard", "{who} hears the sound {what} from {at}", told=False)
SOUND = np.dtype([(name, np.int32) for name in ("kind", "tile", "range", "maker", "familiar_to")])


class Heard(NamedTuple):
    kind: str
    tile: int
    tick: int


def make_sound(
    world: World, kind: str, tile: int, reach: int, maker: Entity = NO_ENTITY, familiar_to: int = NO_FACTION
) -> None:
    """A sound with no maker comes from an action, and is heard in the same tick."""
    if reach and world.has_any(Hearing):
        sounds = world.resource(Sounds)
        if kind not in sounds.kinds:
            sounds.kinds.append(kind)
        due = world.tick + (maker != NO_ENTITY)
        sounds.made.append(Sound(sounds.kinds.index(kind), int(tile), reach, due, maker, familiar_to))


@action("noise")
class MakeNoise(Action):
    """Make a sound. It travels by the shortest walk, and a shut door counts 5 tiles more."""

    kind: str = field(doc="Any word, for `hears`.")
    at: Tile
    range: int = field(default=10, min=0, max=LOUDEST, doc="Tiles.")

    def perform(self, world: World) -> None:
        make_sound(world, self.kind, self.at, self.range)


@system(Phase.ACT, after="handling", needs=(Noisy, Hearing))
def door_sounds(world: World) -> None:
    """Make the sound of each door that a noisy ent has opened or unlocked."""
    intents, (own, noisy) = world.table(Intent), world.rows(Intent, Noisy)
    actions = intents["action"][own]
    at_a_door = (actions == Act.UNLOCK) | ((actions == Act.OPEN) & (intents["thing"][own] == NO_ENTITY))
    for index in np.flatnonzero(at_a_door & intents["succeeded"][own]).tolist():
        entity, door = intents["entity"].item(own[index]), intents["tile"].item(own[index])
        make_sound(world, DOOR, door, world.table(Noisy)["doors"].item(noisy[index]), entity, side_of(world, entity))


def _sides(world: World, cls: type) -> Array:
    """The faction of each row of a table."""
    sides, (own, allegiances) = np.full(len(world.table(cls)), NO_FACTION, np.int32), world.rows(cls, Allegiance)
    sides[own] = world.table(Allegiance)["side"][allegiances]
    return sides


def sounds_due(world: World, *ticks: int) -> Array:
    """SOUND records: the last tick's steps, and all else that is heard in these ticks."""
    made = [each for each in world.resource(Sounds).made if each.due in ticks]
    positions, noisy, (placed, own) = world.table(Position), world.table(Noisy), world.rows(Position, Noisy)
    stepped = (positions["tile"][placed] != positions["previous"][placed]) & (noisy["steps"][own] > 0)
    placed, own = placed[stepped], own[stepped]
    sounds = np.zeros(len(own) + len(made), SOUND)
    steps = sounds[: len(own)]
    steps["kind"], steps["tile"] = world.resource(Sounds).kinds.index(STEPS), positions["tile"][placed]
    steps["range"], steps["maker"] = noisy["steps"][own], noisy["entity"][own]
    steps["familiar_to"] = _sides(world, Noisy)[own]
    sounds[len(own) :] = [(each.kind, each.tile, each.range, each.maker, each.familiar_to) for each in made]
    return sounds


def _ears_by_tile(world: World) -> Array:
    """A cache that is all -1 between uses."""
    return np.full(len(world.resource(TileMap).tiles), -1, np.int32)


@system(Phase.SENSE, after="timeline", needs=(Hearing, TileMap))
def hearing(world: World) -> None:
    """Carry each sound to the ents in earshot."""
    state, sounds = world.resource(Sounds), sounds_due(world, world.tick)
    state.made = [each for each in state.made if each.due >= world.tick]
    if not len(sounds):
        return
    ears, (placed, own), by_tile = world.table(Hearing), world.rows(Position, Hearing), world.cache(_ears_by_tile)
    tiles = world.table(Position)["tile"][placed]
    by_tile[tiles] = own
    grid, ends = scenery_of(world).grid, world.resource(TileMap).links.ravel()
    marks = bitmap_of(world, np.concatenate([tiles, ends]))
    _carry(grid, world.cache(flood_space), sounds, ears, _sides(world, Hearing), by_tile, marks, world.tick)
    by_tile[tiles] = -1
    rows, slots = np.nonzero(ears["ticks"] == world.tick)
    places = positions_of(world.resource(TileMap), ears["tiles"][rows, slots]).tolist()
    for entity, kind, place in zip(ears["entity"][rows].tolist(), ears["kinds"][rows, slots].tolist(), places):
        world.emit("heard", entity, what=state.kinds[kind], at=place)


@kernel(allocates=False)
def _carry(
    grid: Grid, flood: Flood, sounds: Array, ears: Array, sides: Array, by_tile: Array, marks: Array, tick: int
) -> None:
    """`marks` has the tiles of listeners and of stairs. A sound that is near none that matters is not followed."""
    keenest = 0.0
    for ear in ears:
        keenest = max(keenest, ear.keenness)
    for sound in sounds:
        limit, matters = sound.range * keenest, False
        for index in range(list_square(grid, marks, sound.tile, int(limit + ROUNDING), flood.reached)):
            tile = flood.reached[index]
            matters |= grid.stair[tile] != 0 or _heeds(ears, sides, by_tile[tile], sound)
        for index in range(spread(grid, flood, sound.tile, limit) if matters else 0):
            tile = flood.reached[index]
            row, way, flood.ways[tile] = by_tile[tile], flood.ways[tile], math.inf
            if _heeds(ears, sides, row, sound) and way <= sound.range * ears[row].keenness + ROUNDING:
                _note(ears[row], sound, way, tick)


@inlined
def _heeds(ears: Array, sides: Array, row: int, sound: Row) -> bool:
    if row < 0 or NO_FACTION != sound.familiar_to == sides[row]:
        return False
    return bool(ears[row].entity != sound.maker and ears[row].keenness > 0)


@helper
def _note(ear: Row, sound: Row, way: float, tick: int) -> None:
    """Over the last of its kind, or else the oldest. Within a tick the nearest counts."""
    slot = 0
    for index in range(KINDS_REMEMBERED):
        if ear.tiles[index] and ear.kinds[index] == sound.kind:
            slot = index
            break
        if (ear.ticks[index], -ear.ways[index]) < (ear.ticks[slot], -ear.ways[slot]):
            slot = index
    if ear.ticks[slot] < tick or (np.float32(way), sound.tile) < (ear.ways[slot], ear.tiles[slot]):
        ear.kinds[slot], ear.tiles[slot], ear.ways[slot], ear.ticks[slot] = sound.kind, sound.tile, way, tick


def heard_by(world: World, entity: Entity, kind: str | None = None) -> list[Heard]:
    """The last sound of each kind that an ent remembers, or of one kind. The latest come first, then the nearest."""
    if (ear := world.try_get(entity, Hearing)) is None:
        return []
    (_, kinds, tiles, ways, ticks, _), row = cells_at(ear)
    names = world.resource(Sounds).kinds
    slots = zip(ticks[row].tolist(), ways[row].tolist(), tiles[row].tolist(), kinds[row].tolist())
    heard = [(-tick, way, tile, names[each]) for tick, way, tile, each in slots if tile and kind in (None, names[each])]
    return [Heard(name, tile, -ago) for ago, _, tile, name in sorted(heard)]


@keeps_running
def a_sound_is_on_its_way(world: World) -> bool:
    made = world.resource(Sounds).made
    return bool(made) and made[-1].due > world.tick
