"""Investigating and telling, by nothing but what an ent has sensed."""

import random

import pytest
from fights import FACTIONS, fighter
from senses import CONE, DOORS, SCREENS, YARD, facing, guard, random_map, seen_by, ticks
from senses_oracle import ways_of_sound
from stories import Story, ent


def test_a_guard_investigates_gives_up_and_goes_back():
    timeline = [{"tick": 2, "noise": {"kind": "clatter", "at": "N", "range": 20}}]
    story = Story(YARD, entities={"a": guard("P", facing="south")}, timeline=timeline, factions=FACTIONS)
    seen = set()
    while not story.happened("ended") and story.world.tick < 100:
        seen |= seen_by(story.step(), "a")
    floor = {(x, y) for y, row in enumerate(YARD) for x, each in enumerate(row) if each != "#"}
    assert seen >= {tile for tile, way in ways_of_sound((11, 2), floor, set(), 4).items() if way <= 4}
    assert ticks(story, "began") == [2] and story.happened("ended")
    assert (story.at("a"), facing(story, "a")) == ([0, 0, 0], "south")


def test_the_search_finds_whoever_hides_near_the_sound_and_a_newer_sound_draws_it_away():
    def play(*sounds):
        timeline = [{"tick": tick, "noise": {"kind": "clatter", "at": at, "range": 30}} for tick, at in sounds]
        entities = {"a": guard("P"), "b": fighter("H", "east")}
        return Story(YARD, entities=entities, timeline=timeline, factions=FACTIONS).step(70)

    assert play((1, "N")).happened("died", "b")
    assert not play((1, "N"), (6, [0, 4])).happened("spotted", "a")


def test_a_sound_behind_a_locked_door_is_investigated_from_outside():
    timeline = [{"tick": 1, "noise": {"kind": "thud", "at": [6, 0], "range": 20}}]
    story = Story("P....l.", entities={"a": guard("P")}, timeline=timeline, factions=FACTIONS, map={"legend": DOORS})
    assert max(story.step(30).track("a")) in ([3, 0, 0], [4, 0, 0]) and story.happened("ended")


def test_investigating_with_nothing_to_go_on_fails_and_whoever_went_out_of_view_is_something():
    entities = {"a": ent("P", {"wait": 9}, {"investigate": {"returns": False}}), "b": ent([7, 2], {"go_to": "N"})}
    story = Story(YARD, entities=entities | {"c": ent("H", "investigate", Sight={"radius": 1})}).finish()
    assert story.ent("c")["reason"] == "not_found"
    assert story.ent("a")["status"] == "done" and story.at("a")[0] >= 7


def test_allies_in_earshot_go_to_what_they_are_told_of_and_others_to_the_shout():
    rows = ["T.....L....#..", "#####.#######.", "......A..O...D"]
    lookout = fighter("L", "west", {"wait": 1}, {"tell": 8}, facing="west", **CONE)
    entities = {
        "lookout": lookout,
        "ally": guard("A"),
        "distant": guard("D"),
        "other": guard("O") | {"faction": "neutral"},
    }
    timeline = [{"tick": 3, "remove": "thief"}]
    story = Story(rows, entities=entities | {"thief": fighter("T", "east")}, timeline=timeline, factions=FACTIONS).step(
        20
    )
    assert [(event.tick, event.who) for event in story.happened("told")] == [(2, "ally")]
    assert (
        [1, 0, 0] in story.track("ally") and [1, 0, 0] not in story.track("other") and [5, 0, 0] in story.track("other")
    )
    assert story.ent("distant")["moves"] == 0


