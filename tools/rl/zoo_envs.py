"""Both sides at once, for PettingZoo: as two commanders, or with each squad an agent."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from gymnasium import spaces
from gymnasium.utils.seeding import np_random
from pettingzoo import ParallelEnv  # type: ignore[import-untyped]

from ...components.battle.state import SIDES, Service, Squad
from ...content.loading.scenario import Source
from ...ecs import World
from .controls import NO_ORDER, squad_rows
from .episodes import RENDERING, Episodes, Step, checked_render_mode, next_seed, rendered
from .gym_envs import DEFAULT_FIELD, Info, info_of
from .observers import row_of

ByAgent = dict[str, Any]


class _BothSides(ParallelEnv):  # type: ignore[misc]
    observation_spaces: dict[str, spaces.Space[Any]]
    action_spaces: dict[str, spaces.Space[Any]]

    def __init__(self, scenario: Source, name: str, render_mode: str | None = None, **options: Any) -> None:
        if "opponent" in options:
            raise TypeError("here both sides learn; for a fixed opponent use BattleEnv")
        self.metadata = {"name": name, "is_parallelizable": True, **RENDERING}
        self.render_mode = checked_render_mode(render_mode)
        self._episodes = Episodes(scenario, 1, SIDES, **options)
        self._dice = np_random()[0]
        self.agents: list[str] = []
        self._views = spaces.Tuple([self._episodes.observer.space(side) for side in range(len(SIDES))])
        self.state_space = spaces.flatten_space(self._views)

    @property
    def world(self) -> World:
        return self._episodes.world

    def state(self) -> Any:
        """Blue's observation and red's, end to end."""
        return spaces.flatten(self._views, tuple(row_of(self._episodes.observe(side)) for side in range(len(SIDES))))

    def observation_space(self, agent: str) -> spaces.Space[Any]:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space[Any]:
        return self.action_spaces[agent]

    def render(self) -> Any:
        return rendered(self.world, self.render_mode)

    def _begin(self, seed: int | None) -> None:
        if seed is not None:
            self._dice = np_random(seed)[0]
        self._episodes.reset({0: next_seed(seed, self._dice)})

    def _advance(self, actions: Mapping[int, Any]) -> Step:
        if not self.agents:
            raise RuntimeError("no match is going on; call reset()")
        return self._episodes.step({side: np.asarray(action)[None] for side, action in actions.items()})

    def _check_agents(self, actions: ByAgent) -> None:
        if strays := actions.keys() - self.action_spaces.keys():
            raise ValueError(f"there is no agent {min(map(repr, strays))}")


class CommandersEnv(_BothSides):
    """The agents are `blue` and `red`. One that gives no action keeps to its last.

    Keywords are `observation`, `actions`, `reward` and `seconds`, and those of `load`.
    """

    def __init__(self, scenario: Source = DEFAULT_FIELD, **options: Any) -> None:
        super().__init__(scenario, "entworld_commanders_v0", **options)
        self.possible_agents = list(SIDES)
        self.observation_spaces = {name: self._episodes.observer.space(side) for side, name in enumerate(SIDES)}
        self.action_spaces = {name: self._episodes.control.space(side) for side, name in enumerate(SIDES)}

    def reset(self, seed: int | None = None, options: Info | None = None) -> tuple[ByAgent, ByAgent]:
        self._begin(seed)
        self.agents = list(SIDES)
        return self._look()

    def step(self, actions: ByAgent) -> tuple[ByAgent, ByAgent, ByAgent, ByAgent, ByAgent]:
        self._check_agents(actions)
        step = self._advance({SIDES.index(name): action for name, action in actions.items()})
        self.agents = [] if self._episodes.over[0] else self.agents
        observations, infos = self._look()
        rewards = {name: float(step.rewards[side][0]) for side, name in enumerate(SIDES)}
        terminated, truncated = (dict.fromkeys(SIDES, bool(flags[0])) for flags in (step.terminated, step.truncated))
        return observations, rewards, terminated, truncated, infos

    def _look(self) -> tuple[ByAgent, ByAgent]:
        observations = {name: row_of(self._episodes.observe(side)) for side, name in enumerate(SIDES)}
        return observations, {name: info_of(self._episodes, side) for side, name in enumerate(SIDES)}


class SquadsEnv(_BothSides):
    """The agents are `blue-1`, `red-1` and so on. Each joins with its squad, and is terminated when that dies.

    All of a side get its observation and its reward. Keywords are those of `CommandersEnv`, less `actions`.
    """

    def __init__(self, scenario: Source = DEFAULT_FIELD, **options: Any) -> None:
        super().__init__(scenario, "entworld_squads_v0", actions="orders", **options)
        entities, choices = self.world.table(Squad)["entity"].tolist(), self._episodes.control.choices
        self._rows = [squad_rows(self.world, side)[0] for side in range(len(SIDES))]
        self._places = {
            self.world.name_of(entities[row]): (side, place)
            for side, rows in enumerate(self._rows)
            for place, row in enumerate(rows)
        }
        self.possible_agents = list(self._places)
        self.action_spaces = dict.fromkeys(self._places, spaces.Discrete(choices))  # one seed serves latecomers too
        self.observation_spaces = {
            name: spaces.Dict(
                action_mask=spaces.MultiBinary(choices),
                observation=self._episodes.observer.space(side),
                squad=spaces.Discrete(len(self._rows[side])),
                zone=spaces.Discrete(choices - 1),
            )
            for name, (side, _) in self._places.items()
        }

    def reset(self, seed: int | None = None, options: Info | None = None) -> tuple[ByAgent, ByAgent]:
        self._begin(seed)
        while not (self._alive() or self._episodes.over[0]):
            self._episodes.step({})
        self.agents = self._alive()
        return self._observations(self.agents), {name: {} for name in self.agents}

    def step(self, actions: ByAgent) -> tuple[ByAgent, ByAgent, ByAgent, ByAgent, ByAgent]:
        self._check_agents(actions)
        orders: dict[int, list[Any]] = {side: [NO_ORDER] * len(rows) for side, rows in enumerate(self._rows)}
        for name, action in actions.items():
            side, place = self._places[name]
            orders[side][place] = action
        step = self._advance(orders)
        totals = step.rewards
        while not (self._alive() or self._episodes.over[0]):  # with no agents left, the episode would seem over
            step = self._episodes.step({})
            totals = {side: total + step.rewards[side] for side, total in totals.items()}
        alive, over = self._alive(), bool(self._episodes.over[0])
        concerned = list(dict.fromkeys(self.agents + ([] if over else alive)))
        self.agents = [] if over else alive
        return (
            self._observations(concerned),
            {name: float(totals[self._places[name][0]][0]) for name in concerned},
            {name: name not in alive or bool(step.terminated[0]) for name in concerned},
            {name: name in alive and bool(step.truncated[0]) for name in concerned},
            {name: self._episodes.result(0) if over else {} for name in concerned},
        )

    def _squad(self, name: str) -> Any:
        side, place = self._places[name]
        return self.world.table(Squad)[self._rows[side][place]]

    def _alive(self) -> list[str]:
        return [name for name in self._places if self._squad(name)["service"] == Service.ALIVE]

    def _observations(self, names: list[str]) -> ByAgent:
        seen = [row_of(self._episodes.observe(side)) for side in range(len(SIDES))]
        masks = [self._episodes.control.masks(side)[0] for side in range(len(SIDES))]
        return {
            name: {
                "action_mask": masks[side][place],
                "observation": seen[side],
                "squad": np.int64(place),
                "zone": np.int64(self._squad(name)["zone"]),
            }
            for name in names
            for side, place in [self._places[name]]
        }
