"""One side against a fixed opponent, for Gymnasium."""

import math
from collections.abc import Sequence
from typing import Any

import gymnasium
import numpy as np
from gymnasium.utils.seeding import np_random
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from ...content.loading.scenario import Source
from ...ecs import World
from ...ecs.fields import Array
from ...ecs.schema.nodes import error_at
from .episodes import RENDERING, Episodes, checked_render_mode, next_seed, rendered
from .observers import row_of

DEFAULT_FIELD = "thirteen_roads"
Info = dict[str, Any]


def info_of(episodes: Episodes, side: int) -> Info:
    """For a world of one match. The mask has the form that `action_space.sample` takes."""
    masks = episodes.control.masks(side)
    return ({} if masks is None else {"action_mask": tuple(masks[0])}) | (
        episodes.result(0) if episodes.over[0] else {}
    )


class BattleEnv(gymnasium.Env[Any, Any]):
    """The learner commands `side`. The `opponent` is any commander's name, by default the scenario's.

    Other keywords are `observation`, `actions`, `reward` and `seconds`, and those of `load`.
    """

    metadata = RENDERING

    def __init__(
        self, scenario: Source = DEFAULT_FIELD, *, side: str = "blue", render_mode: str | None = None, **options: Any
    ) -> None:
        self.render_mode = checked_render_mode(render_mode)
        self._episodes = Episodes(scenario, 1, [side], **options)
        (self._side,) = self._episodes.sides
        self.observation_space = self._episodes.observer.space(self._side)
        self.action_space = self._episodes.control.space(self._side)

    @property
    def world(self) -> World:
        return self._episodes.world

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[Any, Info]:
        super().reset(seed=seed)
        self._episodes.reset({0: next_seed(seed, self.np_random)})
        return row_of(self._episodes.observe(self._side)), info_of(self._episodes, self._side)

    def step(self, action: Any) -> tuple[Any, float, bool, bool, Info]:
        if self._episodes.over[0]:
            raise RuntimeError("the match is over; call reset()")
        step = self._episodes.step({self._side: np.asarray(action)[None]})
        observation, info = row_of(self._episodes.observe(self._side)), info_of(self._episodes, self._side)
        return observation, float(step.rewards[self._side][0]), bool(step.terminated[0]), bool(step.truncated[0]), info

    def render(self) -> Any:
        return rendered(self.world, self.render_mode)

    def action_masks(self) -> Array:
        """The squads' masks end to end, as maskable learners ask for them."""
        if (masks := self._episodes.control.masks(self._side)) is None:
            raise TypeError('only actions="orders" have masks')
        return np.asarray(masks.ravel(), bool)


class BattleVectorEnv(VectorEnv[Any, Any, Array]):
    """`num_envs` matches in one world, with the same results as so many of `BattleEnv`.

    A match that has ended starts again in the next step, which ignores its action.
    """

    def __init__(
        self,
        scenario: Source = DEFAULT_FIELD,
        *,
        num_envs: int = 64,
        side: str = "blue",
        render_mode: str | None = None,
        max_episode_steps: int | None = None,
        **options: Any,
    ) -> None:
        if render_mode is not None:
            raise error_at("render_mode", "many matches in one world have no picture; use BattleEnv")
        if max_episode_steps is not None and max_episode_steps < 1:
            raise error_at("max_episode_steps", "expected at least 1")
        self.metadata = {"autoreset_mode": AutoresetMode.NEXT_STEP, "render_modes": []}
        self._episodes = Episodes(scenario, num_envs, [side], **options)
        (self._side,) = self._episodes.sides
        self._dice = [np_random()[0] for _ in range(num_envs)]
        self.num_envs, self._most_steps = num_envs, max_episode_steps or math.inf
        self._steps = np.zeros(num_envs, np.int64)
        self.single_observation_space = self._episodes.observer.space(self._side)
        self.single_action_space = self._episodes.control.space(self._side)
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self.action_space = batch_space(self.single_action_space, num_envs)

    @property
    def world(self) -> World:
        return self._episodes.world

    def reset(self, *, seed: int | Sequence[int | None] | None = None, options: Info | None = None) -> tuple[Any, Info]:
        """One seed stands for it and those after it. `options["reset_mask"]` picks the matches."""
        matches = range(self.num_envs)
        seeds = list(seed) if isinstance(seed, Sequence) else [seed if seed is None else int(seed) + m for m in matches]
        if len(seeds) != self.num_envs:
            raise ValueError(f"expected {self.num_envs} seeds, found {len(seeds)}")
        chosen = np.flatnonzero((options or {}).get("reset_mask", np.ones(self.num_envs))).tolist()
        for match in chosen:
            if seeds[match] is not None:
                self._dice[match] = np_random(seeds[match])[0]
        self._episodes.reset({match: next_seed(seeds[match], self._dice[match]) for match in chosen})
        self._steps[chosen] = 0
        return self._episodes.observe(self._side), self._infos()

    def step(self, actions: Any) -> tuple[Any, Array, Array, Array, Info]:
        over = np.flatnonzero(self._episodes.over | (self._steps >= self._most_steps)).tolist()
        step = self._episodes.step({self._side: actions})
        self._steps += 1
        rewards, terminated, truncated = (
            step.rewards[self._side],
            step.terminated,
            step.truncated | (self._steps >= self._most_steps),
        )
        if over:
            self._episodes.reset({match: next_seed(None, self._dice[match]) for match in over})
            self._steps[over], rewards[over], terminated[over], truncated[over] = 0, 0, False, False
        observations = self._episodes.observe(self._side)
        return observations, rewards, terminated, truncated, self._infos()

    def _infos(self) -> Info:
        masks = self._episodes.control.masks(self._side)
        infos = {} if masks is None else {"action_mask": masks, "_action_mask": np.ones(self.num_envs, bool)}
        for match in np.flatnonzero(self._episodes.over).tolist():
            infos = self._add_info(infos, self._episodes.result(match), match)
        return infos
