import pytest

from entworld.components import Inventory
from entworld.content import load
from entworld.content.saves.saving import save
from entworld.ecs import ContentError
from entworld.tools.testing import Scene, scene


def steer(story, *controls):
    for control in controls:
        story.world.apply(steer={"who": "anna", "do": control})
        story.step()


def anna(**keys):
    return {"anna": {"is": "ent", "at": "A", **keys}}


def held(story):
    return [story.world.name_of(each) for each in story.world.get(story.world.named("anna"), Inventory).items]


def test_it_walks_where_it_is_told_and_its_orders_go_on_after_release():
    story = scene("A..B\n.#..", anna(do=[{"go_to": "B"}]))
    story.step()
    steer(story, "south", "west", "south")
    story.step(80)
    assert story.at("anna") == (0, 1, 0)
    assert not story.world.finished
    steer(story, "release")
    assert story.run() == 84 + 4
    assert story.at("anna") == (3, 0, 0)


def test_it_cannot_walk_through_another_or_faster_than_its_speed():
    story = scene("A.B", anna() | {"bert": {"is": "ent", "at": "B"}})
    steer(story, *["east"] * 4)
    assert (story.at("anna"), story.at("bert")) == ((1, 0, 0), (2, 0, 0))
    slow = scene("A.....", anna(Mover={"speed": 0.5}))
    steer(slow, *["east"] * 4)
    assert slow.at("anna") == (2, 0, 0)


@pytest.mark.parametrize(("holds", "x"), [([], 0), (["key"], 2)])
def test_a_locked_door_needs_its_key_and_a_tick(holds, x):
    story = scene("A+..", anna(holds=holds), doors={"gate": {"at": [1, 0], "locked": True, "key": "key"}})
    steer(story, "east", "east", "east")
    assert story.at("anna") == (x, 0, 0)


def test_it_picks_up_puts_down_and_uses():
    story = scene("Ac..\n.f..\n....", anna(), legend={"c": "crate", "f": "flute"})
    steer(story, "east", "east", "take", "use")
    assert held(story) == ["crate-1", "flute-1"]
    story.expect("used", what="flute-1")
    steer(story, "drop", "drop")
    assert held(story) == []
    steer(story, "drop")
    story.expect("refused", reason="its hands are empty")


def test_stairs():
    story = scene({"ground": "A<", "upper": ".>"}, anna())
    steer(story, "stairs", "east", "stairs")
    story.expect("refused", tick=1)
    assert story.at("anna") == (1, 0, 1)


def test_an_unknown_control_is_refused_at_once():
    with pytest.raises(ContentError, match="north"):
        scene("A.", anna()).world.apply(steer={"who": "anna", "do": "up"})


def test_a_steered_ent_is_saved_as_such(tmp_path):
    story = scene("A..B", anna(do=[{"go_to": "B"}]))
    steer(story, "east")
    save(story.world, tmp_path / "steered.save")
    opened = load(tmp_path / "steered.save")
    assert opened.step(5) == story.step(5)
    assert opened.hash() == story.world.hash()


def test_a_soldier_in_a_siege_can_be_steered():
    story = Scene(load("siege"))
    story.step(3)
    name = next(name for name in story.world.names() if name.startswith("blue-1-"))
    story.world.apply(place={"who": name, "at": [33, 7, "ground"]}, steer={"who": name})
    story.step()
    for _ in range(4):
        story.world.apply(steer={"who": name, "do": "east"})
        story.step(2)
    assert story.at(name) == (37, 7, 0)
