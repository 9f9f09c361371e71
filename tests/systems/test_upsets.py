"""Changes in mid-run that an ent must take in, and that no cache may hide."""

import pytest
from stories import Story, ent, walker

from entworld.components import Inventory, Memory, Sight

BAG = {"bag": {"is": "item", "Inventory": {"capacity": 3}}}


@pytest.mark.parametrize(("radius", "step"), [(0, "leave"), (3, "leave"), (3, {"go_to": "G"})])
def test_it_notices_that_another_has_gone(radius, step):
    watcher = ent("A", {"wait_until": {"not": {"sees": "b"}}}, Sight={"radius": radius})
    story = Story("A.B.....G", entities={"a": watcher, "b": walker("B", {"wait": 2}, step)}).finish()
    assert story.ent("a")["ended_at"] == (4 if step == "leave" else 5)


def test_an_explorer_tries_another_door_when_one_is_walled_up_from_behind():
    explorer, wall = ent("S", {"go_to": "G"}, knows=["home"]), {"tick": 1, "set_tile": {"at": [3, 0], "to": "#"}}
    drawing, names = ["S.+...", "..#...", "..+..G"], {"rooms": {"home": [0, 0]}}
    assert Story(drawing, map=names, entities={"a": explorer}, timeline=[wall]).finish().ent("a")["status"] == "done"


def test_an_explorer_that_is_put_somewhere_else_plans_again():
    explorer = ent("S", {"go_to": "G"}, knows=["home", "cell"])
    names, moved = {"rooms": {"home": [0, 0], "cell": [10, 0]}}, {"tick": 2, "place": {"who": "a", "at": [10, 0]}}
    story = Story("S...G+...+..", map=names, entities={"a": explorer}, timeline=[moved]).finish()
    assert story.ent("a")["ended_at"] == 7


def test_new_stairs_show_their_far_end_and_stairs_cannot_be_paved_over():
    timeline = [
        {"tick": 1, "spawn": {"is": "apple", "at": [2, 0, 1]}},
        {"tick": 2, "set_tile": {"at": [2, 0, 0], "to": "<"}},
        {"tick": 3, "set_tile": {"at": [2, 0, 0], "to": "."}},
    ]
    story = Story("S...", "..>.", entities={"a": ent("S", {"wait": 3}, {"pick_up": "apple"})}, timeline=timeline)
    assert story.finish().ent("a")["holds"] == ["apple"]
    assert "paved" in story.happened("refused")[0].reason


def test_an_ent_that_is_given_hands_clears_its_way():
    story = Story("S.c.G", entities={"a": ent("S", {"go_to": "G"}, Inventory={"capacity": 0})}).step(2)
    story.world.add(story.world.named("a"), Inventory(capacity=1))
    assert story.finish().ent("a")["ended_at"] == 2 + 5


def test_an_ent_that_loses_its_memory_knows_the_truth():
    drawing, blocked = (
        ["S..+...+..G", "+#########+", "..........."],
        {"tick": 1, "spawn": {"is": "table", "at": [5, 0]}},
    )
    story = Story(drawing, entities={"a": ent("S", {"go_to": "G"})}, timeline=[blocked]).step()
    story.world.discard(story.world.named("a"), Memory)
    assert story.finish().world.tick == 1 + 1 + 14


def test_a_longer_sight_takes_effect_at_once():
    story = Story("S....a", entities={"a": ent("S", wants=["apple"], Sight={"radius": 1})}).step(2)
    story.world.get(story.world.named("a"), Sight).radius = 5
    assert story.step(5).ent("a")["holds"] == ["apple"]


def test_a_component_that_another_needs_cannot_be_discarded():
    world = Story("S", entities={"a": ent("S")}).world
    with pytest.raises(ValueError, match="a cannot lose its Sight: its Memory needs it"):
        world.discard(world.named("a"), Sight)


def test_following_for_so_long_includes_the_search():
    entities = {"a": ent("A", {"follow": {"who": "b", "ticks": 3}})}
    late = {"tick": 1, "spawn": {"is": "walker", "name": "b", "at": "B"}}
    assert Story("A.......+....+..B", entities=entities, timeline=[late]).finish().ent("a")["ended_at"] == 3


def test_leaving_takes_along_what_is_in_a_bag():
    full_bag = {"bag": BAG["bag"] | {"holds": ["apple"]}}
    story = Story("S", prototypes=full_bag, entities={"a": ent("S", "leave", holds=["bag"])}).finish()
    assert story.world.names() == []


def test_what_a_removed_bag_held_overfills_no_hands_and_falls_on_nobody():
    full_bag = {"bag": BAG["bag"] | {"holds": ["apple", "flute", "crate"]}}
    entities = {"a": ent("S", holds=["bag"], Inventory={"capacity": 1})}
    story = Story("S.", prototypes=full_bag, entities=entities, timeline=[{"tick": 1, "remove": "bag-1"}]).finish()
    assert story.ent("a")["holds"] == ["apple"]
    assert story.frames[-1]["items"] == {"flute-1": [0, 0, 0], "crate-1": [1, 0, 0]}


def test_a_door_that_is_about_to_be_built_can_be_locked_after_a_restore():
    story = Story("...")
    story.world.apply(set_tile={"at": [1, 0], "to": "+"})
    story.world.restore(story.world.snapshot())
    story.world.apply(lock=[1, 0])
    assert len(story.step().happened("locked")) == 1


def test_edits_made_before_any_ent_existed_are_not_forgotten():
    story = Story("S...G", entities={"early": ent("S", {"go_to": [1, 0]}, "leave")}).finish()
    story.world.apply(set_tile={"at": [2, 0], "to": "#"})
    story.step()
    story.world.apply(set_tile={"at": [2, 0], "to": "."}, spawn=ent("S", {"go_to": "G"}, name="late"))
    story.world.step(10)
    assert story.ent("late")["status"] == "done"
