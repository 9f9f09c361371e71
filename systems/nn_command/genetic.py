"""The genetic algorithm. A chromosome is a coefficient for each road; many matches evolve theirs in lockstep."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import count
from typing import NamedTuple

import numpy as np

from ...ecs.fields import Array
from .command import commander
from .fitness import Fitness
from .situation import Situation
from .trials import Trials

Evaluate = Callable[[Array], Array]
"""From `[match, gene]` to each match's fitness."""
Draw = Callable[[int], Array]
"""From a count to `[match, count]` new draws from [0, 1)."""

_FIRST_STREAM = 100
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

    def __post_init__(self) -> None:
        if min(self.population, self.evaluations, self.seconds) < 1:
            raise ValueError("population, evaluations and seconds must each be at least 1")


class Solution(NamedTuple):
    """Arrays with a row for each match."""

    coefficients: Array
    fitness: Array
    relevance: Array
    """`[match, road]`, from 0 to 1."""


def evolve(evaluate: Evaluate, draw: Draw, genes: int, population: int, evaluations: int) -> tuple[Array, Array]:
    """All chromosomes that were tried, as `[match, trial, gene]`, and their fitness, as `[match, trial]`.

    With a population as large as the budget, this is a random search.
    """
    tried, scores = [], []
    generation = [draw(genes) for _ in range(min(population, evaluations))]
    while generation:
        tried += generation
        scores += [evaluate(chromosome) for chromosome in generation]
        parents, fitness = np.stack(generation, axis=1), np.stack(scores[-len(generation) :], axis=1)
        generation = [_breed(parents, fitness, draw) for _ in range(min(population, evaluations - len(tried)))]
    return np.stack(tried, axis=1), np.stack(scores, axis=1)


def _breed(parents: Array, fitness: Array, draw: Draw) -> Array:
    """Two parents by roulette, a crossover at one point, and one gene drawn anew."""
    matches, genes = np.arange(len(parents)), parents.shape[2]
    first, second, cut, place, value = draw(5).T
    shifted = fitness - fitness.min(axis=1, keepdims=True)
    wheel = np.cumsum(shifted + _SELECTION_FLOOR * shifted.max(axis=1, keepdims=True) + 1e-12, axis=1)
    mother, father = (
        parents[matches, (wheel < (spin * wheel[:, -1])[:, None]).sum(axis=1)] for spin in (first, second)
    )
    child = np.where(np.arange(genes) < 1 + (cut * (genes - 1)).astype(int)[:, None], mother, father)
    child[matches, (place * genes).astype(int)] = value
    return np.asarray(child)


def solve(situation: Situation, genetics: Genetics) -> Solution:
    streams = count(_FIRST_STREAM)
    tried, fitness = evolve(
        Trials(situation, genetics.fitness, genetics.seconds),
        lambda draws: situation.random(draws, next(streams)),
        len(situation.graph.roads),
        genetics.population,
        genetics.evaluations,
    )
    best = tried[np.arange(len(tried)), fitness.argmax(axis=1)]
    return Solution(
        best, fitness.max(axis=1), _relevance(tried, fitness) if genetics.weigh_genes else np.ones_like(best)
    )


def _relevance(tried: Array, fitness: Array) -> Array:
    """The share of the variance in fitness that each gene explains alone."""
    genes = np.ascontiguousarray(tried.transpose(0, 2, 1))
    genes, scores = genes - genes.mean(axis=2, keepdims=True), (fitness - fitness.mean(axis=1, keepdims=True))[:, None]
    return np.asarray((genes * scores).sum(axis=2) ** 2 / ((genes**2).sum(axis=2) * (scores**2).sum(axis=2) + 1e-9))


@commander
def genetic(situation: Situation) -> Array:
    """Run the genetic algorithm at each decision. It needs no training, and plays a thousand seconds for each ten."""
    return solve(situation, Genetics()).coefficients
