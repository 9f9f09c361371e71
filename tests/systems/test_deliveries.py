"""Delivering, putting down and fetching, together with bulldozing, wishes and interrupts."""

import pytest
from stories import Story, ent, walker

from entworld.components import Inventory
from entworld.tools.embedding import pose
from entworld.tools.testing import scene

DOOR_AND_CRATE = ["....#...", "...c+...", "....#..."]


def lying(story, kind):
    return {name: tuple(at[:2]) for name, at in story.frames[-1]["items"].items() if name.startswith(kind)}


def contents(story, name):
    return [story.world.name_of(each) for each in story.world.get(story.world.named(name), Inventory).items]


def box(at, capacity=100, **keys):
    return {"is": "chest", "at": at, "Inventory": {"capacity": capacity}, **keys}


@pytest.mark.parametrize("kind", [ent, walker])
@pytest.mark.parametrize("where", [{"into": "box"}, {"to": [7, 1]}, {"to": "yard"}])
def test_three_deliveries_bring_three_apples(where, kind):
    entities = {"box": box([8, 0]), "e": kind("S", *[{"deliver": {"what": "apple", **where}}] * 3)}
    story = Story(["a.a.a....", "S........"], entities=entities, map={"areas": {"yard": [[6, 1], [7, 1]]}}).finish()
    assert story.ent("e")["status"] == "done"
    there = contents(story, "box") if "into" in where else [t for t in lying(story, "apple").values() if t[0] >= 6]
    assert len(there) == 3


@pytest.mark.parametrize("wants", [[], ["apple"]])
def test_what_is_there_already_is_no_cargo(wants):
    entities = {
        "box": box([4, 0], holds=["apple"]),
        "e": ent("S", {"open": "box"}, {"deliver": {"what": "apple", "into": "box"}}, wants=wants),
    }
    assert Story("S....", entities=entities).finish().ent("e")["reason"] == "not_found"


@pytest.mark.parametrize("seed", range(5))
def test_four_crates_fit_into_two_tiles_and_stay_there(seed):
    job = {"deliver": {"what": "crate", "to": "yard"}}
    story = Story(
        ["Ac......", "Bc......", "Cc......", "Dc......"],
        entities={name: ent(name.upper(), job) for name in "abcd"},
        map={"areas": {"yard": [[7, 1], [7, 2]]}},
        seed=seed,
    ).finish()
    assert [(story.ent(name)["status"], story.ent(name)["holds"]) for name in "abcd"] == [("done", [])] * 4
    assert len(lying(story, "crate")) == 4 and set(lying(story, "crate").values()) == {(7, 1), (7, 2)}


def test_a_delivered_crate_is_gone_round_and_can_still_be_fetched():
    entities = {
        "a": ent([3, 1], {"put_down": {"at": [2, 0]}}, {"go_to": [4, 2]}, holds=["crate"]),
        "b": ent([0, 0], {"wait": 8}, {"go_to": [4, 0]}, {"say": "past"}, {"fetch": "crate"}),
    }
    story = Story([".....", "..#..", "..#..", "....."], entities=entities).finish()
    assert story.happened("picked_up")[0].tick > story.happened("said")[0].tick
    assert story.ent("b")["holds"] == ["crate"]


def test_a_wish_leaves_a_delivered_thing_alone():
    entities = {
        "a": ent("S", {"deliver": {"what": "apple", "to": [4, 0]}}, wants=["apple"]),
        "b": ent([5, 1], wants=["apple"]),
    }
    story = Story(["Sa....", "......"], entities=entities).finish()
    assert lying(story, "apple") == {"apple-1": (4, 0)}


def test_to_clear_a_crate_it_drops_a_flute_and_not_its_cargo():
    carrier = ent([0, 1], {"deliver": {"what": "apple", "to": [7, 1]}}, holds=["apple", *["flute"] * 7])
    story = Story(DOOR_AND_CRATE, entities={"e": carrier}).finish()
    assert [event.details["what"][:5] for event in story.happened("put_down")] == ["flute", "apple"]
    assert story.ent("e")["status"] == "done" and list(lying(story, "apple").values()) == [(7, 1)]


@pytest.mark.parametrize(
    "steps", [[{"put_down": {"at": [7, 1]}}], [{"go_to": [6, 1]}, {"put_down": {"what": "apple", "at": [7, 1]}}]]
)
def test_with_one_hand_it_clears_the_way_and_takes_its_cargo_back(steps):
    story = Story(
        DOOR_AND_CRATE, entities={"e": ent([0, 1], *steps, holds=["apple"], Inventory={"capacity": 1})}
    ).finish()
    assert story.ent("e")["status"] == "done" and list(lying(story, "apple").values()) == [(7, 1)]


def test_a_wishlist_and_a_crate_do_not_loop():
    greedy = ent([0, 1], {"go_to": [7, 1]}, holds=["apple"] * 8, wants=[{"is": "apple", "count": 8}])
    story = Story(DOOR_AND_CRATE, entities={"e": greedy}).finish(limit=30)
    assert (story.ent("e")["status"], story.at("e"), story.ent("e")["holds"]) == ("done", [7, 1, 0], ["apple"] * 8)


def test_a_wish_does_not_take_the_hand_that_a_step_needs():
    one_handed = ent("S", {"deliver": {"what": "apple", "to": [6, 0]}}, wants=["flute"], Inventory={"capacity": 1})
    story = Story("Sf.a...", entities={"e": one_handed}).finish(limit=40)
    assert story.ent("e")["status"] == "done" and list(lying(story, "apple").values()) == [(6, 0)]


