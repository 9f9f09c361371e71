"""A squad at rest that would advance, but for the enemy in the zone ahead, may send its soldiers in."""

import numpy as np

from ...components.battle.plan import Battle
from ...components.battle.state import Board, MatchState, Service, Squad
from ...components.battle.zones import NO_ZONE
from ...ecs import World, kernel
from ...ecs.fields import Array
from ..battle.occupancy import is_held
from ..squad_tactics.options import urge_of


def zones_to_storm(world: World) -> Array:
    """For each squad a zone, or -1."""
    battle, squads, coefficients = world.resource(Battle), world.table(Squad), world.resource(Board).coefficients[0]
    graph, hold_appeal, storming = battle.graph, float(battle.rules.hold_appeal), np.empty(len(squads), np.int32)
    _choose(world.table(MatchState), squads, coefficients, graph.zones, graph.exits, hold_appeal, storming)
    return storming


@kernel(allocates=False)
def _choose(
    matches: Array, squads: Array, coefficients: Array, zones: Array, exits: Array, hold_appeal: float, storming: Array
) -> None:
    for row in range(len(squads)):
        squad, storming[row], most = squads[row], NO_ZONE, hold_appeal
        if squad.service != Service.ALIVE or squad.heading != NO_ZONE or squad.post != NO_ZONE:
            continue
        for index in range(zones[squad.zone].first_exit, zones[squad.zone].end_exit):
            way = exits[index]
            urge = urge_of(coefficients[squad.side, way.road])
            if way.forward_for == squad.side and urge > most and is_held(way.to, 1 - squad.side, matches[0], squads):
                storming[row], most = way.to, urge
