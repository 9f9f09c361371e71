"""Clears the way. The planner has already chosen between going round and clearing; this does the clearing."""

from ..components.abilities import Bulldozer, Unloading
from ..components.motion import Act, Destination, Intent, Position, Purpose, Route, revise
from ..components.places import Goal
from ..components.reservations import Standing
from ..components.things import Item
from ..components.tilemap import TileMap
from ..ecs import Entity, Phase, World, system
from ..ecs.fields import NO_ENTITY
from .belongings import least_valued, values
from .contents import has_room
from .navigation.detours import avoid
from .navigation.queries import believed_path
from .perception.queries import resting_place
from .reservations import tickets_of_others
from .spots import blocks, is_bare_floor, nearby, open_neighbours, spot_for, stay_joined
from .terrain.litter import things_on

MOST_TICKS_TO_UNLOAD = 60
MOST_TICKS_HELD_UP = 5
"""One that is coming for a thing and has got no nearer for so long may well be held up by the ent that waits for it."""


def _heading_into(world: World, obstacle: str) -> list[Entity]:
    """The ents whose route's next tile has this field of its record set."""
    intents = world.table(Intent)
    routed = intents["routed"].nonzero()[0]
    hindered = world.resource(TileMap).tiles[obstacle][intents["tile"][routed]].nonzero()[0]
    return intents["entity"][routed[hindered]].tolist() if len(hindered) else []


@system(Phase.PLAN, after="pathfinding", before="bulldozing", needs=(Intent, TileMap))
def unlocking(world: World) -> None:
    """Have an ent unlock the door that its route leads through."""
    if len(world.resource(TileMap).keys) > 1:
        for entity in _heading_into(world, "locked"):
            world.get(entity, Intent).action = Act.UNLOCK


@system(Phase.PLAN, needs=(Bulldozer, Item, TileMap))
def bulldozing(world: World) -> None:
    """Have an ent clear the tile that its route leads through."""
    for entity in _heading_into(world, "clutter"):
        intent = world.get(entity, Intent)
        if intent.action != Act.MOVE or not world.has(entity, Bulldozer) or world.has(entity, Unloading):
            continue
        if _leaves_it_to_another(world, entity, intent.tile):
            intent.action = Act.WAIT
        elif has_room(world, entity):
            _lift(world, intent, intent.tile)
        else:
            onward = believed_path(world, entity, world.get(entity, Destination).goal, intent.tile).tolist()
            world.add(entity, Unloading(intent.tile, world.tick + MOST_TICKS_TO_UNLOAD, onward=onward))
    for entity, unloading, _ in world.query(Unloading, Position):
        if not (_swap if unloading.set_aside else _unload)(world, entity, unloading):
            world.discard(entity, Unloading)


def _blockers(world: World, tile: int) -> list[Entity]:
    return [each for each in things_on(world, tile) if blocks(world, each)]


def _lift(world: World, intent: Intent, tile: int) -> None:
    intent.action, intent.tile, intent.thing = Act.PICK_UP, tile, _blockers(world, tile)[-1]
    intent.purpose = Purpose.CLEARING


def _leaves_it_to_another(world: World, entity: Entity, tile: int) -> bool:
    """Whether another ent needs what lies there. This one then goes round, or else waits."""
    tickets = [each for thing in _blockers(world, tile) for each in tickets_of_others(world, entity, thing)]
    is_in_use = any(each.standing >= Standing.USING for each in tickets)
    is_called_for = any(world.get(each.ent, Route).stalled < MOST_TICKS_HELD_UP for each in tickets)
    if (is_in_use or is_called_for) and not avoid(world, entity, [tile]) and not is_in_use:
        world.get(entity, Route).stalled = 0
    return is_in_use or is_called_for


