"""Ents that learn in plain NumPy: `python -m entworld.tools.rl.ents_example [FILM]`.

In the example of an outbreak, visitors learn to keep out of bad air while the staff go about their day. All share one
softmax layer over a view of 5 by 5 tiles, which is trained by the policy gradient.
"""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from ... import content
from ...ecs import Event, World
from ...ecs.fields import Array
from ...systems.space import layer, positions
from ..running import Observer
from . import EntsArrayEnv

OUTBREAK = Path(content.__file__).parent / "examples" / "outbreak.yaml"
CLEAN = 1e-6
"""Air with fewer germs counts as no better."""
LEARNING_RATE = 0.3
TEST_SEED = 10**6  # far from those of training


def foulness(germs: Array) -> Array:
    return np.asarray(np.log(germs + CLEAN))


def fresh_air(world: World, entities: Array, events: list[Event]) -> Array:
    x, y, floor = positions(world, entities).T
    return -foulness(layer(world, "germs")[floor, y, x])


def make_env(ticks: int = 300) -> EntsArrayEnv:
    actions = ["stand", "north", "east", "south", "west"]
    return EntsArrayEnv(
        OUTBREAK,
        "visitor",
        2,
        layers=["germs"],
        actions=actions,
        reward=fresh_air,
        ticks=ticks,
        set={"visitors": 24},
        trust=True,
    )


def features(env: EntsArrayEnv, observations: Array) -> tuple[Array, Array]:
    """For each tile in view, how much fouler it is than the ent's own and whether it is taken. And the ent's own."""
    planes = dict(zip(env.channels, observations.reshape(*observations.shape[:2], -1).swapaxes(0, 1)))
    air = foulness(planes["germs"])
    own = air[:, air.shape[1] // 2]
    slopes = np.tanh(air - own[:, None]) * (planes["seen"] - planes["blocked"])
    return np.column_stack([slopes, planes["ent"], np.ones(len(air))]), own


def play(
    env: EntsArrayEnv, weights: Array, seed: int, rate: float = 0, observer: Observer | None = None
) -> tuple[float, float]:
    """One episode, which changes the weights at this `rate`. Returns the mean dose, and the share that fell ill."""
    (observations, info), dice, fell_ill = env.reset(seed=seed), np.random.default_rng(seed), set()
    while info["active"].any():
        if observer:
            observer(env.world, env.events)
        inputs, own = features(env, observations)
        scores = inputs @ weights
        odds = np.exp(scores - scores.max(axis=1, keepdims=True)) * info["action_mask"] + 1e-12
        odds /= odds.sum(axis=1, keepdims=True)
        actions = (np.log(odds) + dice.gumbel(size=odds.shape)).argmax(axis=1)
        observations, rewards, _, _, info = env.step(actions)
        gains = rewards + own
        weights += (
            rate * inputs.T @ ((np.eye(odds.shape[1])[actions] - odds) * (gains - gains.mean())[:, None]) / len(own)
        )
        fell_ill |= {event.who for event in env.events if event.kind == "fell_ill"}
    lungs: type[Any] = next(cls for cls in env.world.components(env.entities[0]) if cls.__name__ == "Lungs")
    doses = [env.world.get(entity, lungs).dose for entity in env.entities.tolist()]
    return float(np.mean(doses)), len(fell_ill & set(env.possible_agents)) / len(doses)


def learn(env: EntsArrayEnv, episodes: int = 15, tests: int = 10, say: Callable[[str], object] = print) -> Array:
    """Returns the weights."""
    weights = np.zeros((features(env, env.reset()[0])[0].shape[1], len(env.actions)))
    for title, seeds in (("At random", range(0)), (f"After {episodes} episodes", range(episodes))):
        for seed in seeds:
            play(env, weights, seed, LEARNING_RATE)
        if tests:
            dose, ill = np.mean([play(env, weights, TEST_SEED + number) for number in range(tests)], axis=0)
            say(f"{title}: a visitor breathes {dose:.1f} units of germs, and {ill:.0%} fall ill")
    return weights


if __name__ == "__main__":
    from ..viewer import recording

    office = make_env()
    learned = learn(office)
    for path in sys.argv[1:2]:
        with recording(path, speed=100, size=(720, 340)) as film:
            play(office, learned, TEST_SEED, observer=film)
