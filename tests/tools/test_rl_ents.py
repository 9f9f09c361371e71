# ruff: noqa: E402
import copy
import pickle

import numpy as np
import pytest

gymnasium = pytest.importorskip("gymnasium")
pytest.importorskip("pettingzoo")

from gymnasium.utils.env_checker import check_env, data_equivalence
from pettingzoo.test import parallel_api_test, parallel_seed_test

from entworld.components import Inventory, Position
from entworld.content import ContentError, load, save
from entworld.systems.perception import field_of_view
from entworld.tools.rl import EntEnv, EntsArrayEnv, EntsEnv, ents_example

pytestmark = pytest.mark.filterwarnings("error::UserWarning")

FLAT = """\
#########
#...#...#
#...+...#
#...#...#
#########
"""


def flat(entities, **more):
    rooms = {"west": [1, 1], "east": [7, 1]}
    return {"map": {"floors": {"ground": FLAT}, "rooms": rooms}, "entities": entities, "ticks": 30, **more}


def ent(x, y, **more):
    return {"is": "ent", "at": [x, y], **more}


CROWD = flat(
    {
        "bot": {"is": "walker", "count": 3, "in": "west", "do": [{"go_to": "east"}, "leave"]},
        "host": {"is": "ent", "in": "east", "do": [{"go_to": "west"}]},
        "apple": {"is": "apple", "count": 2, "in": "west"},
    },
    layers={"smoke": {"initial": 2, "decay": 0.1}},
)
RICH = {"show": ["apple"], "layers": ["smoke"], "route": True}


def at(env, name):
    position = env.world.get(env.world.named(name), Position)
    return position.x, position.y


def do(env, *names):
    for name in names:
        result = env.step(env.actions.index(name))
    return result


def allowed(env, info):
    return {name for name, flag in zip(env.actions, info["action_mask"]) if flag}


def test_the_libraries_own_checks_pass():
    parallel_api_test(EntsEnv(CROWD, "walker", 2, **RICH), 40)
    parallel_seed_test(lambda: EntsEnv(CROWD, "walker", 2), 20)
    check_env(gymnasium.make("entworld/Ent-v0", scenario=CROWD, who="bot-1", view=2, **RICH).unwrapped)


@pytest.mark.parametrize("sight", [{}, {"radius": 3}, {"radius": 4, "cone": 90}, {"cone": 120}])
@pytest.mark.parametrize("place", [(3, 2), (4, 2), (1, 1)])
def test_a_crop_shows_just_the_field_of_view(sight, place):
    env = EntEnv(flat({"anna": ent(*place, Sight=sight)}, layers={"smoke": {"initial": 2}}), view=8, layers="smoke")
    crop = dict(zip(env.channels, env.reset(seed=0)[0]))
    seen = {(x - 8 + place[0], y - 8 + place[1]) for y, x in np.argwhere(crop["seen"]).tolist()}
    assert seen == {(x, y) for x, y, _ in field_of_view(env.world, "anna").tolist()}
    walls = {(x - 8 + place[0], y - 8 + place[1]) for y, x in np.argwhere(crop["blocked"]).tolist()}
    assert walls == {(x, y) for x, y in seen if FLAT.split()[y][x] == "#"}
    assert (crop["smoke"] == 2 * (crop["seen"] - crop["blocked"])).all()


def test_what_is_behind_a_wall_is_left_out():
    things = {"near": {"is": "apple", "at": [2, 1]}, "far": {"is": "apple", "at": [5, 1]}}
    env = EntEnv(flat({"anna": ent(3, 1), "bob": ent(3, 3), "cyril": ent(5, 3), **things}), "anna", 2, show="apple")
    crop = {name: np.argwhere(plane).tolist() for name, plane in zip(env.channels, env.reset(seed=0)[0])}
    assert (crop["ent"], crop["thing"], crop["apple"], crop["passage"]) == ([[4, 2]], [[2, 1]], [[2, 1]], [[3, 3]])


def test_following_the_route_reaches_the_goal_by_a_shortest_way():
    env = EntEnv(flat({"anna": ent(1, 1, do=[{"go_to": [7, 3]}])}), view=1, route=True, reward={"goal": 5, "tick": -1})
    observation, rewards, terminated = env.reset(seed=0)[0], [], False
    while not terminated:
        way = {1: "north", 3: "west", 5: "east", 7: "south"}[observation[-1].argmax()]
        observation, reward, terminated, truncated, _ = do(env, way)
        rewards.append(reward)
        assert not truncated
    assert rewards == [-1] * 7 + [4]
    with pytest.raises(RuntimeError, match="reset"):
        env.step(0)


