"""On the lane a link takes 4 s, a squad has 100 health, and a decision lasts 10 s."""

import pytest
from battlefield import lane

from entworld.content import load
from entworld.systems.nn_command import Situation
from entworld.systems.nn_command.road_inputs import ROAD_NAMES, WHOLE_NAMES, road_inputs


def read(field, seconds, side=0):
    """The inputs of the one road, and those of the whole."""
    world = load(field)
    world.step(seconds)
    inputs = road_inputs(Situation(world, side))
    return dict(zip(ROAD_NAMES, inputs.roads[0, 0])), dict(zip(WHOLE_NAMES, inputs.whole[0]))


def test_no_two_inputs_share_a_name():
    assert len(set(ROAD_NAMES)) == len(ROAD_NAMES) and len(set(WHOLE_NAMES)) == len(WHOLE_NAMES)


def test_a_squad_half_way_has_a_free_run_to_the_gate_and_blocks_the_enemys():
    field = lane(red=[["pacifist"]])
    road, whole = read(field, 8)  # blue stands in c, 4 s from the gate d; red holds e
    assert (road["free_run"], road["unopposed"]) == pytest.approx((4 / (4 + 20), 1 / 3))
    assert (road["enemy_free_run"], road["enemy_unopposed"]) == pytest.approx((1, 0))
    assert road["push_gain"] == pytest.approx(1 / 3)  # d alone
    assert whole["return_margin"] == pytest.approx(0.5 + 0.5 * 8 / (8 + 10))  # to b, it needs 4 s and red 12
    assert read(field, 8, side=1)[0]["enemy_free_run"] == road["free_run"]


def test_a_push_would_bring_a_squad_into_range_of_an_enemy_in_cover():
    road, _ = read(lane(blue=[["shooter"]], red=[["shooter"]], zones={"e": {"cover": 0.5}}), 8)
    assert (road["fire"], road["under_fire"]) == (0, 0)
    assert (road["push_fire"], road["push_under_fire"]) == pytest.approx((5 / (5 + 10), 10 / (10 + 10)))


@pytest.mark.parametrize(("every", "in_time"), [(5, 2), (10, 1), (20, 0)])
def test_only_the_waves_that_come_before_the_enemy_are_a_relief(every, in_time):
    field = lane(red=[["pacifist"]])  # 12 s from blue's gate
    field["battle"]["forces"]["blue"]["reinforcements"] = {"every": every, "sequence": [["pacifist"]]}
    _, whole = read(field, 0)
    assert whole["relief"] == pytest.approx((in_time + 0.1) / (in_time + 1.2))
    assert whole["defence"] == pytest.approx((in_time + 1.1) / (in_time + 2.2))


@pytest.mark.parametrize(("time_limit", "zones"), [(3, 0), (9, 2), (60, 3)])
def test_the_open_ground_is_what_can_be_reached_in_the_time_that_is_left(time_limit, zones):
    _, whole = read(lane(red=[["pacifist"]], rules={"time_limit": time_limit}), 0)
    assert whole["open_ground"] == pytest.approx(zones / (zones + 5 / 4))
