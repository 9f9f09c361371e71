"""Steers each ent that attacks: it strikes, closes in, or goes to where it last saw its target."""

import numpy as np

from ...components.factions import Allegiance
from ...components.fighting import Arms, Assault
from ...components.motion import Act, Intent, Position, Route, Trouble
from ...components.places import goal_at
from ...components.senses import Facing, Sight
from ...components.tilemap import NOWHERE, TileMap
from ...ecs import Entity, Phase, World, kernel, system
from ...ecs.fields import Array, Row
from ...ecs.jit.kernels import helper
from ..brain import Actor
from ..brain.headway import CHECK_EVERY
from ..navigation.goals import redirect, set_out, stay_here
from ..perception.enemies import gap, rule_out
from ..perception.queries import sees_tile
from ..perception.vision import Scenery, scenery_of, sees
from ..reporting.event_text import wording
from .armoury import NO_ROW, Combatants, combatants_of, force_of_shots, row_of
from .ballistics import GOOD_SHOT, range_in_sight

FELLED = wording("felled", "{who} knows that its target has died", told=False)
UNARMED = wording("unarmed", "{who} has no weapon left to attack with", told=False)
HELD_UP = 2
"""Stalled ticks after which an ent makes do with a poor blow."""
_NEXT_TO = 2
_SLACK = 9
"""It keeps its route while the target has moved less than a third of the distance between them. Both are squared."""
_NEW_AIM, _LOST, _UNARMED = 1, 2, 3


@system(Phase.DECIDE, after="brain", needs=(Assault, TileMap))
def attacking(world: World) -> None:
    """Have each ent that attacks strike its target, or close in on it."""
    combatants, assaults, table = combatants_of(world), world.table(Assault), world.table
    rows = world.rows(Assault, Position, Intent, Route, Sight, Arms)
    news = np.zeros(rows.shape[1], np.int8)
    others = table(Intent), table(Route), table(Sight), table(Allegiance), table(Facing)
    _steer(scenery_of(world), combatants, assaults, *others, rows, news)
    concerned = assaults[rows[0][news > 0]]
    for (entity, aim), what in zip(concerned[["entity", "aim"]].tolist(), news[news > 0].tolist()):
        if what == _LOST:
            world.emit("lost", entity)
        elif what == _UNARMED:
            world.emit("unarmed", entity)
        elif aim:
            (redirect if world.get(entity, Route).walking else set_out)(world, entity, goal_at(aim))
        else:
            stay_here(world, entity)
    if world.tick % CHECK_EVERY == 0:  # one that lands blows is not going round in circles
        arms = combatants.arms[rows[5]]
        for entity in arms["entity"][arms["struck_at"] >= world.tick - CHECK_EVERY].tolist():
            Actor(world, entity).note_progress()


@kernel(allocates=False)
def _steer(
    scenery: Scenery,
    combatants: Combatants,
    assaults: Array,
    intents: Array,
    routes: Array,
    sights: Array,
    allegiances: Array,
    facings: Array,
    rows: Array,
    news: Array,
) -> None:
    for index in range(len(news)):
        own, here, route = assaults[rows[0, index]], combatants.positions[rows[1, index]].tile, routes[rows[3, index]]
        sight, arms = sights[rows[4, index]], combatants.arms[rows[5, index]]
        force = force_of_shots(combatants.ammunition, row_of(combatants.ammunition, own.entity))
        if max(combatants.tables[arms.last].best_shot * force, combatants.tables[arms.last].best_blow) == 0:
            news[index] = _UNARMED
            continue
        tile = _seen_on(scenery, combatants, sight, here, own.target)
        share = _share_of_best(scenery, combatants, arms, force, here, tile)
        side = row_of(allegiances, own.entity) if own.any_enemy and share < GOOD_SHOT else NO_ROW
        if side != NO_ROW and allegiances[side].enemy != own.target:
            nearest = _seen_on(scenery, combatants, sight, here, allegiances[side].enemy)
            if nearest:
                own.target, tile = allegiances[side].enemy, nearest
                share = _share_of_best(scenery, combatants, arms, force, here, tile)
        if tile:
            is_held_up = own.aim != NOWHERE and (route.stalled >= HELD_UP or route.trouble != Trouble.NONE)
            own.makes_do, own.last_seen = is_held_up or (own.makes_do and tile == own.last_seen), tile
            facing = row_of(facings, own.entity)
            if facing != NO_ROW:
                facings[facing].looks_at = tile
        elif gap(scenery.grid, here, own.last_seen) <= (_NEXT_TO if route.stalled or not own.aim else 0):
            news[index] = _LOST
            continue
        strikes = share >= GOOD_SHOT or (share > 0 and own.makes_do)
        if strikes:
            intents[rows[2, index]].action, intents[rows[2, index]].thing = Act.SHOOT, own.target
        aim = NOWHERE if strikes else own.last_seen
        is_near_enough = (
            own.aim and tile and aim and _SLACK * gap(scenery.grid, aim, own.aim) < gap(scenery.grid, here, aim)
        )
        if aim != own.aim and not is_near_enough:
            own.aim, news[index] = aim, _NEW_AIM


@helper
def _seen_on(scenery: Scenery, combatants: Combatants, sight: Row, eye: int, target: int) -> int:
    """The tile of someone who can be hurt and is in view, or NOWHERE."""
    row = row_of(combatants.positions, target)
    if row == NO_ROW or row_of(combatants.healths, target) == NO_ROW:
        return NOWHERE
    tile = int(np.int64(combatants.positions[row].tile))
    return tile if sees(scenery, eye, sight.radius, sight.facing, sight.cone, tile) else NOWHERE


@helper
def _share_of_best(scenery: Scenery, combatants: Combatants, arms: Row, force: float, here: int, tile: int) -> float:
    """What it would deal to a tile, as a share of the most that it could by coming nearer."""
    squared = range_in_sight(scenery, arms.last - arms.first, here, tile) if tile else 0
    at_range = combatants.tables[arms.first + squared]
    damage = max(at_range.shot * force, at_range.blow)
    return float(damage / max(at_range.best_shot * force, at_range.best_blow)) if damage > 0 else 0.0


def end_assaults_on(world: World, fallen: Entity, tile: int) -> None:
    """Those who do not see their target fall go on looking for it."""
    assaults = world.table(Assault)
    for entity in assaults["entity"][assaults["target"] == fallen].tolist():
        if world.has(entity, Position) and (sees_tile(world, entity, tile) or _has_just_hit(world, entity, fallen)):
            rule_out(world, entity, fallen)
            world.emit("felled", entity)


def _has_just_hit(world: World, entity: Entity, target: Entity) -> bool:
    arms = world.try_get(entity, Arms)
    return arms is not None and (arms.struck_at, arms.target) == (world.tick, target)
