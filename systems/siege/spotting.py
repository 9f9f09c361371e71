"""What each soldier has in its sights. An enemy that one has seen is known to its whole side for a while."""

from ...components.battle.plan import Battle
from ...components.battle.siege import NO_SOLDIER, Battleground, Fighter
from ...components.battle.state import March, MatchState, Soldier, Squad
from ...components.battle.zones import NO_ZONE
from ...components.motion import FAR
from ...components.tilemap import NOWHERE, Grid, TileMap
from ...ecs import Phase, World, kernel, system
from ...ecs.fields import Array
from .ballistics import best_damage, range_in_sight
from .deployment import locate_soldiers

CLOSE_QUARTERS = 2
"""Tiles within which even a soldier on the march stops to fight."""


@system(Phase.SENSE, after="threat", needs=(Battleground,))
def spotting(world: World) -> None:
    """Find the enemies that each soldier has in its sights, and tell its side."""
    locate_soldiers(world)
    fighters, soldiers, table = world.table(Fighter), world.table(Soldier), world.table
    _note_retreats(fighters, soldiers, table(Squad), table(March), world.resource(Battle).graph.to_base)
    damage, clock = world.resource(Battleground).land.damage, int(table(MatchState)["clock"][0])
    _spot(world.resource(TileMap).grid, fighters, soldiers, damage, clock)


@kernel(allocates=False)
def _note_retreats(fighters: Array, soldiers: Array, squads: Array, marches: Array, to_base: Array) -> None:
    for row in range(len(fighters)):
        squad, origin = squads[soldiers[row].squad], marches[soldiers[row].squad].origin
        on_the_move = squad.heading != NO_ZONE
        fighters[row].retreating = on_the_move and to_base[squad.side, squad.heading] < to_base[squad.side, origin]


@kernel(allocates=False)
def _spot(grid: Grid, fighters: Array, soldiers: Array, damage: Array, clock: int) -> None:
    for row in range(len(fighters)):
        fighter, kind = fighters[row], soldiers[row].kind
        fighter.prospect, fighter.at_close_quarters, fighter.quarry = 0, False, NO_SOLDIER
        if fighter.tile == NOWHERE:
            continue
        best, nearest_quarry = 0.0, FAR
        for other in range(len(fighters)):
            enemy = fighters[other]
            if enemy.side == fighter.side or enemy.tile == NOWHERE:
                continue
            squared = range_in_sight(grid, damage, fighter.tile, enemy.tile)
            if squared:
                enemy.seen_on, enemy.seen_at = enemy.tile, clock
                best = max(best, damage[kind, squared])
                fighter.at_close_quarters |= squared <= CLOSE_QUARTERS**2
                if enemy.retreating and squared < nearest_quarry:
                    fighter.quarry, nearest_quarry = other, squared
        if best > 0:
            fighter.prospect = best / best_damage(damage, kind)
