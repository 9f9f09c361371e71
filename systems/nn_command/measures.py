"""What the shared network's inputs are measured in, and how they are brought into the range from 0 to 1."""

from typing import NamedTuple

import numpy as np

from ...ecs.fields import Array, Row
from ...ecs.jit.kernels import inlined

FEW, MANY = 2.0, 6.0  # squads: the halves for a part of a force, and for all of it
VOLLEY = 10.0  # seconds of fire, by which a threat is measured against a squad's health
NEVER = 1e9  # seconds


class Scale(NamedTuple):
    """A battle's own units: the health of a fresh squad, and seconds."""

    squad_health: float
    crossing: float
    time_limit: float
    decide_every: float


def measures(*names: str) -> list[tuple[str, type]]:
    return [(name, np.float32) for name in names]


@inlined
def bounded(amount: float, half: float) -> float:
    amount = max(amount, 0.0)
    return amount / (amount + half)


@inlined
def signed(amount: float, half: float) -> float:
    """A half at 0, where it is steepest."""
    return 0.5 + 0.5 * amount / (abs(amount) + half)


@inlined
def share(part: float, rest: float) -> float:
    """It tends to a half where there is next to nothing."""
    return bounded(part + 0.1, max(rest, 0.0) + 0.1)


@inlined
def seconds_until_due(squad: Row, force: Row, match: Row) -> float:
    """Of a squad in reserve. At 0 or less it waits for room in its base."""
    return float(squad.due - match.clock - force.seconds_gained)


@inlined
def fresh_health(squad: Row, soldiers: Array) -> float:
    """Of a squad in reserve, which has no summary yet."""
    health = 0.0
    for member in range(squad.first_soldier, squad.end_soldier):
        health += soldiers[member].health
    return health
