"""Carries out what ents do with their hands: picking up, putting down, unlocking, opening and using."""

import numpy as np

from ..components.minds import Needs, Usable
from ..components.motion import Act, Intent, Mover, Position, revise
from ..components.things import Held, Inventory, Item, Match
from ..components.tilemap import Terrain, TileMap
from ..ecs import Entity, Phase, Refused, World, on_add, on_remove, system
from ..ecs.fields import NO_ENTITY
from ..ecs.registry import bare
from .navigation.beliefs import keys_held
from .perception.queries import resting_place
from .reporting.event_text import wording
from .terrain.actions import door_name
from .terrain.editing import about_to_change, edit_tile, glimpse
from .terrain.geometry import is_open
from .terrain.placing import check_free, put_at, takes_up_room

PICKED_UP = wording("picked_up", "{who} picks up {what}")
PUT_DOWN = wording("put_down", "{who} puts down {what}")
STOWED = wording("stowed", "{who} leaves {what} with {holder}")
OPENED = wording("opened", "{who} opens {what}")
USED = wording("used", "{who} {verb} {what}")
MOST_NESTED_CONTENTS = 16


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


def _is_at_hand(world: World, entity: Entity, thing: Entity) -> bool:
    """Whether a thing is on the ent's tile or a neighbouring one, and not shut away."""
    tile = resting_place(world, thing)
    return bool(tile and _in_reach(world, entity, tile) and any(e.entity == thing for e in glimpse(world, tile).things))


def has_room(world: World, holder: Entity, things: int = 1) -> bool:
    inventory = world.try_get(holder, Inventory)
    return things <= (inventory.capacity - len(inventory.items) if inventory else 0)


def inputs_for(world: World, entity: Entity, usable: Usable) -> list[Entity] | None:
    """The held things that a use would consume, or None if one is missing."""
    inventory = world.try_get(entity, Inventory)
    inputs: list[Entity] = []
    for prototype in usable.consumes:
        held = inventory.items if inventory else []
        item = next((each for each in held if each not in inputs and Match(prototype).fits(world, each)), None)
        if item is None:
            return None
        inputs.append(item)
    return inputs


def can_be_carried(world: World, thing: Entity) -> bool:
    item = world.try_get(thing, Item)
    return item is not None and not item.fixed


def _pick_up(world: World, entity: Entity, intent: Intent) -> bool:
    thing = intent.thing
    if not (can_be_carried(world, thing) and _is_at_hand(world, entity, thing) and has_room(world, entity)):
        return False
    world.add(thing, Held(entity, in_the_way=intent.routed))
    world.emit("picked_up", entity, what=world.name_of(thing))
    return True


def _put_down(world: World, entity: Entity, intent: Intent) -> bool:
    thing, held = intent.thing, world.try_get(intent.thing, Held)
    if held is None or held.by != entity or not _in_reach(world, entity, intent.tile):
        return False
    if intent.receiver:
        return _hand_over(world, entity, thing, intent.receiver)
    try:
        check_free(world, thing, intent.tile)
    except Refused:
        return False
    world.discard(thing, Held)
    put_at(world, thing, intent.tile)
    world.emit("put_down", entity, what=world.name_of(thing))
    return True


def _hand_over(world: World, entity: Entity, thing: Entity, receiver: Entity) -> bool:
    position = world.try_get(receiver, Position)
    if not (position and _in_reach(world, entity, position.tile) and has_room(world, receiver)):
        return False
    if world.get(receiver, Inventory).closed:
        return False
    world.add(thing, Held(receiver))
    world.emit("stowed", entity, what=world.name_of(thing), holder=world.name_of(receiver))
    return True


def _unlock(world: World, entity: Entity, intent: Intent) -> bool:
    tiles = world.resource(TileMap).tiles
    if not _in_reach(world, entity, intent.tile) or tiles["terrain"][intent.tile] != Terrain.DOOR:
        return False
    if tiles["locked"][intent.tile]:
        if tiles["key"][intent.tile] not in keys_held(world, entity):
            return False
        edit_tile(world, intent.tile, locked=False)
        world.emit("unlocked", entity, what=door_name(world, intent.tile))
    return True


def _open(world: World, entity: Entity, intent: Intent) -> bool:
    inventory = world.try_get(intent.thing, Inventory)
    if inventory is None or not _is_at_hand(world, entity, intent.thing):
        return False
    if inventory.closed:
        _contents_change(world, intent.thing)
        inventory.closed = False
        world.emit("opened", entity, what=world.name_of(intent.thing))
    return True


