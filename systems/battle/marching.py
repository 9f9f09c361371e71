"""Squads cross links. One sets out only if the zone ahead has room for it and no enemy is in it or bound for it."""

import math

from ...components.battle.plan import Battle
from ...components.battle.state import SIDES, Deed, Ending, March, MatchState, OpenField, Order, Service, Squad
from ...components.battle.zones import NO_ZONE
from ...ecs import Phase, World, kernel, system
from ...ecs.fields import Array, Row
from ...ecs.jit.kernels import helper
from .dice import Purpose, key_for
from .occupancy import crowd_in

_FOR_EVER = 1e9  # seconds, which still fit in a `March`


@system(Phase.ACT, after="casualties", needs=(Battle, OpenField))
def marching(world: World) -> None:
    """Move squads along the links between zones."""
    graph = world.resource(Battle).graph
    _march(
        world.table(MatchState), world.table(Squad), world.table(Order), world.table(March), graph.zones, graph.exits
    )


@kernel(allocates=False)
def _march(matches: Array, squads: Array, orders: Array, marches: Array, zones: Array, exits: Array) -> None:
    for match in matches:
        if match.ending != Ending.NONE:
            continue
        start_marches(match, squads, orders, marches, zones, exits)
        for row in range(match.first_squad, match.end_squad):
            if squads[row].heading != NO_ZONE:
                _walk(squads[row], marches[row])


@helper
def start_marches(match: Row, squads: Array, orders: Array, marches: Array, zones: Array, exits: Array) -> None:
    # When both sides make for one zone in the same tick, a coin decides.
    first_side = key_for(match, Purpose.RIGHT_OF_WAY, 0) & 1
    for turn in range(len(SIDES)):
        for row in range(match.first_squad, match.end_squad):
            squad = squads[row]
            if orders[row].deed == Deed.MOVE and squad.heading == NO_ZONE and squad.side == first_side ^ turn:
                _set_out(squad, marches[row], orders[row].zone, match, squads, zones, exits)


@helper
def _set_out(squad: Row, march: Row, zone: int, match: Row, squads: Array, zones: Array, exits: Array) -> None:
    for index in range(zones[squad.zone].first_exit, zones[squad.zone].end_exit):
        if exits[index].to == zone:
            if squad.service == Service.ALIVE and _admits(zone, squad, match, squads, zones):
                squad.heading = zone
                march.origin, march.elapsed, march.seconds = squad.zone, 0, _crossing_time(squad, exits[index])
            return


@helper
def _admits(zone: int, squad: Row, match: Row, squads: Array, zones: Array) -> bool:
    for row in range(match.first_squad, match.end_squad):
        other = squads[row]
        if (
            other.side != squad.side
            and other.service == Service.ALIVE
            and (other.zone == zone or other.heading == zone)
        ):
            return False
    return bool(crowd_in(zone, match, squads) + squad.size <= zones[zone].capacity)


@helper
def _crossing_time(squad: Row, link: Row) -> int:
    """Whole seconds: the walk, or the time to file through, whichever is longer."""
    seconds = min(max(link.distance / max(squad.speed, 1e-9), squad.size / link.throughput), _FOR_EVER)
    return max(1, int(math.ceil(seconds - 1e-4)))  # noqa: RUF046


@helper
def _walk(squad: Row, march: Row) -> None:
    march.elapsed += 1
    if 2 * march.elapsed >= march.seconds:
        squad.zone = squad.heading
    if march.elapsed >= march.seconds:
        squad.heading = NO_ZONE
