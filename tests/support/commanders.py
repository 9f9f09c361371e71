"""Opponents and fields that judge the bundled network. `python tests/support/commanders.py` prints its wins."""

import random
from pathlib import Path

import numpy as np

from entworld.systems.nn_command import commander
from entworld.tools.matches import match

RELEASED_NETWORKS = Path(__file__).parent.parent / "compatibility" / "0.1.0-networks"
FIELDS = ("thirteen_roads", "river", "crossroads")


def _hoarding(situation, share):
    return np.where(situation.clock >= share * situation.battle.rules.time_limit, 1, 0.5)[:, None]


@commander
def hoard_a_third(situation):
    return _hoarding(situation, 1 / 3)


@commander
def hoard_half(situation):
    return _hoarding(situation, 1 / 2)


@commander
def hoard_two_thirds(situation):
    return _hoarding(situation, 2 / 3)


@commander
def hoard_220_seconds(situation):
    """The time that does best on `river`."""
    return _hoarding(situation, 220 / situation.battle.rules.time_limit)


@commander
def gather_and_strike(situation):
    """Waits for six squads, then pushes the whole road with the fewest enemies, and stops if its base is in danger."""
    is_whole = situation.graph.on_road[:, list(situation.graph.bases)].all(axis=1)
    danger = (
        situation.along_roads(situation.enemy_strength) - situation.along_roads(situation.strength) + 99 * ~is_whole
    )
    pushing = np.where(danger.argmin(axis=1)[:, None] == np.arange(len(is_whole)), 1, 0.5)
    is_ready = (situation.strength.sum(axis=1) >= 6) | (situation.distance < 0.8)
    is_safe = (situation.enemy_distance > 0.4) | (situation.distance < situation.enemy_distance)
    return np.where((is_ready & is_safe)[:, None], pushing, 0.5)


@commander
def pulse(situation):
    """Advances for 20 s in each minute."""
    return np.where(situation.clock % 60 < 20, 1, 0.5)[:, None]


SCRIPTS = [hoard_a_third, hoard_half, hoard_two_thirds, hoard_220_seconds, gather_and_strike, pulse]


def wins(field, one, other, matches=400, seed=2026, **options):
    """The share that `one` wins over both sides."""
    result = match(field, one, other, matches=matches, swap=True, seed=seed, plugins=SCRIPTS, **options)
    return result["blue"]["wins"] / matches


def released(field):
    return f"net:{RELEASED_NETWORKS / field}.npz"


def new_field(seed):
    """By `generate`, and not by the generator of training, with its own size, forces and wave timing."""
    dice, soldiers = random.Random(f"new field {seed}"), ("assault", "assault", "rifleman", "gunner", "sniper")

    def squads(count):
        return [dice.choices(soldiers, k=dice.randint(4, 6)) for _ in range(count)]

    force = {
        "squads": squads(dice.randint(2, 5)),
        "reinforcements": {"every": dice.randint(12, 35), "sequence": squads(3)},
    }
    field = {"zones": dice.randint(12, 45), "seed": seed, "mirrored": seed % 2 == 0}
    return {"battle": {"generate": field, "forces": {"blue": force, "red": force}}}


if __name__ == "__main__":
    for name in (*FIELDS, "harvest"):
        others = {each: each for each in ("rush", "scripted", "random", *(script.__name__ for script in SCRIPTS))}
        others |= {"release 0.1": released(name)} if name in FIELDS else {}
        print(name, ", ".join(f"{label} {wins(name, 'trained', other):.1%}" for label, other in others.items()))
    for seed in range(21, 31):
        field = new_field(seed)
        shares = ", ".join(f"{other} {wins(field, 'trained', other):.1%}" for other in ("rush", "scripted"))
        print(field["battle"]["generate"], shares)
    for income in (0, 0.5, 1, 2):
        pairs = [("hoard_two_thirds", "rush"), ("hoard_two_thirds", "pulse"), ("rush", "scripted")]
        rules = {"battle.rules.income": income}
        print(f"income {income}", ", ".join(f"{a} v {b} {wins('harvest', a, b, set=rules):.1%}" for a, b in pairs))
