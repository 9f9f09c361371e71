import pytest
from battlefield import commanded, fork, lane, squad, zone_of

from entworld.components.battle.plan import Battle
from entworld.content import load
from entworld.systems.nn_command.inspection import view_match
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


def standoff(**battle):
    """Each side's shooter deals 4 from base to base, and 10 from the zone between."""
    covers = {"a": {"cover": 0.5}, "b": {"cover": 0.25}, "c": {"cover": 0.2}}
    lines = [{"between": ["a", "c"], "damage": {"shooter": 4}}]
    return load(lane("abc", [["shooter"]], [["shooter"]], ("hold", "hold"), covers, fire_lines=lines, **battle))


def fire_terms(world):
    options = why(world, "blue-1").options
    return {o.deed: pytest.approx((o.terms["damage_dealt"], o.terms["damage_taken"])) for o in options}


def test_an_option_is_scored_by_the_change_in_fire_after_cover_up_to_heavy_fire():
    weights = {"damage_dealt": 1, "damage_taken": 1}
    assert fire_terms(standoff(tactics=weights)) == {
        "attack": (0, 0),
        "wait": (-4 * 0.8 / 40, 0),
        "move": ((10 - 4) * 0.8 / 40, (10 * 0.75 - 4 * 0.5) / 40),
    }
    levelled = fire_terms(standoff(tactics=weights, rules={"heavy_fire": 2}))
    assert levelled == {"attack": (0, 0), "wait": (-1, 0), "move": (1, 1)}


def test_with_nothing_between_them_a_squad_rather_attacks_than_waits():
    world = standoff(tactics={"damage_dealt": 0})
    world.step()
    assert squad(world, "red-1").health == pytest.approx(100 - 4 * 0.8)


def test_falling_back_appeals_less_than_advancing():
    world = load(lane())
    world.step(4)
    world.apply(command={"side": "blue", "coefficients": [0.2]})
    world.step()
    appeals = {option.zone: option.terms["command"] for option in why(world, "blue-1").options}
    assert appeals == pytest.approx({"a": 0.7 * 0.6, "b": 0.3, "c": -0.6})


@pytest.mark.parametrize(("plan", "road"), [("0.9,0.6", "1"), ("0.6,0.9", "2")])
def test_a_move_counts_the_road_that_urges_it_most(plan, road):
    world = load(lane(roads=[list("abcde"), list("abc")], commanders=(f"fixed:{plan}", "hold")))
    world.step()
    best = why(world, "blue-1").options[0]
    assert (best.zone, best.road, best.terms["command"]) == ("b", road, pytest.approx(0.8))


def test_a_squad_does_not_wait_before_a_zone_that_it_cannot_fit_in():
    world = load(fork([["pacifist"] * 2], "fixed:1,0.8"), set=["battle.zones.north.capacity=1"])
    world.step(4)
    assert zone_of(world, "blue-1") == "south"


def test_luck_spreads_squads_over_equal_roads():
    world = load(fork([["pacifist"]] * 12, "rush"))
    world.step(4)
    assert {zone_of(world, f"blue-{number}") for number in range(1, 13)} == {"north", "south"}


def test_a_squad_on_the_march_is_posted_onwards_from_where_it_will_arrive():
    world = load(lane())
    world.step()
    world.apply(post={"who": "blue-1", "to": "c"})
    world.step(30)
    assert zone_of(world, "blue-1") == "c"
