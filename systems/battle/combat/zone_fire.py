"""Squads that were ordered to attack fire along their fire lines.

All fire of a tick is simultaneous: wounds count only when `casualties` runs.
"""

from ....components.battle.plan import Battle
from ....components.battle.state import (
    NO_SQUAD,
    Deed,
    Ending,
    MatchState,
    OpenField,
    Order,
    Service,
    Soldier,
    Squad,
    Volley,
)
from ....ecs import Phase, World, kernel, system
from ....ecs.fields import Array, Row
from ....ecs.jit.kernels import helper
from ....ecs.randomness import roll
from ..dice import Purpose, key_for
from .weapons import exposure_of


@system(Phase.ACT, needs=(Battle, OpenField))
def combat(world: World) -> None:
    """Have the squads that were ordered to attack fire along their fire lines."""
    graph, table = world.resource(Battle).graph, world.table
    _fire(table(MatchState), table(Squad), table(Order), table(Volley), table(Soldier), graph.zones, graph.fire)


@kernel(allocates=False)
def _fire(
    matches: Array, squads: Array, orders: Array, volleys: Array, soldiers: Array, zones: Array, fire: Array
) -> None:
    for match in matches:
        for row in range(match.first_squad, match.end_squad if match.ending == Ending.NONE else 0):
            if orders[row].deed != Deed.ATTACK or squads[row].service != Service.ALIVE:
                continue
            squad, volley = squads[row], volleys[row]
            target_row = _easiest_target(1 - squad.side, orders[row].zone, match, squads, zones)
            if target_row == NO_SQUAD:
                continue
            target = squads[target_row]
            exposure = exposure_of(target, zones)
            key = key_for(match, Purpose.FIRE, row - match.first_squad)
            volley.second, volley.target, volley.damage = match.clock + 1, target_row, 0
            for shooter in range(squad.first_soldier, squad.end_soldier):
                damage = exposure * fire[squad.zone, soldiers[shooter].kind, target.zone]
                if soldiers[shooter].service == Service.ALIVE and damage > 0:
                    _wound(target, soldiers, damage, roll(key, shooter - squad.first_soldier))
                    volley.damage += damage


@helper
def _easiest_target(side: int, zone: int, match: Row, squads: Array, zones: Array) -> int:
    """Of a side's squads in a zone, the least sheltered, and of those the weakest."""
    best, best_exposure = NO_SQUAD, 0.0
    for row in range(match.first_squad, match.end_squad):
        squad = squads[row]
        if squad.zone == zone and squad.side == side and squad.service == Service.ALIVE:
            exposure = exposure_of(squad, zones)
            weaker = best == NO_SQUAD or squad.health < squads[best].health
            if exposure > best_exposure or (exposure == best_exposure and weaker):
                best, best_exposure = row, exposure
    return best


@helper
def _wound(squad: Row, soldiers: Array, damage: float, chance: float) -> None:
    """The damage falls on one of the squad's living soldiers, with odds in proportion to their profiles."""
    total = 0.0
    for row in range(squad.first_soldier, squad.end_soldier):
        if soldiers[row].service == Service.ALIVE:
            total += soldiers[row].profile
    passed = 0.0
    for row in range(squad.first_soldier, squad.end_soldier):
        if soldiers[row].service == Service.ALIVE:
            passed += soldiers[row].profile
            if passed >= chance * total:
                soldiers[row].health -= damage
                return
