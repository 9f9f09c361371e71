"""The same rules for a whole species at a time."""

import numpy as np
from numpy.typing import NDArray
from wolf_sheep import STEPS, Nature, Sheep, Wolf

from entworld.ecs import Phase, World, kernel, system
from entworld.systems.space import layer, move, positions, remove_many, spawn_many

Numbers = NDArray[np.int64]


@system(Phase.ACT, replaces="living")
def living_as_arrays(world: World) -> None:
    nature, bare = world.resource(Nature), layer(world, "bare")[0]
    sheep, at = world.table(Sheep), wander(world, Sheep, bare.shape)
    grazing = np.flatnonzero(bare[at[:, 1], at[:, 0]] == 0)
    grazing = grazing[places_in_line(world, at[grazing], bare.shape) < bare.size]
    sheep["energy"][grazing] += nature.grass_gives
    bare[at[grazing, 1], at[grazing, 0]] = nature.regrowth
    starve_and_breed(world, "sheep", Sheep, at, nature.sheep_breed)

    flock, at = world.table(Sheep)["entity"], wander(world, Wolf, bare.shape)
    hunters, prey = places_in_line(world, at, bare.shape), places_in_line(world, positions(world, flock), bare.shape)
    world.table(Wolf)["energy"][np.isin(hunters, prey, kind="table")] += nature.sheep_gives
    remove_many(world, flock[np.isin(prey, hunters, kind="table")])
    starve_and_breed(world, "wolf", Wolf, at, nature.wolves_breed)


def wander(world: World, kind: type, shape: tuple[int, ...]) -> Numbers:
    animals = world.table(kind)
    steps = np.array(STEPS).take(world.random("animals").integers(8, size=len(animals)), axis=0)
    at: Numbers = (positions(world, animals["entity"])[:, :2] + steps) % shape[::-1]
    move(world, animals["entity"], at)
    animals["energy"] -= 1
    return at


def places_in_line(world: World, at: Numbers, shape: tuple[int, ...]) -> Numbers:
    """Those on one tile line up at random. A place is the tile's number, plus all the tiles for each one ahead."""
    return line_up(at[:, 1] * shape[1] + at[:, 0], world.random("animals").permutation(len(at)), shape[0] * shape[1])


@kernel
def line_up(tiles: Numbers, order: Numbers, size: int) -> Numbers:
    places, ahead = tiles.copy(), np.zeros(size, np.int64)
    for animal in order:
        places[animal] += size * ahead[tiles[animal]]
        ahead[tiles[animal]] += 1
    return places


def starve_and_breed(world: World, prototype: str, kind: type, at: Numbers, chance: float) -> None:
    animals = world.table(kind)
    starving = animals["energy"] < 0
    breeding = ~starving & (world.random("animals").random(len(animals)) < chance)
    animals["energy"][breeding] /= 2
    energy = animals["energy"][breeding]
    remove_many(world, animals["entity"][starving])
    spawn_many(world, prototype, at[breeding], **{kind.__name__: {"energy": energy}})
