"""Ents that learn, for PettingZoo and for Gymnasium."""

from itertools import compress
from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces
from pettingzoo import ParallelEnv  # type: ignore[import-untyped]

from ...content.loading.scenario import Source
from ...ecs import World
from ...ecs.fields import Array
from ...ecs.schema.nodes import error_at
from .ent_arrays import EntsArrayEnv
from .episodes import RENDERING
from .gym_envs import Info
from .zoo_envs import ByAgent


class _OverArrays:
    def _wrap(self, arrays: EntsArrayEnv) -> None:
        self._arrays, self.render_mode = arrays, arrays.render_mode
        self.actions, self.channels = arrays.actions, arrays.channels

    @property
    def world(self) -> World:
        """That of the present episode."""
        return self._arrays.world

    def render(self) -> Any:
        return self._arrays.render()


class EntsEnv(_OverArrays, ParallelEnv):  # type: ignore[misc]
    """Each ent that matches `who` is an agent, by its name. One that gives no action stands.

    The keywords are those of `EntsArrayEnv`.
    """

    def __init__(self, scenario: Source, who: Any = None, view: int = 5, **options: Any) -> None:
        self.metadata = {"name": "entworld_ents_v0", "is_parallelizable": True, **RENDERING}
        self._wrap(EntsArrayEnv(scenario, who, view, **options))
        self.possible_agents = list(self._arrays.possible_agents)
        self.agents: list[str] = []
        self.observation_spaces = dict.fromkeys(self.possible_agents, self._arrays.single_observation_space)
        self.action_spaces = {name: spaces.Discrete(len(self.actions)) for name in self.possible_agents}

    def observation_space(self, agent: str) -> spaces.Space[Any]:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space[Any]:
        return self.action_spaces[agent]

    @property
    def state_space(self) -> spaces.Space[Any]:
        return gymnasium.vector.utils.batch_space(self._arrays.single_observation_space, len(self.possible_agents))

    def state(self) -> Array:
        """The observations of all possible agents."""
        return self._arrays.look()[0]

    def reset(self, seed: int | None = None, options: Info | None = None) -> tuple[ByAgent, ByAgent]:
        observations, info = self._arrays.reset(seed=seed)
        self.agents = list(self.possible_agents)
        return dict(zip(self.agents, observations)), dict(zip(self.agents, _infos(info)))

    def step(self, actions: ByAgent) -> tuple[ByAgent, ...]:
        if not (actions or self.agents):  # SuperSuit's black_death learns of the end only from this
            return {}, {}, {}, {}, {}
        names = self.possible_agents
        if strays := actions.keys() - self.action_spaces.keys():
            raise ValueError(f"there is no agent {min(map(repr, strays))}")
        observations, rewards, terminated, truncated, info = self._arrays.step([actions.get(each, 0) for each in names])
        concerned = (info["active"] | terminated | truncated).tolist()
        self.agents = list(compress(names, info["active"].tolist()))
        columns = observations, rewards.tolist(), terminated.tolist(), truncated.tolist(), _infos(info)
        return tuple(dict(compress(zip(names, column), concerned)) for column in columns)


def _infos(info: dict[str, Array]) -> list[Info]:
    return [{"action_mask": mask} for mask in info["action_mask"]]


class EntEnv(_OverArrays, gymnasium.Env[Any, Any]):
    """The one ent that matches `who` learns. The keywords are those of `EntsArrayEnv`."""

    metadata = RENDERING

    def __init__(self, scenario: Source, who: Any = None, view: int = 5, **options: Any) -> None:
        self._wrap(EntsArrayEnv(scenario, who, view, **options))
        if (count := len(self._arrays.possible_agents)) > 1:
            raise error_at("who", f"{count} ents fit this; name one, or use EntsEnv")
        self.observation_space = self._arrays.single_observation_space
        self.action_space = self._arrays.single_action_space

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[Any, Info]:
        super().reset(seed=seed)
        observations, info = self._arrays.reset(seed=seed)
        return observations[0], _infos(info)[0]

    def step(self, action: Any) -> tuple[Any, float, bool, bool, Info]:
        observations, rewards, terminated, truncated, info = self._arrays.step(np.asarray(action)[None])
        return observations[0], float(rewards[0]), bool(terminated[0]), bool(truncated[0]), _infos(info)[0]

    def action_masks(self) -> Array:
        """As maskable learners ask for it."""
        return np.asarray(self._arrays.look()[1]["action_mask"][0], bool)
