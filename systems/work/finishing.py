"""Turns a blueprint into what it stands for, once nobody is on its site or would be shut in."""

from itertools import count

from ...components.minds import Seated, Sitting
from ...components.motion import Mover, Position, Route
from ...components.places import Tile
from ...components.things import Inventory, Item
from ...components.tilemap import NO_ROOM, Terrain, TileMap, TileSpec, is_open_state, names_of
from ...components.work import Blueprint, Finishing
from ...ecs import Entity, Phase, Refused, World, on_add, system
from ...ecs.schema.nodes import Node
from ...ecs.schema.reading import Reader, content_fields
from ..handling import ingredients
from ..movement.bodies import gives_way_to, stands_still
from ..navigation.goals import keep_to_spot
from ..reporting.event_text import wording
from ..spots import MOST_TILES_TO_WALK_ROUND, blocks, open_neighbours, spot_for
from ..terrain.actions import NameRoom, change_tile, paves_over_stairs
from ..terrain.litter import things_on
from ..terrain.placing import put_at
from .walling import Survey, blocks_when_built, surroundings_of, survey

BUILT = wording("built", "{who} builds {what}")


@on_add(Blueprint)
def set_up_site(world: World, thing: Entity) -> None:
    if world.has(thing, Item) or world.has(thing, Mover):
        raise Refused("a blueprint only marks its site, so it cannot be an item or an ent as well")
    inventory, blueprint = world.get(thing, Inventory), world.get(thing, Blueprint)
    inventory.capacity = max(inventory.capacity, len(blueprint.needs))
    for each in content_fields(Blueprint).values():  # one that was made in Python has its names as they are written
        value = getattr(blueprint, each.name)
        names = value if isinstance(value, list) else [value] if each.name == "becomes" else []
        if any(isinstance(name, str) and name not in world.registry["prototype"] for name in names):
            setattr(blueprint, each.name, Reader(world).read(each.type, Node.of(value, f"Blueprint.{each.name}")))


def is_site_unfit(world: World, thing: Entity, site: int) -> bool:
    """For a reason that no builder can remove."""
    tilemap, blueprint = world.resource(TileMap), world.get(thing, Blueprint)
    if isinstance(blueprint.becomes, TileSpec):
        if paves_over_stairs(tilemap, site, blueprint.becomes):
            return True
    elif tilemap.tiles["terrain"][site] == Terrain.WALL:
        return True
    is_fixed = (item.fixed for each in things_on(world, site) if (item := world.try_get(each, Item)))
    return blocks_when_built(world, blueprint) and any(is_fixed)


@system(Phase.ACT, after="handling", needs=(Finishing, TileMap))
def building(world: World) -> None:
    """Complete the blueprints whose work is done, and send idle ents out of what they would shut off."""
    for builder, finishing in list(world.query(Finishing)):
        own, site = world.try_get(builder, Position), world.try_get(finishing.blueprint, Position)
        if own and site and own.tile in world.resource(TileMap).neighbours(site.tile):
            _try_to_finish(world, builder, finishing.blueprint, site.tile)


def _try_to_finish(world: World, builder: Entity, thing: Entity, site: int) -> None:
    tilemap, blueprint, ground = world.resource(TileMap), world.get(thing, Blueprint), survey(world, thing, site)
    if shut_in := _ents_shut_in(world, site, ground, blocks_when_built(world, blueprint)):
        _send_out(world, builder, shut_in, site, ground)
    if shut_in or ground.stranded or tilemap.occupant[site] or is_site_unfit(world, thing, site):
        return
    materials, missing = ingredients(world, thing, blueprint.needs)
    if missing or (blocks_when_built(world, blueprint) and not _clear(world, builder, site, ground)):
        return
    name, enclosures = world.name_of(thing), {tilemap.enclosure.item(each) for each in tilemap.sides(site)}
    for each in (*materials, thing):
        world.remove(each)
    if blocks_when_built(world, blueprint):  # anything else that was put into it has now fallen there
        _clear(world, builder, site, ground)
    world.emit("built", builder, what=name)
    if isinstance(blueprint.becomes, TileSpec):
        change_tile(world, site, blueprint.becomes)
    else:
        put_at(world, world.build(world.prototypes.get(blueprint.becomes)), site)
    for prototype in blueprint.yields:
        _lay_down(world, builder, world.build(world.prototypes.get(prototype)), site)
    if blueprint.room:
        _name_new_rooms(world, blueprint.room, site, enclosures)


def _ents_shut_in(world: World, site: int, ground: Survey, is_blocking: bool) -> list[Entity]:
    """With those who lie on a thing that has no other side to get off at."""
    tilemap, lost = world.resource(TileMap), ground.cut_off | {site}
    if not (ground.cut_off or (is_blocking and world.has_any(Seated))):
        return []
    ents = {tile: ent for tile in surroundings_of(tilemap, list(lost)) if (ent := tilemap.occupant.item(tile))}
    return [
        ent
        for tile, ent in ents.items()
        if tile in ground.cut_off or (world.has(ent, Seated) and set(open_neighbours(tilemap, tile)) <= lost)
    ]


def _send_out(world: World, builder: Entity, ents: list[Entity], site: int, ground: Survey) -> None:
    tilemap = world.resource(TileMap)
    idle = [
        each
        for each in ents
        if stands_still(world, each) and gives_way_to(world, each, builder) and not world.has(each, Sitting)
    ]
    idle = [each for each in idle if world.get(each, Route).spot in ground.cut_off]
    reached, spots = list(ground.stands), set(world.table(Route)["spot"].tolist()) if idle else set()
    for tile in reached:
        if not idle or len(reached) > MOST_TILES_TO_WALK_ROUND:
            break
        if not (tile in ground.stands or tile in spots or tilemap.occupant[tile]):
            keep_to_spot(world, idle.pop(), tile)
        onward = (each for each in tilemap.touching(tile) if is_open_state(tilemap.states.item(each)))
        reached += [each for each in onward if each != site and each not in reached]


def _clear(world: World, builder: Entity, site: int, ground: Survey) -> bool:
    """Move what lies on the site to the builder's side of it. False if there is no place for something."""
    for thing in [each for each in things_on(world, site) if not world.has(each, Blueprint)]:
        tile = spot_for(world, builder, thing, ground.cut_off | {site})
        if tile is None and blocks(world, thing):
            return False
        put_at(world, thing, tile or world.get(builder, Position).tile)
    return True


def _lay_down(world: World, builder: Entity, thing: Entity, site: int) -> None:
    is_free = is_open_state(world.resource(TileMap).states.item(site))
    tile = site if is_free else spot_for(world, builder, thing, {site})
    put_at(world, thing, tile or world.get(builder, Position).tile)


def _name_new_rooms(world: World, stem: str, site: int, former: set[int]) -> None:
    tilemap = world.resource(TileMap)
    beside = {tilemap.enclosure.item(each): each for each in tilemap.sides(site)}
    now = [number for number in beside if number != NO_ROOM]
    largest = max(now, key=tilemap.enclosure_sizes.__getitem__, default=NO_ROOM)
    for number in now if len(now) > len(former - {NO_ROOM}) else ():
        if number != largest:
            names = names_of(world)
            taken = {*names.rooms, *names.areas, *names.places, *names.doors}
            name = next(each for serial in count(1) if (each := f"{stem}-{serial}") not in taken)
            NameRoom(name, Tile(beside[number])).perform(world)
