"""The second stage for the shared network: it learns from the score of every plan, and not only from the best.

A pupil gets into situations that its teacher never would. So after each fit it plays, the genetic algorithm solves
what it meets, and it is fitted again to all solutions so far (DAgger; Ross, Gordon and Bagnell, 2011).
"""

import math
import time
from collections.abc import Sequence
from concurrent.futures import Executor
from dataclasses import replace

import numpy as np

from ...ecs.fields import Array
from ...ecs.randomness import stream_seed
from ...systems.nn_command.road_inputs import RoadInputs
from ...systems.nn_command.shared_network import SharedNetwork, softmax
from .adam import batches_over
from .budget import Budget, Report, part_of
from .fitting import Fit
from .presets import Preset
from .shared_learner import SharedLearner
from .solutions import Solutions
from .solving import gather_solutions
from .syllabus import Syllabus

_BATCH = 128
_EPOCHS = 12
_LEAST_STEPS = 300
_SCALE = 2.0  # of an output, to the fitness that it stands for
_RESOLVE = 4.0  # a factor on the outputs after the fit, or it would too often draw a plan that it knows to be worse
_SOLVING = 0.75  # of the time


def score_loss(outputs: Array, scores: Array) -> tuple[float, Array]:
    """The loss of outputs against the fitness of each plan, summed over the rows, and its slopes.

    One part is the squared error of how the plans compare, by which every score teaches. The other is the regret of
    drawing by these outputs, which attends to the few plans that are in the running. By both, a plan counts by its
    mean over situations that look alike, so a gamble that is often best and sometimes fatal loses.
    """
    errors = outputs - _SCALE * scores
    errors = errors - errors.mean(axis=1, keepdims=True)
    odds, missed = softmax(outputs), scores.max(axis=1, keepdims=True) - scores
    regret = (odds * missed).sum(axis=1, keepdims=True)
    plans = scores.shape[1]
    return float((errors**2).sum() / (2 * plans) + regret.sum()), errors / plans + odds * (missed - regret)


def fit_shared(fields: Sequence[Solutions], preset: Preset, seed: int, seconds: float = math.inf) -> Fit:
    """From random weights, to the solutions of both sides of some fields. Its error is the mean `score_loss`."""
    start, budget, dice = time.process_time(), Budget(seconds), np.random.default_rng(seed)
    learner, sizes = SharedLearner.at_random(preset.least_hidden, dice), [len(each) for each in fields]
    epochs = max(_EPOCHS, math.ceil(_LEAST_STEPS / max(sum(sizes) // _BATCH, 1)))
    epochs = min(epochs, math.ceil(preset.most_iterations / sum(sizes)), preset.most_epochs or epochs)
    for epoch in range(epochs):
        error = 0.0
        for batch, pieces in batches_over(sizes, _BATCH, dice):
            gradient = np.zeros_like(learner.weights)
            for field, (rows, _) in zip(fields, pieces):
                values = learner.forward(field.road_inputs[rows])
                loss, slopes = score_loss(values.scores, field.scores[rows])
                gradient, error = gradient + learner.backward(values, slopes / len(batch)), error + loss
            learner.descend(gradient, preset.fit_rate * (1 - epoch / epochs))
        if not budget.left:
            break
    for layer in (learner.layers().pushes, learner.layers().for_all_roads):
        layer *= _RESOLVE
    network = learner.network()
    _ignore_unseen(network, fields)
    return Fit(network, error / sum(sizes), (epoch + 1) * sum(sizes), time.process_time() - start)


def _ignore_unseen(network: SharedNetwork, fields: Sequence[Solutions]) -> None:
    """An input that was 0 in every example would be noise in play."""
    seen = [RoadInputs.of(field.road_inputs) for field in fields]
    network.layers.road[:-1] *= np.any([each.roads.any(axis=(0, 1)) for each in seen], axis=0)[:, None]
    network.layers.whole[:-1] *= np.any([each.whole.any(axis=0) for each in seen], axis=0)[:, None]


def teach(
    syllabus: Syllabus, preset: Preset, pool: Executor, budget: Budget, report: Report
) -> tuple[Fit, list[Solutions]]:
    """Solve and fit by turns. Returns the last fit, and all the solutions."""
    found: list[Solutions] = []
    pupil: SharedNetwork | None = None
    lessons = 1 + preset.own_play
    for lesson in range(lessons):
        time_allowed, fields = budget.share(1 / (lessons - lesson)), syllabus.fields_to_solve(lesson)
        solving = time_allowed.share(_SOLVING)
        each_field = replace(preset, examples=math.ceil(preset.examples / len(fields)))
        for number, field in enumerate(fields):
            told = part_of(report, lesson * len(fields) + number, lessons * len(fields))
            share = solving.share(1 / (len(fields) - number))
            *_, solutions = gather_solutions(syllabus, field, each_field, pool, share, told, pupil, lesson)
            found.append(solutions)
        fitted = fit_shared(_by_roads(found), preset, stream_seed(syllabus.seed, "fit"), time_allowed.left)
        report("Fit", (lesson + 1) / lessons, f"error {fitted.error:.3f}")
        assert isinstance(fitted.network, SharedNetwork)
        pupil = fitted.network
        if not budget.left:
            break
    return fitted, found


def _by_roads(found: list[Solutions]) -> list[Solutions]:
    """Fewer and larger pieces are quicker to fit."""
    shapes = [(each.inputs.shape[1], each.scores.shape[1]) for each in found]
    return [
        Solutions.joined([each for each, its in zip(found, shapes) if its == shape]) for shape in dict.fromkeys(shapes)
    ]
