"""The view of the map on which one ent plans."""

from collections.abc import Callable
from functools import lru_cache

from ...components.abilities import Bulldozer
from ...components.motion import Destination, Mover, Route
from ...components.senses import Memory
from ...components.things import Inventory
from ...components.tilemap import TileMap
from ...ecs import Entity, Identity, World, on_add, on_remove
from ..terrain.placing import costs_of
from .navigator import NO_VIEW, Navigator
from .views import Traits

Hook = Callable[[World, Entity], None]
_NO_KEYS = frozenset[int]()
_traits = lru_cache(maxsize=256)(Traits)  # a named tuple is slower to make than to find


def keys_held(world: World, entity: Entity) -> frozenset[int]:
    """The entries of `TileMap.keys` that the ent can unlock."""
    keys = world.resource(TileMap).keys
    if len(keys) == 1 or (inventory := world.try_get(entity, Inventory)) is None:
        return _NO_KEYS
    held = [identity for item in inventory.items if (identity := world.try_get(item, Identity))]
    names = {name for identity in held for name in (identity.name, *identity.lineage)}
    return frozenset(index for index, key in enumerate(keys) if key in names)


def traits_of(world: World, entity: Entity) -> Traits:
    held, ticks_per_thing = world.held_by(entity), 0
    if Bulldozer in held and (inventory := held.get(Inventory)) and inventory.capacity:
        # With full hands, each thing costs a tick to put another down as well.
        ticks_per_thing = 1 if len(inventory.items) < inventory.capacity else 2
    return _traits(ticks_per_thing, keys_held(world, entity), costs_of(world, entity))


def view_of(world: World, navigator: Navigator, entity: Entity) -> int:
    held = world.held_by(entity)
    route, revision = held[Route], held[Mover].revision
    is_kept = Memory in held and not held[Destination].avoided
    if route.ent_revision != revision:
        route.ent_revision, route.stale = revision, True
    elif is_kept and (view := route.view_row) != NO_VIEW:
        return int(view)
    view = view_with(world, navigator, entity, traits_of(world, entity))
    route.view_row = view if is_kept else NO_VIEW
    return view


def view_with(world: World, navigator: Navigator, entity: Entity, traits: Traits) -> int:
    """The map as an ent believes it to be, if it had these traits."""
    held, tilemap, views = world.held_by(entity), world.resource(TileMap), navigator.views
    memory, shut = held.get(Memory), held[Destination].avoided
    if memory is None:
        view = views.true_view(traits)
        return views.amended(tilemap, view, traits, {}, shut, set()) if shut else view
    first, last = views.first_view(tilemap, traits), views.last_beliefs
    beliefs = first, traits, memory.tiles, shut, memory.unknown_rooms
    if last and last[0] == beliefs:  # as when all in a room have seen one change
        return last[1]
    at_first = tilemap.at_first or {}
    news = {tile: seen.state for tile, seen in memory.tiles.items() if seen.state != at_first[tile].state}
    view = views.amended(tilemap, first, traits, news, shut, memory.unknown_rooms)
    if not memory.unknown_rooms:
        views.last_beliefs = (first, traits, memory.tiles.copy(), shut.copy(), set()), view
    return view


def _dropping_the_view(when: Callable[[type], Callable[[Hook], Hook]], cls: type) -> Hook:
    def drop_view(world: World, entity: Entity) -> None:
        if route := world.try_get(entity, Route):
            route.stale, route.view_row = True, NO_VIEW

    drop_view.__name__ = f"drop_view_{when.__name__}_{cls.__name__.lower()}"
    return when(cls)(drop_view)


# An ent's view depends on whether it has these. A new Mover starts its revisions again.
GAIN_BULLDOZER, LOSE_BULLDOZER = _dropping_the_view(on_add, Bulldozer), _dropping_the_view(on_remove, Bulldozer)
GAIN_HANDS, LOSE_HANDS = _dropping_the_view(on_add, Inventory), _dropping_the_view(on_remove, Inventory)
GAIN_MEMORY, LOSE_MEMORY = _dropping_the_view(on_add, Memory), _dropping_the_view(on_remove, Memory)
GAIN_MOVER = _dropping_the_view(on_add, Mover)
