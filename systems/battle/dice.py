"""A match's dice. They depend on its seed and its clock alone, never on its place in a world."""

from enum import IntEnum

import numpy as np

from ...ecs import kernel
from ...ecs.fields import Array, Row
from ...ecs.jit.kernels import helper
from ...ecs.randomness import mix, roll


class Purpose(IntEnum):
    TACTICS = 0
    FIRE = 1
    RIGHT_OF_WAY = 2
    COMMAND = 3


@helper
def key_for(match: Row, purpose: Purpose, who: int) -> int:
    """The key of this tick's draws for one purpose, by a side or by the match's `who`th squad."""
    return mix(mix(mix(match.dice, np.int64(match.clock)), purpose.value), np.int64(who))  # type: ignore[arg-type]


@kernel(allocates=False)
def roll_for_commanders(matches: Array, side: int, stream: int, draws: Array) -> None:
    """Fill a row of `draws` from [0, 1) for each of these matches."""
    for index in range(len(matches)):
        key = mix(key_for(matches[index], Purpose.COMMAND, side), stream)
        for number in range(draws.shape[1]):
            draws[index, number] = roll(key, number)
