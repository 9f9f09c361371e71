"""Cones, opaque things, sounds, and what ents do about them."""

import random

import pytest
from fights import ENEMY, FACTIONS, FIGHT, fighter
from senses_oracle import COMPASS, is_seen, ray_is_clear, ways_of_sound, within_cone
from stories import Story, ent, walker

from entworld.components import Direction, Facing, Mover, Opaque, Position, Sight
from entworld.content import ContentError
from entworld.systems.perception import can_see, field_of_view
from entworld.systems.space import move, near

DOORS = {"d": {"tile": "door", "closed": True}, "l": {"tile": "door", "locked": True}}
SCREENS = {"prototypes": {"bush": {"Opaque": {}}}, "map": {"legend": DOORS | {"b": "bush"}}}
CONE = {"Sight": {"radius": 6, "cone": 90}}


def random_map(rng, symbols, weights, size=13):
    rows = ["".join(rng.choices(symbols, weights, k=size)) for _ in range(size)]
    return rows, lambda wanted: {(x, y) for y, row in enumerate(rows) for x, each in enumerate(row) if each in wanted}


def seen_by(story, name):
    return {(x, y) for x, y, _ in field_of_view(story.world, name).tolist()}


def facing(story, name):
    return story.world.get(story.world.named(name), Facing).direction.name.lower()


def ticks(story, kind, who=None):
    return [event.tick for event in story.happened(kind, who)]


@pytest.mark.parametrize("seed", range(12))
def test_sight_agrees_with_rays_and_so_do_the_ents_that_are_noticed(seed):
    rng = random.Random(seed)
    rows, tiles = random_map(rng, ".#+dlbt", (70, 12, 3, 3, 2, 6, 4))
    solid, places = tiles("#dlb"), dict(zip("abcdefgh", rng.sample(sorted(tiles(".")), 8)))
    eyes = {
        name: (rng.randint(1, 9), rng.choice(list(COMPASS)), rng.choice([360, 270, 180, 90, 45, rng.uniform(1, 360)]))
        for name in places
    }
    watchful = {"notice": {"when": {"sees": "furniture"}, "do": [{"wait": 1}]}}
    entities = {
        name: ent(list(places[name]), facing=way, Sight={"radius": radius, "cone": cone}, behaviours=watchful)
        for name, (radius, way, cone) in eyes.items()
    }
    story = Story(rows, entities=entities, **SCREENS).step()
    for name, here in places.items():
        expected = {tile for tile in tiles(".#+dlbt") if is_seen(here, tile, solid, *eyes[name])}
        assert seen_by(story, name) == expected
        company = {other for other, tile in places.items() if tile in expected}
        assert {other for other in places if can_see(story.world, name, other)} == company
        noted = story.world.get(story.world.named(name), Sight).seen_ents.tolist()
        assert {story.world.name_of(each) for each in noted if each} == company - {name}


@pytest.mark.parametrize("radius", [0, 7])
def test_without_cones_sight_is_symmetric(radius):
    rng = random.Random(radius)
    rows, tiles = random_map(rng, ".#+db", (70, 16, 4, 4, 6), size=9)
    entities = {f"{x} {y}": ent([x, y], Sight={"radius": radius}) for x, y in tiles(".+b")}
    world = Story(rows, entities=entities, **SCREENS).world
    sees = {(one, other): can_see(world, one, other) for one in entities for other in entities}
    assert all(sees[one, other] == sees[other, one] for one, other in sees)
    assert 0.1 < sum(sees.values()) / len(sees) < 0.9


def test_with_no_radius_a_cone_and_opaque_things_cut_down_the_room():
    rows = ["......#..", "...b..#..", "......+..", "..b...#.."]
    story = Story(rows, entities={"a": ent([0, 1], Sight={"cone": 90})}, **SCREENS)
    room = {(x, y) for x in range(7) for y in range(4)}
    bushes = {(3, 1), (2, 3)}
    assert seen_by(story, "a") == {
        tile for tile in room if within_cone((0, 1), tile, "east", 90) and ray_is_clear((0, 1), tile, bushes)
    }


