"""Ents that learn, as arrays with a row for each. The PettingZoo and Gymnasium forms are built on this."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from gymnasium import spaces
from gymnasium.utils.seeding import np_random
from numpy.typing import ArrayLike

from ...components.matches import Match
from ...components.motion import Mover, Position
from ...components.places import Goal
from ...components.senses import DIRECTION_NAMES
from ...components.tilemap import NOWHERE, TileMap
from ...content.loading.scenario import Scenario, Source
from ...ecs import Event, World
from ...ecs.fields import Array
from ...ecs.schema.nodes import Node, error_at, unknown
from ...ecs.schema.reading import Reader
from ...systems.space.layers import LayerName
from ...systems.steps.group_control import CONTROLS, LETTERS, STAND
from ..parallel.recipe import Recipe
from ..running import last_tick
from .copying import portable_state, take_up_state
from .crops import CHANNELS, Crops, column_of
from .ent_goals import Goals, own_goal
from .episodes import checked_render_mode, next_seed, rendered
from .masks import masks_of

Reward = Mapping[str, float] | Callable[[World, Array, list[Event]], ArrayLike]
"""What each kind of event pays its ent, or a function of the world, the learners' entities and the tick's events."""

GOAL, TICK = "goal", "tick"
DEFAULT_TICKS = 1000
MAX_VIEW = 100
MAX_OBSERVED = 256_000_000
"""Numbers in a step, which are 4 bytes each."""
_LARGEST = float(np.finfo(np.float32).max)


def _listed(given: Any) -> list[Any]:
    return [given] if isinstance(given, str | Mapping) else list(given)


def _match(world: World, given: Any, role: str) -> Match:
    node = Node.of(given, role)
    if (match := Match.read(node, Reader(world))).hostile is not None:
        raise node.error("`hostile` depends on who asks; give a `faction`")
    return match


class EntsArrayEnv:
    """The ents that match `who` learn, and all others keep their minds. A step is a tick.

    Other keywords are those of `load`.
    """

    def __init__(
        self,
        scenario: Source,
        who: Any = None,
        view: int = 5,
        *,
        show: Iterable[Any] = (),
        layers: Iterable[str] = (),
        route: bool = False,
        goal: Any = None,
        actions: Sequence[str] | None = None,
        reward: Reward | None = None,
        until: Iterable[str] = (GOAL,),
        ticks: int | None = None,
        render_mode: str | None = None,
        **loading: Any,
    ) -> None:
        if not isinstance(view, int | np.integer) or not 1 <= view <= MAX_VIEW:
            raise error_at("view", f"expected a radius from 1 to {MAX_VIEW}, found {view!r}")
        if ticks is not None and ticks < 1:
            raise error_at("ticks", "expected at least 1")
        self.render_mode = checked_render_mode(render_mode)
        self._recipe = Recipe.of(scenario, **loading).packed()
        self._who, self._view, self._goal, self._ticks = who, int(view), goal, ticks
        self._show, self._layers, self._route = _listed(show), _listed(layers), bool(route)
        self._reward, self._until = _checked_reward(reward), frozenset(_listed(until))
        self._dice = np_random(self._recipe.seed)[0]
        self.possible_agents: list[str] = []
        self._begin(self._recipe.load())
        self._active[:] = False
        self.actions = self._chosen_actions(actions)
        self._controls = [CONTROLS.index(name) for name in self.actions]
        self.channels = (*CHANNELS, *map(str, self._matches), *self._layers, *["route"] * self._route)
        low, high = np.zeros(self._crops.shape, np.float32), np.ones(self._crops.shape, np.float32)
        of_layers = slice(len(CHANNELS) + len(self._show), len(self.channels) - self._route)
        low[of_layers], high[of_layers] = -_LARGEST, _LARGEST
        self.single_observation_space = spaces.Box(low, high)
        self.single_action_space = spaces.Discrete(len(self.actions))

    def _chosen_actions(self, given: Sequence[str] | None) -> tuple[Any, ...]:
        possible = [each for each in CONTROLS if each not in DIRECTION_NAMES[self.world.resource(TileMap).moves :]]
        names = possible if given is None else _listed(given)
        if strays := [name for name in names if name not in possible]:
            raise error_at("actions", unknown("action", str(strays[0]), possible))
        if names[:1] != ["stand"]:
            raise error_at("actions", "the first must be stand, which is all that an ent can always do")
        return tuple(names)

    def _begin(self, world: World) -> None:
        """Take up a world that has just been loaded."""
        if not world.has_any(TileMap):
            raise error_at(world.resource(Scenario).name, "this scenario has no map; for a battle use BattleEnv")
        ents = world.table(Mover)["entity"][world.rows(Mover, Position)[0]].tolist()
        match = Match() if self._who is None else _match(world, self._who, "who")
        learners = [entity for entity in ents if match.fits(world, entity)]
        names, reader = [world.name_of(entity) for entity in learners], Reader(world)
        if not names:
            raise error_at("who", "no ent on the map fits this at the start")
        if self.possible_agents and names != self.possible_agents:
            raise error_at("who", f"this picks other ents with seed {world.seed}, and the agents must stay the same")
        if self._goal is None:
            self._goals = Goals([own_goal(world, entity) for entity in learners])
        else:
            self._goals = Goals([Goal.read(Node.of(self._goal, "goal"), reader)] * len(names))
        if self._route and not any(self._goals.each):
            raise error_at("route", "no learner has a `go_to` to a place, so give a `goal`")
        self._matches = [_match(world, each, "show") for each in self._show]
        layers = [LayerName.read(Node.of(name, "layers"), reader) for name in self._layers]
        self._crops = Crops(self._view, self._matches, layers, self._route)
        channels, side, _ = self._crops.shape
        if channels * (len(names) * side**2 + len(world.resource(TileMap).tiles)) > MAX_OBSERVED:
            seen = f"{channels} channels of the map and of {len(names):,} views of {side} by {side}"
            raise error_at("view", f"{seen} are more than the limit of {MAX_OBSERVED:,} numbers")
        self.world, self.possible_agents, self.entities = world, names, np.array(learners)
        self._places = {name: place for place, name in enumerate(names)}
        self._active, self._is_enrolled = np.ones(len(names), np.bool_), False
        self._were_there = np.zeros(len(names), np.bool_)
        self.events: list[Event] = []
        limit = last_tick(world, self._ticks)
        self._limit = world.tick + DEFAULT_TICKS if limit is None else limit

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"world": portable_state(self.world), "_crops": None, "_matches": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._begin(self._recipe.load())
        take_up_state(self.world, state["world"])
        vars(self).update({name: state[name] for name in ("_active", "_is_enrolled", "_were_there")})

    def reset(self, *, seed: int | None = None, options: object = None) -> tuple[Array, dict[str, Array]]:
        """Start the run that `entworld run --seed` would, in a new `world`."""
        if seed is not None:
            seed = int(seed)
            self._dice = np_random(seed)[0]
        self._recipe = replace(self._recipe, seed=next_seed(seed, self._dice))
        self._begin(self._recipe.load())
        return self.look()

    def step(self, actions: ArrayLike) -> tuple[Array, Array, Array, Array, dict[str, Array]]:
        """The rows of ents whose episodes are over are ignored, and come back as zeros."""
        if not self._active.any():
            raise RuntimeError("no episode is going on; call reset()")
        world, active = self.world, self._active
        command: dict[str, Any] = {"do": self._letters(actions)}
        world.apply(steer_many=command if self._is_enrolled else command | {"who": self.possible_agents})
        self._is_enrolled, self.events = True, world.step()
        tiles = self._tiles()
        are_there = self._goals.reached(world, tiles)
        arrived, self._were_there = are_there & ~self._were_there, are_there
        rewards = np.where(active, self._rewards(arrived), 0.0)
        ended = (tiles == NOWHERE) | (arrived & (GOAL in self._until)) | world.finished
        for event in self.events:
            if event.kind in self._until and event.who in self._places:
                ended[self._places[event.who]] = True
        terminated, truncated = active & ended, active & ~ended & (world.tick >= self._limit)
        for place in np.flatnonzero(terminated & (tiles != NOWHERE)).tolist():
            world.apply(steer={"who": self.possible_agents[place], "do": "release"})
        self._active = active & ~(terminated | truncated)
        observations, info = self._look_from(tiles)
        return observations, rewards, terminated, truncated, info

    def _letters(self, actions: ArrayLike) -> str:
        chosen = np.asarray(actions)
        if chosen.shape != self._active.shape:
            raise ValueError(f"expected an action for each of {len(self._active)} ents, found the shape {chosen.shape}")
        if chosen.dtype.kind not in "iu" or chosen.min() < 0 or chosen.max() >= len(self.actions):
            raise ValueError(f"an action is a whole number from 0 to {len(self.actions) - 1}")
        controls = np.where(self._active, np.array(self._controls)[chosen], STAND)
        return np.frombuffer(LETTERS.encode(), np.uint8)[controls].tobytes().decode()

    def _rewards(self, arrived: Array) -> Array:
        if callable(self._reward):
            given = np.asarray(self._reward(self.world, self.entities, self.events), float)
            if given.shape not in ((), arrived.shape):
                raise ValueError(f"expected a reward for each of {len(arrived)} ents, found the shape {given.shape}")
            return given
        rewards = self._reward.get(TICK, 0.0) + self._reward.get(GOAL, 0.0) * arrived
        for event in self.events:
            if event.kind in self._reward and event.who in self._places:
                rewards[self._places[event.who]] += self._reward[event.kind]
        return rewards

    def _tiles(self) -> Array:
        """NOWHERE for an ent that has left, or whose episode is over."""
        return np.where(self._active, column_of(self.world, Position, "tile", self.entities, NOWHERE), NOWHERE)

    def look(self) -> tuple[Array, dict[str, Array]]:
        return self._look_from(self._tiles())

    def _look_from(self, tiles: Array) -> tuple[Array, dict[str, Array]]:
        observations = self._crops.observe(self.world, self.entities, tiles, self._goals.each)
        masks = masks_of(self.world, self.entities, tiles, self._controls)
        return observations, {"action_mask": masks, "active": self._active.copy()}

    def render(self) -> Array | None:
        return rendered(self.world, self.render_mode)


def _checked_reward(reward: Reward | None) -> Reward:
    if reward is None or callable(reward):
        return reward or {GOAL: 1.0}
    if not isinstance(reward, Mapping) or not all(isinstance(each, int | float) for each in reward.values()):
        raise error_at("reward", "expected a number for each kind of event, or a function")
    return {kind: float(amount) for kind, amount in reward.items()}
