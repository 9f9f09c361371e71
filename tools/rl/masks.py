"""Which commands each learning ent could carry out."""

from collections.abc import Sequence

import numpy as np

from ...components.motion import Mover
from ...components.things import Held
from ...components.tilemap import DIRECTIONS, NOWHERE, Grid, TileMap
from ...ecs import World, kernel
from ...ecs.fields import NO_ENTITY, Array
from ...systems.movement.bodies import is_mid_step
from ...systems.perception.vision import scenery_of
from ...systems.steps.group_control import CONTROLS, STAND, WAYS
from ...systems.steps.manual_control import can_obey
from ...systems.terrain.geometry import can_step, neighbour
from ...systems.terrain.litter import Litter


def masks_of(world: World, entities: Array, tiles: Array, controls: Sequence[int]) -> Array:
    """`[ent, action]`. One that is in the middle of a step, or whose tile is NOWHERE, can only stand."""
    tilemap, movers = world.resource(TileMap), world.table(Mover)
    masks, present = np.zeros((len(entities), len(controls)), np.int8), np.flatnonzero(tiles)
    rows = np.ascontiguousarray(movers["entity"]).searchsorted(entities[present])
    is_free = np.zeros(len(entities), np.bool_)
    _allow_steps(scenery_of(world).grid, movers, rows, present, tiles, WAYS[list(controls)], is_free, masks)
    free, handy = is_free.nonzero()[0], None
    for action, control in enumerate(controls):
        if control == STAND:
            masks[:, action] = 1
        elif WAYS[control] < 0:
            if CONTROLS[control] == "stairs":
                asked = free[tilemap.stair[tiles[free]] != NOWHERE]
            else:
                asked = handy = (
                    free[_have_things_at_hand(world, entities[free], tiles[free])] if handy is None else handy
                )
            masks[asked, action] = [can_obey(world, entity, CONTROLS[control]) for entity in entities[asked].tolist()]
    return masks


def _have_things_at_hand(world: World, entities: Array, tiles: Array) -> Array:
    litter = world.cache(Litter)
    found = np.zeros(len(entities), np.bool_)
    if litter.on_tile:
        square = np.add.outer([-1, 0, 1], np.array([-1, 0, 1]) * world.resource(TileMap).stride).ravel()
        found |= (litter.sole[tiles[:, None] + square] != NO_ENTITY).any(axis=1)
    if world.has_any(Held):
        found |= np.isin(entities, [held.by for _, held in world.query(Held)])
    return found


@kernel(allocates=False)
def _allow_steps(
    grid: Grid, movers: Array, rows: Array, present: Array, tiles: Array, ways: Array, is_free: Array, masks: Array
) -> None:
    """A step towards a lock or a crate is allowed too, since it tries the keys or picks the crate up."""
    for index in range(len(present)):
        ent, mover = present[index], movers[rows[index]]
        if is_mid_step(mover):
            continue
        tile, costs, is_free[ent] = tiles[ent], mover.costs, True
        for action in range(len(ways)):
            way = ways[action]
            if 0 <= way < grid.moves:
                ahead = grid.tiles[neighbour(grid, tile, way)]
                is_tried = way < DIRECTIONS and (ahead.locked or ahead.clutter > 0)
                masks[ent, action] = is_tried or can_step(grid, tile, way, costs)