def _use(world: World, entity: Entity, intent: Intent) -> bool:
    thing, held = intent.thing, world.try_get(intent.thing, Held)
    if not ((held and held.by == entity) or _is_at_hand(world, entity, thing)):
        return False
    usable, needs = world.try_get(thing, Usable) or Usable(), world.try_get(entity, Needs)
    inputs = inputs_for(world, entity, usable)
    if inputs is None or not has_room(world, entity, len(usable.yields) - len(inputs)):
        return False
    for item in inputs:
        world.remove(item)
    for prototype in usable.yields:
        world.add(world.build(world.prototypes.get(prototype)), Held(entity))
    for name, amount in usable.satisfies.items():
        if needs and (need := needs.entries.get(name)):
            need.start, need.since = max(need.level(world.tick) - amount, 0.0), world.tick
    world.emit("used", entity, what=world.name_of(thing), verb=usable.verb)
    if usable.consumed:
        world.remove(thing)
    return True


_HANDLERS = {Act.PICK_UP: _pick_up, Act.PUT_DOWN: _put_down, Act.UNLOCK: _unlock, Act.OPEN: _open, Act.USE: _use}
_IS_HANDLED = np.array([action in _HANDLERS for action in Act])


def _contents_change(world: World, holder: Entity) -> None:
    if tile := resting_place(world, holder):
        about_to_change(world, tile)
    revise(world, holder)
    world.get(holder, Inventory).revision += 1


@on_add(Held)
def enter_holder(world: World, thing: Entity) -> None:
    holder = world.get(thing, Held).by
    world.discard(thing, Position)
    _contents_change(world, holder)
    world.get(holder, Inventory).items.append(thing)


@on_remove(Held)
def leave_holder(world: World, thing: Entity) -> None:
    holder = world.get(thing, Held).by
    _contents_change(world, holder)
    world.get(holder, Inventory).items.remove(thing)


@on_add(Inventory)
def make_first_contents(world: World, holder: Entity) -> None:
    inventory = world.get(holder, Inventory)
    prototypes, inventory.starts_with = inventory.starts_with, []
    if len(prototypes) > inventory.capacity:
        raise Refused(f"it holds {len(prototypes)} things, but has room for {inventory.capacity}")
    for prototype in prototypes:
        _check_contents_end(world, prototype, ())
        thing = world.build(world.prototypes.get(prototype))
        if world.has(thing, Mover):
            world.remove(thing)
            raise Refused(f"an ent such as {bare(prototype)} cannot be held")
        world.add(thing, Held(holder))


def _check_contents_end(world: World, prototype: str, outer: tuple[str, ...]) -> None:
    if prototype in outer or len(outer) > MOST_NESTED_CONTENTS:
        raise Refused(f"contents never end: {' holds '.join(map(bare, (*outer, prototype)))}")
    given = world.prototypes.get(prototype).active.get(Inventory)
    for node in given.value["starts_with"].items() if given and "starts_with" in given.value else ():
        _check_contents_end(world, world.registry["prototype"].qualify(node.text(), node.place), (*outer, prototype))


def all_contents(world: World, holder: Entity) -> list[Entity]:
    """What it holds, and what those things hold, each after its holder."""
    found = [holder]
    for each in found:
        found += (world.try_get(each, Inventory) or Inventory()).items
    return found[1:]


@on_remove(Inventory)
def spill_contents(world: World, holder: Entity) -> None:
    """Nothing is lost with its holder: it goes to whoever has that, or else falls where the holder was."""
    outer = outermost = world.get(holder, Held).by if world.has(holder, Held) else holder
    while held := world.try_get(outermost, Held):
        outermost = held.by
    position = world.try_get(outermost, Position)
    for thing in list(world.get(holder, Inventory).items):
        if outer != holder and has_room(world, outer, 0 if holder in world.get(outer, Inventory).items else 1):
            world.add(thing, Held(outer))
        elif position:
            world.discard(thing, Held)
            put_at(world, thing, _landing_place(world, thing, position.tile, holder))
        else:
            world.remove(thing)


def _landing_place(world: World, thing: Entity, tile: int, leaving: Entity) -> int:
    """What blocks falls beside an ent rather than on it, if there is space."""
    tilemap = world.resource(TileMap)
    if tilemap.occupant[tile] in (NO_ENTITY, leaving) or not takes_up_room(world, thing):
        return tile
    return next(
        (each for each in tilemap.neighbours(tile) if is_open(tilemap.tiles[each]) and not tilemap.occupant[each]), tile
    )


@on_add(Needs)
def start_needs(world: World, entity: Entity) -> None:
    for need in world.get(entity, Needs).entries.values():
        need.since = world.tick
