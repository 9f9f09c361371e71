"""One side against a fixed opponent, for Gymnasium."""

from collections.abc import Sequence
from typing import Any

import gymnasium
import numpy as np
from gymnasium.utils.seeding import np_random
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from ...content.loading.scenario import Source
from ...ecs.fields import Array
from .episodes import RENDERING, Episodes, checked_render_mode, next_seed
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
        self.world = self._episodes.world
        self.observation_space = self._episodes.observer.space(self._side)
        self.action_space = self._episodes.control.space(self._side)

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
        return self._episodes.render(self.render_mode)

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
        self, scenario: Source = DEFAULT_FIELD, *, num_envs: int = 64, side: str = "blue", **options: Any
    ) -> None:
        self.metadata = {"autoreset_mode": AutoresetMode.NEXT_STEP, "render_modes": []}
        self._episodes = Episodes(scenario, num_envs, [side], **options)
        (self._side,) = self._episodes.sides
        self._dice = [np_random()[0] for _ in range(num_envs)]
        self.world, self.num_envs = self._episodes.world, num_envs
        self.single_observation_space = self._episodes.observer.space(self._side)
        self.single_action_space = self._episodes.control.space(self._side)
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self.action_space = batch_space(self.single_action_space, num_envs)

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
        return self._episodes.observe(self._side), self._infos()

    def step(self, actions: Any) -> tuple[Any, Array, Array, Array, Info]:
        over = np.flatnonzero(self._episodes.over).tolist()
        step = self._episodes.step({self._side: actions})
        if over:
            self._episodes.reset({match: next_seed(None, self._dice[match]) for match in over})
        observations = self._episodes.observe(self._side)
        return observations, step.rewards[self._side], step.terminated, step.truncated, self._infos()

    def _infos(self) -> Info:
        masks = self._episodes.control.masks(self._side)
        infos = {} if masks is None else {"action_mask": masks, "_action_mask": np.ones(self.num_envs, bool)}
        for match in np.flatnonzero(self._episodes.over).tolist():
            infos = self._add_info(infos, self._episodes.result(match), match)
        return infos
