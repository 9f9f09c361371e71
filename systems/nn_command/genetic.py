"""The genetic algorithm. A chromosome is a coefficient for each road; many matches evolve theirs in lockstep."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import count
from typing import NamedTuple

import numpy as np

from ...components.battle.state import ADVANCE, FALL_BACK, HOLD
from ...ecs.fields import Array
from .command import commander
from .fitness import Fitness
from .plans import FOR_ALL_ROADS, plan_count, whole_plans
from .situation import Situation
from .trials import Trials

Evaluate = Callable[[Array], Array]
"""From `[match, gene]` to each match's fitness."""
Draw = Callable[[int], Array]
"""From a count to `[match, count]` new draws from [0, 1)."""

_FIRST_STREAM = 100
_PURE_GENES = np.array([FALL_BACK, HOLD, ADVANCE])
_FOUNDERS = 0.7  # the most of the evaluations that go to whole plans
_SELECTION_FLOOR = 0.05
"""The worst chromosome's fitness after the shift, as a share of the spread."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Genetics:
    """The settings of the genetic algorithm."""

    population: int = 10
    evaluations: int = 50
    seconds: int = 20
    """How long each chromosome is played."""
    fitness: Fitness = Fitness(enemy_health=-1.0, victory=5.0)
    weigh_genes: bool = True
    """Whether a solution says how much each gene mattered. Most roads do not, in a given situation."""
    whole_plans: bool = True
    """Whether it starts from whole plans and breeds from the best so far. The thesis starts from random chromosomes."""

    def __post_init__(self) -> None:
        if min(self.population, self.evaluations, self.seconds) < 1:
            raise ValueError("population, evaluations and seconds must each be at least 1")


class Solution(NamedTuple):
    """Arrays with a row for each match."""

    coefficients: Array
    fitness: Array
    relevance: Array
    """`[match, road]`, from 0 to 1."""
    scores: Array
    """`[match, plan]`: the fitness of every whole plan, if that was asked for, and otherwise no columns."""


def evolve(
    evaluate: Evaluate, draw: Draw, genes: int, population: int, evaluations: int, founders: Sequence[Array] = ()
) -> tuple[Array, Array]:
    """All chromosomes that were tried, as `[match, trial, gene]`, and their fitness, as `[match, trial]`.

    Without `founders` this is the thesis's algorithm: it starts at random, and each generation replaces the last.
    With a population as large as the budget, that is a random search. With them, the parents are the best so far,
    and a new gene is one of those that whole plans are made of.
    """
    tried, scores = [], []
    generation = list(founders) or [draw(genes) for _ in range(min(population, evaluations))]
    while generation:
        tried += generation
        scores += [evaluate(chromosome) for chromosome in generation]
        eligible = len(tried) if founders else len(generation)
        parents, fitness = np.stack(tried[-eligible:], axis=1), np.stack(scores[-eligible:], axis=1)
        if founders:
            best = np.arange(len(parents))[:, None], np.argsort(-fitness, axis=1, kind="stable")[:, :population]
            parents, fitness = parents[best], fitness[best]
        children = min(population, evaluations - len(tried))
        generation = [_breed(parents, fitness, draw, _PURE_GENES if founders else None) for _ in range(children)]
    return np.stack(tried, axis=1), np.stack(scores, axis=1)


def _breed(parents: Array, fitness: Array, draw: Draw, alleles: Array | None) -> Array:
    """Two parents by roulette, a crossover at one point, and one gene drawn anew, from `alleles` if given."""
    matches, genes = np.arange(len(parents)), parents.shape[2]
    first, second, cut, place, value = draw(5).T
    shifted = fitness - fitness.min(axis=1, keepdims=True)
    wheel = np.cumsum(shifted + _SELECTION_FLOOR * shifted.max(axis=1, keepdims=True) + 1e-12, axis=1)
    mother, father = (
        parents[matches, (wheel < (spin * wheel[:, -1])[:, None]).sum(axis=1)] for spin in (first, second)
    )
    child = np.where(np.arange(genes) < 1 + (cut * (genes - 1)).astype(int)[:, None], mother, father)
    child[matches, (place * genes).astype(int)] = (
        value if alleles is None else alleles[(value * len(alleles)).astype(int)]
    )
    return np.asarray(child)


def _founders(situation: Situation, draw: Draw, most: int) -> list[Array]:
    """The whole plans in their order. If they are too many, those for all roads and a random choice of the others."""
    plans = whole_plans(len(situation.graph.roads))
    order = np.tile(np.arange(len(plans)), (len(situation), 1))
    if len(plans) > most:
        order[:, len(FOR_ALL_ROADS) :] = len(FOR_ALL_ROADS) + draw(len(plans) - len(FOR_ALL_ROADS)).argsort(axis=1)
    return [plans[column] for column in order.T[:most]]


def solve(situation: Situation, genetics: Genetics, *, every_plan: bool = False) -> Solution:
    """With `every_plan`, a search from whole plans tries and reports them all, even if that exceeds its evaluations."""
    streams, roads = count(_FIRST_STREAM), len(situation.graph.roads)

    def draw(draws: int) -> Array:
        return situation.random(draws, next(streams))

    most = plan_count(roads) if every_plan else math.ceil(_FOUNDERS * genetics.evaluations)
    founders = _founders(situation, draw, most) if genetics.whole_plans else []
    trials = Trials(situation, genetics.fitness, genetics.seconds)
    tried, fitness = evolve(trials, draw, roads, genetics.population, genetics.evaluations, founders)
    # Of equals, the one that stirs the fewest roads: what it leaves to chance went well only by the trial's dice.
    stirred = np.abs(tried - HOLD).sum(axis=2) * genetics.whole_plans
    best = tried[np.arange(len(tried)), np.lexsort((stirred, -fitness))[:, 0]]
    relevance = _relevance(tried, fitness) if genetics.weigh_genes else np.ones_like(best)
    return Solution(best, fitness.max(axis=1), relevance, fitness[:, : len(founders) * every_plan])


def _relevance(tried: Array, fitness: Array) -> Array:
    """The share of the variance in fitness that each gene explains alone."""
    genes = np.ascontiguousarray(tried.transpose(0, 2, 1))
    genes, scores = genes - genes.mean(axis=2, keepdims=True), (fitness - fitness.mean(axis=1, keepdims=True))[:, None]
    return np.asarray((genes * scores).sum(axis=2) ** 2 / ((genes**2).sum(axis=2) * (scores**2).sum(axis=2) + 1e-9))


@commander
def genetic(situation: Situation) -> Array:
    """Run the genetic algorithm at each decision. It needs no training, and plays a thousand seconds for each ten."""
    return solve(situation, Genetics()).coefficients