@pytest.mark.parametrize("radius", [0, 9])
def test_an_opaque_thing_hides_only_while_it_lies_there(radius):
    watch = {"notice": {"when": {"sees": "b"}, "do": [{"say": "there"}], "repeat": False}}
    entities = {
        "a": ent("A", Sight={"radius": radius}, behaviours=watch),
        "b": ent("B"),
        "smoke": {"is": "bush", "at": "S"},
    }
    story = Story(["A.S.B", "....."], entities=entities, **SCREENS).step(3)
    world = story.world
    assert not story.happened("said") and near(world, world.named("a"), 4, sight=True) == [world.named("smoke")]
    move(world, world.named("smoke"), (2, 1))
    assert ticks(story.step(2), "said") == [4]
    move(world, world.named("smoke"), (3, 0))
    assert not can_see(world, "a", "b")
    world.discard(world.named("smoke"), Opaque)
    assert can_see(world, "a", "b")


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


def test_an_ent_faces_the_way_that_it_stepped_or_turned():
    steps = {"go_to": "G"}, {"face": "north_west"}, {"face": [0, 2]}, {"face": "south"}
    story = Story(["G.S", "...", "..."], entities={"a": ent("S", *steps, facing="north")})
    assert [facing(story, "a")] + [facing(story.step(), "a") for _ in range(4)] == [
        *("north", "west", "west", "north_west", "south")
    ]
    assert story.ent("a")["ended_at"] == 4


@pytest.mark.parametrize("radius", [0, 6])
def test_wishes_and_memory_obey_the_cone(radius):
    eyes = {"Sight": {"radius": radius, "cone": 90}, "facing": "east"}
    entities = {
        "a": ent("S", {"wait": 6}, {"face": "west"}, {"wait": 1}, wants=["apple"], **eyes),
        "b": ent("T", {"wait": 4}, {"pick_up": "apple"}, **eyes),
    }
    story = Story(["..S..", "...T."], entities=entities, timeline=[{"tick": 2, "spawn": {"is": "apple", "at": [1, 0]}}])
    assert ticks(story.finish(), "picked_up", "a") == [8]
    assert story.ent("b")["reason"] == "not_found"


@pytest.mark.parametrize("radius", [0, 4])
def test_an_ent_with_a_cone_believes_in_what_has_gone_behind_its_back_and_then_finds_another(radius):
    rows = ["...#....", "a.S+....", "...#...."]
    timeline = [{"tick": 1, "remove": "apple-1"}, {"tick": 1, "spawn": {"is": "apple", "at": [4, 0]}}]
    entities = {"a": ent("S", {"fetch": "apple"}, Sight={"radius": radius, "cone": 60})}
    story = Story(rows, entities=entities, timeline=timeline).finish()
    assert story.track("a")[1] == [1, 1, 0] and story.ent("a")["holds"] == ["apple"]


def test_an_ent_that_comes_sideways_to_a_bed_that_it_saw_taken_turns_to_it_and_waits():
    entities = {
        "a": ent("A", {"wait": 1}, {"use": "bed"}, **CONE),
        "b": ent("B", {"use": "bed"}),
        "bed": {"is": "bed", "at": "T"},
    }
    timeline = [{"tick": 3, "place": {"who": "a", "at": "N"}}]
    story = Story(
        ["A.......BTN"], entities=entities, timeline=timeline, prototypes={"bed": {"is": "bed", "Usable": {"ticks": 9}}}
    )
    story.world.get(story.world.named("a"), Sight).radius = 12
    assert [event.who for event in story.finish().happened("used")] == ["b", "a"]


def test_an_ent_looks_round_for_what_cuts_off_a_corner():
    entities = {"a": ent("S", {"go_near": "G"}, facing="west", **CONE)}
    timeline = [{"tick": 1, "set_tile": {"at": [1, 0], "to": "#"}}]
    story = Story(["S.", ".G"], entities=entities, timeline=timeline, map={"moves": 8}).finish(10)
    assert story.at("a") == [0, 1, 0] and story.ent("a")["status"] == "done"


