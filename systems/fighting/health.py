"""Healing, wounds and death."""

import math
from typing import ClassVar

import numpy as np

from ...components.battle.state import Soldier
from ...components.fighting import MOST_HEALTH, Health
from ...components.minds import NEVER, Condition
from ...components.motion import Position
from ...components.things import Inventory
from ...ecs import Action, Entity, EntityName, Phase, Refused, World, action, field, system
from ..brain import Actor, condition
from ..contents import spill_contents
from ..perception.enemies import forget_the_fallen
from ..reporting.event_text import wording
from ..timeline import entity_called
from .assault import end_assaults_on

WOUNDED = wording("wounded", "{who} is wounded, down to {health}", told=False)
HEALED = wording("healed", "{who} is healed, up to {health}", told=False)
DIED = wording("died", "{who} dies")


@system(Phase.SENSE, after="timeline", needs=(Health,))
def health_events(world: World) -> None:
    """Report the health that has changed since the last tick, or by an action."""
    _report_changes(world)


def _report_changes(world: World) -> None:
    healths = world.table(Health)
    points = healths["points"]
    np.maximum(points, 0, out=points)
    if (has_changed := points != healths["reported"]).any():
        for entity, now, before in healths[["entity", "points", "reported"]][has_changed].tolist():
            world.emit("wounded" if now < before else "healed", entity, health=round(now, 3))
        healths["reported"] = points


@system(Phase.ACT, after=("blows", "turning"), needs=(Health,))
def vitality(world: World) -> None:
    """Report wounds, let health grow back, and take the ents that have none out of the world."""
    _report_changes(world)
    healths = world.table(Health)
    points = healths["points"]
    if healths["regenerates"].any():
        grown = np.minimum(points + healths["regenerates"], np.maximum(healths["full"], points))
        np.copyto(points, grown, where=points > 0)
        healths["reported"] = points
    dead = [each for each in healths["entity"][points == 0].tolist() if not world.has(each, Soldier)]
    tiles = [fall(world, entity) for entity in dead]
    for entity in dead:
        world.remove(entity)
    for entity, tile in zip(dead, tiles):
        witness_death(world, entity, tile)


def fall(world: World, entity: Entity) -> int:
    """An ent dies, and drops what it held. Returns its tile. The caller takes it off the map."""
    health, position = world.try_get(entity, Health) or Health(), world.try_get(entity, Position)
    was_struck = health.struck_at == world.tick
    at = [position.x, position.y, position.floor] if position else None
    world.emit("died", entity, by=world.name_of(health.struck_by) if was_struck else None, at=at)
    if inventory := world.try_get(entity, Inventory):
        for thing in inventory.items:
            world.emit("dropped", entity, what=world.name_of(thing))
        spill_contents(world, entity)
    return position.tile if position else 0


def witness_death(world: World, fallen: Entity, tile: int) -> None:
    if tile:
        forget_the_fallen(world, fallen, tile)
        end_assaults_on(world, fallen, tile)


def heal(health: Health, points: float) -> None:
    health.points = min(health.points + points, max(health.full, health.points))


@action("change_health")
class ChangeHealth(Action):
    """Heal an ent, up to its full health, or with a negative number wound it."""

    who: EntityName
    by: float = field(min=-MOST_HEALTH, max=MOST_HEALTH)

    def perform(self, world: World) -> None:
        if (health := world.try_get(entity_called(world, self.who), Health)) is None:
            raise Refused(f"{self.who} has no Health")
        heal(health, self.by)


@condition
class Hurt(Condition):
    """The ent's health is below this share of its full health."""

    below: float = field(default=1.0, min=0, max=1)
    every: ClassVar[int] = 0
    woken_by: ClassVar[tuple[str, ...]] = ("wounded", "healed")

    def holds(self, me: Actor) -> bool:
        return self._lacks(me) > 0

    def _lacks(self, me: Actor) -> float:
        health = me.get(Health)
        return float(np.float32(self.below * health.full)) - health.points

    def steady_for(self, me: Actor) -> int:
        rate, lacks = me.get(Health).regenerates, self._lacks(me)
        return max(math.floor(min(lacks / rate, NEVER // 2) / 2), 1) if rate and lacks > 0 else NEVER

    def check_fit(self, me: Actor) -> None:
        if not me.world.has(me.entity, Health):
            raise Refused("it has no Health, so it is never `hurt`")