def test_actions_and_masks_follow_the_rules_of_steering():
    things = {"apple": {"is": "apple", "at": [3, 1]}, "crate": {"is": "crate", "at": [3, 2]}}
    scenario = flat({"anna": ent(1, 1), **things}, timeline=[{"tick": 1, "close": [4, 2]}])
    env = EntEnv(scenario, reward={"picked_up": 3})
    assert allowed(env, env.reset(seed=0)[1]) == {"stand", "east", "south"}
    assert at(env, "anna") == (1, 1) and do(env, "north", "use", "drop") and at(env, "anna") == (1, 1)
    assert allowed(env, do(env, "east")[4]) == {"stand", "east", "south", "west", "take", "use"}
    _, reward, _, _, info = do(env, "take")
    assert reward == 3 and "drop" in allowed(env, info)
    do(env, "south", "east")  # which lifts the crate
    assert len(env.world.get(env.world.named("anna"), Inventory).items) == 2
    do(env, "east", "east")  # the second opens the door
    assert at(env, "anna") == (3, 2)
    do(env, "east")
    assert at(env, "anna") == (4, 2)


def test_a_slow_ent_can_only_stand_until_its_step_is_over():
    env = EntEnv(flat({"anna": ent(1, 2, Mover={"speed": 0.5})}))
    env.reset(seed=0)
    assert allowed(env, do(env, "east")[4]) == {"stand"}
    assert "east" in allowed(env, do(env, "east")[4]) and at(env, "anna") == (2, 2)


def test_others_keep_their_minds_and_a_finished_learner_gets_its_own_back():
    errand = {"do": [{"go_to": [2, 1]}, "leave"]}
    bots = {"anna": ent(1, 1, **errand), "bob": ent(1, 3, **errand)}
    env = EntsEnv(flat(bots | {"host": {"is": "walker", "at": [7, 1], "do": [{"go_to": [3, 3]}]}}), "ent")
    env.reset(seed=0)
    _, rewards, terminated, *_ = env.step({"anna": env.actions.index("east")})
    assert (rewards, terminated, env.agents) == ({"anna": 1, "bob": 0}, {"anna": True, "bob": False}, ["bob"])
    while env.agents:
        *_, truncated, _ = env.step({})
    assert truncated == {"bob": True} and env.step({}) == ({},) * 5 and env.world.tick == 30
    assert (at(env, "bob"), at(env, "host"), env.world.try_named("anna")) == ((1, 3), (3, 3), None)


def test_a_removed_learner_is_terminated_and_a_function_can_reward():
    def eastness(world, entities, events):
        return [world.get(each, Position).x if world.exists(each) else -1 for each in entities.tolist()]

    scenario = flat({"anna": ent(1, 1), "bob": ent(2, 3)}, timeline=[{"tick": 2, "remove": "anna"}])
    env = EntsArrayEnv(scenario, reward=eastness)
    env.reset(seed=0)
    east = np.full(2, env.actions.index("east"))
    steps = [env.step(east) for _ in range(3)]
    assert [step[1].tolist() for step in steps] == [[2, 3], [-1, 3], [0, 3]]
    assert [step[2].tolist() for step in steps] == [[False, False], [True, False], [False, False]]
    assert not steps[2][0][0].any() and steps[2][0][1].any()


def test_an_episode_is_a_run_that_can_be_replayed_and_saved(tmp_path):
    env, dice = EntsArrayEnv(CROWD, "walker", **RICH), np.random.default_rng(0)
    env.reset(seed=4)
    env.world.inputs, replay = [], load(CROWD, seed=4)
    for _ in range(25):
        env.step(dice.integers(len(env.actions), size=3))
    for tick in range(25):
        for action in [action for at, action in env.world.inputs if at == tick]:
            replay.apply(**action)
        replay.step()
    for action in [action for at, action in env.world.inputs if at == 25]:
        replay.apply(**action)
    save(env.world, tmp_path / "a.save")
    assert replay.hash() == env.world.hash() == load(tmp_path / "a.save").hash()


