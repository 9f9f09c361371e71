"""After all fire of a tick, soldiers without health die, and each squad's summary is brought up to date."""

import numpy as np

from ....components.battle.plan import Battle
from ....components.battle.state import Deed, Ending, MatchState, Order, Service, Soldier, Squad
from ....components.battle.zones import NO_ZONE
from ....ecs import Phase, World, kernel, system
from ....ecs.fields import Array, Row
from ....ecs.jit.kernels import helper


@system(Phase.ACT, after="combat", needs=(Battle,))
def casualties(world: World) -> None:
    """Let soldiers without health die, and bring each squad's summary up to date."""
    _count_the_dead(world.table(MatchState), world.table(Squad), world.table(Order), world.table(Soldier))


@kernel(allocates=False)
def _count_the_dead(matches: Array, squads: Array, orders: Array, soldiers: Array) -> None:
    for match in matches:
        for row in range(match.first_squad, match.end_squad if match.ending == Ending.NONE else 0):
            squad = squads[row]
            if squad.service == Service.ALIVE:
                summarise(squad, soldiers)
                if squad.size == 0:
                    squad.service, squad.heading = Service.DEAD, NO_ZONE
                    orders[row].deed, orders[row].zone = Deed.WAIT, NO_ZONE


@helper
def summarise(squad: Row, soldiers: Array) -> None:
    size, health, speed = 0, np.float32(0), np.float32(0)
    for kind in range(len(squad.arms)):
        squad.arms[kind] = 0
    for row in range(squad.first_soldier, squad.end_soldier):
        soldier = soldiers[row]
        if soldier.service != Service.ALIVE:
            continue
        if soldier.health <= 0:
            soldier.service, soldier.health = Service.DEAD, 0
            continue
        speed = min(speed, soldier.speed) if size else soldier.speed
        size += 1
        health += soldier.health
        squad.arms[soldier.kind] += 1
    squad.size, squad.health, squad.speed = size, health, speed
