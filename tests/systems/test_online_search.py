import random

import pytest
from buildings import building
from stories import Story, ent, walker

from entworld.components import Inventory
from entworld.content import load
from entworld.systems.online_search import collected, pending
from entworld.systems.reporting.event_text import summary

CUPBOARD = {"legend": {"u": {"is": "cupboard", "holds": ["apple"]}, "e": "cupboard"}}


@pytest.mark.parametrize("kind", [ent, walker])
def test_fetching_is_done_in_the_tick_of_the_pick_up(kind):
    story = Story("a...+.S..a", entities={"a": kind("S", {"fetch": "apple"})}).finish()
    assert (story.world.tick, story.ent("a")["holds"], story.at("a")) == (3, ["apple"], [8, 0, 0])


def test_it_searches_when_the_thing_is_gone():
    timeline = [{"tick": 1, "place": {"who": "apple-1", "at": "G"}}]
    story = Story("a..+.S.+...+..G", entities={"a": ent("S", {"fetch": "apple"})}, timeline=timeline).finish()
    assert (min(story.track("a")), story.ent("a")["holds"]) == ([3, 0, 0], ["apple"])
    lazy = Story("a..+.S.+...+..G", entities={"a": ent("S", {"fetch": "apple"}, Searcher=False)}, timeline=timeline)
    assert lazy.finish().ent("a")["reason"] == "not_found"


@pytest.mark.parametrize("keys", [{}, {"Sight": {"radius": 2}}, {"knows": []}, {"Memory": False}])
def test_a_search_for_what_does_not_exist_ends(keys):
    story = Story("..+.S.+..e#..", map=CUPBOARD, entities={"a": ent("S", {"fetch": "flute"}, **keys)}).finish(40)
    assert (story.ent("a")["status"], story.ent("a")["reason"]) == ("failed", "not_found")


@pytest.mark.parametrize("keys", [{}, {"Sight": {"radius": 2}}, {"knows": []}, {"Memory": False}])
def test_a_search_opens_containers(keys):
    story = Story("e.+.S.+...u", map=CUPBOARD, entities={"a": ent("S", {"fetch": "apple"}, **keys)}).finish(60)
    assert story.ent("a")["holds"] == ["apple"]
    assert [event.kind for event in story.events if event.kind in ("opened", "picked_up")][-2:] == [
        "opened",
        "picked_up",
    ]


@pytest.mark.parametrize("fate", [{"remove": "a"}, {"order": {"who": "a", "do": [{"go_to": "A"}]}}, None])
def test_a_claim_does_not_outlive_its_owner(fate):
    distracted = {"behaviours": {"nap": {"when": {"during": {"from": 2}}, "repeat": False, "do": [{"wait": 20}]}}}
    entities = {"a": ent("A", {"fetch": "key"}, **({} if fate else distracted)), "b": ent("B", {"fetch": "key"})}
    story = Story("A..k..B", entities=entities, timeline=[{"tick": 2, **fate}] if fate else [])
    while not story.world.finished:
        held = sum(each["holds"].count("key") for each in summary(story.world)["ents"].values() if each["at"])
        assert held + len(story.frames[-1]["items"]) == 1
        story.step()
    assert (story.ent("b")["holds"], story.ent("b")["ended_at"]) == (["key"], 4)


def test_a_wish_interrupts_the_job_which_then_resumes():
    story = Story(
        ["S..+.....+..G", "####....f####"], entities={"a": ent("S", {"go_to": "G"}, wants=["flute"])}
    ).finish()
    assert (story.world.tick, story.ent("a")["holds"]) == (13, ["flute"])


def test_a_wish_is_never_searched_for():
    story = Story("f.+.S.+.G", entities={"a": ent("S", {"go_to": "G"}, wants=["flute"])}).finish()
    assert (story.world.tick, story.ent("a")["holds"]) == (4, [])


def test_wishes_by_fields_with_a_count_and_changing_them():
    quick = {"is": "apple", "Usable": {"ticks": 1}}
    entities = {"a": ent("S", {"wait": 30}, wants=[{**quick, "count": 2}, "violin"])}
    story = Story("Saqaqqk", map={"legend": {"q": quick}}, entities=entities).step(15)
    world, a = story.world, story.world.named("a")
    assert [event.what for event in story.happened("picked_up")] == ["apple-2", "apple-4"]
    assert ([str(wish.what) for wish in collected(world, a)], [str(wish.what) for wish in pending(world, a)]) == (
        ["apple"],
        ["violin"],
    )
    world.apply(wish={"who": "a", "add": ["key"], "remove": ["violin"]})
    assert (story.step(8).ent("a")["holds"][-1], pending(world, a)) == ("key", [])
    world.apply(wish={"who": "a", "clear": True})
    assert collected(story.step().world, a) == []


def test_a_behaviour_sleeps_until_its_wishes_are_met():
    keys = {"wants": ["flute"], "behaviours": {"walking": {"do": [{"go_to": "G"}], "repeat": False}}}
    story = Story("S..+..f..G", entities={"a": ent("S", "await_wishes", {"say": "at last"}, **keys)}).finish()
    assert story.happened("said")[0].tick == story.happened("picked_up")[0].tick + 1


