"""The job board: who takes what, and what becomes of a job that is broken off or cannot be done."""

from collections import Counter

import pytest
from stories import Story, ent

from entworld.content import ContentError, load, save
from entworld.systems.work.status import jobs_about, status_of

HAUL = {"for_each": {"is": "apple", "outside": "store"}, "do": [{"deliver": {"what": "$it", "to": "store"}}]}
SHIFT = {"behaviours": {"shift": {"do": ["work"]}}}


def yard(drawing, entities, jobs=None, store=((0, 0), (0, 0)), **scenario):
    areas = {"areas": {"store": store}} | scenario.pop("map", {})
    return Story(drawing, entities=entities, jobs=jobs or {"haul": HAUL}, map=areas, **scenario)


def taken(story, who=None):
    return [event.details.get("what", event.details["job"]) for event in story.happened("took_job", who)]


def why(story, thing):
    return status_of(story.world, *jobs_about(story.world, story.world.named(thing)))


@pytest.mark.parametrize("kind", ["ent", "walker"])
def test_hauling_40_logs_takes_40_deliveries(kind):
    crew = {"hand": {"is": kind, "count": 6, "in": "store", **SHIFT}, "log": {"is": "log", "count": 40, "in": "wood"}}
    story = Story(
        ["......#........."] * 3 + ["......+........."] + ["......#........."] * 3,
        map={"areas": {"store": [[0, 0], [3, 3]]}, "rooms": {"wood": [9, 0]}},
        prototypes={"log": {"is": "item", "Item": {"stack": 4}}},
        jobs={"haul": HAUL | {"for_each": {"is": "log", "outside": "store"}}},
        entities=crew,
    ).step(300)
    once_each = Counter(f"log-{number}" for number in range(1, 41))
    for event in ("picked_up", "put_down", "job_done"):
        assert Counter(each.details["what"] for each in story.happened(event)) == once_each
    piles = Counter(tuple(story.at(log)[:2]) for log in once_each)
    assert max(piles.values()) == 4 and all(x <= 3 and y <= 3 for x, y in piles)


def test_the_highest_priority_goes_first_and_then_the_nearest_by_the_way_there():
    play = {"for_each": "flute", "priority": 1, "rest": 500, "do": [{"use": "$it"}]}
    things = {"behind_the_wall": {"is": "apple", "at": [1, 2]}, "down_the_hall": {"is": "apple", "at": [5, 0]}}
    crew = {"anna": ent([1, 0], "work", "work", "work"), "bo": ent([2, 0], {"work": "haul"})}
    story = yard([".........f", "########.#", ".........."], things | crew, {"haul": HAUL, "play": play}).finish()
    assert (taken(story, "anna"), taken(story, "bo")) == (["flute-1", "behind_the_wall"], ["down_the_hall"])
    assert story.ent("anna")["reason"] == "no_work"
    assert why(story, "flute-1").startswith("done, and on offer again")


def test_nobody_takes_a_job_that_it_does_not_know_of_or_cannot_reach():
    timeline = [{"tick": 1, "spawn": {"is": "apple", "name": "unseen", "at": [6, 0]}}]
    story = yard(["...+...#a"], {"anna": ent([1, 0], **SHIFT)}, timeline=timeline).step(30)
    assert taken(story) == []
    assert (why(story, "unseen"), why(story, "apple-1")) == ("nobody knows of it", "nobody knows a way to it")
    story.world.apply(order={"who": "anna", "do": [{"go_to": [3, 0]}]})
    assert taken(story.step(40)) == ["unseen"] and story.at("unseen") == [0, 0, 0]


def test_a_job_whose_thing_turns_out_to_be_gone_is_left_without_a_search():
    timeline = [{"tick": 1, "remove": "apple-1"}]
    story = yard(["...+..a+....."], {"anna": ent([1, 0], "work")}, timeline=timeline).finish()
    assert story.at("anna") == [3, 0, 0] and story.ent("anna")["reason"] == "no_work"
    assert len(story.happened("job_left")) == 1 and not story.happened("job_set_aside")


@pytest.mark.parametrize("upset", [{"order": {"who": "anna", "do": [{"wait": 99}]}}, {"remove": "anna"}])
def test_an_interrupted_job_goes_back_on_offer_with_its_cargo(upset):
    crew = {"anna": ent([8, 0], **SHIFT), "bo": ent([0, 1], **SHIFT)}
    story = yard([".........a", ".........."], crew, timeline=[{"tick": 4, **upset}]).step(40)
    assert [event.who for event in story.happened("picked_up")] == ["anna", "bo"]
    assert [event.who for event in story.happened("job_done")] == ["bo"] and story.at("apple-1") == [0, 0, 0]


def test_a_job_that_cannot_be_done_is_set_aside_until_something_changes_and_only_by_who_failed():
    door = {"doors": {"gate": {"at": [1, 0], "locked": True, "key": "key"}}}
    story = yard([".+..aa", "##...."], {"anna": ent([3, 0], Mover={"patience": 3}, **SHIFT)}, map=door).step(400)
    assert sorted(taken(story)) == ["apple-1", "apple-2"]
    assert why(story, "apple-1") == "set aside by 1: no route" and not story.ent("anna")["holds"]
    story.world.apply(spawn=ent([5, 1], "work", name="bo", holds=["key"]))
    assert sorted(event.who for event in story.step(60).happened("job_done")) == ["anna", "bo"]


def test_a_passing_hindrance_sets_a_job_aside_for_its_retry_ticks():
    anna = ent([1, 0], holds=["flute"], Inventory={"capacity": 1}, behaviours={"shift": {"do": ["work"], "retry": 1}})
    story = yard(["..a"], {"anna": anna}, {"haul": HAUL | {"retry": 30}}).step(70)
    assert [(each.tick, each.details["reason"]) for each in story.happened("job_set_aside")] == [
        (tick, "hands_full") for tick in (1, 31, 61)
    ]


