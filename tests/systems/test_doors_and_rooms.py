import pytest
from stories import Story, ent, walker

from entworld.components import TileMap
from entworld.content import load, save
from entworld.systems.navigation.navigator import navigator_of
from entworld.systems.perception.queries import sees_tile


def door(**keys):
    return {"doors": {"vault": {"at": [2, 0], **keys}}}


def watcher(radius):
    noticing = {"when": {"sees": "b"}, "do": [{"say": "There!"}]}
    return ent([0, 0], Sight={"radius": radius}, behaviours={"notice": noticing})


def sees(story, name, *position):
    return sees_tile(story.world, story.world.named(name), story.world.resource(TileMap).tile_at(*position))


def is_closed(story):
    tilemap = story.world.resource(TileMap)
    return bool(tilemap.closed[tilemap.tile_at(2, 0)])


@pytest.mark.parametrize("radius", [0, 9])
@pytest.mark.parametrize(("drawing", "to"), [(".....", "#"), ("..#..", ".")])
def test_sight_follows_a_wall_that_is_built_or_removed(drawing, to, radius):
    story = Story(drawing, entities={"a": watcher(radius), "b": ent([4, 0])}).step()
    assert sees(story, "a", 4, 0) == (to == "#")
    story.world.apply(set_tile={"at": [2, 0], "to": to})
    assert sees(story.step(2), "a", 4, 0) == (to == ".")
    assert [event.kind for event in story.events if event.kind.endswith("_changed")] == [
        "tile_changed",
        "rooms_changed",
    ]
    assert story.happened("said")[0].tick == (1 if to == "#" else 2)


def test_a_closed_door_stops_sight_until_it_opens():
    entities = {"a": watcher(9), "b": ent([4, 0])}
    story = Story("..+..", map=door(closed=True), entities=entities, timeline=[{"tick": 5, "open": "vault"}])
    assert not sees(story.step(3), "a", 4, 0)
    assert [event.tick for event in story.step(5).happened("saw", "a")] == [5]


def test_opening_takes_a_tick_and_the_door_closes_behind():
    story = Story("..+....", map=door(closed=True, closes_after=3), entities={"a": walker([0, 0], {"go_to": [6, 0]})})
    assert story.finish().world.tick == 6 + 1
    (opened,), (closed,) = story.step(3).happened("opened"), story.happened("closed")
    assert (opened.tick, closed.tick) == (2, 3 + 3)


def test_a_door_never_closes_on_someone():
    entities = {"a": walker([2, 0], {"delay": 9}, {"go_to": [4, 0]})}
    story = Story("..+..", map=door(closes_after=1), entities=entities, timeline=[{"tick": 2, "close": "vault"}])
    while story.at("a") == [2, 0, 0]:
        assert not is_closed(story)
        story.step()
    assert is_closed(story.step(2))


@pytest.mark.parametrize("moves", [4, 8])
def test_a_swinging_door_makes_nobody_plan_again(moves):
    swings = [{"tick": tick, ("open", "close")[tick % 2]: "vault"} for tick in range(3, 12)]
    entities = {"a": ent([19, 0], {"go_to": [0, 0]}), "b": walker([18, 0], {"go_to": [1, 0]})}
    story = Story("..+" + "." * 17, map=door() | {"moves": moves}, entities=entities, timeline=swings).step(2)
    navigator = navigator_of(story.world)
    before = navigator.guides_opened, navigator.views.versions_built
    assert len(story.step(11).happened("closed")) == 5
    assert (navigator.guides_opened, navigator.views.versions_built) == before


def test_a_split_room_keeps_its_name_until_a_piece_gets_another():
    story = Story(
        ".......",
        map={"rooms": {"hall": [0, 0]}},
        entities={"a": walker([0, 0], {"delay": 3}, {"go_to": [6, 0]}, {"go_to": "hall"}, {"go_to": "hut"})},
        timeline=[
            {"tick": 1, "set_tile": {"at": [3, 0], "to": "+"}},
            {"tick": 9, "name_room": {"name": "hut", "at": [5, 0]}},
        ],
    ).finish()
    entered = [(event.tick > 9, event.room) for event in story.happened("entered")]
    assert entered == [(False, "hall"), (True, "hall"), (True, "hut")]  # the far piece, back, and there again


def test_joined_rooms_keep_both_names():
    story = Story(
        "...#...",
        map={"rooms": {"west": [0, 0], "east": [6, 0]}},
        entities={"a": walker([0, 0], {"delay": 2}, {"go_to": "east"}, {"go_to": "west"})},
        timeline=[{"tick": 1, "set_tile": {"at": [3, 0], "to": "."}}],
    )
    story.plan.tiles[3, 0, 0] = "."
    assert [event.room for event in story.finish().happened("entered")] == ["east", "west"]


def test_a_search_looks_into_both_pieces_of_a_split_room():
    timeline = [{"tick": 1, "set_tile": {"at": [3, 0], "to": "+"}}, {"tick": 2, "spawn": {"is": "apple", "at": [7, 0]}}]
    story = Story("........", entities={"a": ent([0, 0], {"delay": 4}, {"fetch": "apple"})}, timeline=timeline)
    assert not story.step(4).happened("saw")
    assert story.finish().ent("a")["status"] == "done"


def test_a_save_keeps_doors_and_new_rooms(tmp_path):
    timeline = [
        {"tick": 1, "set_tile": {"at": [5, 0], "to": "+"}},
        {"tick": 2, "name_room": {"name": "hut", "at": [7, 0]}},
    ]
    keys = door(closed=True, closes_after=4) | {"moves": 8, "links": [{"from": [7, 0, 0], "to": [0, 1, 0]}]}
    entities = {"a": ent([0, 0], {"delay": 1}, {"go_to": [7, 0]}, {"go_to": [0, 0]}, {"go_to": "hut"})}
    story = Story(["..+.....", "..######"], map=keys, entities=entities, timeline=timeline).step(6)
    save(story.world, tmp_path / "half.entsave")
    opened = load(tmp_path / "half.entsave")
    opened.step(20)
    assert opened.hash() == story.step(20).world.hash()
    assert story.ent("a")["status"] == "done"
