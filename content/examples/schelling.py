"""In random order, each person with too few of their own group near moves to a free tile."""

from entworld.components import Mover, Position
from entworld.ecs import Phase, World, component, keeps_running, resource, system
from entworld.systems.space import free_tiles, move, near


@component(columnar=True)
class Red:
    pass


@component(columnar=True)
class Blue:
    pass


@resource
class Taste:
    radius: int = 2
    wanted: int = 8
    moved: int = -1


@system(Phase.DECIDE)
def moving_house(world: World) -> None:
    taste, dice, free = world.resource(Taste), world.random("schelling"), free_tiles(world).tolist()
    taste.moved = 0
    for person in dice.permutation(world.table(Mover)["entity"]).tolist():
        group = Red if world.has(person, Red) else Blue
        if len(near(world, person, taste.radius, group)) < taste.wanted and free:
            at, choice = world.get(person, Position), int(dice.random() * len(free))
            home, free[choice] = free[choice], [at.x, at.y, at.floor]
            move(world, person, home)
            taste.moved += 1


@keeps_running
def someone_has_moved(world: World) -> bool:
    return world.resource(Taste).moved != 0