@pytest.mark.parametrize("copied", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
def test_a_copy_goes_on_as_the_original_does(copied):
    env, dice = EntsEnv(CROWD, "walker", 2, **RICH), np.random.default_rng(1)
    assert data_equivalence(copied(env).reset(seed=3), env.reset(seed=3), exact=True)
    for step in range(45):
        if step == 0 or step == 7:
            twin = copied(env)
        actions = {name: dice.integers(len(env.actions)) for name in env.agents}
        results = [each.step(actions) if actions else each.reset() for each in (env, twin)]
        assert data_equivalence(*results, exact=True)
    assert twin.world is not env.world and twin.world.hash() == env.world.hash()


def test_vectorised_environments_go_as_single_ones():
    options = {"scenario": CROWD, "who": "bot-1", "view": 2, "ticks": 6}
    many, singles = gymnasium.make_vec("entworld/Ent-v0", 2, **options), [EntEnv(**options) for _ in range(2)]
    assert (many.reset(seed=5)[0] == [env.reset(seed=5 + n)[0] for n, env in enumerate(singles)]).all()
    many.action_space.seed(0)
    over = [False, False]
    for _ in range(16):
        actions = many.action_space.sample()
        observations, _, terminated, truncated, _ = many.step(actions)
        alone = [(env.reset() if done else env.step(act))[0] for env, act, done in zip(singles, actions, over)]
        assert (observations == alone).all()
        over = terminated | truncated


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"who": "walkr"}, "who.*walker"),
        ({"who": "apple"}, "who: no ent"),
        ({"view": 0}, "view: expected a radius"),
        ({"view": 100, "show": ["apple"] * 3000}, "view: 3005 channels .* more than the limit of 256,000,000"),
        ({"layers": ["smok"]}, "layers.*smoke"),
        ({"goal": "north"}, "goal.*north"),
        ({"actions": ["stand", "north_east"]}, "actions.*north_east"),
        ({"show": [{"hostile": True}]}, "show.*faction"),
        ({"reward": {"goal": "much"}}, "reward: expected"),
        ({"scenario": "thirteen_roads"}, "no map"),
    ],
)
def test_bad_options_are_named(options, message):
    with pytest.raises(ContentError, match=message):
        EntsEnv(**{"scenario": CROWD} | options)


@pytest.mark.parametrize("actions", [[0], [0, 0, 99], [0, 0, -1], [0, 0, 0.5]])
def test_a_bad_action_changes_nothing(actions):
    env = EntsArrayEnv(CROWD, "walker")
    env.reset(seed=0)
    with pytest.raises(ValueError, match="action"):
        env.step(actions)
    assert env.world.hash() == load(CROWD, seed=0).hash()


def test_the_example_learns_to_keep_out_of_bad_air():
    env = ents_example.make_env(ticks=150)
    weights = ents_example.learn(env, episodes=4, tests=0)
    before, after = (ents_example.play(env, each, ents_example.TEST_SEED)[0] for each in (0 * weights, weights))
    assert after < 0.6 * before


def test_ents_that_share_a_map_each_see_their_own_part():
    places = {"a": (1, 1), "b": (5, 2), "c": (3, 3), "d": (4, 2), "e": (2, 2), "f": (3, 2)}
    sights = {"e": {"radius": 1}}
    env = EntsEnv(flat({name: ent(*at, Sight=sights.get(name, {})) for name, at in places.items()}), view=8)
    for name, crop in env.reset(seed=0)[0].items():
        seen = np.argwhere(crop[0])[:, ::-1] - 8 + places[name]
        assert seen.tolist() == field_of_view(env.world, name)[:, :2].tolist()


def test_a_step_towards_an_enemy_strikes_it_and_an_event_can_end_an_episode():
    sword = {"weapons": {"sword": {"damage": 20, "best": [0, 1], "reach": 1.9}}}
    entities = {"anna": ent(1, 1, faction="watch", Armed=sword), "thief": ent(2, 1, faction="guild", Health={})}
    scenario = flat(entities, factions={"watch": {"hostile": ["guild"]}, "guild": {}})
    env = EntEnv(scenario, "anna", reward={"hit": 2}, until="hit")
    env.reset(seed=0)
    assert do(env, "east")[1:4] == (2, True, False)


def test_learners_take_stairs_and_diagonals():
    floors = {"ground": ["...", ".<."], "upper": ["...", ".>."]}
    env = EntEnv(
        {"map": {"floors": floors, "moves": 8}, "entities": {"anna": {"is": "ent", "at": [0, 0, 0]}}},
        goal=[1, 1, 1],
        route=True,
        view=1,
    )
    observation, info = env.reset(seed=0)
    assert allowed(env, info) == {"stand", "east", "south", "south_east"} and observation[-1, 2, 2] == 1
    observation, *_, info = do(env, "south_east")
    assert "stairs" in allowed(env, info) and observation[-1, 1, 1] == 1
    assert do(env, "stairs")[1:3] == (1, True)
