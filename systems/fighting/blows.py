"""The one rule for a blow or a shot, whoever deals it. All those of a tick land together, once everyone has moved."""

import numpy as np

from ...components.factions import Allegiance, factions_of
from ...components.fighting import Armed, Arms, Health
from ...components.motion import Act, Intent, Position
from ...components.senses import Facing
from ...components.tilemap import TileMap
from ...ecs import Phase, World, kernel, system
from ...ecs.fields import Array, Row
from ...ecs.jit.kernels import helper
from ..perception.enemies import gap
from ..perception.hearing import make_sound
from ..perception.vision import Scenery, scenery_of
from ..reporting.event_text import wording
from .armoury import NO_ROW, Combatants, combatants_of, cover_of, force_of_shots, row_of
from .ballistics import range_in_sight, share_stopped

HIT = wording("hit", "{who} hits {what} with {weapon} for {damage}", told=False)


@system(Phase.ACT, after=("movement", "handling"), before="turning", needs=(Arms, Health, TileMap))
def blows(world: World) -> None:
    """Land the blows and shots of this tick. Nobody falls before all have landed."""
    intents, rows = world.table(Intent), world.rows(Position, Intent, Arms)
    if not (intents["action"] == Act.SHOOT.value).any():
        return
    combatants = combatants_of(world)
    _land(scenery_of(world), combatants, intents, rows, cover_of(world), world.tick)
    landed = combatants.arms[combatants.arms["struck_at"] == world.tick]
    for entity, target, tile, dealt, number in landed[["entity", "target", "struck_from", "dealt", "weapon"]].tolist():
        name, weapon = list(world.get(entity, Armed).weapons.items())[number]
        world.emit("hit", entity, what=world.name_of(target), weapon=name, damage=round(dealt, 3))
        make_sound(world, name, tile, weapon.noise, entity)
    _feel(combatants, world.table(Facing), world.table(Allegiance), factions_of(world).hostile, world.tick)


@kernel(allocates=False)
def _feel(combatants: Combatants, facings: Array, allegiances: Array, hostile: Array, tick: int) -> None:
    """An ent knows where a blow came from, and turns that way unless it is watching someone."""
    for health in combatants.healths:
        if health.struck_at != tick:
            continue
        facing = row_of(facings, health.entity)
        if facing != NO_ROW and not facings[facing].looks_at:
            facings[facing].looks_at = health.struck_from
        row, other = row_of(allegiances, health.entity), row_of(allegiances, health.struck_by)
        if row != NO_ROW and other != NO_ROW:
            own = allegiances[row]
            if not own.enemy and hostile[own.side, allegiances[other].side]:
                own.suspect, own.suspect_tile, own.suspect_tick = health.struck_by, health.struck_from, tick


@kernel(allocates=False)
def _land(scenery: Scenery, combatants: Combatants, intents: Array, rows: Array, cover: float, tick: int) -> None:
    for index in range(rows.shape[1]):
        intent, arms = intents[rows[1, index]], combatants.arms[rows[2, index]]
        if intent.action != Act.SHOOT:
            continue
        placed, own = row_of(combatants.positions, intent.thing), row_of(combatants.healths, intent.thing)
        if placed == NO_ROW or own == NO_ROW:
            continue
        here, target, health = (
            combatants.positions[rows[0, index]].tile,
            combatants.positions[placed],
            combatants.healths[own],
        )
        dealt = _strike(scenery, combatants, arms, cover, here, target.tile)
        if dealt == 0:  # one who steps out of reach is hit as it goes
            dealt = _strike(scenery, combatants, arms, cover, here, target.previous)
        if dealt > 0:
            health.points -= dealt
            intent.succeeded, arms.struck_at, arms.target, arms.dealt = True, tick, intent.thing, dealt
            nearness = gap(scenery.grid, here, target.tile), np.int64(here)
            earlier = gap(scenery.grid, health.struck_from, target.tile), np.int64(health.struck_from)
            if health.struck_at != tick or nearness < earlier:
                health.struck_at, health.struck_from, health.struck_by = tick, here, arms.entity


@helper
def _strike(scenery: Scenery, combatants: Combatants, arms: Row, cover: float, here: int, tile: int) -> float:
    """What the best weapon deals to a tile. If that is anything, it is noted, and a shot takes its round."""
    at_range = combatants.tables[arms.first + range_in_sight(scenery, arms.last - arms.first, here, tile)]
    pouch = row_of(combatants.ammunition, arms.entity)
    shot = at_range.shot * (
        (1 - share_stopped(scenery.grid, cover, tile, here)) * force_of_shots(combatants.ammunition, pouch)
    )
    is_shot = shot > at_range.blow
    if is_shot or at_range.blow > 0:
        arms.struck_from, arms.target_tile = here, tile
        arms.weapon = at_range.shot_with if is_shot else at_range.blow_with
    if is_shot and pouch != NO_ROW:
        combatants.ammunition[pouch].rounds = max(combatants.ammunition[pouch].rounds - 1, 0)
    return float(max(shot, at_range.blow))