@pytest.mark.parametrize("moves", [4, 8])
def test_a_narrow_cone_learns_what_it_runs_into(moves):
    entities = {"a": ent("S", {"go_to": "G"}, facing="north", Sight={"radius": 3, "cone": 10})}
    timeline = [{"tick": 1, "set_tile": {"at": at, "to": "#"}} for at in ([2, 1], [1, 2])]
    story = Story(["....", ".S..", "....", "...G"], entities=entities, timeline=timeline, map={"moves": moves})
    assert story.finish(30).ent("a")["status"] == "done"


def test_a_pursuer_neither_tracks_nor_catches_behind_its_back():
    def first_steps(hiding_place):
        entities = {"a": ent("S", {"wait": 1}, {"pursue": "b"}, **CONE), "b": ent("B")}
        timeline = [{"tick": 1, "place": {"who": "b", "at": hiding_place}}]
        story = Story(["..S...B", "......."], entities=entities, timeline=timeline).finish()
        assert story.ent("a")["status"] == "done"
        return story.track("a")[:6]

    assert first_steps([1, 0]) == first_steps([0, 1]) == [[x, 0, 0] for x in (2, 2, 3, 4, 5, 6)]


def test_an_ent_with_a_cone_flees_all_the_way_and_looks_back():
    story = Story(
        "B.S" + "." * 14, entities={"a": ent("S", {"flee": "b"}, facing="west", **CONE), "b": ent("B")}
    ).finish()
    assert story.at("a")[0] > 8 and facing(story, "a") == "west"


def test_a_cone_that_is_written_later_takes_effect():
    watch = {"peer": {"while": {"sees": "b"}, "do": [{"wait": 99}]}}
    story = Story("B.S", entities={"a": ent("S", behaviours=watch), "b": ent("B")}).step(2)
    story.world.get(story.world.named("a"), Sight).cone = 90
    assert ticks(story.step(2), "stopped") == [3]
    story.world.get(story.world.named("a"), Facing).direction = Direction.WEST
    assert ticks(story.step(2), "repeated") == [5]


YARD = ["P.......#....", "........#....", "........+..N.", "........#.#..", "........#H#.."]


def guard(at, **keys):
    check = {"when": {"hears": {}}, "do": ["investigate"]}
    return fighter(at, "west", Hearing={}, behaviours={"fight": FIGHT, "check": check}, **CONE | keys)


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


def test_foresight_dodges_only_those_in_the_cone():
    def collisions(cone):
        entities = {
            "a": ent([0, 3], {"go_to": [8, 3]}, Sight={"cone": cone}, Foresight={"penalty": 9}),
            "b": walker([3, 0], {"go_to": [3, 6]}),
        }
        return Story(["." * 9] * 7, entities=entities).finish().world.table(Mover)["overruled"].sum()

    assert collisions(20) > collisions(360) == 0


@pytest.mark.parametrize(
    ("keys", "complaint"),
    [
        ({"Sight": {"cone": 0}}, "at least 1"),
        ({"facing": "eats"}, "east"),
        ({"faction": "wets"}, "faction 'wets'.*west"),
        ({"behaviours": {"b": {"when": {"hears": "x"}, "do": []}}}, "no Hearing"),
        ({"behaviours": {"b": {"when": {"sees": ENEMY}, "do": []}}}, "no `faction`"),
        ({"behaviours": {"b": {"when": "hurt", "do": []}}}, "no Health"),
        ({"Health": {"points": 0}}, "above 0"),
        ({"do": [{"noise": {"kind": "x", "range": -1}}]}, "at least 0"),
    ],
)
def test_bad_content_is_refused_with_its_cause(keys, complaint):
    with pytest.raises(ContentError, match=complaint):
        Story("S", entities={"a": ent("S") | keys}, factions=FACTIONS)


def test_the_public_queries_check_their_arguments():
    world = Story("Sa", entities={"a": ent("S", holds=["key"])}).world
    assert can_see(world, "a", "apple-1") and not can_see(world, "a", "key-1")
    with pytest.raises(ValueError, match="apple-1 is no ent"):
        field_of_view(world, "apple-1")
    with pytest.raises(LookupError):
        can_see(world, "a", 99)
    world.discard(world.named("a"), Position)
    assert field_of_view(world, "a").shape == (0, 3)
