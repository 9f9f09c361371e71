"""How each kind of network tries things out in play, and how likely it was to try them."""

from typing import NamedTuple

import numpy as np

from ...components.battle.zones import ZoneGraph
from ...ecs.fields import Array
from ...systems.nn_command import Situation
from ...systems.nn_command.network import Network
from ...systems.nn_command.plans import FOR_ALL_ROADS, PUSHES, plan_priors, whole_plans
from ...systems.nn_command.products import weighted_sums
from ...systems.nn_command.road_inputs import WHOLE_NAMES, road_inputs
from ...systems.nn_command.shared_network import SharedNetwork, activations, draw_plans, softmax
from ...systems.nn_command.situation import input_names
from .learner import sigmoid


class Attempt(NamedTuple):
    """A row for each match."""

    inputs: Array
    briefing: Array
    """What the critic is told of the situation, from 0 to 1."""
    outputs: Array
    played: Array
    coefficients: Array


class Pace(NamedTuple):
    """Pairs are for the start and the end of a course."""

    noise: tuple[float, float]
    rate: tuple[float, float]
    epochs: int
    batch: int
    late_starts: float
    """The share of matches in which the side holds at first."""
    tolerance: float
    """A later network that tests within this of the best is taken to be no worse."""
    on_points: tuple[float, float] = (1, 1)
    """The worth of a win at the time limit, beside 1 for taking the base."""


class NoisyOutputs:
    """For a network of one field: Gaussian noise on its sums. `noise` is the deviation."""

    pace = Pace(noise=(1.2, 0.5), rate=(2.5e-3, 1e-4), epochs=3, batch=512, late_starts=0.4, tolerance=0.01)
    _DECISIVENESS = 1e-4  # a pull on the outputs, since noise changes nothing where they are saturated
    _IN_STEP = 2.0  # more noise on all roads together, or a halt or a charge of the whole force is seldom tried

    def __init__(self, network: Network) -> None:
        self._network = network

    def attempt(self, situation: Situation, noise: float, dice: np.random.Generator) -> Attempt:
        briefing = situation.inputs()
        inputs = briefing[:, : self._network.width]
        sums = weighted_sums(self._network.activations(inputs)[-2], self._network.layers[-1])
        played = sums + noise * _stretched(dice.standard_normal(sums.shape, np.float32), self._IN_STEP)
        return Attempt(inputs, briefing, sums, played, sigmoid(played))

    def log_likelihood(self, outputs: Array, played: Array, noise: float) -> tuple[Array, Array]:
        """Up to a constant, and its slopes by the outputs."""
        value = -(_stretched(played - outputs, 1 / self._IN_STEP) ** 2).sum(axis=1) / (2 * noise**2)
        return value, _stretched(played - outputs, 1 / self._IN_STEP**2) / noise**2

    def penalty(self, outputs: Array, noise: float) -> tuple[float, Array]:
        """What keeps it exploring, summed over the rows, and the slopes of that."""
        return float(self._DECISIVENESS * (outputs**2).sum()), 2 * self._DECISIVENESS * outputs


def _stretched(rows: Array, factor: float) -> Array:
    """Rows with their means multiplied by a factor, and their differences from those means unchanged."""
    return np.asarray(rows + (factor - 1) * rows.mean(axis=1, keepdims=True))


class DrawnPlans:
    """The shared network draws its plans anyway. `noise` is the weight of a penalty on being sure of one.

    Its tolerance is wide, since the tests do not show what it gains against counters. A win on points is worth less,
    or it learns to sit on a lead in zones, which an enemy that has hoarded its squads can take in the last minute.
    """

    pace = Pace(
        noise=(0.03, 0.006),
        rate=(2e-3, 3e-5),
        epochs=2,
        batch=1024,
        late_starts=0.1,
        tolerance=0.05,
        on_points=(0.8, 0.9),
    )

    def __init__(self, network: SharedNetwork) -> None:
        self._network = network

    def attempt(self, situation: Situation, noise: float, dice: np.random.Generator) -> Attempt:
        values = activations(self._network.layers, inputs := road_inputs(situation))
        plans = draw_plans(softmax(values.scores), situation)
        briefing = np.hstack([inputs.whole, _squashed(values.overview)])
        return Attempt(inputs.flat(), briefing, values.scores, plans, whole_plans(len(situation.graph.roads))[plans])

    def log_likelihood(self, outputs: Array, played: Array, noise: float) -> tuple[Array, Array]:
        odds, chosen = softmax(outputs), (np.arange(len(played)), played)
        slopes = -odds
        slopes[chosen] += 1
        return np.log(odds[chosen] + 1e-30), slopes

    def penalty(self, outputs: Array, noise: float) -> tuple[float, Array]:
        """The Kullback-Leibler divergence of its odds from those of an undecided network."""
        odds, roads = softmax(outputs), (outputs.shape[1] - len(FOR_ALL_ROADS)) // len(PUSHES)
        excess = np.log((odds + 1e-30) / plan_priors(roads))
        divergence = (odds * excess).sum(axis=1, keepdims=True)
        return noise * float(divergence.sum()), noise * (odds * (excess - divergence))


def _squashed(overview: Array) -> Array:
    return np.asarray(overview / (1 + overview))


def rebriefed(briefing: Array, overview: Array) -> Array:
    """A briefing of `DrawnPlans`, with the overview that the network has by now."""
    fresh = briefing.copy()
    fresh[:, _overview_columns(overview)] = _squashed(overview)
    return fresh


def by_overview(by_briefing: Array, overview: Array) -> Array:
    """The slopes of a loss by the overview, from those by the briefing that was made of it."""
    return np.asarray(by_briefing[:, _overview_columns(overview)] / (1 + overview) ** 2)


def _overview_columns(overview: Array) -> slice:
    return slice(len(WHOLE_NAMES), len(WHOLE_NAMES) + overview.shape[1])


Exploration = NoisyOutputs | DrawnPlans


def briefing_width(network: Network | SharedNetwork, graph: ZoneGraph | None) -> int:
    if isinstance(network, SharedNetwork):
        return len(WHOLE_NAMES) + len(network.layers.for_all_roads) - 1
    assert graph
    return len(input_names(graph, "full"))


def exploration_of(network: Network | SharedNetwork) -> Exploration:
    return DrawnPlans(network) if isinstance(network, SharedNetwork) else NoisyOutputs(network)
