"""What each soldier has in its sights. An enemy that one has seen is known to its whole side for a while."""

from ...components.battle.plan import Battle
from ...components.battle.siege import NO_SOLDIER, Battleground, Fighter
from ...components.battle.state import March, MatchState, Soldier, Squad
from ...components.battle.zones import NO_ZONE
from ...components.factions import factions_of
from ...components.motion import FAR
from ...components.tilemap import NOWHERE
from ...ecs import Phase, World, kernel, system
from ...ecs.fields import Array
from ...ecs.jit.kernels import helper
from ..fighting.ballistics import range_in_sight
from ..perception.vision import Scenery, scenery_of
from .deployment import locate_soldiers
from .equipment import agree_on_health
from .marks import marks_of

CLOSE_QUARTERS = 2
"""Tiles within which even a soldier on the march stops to fight."""


@system(Phase.SENSE, after="threat", needs=(Battleground,))
def spotting(world: World) -> None:
    """Find the enemies that each soldier has in its sights, and tell its side."""
    locate_soldiers(world)
    agree_on_health(world)
    fighters, soldiers, table = world.table(Fighter), world.table(Soldier), world.table
    _note_retreats(fighters, soldiers, table(Squad), table(March), world.resource(Battle).graph.to_base)
    damage, clock = world.resource(Battleground).land.damage, int(table(MatchState)["clock"][0])
    _spot(scenery_of(world), marks_of(world), factions_of(world).hostile, fighters, soldiers, damage, clock)


@kernel(allocates=False)
def _note_retreats(fighters: Array, soldiers: Array, squads: Array, marches: Array, to_base: Array) -> None:
    for row in range(len(fighters)):
        squad, origin = squads[soldiers[row].squad], marches[soldiers[row].squad].origin
        on_the_move = squad.heading != NO_ZONE
        fighters[row].retreating = on_the_move and to_base[squad.side, squad.heading] < to_base[squad.side, origin]


@kernel(allocates=False)
def _spot(
    scenery: Scenery, marks: Array, hostile: Array, fighters: Array, soldiers: Array, damage: Array, clock: int
) -> None:
    for row in range(len(fighters)):
        fighter, kind = fighters[row], soldiers[row].kind
        fighter.prospect, fighter.at_close_quarters, fighter.quarry = 0, False, NO_SOLDIER
        if fighter.tile == NOWHERE:
            continue
        best, nearest_quarry = 0.0, FAR
        for other in range(len(marks)):
            if not hostile[fighter.side, marks[other].side] or marks[other].tile == NOWHERE:
                continue
            squared = range_in_sight(scenery, damage.shape[1], fighter.tile, marks[other].tile)
            if squared:
                best = max(best, damage[kind, squared])
                fighter.at_close_quarters |= squared <= CLOSE_QUARTERS**2
            if squared and other < len(fighters):
                enemy = fighters[other]
                enemy.seen_on, enemy.seen_at = enemy.tile, clock
                if enemy.retreating and squared < nearest_quarry:
                    fighter.quarry, nearest_quarry = other, squared
        if best > 0:
            fighter.prospect = best / best_damage(damage, kind)


@helper
def best_damage(damage: Array, kind: int) -> float:
    """What a type of soldier deals at its best range. Never 0, so that it can divide."""
    best = 1e-9
    for squared in range(1, damage.shape[1]):
        best = max(best, damage[kind, squared])
    return best
