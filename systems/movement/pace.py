"""Turns a pace in metres a second into a speed in tiles a tick."""

from ...components.motion import Mover
from ...components.units import Pace, units_of
from ...ecs import Entity, World, on_add


@on_add(Pace)
def set_pace(world: World, entity: Entity) -> None:
    world.get(entity, Mover).speed = world.get(entity, Pace).metres_per_second / units_of(world).top_speed
