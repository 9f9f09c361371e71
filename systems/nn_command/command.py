"""The commander protocol, and the system that asks commanders for their coefficients."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeAlias, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from ...components.battle.plan import Battle
from ...components.battle.state import BY_HAND, SIDES, Board, Ending, Force, MatchState
from ...ecs import Phase, World, system
from ...ecs.definitions import define
from ...ecs.fields import Array
from ...ecs.schema.nodes import error_at
from ..battle.events import is_told
from ..battle.threat import tick_survey
from ..reporting.event_text import wording
from .network import Network
from .shared_network import SharedNetwork
from .situation import Situation

Commander: TypeAlias = Callable[[Situation], ArrayLike]
"""Gives coefficients from 0 to 1: `[match, road]`, one for each road, or one for all."""
C = TypeVar("C", bound=Commander)

COMMANDED = wording("commanded", "{who} sets its roads to {coefficients}", told=False)


def commander(function: C) -> C:
    """Declare a function of a `Situation` as a commander, which `--blue` and `--red` know by its name."""
    return define(function, "commander")


@dataclass(frozen=True, slots=True)
class Commanders:
    """A constant of the world. `Force.commander` is a place in it."""

    names: tuple[str, ...]
    minds: tuple[Commander, ...]


def last_inputs(world: World) -> dict[int, Array]:
    """A cache: by side, what its network read at its last decision, in a world of one match."""
    return {}


@system(Phase.DECIDE, needs=(Battle, Commanders))
def nn_command(world: World) -> None:
    """Ask each side's commander for a coefficient for each road, when a decision is due."""
    matches, every = world.table(MatchState), world.resource(Battle).rules.decide_every
    due = (matches["clock"] % every == 0) & (matches["ending"] == Ending.NONE.value)
    if not due.any():
        return
    commanders, survey = world.resource(Commanders), tick_survey(world)
    in_command = world.table(Force)["commander"].reshape(-1, len(SIDES))
    decisions = []
    for side in range(len(SIDES)):
        for place in sorted(set(in_command[due, side].tolist()) - {BY_HAND}):
            situation = Situation(world, side, np.flatnonzero(due & (in_command[:, side] == place)), survey)
            mind = commanders.minds[place]
            decisions.append((situation, _checked(mind(situation), situation, commanders.names[place])))
            if isinstance(mind, Network | SharedNetwork) and is_told(world):
                world.cache(last_inputs)[side] = mind.read(situation)
    for situation, coefficients in decisions:  # only now, so that neither side sees the other's decision
        world.resource(Board).coefficients[situation.matches, situation.side] = coefficients
        if is_told(world):
            world.emit("commanded", SIDES[situation.side], coefficients=coefficients[0].round(3).tolist())


def _checked(answer: ArrayLike, situation: Situation, name: str) -> Array:
    shape = len(situation), len(situation.graph.roads)
    if answer is None:
        raise error_at(f"commander {name}", "it returned nothing; it should return its coefficients")
    try:
        coefficients = np.broadcast_to(np.asarray(answer, float), shape)
    except (TypeError, ValueError):
        found = getattr(answer, "shape", None) or repr(answer)
        hint = "; for one number a match, add [:, None]" if found == shape[:1] else ""
        message = f"expected {shape[1]} coefficients for each match, found {found}{hint}"
        raise error_at(f"commander {name}", message) from None
    if not (coefficients.min() >= 0 and coefficients.max() <= 1):
        stray = coefficients[~((coefficients >= 0) & (coefficients <= 1))][0]
        raise error_at(f"commander {name}", f"a coefficient must be from 0 to 1, but one is {stray}")
    return coefficients
