"""The second stage for the thesis's kind of network: backpropagation fits it to one side's best chromosomes."""

import math
import time
from dataclasses import dataclass

import numpy as np

from ...components.battle.zones import ZoneGraph
from ...content.battle.network_files import MAX_WEIGHTS, AnyNetwork
from ...ecs.fields import Array
from ...ecs.schema.nodes import error_at
from ...systems.nn_command.shared_network import layer_shapes
from ...systems.nn_command.situation import input_names
from .budget import Budget
from .learner import Learner, dense_shapes, sigmoid
from .presets import Preset
from .solutions import Solutions

_MULTIPLIER = 4
_BATCH = 64
_PATIENCE = 500  # epochs without a gain of 1% until it counts as stuck
_NUDGE = 0.03


@dataclass(frozen=True, slots=True)
class Fit:
    network: AnyNetwork
    error: float
    """The sum of squared errors over all examples and outputs, each weighted by its relevance."""
    iterations: int
    cpu_seconds: float


def layer_sizes(graph: ZoneGraph, preset: Preset) -> list[int]:
    hidden = max(len(graph.roads) * (preset.multiplier or _MULTIPLIER), preset.least_hidden)
    return [hidden, hidden, len(graph.roads)]


def check_size(graph: ZoneGraph | None, preset: Preset, scenario: str) -> None:
    """Of the networks for this field, or without one, of the shared network."""
    if graph:
        shapes = dense_shapes([len(input_names(graph, preset.input_set)), *layer_sizes(graph, preset)])
    else:
        shapes = layer_shapes(preset.least_hidden)
    if (count := sum(rows * columns for rows, columns in shapes)) > MAX_WEIGHTS:
        advice = "lower --multiplier, or give the field fewer roads" if graph else "lower least_hidden"
        raise error_at(scenario, f"a network would have {count:,} weights, over the limit of {MAX_WEIGHTS:,}; {advice}")


def squared_error(sums: Array, targets: Array, relevance: Array) -> tuple[float, Array]:
    """The error of the outputs that these sums give, and its slopes by the sums."""
    outputs = sigmoid(sums)
    misses = outputs - targets
    return float((relevance * misses**2).sum()), 2 * relevance * misses * outputs * (1 - outputs)


def fit(examples: Solutions, graph: ZoneGraph, preset: Preset, seed: int, seconds: float = math.inf) -> Fit:
    """Returns the best network that it saw."""
    start, budget, dice = time.process_time(), Budget(seconds), np.random.default_rng(seed)
    inputs = examples.inputs[:, : len(input_names(graph, preset.input_set))].astype(np.float32)
    targets, relevance = examples.coefficients, examples.relevance
    learner = Learner.at_random(inputs, layer_sizes(graph, preset), dice)
    most_epochs = min(math.ceil(preset.most_iterations / len(inputs)), preset.most_epochs or math.inf)
    best, least_error, mark, stuck_for, epochs = learner.weights.copy(), math.inf, math.inf, 0, 0
    while least_error >= preset.target_error and epochs < most_epochs and (budget.left or not epochs):
        order = dice.permutation(len(inputs))
        for rows in (order[at : at + _BATCH] for at in range(0, len(order), _BATCH)):
            values = learner.forward(inputs[rows])
            slopes = squared_error(values[-1], targets[rows], relevance[rows])[1]
            learner.descend(learner.backward(values, slopes / len(rows)), preset.fit_rate)
        epochs += 1
        error = squared_error(learner.forward(inputs)[-1], targets, relevance)[0]
        if error < least_error:
            best, least_error = learner.weights.copy(), error
        mark, stuck_for = (error, 0) if error < 0.99 * mark else (mark, stuck_for + 1)
        if stuck_for == _PATIENCE:
            learner.weights += dice.normal(0, _NUDGE, len(best)).astype(np.float32)
            mark, stuck_for = math.inf, 0
    learner.weights = best
    return Fit(learner.network(preset.input_set), least_error, epochs * len(inputs), time.process_time() - start)
