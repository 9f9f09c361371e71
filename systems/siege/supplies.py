"""A soldier reloads when it has run dry, and dresses its wounds when it is down to half. Either takes a tick."""

import numpy as np

from ...components.battle.plan import Battle
from ...components.battle.siege import Battleground, Fighter, Supply
from ...components.battle.state import Soldier
from ...components.minds import Tasks
from ...components.motion import Act, Intent
from ...components.things import Inventory
from ...components.tilemap import NOWHERE
from ...ecs import Event, Phase, World, on_event, system
from ...ecs.fields import Array
from ..brain.tasks import cancel_task
from ..online_search.wishes import COLLECTING

BADLY_HURT = 0.5


def _full_health(world: World) -> Array:
    """For each type of soldier."""
    return np.array([plan.type.health for plan in world.resource(Battle).soldier_types])


@system(Phase.DECIDE, after="online_search", before="chasing", needs=(Battleground, Tasks))
def fighting_first(world: World) -> None:
    """Nobody collects things with an enemy in their sights."""
    fighters = world.table(Fighter)
    for entity in fighters["entity"][fighters["prospect"] > 0].tolist():
        cancel_task(world, entity, COLLECTING)


@system(Phase.PLAN, after="avoidance", before="aiming", needs=(Battleground, Supply))
def resupplying(world: World) -> None:
    """Have a soldier reload when it has run dry, or dress its wounds at half health."""
    fighters, soldiers = world.table(Fighter), world.table(Soldier)
    hurt = soldiers["health"] <= BADLY_HURT * world.cache(_full_health)[soldiers["kind"]]
    dry = fighters["rounds"] == 0
    for row in np.flatnonzero((hurt | dry) & (fighters["tile"] != NOWHERE)).tolist():
        entity = int(fighters["entity"][row])
        inventory = world.try_get(entity, Inventory)
        for thing in inventory.items if inventory else ():
            supply = world.try_get(thing, Supply)
            if supply and ((hurt[row] and supply.health) or (dry[row] and supply.rounds)):
                if (intent := world.get(entity, Intent)).action <= Act.MOVE and not intent.firm:
                    intent.action, intent.thing, intent.routed = Act.USE, thing, False
                break


@on_event("used")
def take_supply(world: World, event: Event) -> None:
    user, thing = world.try_named(event.who or ""), world.try_named(event.details.get("what", ""))
    if user is None or thing is None or not (world.has(user, Fighter) and world.has(thing, Supply)):
        return
    supply, soldier = world.get(thing, Supply), world.get(user, Soldier)
    world.get(user, Fighter).rounds += supply.rounds
    soldier.health = min(soldier.health + supply.health, world.cache(_full_health)[soldier.kind])
    world.remove(thing)