def test_when_a_meal_eats_the_cargo_it_delivers_another():
    meal = {"when": {"during": {"from": 4}}, "repeat": False, "do": [{"use": "apple"}]}
    carrier = ent("S", {"deliver": {"what": "apple", "to": [9, 0]}}, behaviours={"meal": meal})
    story = Story(["Sa........", "a........."], entities={"e": carrier}).finish()
    assert len(story.happened("used")) == 1 and story.ent("e")["status"] == "done"
    assert list(lying(story, "apple").values()) == [(9, 0)]


def test_it_turns_back_as_soon_as_its_cargo_is_removed():
    carrier = ent("S", {"deliver": {"what": "apple", "to": [19, 0]}})
    story = Story("a.Sa................", entities={"e": carrier}, timeline=[{"tick": 4, "remove": "apple-2"}]).finish()
    # It is two steps on at tick 4. Three back, a tick for the apple, 17 steps, and a tick to put it down.
    assert (story.ent("e")["ended_at"], lying(story, "apple")) == (3 + 3 + 1 + 17 + 1, {"apple-1": (19, 0)})


@pytest.mark.parametrize("drawing", [["S......", "....I..", "......."], ["S...I.."], ["S...I", "..###"]])
def test_an_idle_ent_makes_way_for_a_crate(drawing):
    entities = {"e": ent("S", {"put_down": {"at": "I"}}, holds=["crate"]), "idle": ent("I")}
    story = Story(drawing, entities=entities).finish(limit=60)
    assert story.ent("e")["status"] == "done" and list(lying(story, "crate").values()) == [tuple(story.places["I"][:2])]


def test_one_that_does_not_yield_keeps_its_tile():
    entities = {"e": ent("S", {"put_down": {"at": "I"}}, holds=["crate"]), "idle": ent("I", Mover={"yields": False})}
    assert Story(["S...I.", "......"], entities=entities).finish().ent("e")["reason"] == "blocked"


def test_it_takes_a_box_that_has_room_and_says_when_none_has():
    job = {"deliver": {"what": "apple", "into": "chest"}}
    entities = {"near": box([2, 0], 1, holds=["flute"]), "far": box([6, 0], 1), "e": ent("S", job, job)}
    story = Story([".......", "Saa...."], entities=entities).finish()
    assert (len(contents(story, "far")), story.ent("e")["reason"]) == (1, "full")


def test_it_hands_a_thing_to_an_ent_that_has_room_even_as_that_walks():
    entities = {
        "laden": walker([1, 0], holds=["flute"], Inventory={"capacity": 1}),
        "free": walker([6, 1], {"patrol": {"stops": [[9, 1], [4, 1]], "laps": 3}}),
        "e": ent([0, 0], {"put_down": {"into": {"is": "walker"}}}, holds=["apple"]),
    }
    story = Story(["." * 10] * 2, entities=entities).finish()
    assert story.ent("free")["holds"] == ["apple"] and story.ent("e")["ended_at"] < story.ent("free")["ended_at"]
    assert not story.happened("caught")


def test_it_looks_for_a_box_that_was_moved():
    entities = {"box": box([4, 0]), "e": ent("S", {"put_down": {"into": "box"}}, holds=["apple"])}
    story = Story(
        ["S....+...", ".....#..."], entities=entities, timeline=[{"tick": 2, "place": {"who": "box", "at": [8, 1]}}]
    )
    assert contents(story.finish(), "box") == ["apple-1"]


def test_the_crate_that_another_is_coming_for_is_not_carried_off():
    entities = {"fetcher": ent([9, 0], {"fetch": "crate"}), "passer": ent([2, 1], {"wait": 1}, {"go_to": [7, 2]})}
    story = Story(["....#.....", "...c+.....", "....#....."], entities=entities).finish()
    assert (story.ent("fetcher")["holds"], story.ent("passer")["status"]) == (["crate"], "done")


def test_a_wished_thing_serves_the_step_that_was_after_it():
    story = Story("S..a", entities={"e": ent("S", {"pick_up": "apple"}, wants=["apple"])}).finish()
    assert (story.ent("e")["status"], story.ent("e")["holds"]) == ("done", ["apple"])


@pytest.mark.parametrize("kind", [ent, walker])
def test_it_finds_a_box_in_a_room_that_it_does_not_know(kind):
    entities = {"box": box([5, 1]), "e": kind("S", {"deliver": {"what": "apple", "into": "box"}}, knows=[])}
    story = Story(["aS+...", "..#..."], entities=entities).finish()
    assert (story.ent("e")["status"], contents(story, "box")) == ("done", ["apple-1"])


def test_give_hands_over_a_new_thing_or_one_from_anywhere_and_refuses_the_impossible():
    entities = {
        "anna": {"is": "ent", "at": "A", "Inventory": {"capacity": 2}},
        "box": {"is": "chest", "at": "B", "holds": ["flute"]},
        "bag": {"is": "item", "at": "C", "Inventory": {}},
    }
    play = scene("A.B.C", entities)
    gifts = [("key", "anna"), ("flute-1", "anna"), ("apple", "anna"), ("bag", "bag"), ("anna", "box"), ("bed", "box")]
    for what, to in gifts:
        play.world.apply(give={"what": what, "to": to})
    play.step()
    assert pose(play.world, "anna").holds == ("key-1", "flute-1") and pose(play.world, "box").holds == ()
    assert [event.reason for event in play.find("refused")] == [
        "anna has no room",
        "bag cannot be put inside itself",
        "anna cannot be carried",
        "bed cannot be carried",
    ]
    assert sorted(play.world.names()) == ["anna", "bag", "box", "flute-1", "key-1"]
