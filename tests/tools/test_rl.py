# ruff: noqa: E402
import copy
import pickle
import warnings
from functools import partial

import numpy as np
import pytest
from battlefield import commanded, fork, kill, lane, play, zone_of

gymnasium = pytest.importorskip("gymnasium")
pytest.importorskip("pettingzoo")

from gymnasium.utils.env_checker import check_env, data_equivalence
from pettingzoo.test import parallel_api_test, parallel_seed_test

from entworld.components.battle.state import Service, Squad
from entworld.ecs import ContentError, Phase, component, system
from entworld.systems.nn_command.situation import Situation
from entworld.tools.rl import BattleEnv, BattleVectorEnv, CommandersEnv, SquadsEnv, example

FORMS = [
    {"observation": "inputs", "actions": "coefficients"},
    {"observation": "thesis", "actions": "orders"},
    {"observation": "graph", "actions": "orders"},
]
THREE = [["pacifist"]] * 3
WEST, NORTH, SOUTH, EAST = 1, 2, 3, 4  # orders on the fork


@pytest.fixture(autouse=True)
def warnings_are_failures():
    with warnings.catch_warnings():
        warnings.simplefilter("error", UserWarning)
        yield


def episode(env, action, seed=0):
    env.reset(seed=seed)
    steps = [env.step(action)]
    while not (steps[-1][2] or steps[-1][3]):
        steps.append(env.step(action))
    return steps


@pytest.mark.parametrize("form", FORMS)
def test_the_libraries_own_checks_pass(form):
    parallel_api_test(CommandersEnv(**form))
    parallel_seed_test(lambda: CommandersEnv(**form))
    check_env(gymnasium.make("entworld/Battle-v0", **form).unwrapped)


def test_pettingzoos_checks_pass_with_squads_as_agents():
    parallel_api_test(SquadsEnv())
    parallel_seed_test(SquadsEnv)


@pytest.mark.parametrize("side", ["blue", "red"])
def test_an_episode_is_the_match_that_run_plays_with_that_seed(side):
    for seed in range(3):
        world = commanded("thirteen_roads", *("rush", "random")[:: 1 if side == "blue" else -1], seed=seed)
        (decided,) = [event for event in play(world) if event.kind == "decided"]
        env = BattleEnv(side=side, opponent="random")
        observation, reward, _, _, info = episode(env, np.ones(13), seed)[-1]
        assert (info["winner"], info["seconds"]) == (decided.who, world.tick)
        assert reward == (1 if decided.who == side else -1)
        assert (observation == Situation(world, int(side == "red")).inputs()[0]).all()


def test_the_rules_of_the_battle_terminate_and_only_ticks_truncates():
    arrives = episode(BattleEnv(lane()), [1])
    assert [step[1:4] for step in arrives] == [(0, False, False), (1, True, False)]  # four links of 4 s
    too_slow = episode(BattleEnv(lane(rules={"time_limit": 12})), [1])
    assert too_slow[-1][1:] == (1, True, False, {"winner": "blue", "ending": "territory", "seconds": 12})
    cut_short = episode(BattleEnv(lane() | {"ticks": 12}), [1])
    assert cut_short[-1][1:4] == (0, False, True)


def test_orders_do_not_shift_after_a_death():
    env = BattleEnv(fork(blue=THREE), actions="orders")
    env.reset(seed=0)
    kill(env.world, "blue-2")
    *_, info = env.step([WEST, WEST, WEST])
    assert [mask.tolist() for mask in info["action_mask"]] == [[1, 1, 1, 1, 0], [1, 0, 0, 0, 0], [1, 1, 1, 1, 0]]
    env.step([WEST, SOUTH, NORTH])
    assert [zone_of(env.world, name) for name in ("blue-1", "blue-3")] == ["west", "north"]


def test_a_forbidden_order_counts_as_none_and_a_malformed_one_is_an_error():
    env = BattleEnv(fork(), actions="orders")
    env.reset(seed=0)
    env.step([EAST])
    assert zone_of(env.world, "blue-1") == "west"
    for action in ([5], [-1], [0.5], [1, 1]):
        with pytest.raises(ValueError, match=r"order|shape"):
            env.step(action)


def test_a_dead_squad_is_terminated_once_and_the_others_go_on():
    env = SquadsEnv(fork(blue=THREE))
    env.reset(seed=0)
    kill(env.world, "blue-2")
    _, _, terminated, truncated, _ = env.step({})
    assert terminated == {"blue-1": False, "blue-2": True, "blue-3": False} and not any(truncated.values())
    observations, *_ = env.step({"blue-1": WEST, "blue-3": NORTH})
    assert {name: each["zone"] + 1 for name, each in observations.items()} == {"blue-1": WEST, "blue-3": NORTH}


