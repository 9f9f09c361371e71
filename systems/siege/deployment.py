"""Soldiers come onto the map when their squad joins the battle, and leave it when they fall."""

from collections.abc import Iterator, Sequence

import numpy as np

from ...components.abilities import Pursuit, Unloading
from ...components.battle.plan import Battle
from ...components.battle.siege import Battleground, Fighter
from ...components.battle.state import Service, Soldier, Squad
from ...components.motion import Mover, Position
from ...components.tilemap import NOWHERE, Terrain, TileMap, is_open
from ...ecs import Entity, Phase, World, system
from ...ecs.schema.prototypes import EntitySpec
from ...ecs.schema.reading import Reader
from ..brain.tasks import drop_all_tasks
from ..fighting.health import fall, witness_death
from ..navigation.goals import stay_here
from ..terrain.placing import put_at
from .equipment import equip_soldiers


def embody_soldiers(world: World, bodies: Sequence[EntitySpec]) -> None:
    """Make every soldier of a new match an ent, with the body for its type, and put the first on the map."""
    rules, sides, reader = world.resource(Battleground).rules, world.table(Squad)["side"], Reader(world)
    for entity, squad, kind, speed in world.table(Soldier)[["entity", "squad", "kind", "speed"]].tolist():
        side = int(sides[squad])
        world.add(entity, Fighter(side), *world.prototypes.build(bodies[kind], reader))
        if not world.has(entity, Mover):
            world.add(entity, Mover())
        mover = world.get(entity, Mover)
        mover.team, mover.speed = side + 1, min(max(speed / rules.metres, 0.01), mover.speed)
    equip_soldiers(world)
    deployment(world)


def locate_soldiers(world: World) -> None:
    fighters, (own, placed) = world.table(Fighter), world.rows(Fighter, Position)
    fighters["tile"] = NOWHERE
    fighters["tile"][own] = world.table(Position)["tile"][placed]
    fighters["tile"][world.table(Soldier)["service"] == Service.RESERVE.value] = NOWHERE  # even if placed by hand


@system(Phase.SETTLE, after="reinforcements", before="outcome", needs=(Battleground,))
def deployment(world: World) -> None:
    """Put the soldiers of a squad that has joined the siege onto the map."""
    fighters = world.table(Fighter)
    arriving = (world.table(Soldier)["service"] == Service.ALIVE.value) & (fighters["tile"] == NOWHERE)
    if arriving.any():
        free = [_free_tiles(world, base) for base in world.resource(Battle).graph.bases]
        for entity, side in fighters[["entity", "side"]][arriving].tolist():
            if tile := next(free[side], NOWHERE):
                put_at(world, entity, tile)
        locate_soldiers(world)


def _free_tiles(world: World, zone: int) -> Iterator[int]:
    """From the middle of a zone outwards, and if it is full, on into the next."""
    tilemap, reached = world.resource(TileMap), world.resource(Battleground).spots_of(zone).tolist()
    seen = set(reached)
    for tile in reached:
        if is_open(tilemap.tiles[tile]) and not tilemap.occupant[tile]:
            yield tile
        for beside in tilemap.neighbours(tile):
            record = tilemap.tiles[beside]
            if beside not in seen and record["terrain"] != Terrain.WALL and not record["locked"]:
                seen.add(beside)
                reached.append(beside)


@system(Phase.ACT, after="casualties", needs=(Battleground,))
def falling(world: World) -> None:
    """Take dead soldiers off the map, and drop what they held."""
    fighters = world.table(Fighter)
    fallen = (world.table(Soldier)["service"] == Service.DEAD.value) & (fighters["tile"] != NOWHERE)
    for row in np.flatnonzero(fallen):
        _fall(world, int(fighters["entity"][row]))
        fighters["tile"][row] = fighters["station"][row] = NOWHERE
        fighters["pursues_until"][row] = 0


def _fall(world: World, soldier: Entity) -> None:
    drop_all_tasks(world, soldier)
    world.discard(soldier, Pursuit)
    world.discard(soldier, Unloading)
    stay_here(world, soldier)
    tile = fall(world, soldier)
    world.discard(soldier, Position)
    witness_death(world, soldier, tile)
