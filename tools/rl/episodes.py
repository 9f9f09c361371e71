"""Matches that advance from decision to decision, and start again one by one. All the environments share this."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from ...components.battle.plan import Battle
from ...components.battle.state import BY_HAND, NOBODY, SIDES, Board, Ending, Force, MatchState, Soldier, Squad
from ...content.loading.scenario import Scenario, Source
from ...ecs import Snapshot, World
from ...ecs.fields import Array
from ...ecs.schema.nodes import error_at, unknown
from ...ecs.state.freezing import thaw
from ...systems.battle.outcome import side_name
from ...systems.battle.setup import dice_of
from ...systems.battle.threat import fresh_survey
from ...systems.nn_command.situation import Situation
from ...systems.timeline import Timeline
from ..arena import Arena, load_recommanded
from ..parallel.recipe import Recipe
from ..running import last_tick
from .controls import CONTROLS
from .copying import portable_state, take_up_state
from .observers import OBSERVERS

Reward = Callable[[Situation, Situation, Array], ArrayLike]
"""Of one side's situations before and after a step, and its outcome: 1 for a win, -1 for a loss, else 0."""
Observation = Literal["inputs", "thesis", "graph"]
Actions = Literal["coefficients", "orders"]

RENDERING: dict[str, Any] = {"render_modes": ["rgb_array"], "render_fps": 2}
_SEED_LIMIT = 2**31


@dataclass(frozen=True, slots=True)
class Step:
    """Each array has a row for each match."""

    rewards: dict[int, Array]
    terminated: Array
    truncated: Array


def win(before: Situation, after: Situation, outcome: Array) -> Array:
    return outcome


def next_seed(given: int | None, dice: np.random.Generator) -> int:
    """A given seed is the match's own, as in `entworld run --seed`."""
    return int(dice.integers(_SEED_LIMIT)) if given is None else given


def checked_render_mode(mode: str | None) -> str | None:
    return mode and str(_chosen("render_mode", mode, {each: each for each in RENDERING["render_modes"]}))


def rendered(world: World, mode: str | None) -> Array | None:
    """As `[y, x, colour]`. It needs no display."""
    from ..viewer import picture

    return np.array(picture(world).convert("RGB")) if mode else None


def _chosen(what: str, name: str, choices: Mapping[str, Any]) -> Any:
    if name not in choices:
        raise error_at(what, unknown("choice", name, choices))
    return choices[name]


