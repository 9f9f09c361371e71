"""An ent reloads when it has run dry, and dresses its wounds when it is down to half. Either takes a tick."""

from ...components.fighting import Ammunition, Health, Supply
from ...components.minds import Usable
from ...components.motion import Act, Intent, Position
from ...components.things import Inventory
from ...ecs import Entity, Event, Phase, World, on_add, on_event, system
from .health import heal

BADLY_HURT = 0.5
_MOST_HELD = 2**31 - 1


@system(Phase.PLAN, after="avoidance", before="untangling", needs=(Supply,))
def resupplying(world: World) -> None:
    """Have an ent reload when it has run dry, or dress its wounds at half health."""
    if not (world.has_any(Health) or world.has_any(Ammunition)):
        return
    healths, pouches = world.table(Health), world.table(Ammunition)
    hurt = set(healths["entity"][healths["points"] <= BADLY_HURT * healths["full"]].tolist())
    dry = set(pouches["entity"][pouches["rounds"] == 0].tolist())
    for entity in (hurt | dry) & world.holders(Position):
        inventory = world.try_get(entity, Inventory)
        for thing in inventory.items if inventory else ():
            supply = world.try_get(thing, Supply)
            if supply and ((entity in hurt and supply.health) or (entity in dry and supply.rounds)):
                intent = world.get(entity, Intent)
                if (intent.action <= Act.MOVE or intent.action == Act.SHOOT) and not intent.firm:
                    intent.action, intent.thing, intent.routed = Act.USE, thing, False
                break


@on_event("used")
def take_supply(world: World, event: Event) -> None:
    user, thing = world.try_named(event.who or ""), world.try_named(event.details.get("what", ""))
    if user is None or thing is None or (supply := world.try_get(thing, Supply)) is None:
        return
    if health := world.try_get(user, Health):
        heal(health, supply.health)
    if pouch := world.try_get(user, Ammunition):
        pouch.rounds = min(pouch.rounds + supply.rounds, _MOST_HELD)
    if health or pouch or supply.is_consumed:
        world.remove(thing)


@on_add(Supply)
def outlast_the_use(world: World, thing: Entity) -> None:
    """Food that heals must still be there when its use is reported."""
    if (usable := world.try_get(thing, Usable)) and usable.consumed:
        usable.consumed, world.get(thing, Supply).is_consumed = False, True
