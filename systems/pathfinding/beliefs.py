"""The view of the map on which one ent plans."""

from ...components.abilities import Bulldozer
from ...components.motion import Destination, Route
from ...components.senses import Memory
from ...components.things import Inventory
from ...components.tilemap import TileMap
from ...ecs import Entity, Identity, World
from .navigator import Navigator
from .views import Traits


def keys_held(world: World, entity: Entity) -> frozenset[int]:
    """The entries of `TileMap.keys` that the ent can unlock."""
    keys, inventory = world.resource(TileMap).keys, world.try_get(entity, Inventory)
    if len(keys) == 1 or inventory is None:
        return frozenset()
    held = [identity for item in inventory.items if (identity := world.try_get(item, Identity))]
    names = {name for identity in held for name in (identity.name, *identity.lineage)}
    return frozenset(index for index, key in enumerate(keys) if key in names)


def traits_of(world: World, entity: Entity) -> Traits:
    inventory = world.try_get(entity, Inventory)
    if inventory is None or not inventory.capacity or not world.has(entity, Bulldozer):
        return Traits(0, keys_held(world, entity))
    # With full hands, each thing costs a tick to put another down as well.
    return Traits(1 if len(inventory.items) < inventory.capacity else 2, keys_held(world, entity))


def view_of(world: World, navigator: Navigator, entity: Entity) -> int:
    tilemap, traits = world.resource(TileMap), traits_of(world, entity)
    memory, shut = world.try_get(entity, Memory), world.get(entity, Destination).avoided
    if memory is None:
        return navigator.views.believed_view(tilemap, traits, {}, shut, set())
    # Changes that perception has yet to hand out are unseen too.
    remembered = tilemap.before | memory.tiles
    truth = tilemap.states
    states = {tile: seen.state for tile, seen in remembered.items() if seen.state != truth[tile]}
    return navigator.views.believed_view(tilemap, traits, states, shut, memory.unknown_rooms)


def view_changed(world: World, entity: Entity) -> None:
    """Call when an ent's beliefs about tiles, its keys or the room in its hands have changed."""
    if route := world.try_get(entity, Route):
        route.stale = True
