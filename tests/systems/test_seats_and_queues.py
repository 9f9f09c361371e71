"""What a `Usable` can offer beyond slots: a seat, an owner, a line to stand in, and progress that is kept."""

import pytest
from stories import Story, ent

from entworld.components import Usable
from entworld.content import ContentError


def thing(at, kind="bed", **usable):
    return {"is": kind, "at": at, "Usable": usable}


@pytest.mark.parametrize("kind", ["bed", "item"])
def test_a_sleeper_lies_on_the_bed_for_its_ticks_and_then_makes_room(kind):
    crew = {"anna": ent([1, 0], {"use": "cot"}), "bo": ent([4, 0], {"use": "cot"})}
    story = Story([".....", "....."], entities=crew | {"cot": thing([0, 0], kind, ticks=6, occupy=True)}).finish()
    for name in crew:
        assert story.track(name).count([0, 0, 0]) == 6 and story.at(name) != [0, 0, 0]
    assert [event.who for event in story.happened("used")] == ["anna", "bo"]


def test_a_sleeper_who_is_woken_gets_up():
    night = {"night": {"while": {"during": {"from": 0, "to": 9}}, "do": [{"use": "cot"}]}}
    story = Story(["..."], entities={"anna": ent([1, 0], behaviours=night), "cot": thing([0, 0], occupy=True)}).step(11)
    assert [x for x, _, _ in story.track("anna")] == [1] + [0] * 9 + [1, 1]


def test_the_first_user_owns_a_bed_passes_nearer_ones_for_it_and_keeps_others_out():
    beds = {"west": thing([0, 0], ticks=2, owned=True), "east": thing([9, 0], ticks=2, owned=True)}
    anna = ent([1, 1], {"use": "bed"}, {"go_to": [8, 1]}, {"use": "bed"})
    crew = {
        "anna": anna,
        "bo": ent([2, 1], {"wait": 30}, {"use": "bed"}),
        "cy": ent([3, 1], {"wait": 50}, {"use": "bed"}),
    }
    story = Story(["." * 10] * 3, entities=beds | crew).finish()
    uses = [(event.who, event.details["what"]) for event in story.happened("used")]
    assert uses == [("anna", "west"), ("anna", "west"), ("bo", "east")] and story.ent("cy")["reason"] == "owned"
    story.world.apply(remove="anna", order={"who": "cy", "do": [{"use": "bed"}]})
    assert story.finish().world.get(story.world.named("west"), Usable).owners == ["cy"]


def test_an_ent_learns_whose_a_bed_is_only_by_seeing_it():
    entities = {"cot": thing([6, 0], owned=True, owners=["bo"]), "anna": ent([0, 0], {"use": "bed"}), "bo": ent([5, 0])}
    story = Story(["...+..."], entities=entities).finish()
    assert story.ent("anna")["reason"] == "owned" and story.at("anna") == [3, 0, 0]


@pytest.mark.parametrize("moves", [4, 8])
def test_a_queue_stands_in_line_and_is_served_in_the_order_of_arrival(moves):
    starts = {"e0": [1, 2], "e3": [11, 0], "e1": [11, 2], "e4": [11, 3], "e2": [11, 4]}
    crew = {name: ent(at, {"wait": 4 * int(name[1])}, {"use": "till"}, {"go_to": at}) for name, at in starts.items()}
    crew["e0"]["do"][-1] = {"go_to": [0, 0]}
    story = Story(["." * 12] * 5, map={"moves": moves}, entities=crew | {"till": thing([0, 2], ticks=40, queue=True)})
    story.step(38)
    assert [story.at(f"e{n}")[:2] for n in range(5)] == [[n + 1, 2] for n in range(5)]
    assert story.ent("e3")["reason"] == "queueing"
    assert [story.step(12).at("e1")[:2], story.at("e4")[:2]] == [[1, 2], [4, 2]]
    assert [event.who for event in story.finish().happened("used")] == [f"e{n}" for n in range(5)]


@pytest.mark.parametrize(("keeps", "ends_at"), [(True, 15), (False, 21)])
def test_progress_is_kept_through_an_interrupt_if_the_thing_keeps_it(keeps, ends_at):
    pause = {"pause": {"when": {"during": {"from": 7, "to": 7}}, "do": [{"wait": 5}]}}
    loom = thing([0, 0], "table", ticks=10, keeps_progress=keeps)
    story = Story(
        [".."], entities={"loom": loom, "anna": ent([1, 0], {"use": "loom"}, {"use": "loom"}, behaviours=pause)}
    )
    assert [event.tick for event in story.finish().happened("used")] == [ends_at, ends_at + 10]


@pytest.mark.parametrize(
    ("usable", "message"), [({"occupy": True, "slots": 2}, "needs `slots: 1`"), ({"owners": ["cot"]}, "needs `owned")]
)
def test_faults_are_named(usable, message):
    with pytest.raises(ContentError, match=message):
        Story([".."], entities={"cot": thing([0, 0], **usable)})
