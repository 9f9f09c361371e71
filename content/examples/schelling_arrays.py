"""The same rule, played out by a kernel on a grid of groups. Then everyone moves at once."""

import numpy as np
from numpy.typing import NDArray
from schelling import Red, Taste

from entworld.components import Mover, TileMap
from entworld.ecs import Phase, World, kernel, system
from entworld.systems.space import free_tiles, move, positions

Numbers = NDArray[np.int64]


@system(Phase.DECIDE, replaces="moving_house")
def moving_house_with_a_kernel(world: World) -> None:
    taste, dice, tilemap = world.resource(Taste), world.random("schelling"), world.resource(TileMap)
    people = world.table(Mover)["entity"]
    homes, groups = positions(world, people), np.full(len(people), 2, np.int8)
    groups[world.rows(Mover, Red)[0]] = 1
    town = np.zeros((tilemap.height, tilemap.width), np.int8)
    town[homes[:, 1], homes[:, 0]] = groups
    order, draws = dice.permutation(len(people)), dice.random(len(people))
    moved = play_out(town, homes, free_tiles(world), order, draws, taste.radius, taste.wanted)
    move(world, people[moved], homes[moved])
    taste.moved = int(moved.sum())


@kernel
def play_out(
    town: NDArray[np.int8],
    homes: Numbers,
    free: Numbers,
    order: Numbers,
    draws: NDArray[np.float64],
    radius: int,
    wanted: int,
) -> NDArray[np.bool_]:
    moved = np.zeros(len(homes), np.bool_)
    for person in order:
        x, y = homes[person, 0], homes[person, 1]
        group, alike = town[y, x], -1
        for row in range(max(y - radius, 0), min(y + radius + 1, town.shape[0])):
            for column in range(max(x - radius, 0), min(x + radius + 1, town.shape[1])):
                alike += town[row, column] == group
        if alike < wanted and len(free):
            choice = int(draws[person] * len(free))
            new_x, new_y = free[choice, 0], free[choice, 1]
            homes[person, 0], homes[person, 1], free[choice, 0], free[choice, 1] = new_x, new_y, x, y
            town[y, x], town[new_y, new_x], moved[person] = 0, group, True
    return moved
