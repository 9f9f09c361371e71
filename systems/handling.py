"""Carries out what ents do with their hands: picking up, putting down, unlocking, opening and using."""

from collections.abc import Sequence

import numpy as np

from ..components.matches import Match
from ..components.minds import Usable
from ..components.motion import Act, Intent, Mover, Position, Purpose
from ..components.needs import Needs
from ..components.things import Delivered, Held, Inventory
from ..components.tilemap import NO_WAY, Terrain, TileMap
from ..ecs import (
    Entity,
    Phase,
    Refused,
    World,
    system,
)
from ..ecs.fields import NO_ENTITY
from .contents import can_be_carried, contents_will_change, has_room
from .navigation.beliefs import keys_held
from .ownership import is_kept_from
from .perception.queries import outermost, resting_place
from .reporting.event_text import wording
from .reservations import is_withheld, key_of_tile
from .terrain.doors import door_name, hold_open, set_closed
from .terrain.editing import edit_tile, glimpse
from .terrain.placing import check_free, put_at

PICKED_UP = wording("picked_up", "{who} picks up {what}")
PUT_DOWN = wording("put_down", "{who} puts down {what}")
DROPPED = wording("dropped", "{who} drops {what}")
STOWED = wording("stowed", "{who} leaves {what} with {holder}")
OPENED = wording("opened", "{who} opens {what}", by_nobody="{what} opens")
USED = wording("used", "{who} {verb} {what}")


@system(Phase.ACT, needs=(Intent, TileMap))
def handling(world: World) -> None:
    """Carry out picking up, putting down, unlocking, opening and using."""
    intents = world.table(Intent)
    for entity in intents["entity"][_IS_HANDLED[intents["action"]]].tolist():
        if world.has(entity, Position):
            intent = world.get(entity, Intent)
            intent.succeeded = _HANDLERS[intent.action](world, entity, intent)


def _in_reach(world: World, entity: Entity, tile: int | None) -> bool:
    here = world.get(entity, Position).tile
    return tile == here or tile in world.resource(TileMap).neighbours(here)


def _in_reach_or_linked(world: World, entity: Entity, tile: int | None) -> bool:
    """An ent can clear its way at the far end of a link, as it can anywhere else on its route."""
    ends = world.resource(TileMap).ends(world.get(entity, Position).tile)
    return _in_reach(world, entity, tile) or any(end == tile and span != NO_WAY for end, span in ends)


def _is_at_hand(world: World, entity: Entity, thing: Entity, *, clearing: bool = False) -> bool:
    """Whether a thing is on the ent's tile or a neighbouring one, and not shut away."""
    tile = resting_place(world, thing)
    is_near = (_in_reach_or_linked if clearing else _in_reach)(world, entity, tile)
    return bool(tile and is_near and any(e.entity == thing for e in glimpse(world, tile).things))


def ingredients(world: World, entity: Entity, consumes: Sequence[str]) -> tuple[list[Entity], list[str]]:
    """The held things that a use would consume, and the prototypes of those that are missing."""
    held = (world.try_get(entity, Inventory) or Inventory()).items
    found: list[Entity] = []
    missing: list[str] = []
    # The most special first, or `[food, apple]` could spend the only apple as food.
    for prototype in sorted(consumes, key=lambda each: -len(world.prototypes.get(each).lineage)):
        item = next((each for each in held if each not in found and Match(prototype).fits(world, each)), None)
        if item is None:
            missing.append(prototype)
        else:
            found.append(item)
    return found, missing


def hands_for_use(world: World, entity: Entity, thing: Entity) -> int:
    """How many more things the ent holds after a use than before."""
    usable, held = world.try_get(thing, Usable) or Usable(), world.try_get(thing, Held)
    frees_a_hand = usable.consumed and held is not None and held.by == entity
    return (
        len(usable.yields)
        - len(usable.consumes)
        - (frees_a_hand and thing not in ingredients(world, entity, usable.consumes)[0])
    )


def _pick_up(world: World, entity: Entity, intent: Intent) -> bool:
    thing = intent.thing
    is_at_hand = _is_at_hand(world, entity, thing, clearing=intent.purpose == Purpose.CLEARING)
    if not (can_be_carried(world, thing) and is_at_hand and has_room(world, entity)):
        return False
    if is_withheld(world, entity, thing):
        return False
    container = outermost(world, thing)
    held = Held(entity, intent.purpose == Purpose.CLEARING, intent.purpose == Purpose.IN_PASSING)
    held.taken_from, held.taken_out_of = world.get(container, Position).tile, container * (container != thing)
    world.add(thing, held)
    world.emit("picked_up", entity, what=world.name_of(thing))
    return True


