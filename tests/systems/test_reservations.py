"""Waiting in turn, uses that go on after a push, and claims."""

from itertools import pairwise

import pytest
from stories import Story, ent, walker

from entworld.components import Tile
from entworld.components.reservations import Reservations
from entworld.content import load, save
from entworld.ecs import field
from entworld.systems.brain import Behaviour, BehaviourError, behaviour

BED = {"legend": {"b": "bed"}}


def ends(story):
    return [event.tick for event in story.happened("used")]


@pytest.mark.parametrize("kind", [ent, walker])
@pytest.mark.parametrize("drawing", [["..b..", ".....", "A.B.C"], ["b....ABC", "####...."], ["b..+.ABC", "...#...."]])
def test_three_sleep_in_one_bed_one_at_a_time_whatever_their_patience(drawing, kind):
    sleepers = {name: kind(name.upper(), {"use": "bed"}, Mover={"patience": 30}) for name in "abc"}
    story = Story(drawing, entities=sleepers, map=BED).step(30)
    assert sorted(story.ent(name)["reason"] or "" for name in "abc") == ["", "queueing", "queueing"]
    story.finish()
    assert [story.ent(name)["status"] for name in "abc"] == ["done"] * 3
    assert all(60 <= later - earlier <= 95 for earlier, later in pairwise(ends(story)))
    assert story.world.resource(Reservations).lines == {}


def test_they_are_served_in_the_order_in_which_they_came():
    sleepers = {name: ent(name.upper(), {"wait": wait}, {"use": "bed"}) for name, wait in zip("abcd", (30, 0, 20, 10))}
    story = Story(["...b...", ".......", "A.B.C.D"], entities=sleepers, map=BED).finish()
    assert [event.who for event in story.happened("used")] == ["b", "d", "c", "a"]


def test_slots_let_that_many_in():
    entities = {name: ent(name.upper(), {"use": "bed"}) for name in "abc"} | {
        "sofa": {"is": "bed", "at": [2, 1], "Usable": {"slots": 2}}
    }
    first, second, third = ends(Story([".....", ".....", "A.B.C"], entities=entities).finish())
    assert second - first <= 3 and 60 <= third - first <= 65


def test_an_ent_that_finds_a_bed_taken_goes_to_the_next_room_and_stays():
    entities = {"a": ent([1, 0], {"use": "bed"}), "b": ent([3, 0], {"wait": 2}, {"use": "bed"})}
    story = Story("b...+......b", entities=entities, map=BED).finish()
    assert [event.tick for event in story.happened("used", "b")] == [2 + 7 + 60]


def test_the_next_in_line_takes_over_from_one_that_is_called_away():
    entities = {"a": ent([1, 0], {"use": "bed"}), "b": ent([1, 1], {"use": "bed"})}
    timeline = [{"tick": 10, "order": {"who": "a", "do": [{"go_to": [4, 1]}]}}]
    assert ends(Story(["b....", "....."], entities=entities, map=BED, timeline=timeline).finish()) == [9 + 1 + 60]


def test_a_sleeper_that_is_pushed_loses_only_the_ticks_that_it_was_away():
    entities = {"sleeper": ent([1, 1], {"use": "bed"}), "passer": ent([0, 1], {"wait": 20}, {"go_to": [6, 1]})}
    story = Story(["#b###.#", "......."], entities=entities, map=BED).finish()
    track = story.track("sleeper")[: ends(story)[0] + 1]
    at_rest = sum(before == after == [1, 1, 0] for before, after in pairwise(track))
    assert at_rest == 60 and 60 < ends(story)[0] < 80 and story.ent("passer")["status"] == "done"


def test_an_idle_ent_does_not_fight_a_sleeper_for_its_tile():
    entities = {"idle": ent([1, 1]), "sleeper": ent([4, 1], {"use": "bed"})}
    assert ends(Story(["#b###", "....."], entities=entities, map=BED).finish()) == [3 + 60]


def test_when_its_bed_is_taken_away_it_begins_again_in_another():
    story = Story(
        "bS..b", entities={"e": ent("S", {"use": "bed"})}, map=BED, timeline=[{"tick": 10, "remove": "bed-1"}]
    )
    assert ends(story.finish()) == [9 + 2 + 60]


