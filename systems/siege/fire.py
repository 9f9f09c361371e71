"""Soldiers who stood to fire shoot once everyone has moved.

All fire of a tick is simultaneous: wounds count only when `casualties` runs.
"""

from dataclasses import dataclass

from ...components.battle.siege import NO_SOLDIER, Battleground, Fighter
from ...components.battle.state import Ending, MatchState, Soldier
from ...components.motion import Act, Intent
from ...components.tilemap import NOWHERE, Grid, TileMap
from ...ecs import Entity, Phase, World, kernel, system
from ...ecs.fields import Array
from ...ecs.jit.kernels import helper
from ...ecs.randomness import roll
from ..battle.dice import Purpose, key_for
from .ballistics import is_sheltered, range_in_sight
from .deployment import locate_soldiers


@system(Phase.ACT, after="combat", before="casualties", needs=(Battleground,))
def shooting(world: World) -> None:
    """Fire the shots of the soldiers who stood to shoot, once everyone has moved."""
    locate_soldiers(world)
    ground, table = world.resource(Battleground), world.table
    _shoot(
        world.resource(TileMap).grid,
        table(MatchState),
        table(Fighter),
        table(Soldier),
        table(Intent),
        world.rows(Fighter, Intent),
        ground.land.damage,
        ground.land.cover,
        float(ground.rules.dry_damage),
    )


@kernel(allocates=False)
def _shoot(
    grid: Grid,
    matches: Array,
    fighters: Array,
    soldiers: Array,
    intents: Array,
    rows: Array,
    damage: Array,
    cover: float,
    dry_damage: float,
) -> None:
    match = matches[0]
    for index in range(rows.shape[1] if match.ending == Ending.NONE else 0):
        row, intent = rows[0, index], intents[rows[1, index]]
        fighter = fighters[row]
        if intent.action != Act.SHOOT or fighter.tile == NOWHERE:
            continue
        target = _draw_target(grid, row, fighters, soldiers, damage, key_for(match, Purpose.FIRE, row))
        if target == NO_SOLDIER:
            continue
        tile = fighters[target].tile
        dealt = damage[soldiers[row].kind, range_in_sight(grid, damage, fighter.tile, tile)]
        dealt *= (1 - cover * is_sheltered(grid, tile, fighter.tile)) * (1.0 if fighter.rounds else dry_damage)
        soldiers[target].health -= dealt
        fighter.rounds, intent.succeeded = max(fighter.rounds - 1, 0), True
        fighter.fired_at, fighter.fired_from, fighter.dealt = match.clock + 1, fighter.tile, dealt
        fighter.target, fighter.target_tile = target, tile


@helper
def _draw_target(grid: Grid, shooter: int, fighters: Array, soldiers: Array, damage: Array, key: int) -> int:
    """One of the enemies in sight, with odds in proportion to its profile and to what the shot would deal."""
    fighter, target, total = fighters[shooter], NO_SOLDIER, 0.0
    for row in range(len(fighters)):
        enemy = fighters[row]
        if enemy.side == fighter.side or enemy.tile == NOWHERE:
            continue
        squared = range_in_sight(grid, damage, fighter.tile, enemy.tile)
        if squared:
            odds = soldiers[row].profile * damage[soldiers[shooter].kind, squared]
            total += odds
            if roll(key, row) * total < odds:
                target = row
    return target


@dataclass(frozen=True, slots=True)
class Shot:
    shooter: Entity
    target: Entity
    """Both are soldiers. Either may have fallen in the same tick."""
    side: int
    start: tuple[int, int, int]
    end: tuple[int, int, int]
    """Both as x, y, floor."""
    damage: float


def shots(world: World) -> list[Shot]:
    """Those of the last tick. There are none unless the world has a battle on tiles."""
    if not world.has_any(Battleground):
        return []
    fighters, place = world.table(Fighter), world.resource(TileMap).position_of
    fired = fighters[fighters["fired_at"] == world.table(MatchState)["clock"][0]]
    columns = ["entity", "target", "side", "fired_from", "target_tile", "dealt"]
    return [
        Shot(shooter, int(fighters["entity"][target]), side, place(start), place(end), dealt)
        for shooter, target, side, start, end, dealt in zip(*(fired[name].tolist() for name in columns))
    ]