def test_a_users_reward_sees_before_and_after():
    def ground_gained(before, after, outcome):
        return after.held.sum(axis=1) - before.held.sum(axis=1)

    steps = episode(BattleEnv(lane(), reward=ground_gained, seconds=4), [1])
    assert [step[1] for step in steps] == [1, 1, 1, 1]


def test_the_two_commanders_get_opposite_rewards():
    env = CommandersEnv(lane())
    env.reset(seed=0)
    while env.agents:
        _, rewards, terminated, *_ = env.step({"blue": [1], "red": np.ones(1)})
    assert (rewards, terminated) == ({"blue": 1, "red": -1}, {"blue": True, "red": True})


@component
class Weariness:
    seconds: int = 0


@system(Phase.SENSE)
def tire(world):
    """It gives squads a component in the course of a match, and that changes how the match goes."""
    for entity, squad in world.query(Squad):
        if squad.service == Service.ALIVE:
            if not world.has(entity, Weariness):
                world.add(entity, Weariness())
            world.get(entity, Weariness).seconds += 1
            squad.speed = 5 if world.get(entity, Weariness).seconds < 10 else 2


@pytest.mark.parametrize("options", [*FORMS, {"scenario": lane(), "plugins": [Weariness, tire]}])
def test_many_matches_in_one_world_go_as_so_many_single_environments(options):
    options = options | {"opponent": "rush"}
    ours = gymnasium.make_vec("entworld/Battle-v0", 3, **options)
    theirs = gymnasium.vector.SyncVectorEnv([lambda: BattleEnv(**options)] * 3)
    assert isinstance(ours, BattleVectorEnv)
    assert data_equivalence(ours.reset(seed=5)[0], theirs.reset(seed=5)[0], exact=True)
    ours.action_space.seed(1)
    endings = []
    for _ in range(70):
        actions = ours.action_space.sample()
        result = ours.step(actions)
        assert data_equivalence(result[:4], theirs.step(actions)[:4], exact=True)
        assert result[0] in ours.observation_space
        endings.append((result[2] | result[3]).sum())
    assert sum(endings) >= 6 and 1 in endings  # each began again, and not all at once


def test_the_example_learner_improves():
    before, after = example.learn(rounds=12, opponent="rush", matches=64)
    assert after > before + 0.25


@pytest.mark.parametrize("copied", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
@pytest.mark.parametrize("make", [BattleEnv, partial(BattleVectorEnv, num_envs=2), CommandersEnv, SquadsEnv])
def test_a_copy_goes_on_as_the_original_does(make, copied):
    def act(env):
        if hasattr(env, "agents"):
            return {name: env.action_space(name).sample() for name in env.agents}
        return env.action_space.sample()

    env = make()
    assert data_equivalence(copied(env).reset(seed=2), env.reset(seed=2), exact=True)
    env.step(act(env))
    twin = copied(env)
    for _ in range(3):
        action = act(env)
        assert data_equivalence(env.step(action)[:4], twin.step(action)[:4], exact=True)
    assert twin.world is not env.world and twin.world.hash() == env.world.hash()
    assert data_equivalence(env.reset(), twin.reset(), exact=True)


def test_make_vec_takes_gymnasiums_own_keywords():
    options = {"scenario": lane(), "render_mode": None, "max_episode_steps": 2}
    ours, theirs = (
        gymnasium.make_vec("entworld/Battle-v0", 2, mode, **options) for mode in ("vector_entry_point", "sync")
    )
    ours.reset(seed=0), theirs.reset(seed=0)
    actions = np.array([[1], [0.5]], np.float32)
    steps = [(ours.step(actions)[:4], theirs.step(actions)[:4]) for _ in range(6)]
    assert all(data_equivalence(*pair, exact=True) for pair in steps)
    assert [step[3][1] for step, _ in steps] == [False, True, False, False, True, False]


def test_the_state_has_both_sides_views():
    env = SquadsEnv()
    seen, _ = env.reset(seed=0)
    assert env.state() in env.state_space
    assert env.state().tolist() == [*seen["blue-1"]["observation"], *seen["red-1"]["observation"]]


def test_a_scenario_without_a_battle_is_named():
    with pytest.raises(ContentError, match=r"^house: this scenario has no battle"):
        BattleEnv("house")