def test_it_uses_the_thing_that_can_serve_and_names_what_is_missing():
    prototypes = {"oven": {"is": "stove", "Usable": {"consumes": ["apple"]}}}
    entities = {"near": {"is": "oven", "at": [1, 0]}, "far": {"is": "stove", "at": [5, 0]}}
    cook = ent([0, 1], {"use": "stove"}, {"use": "oven"})
    story = Story(["......"] * 2, entities=entities | {"e": cook}, prototypes=prototypes).finish()
    assert [event.details["what"] for event in story.happened("used")] == ["far"]
    assert story.happened("failed")[0].details == {"reason": "missing", "what": "apple"}


def test_a_steered_ent_cannot_use_a_bed_that_is_in_use():
    entities = {"a": ent([0, 0], {"use": "bed"}), "b": ent([2, 0])}
    story = Story(".b.", entities=entities, map=BED, timeline=[{"tick": 5, "steer": {"who": "b", "do": "use"}}])
    assert [event.who for event in story.step(70).happened("used")] == ["a"]


@behaviour
class Hold(Behaviour):
    what: object = None
    spot: Tile | None = None
    ticks: int = 20
    then_use: bool = False
    got: bool = field(default=False, internal=True)

    def start(self, me):
        me.emit("claimed", got=me.claim(self.spot or (me.tile if self.what is None else self.what)))
        return me.wait(self.ticks, then=self.use if self.then_use else None)

    def use(self, me):
        return me.call({"use": "bed"})


def claims(story):
    return [(event.who, event.details["got"]) for event in story.happened("claimed")]


@pytest.mark.parametrize("claim", [{"what": "apple-1"}, {"what": [3, 0]}, {"what": "P"}, {"spot": "P"}])
def test_a_claim_lasts_as_long_as_its_behaviour(claim):
    entities = {"a": ent("A", {"hold": claim}), "b": ent("B", {"hold": claim}, {"hold": claim})}
    story = Story("ABaP", entities=entities, plugins=[Hold]).step(5)
    story.world.restore(story.world.snapshot())
    assert claims(story.finish()) == [("a", True), ("b", False), ("b", True)]


def test_a_tile_is_not_taken_for_the_entity_of_the_same_number():
    crowd = {"apples": {"is": "apple", "count": 30, "at": [2, 0]}}
    entities = crowd | {"a": ent([0, 0], "hold"), "b": ent([1, 0], {"hold": {"what": [0, 0]}})}
    assert claims(Story("...", entities=entities, plugins=[Hold]).finish()) == [("a", True), ("b", False)]
    with pytest.raises(BehaviourError, match=r"900 is no entity; give a tile as \(x, y\)"):
        Story("...", entities={"a": ent([0, 0], {"hold": {"what": 900}})}, plugins=[Hold]).finish()


def test_what_is_claimed_is_neither_fetched_nor_wished_for_nor_cleared_away():
    entities = {
        "a": ent("A", {"hold": {"what": "crate-1", "ticks": 300}}),
        "fetcher": ent("B", {"fetch": "crate"}),
        "wisher": ent("C", wants=["crate"]),
        "passer": ent("D", {"go_to": [6, 1]}),
    }
    story = Story(["AB..#..", "C..c+..", "D...#.."], entities=entities, plugins=[Hold]).finish()
    assert not story.happened("picked_up")
    assert [story.ent(name)["reason"] for name in ("fetcher", "passer")] == ["blocked", "blocked"]


def test_an_ent_uses_the_bed_that_it_has_claimed():
    entities = {"a": ent("A", {"hold": {"what": "bed-2", "ticks": 1, "then_use": True}})}
    story = Story("bA....b", entities=entities, plugins=[Hold], map=BED).finish()
    assert story.happened("used")[0].details["what"] == "bed-2"


def test_nobody_can_claim_what_a_step_is_on_its_way_to():
    entities = {"a": ent("A", {"fetch": "apple"}), "b": ent("B", {"hold": "apple-1"})}
    assert claims(Story("A.........aB", entities=entities, plugins=[Hold]).finish()) == [("b", False)]


def test_a_save_in_a_queue_goes_on_to_the_same_end(tmp_path):
    story = Story(["..b..", ".....", "A.B.C"], entities={n: ent(n.upper(), {"use": "bed"}) for n in "abc"}, map=BED)
    save(story.step(70).world, tmp_path / "queue.save")
    opened = load(tmp_path / "queue.save")
    assert opened.step(150) == story.world.step(150) and opened.hash() == story.world.hash()
