"""Squads join the battle at their base when they are due, in order, and wait while it is full."""

from ...components.battle.plan import Battle
from ...components.battle.state import Board, Ending, Force, MatchState, Service, Soldier, Squad
from ...ecs import Phase, World, kernel, system
from ...ecs.fields import Array
from .combat.casualties import summarise
from .occupancy import crowd_in


@system(Phase.SETTLE, needs=(Battle,))
def reinforcements(world: World) -> None:
    """Pay income, and bring the squads that are due into their base, if it has room."""
    battle, matches, forces = world.resource(Battle), world.table(MatchState), world.table(Force)
    if battle.rules.income:
        _pay_income(matches, forces, world.resource(Board).owners, float(battle.rules.income))
    _reinforce(matches, forces, world.table(Squad), world.table(Soldier), battle.graph.zones)


@kernel(allocates=False)
def _pay_income(matches: Array, forces: Array, owners: Array, rate: float) -> None:
    for force in forces:
        if matches[force.match].ending == Ending.NONE:
            lead = 0
            for owner in owners[force.match]:
                lead += int(owner == force.side) - int(owner == 1 - force.side)
            force.seconds_gained += rate * max(lead, 0) / owners.shape[1]


@kernel(allocates=False)
def _reinforce(matches: Array, forces: Array, squads: Array, soldiers: Array, zones: Array) -> None:
    for force in forces:
        match = matches[force.match]
        while match.ending == Ending.NONE and force.next_squad < force.end_squad:
            squad = squads[force.next_squad]
            size = squad.end_soldier - squad.first_soldier
            is_due = squad.due <= match.clock + force.seconds_gained
            if not is_due or crowd_in(force.base, match, squads) + size > zones[force.base].capacity:
                break
            squad.service, squad.zone = Service.ALIVE, force.base
            for row in range(squad.first_soldier, squad.end_soldier):
                soldiers[row].service = Service.ALIVE
            summarise(squad, soldiers)
            force.next_squad += 1
