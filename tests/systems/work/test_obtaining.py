"""Plans through recipes, containers and keys."""

import pytest
from recipe_cases import Case
from stories import Story, ent

from entworld.content.lint.scenario_warnings import warnings_about
from entworld.systems.work import chains


def bench(consumes, yields, ticks=1, **more):
    return {"is": "table", "Usable": {"consumes": consumes, "yields": yields, "ticks": ticks, **more}}


KITCHEN = {each: {"is": "item"} for each in ("wheat", "flour", "egg", "hen")} | {
    "bread": {"is": "food", "Usable": {"satisfies": {"hunger": 80}}},
    "mill": bench(["wheat"], ["flour"]),
    "oven": bench(["flour"], ["bread"], 5),
    "nest": bench(["hen"], ["egg"]),
    "hatchery": bench(["egg"], ["hen"]),
}
LEGEND = {"w": "wheat", "m": "mill", "o": "oven", "b": "bread", "n": "nest", "h": "hatchery"}


def kitchen(drawing, anna, map=None, **scenario):
    legend = {"legend": LEGEND} | (map or {})
    return Story(
        drawing, map=legend, prototypes=KITCHEN, entities={"anna": anna} | scenario.pop("entities", {}), **scenario
    )


def deeds(story):
    kinds = ("picked_up", "used", "opened", "unlocked")
    return [event.details["what"].split("-")[0] for event in story.events if event.kind in kinds]


def test_a_plan_is_found_and_carried_out_exactly_when_brute_force_finds_one():
    verdicts = [(case.play().kind == "done", case.can_be_done()) for case in map(Case, range(80))]
    assert all(ours == theirs for ours, theirs in verdicts) and 20 < sum(ours for ours, _ in verdicts) < 60


@pytest.mark.parametrize(("distance", "expected"), [(14, ["bread"]), (30, ["wheat", "mill", "oven"])])
def test_it_takes_the_cheaper_of_fetching_and_making(distance, expected):
    """Baking takes 11 steps and 7 ticks of work, though its three stops are 30 steps away in all."""
    rows = ["b".rjust(31 - distance, ".").ljust(40, ".") + "wmo", "." * 43]
    story = kitchen(rows, ent([30, 0], {"obtain": "bread"})).finish()
    assert deeds(story) == expected and story.ent("anna")["holds"] == ["bread"]


def test_it_opens_a_chest_for_the_key_to_the_wheat():
    chest, door = (
        {"is": "chest", "at": [5, 1], "holds": ["key"]},
        {"gate": {"at": [2, 0], "locked": True, "key": "key"}},
    )
    anna = ent([4, 0], {"obtain": "bread"}, Inventory={"capacity": 1})
    story = kitchen(["w.+......", "###...m.o"], anna, {"doors": door}, entities={"chest": chest}).finish()
    assert deeds(story) == ["chest", "key", "gate", "wheat", "mill", "oven"]


def test_it_sets_out_for_a_loaf_that_is_gone_and_bakes_when_it_sees_so():
    story = kitchen(
        ["w.......+.b", ".m.o....###"], ent([7, 0], {"obtain": "bread"}), timeline=[{"tick": 1, "remove": "bread-1"}]
    )
    assert deeds(story.finish()) == ["wheat", "mill", "oven"] and max(x for x, _, _ in story.track("anna")) == 8


def test_it_drops_its_plan_for_a_loaf_that_it_comes_upon():
    loaf = [{"tick": 1, "spawn": {"is": "bread", "at": [5, 1]}}]
    story = kitchen(["...+.........w", "...#.......m.o"], ent([0, 0], {"obtain": "bread"}), timeline=loaf).finish()
    assert deeds(story) == ["bread"] and story.at("anna")[0] <= 5


@pytest.mark.parametrize(
    ("drawing", "what", "details"),
    [
        (".nh", "egg", {"reason": "cycle", "what": "egg needs hen needs egg"}),
        (".mo", "bread", {"reason": "missing", "what": "wheat"}),
        (".wo", "bread", {"reason": "missing", "what": "flour"}),
        (".mo#w", "bread", {"reason": "no_route", "what": "wheat"}),
    ],
)
def test_a_failure_names_what_is_at_fault(drawing, what, details):
    story = kitchen([drawing, "...##"], ent([0, 0], {"obtain": what})).finish()
    assert [(event.tick, event.details) for event in story.happened("failed")] == [(1, details)]


def test_a_cycle_is_no_hindrance_once_there_is_a_way_into_it():
    assert deeds(kitchen([".nh", "..."], ent([0, 0], {"obtain": "egg"}, holds=["hen"])).finish()) == ["nest"]


def test_a_search_that_is_cut_off_says_so(monkeypatch):
    monkeypatch.setattr(chains, "MOST_STATES", 2)
    assert kitchen([".wmo", "...."], ent([0, 0], {"obtain": "bread"})).finish().ent("anna")["reason"] == "too_complex"


@pytest.mark.parametrize(("hunger", "expected"), [(20, ["apple"]), (90, ["bread"])])
def test_satisfy_weighs_relief_against_time(hunger, expected):
    """An apple takes off 50 in 3 + 3 ticks, and bread 80 in 4 + 3, but no more than there is."""
    anna = ent([4, 0], {"satisfy": "hunger"}, needs={"hunger": {"level": hunger, "rate": 0}})
    assert deeds(kitchen(["a........b"], anna).finish()) == expected


def test_satisfy_makes_what_it_then_uses():
    story = kitchen([".wmo", "...."], ent([0, 0], {"satisfy": "hunger"}, needs={"hunger": {"level": 90}})).finish()
    assert deeds(story) == ["wheat", "mill", "oven", "bread"]
    assert story.ent("anna")["ended_at"] == story.happened("used")[-1].tick


def test_check_warns_of_a_need_that_the_ent_does_not_have():
    story = kitchen(["."], ent([0, 0], {"satisfy": "hungre"}, needs={"hunger": {}}))
    assert ["did you mean hunger" in each.message for each in warnings_about(story.world)] == [True]
