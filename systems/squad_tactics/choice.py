"""Scores the options, writes each squad's `Order`, and remembers why."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ...components.battle.plan import Battle
from ...components.battle.state import Deed, Order, Service, Squad
from ...components.battle.zones import NO_ROAD
from ...ecs import Entity, Phase, World, kernel, system
from ...ecs.fields import Array
from ...ecs.registry import bare
from ..battle.events import is_told
from ..battle.scoring import total_scores, weighted_terms
from ..battle.threat import fresh_survey, tick_survey
from .options import list_options, row_of


class _Deliberation(NamedTuple):
    tick: int
    options: Array
    terms: dict[str, Array]


def _last_deliberations(world: World) -> dict[int, _Deliberation]:
    return {}


@system(Phase.DECIDE, needs=(Battle,))
def squad_tactics(world: World) -> None:
    """Score what each squad at rest could do, and order the best."""
    options = list_options(world, tick_survey(world))
    if not len(options):
        return
    terms = _weighted_terms(world, options)
    _choose(options, total_scores(options, terms), world.table(Order))
    if is_told(world):
        deliberation = _Deliberation(world.tick, options.copy(), terms)
        world.cache(_last_deliberations).update(dict.fromkeys(options["squad"].tolist(), deliberation))


def _weighted_terms(world: World, options: Array) -> dict[str, Array]:
    return weighted_terms(world, "tactical term", world.resource(Battle).tactics, options)


@kernel(allocates=False)
def _choose(options: Array, scores: Array, orders: Array) -> None:
    best = 0
    for index in range(len(options) + 1):
        if index == len(options) or options[index].squad != options[best].squad:
            option, order = options[best], orders[options[best].squad]
            order.deed, order.road = option.deed, option.road
            order.zone = option.target if option.deed == Deed.ATTACK else option.zone
            best = index
        elif scores[index] > scores[best]:
            best = index


@dataclass(frozen=True, slots=True)
class ScoredOption:
    deed: str
    """`wait`, `attack` or `move`."""
    zone: str
    """Where it would wait, fire or move to."""
    road: str | None
    score: float
    terms: dict[str, float]
    """Each term's share of the score, with its weight."""

    def __str__(self) -> str:
        what = {"wait": "wait in", "attack": "attack", "move": "move to"}[self.deed]
        parts = ", ".join(f"{name} {value:+.2f}" for name, value in self.terms.items() if value)
        return f"{what} {self.zone}{f' by road {self.road}' if self.road else ''}: {self.score:.2f} ({parts})"


@dataclass(frozen=True, slots=True)
class Choice:
    tick: int
    options: list[ScoredOption]
    """The best first, which is the one that it took."""

    def __str__(self) -> str:
        return "\n".join(map(str, self.options))


def why(world: World, squad: Entity | str) -> Choice:
    """The options that a squad weighed when it last chose. One that is dead or in reserve has none.

    Just after loading or a restore, and in a world of many matches, they are those that it would weigh now.
    """
    entity = world.named(squad) if isinstance(squad, str) else squad
    if world.get(entity, Squad).service != Service.ALIVE:
        return Choice(world.tick, [])
    row = row_of(world, entity)
    deliberation = world.cache(_last_deliberations).get(row)
    if deliberation is None:
        present = list_options(world, fresh_survey(world))
        deliberation = _Deliberation(world.tick, present, _weighted_terms(world, present))
    tick, options, terms = deliberation
    graph, scores = world.resource(Battle).graph, total_scores(options, terms)
    scored = []
    for index in np.flatnonzero(options["squad"] == row):
        option, deed = options[index], Deed(options[index]["deed"])
        zone = option["target"] if deed == Deed.ATTACK else option["zone"]
        road = None if option["road"] == NO_ROAD else graph.road_names[option["road"]]
        parts = {bare(name): float(np.broadcast_to(values, scores.shape)[index]) for name, values in terms.items()}
        scored.append(ScoredOption(deed.name.lower(), graph.names[zone], road, float(scores[index]), parts))
    return Choice(tick, sorted(scored, key=lambda each: -each.score))
