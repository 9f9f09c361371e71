"""How far sounds carry, and who takes notice."""

import random

import pytest
from fights import FACTIONS
from senses import DOORS, random_map, ticks
from senses_oracle import ways_of_sound
from stories import Story, ent


@pytest.mark.parametrize("seed", range(12))
def test_hearing_agrees_with_a_flood(seed):
    rng, moves = random.Random(seed), (4, 8)[seed % 2]
    rows, tiles = random_map(rng, ".#+dlt~", (64, 20, 3, 5, 2, 3, 3))
    keenness = {tile: rng.choice([1, 1, 1, 0.5, 2]) for tile in sorted(tiles("."))}
    entities = {f"{x} {y}": {"at": [x, y], "Hearing": {"keenness": each}} for (x, y), each in keenness.items()}
    sounds = [(rng.choice(sorted(tiles(".+t"))), rng.randint(1, 20)) for _ in range(5)]
    timeline = [
        {"tick": tick, "noise": {"kind": "bell", "at": list(at), "range": reach}}
        for tick, (at, reach) in enumerate(sounds, 1)
    ]
    story = Story(rows, entities=entities, timeline=timeline, map={"legend": DOORS, "moves": moves})
    for at, reach in sounds:
        ways = ways_of_sound(at, tiles(".+dlt~"), tiles("dl"), moves)
        expected = {f"{x} {y}" for (x, y), each in keenness.items() if ways.get((x, y), 1e9) <= reach * each + 1e-9}
        assert {event.who for event in story.world.step() if event.kind == "heard"} == expected


def test_sound_takes_stairs_but_no_links():
    entities = {name: ent(name.upper(), Hearing={}) for name in "ab"}
    timeline = [{"tick": tick, "noise": {"kind": "bell", "at": "S", "range": tick}} for tick in (3, 4)]
    links = [{"from": [0, 0, 0], "to": [4, 0, 0]}]
    story = Story("S.<#B", "#A>##", entities=entities, timeline=timeline, map={"links": links}).step(5)
    assert [(event.tick, event.who, event.what, event.at) for event in story.happened("heard")] == [
        (4, "a", "bell", [0, 0, 0])
    ]


def test_steps_and_doors_are_heard_a_tick_later_but_not_by_ones_own_faction():
    listeners = {name: ent(at, Hearing={}, faction=name) for name, at in (("west", [0, 1]), ("east", [1, 1]))}
    noisy = ent("S", {"go_to": "G"}, faction="west", Noisy={"steps": 2, "doors": 9}, Hearing={})
    story = Story(["S...dG", "..####"], entities=listeners | {"a": noisy}, factions=FACTIONS, map={"legend": DOORS})
    heard = [(event.tick, event.who, event.what) for event in story.finish().happened("heard")]
    assert heard == [(2, "east", "steps"), (3, "east", "steps"), (5, "east", "door")]


def test_hears_holds_for_a_tick_or_within_so_many_and_ends_a_sleep():
    def listener(at, **hears):
        return ent(at, Hearing={}, behaviours={"jump": {"when": {"hears": hears}, "do": [{"say": "oh"}]}})

    entities = {"a": listener([0, 0], kind="bell"), "b": listener([1, 0], within=2), "c": listener([2, 0], kind="horn")}
    entities["d"] = ent([3, 0], {"wait_until": {"hears": "bell"}}, {"say": "at last"}, Hearing={})
    entities["e"] = ent([4, 0], {"wait": 3}, {"noise": "bell"})
    story = Story(".....", entities=entities).step(12)
    assert [ticks(story, "said", name) for name in "abcd"] == [[5], [5, 6, 7], [], [5]]