def keep(world: World, thing: Entity) -> None:
    """A thing that was picked up incidentally is now held on purpose."""
    held = world.get(thing, Held)
    held.in_the_way = held.in_passing = False


def _put_down(world: World, entity: Entity, intent: Intent) -> bool:
    thing, held = intent.thing, world.try_get(intent.thing, Held)
    if held is None or held.by != entity or not _in_reach(world, entity, intent.tile):
        return False
    if intent.receiver:
        return _hand_over(world, entity, intent)
    try:
        check_free(world, thing, intent.tile)
    except Refused:
        return False
    if is_withheld(world, entity, key_of_tile(intent.tile)):
        return False
    world.discard(thing, Held)
    _mark_if_delivered(world, intent)
    put_at(world, thing, intent.tile)
    world.emit("put_down", entity, what=world.name_of(thing))
    return True


def _mark_if_delivered(world: World, intent: Intent) -> None:
    if intent.purpose == Purpose.DELIVERY and not world.has(intent.receiver, Mover):
        world.add(intent.thing, Delivered(world.tick))


def _hand_over(world: World, entity: Entity, intent: Intent) -> bool:
    """An ent that walks on in this very tick still takes it."""
    thing, receiver = intent.thing, intent.receiver
    position = world.try_get(receiver, Position)
    if not (position and any(_in_reach(world, entity, tile) for tile in (position.tile, position.previous))):
        return False
    if not has_room(world, receiver) or world.get(receiver, Inventory).closed:
        return False
    world.add(thing, Held(receiver))
    _mark_if_delivered(world, intent)
    world.emit("stowed", entity, what=world.name_of(thing), holder=world.name_of(receiver))
    return True


def _unlock(world: World, entity: Entity, intent: Intent) -> bool:
    tiles = world.resource(TileMap).tiles
    if not _in_reach_or_linked(world, entity, intent.tile) or tiles["terrain"][intent.tile] != Terrain.DOOR:
        return False
    if tiles["locked"][intent.tile]:
        if tiles["key"][intent.tile] not in keys_held(world, entity):
            return False
        edit_tile(world, intent.tile, locked=False)
        world.emit("unlocked", entity, what=door_name(world, intent.tile))
    return True


def _open_door(world: World, entity: Entity, door: int) -> bool:
    tilemap, here = world.resource(TileMap), world.get(entity, Position).tile
    if not _in_reach_or_linked(world, entity, door):
        return False
    if tilemap.tiles["terrain"][door] != Terrain.DOOR or tilemap.tiles["locked"][door]:
        return False
    set_closed(world, door, False, entity)
    hold_open(world, tilemap.neighbours(here))  # a diagonal step can need three of them open at once
    return True


def _open(world: World, entity: Entity, intent: Intent) -> bool:
    if intent.thing == NO_ENTITY:
        return _open_door(world, entity, intent.tile)
    inventory = world.try_get(intent.thing, Inventory)
    if inventory is None or not _is_at_hand(world, entity, intent.thing):
        return False
    if inventory.closed:
        contents_will_change(world, intent.thing)
        inventory.closed = False
        world.emit("opened", entity, what=world.name_of(intent.thing))
    return True


def _use(world: World, entity: Entity, intent: Intent) -> bool:
    thing, held = intent.thing, world.try_get(intent.thing, Held)
    if not ((held and held.by == entity) or _is_at_hand(world, entity, thing)):
        return False
    usable, needs = world.try_get(thing, Usable) or Usable(), world.try_get(entity, Needs)
    inputs, missing = ingredients(world, entity, usable.consumes)
    if missing or not has_room(world, entity, hands_for_use(world, entity, thing)):
        return False
    if not (held and held.by == entity) and is_withheld(world, entity, thing, usable.slots):
        return False
    if is_kept_from(world, thing, world.name_of(entity)):
        return False
    name = world.name_of(thing)
    for item in inputs:
        world.remove(item)
    for prototype in usable.yields:
        world.add(world.build(world.prototypes.get(prototype)), Held(entity))
    for need_name, amount in usable.satisfies.items():
        if needs and (need := needs.entries.get(need_name)):
            need.go_on_from(max(need.level(world.tick) - amount, 0.0), world.tick)
    world.emit("used", entity, what=name, verb=usable.verb)
    if usable.consumed:
        world.remove(thing)
    return True


_HANDLERS = {Act.PICK_UP: _pick_up, Act.PUT_DOWN: _put_down, Act.UNLOCK: _unlock, Act.OPEN: _open, Act.USE: _use}
_IS_HANDLED = np.array([action in _HANDLERS for action in Act])