def _unload(world: World, entity: Entity, unloading: Unloading) -> bool:
    """Free a hand. If that is hopeless, plan without clearing that tile. False once it is over."""
    intent = world.get(entity, Intent)
    if has_room(world, entity) or not intent.routed:
        return False
    if not _put_down(world, entity, unloading, least_valued(world, entity)):
        world.get(entity, Destination).avoided.append(unloading.obstacle)
        revise(world, entity)
        intent.action = Act.WAIT
        return False
    if intent.action == Act.PUT_DOWN and values(world, entity)[intent.thing].is_worth_taking_back:
        unloading.set_aside = intent.thing
    return True


def _swap(world: World, entity: Entity, unloading: Unloading) -> bool:
    """Lift the obstacle, put that down, and take back what was set aside. False once that is over or has failed."""
    intent, tile = world.get(entity, Intent), resting_place(world, unloading.set_aside)
    if world.tick > unloading.last_tick or not world.get(entity, Route).walking:
        return False
    if tile is None:
        if unloading.set_aside in values(world, entity) and not unloading.lifted:  # it has yet to get rid of it
            unloading.set_aside = NO_ENTITY
            return _unload(world, entity, unloading)
        return False
    if not has_room(world, entity):
        unloading.lifted = True
        return _put_down(world, entity, unloading, least_valued(world, entity))
    lifts = not unloading.lifted and world.resource(TileMap).tiles["clutter"][unloading.obstacle]
    target = unloading.obstacle if lifts else tile
    reach = [target, *world.resource(TileMap).neighbours(target)]
    first_step = next((first for first, stand in nearby(world, entity) if stand in reach), None)
    if first_step is None:
        return False
    if _step_aside(world, entity, first_step):
        return True
    if lifts:
        _lift(world, intent, target)
    else:
        intent.action, intent.tile, intent.thing = Act.PICK_UP, tile, unloading.set_aside
        unloading.lifted = True
    return True


def _step_aside(world: World, entity: Entity, first_step: int) -> bool:
    """False if the ent is where it has to be. These steps are no stall, and not its route's for others to mend."""
    intent = world.get(entity, Intent)
    world.get(entity, Route).stalled = 0
    intent.action, intent.tile, intent.routed = Act.MOVE, first_step, not world.get(entity, Route).walking
    return first_step != world.get(entity, Position).tile


def _put_down(world: World, entity: Entity, unloading: Unloading, things: list[Entity]) -> bool:
    """Put one of these down, here or as near as can be, and off the ent's way. False if there is no place."""
    intent, here = world.get(entity, Intent), world.get(entity, Position).tile
    for first_step, stand in nearby(world, entity) if world.tick <= unloading.last_tick else ():
        back = believed_path(world, entity, Goal((unloading.obstacle,)), stand).tolist()
        for thing in things:
            if tile := spot_for(world, entity, thing, {*back[1:], *unloading.onward}, stand):
                if not _step_aside(world, entity, first_step):
                    intent.action, intent.thing, intent.tile = Act.PUT_DOWN, thing, tile
                return True
    if things and (behind := _place_behind(world, here, unloading.obstacle)):
        intent.action, intent.thing, intent.tile = Act.PUT_DOWN, things[0], behind
        return True
    return False


def _place_behind(world: World, here: int, obstacle: int) -> int | None:
    """At the end of a blocked corridor, moving the blockage behind itself takes no way from anyone else."""
    tilemap = world.resource(TileMap)
    behind = [tile for tile in open_neighbours(tilemap, here) if tile != obstacle]
    if len(behind) == 1 and is_bare_floor(tilemap, behind[0]) and not tilemap.occupant[behind[0]]:
        harmless = stay_joined(tilemap, behind[0], here) and not _strands_someone(tilemap, behind[0], here)
        return behind[0] if harmless else None
    return None


def _strands_someone(tilemap: TileMap, spot: int, here: int) -> bool:
    """Whether an ent beside the spot would be left with no tile to step to."""
    others = [tile for tile in tilemap.touching(spot) if tile != here and tilemap.occupant[tile] != NO_ENTITY]
    return any(list(open_neighbours(tilemap, tile)) == [spot] for tile in others)
