"""A learner in plain NumPy: `python -m entworld.tools.rl.example`.

A policy is one sigmoid layer from the thesis's inputs to the coefficients. Each round draws a policy for each
match of a vector environment, and moves the mean towards those that did better: an evolution strategy.
"""

import numpy as np

from ...ecs.fields import Array
from . import BattleVectorEnv

MATCHES = 256
NOISE = 0.5
LEARNING_RATE = 1.5
TEST_SEED = 10**6  # far from those of training


def play(env: BattleVectorEnv, policies: Array, seed: int) -> Array:
    """Each match's reward under its own `[input + 1, road]` weights: 1 for a win, -1 for a loss."""
    observations, _ = env.reset(seed=seed)
    returns, playing = np.zeros(env.num_envs), np.ones(env.num_envs, bool)
    while playing.any():
        inputs = np.column_stack([observations - 0.5, np.ones(env.num_envs)])
        coefficients = 1 / (1 + np.exp(-np.einsum("mi,mir->mr", inputs, policies)))
        observations, rewards, terminated, truncated, _ = env.step(coefficients)
        returns += rewards * playing
        playing &= ~(terminated | truncated)
    return returns


def win_rate(env: BattleVectorEnv, policy: Array) -> float:
    return float((play(env, np.tile(policy, (env.num_envs, 1, 1)), TEST_SEED) > 0).mean())


def learn(rounds: int = 40, opponent: str = "scripted", matches: int = MATCHES, seed: int = 0) -> tuple[float, float]:
    """The share of new matches won before and after learning."""
    env, dice = BattleVectorEnv(num_envs=matches, opponent=opponent, observation="thesis"), np.random.default_rng(seed)
    inputs, roads = env.reset()[0].shape[1], env.single_action_space.sample().size
    policy = dice.normal(0, NOISE, (inputs + 1, roads))
    before = win_rate(env, policy)
    for number in range(rounds):
        noise = dice.normal(0, NOISE, (matches, *policy.shape))
        returns = play(env, policy + noise, number * matches)
        advantages = (returns - returns.mean()) / (returns.std() + 1e-9)
        policy += LEARNING_RATE * np.tensordot(advantages, noise, 1) / matches
    return before, win_rate(env, policy)


if __name__ == "__main__":
    print("Matches won against scripted: {:.0%} before learning, {:.0%} after.".format(*learn()))