def test_only_what_was_seen_later_is_taken_over():
    """The apple goes from a's room to b's, and c sees neither."""

    def goes_first_to(teller, listener):
        entities = {"a": ent([2, 0]), "b": ent([10, 0]), "c": ent([7, 0]), "fruit": {"is": "apple", "at": [0, 0]}}
        for name in "abc":
            entities[name] |= {"Hearing": {}}
        entities[teller]["do"] = [{"wait": 5}, "tell"]
        entities[listener]["do"] = [{"wait": 6}, {"pick_up": "apple"}]
        timeline = [{"tick": 2, "place": {"who": "fruit", "at": [12, 0]}}]
        story = Story(["....+...+....", "....#...#...."], entities=entities, timeline=timeline).step(9)
        return story.at(listener)[0] - story.track(listener)[0][0]

    assert goes_first_to("b", "c") > 0  # told where it now is
    assert goes_first_to("a", "c") == 0  # told that it is gone, so it knows of none
    assert goes_first_to("c", "b") > 0  # c's older belief does not replace b's


@pytest.mark.parametrize("seed", range(12))
def test_what_is_changed_out_of_an_ents_senses_changes_nothing_that_it_does(seed):
    """A first run shows which tiles it ever sees or nears. In a second, things happen on the others."""
    rng = random.Random(seed)
    rows, tiles = random_map(rng, ".#dbt", (78, 14, 2, 3, 3), size=14)
    start, *stops, foe, source = map(list, rng.sample(sorted(tiles(".")), 5))
    radius, cone = rng.choice([3, 5, 8]), rng.choice([60, 90, 180])
    own = guard(start, Sight={"radius": radius, "cone": cone}, wants=["apple"])
    own["behaviours"] |= {
        "rounds": {"do": [{"patrol": stops}]},
        "duck": {"when": {"hears": "bang"}, "priority": 90, "do": ["take_cover"]},
    }
    bystander = next(list(tile) for tile in sorted(tiles(".")) if list(tile) not in (start, foe))
    entities = {"a": own, "foe": fighter(foe, "east"), "bystander": fighter(bystander, "west")}
    sounds = [
        {"tick": tick, "noise": {"kind": kind, "at": source, "range": 40}} for tick, kind in ((9, "cry"), (20, "bang"))
    ]

    def play(extra):
        story = Story(rows, entities=entities, timeline=sounds + extra, factions=FACTIONS, seed=seed, **SCREENS)
        views, deeds = [], []
        for _ in range(40):
            x, y, _ = story.at("a")
            views.append(seen_by(story, "a") | {(x + a, y + b) for a in (-1, 0, 1) for b in (-1, 0, 1)})
            events = story.world.step()
            deeds.append((story.at("a"), facing(story, "a"), [each.record() for each in events if each.who == "a"]))
        return views, deeds

    views, deeds = play([])
    changes, free = [], tiles(".") - {tuple(foe), tuple(bystander)}
    for number, tick in enumerate(rng.sample(range(1, 36), 24)):
        hidden = sorted(free - set().union(*views[tick - 1 : tick + 3]))
        at, name = list(rng.choice(hidden)), f"passing{number}"
        free.remove(tuple(at))
        if number % 3 == 0:
            changes.append({"tick": tick, "noise": {"kind": "bang", "at": at, "range": 1}})
        else:
            passing = fighter(at, "east") if number % 3 == 1 else {"is": rng.choice(["apple", "crate"]), "at": at}
            changes += [{"tick": tick, "spawn": passing | {"name": name}}, {"tick": tick + 3, "remove": name}]
    never_seen = sorted(free - set().union(*views))
    for at in rng.sample(never_seen, min(len(never_seen), 4)):
        changes.append({"tick": rng.randint(1, 20), "spawn": {"is": rng.choice(["apple", "table"]), "at": list(at)}})
    assert play(changes)[1] == deeds


def test_the_same_changes_within_its_senses_do_change_what_it_does():
    def track(*changes):
        entities = {"a": guard("S", wants=["apple"])}
        timeline = [{"tick": 1, **each} for each in changes]
        return Story(".....S.....", entities=entities, timeline=timeline, factions=FACTIONS).step(4).track("a")

    for at, matters in (([9, 0], True), ([1, 0], False)):
        assert (track({"spawn": {"is": "apple", "at": at}}) != track()) == matters
        assert (track({"spawn": fighter(at, "east")}) != track()) == matters
        assert (track({"noise": {"kind": "cry", "at": at, "range": 3 + matters}}) != track()) == matters
