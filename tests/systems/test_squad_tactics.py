import numpy as np
import pytest
from battlefield import commanded, fork, lane, zone_of

from entworld.components.battle import Board
from entworld.components.battle_plan import Battle
from entworld.content import ContentError, load
from entworld.systems.battle_queries import view_match
from entworld.systems.nn_command import Situation, commander
from entworld.systems.squad_tactics import tactical_term, why


@pytest.mark.parametrize(
    ("plan", "zone"), [("1,0.5", "north"), ("0.5,1", "south"), ("0.5,0.5", "west"), ("0,1", "south")]
)
def test_a_squad_takes_the_road_with_the_high_coefficient(plan, zone):
    world = load(fork(commander=f"fixed:{plan}"))
    world.step(4)
    assert zone_of(world, "blue-1") == zone


def test_red_walks_roads_backwards_and_a_low_coefficient_brings_it_home():
    world = load(lane(blue=[], red=[["pacifist"]], commanders=("hold", "rush")))
    world.step(8)
    assert zone_of(world, "red-1") == "c"
    world.apply(command={"side": "red", "coefficients": [0]})
    world.step(30)
    assert zone_of(world, "red-1") == "e"
    world.apply(command={"side": "red"})
    world.step(6)  # its commander decides at second 40
    assert zone_of(world, "red-1") == "d"


def test_of_two_equal_roads_a_squad_takes_the_one_out_of_the_fire():
    scenario = fork(commander="rush", fire_lines=[{"between": ["east", "north"], "damage": {"shooter": 40}}])
    scenario["battle"]["forces"]["red"] |= {"squads": [["shooter"]], "commander": "hold"}
    for seed in range(5):
        world = load(scenario, seed=seed)
        world.step(4)
        assert zone_of(world, "blue-1") == "south"


@tactical_term(weight=-2)
def blast_zone(world, options):
    return options["zone"] == world.resource(Battle).graph.names.index("north")


def test_a_plugin_adds_a_term_and_a_scenario_sets_its_weight():
    scenario = fork(commander="fixed:1,0.8")
    wary, reckless = (
        load(scenario, plugins=[blast_zone], set=settings) for settings in ([], ["battle.tactics.blast_zone=0"])
    )
    wary.step(4), reckless.step(4)
    assert (zone_of(wary, "blue-1"), zone_of(reckless, "blue-1")) == ("south", "north")


def test_a_squad_says_why_it_chose_even_while_it_marches():
    world = load(fork(commander="fixed:1,0.8", tactics={"luck": 0}), plugins=[blast_zone])
    world.step(3)
    choice = why(world, "blue-1")
    assert choice.tick == 1
    assert [(o.deed, o.zone, o.road) for o in choice.options] == [
        ("move", "south", "low"),
        ("wait", "west", None),
        ("move", "north", "high"),
    ]
    assert [o.score for o in choice.options] == pytest.approx([2 * 0.8 - 1, 0.3, 1 - 2])
    assert str(choice.options[-1]) == "move to north by road high: -1.00 (command +1.00, blast_zone -2.00)"


def test_looking_at_a_battle_does_not_change_it():
    watched, alone = (commanded("thirteen_roads", "random", "scripted") for _ in range(2))
    for _ in range(40):
        for each in view_match(watched).squads:
            why(watched, each.entity)
        watched.step(), alone.step()
    assert watched.hash() == alone.hash()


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
    ("answer", "complaint"), [([1, 1, 1], "expected 2 coefficients"), (1.5, "1.5"), (np.nan, "nan")]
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