def test_delivering_to_a_tile_a_room_a_container_and_an_ent():
    names = {"rooms": {"east": [8, 0]}, **CUPBOARD}
    steps = [{"deliver": {"what": "key", "to": "G"}}, {"deliver": {"what": "crate", "to": "east"}}]
    steps += [{"deliver": {"what": "flute", "into": "cupboard"}}, {"deliver": {"what": "apple", "into": "b"}}]
    story = Story(["kfaS+...G.e", "c...#....B."], map=names, entities={"a": ent("S", *steps), "b": ent("B")}).finish()
    items = story.frames[-1]["items"]
    assert (story.ent("a")["status"], items["key-1"], story.ent("b")["holds"]) == ("done", [8, 0, 0], ["apple"])
    assert story.frames[story.happened("put_down")[1].tick]["items"]["crate-1"][0] > 5
    assert [event.holder for event in story.happened("stowed")] == ["cupboard-1", "b"]


@pytest.mark.parametrize(("settings", "held"), [([], 3), (["entities.musician.Searcher=false"], 0)])
@pytest.mark.parametrize("moves", ["map.moves=4", "map.moves=8"])
def test_the_scene_of_the_musician(settings, held, moves):
    world = load("musician", set=[moves, *settings])
    events = world.step(100)
    assert world.finished
    assert len(summary(world)["ents"]["musician"]["holds"]) == held
    last_room = max(event.tick for event in events if event.kind == "entered")
    assert sum(event.kind == "used" and event.tick > last_room for event in events) == held


def test_nobody_waits_for_a_wished_thing_that_another_is_collecting():
    entities = {name: ent(name.upper(), {"go_to": [x, 1]}, wants=["flute"]) for name, x in (("a", 0), ("b", 12))}
    story = Story(["A.....f.....B", "." * 13], entities=entities).finish()
    assert sorted(story.ent(name)["ended_at"] for name in "ab")[0] == 1


def test_a_claim_counts_only_from_an_ent_in_view_that_is_about_as_near():
    entities = {name: ent(name.upper(), {"fetch": "key"}) for name in "ab"}
    assert Story("A..k..+....+...B", entities=entities).step(2).ent("b")["moves"] == 2
    assert Story("A...........k.B", entities=entities).step(2).ent("b")["holds"] == ["key"]


def test_a_wished_thing_that_another_has_claimed_interrupts_nothing():
    entities = {"a": ent("A", {"fetch": "flute"}), "b": ent("B", {"wait": 9})}
    story = Story("A.....f.......B", entities=entities, timeline=[{"tick": 2, "wish": {"who": "b", "add": ["flute"]}}])
    assert story.finish().happened("resumed", "b") == []


@pytest.mark.parametrize("drawing", ["f..+...", "...+..f"])
def test_from_a_doorway_it_sees_wished_things_in_both_rooms(drawing):
    assert Story(drawing, entities={"a": ent([3, 0], wants=["flute"])}).finish().ent("a")["holds"] == ["flute"]


def test_a_search_ends_as_soon_as_the_thing_appears():
    timeline = [{"tick": 3, "spawn": {"is": "apple", "at": [0, 0]}}]
    story = Story("S........+..", entities={"a": ent("S", {"fetch": "apple"})}, timeline=timeline).finish()
    assert story.ent("a")["ended_at"] == 4  # two steps on, one back, and picking it up


@pytest.mark.parametrize("kind", [ent, walker])
@pytest.mark.parametrize("seed", range(12))
def test_among_many_it_fetches_the_one_that_it_reaches_soonest(seed, kind):
    rng = random.Random(seed)
    floors, stairs = building(rng, floors=2)
    plan = Story(*floors, map={"stairs": stairs}).plan
    start = rng.choice(sorted(max((plan.distances(tile) for tile in rng.sample(plan.open_tiles(), 4)), key=len)))
    ticks = plan.distances(start)
    apples = rng.sample([tile for tile in plan.open_tiles() if ticks.get(tile, 99) > seed], 60)
    entities = {f"apple{number}": {"is": "apple", "at": at} for number, at in enumerate(apples[:30])}
    story = Story(*floors, map={"stairs": stairs}, entities=entities)
    for at in apples[30:]:
        story.world.spawn("apple", at=at)
    story.world.apply(spawn=kind(start, {"fetch": "apple"}, name="a"))
    within_reach = [ticks[each] for at in apples for each in (at, *plan.beside(at)) if each in ticks]
    assert story.finish().ent("a")["ended_at"] == min(within_reach) + 1


@pytest.mark.parametrize("keys", [{"wants": ["apple"]}, {"do": [{"fetch": "apple"}]}])
@pytest.mark.parametrize("kind", ["ent", "walker"])
def test_sixty_who_start_together_find_the_sixty_apples(kind, keys):
    """Each sees far more booked apples than it will contest."""
    entities = {
        "a": {"is": kind, "count": 60, "in": "start", **keys},
        "apple": {"is": "apple", "count": 60, "in": "all"},
    }
    world = load(
        {
            "map": {"size": [40, 40], "areas": {"start": [[0, 0], [11, 11]]}, "rooms": {"all": [0, 0]}},
            "entities": entities,
        }
    )
    world.step(260)
    assert [len(hands.items) for _, hands in world.query(Inventory)] == [1] * 60
