"""Each animal steps to one of its eight neighbours, eats, and starves or breeds. The edges of the field wrap round."""

from typing import Any

from entworld.components import Position, TileMap
from entworld.ecs import Entity, Phase, World, component, keeps_running, resource, system
from entworld.systems.space import layer, move, near

STEPS = [(dx, dy) for dx in (-1, 0, 1) for dy in (-1, 0, 1) if dx or dy]


@component(columnar=True)
class Sheep:
    energy: float


@component(columnar=True)
class Wolf:
    energy: float


@resource
class Nature:
    grass_gives: float = 5
    sheep_gives: float = 13
    regrowth: int = 10
    sheep_breed: float = 0.4
    wolves_breed: float = 0.2


@system(Phase.SENSE)
def growing(world: World) -> None:
    bare, dice = layer(world, "bare"), world.random("grass")
    if world.tick == 1:
        bare[:] = dice.integers(1, world.resource(Nature).regrowth + 1, bare.shape) * (dice.random(bare.shape) < 0.5)
    bare -= bare > 0


@system(Phase.ACT)
def living(world: World) -> None:
    nature, dice, tilemap = world.resource(Nature), world.random("animals"), world.resource(TileMap)
    bare = layer(world, "bare")[0]
    for kind, chance in ((Sheep, nature.sheep_breed), (Wolf, nature.wolves_breed)):
        animals: list[tuple[Entity, Any, Position]] = list(world.query(kind, Position))
        dice.shuffle(animals)
        for animal, body, at in animals:
            dx, dy = STEPS[int(dice.random() * 8)]
            x, y = (at.x + dx) % tilemap.width, (at.y + dy) % tilemap.height
            move(world, animal, (x, y))
            energy = body.energy - 1
            if kind is Sheep and not bare[y, x]:
                energy, bare[y, x] = energy + nature.grass_gives, nature.regrowth
            elif kind is Wolf and (prey := near(world, animal, 0, Sheep)):
                world.remove(prey[int(dice.random() * len(prey))])
                energy += nature.sheep_gives
            if energy < 0:
                world.remove(animal)
                continue
            if dice.random() < chance:
                energy /= 2
                if kind is Sheep:
                    world.spawn("sheep", at=(x, y), Sheep={"energy": energy})
                else:
                    world.spawn("wolf", at=(x, y), Wolf={"energy": energy})
            body.energy = energy


@keeps_running
def some_are_alive(world: World) -> bool:
    return any(world.query(Sheep)) or any(world.query(Wolf))
