"""Fighters for tests, and a fight whose two sides mirror each other.

`python tests/support/fights.py 2000` plays it until so many seeds are decided, for each order of making the ents.
"""

import sys
from collections import Counter
from itertools import count

from entworld.components import Faction
from entworld.tools.testing import scene

FACTIONS = {"west": {"hostile": ["east"]}, "east": {}, "neutral": {}}
SWORD = {"damage": 20, "best": [0, 1], "reach": 1.9, "melee": True}
BOW = {"damage": 10, "best": [0, 5], "reach": 7}
ENEMY = {"hostile": True}
FIGHT = {"when": {"sees": ENEMY}, "priority": 80, "do": [{"attack": ENEMY}]}
ARENA = """
...............
...t.......t...
.....#...#.....
...............
.....#...#.....
...t.......t...
...............
"""
RANKS = [((0, 1), "sword"), ((1, 3), "sword"), ((0, 5), "sword"), ((0, 3), "bow")]
ORDERS = ("west first", "east first")


def fighter(at, faction, *steps, points=100, weapons=None, **keys):
    armed = {"weapons": {"sword": SWORD} if weapons is None else weapons}
    own = {"is": "ent", "at": at, "faction": faction, "Health": {"points": points}, "Armed": armed}
    return own | {"do": list(steps), **keys}


def mirrored(seed, order):
    """The winner, or None."""
    sides = {}
    for side, facing in (("west", "east"), ("east", "west")):
        behaviours = {"fight": FIGHT, "advance": {"do": [{"wander": "middle"}]}}
        senses = {"facing": facing, "Sight": {"radius": 8, "cone": 120}, "Hearing": {}, "behaviours": behaviours}
        sides[side] = [
            (
                f"{side}{number}",
                fighter(
                    [x if side == "west" else 14 - x, y],
                    side,
                    weapons={arm: SWORD if arm == "sword" else BOW},
                    **senses,
                ),
            )
            for number, ((x, y), arm) in enumerate(RANKS)
        ]
    west, east = sides.values()
    made = west + east if order == ORDERS[0] else east + west
    areas = {"middle": [[6, 0], [8, 6]]}
    world = scene(ARENA, dict(made), legend={"t": "table"}, areas=areas, factions=FACTIONS, seed=seed).world
    while world.tick < 500 and len(left := {each.name for _, each in world.query(Faction)}) == 2:
        world.step()
    return left.pop() if len(left) == 1 else None


def tally(decided, order, first_seed=0):
    wins = Counter()
    for seed in count(first_seed):
        if wins["west"] + wins["east"] == decided:
            return wins
        wins[mirrored(seed, order)] += 1


if __name__ == "__main__":
    for number, order in enumerate(ORDERS):
        wins = tally(int(sys.argv[1]), order, number * 1_000_000)
        print(f"{order}: west {wins['west']}, east {wins['east']}, undecided {wins[None]}", flush=True)
