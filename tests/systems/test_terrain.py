import pytest
from stories import Story, ent, walker

from entworld.components import Terrain, TileMap
from entworld.content import ContentError


def terrain_at(story, x):
    tilemap = story.world.resource(TileMap)
    return tilemap.tiles["terrain"][tilemap.tile_at(x, 0)]


def test_a_wall_waits_until_its_tile_is_empty():
    timeline = [{"tick": 1, "set_tile": {"at": "S", "to": "#"}}]
    story = Story("SG", entities={"a": walker("S", {"wait": 3}, {"go_to": "G"})}, timeline=timeline)
    assert terrain_at(story.step(4), 0) == Terrain.FLOOR
    assert (terrain_at(story.finish(), 0), story.world.tick) == (Terrain.WALL, 5)


def test_an_action_that_waits_for_ever_lets_the_run_finish_and_is_still_tried():
    story = Story("SG", entities={"a": walker("S")}, timeline=[{"tick": 2, "set_tile": {"at": "S", "to": "#"}}]).finish(
        3
    )
    assert [event.action for event in story.step(3).happened("waiting")] == ["set_tile"]
    story.world.apply(order={"who": "a", "do": [{"go_to": "G"}]})
    assert terrain_at(story.finish(), 0) == Terrain.WALL


def test_an_opened_wall_is_a_way_for_those_who_see_it():
    timeline = [{"tick": 3, "set_tile": {"at": [2, 0], "to": "."}}]
    story = Story("S.#.G", entities={"a": ent("S", {"go_to": "G"})}, timeline=timeline)
    story.plan.tiles[2, 0, 0] = "."
    assert story.finish().world.tick == 6


def test_what_an_ent_held_falls_where_it_was_removed():
    story = Story(
        "S.", entities={"a": ent("S", holds=["key", "crate"])}, timeline=[{"tick": 1, "remove": "a"}]
    ).finish()
    assert story.frames[-1]["items"] == {"key-1": [0, 0, 0], "crate-1": [0, 0, 0]}
    assert story.ent("a")["at"] is None


def test_a_spawn_waits_for_its_tile():
    timeline = [{"tick": 1, "spawn": {"is": "crate", "at": "S"}}]
    story = Story("SG", entities={"a": walker("S", {"wait": 2}, {"go_to": "G"})}, timeline=timeline).finish()
    assert [event.tick for event in story.happened("spawned")] == [4]


def test_an_ent_that_is_nowhere_keeps_no_run_going():
    assert Story(".", entities={"a": {"is": "ent", "do": [{"wait": 1}]}}).world.finished


@pytest.mark.parametrize(
    ("entities", "message"),
    [
        ({"a": ent([1, 0])}, "is a wall"),
        ({"a": ent([0, 0]), "b": ent([0, 0])}, "a already stands at"),
        ({"a": ent([2, 0])}, "table-1 blocks"),
    ],
)
def test_an_ent_needs_a_free_tile(entities, message):
    with pytest.raises(ContentError, match=message):
        Story(".#t", entities=entities)
