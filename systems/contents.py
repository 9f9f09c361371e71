"""What ents and containers hold. Keeps each `Inventory` and its things' `Held` in agreement."""

from ..components.motion import Mover, Position, revise
from ..components.things import Delivered, Held, Inventory, Item
from ..components.tilemap import NOWHERE, Terrain, TileMap, is_open
from ..ecs import (
    Action,
    ContentError,
    Entity,
    EntityName,
    PrototypeName,
    Refused,
    World,
    action,
    field,
    on_add,
    on_remove,
)
from ..ecs.fields import NO_ENTITY
from ..ecs.registry import bare
from .perception.queries import outermost, resting_place
from .reporting.event_text import wording
from .terrain.editing import about_to_change
from .terrain.placing import put_at, takes_up_room
from .timeline import entity_called

GIVEN = wording("given", "{who} is given {what}")
MOST_NESTED_CONTENTS = 16


def has_room(world: World, holder: Entity, things: int = 1) -> bool:
    inventory = world.try_get(holder, Inventory)
    return things <= (inventory.capacity - len(inventory.items) if inventory else 0)


def can_be_carried(world: World, thing: Entity) -> bool:
    item = world.try_get(thing, Item)
    return item is not None and not item.fixed


@action("give")
class Give(Action):
    """Put a thing into an ent's hands or a container at once."""

    what: EntityName | PrototypeName = field(doc="A thing, wherever it is, or a prototype to make a new one of.")
    to: EntityName

    def perform(self, world: World) -> None:
        holder, is_new = entity_called(world, self.to), self.what in world.registry["prototype"]
        old = None if is_new else entity_called(world, self.what)
        if old and (held := world.try_get(old, Held)) and held.by == holder:
            return
        if not has_room(world, holder):
            raise Refused(f"{self.to} has no room")
        if old and holder in (old, *all_contents(world, old)):
            raise Refused(f"{self.what} cannot be put inside itself")
        try:
            thing = old or world.build(world.prototypes.get(self.what))
        except ContentError as error:
            raise Refused(error.problems[0].message) from None
        if world.has(thing, Mover) or not can_be_carried(world, thing):
            if is_new:
                world.remove(thing)
            raise Refused(f"{bare(self.what)} cannot be carried")
        world.add(thing, Held(holder))
        world.emit("given", holder, what=world.name_of(thing))


def contents_will_change(world: World, holder: Entity) -> None:
    if tile := resting_place(world, holder):
        about_to_change(world, tile)
    revise(world, holder)
    world.get(holder, Inventory).revision += 1


@on_add(Held)
def enter_holder(world: World, thing: Entity) -> None:
    holder = world.get(thing, Held).by
    world.discard(thing, Position)
    contents_will_change(world, holder)
    world.get(holder, Inventory).items.append(thing)


@on_remove(Held)
def leave_holder(world: World, thing: Entity) -> None:
    holder = world.get(thing, Held).by
    contents_will_change(world, holder)
    world.get(holder, Inventory).items.remove(thing)
    if not world.is_leaving(thing):
        world.discard(thing, Delivered)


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
    outer = world.get(holder, Held).by if world.has(holder, Held) else holder
    position = world.try_get(outermost(world, holder), Position)
    for thing in list(world.get(holder, Inventory).items):
        if outer != holder and has_room(world, outer, 0 if holder in world.get(outer, Inventory).items else 1):
            world.add(thing, Held(outer))
        elif position and (tile := _landing_place(world, thing, position.tile, holder)):
            world.discard(thing, Held)
            put_at(world, thing, tile)
        else:
            world.remove(thing)


def _landing_place(world: World, thing: Entity, tile: int, leaving: Entity) -> int:
    """What blocks falls beside an ent rather than on it, if there is space. Nothing falls into a wall."""
    tilemap = world.resource(TileMap)
    if tilemap.tiles["terrain"][tile] == Terrain.WALL:
        beside = [each for each in tilemap.sides(tile) if tilemap.tiles["terrain"][each] != Terrain.WALL]
        return _landing_place(world, thing, beside[0], leaving) if beside else NOWHERE
    if tilemap.occupant[tile] in (NO_ENTITY, leaving) or not takes_up_room(world, thing):
        return tile
    return next(
        (each for each in tilemap.neighbours(tile) if is_open(tilemap.tiles[each]) and not tilemap.occupant[each]), tile
    )
