"""Soldiers have a faction, health, weapons and ammunition like any ent that fights. Squads sum up their health."""

from typing import cast

import numpy as np

from ...components.battle.plan import Battle
from ...components.battle.siege import Battleground, Fighter
from ...components.battle.state import SIDES, Soldier
from ...components.factions import Faction, FactionName
from ...components.fighting import Ammunition, Armed, Health
from ...components.minds import Tasks
from ...ecs import Phase, World, system
from ..brain.tasks import cancel_task
from ..online_search.wishes import COLLECTING


def equip_soldiers(world: World) -> None:
    """Give each what its type and side call for. Those of an older save get it when it is opened."""
    rules, types = world.resource(Battleground).rules, world.resource(Battle).soldier_types
    for entity, soldier, fighter in world.query(Soldier, Fighter):
        if fighter.is_equipped:
            continue
        plan, own = types[soldier.kind].type, world.try_get(entity, Health) or Health()
        rounds = (world.try_get(entity, Ammunition) or Ammunition(rules.rounds)).rounds
        world.add(
            entity,
            Faction(cast(FactionName, SIDES[fighter.side])),
            Health(plan.health, regenerates=own.regenerates),
            Armed(dict(plan.weapons)),
            Ammunition(rounds, rules.dry_damage),
        )
        health = world.get(entity, Health)
        health.points = health.reported = fighter.health = soldier.health
        fighter.is_equipped = True


def agree_on_health(world: World) -> None:
    """`Soldier.health` and `Health.points` are one number, and either may have been written."""
    soldiers, fighters, healths = world.table(Soldier), world.table(Fighter), world.table(Health)
    rows, own = world.rows(Fighter, Health)
    written, agreed, points = soldiers["health"][rows], fighters["health"][rows], healths["points"][own]
    points = np.where(points == agreed, written, np.where(written == agreed, points, points + written - agreed))
    soldiers["health"][rows] = fighters["health"][rows] = healths["points"][own] = points


@system(Phase.ACT, after="vitality", before="casualties", needs=(Battleground,))
def counting_wounds(world: World) -> None:
    """Bring each soldier's wounds to the notice of its squad."""
    agree_on_health(world)


@system(Phase.DECIDE, after="online_search", before="chasing", needs=(Battleground, Tasks))
def fighting_first(world: World) -> None:
    """Nobody collects things with an enemy in their sights."""
    fighters = world.table(Fighter)
    for entity in fighters["entity"][fighters["prospect"] > 0].tolist():
        cancel_task(world, entity, COLLECTING)
