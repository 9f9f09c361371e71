import random

import pytest
from stories import Story, ent

from entworld.components import Goal, Needs
from entworld.content import ContentError, load
from entworld.content.loading.scenario import bundled
from entworld.ecs import component
from entworld.systems.brain import Behaviour, BehaviourError, Condition, behaviour, condition
from entworld.systems.brain.system import priorities
from entworld.systems.reporting.ent_status import why_waiting


def test_no_tick_is_lost_between_steps():
    steps = [{"go_to": "G"}, {"wait": 0}, {"wait": 2}, {"go_to": "G"}, {"fetch": "key"}, {"go_to": "S"}, {"go_to": "S"}]
    story = Story("S....Gk", entities={"a": ent("S", *steps)}).finish()
    assert (story.world.tick, story.ent("a")["ended_at"]) == (13, 13)
    assert [event.tick for event in story.happened("done")] == [13]


def test_a_failed_step_ends_the_list():
    story = Story("S..G", entities={"a": ent("S", {"pick_up": "key"}, {"go_to": "G"})}).finish()
    assert (story.ent("a")["status"], story.ent("a")["reason"], story.at("a")) == ("failed", "not_found", [0, 0, 0])


def test_orders_are_replaced_queued_and_cancelled():
    story = Story("A...B...C", entities={"a": ent("B", {"go_to": "C"})}).step(2)
    story.world.apply(order={"who": "a", "do": [{"go_to": "A"}]})
    story.step().world.apply(order={"who": "a", "do": [{"go_to": "B"}], "queue": True})
    assert (story.finish().world.tick, story.at("a")) == (12, [4, 0, 0])
    story.world.apply(order={"who": "a", "do": [{"go_to": "C"}]})
    story.step().world.apply(order={"who": "a"})
    assert story.finish().at("a") == [5, 0, 0]


def test_a_need_interrupts_and_the_job_resumes():
    hungry = {
        "needs": {"hunger": {"level": 40, "rate": 2}},
        "behaviours": {"eat": {"when": {"need": {"hunger": 50}}, "repeat": False, "do": [{"use": "apple"}]}},
    }
    story = Story("S.........G", entities={"a": ent("S", {"go_to": "G"}, holds=["apple"], **hungry)}).finish()
    assert (story.world.tick, story.ent("a")["holds"]) == (13, [])
    hunger = story.world.get(story.world.named("a"), Needs).entries["hunger"]
    assert hunger.level(13) == 40 + 2 * 13 - 50


def test_a_need_that_the_ent_lacks_is_a_content_error():
    drives = {"eat": {"when": {"not": {"need": {"hungr": 50}}}, "do": []}}
    with pytest.raises(ContentError, match=r"entities\.a: a: unknown need 'hungr'; did you mean hunger"):
        Story("S", entities={"a": ent("S", needs={"hunger": {}}, behaviours=drives)})


def test_a_rising_priority_takes_over():
    drives = {
        "work": {"priority": 5, "do": [{"wait": 100}]},
        "rest": {"priority": {"rising": 0.5}, "do": [{"wait": 100}]},
    }
    story = Story("S", entities={"a": ent("S", behaviours=drives)}).step(20)
    assert [(event.tick, event.behaviour) for event in story.happened("began")] == [(1, "work"), (11, "rest")]
    assert priorities(story.world, story.world.named("a")) == {"work": 5, "rest": 10}
    assert not story.world.finished


def test_a_guard_chases_a_thief_as_soon_as_it_sees_one():
    drives = {
        "round": {"do": [{"patrol": ["A", "B"]}]},
        "chase": {"when": {"sees": {"is": "thief"}}, "do": [{"pursue": {"is": "thief"}}], "repeat": False},
    }
    entities = {"guard": ent("A", behaviours=drives), "t": {"is": "thief", "at": "T", "do": [{"go_to": [7, 0]}]}}
    story = Story("A.B.....+...T", prototypes={"thief": {"is": "ent"}}, entities=entities).step(30)
    assert [(event.tick, event.behaviour) for event in story.happened("began")] == [(1, "round"), (5, "chase")]
    assert story.happened("caught", "guard")
    assert [0, 0, 0] in story.track("guard")[-5:]


def test_the_best_alternative_is_taken_and_the_next_if_it_fails():
    options = [
        {"score": {"nearness": "F"}, "do": [{"go_to": "F"}]},
        {"score": {"nearness": "N"}, "do": [{"go_to": "N"}]},
        {"score": 5, "do": [{"pick_up": "key"}]},
        {"score": 9, "when": {"holds": "key"}, "do": [{"go_to": "F"}]},
    ]
    assert Story("N.S.....F", entities={"a": ent("S", {"choose": options})}).finish().at("a") == [0, 0, 0]


