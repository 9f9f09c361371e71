"""A squad sets out by the same rule as on a zone graph, but is where its soldiers are."""

from ...components.battle.plan import Battle
from ...components.battle.siege import Battleground, Fighter
from ...components.battle.state import Ending, March, MatchState, Order, Squad
from ...components.battle.zones import NO_ZONE
from ...ecs import Phase, World, kernel, system
from ...ecs.fields import Array, Row
from ...ecs.jit.kernels import helper
from ..battle.marching import start_marches

GRACE = 20
"""Seconds beyond twice the time of a crossing, after which a squad gives it up and thinks again."""


@system(Phase.DECIDE, after="squad_tactics", needs=(Battleground,))
def setting_out(world: World) -> None:
    """Start the march of each squad of a siege that was ordered into another zone."""
    graph, table = world.resource(Battle).graph, world.table
    _set_out(table(MatchState), table(Squad), table(Order), table(March), graph.zones, graph.exits)


@kernel(allocates=False)
def _set_out(matches: Array, squads: Array, orders: Array, marches: Array, zones: Array, exits: Array) -> None:
    if matches[0].ending == Ending.NONE:
        start_marches(matches[0], squads, orders, marches, zones, exits)


@system(Phase.ACT, after="falling", needs=(Battleground,))
def arriving(world: World) -> None:
    """Put each squad of a siege in the zone where its soldiers are, and end its march there."""
    _follow_soldiers(world.table(Squad), world.table(March), world.table(Fighter), world.resource(Battleground).zone_of)


@kernel(allocates=False)
def _follow_soldiers(squads: Array, marches: Array, fighters: Array, zone_of: Array) -> None:
    """A squad counts as in the new zone once half of it is, and has arrived with two thirds."""
    for row in range(len(squads)):
        squad, march = squads[row], marches[row]
        if squad.heading == NO_ZONE:
            continue
        march.elapsed += 1
        there = _count_in(squad.heading, squad, fighters, zone_of)
        if 2 * there >= squad.size:
            squad.zone = squad.heading
        if 3 * there >= 2 * squad.size or march.elapsed > 2 * march.seconds + GRACE:
            squad.heading = NO_ZONE


@helper
def _count_in(zone: int, squad: Row, fighters: Array, zone_of: Array) -> int:
    count = 0
    for row in range(squad.first_soldier, squad.end_soldier):
        count += zone_of[fighters[row].tile] == zone
    return count
