import pytest
from commands import entworld
from stories import Story, ent, walker

from entworld.content import ContentError, load
from entworld.systems.pathfinding import find_path

POND = {"legend": {"~": {"tile": "floor", "ground": "water", "cost": 3}}}
CLIFF = {"links": [{"from": [1, 0, 0], "to": [3, 0, 0], "ticks": 4}]}


@pytest.mark.parametrize(("costs", "ticks"), [({}, 6), ({"water": 1}, 4), ({"water": "never"}, 6), ({"water": 2}, 6)])
def test_each_mover_has_its_own_costs(costs, ticks):
    story = Story(["S~~~G", "....."], map=POND, entities={"a": walker("S", {"go_to": "G"}, Mover={"costs": costs})})
    story.plan.costs["~"] = 1
    assert len(find_path(story.world, "S", "G", "a")) - 1 == story.finish().world.tick == ticks


def test_nobody_is_pushed_onto_ground_that_it_shuns():
    entities = {"cat": walker([2, 1], Mover={"costs": {"water": "never"}}), "man": walker([0, 1], {"go_to": [5, 1]})}
    story = Story(["~~~~~~.", ".......", "#######"], map=POND, entities=entities).finish()
    assert story.at("man") == [5, 1, 0]
    assert all(y == 1 or x == 6 for x, y, _ in story.track("cat"))


def test_a_link_takes_its_ticks_and_leads_one_way():
    story = Story("S.#.G", map=CLIFF, entities={"a": walker("S", {"go_to": "G"}, {"go_to": "S"})}).finish()
    assert story.track("a")[:7] == [[x, 0, 0] for x in (0, 1, 3, 3, 3, 3, 4)]
    assert (story.at("a"), story.ent("a")["reason"]) == ([4, 0, 0], "no_route")


def test_a_link_may_lead_both_ways():
    both = {"links": [CLIFF["links"][0] | {"both_ways": True}]}
    assert (
        Story("S.#.G", map=both, entities={"a": walker("S", {"go_to": "G"}, {"go_to": "S"})}).finish().world.tick == 12
    )


def test_nobody_is_pushed_over_a_drop():
    entities = {"idler": ent([1, 0]), "b": walker([0, 0], {"go_to": [1, 0]})}
    story = Story(["..#..", ".####"], map=CLIFF, entities=entities).finish()
    assert story.at("idler")[0] < 2


@pytest.mark.parametrize("tick_length", [0.25, 0.1, 0.0625])
def test_the_flow_through_a_door_does_not_depend_on_the_tick(tick_length):
    """At 1.6 m/s, half a metre of cost 3 takes 0.9375 s."""
    rows = ["......#..."] * 3 + ["......d..."] + ["......#..."] * 3
    person = {"is": "walker", "Pace": {"metres_per_second": 1.6}, "do": [{"go_to": [9, 3]}, "leave"]}
    story = Story(
        rows,
        map={"legend": {"d": {"tile": "door", "cost": 3}}},
        units={"seconds_per_tick": tick_length, "metres_per_tile": 0.5},
        entities={f"p{n}": person | {"at": divmod(n, 6)} for n in range(30)},
    ).finish(1000)
    left = [event.tick * tick_length for event in story.happened("left")]
    assert 29 / (left[-1] - left[0]) == pytest.approx(1 / 0.9375, rel=0.015)


@pytest.mark.parametrize(
    ("keys", "mover", "fault"),
    [
        (POND, {"costs": {"watr": 1}}, "costs.watr: unknown ground 'watr'; did you mean water"),
        (POND, {"costs": {"water": 0}}, "costs.water: .*at least 1"),
        (POND, {"costs": {"water": "seldom"}}, "costs.water: expected a number of ticks, or never"),
        ({"links": [{"from": [0, 0], "to": [9, 0]}]}, {}, r"links\[0\].to: .*off the map"),
        ({"links": [{"from": [0, 0], "to": [2, 0]}]}, {}, r"links\[0\].*wall"),
        ({"links": [{"from": [0, 0], "to": [0, 0]}]}, {}, r"links\[0\]"),
        ({"links": [{"from": [0, 0], "to": [3, 0], "ticks": 0}]}, {}, r"links\[0\].ticks"),
        ({"legend": {"~": {"tile": "floor", "closed": True}}}, {}, "only a door can close"),
    ],
)
def test_bad_values_are_refused_with_their_place(keys, mover, fault):
    with pytest.raises(ContentError, match=fault):
        load({"map": {"floors": {"ground": "..#.."}, **keys}, "entities": {"a": walker([0, 0], Mover=mover)}})


def test_check_warns_of_a_goal_that_this_mover_cannot_reach(tmp_path):
    (path := tmp_path / "pond.yaml").write_text("""
map:
  legend: {"~": {tile: floor, ground: water, cost: 3}}
  floors: {ground: "...~..#.."}
  links: [{from: [7, 0], to: [5, 0]}]
entities:
  man: {is: walker, at: [0, 0], do: [{go_to: [4, 0]}]}
  cat: {is: walker, at: [1, 0], do: [{go_to: [5, 0]}], Mover: {costs: {water: never}}}
  diver: {is: walker, at: [8, 0], do: [{go_to: [2, 0]}]}
  climber: {is: walker, at: [2, 0], do: [{go_to: [8, 0]}]}
""")
    result = entworld("check", path)
    said = result.out + result.err
    assert [name in said for name in ("man", "cat", "diver", "climber")] == [False, True, False, True], said