class Episodes:
    def __init__(
        self,
        scenario: Source,
        size: int,
        learners: Sequence[str],
        *,
        opponent: str | None = None,
        observation: Observation = "inputs",
        actions: Actions = "coefficients",
        reward: Reward = win,
        seconds: int | None = None,
        **loading: Any,
    ) -> None:
        """`seconds` pass in a step: by default, those between a commander's decisions."""
        self.sides: list[int] = [_chosen("side", name, {n: s for s, n in enumerate(SIDES)}) for name in learners]
        if size < 1 or (seconds is not None and seconds < 1):
            raise ValueError("there must be at least one match, and at least one second in a step")
        recipe = Recipe.of(scenario, **loading)
        # A learner's side needs no commander, and the scenario's may not exist yet.
        commanded = recipe.commanded(*("hold" if name in learners else opponent for name in SIDES)).packed()
        self._plan = commanded, size, observation, actions, reward, seconds
        self._set_up(load_recommanded(recipe, commanded))

    def __getstate__(self) -> tuple[Any, ...]:
        return self.sides, self._plan, portable_state(self.world) if self._situations else None

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        self.sides, self._plan, present = state
        self._set_up(self._plan[0].load())
        if present:
            take_up_state(self.world, present)
            self._look()

    def _set_up(self, loaded: World) -> None:
        _, size, observation, actions, reward, seconds = self._plan
        if size > 1 and (timeline := loaded.try_resource(Timeline)) and timeline.entries:
            raise error_at(loaded.resource(Scenario).name, "many matches in one world cannot share a timeline")
        self.world = Arena(loaded, size).world
        self.battle = self.world.resource(Battle)
        self.observer = _chosen("observation", observation, OBSERVERS)(self.world)
        self.control = _chosen("actions", actions, CONTROLS)(self.world)
        self._reward, self._seconds = reward, seconds or self.battle.rules.decide_every
        self._limit = min(self.battle.rules.time_limit, last_tick(loaded) or self.battle.rules.time_limit)
        self.world.table(Force)["commander"][np.isin(self.world.table(Force)["side"], self.sides)] = BY_HAND
        self._start = self.world.snapshot()
        self._entities = np.hstack(
            [self.world.table(cls)["entity"].reshape(size, -1) for cls in (MatchState, Force, Squad, Soldier)]
        )
        self._situations: dict[int, Situation] = {}

    def reset(self, seeds: Mapping[int, int]) -> None:
        """Start these matches anew, each with its seed, and leave the others as they are."""
        matches = list(seeds)
        if len(matches) == len(self._entities):
            self.world.restore(self._start)
        elif not self._situations:
            raise RuntimeError("the first reset must be of all matches")
        else:
            self._rewind(matches)
        self.world.table(MatchState)["dice"][matches] = [dice_of(seed) for seed in seeds.values()]
        self._look()

    def _rewind(self, matches: list[int]) -> None:
        before, start = self.world.resource(Board), thaw(self._start.resources[Board])
        before.owners[matches], before.coefficients[matches] = start.owners[matches], start.coefficients[matches]
        self.world.restore(_spliced(self.world.snapshot(), self._start, self._entities[matches].ravel()))

    def _look(self) -> None:
        survey = fresh_survey(self.world)
        self._situations = {side: Situation(self.world, side, survey=survey) for side in self.sides}
        for situation in self._situations.values():  # read now, since it will serve as "before"
            _ = situation.clock, situation.coefficients, situation.held, situation.enemy_held

    @property
    def over(self) -> Array:
        matches = self.world.table(MatchState)
        return np.asarray((matches["ending"] != Ending.NONE.value) | (matches["clock"] >= self._limit))

    def step(self, actions: Mapping[int, ArrayLike]) -> Step:
        """`actions` has a row for each match, by side. Matches that are over stay as they are."""
        if not self._situations:
            raise RuntimeError("call reset() before step()")
        checked = {side: self.control.checked(side, action) for side, action in actions.items()}
        for side, action in checked.items():
            self.control.apply(side, action)
        going, before = ~self.over, self._situations
        for _ in range(self._seconds):
            if self.over.all():
                break
            self.world.step()
            matches = self.world.table(MatchState)
            matches["ending"][self.over & (matches["ending"] == Ending.NONE.value)] = Ending.DRAW  # out of `ticks`
        self._look()
        matches, ended, rewards = self.world.table(MatchState), going & self.over, {}
        for side in self.sides:
            outcome = np.where(matches["winner"] == side, 1.0, -1.0) * (ended & (matches["winner"] != NOBODY))
            rewards[side] = np.where(going, self._reward(before[side], self._situations[side], outcome + 0.0), 0.0)
        is_cut_short = self._limit < self.battle.rules.time_limit
        cut = ended & is_cut_short & (matches["clock"] >= self._limit) & (matches["ending"] != Ending.BASE.value)
        return Step(rewards, ended & ~cut, cut)

    def observe(self, side: int) -> Any:
        if not self._situations:
            raise RuntimeError("call reset() first")
        return self.observer.observe(self._situations[side])

    def result(self, match: int) -> dict[str, Any]:
        """For the `info` of a match that is over."""
        row = self.world.table(MatchState)[match]
        winner, ending = side_name(row["winner"]) or "", Ending(row["ending"]).name.lower()
        return {"winner": winner, "ending": ending, "seconds": int(row["clock"])}


def _spliced(now: Snapshot, start: Snapshot, entities: Array) -> Snapshot:
    """The present, except that these entities have the components that they started with, users' own included."""
    tables, plain, rewound, same_layout = {}, {}, set(entities.tolist()), now.layout is start.layout
    for cls in dict.fromkeys([*now.tables, *start.tables]):
        none = (now.tables | start.tables)[cls][:0]
        present, past = now.tables.get(cls, none), start.tables.get(cls, none)
        if same_layout:
            rows = np.flatnonzero(np.isin(present["entity"], entities))
            present[rows], tables[cls] = past[rows], present
        else:
            parts = present[~np.isin(present["entity"], entities)], past[np.isin(past["entity"], entities)]
            tables[cls] = np.sort(np.concatenate(parts, dtype=none.dtype), order="entity")
    for cls in dict.fromkeys([*now.plain, *start.plain]):
        plain[cls] = {entity: value for entity, value in now.plain.get(cls, {}).items() if entity not in rewound}
        plain[cls] |= {entity: value for entity, value in start.plain.get(cls, {}).items() if entity in rewound}
    return replace(now, tables=tables, plain=plain, layout=now.layout if same_layout else None)
