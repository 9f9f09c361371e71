"""The settings of all three stages."""

from dataclasses import dataclass
from typing import get_args

from ...ecs.schema.nodes import unknown
from ...systems.nn_command.fitness import Fitness
from ...systems.nn_command.genetic import Genetics
from ...systems.nn_command.situation import InputSet
from .opponents import BASELINES

_LEAST = {
    "multiplier": 1,
    "examples": 0,
    "similar": 0,
    "most_iterations": 1,
    "most_epochs": 1,
    "fit_rate": 0,
    "rounds": 0,
    "least_hidden": 1,
    "own_play": 0,
}


@dataclass(frozen=True, slots=True, kw_only=True)
class Preset:
    """Change one with `dataclasses.replace`, or make one with keywords."""

    inputs: InputSet | None = None
    """This or `multiplier` asks for the thesis's kind of network, for one side of one field, and not the shared one."""
    multiplier: int | None = None
    """Each of its two hidden layers has this many units for each road."""
    least_hidden: int = 64
    """And at least this many. The shared network's layers have just this many."""

    genetics: Genetics = Genetics()
    examples: int = 1000
    """Solutions for each side."""
    similar: float = 0.05
    """Two situations are similar if no input differs by more."""
    sparring: tuple[str, ...] = ("rush", "random", "scripted")
    """Whom the genetic algorithm plays while it solves, beside itself."""
    own_play: int = 5
    """How often the shared network then plays, and as many examples again are solved from what it meets."""

    target_error: float = 0.03
    """Fitting ends when the sum of squared errors, over all examples and outputs, is lower."""
    most_iterations: int = 12_000_000
    """An iteration shows the network one example."""
    most_epochs: int | None = 40
    fit_rate: float = 0.003

    rounds: int = 1200
    """Of improvement by play."""

    def __post_init__(self) -> None:
        for name, least in _LEAST.items():
            if (value := getattr(self, name)) is not None and not value >= least:
                raise ValueError(f"{name} must be at least {least}, not {value}")
        if self.inputs is not None and self.inputs not in get_args(InputSet):
            raise ValueError(unknown("set of inputs", self.inputs, get_args(InputSet)))
        for name in self.sparring:
            if name not in BASELINES:
                raise ValueError(unknown("sparring partner", name, BASELINES))

    @property
    def is_shared(self) -> bool:
        return self.inputs is None and self.multiplier is None

    @property
    def input_set(self) -> InputSet:
        return self.inputs or "full"


PRESETS = {
    "default": Preset(),
    "thesis": Preset(
        # Published: these inputs, the genetic algorithm's numbers, its five measures, the error and the limit.
        inputs="thesis",
        least_hidden=1,
        genetics=Genetics(
            population=10, evaluations=50, seconds=10, fitness=Fitness(), weigh_genes=False, whole_plans=False
        ),
        sparring=(),
        target_error=0.03,
        most_iterations=12_000_000,
        most_epochs=None,
        rounds=0,
        # Chosen from the ranges that the thesis tried.
        examples=9,
        multiplier=3,
        # Ours, as the thesis gives none: these two, the weights in `Fitness`, and Adam as the rule for a step.
        similar=0.05,
        fit_rate=0.01,
    ),
}
