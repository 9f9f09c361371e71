"""Minds: behaviours with priorities, interrupts and sleep, all kept as plain data."""

from ...components.minds import Condition, Score, Step
from .actor import Actor
from .behaviours import Behaviour, Outcome, behaviour, condition, score
from .running import BehaviourError

__all__ = [
    "Actor",
    "Behaviour",
    "BehaviourError",
    "Condition",
    "Outcome",
    "Score",
    "Step",
    "behaviour",
    "condition",
    "score",
]