def test_single_jobs_are_done_once_by_priority_and_can_be_cancelled():
    def post(name, x, **more):
        return {"tick": 1, "post_job": {"name": name, "at": [x, 0], "do": [{"go_to": [x, 0]}], **more}}

    timeline = [post("near", 3), post("far", 6), post("urgent", 19, priority=1), {"tick": 5, "cancel_job": "urgent"}]
    story = yard(["." * 20], {"anna": ent([0, 0], **SHIFT)}, timeline=timeline).step(40)
    assert taken(story) == ["urgent", "near", "far"] and max(x for x, _, _ in story.track("anna")) == 6
    assert [event.details["job"] for event in story.happened("job_done")] == ["near", "far"]


def test_a_game_posts_a_job_of_a_kind_about_a_thing_for_those_who_qualify():
    jobs = {"tune": {"when": {"holds": "key"}, "do": [{"use": "$it"}]}}
    story = yard(["f....", "....."], {"anna": ent([1, 0], **SHIFT), "bo": ent([4, 0], holds=["key"], **SHIFT)}, jobs)
    story.world.apply(post_job={"job": "tune", "it": "flute-1"})
    assert [(each.who, each.details["what"]) for each in story.step(30).happened("used")] == [("bo", "flute-1")]


def test_a_job_can_be_about_an_ent():
    jobs = {"feed": {"for_each": "guest", "rest": 999, "do": [{"deliver": {"what": "apple", "into": "$it"}}]}}
    entities = {"anna": ent([0, 0], **SHIFT), "a": {"is": "guest", "at": [5, 0]}, "b": {"is": "guest", "at": [5, 1]}}
    story = yard([".aaa..", "......"], entities, jobs, prototypes={"guest": {"is": "ent"}}).step(50)
    assert story.ent("a")["holds"] == story.ent("b")["holds"] == ["apple"]


def test_the_nearest_of_very_many_jobs_is_found_at_any_distance():
    rows = ["." * 70] * 40 + ["a" * 70] * 8
    assert taken(yard(rows, {"anna": ent([33, 2], "work")}).step()) == ["apple-34"]


def test_a_save_in_the_middle_of_any_job_goes_on_the_same(tmp_path):
    def story():
        post = [{"tick": 2, "post_job": {"do": [{"wait": 5}]}}, {"tick": 5, "remove": "apple-2"}]
        return yard(["...+.aa", "...#a.."], {"a": ent([0, 1], **SHIFT), "b": ent([1, 1], **SHIFT)}, timeline=post)

    unbroken, broken = story().step(30).world.hash(), story().world
    for _ in range(10):
        broken.step(3)
        save(broken, tmp_path / "yard.save")
        broken = load(tmp_path / "yard.save")
    assert broken.hash() == unbroken


@pytest.mark.parametrize(
    ("scenario", "message"),
    [
        ({"entities": {"anna": ent([0, 0], {"work": "hual"})}}, "unknown job 'hual'; did you mean haul"),
        ({"entities": {"anna": ent([0, 0], {"fetch": "$it"})}}, r"'\$it'"),
        ({"jobs": {"haul": {"for_each": "apple"}}}, "needs steps to `do`"),
        ({"jobs": {"haul": HAUL | {"for_each": {"outside": "stoer"}}}}, "did you mean store"),
        ({"timeline": [{"tick": 1, "post_job": "haul"}]}, "needs `it`"),
        ({"timeline": [{"tick": 1, "post_job": {"name": "idle"}}]}, "needs steps to `do`"),
    ],
)
def test_faults_are_named(scenario, message):
    with pytest.raises(ContentError, match=message):
        yard(["..."], **{"entities": {}} | scenario)


def test_nobody_goes_by_an_old_memory_to_a_job_that_is_done_until_it_is_up_again():
    crew = {"anna": ent([2, 0], "work"), "bo": ent([8, 0], {"wait": 9}, "work")}
    story = yard(["...a+....."], crew).finish()
    assert taken(story, "bo") == [] and story.at("apple-1") == [0, 0, 0]
    story.world.apply(place={"who": "apple-1", "at": [3, 0]}, order={"who": "bo", "do": ["work"]})
    assert story.finish().ent("bo")["status"] == "done"


@pytest.mark.parametrize("futile", ["work", {"satisfy": "hunger"}, {"obtain": "apple"}])
def test_a_behaviour_that_has_nothing_to_do_interrupts_nothing(futile):
    behaviours = {"urgent": {"priority": 20, "retry": 5, "do": [futile]}, "nap": {"do": [{"use": "bed"}]}}
    anna = {"is": "ent", "at": [0, 0], "needs": {"hunger": {}}, "behaviours": behaviours}
    story = yard(["..."], {"anna": anna, "cot": {"is": "bed", "at": [1, 0]}}).step(60)
    assert [event.tick for event in story.happened("used")] == [60]
    assert [event.tick for event in story.happened("gave_up")] == list(range(1, 60, 6))


def test_work_that_turns_up_interrupts_a_nap():
    behaviours = {"shift": {"priority": 20, "retry": 5, "do": ["work"]}, "nap": {"do": [{"use": "bed"}]}}
    entities = {"anna": {"is": "ent", "at": [1, 0], "behaviours": behaviours}, "cot": {"is": "bed", "at": [1, 1]}}
    story = yard(["....", "...."], entities, timeline=[{"tick": 10, "spawn": {"is": "apple", "at": [3, 0]}}]).step(20)
    assert [event.tick for event in story.happened("took_job")] == [13]