def test_repeating_and_trying():
    steps = [{"repeat": {"times": 3, "do": [{"go_to": "G"}, {"go_to": "S"}]}}]
    assert Story("S.G", entities={"a": ent("S", *steps)}).finish().world.tick == 12
    recovering = ent("S", {"try": {"do": [{"pick_up": "key"}], "else": [{"go_to": "G"}]}})
    assert Story("S.G", entities={"a": recovering}).finish().ent("a")["status"] == "done"
    for_ever = Story("S", entities={"a": ent("S", {"repeat": [{"say": "hi"}]})}).step(4)
    assert [event.tick for event in for_ever.happened("said")] == [1, 2, 3, 4]


def test_sleeping_until_anothers_event():
    entities = {"a": ent("A", {"wait_for": "bell"}, {"go_to": "G"}), "b": ent("B", {"wait": 5}, {"emit": "bell"})}
    assert Story("B#A.G", entities=entities).finish().ent("a")["ended_at"] == 8


@component
class Mood:
    cheer: int = 0


@condition
class Cheerful(Condition):
    def holds(self, me):
        return me.get(Mood).cheer >= 2


@behaviour
class Commute(Behaviour):
    there: Goal
    trips: int = 0

    def start(self, me):
        return me.walk(self.there, then=self.come_back)

    def come_back(self, me):
        self.trips += 1
        me.get(Mood).cheer = self.trips
        return me.call({"go_to": "S"}, then=self.start)


def commuter():
    drives = {"sing": {"when": "cheerful", "do": [{"say": "la"}], "repeat": False}}
    entities = {"a": ent("S", {"commute": "G"}, Mood={}, behaviours=drives)}
    return Story("S..G", entities=entities, plugins=[Mood, Cheerful, Commute])


def test_a_users_behaviour_and_condition():
    assert [event.tick for event in commuter().step(20).happened("said")] == [11]


def test_an_exception_names_the_behaviour_the_ent_and_the_tick():
    @behaviour
    class Juggle(Behaviour):
        def start(self, me):
            return 1 / 0

    story = Story("S", entities={"anna": ent("S", {"wait": 2}, "juggle")}, plugins=[Juggle])
    with pytest.raises(BehaviourError, match=r"juggle .* anna .* tick 3: ZeroDivisionError"):
        story.step(5)


def test_a_behaviour_that_never_waits_is_an_error():
    @behaviour
    class Dither(Behaviour):
        def start(self, me):
            return me.call({"wait": 0}, then=self.start)

    with pytest.raises(BehaviourError, match="without ever waiting"):
        Story("S", entities={"anna": ent("S", "dither")}, plugins=[Dither]).step()


@pytest.mark.parametrize("name", ["house", "two_floors", "buckets", "interception", "cut_off", "crossing", "musician"])
def test_a_snapshot_at_any_tick_resumes_to_the_same_run(name):
    world, twin = load(name), load(name)
    assert name in bundled()
    for _ in range(40):
        twin.restore(world.snapshot())
        ticks = random.Random(world.tick).randint(1, 20 if name == "house" else 2)
        assert twin.step(ticks) == world.step(ticks)
        assert twin.hash() == world.hash()


def test_the_residents_of_the_house_do_their_work_and_nobody_is_stuck():
    world, moved_at, verbs = load("house"), {}, set()
    residents = {name: world.named(name) for name in ("gardener", "cook", "musician", "child")}
    for _ in range(3000):
        for event in world.step():
            assert event.kind != "gave_up" or event.reason == "not_found", event
            moved_at[event.who] = world.tick
            verbs.add((event.who, event.details.get("verb", event.kind)))
        for name, entity in residents.items():
            assert world.tick - moved_at.get(name, 0) < 200, why_waiting(world, entity)
    work = {("gardener", "waters"), ("cook", "cooks at"), ("musician", "plays"), ("child", "caught")}
    assert work | {(name, "sleeps in") for name in residents} <= verbs


def test_a_need_that_rises_too_slowly_to_count_never_sets_off_its_behaviour():
    meal = {"when": {"need": {"hunger": 50}}, "do": [{"say": "hungry"}]}
    anna = ent((0, 0), {"wait": 3}, needs={"hunger": {"level": 0, "rate": 1e-320}}, behaviours={"meal": meal})
    assert not Story(["..."], entities={"anna": anna}).finish().happened("said")
