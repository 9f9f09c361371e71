"""Has the walkers in dense traffic keep to lanes, for the rest of their walk."""

import numpy as np

from ...components.abilities import Pursuit
from ...components.battle.siege import Fighter
from ...components.motion import FAR, Mover, Planner
from ...components.tilemap import DIRECTIONS, Grid, TileMap, is_open
from ...components.units import Pedestrian
from ...ecs import Phase, World, kernel, system
from ...ecs.fields import Array
from ...ecs.jit.kernels import inlined
from ..perception.vision import scenery_of
from ..terrain.geometry import corners
from .bodies import NOBODY, Bodies, bodies_by_tile, bodies_of, body

RADIUS, LOOKS_EVERY = 4, 16
_WITH_WAYS_OF_THEIR_OWN = Pedestrian, Pursuit, Planner, Fighter
DENSE, FEWEST = 0.15, 9
"""The share of the open tiles round a walker that walkers must be on, and how many those must be."""


@system(Phase.PLAN, before="route_planning", needs=(Mover, TileMap))
def traffic(world: World) -> None:
    """Put walkers in dense traffic into lanes."""
    if world.count(Mover) < FEWEST or world.count(Pedestrian) == world.count(Mover):
        return
    bodies = bodies_of(world)
    joining = np.zeros(bodies.rows.shape[1], np.bool_)
    _look_round(scenery_of(world).grid, bodies, bodies_by_tile(world, bodies), world.tick, joining)
    rows = bodies.rows[3][joining]
    for others in filter(None, map(world.holders, _WITH_WAYS_OF_THEIR_OWN)) if len(rows) else ():
        rows = rows[[entity not in others for entity in bodies.routes["entity"][rows].tolist()]]
    bodies.routes["in_lanes"][rows] = bodies.routes["stale"][rows] = True


@kernel(allocates=False)
def _look_round(grid: Grid, bodies: Bodies, by_tile: Array, tick: int, joining: Array) -> None:
    for index in range(bodies.rows.shape[1]):
        position, _, _, route = body(bodies, index)
        if not route.walking or route.in_lanes or (route.remaining < FAR and (tick + route.entity) % LOOKS_EVERY):
            continue
        if not _has_room_for_two(grid, position.tile):
            continue
        room = walkers = others = 0
        height = grid.floor_size // grid.stride - 2
        for down in range(max(-RADIUS, -position.y), min(RADIUS, height - 1 - position.y) + 1):
            for right in range(max(-RADIUS, -position.x), min(RADIUS, grid.stride - 3 - position.x) + 1):
                tile = position.tile + down * grid.stride + right
                room += is_open(grid.tiles[tile])
                if by_tile[tile] != NOBODY and bodies.routes[bodies.rows[3, by_tile[tile]]].walking:
                    walkers += 1
                    others += bodies.routes[bodies.rows[3, by_tile[tile]]].errand != route.errand
        # A crowd that is all going one way has no use for lanes back.
        joining[index] = walkers >= max(FEWEST, DENSE * room) and others >= FEWEST // 2


@inlined
def _has_room_for_two(grid: Grid, tile: int) -> bool:
    """In a maze of single file, lanes would only mislead."""
    for way in range(DIRECTIONS):
        one, other = corners(grid, tile, way)
        if is_open(grid.tiles[one]) and is_open(grid.tiles[other]) and is_open(grid.tiles[one + other - tile]):
            return True
    return False
