"""Squads join the battle at their base when they are due, in order, and wait while it is full."""

from ...components.battle.plan import Battle
from ...components.battle.state import Ending, Force, MatchState, Service, Soldier, Squad
from ...ecs import Phase, World, kernel, system
from ...ecs.fields import Array
from .combat.casualties import summarise
from .occupancy import crowd_in


@system(Phase.SETTLE, needs=(Battle,))
def reinforcements(world: World) -> None:
    """Bring the squads that are due into their base, if it has room."""
    zones = world.resource(Battle).graph.zones
    _reinforce(world.table(MatchState), world.table(Force), world.table(Squad), world.table(Soldier), zones)


@kernel(allocates=False)
def _reinforce(matches: Array, forces: Array, squads: Array, soldiers: Array, zones: Array) -> None:
    for force in forces:
        match = matches[force.match]
        while match.ending == Ending.NONE and force.next_squad < force.end_squad:
            squad = squads[force.next_squad]
            size = squad.end_soldier - squad.first_soldier
            if squad.due > match.clock or crowd_in(force.base, match, squads) + size > zones[force.base].capacity:
                break
            squad.service, squad.zone = Service.ALIVE, force.base
            for row in range(squad.first_soldier, squad.end_soldier):
                soldiers[row].service = Service.ALIVE
            summarise(squad, soldiers)
            force.next_squad += 1
