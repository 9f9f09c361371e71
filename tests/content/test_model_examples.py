"""The two forms of each example are one model."""

import numpy as np
import pytest

from entworld.components import Position
from entworld.content import load
from entworld.systems.space import occupants
from entworld.tools.bench.models import EXAMPLES


def share_of_like_neighbours(world):
    grid = occupants(world)[0]
    groups = np.sign(grid) * (1 + (grid > 360))  # the reds are made first
    both = (groups[1:] > 0) & (groups[:-1] > 0)
    return (groups[1:] == groups[:-1])[both].mean()


@pytest.mark.parametrize("name", ["schelling", "schelling_arrays"])
def test_a_mild_taste_segregates_a_town(name):
    world = load(EXAMPLES / f"{name}.yaml", trust=True, set={"side": 30, "each": 360})
    assert share_of_like_neighbours(world) < 0.56
    world.step(20)
    assert share_of_like_neighbours(world) > 0.8 and np.count_nonzero(occupants(world)) == 720


def test_wolves_and_sheep_fare_alike_in_both_forms():
    def numbers(name, seed):
        world = load(EXAMPLES / f"{name}.yaml", trust=True, seed=seed, set={"side": 40, "sheep": 160, "wolves": 80})
        world.step(12)
        names = [world.name_of(entity) for entity, _ in world.query(Position)]
        return [sum(each.startswith(kind) for each in names) for kind in ("sheep", "wolf")]

    plain, arrays = (
        np.mean([numbers(name, seed) for seed in range(8)], axis=0) for name in ("wolf_sheep", "wolf_sheep_arrays")
    )
    assert plain[0] > 300 and plain == pytest.approx(arrays, rel=0.12)
