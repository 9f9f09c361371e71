"""Has an ent open a closed door that its next step leads through or past."""

from ...components.motion import Act, Mover
from ...components.tilemap import Grid, TileMap
from ...ecs import Phase, World, kernel, system
from ...ecs.fields import NO_ENTITY
from ..perception.vision import scenery_of
from ..terrain.geometry import NOT_A_STEP, can_step, closed_door_on, way_to
from .bodies import Bodies, bodies_of, body


@system(Phase.PLAN, after="going_round", before="untangling", needs=(Mover, TileMap))
def opening_doors(world: World) -> None:
    """Have an ent open a closed door before it steps through."""
    if world.resource(TileMap).closed_doors:
        _open_first(scenery_of(world).grid, bodies_of(world))


@kernel(allocates=False)
def _open_first(grid: Grid, bodies: Bodies) -> None:
    for index in range(bodies.rows.shape[1]):
        position, mover, intent, _ = body(bodies, index)
        way = way_to(grid, position.tile, intent.tile) if intent.action == Act.MOVE else NOT_A_STEP
        if way != NOT_A_STEP and can_step(grid, position.tile, way, mover.costs):
            door = closed_door_on(grid, position.tile, way)
            if door:
                intent.action, intent.tile, intent.thing = Act.OPEN, door, NO_ENTITY
