"""Manual control of an ent. Each command only writes its Intent, so the rules for everyone else decide the rest."""

from typing import Literal

from ...components.factions import are_enemies
from ...components.fighting import Armed, Health
from ...components.minds import Usable, Wait
from ...components.motion import Act, Intent, Mover, Position
from ...components.senses import DIRECTION_NAMES
from ...components.steering import Steered
from ...components.things import Inventory
from ...components.tilemap import DIRECTIONS, NO_WAY, TileMap
from ...ecs import Action, Entity, EntityName, Refused, World, action, field
from ..brain.actor import Actor
from ..brain.behaviours import Behaviour, Outcome, part
from ..brain.tasks import cancel_task, has_task, start_task
from ..contents import can_be_carried, has_room
from ..movement.bodies import is_held_by_its_step
from ..navigation.goals import stay_here
from ..reporting.event_text import wording
from ..spots import spot_for
from ..terrain.editing import glimpse
from ..terrain.litter import things_on
from ..timeline import entity_called
from .labour import announce_use

STEERED = wording("steered", "{who} is steered by hand")
RELEASED = wording("released", "{who} is no longer steered")
BY_HAND = "by hand"
_ABOVE_ALL = 1e9

Control = Literal[
    "stand",
    "north",
    "east",
    "south",
    "west",
    "north_east",
    "south_east",
    "south_west",
    "north_west",
    "stairs",
    "take",
    "drop",
    "use",
    "release",
]


@part
class Obey(Behaviour):
    """Keeps an ent's own tasks interrupted for as long as it is steered."""

    def start(self, me: Actor) -> Outcome:
        return Outcome(Wait(), then="start")


def is_steered(world: World, entity: Entity) -> bool:
    return has_task(world, entity, BY_HAND)


@action("steer")
class Steer(Action):
    """Make an ent do one thing in this tick. What it was doing waits until it is released.

    A step towards a closed door opens it, one towards a locked door tries its keys, and one towards a thing that can be
    carried picks that up, and one towards an enemy strikes it. `stairs` also takes a link.
    """

    who: EntityName
    do: Control = field(default="stand", doc="A direction, something to do within reach, or `release`.")

    def perform(self, world: World) -> None:
        entity = ent_called(world, self.who)
        if world.has(entity, Steered):
            world.discard(entity, Steered)
            stay_here(world, entity)
        if self.do == "release":
            _release(world, entity)
            return
        take_over(world, entity)
        if self.do != "stand" and not is_held_by_its_step(world, entity):
            obey(world, entity, self.do)


def ent_called(world: World, name: str) -> Entity:
    entity = entity_called(world, name)
    if not (world.has(entity, Mover) and world.has(entity, Position)):
        raise Refused(f"{name} is not an ent on the map")
    return entity


def obey(world: World, entity: Entity, control: Control) -> None:
    intent = world.get(entity, Intent)
    intent.action, intent.tile, intent.thing = _intent_for(world, entity, control)
    if control == "use":
        announce_use(world, entity, intent.thing, (world.try_get(intent.thing, Usable) or Usable()).verb, 1)


def can_obey(world: World, entity: Entity, control: Control) -> bool:
    try:
        _intent_for(world, entity, control)
    except Refused:
        return False
    return True


def take_over(world: World, entity: Entity) -> None:
    if not is_steered(world, entity):
        start_task(world, entity, BY_HAND, Obey(), _ABOVE_ALL)
        stay_here(world, entity)
        world.emit("steered", entity)


def _release(world: World, entity: Entity) -> None:
    if is_steered(world, entity):
        cancel_task(world, entity, BY_HAND)
        world.emit("released", entity)


def _intent_for(world: World, entity: Entity, control: Control) -> tuple[Act, int, Entity]:
    tilemap, here = world.resource(TileMap), world.get(entity, Position).tile
    inventory = world.try_get(entity, Inventory)
    held = inventory.items[::-1] if inventory else []
    if control in DIRECTION_NAMES:
        if (way := DIRECTION_NAMES.index(control)) >= tilemap.moves:
            raise Refused("a diagonal step needs a map with `moves: 8`")
        sides = tilemap.sides(here)
        return _step_towards(
            world, entity, sides[way] if way < DIRECTIONS else sides[way % 4] + sides[(way + 1) % 4] - here
        )
    if control == "stairs":
        if not (ends := [end for end, span in tilemap.ends(here) if span != NO_WAY]):
            raise Refused("there are no stairs here")
        return _step_towards(world, entity, ends[0])
    if control == "drop":
        spot = spot_for(world, entity, held[0], set()) if held else None
        if not spot:
            raise Refused("there is nowhere to put it" if held else "its hands are empty")
        return Act.PUT_DOWN, spot, held[0]
    near = [
        (tile, thing)
        for tile in (here, *tilemap.sides(here), *tilemap.diagonals(here))
        for thing in glimpse(world, tile).things
    ]
    if control == "take":
        found = [
            (Act.PICK_UP, tile, thing.entity) for tile, thing in near if thing.portable and has_room(world, entity)
        ]
        found += [(Act.OPEN, tile, thing.entity) for tile, thing in near if thing.closed]
    else:
        things = [*(thing.entity for _, thing in near), *held]
        found = [(Act.USE, here, thing) for thing in things if world.has(thing, Usable)]
    if not found:
        raise Refused(f"there is nothing that it can {control}")
    return found[0]


def _step_towards(world: World, entity: Entity, tile: int) -> tuple[Act, int, Entity]:
    tilemap = world.resource(TileMap)
    other = tilemap.occupant.item(tile)
    if world.has(entity, Armed) and world.has(other, Health) and are_enemies(world, entity, other):
        return Act.SHOOT, tile, other
    if tilemap.tiles["locked"][tile]:
        return Act.UNLOCK, tile, 0
    if tilemap.tiles["clutter"][tile]:
        return Act.PICK_UP, tile, next(each for each in things_on(world, tile)[::-1] if can_be_carried(world, each))
    return Act.MOVE, tile, 0
