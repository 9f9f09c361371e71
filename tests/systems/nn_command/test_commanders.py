import numpy as np
import pytest
from battlefield import fork, lane

from entworld.components.battle.plan import Battle
from entworld.components.battle.state import Board
from entworld.content import ContentError, load
from entworld.systems.nn_command import Situation, commander
from entworld.systems.nn_command.baselines import scripted
from entworld.systems.nn_command.inspection import view_match
from entworld.systems.nn_command.situation import input_names
from entworld.tools.arena import Arena


def test_a_commander_is_asked_every_ten_seconds():
    asked = []

    @commander
    def timekeeper(situation):
        asked.extend(situation.clock.tolist())
        return [0.5]

    load(lane(commanders=("timekeeper", "hold")), plugins=[timekeeper]).step(25)
    assert asked == [0, 10, 20]


def test_a_commander_does_not_see_the_decision_that_the_enemy_makes_at_the_same_time():
    @commander
    def copycat(situation):
        return situation.world.resource(Board).coefficients[situation.matches, 1 - situation.side]

    world = load(lane(commanders=("rush", "copycat")), plugins=[copycat])
    world.step()
    assert view_match(world).coefficients.tolist() == [[1], [0.5]]


@pytest.mark.parametrize(
    ("answer", "complaint"),
    [([1, 1, 1], "expected 2 coefficients"), (1.5, "1.5"), (-0.5, "-0.5"), (None, "returned nothing"), (np.nan, "nan")],
)
def test_a_commander_with_a_bad_answer_is_named(answer, complaint):
    @commander
    def muddled(situation):
        return answer

    with pytest.raises(ContentError, match=f"commander muddled: .*{complaint}"):
        load(fork(commander="muddled"), plugins=[muddled]).step()


def test_the_inputs_of_the_thesis():
    world = load(lane(blue=[["pacifist"] * 3], red=[["pacifist"]]))
    world.step(8)  # blue stands in c and holds a, b and c; red is at home in e
    blue, red = (Situation(world, side).inputs("thesis")[0].tolist() for side in (0, 1))
    assert blue == pytest.approx([3 / 5, 1, 3 / 5, 1.6 / 2.2])  # strengths of 1.5 and 0.5 average squads
    assert red == pytest.approx([1 / 5, 0.5, 1 / 5, 0.6 / 2.2])


def test_the_further_inputs():
    scenario = lane(blue=[["pacifist"] * 3], red=[["pacifist"]], rules={"time_limit": 80})
    scenario["battle"]["forces"]["blue"]["reinforcements"] = {"every": 12, "sequence": [["pacifist"] * 2], "waves": 2}
    world = load(scenario)
    world.step(12)  # blue's first squad stands in d, and its first wave has just come
    inputs = dict(zip(input_names(world.resource(Battle).graph, "full"), Situation(world, 0).inputs()[0].tolist()))
    expected = {
        **{"clock": 12 / 80, "next_wave": 12 / 30, "lead": 0.5 + (4 - 1) / 5 / 2, "distance": 1 / 4, "odds": 2.6 / 3.2},
        **{"strength_zone_a": 1 / 2, "strength_zone_d": 1.5 / 2.5, "strength_zone_e": 0},
        **{"enemy_zone_d": 0, "enemy_zone_e": 0.5 / 1.5, "owner_zone_d": 1, "owner_zone_e": 0},
    }
    assert {name: inputs[name] for name in expected} == pytest.approx(expected)


def test_nobody_is_asked_about_a_match_that_is_over():
    asked = set()

    def attentive(situation):
        asked.update(situation.matches.tolist())
        return 0.5

    arena = Arena(load(lane()), 3)
    arena.reset([1, 2], [attentive, attentive])  # the third is not played
    arena.world.step()
    assert asked == {0, 1}


@pytest.mark.parametrize(
    ("blue", "red", "seconds", "plan"),
    [
        (2, 1, 0, [1, 1]),  # a garrison does not count as in the field
        (1, 2, 4, [0.5, 1]),  # outnumbered on the first road
        (2, 1, 8, [0.5, 0.5]),  # stronger, but the enemy has only two thirds of the way left
        (3, 1, 8, [1, 1]),  # so much stronger that it can afford that
    ],
)
def test_scripted_pushes_where_it_is_stronger_unless_its_base_is_threatened(blue, red, seconds, plan):
    roads = [list("abcdefg"), list("ab")]
    world = load(lane("abcdefg", [["pacifist"] * blue], [["pacifist"] * red], ("hold", "rush"), roads=roads))
    world.step(seconds)
    assert scripted(Situation(world, 0)).tolist() == [plan]


def test_a_number_for_each_match_gets_a_hint():
    with pytest.raises(ContentError, match=r"add \[:, None\]"):
        Arena(load(fork()), 3).play([1, 2, 3], [lambda situation: situation.distance] * 2)
