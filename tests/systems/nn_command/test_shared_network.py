import numpy as np
import pytest
from battlefield import commanded, fork, generated, lane, play

from entworld.components.battle.plan import Battle
from entworld.content import load
from entworld.systems.nn_command import Situation
from entworld.systems.nn_command.inspection import view_match, view_network
from entworld.systems.nn_command.plans import plan_names, whole_plans
from entworld.systems.nn_command.road_inputs import ROAD_NAMES, WHOLE_NAMES, RoadInputs, road_inputs
from entworld.systems.nn_command.shared_network import Layers, activations, draw_plans, layer_shapes, softmax
from entworld.tools.arena import Arena
from entworld.tools.training.generated_fields import generated_scenario


def test_the_plans_of_two_roads():
    graph = load(fork()).resource(Battle).graph
    assert dict(zip(plan_names(graph), whole_plans(2).tolist())) == {
        "hold": [0.5, 0.5],
        "advance": [1, 1],
        "fall_back": [0, 0],
        "push_high": [1, 0.5],
        "push_low": [0.5, 1],
        "gather_and_push_high": [1, 0],
        "gather_and_push_low": [0, 1],
    }


def test_inference_is_the_textbook_formula_and_the_same_in_any_batch():
    dice = np.random.default_rng(0)
    layers = Layers(*(dice.normal(0, 0.3, shape).astype(np.float32) for shape in layer_shapes(6)))
    roads, whole = dice.random((9, 4, len(ROAD_NAMES)), np.float32), dice.random((9, len(WHOLE_NAMES)), np.float32)

    def sums(values, layer):
        return values @ layer[:-1] + layer[-1]

    first = (sums(roads[5], layers.road) + sums(whole[5], layers.whole)).clip(0)
    summary = sums(np.r_[first.mean(0), first.max(0)], layers.summary).clip(0)
    second = (sums(first, layers.second) + sums(summary, layers.context)).clip(0)
    for_all = sums(np.r_[second.mean(0), second.max(0), summary], layers.for_all_roads)
    odds = np.r_[np.exp(for_all), np.exp(sums(second, layers.pushes)).T.ravel() / 4]
    scores = activations(layers, RoadInputs(roads, whole)).scores
    assert softmax(scores)[5] == pytest.approx(odds / odds.sum(), rel=1e-4)
    assert (activations(layers, RoadInputs(roads[5:6], whole[5:6])).scores == scores[5]).all()


def test_what_it_reads_of_a_lone_squad_half_way_along_a_lane():
    world = load(lane(red=[["pacifist"]], rules={"time_limit": 80}))
    world.step(8)  # blue stands in c and has passed b; red holds e
    blue, red = (road_inputs(Situation(world, side)) for side in (0, 1))
    road, seen_by_red = (dict(zip(ROAD_NAMES, each.roads[0, 0])) for each in (blue, red))
    assert [road[f"strength_{n}"] for n in range(1, 6)] == [0, 0, 0.5, 0, 0]
    assert [seen_by_red[f"enemy_{n}"] for n in range(1, 6)] == [0, 0, 0.5, 0, 0]
    assert (road["held"], road["enemy_held"], road["distance"]) == pytest.approx((3 / 5, 1 / 5, 0.5))
    whole = dict(zip(WHOLE_NAMES, blue.whole[0]))
    assert (whole["clock"], whole["odds"], whole["garrison"]) == pytest.approx((0.1, 0.5, 0))
    assert whole["enemy_garrison"] == pytest.approx(1 / 3)


def test_on_a_mirrored_field_both_sides_read_the_same():
    world = commanded("crossroads", "hold", "hold")
    world.step(25)
    blue, red = (road_inputs(Situation(world, side)) for side in (0, 1))
    images = [0, 2, 1, 4, 3, 6, 5]  # of the roads, when the field is turned half way round
    assert blue.whole == pytest.approx(red.whole)
    assert blue.roads == pytest.approx(red.roads[:, images], abs=1e-6)


@pytest.mark.parametrize("seed", range(8))
def test_inputs_stay_from_0_to_1_on_generated_fields_and_buildings(seed):
    arena = Arena(commanded(generated_scenario(seed), "random", "rush"), 4)
    arena.reset(range(4))
    for _ in range(6):
        for side in (0, 1):
            inputs = road_inputs(Situation(arena.world, side)).flat()
            assert inputs.min() >= 0 and inputs.max() <= 1
        arena.world.step(25)


def test_plans_are_drawn_as_often_as_their_odds_say_and_by_each_matchs_own_dice():
    arena, odds = Arena(load(fork()), 2000), np.array([0.5, 0, 0.2, 0.3])
    arena.reset(range(2000))
    drawn = draw_plans(np.tile(odds, (2000, 1)), Situation(arena.world, 0))
    assert np.bincount(drawn) / 2000 == pytest.approx(odds, abs=0.035)
    alone = [draw_plans(odds[None], Situation(load(fork(), seed=seed), 0))[0] for seed in range(8)]
    assert alone == drawn[:8].tolist()


@pytest.mark.parametrize(
    "scenario",
    [
        lane("ab"),
        lane(blue=(), red=()),
        fork(),
        generated(2),
        generated(150, rules={"most_roads": 40, "time_limit": 30}),
    ],
)
def test_trained_plays_any_field(scenario):
    events = play(commanded(scenario, "trained", "trained"))
    assert [event.kind for event in events].count("decided") == 1


def test_the_view_gives_the_odds_of_the_decision_in_force_and_leaves_the_world_alone():
    world = commanded("river", "trained", "rush")
    world.step(47)
    before, view = world.hash(), view_network(world, 0)
    assert dict(zip(view.input_names, view.activations[0]))["clock"] == pytest.approx(40 / 300)
    odds = [plan.odds for plan in view.plans]
    assert odds == sorted(odds, reverse=True) and sum(odds) == pytest.approx(1)
    [in_force] = (plan.name for plan in view.plans if plan.in_force)
    match = view_match(world)
    assert whole_plans(5)[plan_names(match.graph).index(in_force)].tolist() == match.coefficients[0].tolist()
    assert world.hash() == before
