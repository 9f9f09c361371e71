"""Sets up a battle: the entities of a match, and more matches in the same world."""

from collections.abc import Sequence

import numpy as np

from ...components.battle.plan import Battle, SquadPlan
from ...components.battle.state import (
    HOLD,
    NOBODY,
    SIDES,
    Board,
    Force,
    March,
    MatchState,
    Order,
    Soldier,
    Squad,
    Volley,
)
from ...ecs import World
from ...ecs.copying import copy_entities
from ...ecs.randomness import stream_seed
from .reinforcements import reinforcements


def open_battle(world: World, battle: Battle) -> None:
    """Give a world its first match, with the opening squads in their bases.

    Each side's commander is the one at its own place in the world's `Commanders`.
    """
    graph = battle.graph
    owners = np.full((1, len(graph.names)), NOBODY, np.int8)
    owners[0, list(graph.bases)] = range(len(SIDES))
    world.add_resource(battle, constant=True)
    world.add_resource(Board(owners, np.full((1, len(SIDES), len(graph.roads)), HOLD)))
    world.create(MatchState(dice=dice_of(world.seed), end_squad=sum(map(len, battle.squads))))
    for side, squads in enumerate(battle.squads):
        first = len(world.table(Squad))
        world.create(Force(0, side, graph.bases[side], side, first, first + len(squads)), name=SIDES[side])
        for number, plan in enumerate(squads, 1):
            _raise_squad(world, battle, plan, side, f"{SIDES[side]}-{number}")
    reinforcements(world)


def _raise_squad(world: World, battle: Battle, plan: SquadPlan, side: int, name: str) -> None:
    row, first = len(world.table(Squad)), len(world.table(Soldier))
    squad = Squad(side=side, due=plan.due, first_soldier=first, end_soldier=first + len(plan.soldiers))
    world.add(world.build(plan.spec, name), squad, Order(), March(), Volley())
    for kind in plan.soldiers:
        soldier = battle.soldier_types[kind]
        entity = world.build(soldier.spec, stem=f"{name}-{soldier.name}")
        fresh = soldier.type
        world.add(entity, Soldier(row, kind, health=fresh.health, speed=fresh.speed, profile=fresh.profile))


def dice_of(seed: int) -> int:
    return stream_seed(seed, "battle")


def multiply_match(world: World, count: int) -> None:
    """Copy a world's one match, users' components included, until it has `count`. The copies have no names."""
    if len(world.table(MatchState)) != 1:
        raise ValueError("only a world with one match can be multiplied")
    squads, soldiers = len(world.table(Squad)), len(world.table(Soldier))
    references = {
        MatchState: {"first_squad": squads, "end_squad": squads},
        Force: {"match": 1, "next_squad": squads, "end_squad": squads},
        Squad: {"match": 1, "first_soldier": soldiers, "end_soldier": soldiers},
        Soldier: {"squad": squads},
    }
    copy_entities(world, np.concatenate([world.table(cls)["entity"] for cls in references]), count - 1)
    for cls, strides in references.items():
        table = world.table(cls)
        match_of_row = np.arange(count).repeat(len(table) // count)
        for column, stride in strides.items():
            table[column] += stride * match_of_row
    board = world.resource(Board)
    board.owners, board.coefficients = board.owners.repeat(count, 0), board.coefficients.repeat(count, 0)


def seed_matches(world: World, seeds: Sequence[int]) -> None:
    """Give the first matches the dice that each would have in a world loaded with that seed."""
    world.table(MatchState)["dice"][: len(seeds)] = [dice_of(seed) for seed in seeds]
