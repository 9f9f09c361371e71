"""Sends a few of each squad after an enemy who retreats. The pursuit system steers them."""

import numpy as np

from ...components.abilities import Pursuer, Pursuit
from ...components.battle.siege import NO_SOLDIER, Battleground, Fighter
from ...components.battle.state import MatchState, Soldier
from ...components.battle.zones import NO_ZONE
from ...components.motion import Position
from ...components.tilemap import NOWHERE
from ...ecs import Entity, Event, Phase, World, on_event, system
from ..navigation.goals import stay_here
from ..reporting.event_text import wording
from .stations import has_errand

GAVE_CHASE = wording("gave_chase", "{who} goes after {what}")


@system(Phase.DECIDE, after=("setting_out", "online_search"), needs=(Battleground,))
def chasing(world: World) -> None:
    """Send a few of each squad after an enemy who retreats."""
    fighters, rules = world.table(Fighter), world.resource(Battleground).rules
    clock, squad_of = int(world.table(MatchState)["clock"][0]), world.table(Soldier)["squad"]
    for row in np.flatnonzero(fighters["pursues_until"]):
        entity = int(fighters["entity"][row])
        pursuit = world.try_get(entity, Pursuit)
        over = clock >= fighters["pursues_until"][row] or fighters["retreating"][row] or has_errand(world, entity)
        if over or pursuit is None or not world.has(pursuit.target, Position):
            _break_off(world, entity)
    for row in np.flatnonzero(fighters["quarry"] != NO_SOLDIER):
        entity, quarry = int(fighters["entity"][row]), int(fighters["entity"][fighters["quarry"][row]])
        if fighters["pursues_until"][row] or fighters["retreating"][row] or has_errand(world, entity):
            continue
        away = np.count_nonzero(fighters["pursues_until"][squad_of == squad_of[row]])
        if away < rules.pursuers and world.has(entity, Pursuer):
            fighters["pursues_until"][row], fighters["station"][row] = clock + rules.pursue_for, NOWHERE
            world.add(entity, Pursuit(quarry))
            world.emit("gave_chase", entity, what=world.name_of(quarry))


def _break_off(world: World, soldier: Entity) -> None:
    fighter = world.get(soldier, Fighter)
    fighter.pursues_until, fighter.zone = 0, NO_ZONE
    world.discard(soldier, Pursuit)
    if not has_errand(world, soldier):
        stay_here(world, soldier)


@on_event("lost")
def give_up_chase(world: World, event: Event) -> None:
    entity = world.try_named(event.who or "")
    if entity is not None and (fighter := world.try_get(entity, Fighter)) and fighter.pursues_until:
        _break_off(world, entity)
