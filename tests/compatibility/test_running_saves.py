"""Saves that a release took in the middle of things go on to the right end. `store_running_saves.py` has the scenes."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from entworld.components import Inventory, Memory, Needs, Terrain
from entworld.components.tilemap import TileMap
from entworld.content import ContentError, load
from entworld.content.saves import migrations, saving
from entworld.content.saves.save_files import read_save, write_save
from entworld.ecs.state.migrations import StoredState
from entworld.systems.reporting.event_text import summary
from entworld.tools.embedding import tiles
from entworld.tools.testing import Scene

HERE = Path(__file__).parent
FIRST = HERE / "0.1.0-running"


def ents(play):
    return summary(play.world)["ents"]


def held_by(play, name):
    return [play.world.name_of(each) for each in play.world.get(play.world.named(name), Inventory).items]


def walk(play):
    assert play.expect("said", text="home") and play.at("anna") == (16, 3, 0)
    assert ents(play)["anna"]["moves"] == 18


def use(play):
    assert [event.tick for event in play.find("used")] == [3 + 60]  # three steps to the bed
    assert play.world.get(play.world.named("anna"), Needs).entries["sleep"].level(play.world.tick) == 0
    assert play.at("anna") == (0, 0, 0)


def pursuit(play):
    assert len(play.find("caught", who="cat", what="mouse")) == 1
    assert (play.at("cat"), play.at("mouse")) == ((0, 0, 0), (10, 3, 0))


def plugin(play):
    assert [(event.tick, event.trips) for event in play.find("shuttled")] == [(6 * n + 1, n) for n in (2, 3, 4, 5)]
    assert play.at("anna") == (4, 0, 0)


def errands(play):
    assert held_by(play, "box") == ["pear"] and play.expect("said", text="stowed")
    assert play.at("drum")[:2] in [(x, y) for x in (15, 16) for y in (0, 1)]
    assert {"quince", "lute"} <= set(held_by(play, "cleo"))
    assert len(play.find("used", who="dan")) == 1 and "fife" in held_by(play, "dan")


def work(play):
    assert len(play.find("built")) == len(play.find("job_done")) == 1
    assert tiles(play.world).terrain[0, 3, 3] == Terrain.WALL and not play.world.try_named("pear")


def fight(play):
    """Before the save there were a step and three of the ten blows."""
    assert [event.tick for event in play.find("hit")] == list(range(5, 12))
    assert play.expect("died", who="thief").tick == 11 and play.at("key-1") == (2, 0, 0)
    assert ents(play)["anna"]["status"] == "done"


def battle(play):
    result = summary(play.world)
    assert (result["winner"], result["ending"], result["forces"]["red"]["soldiers"]) == ("blue", "base", 0)


ENDINGS = {each.__name__: each for each in (walk, use, pursuit, plugin, errands, work, fight, battle)}
ENDINGS["siege"] = battle


def check_ending(path):
    play = Scene(load(path, trust=True))
    play.run(limit=400)
    ENDINGS[path.stem](play)
    if path.stem not in ("siege", "fight"):  # whoever dies has failed
        assert {each["status"] for each in ents(play).values()} <= {"done"}


@pytest.mark.parametrize("path", sorted(HERE.glob("*-running/*.save")), ids=lambda path: "-".join(path.parts[-2:]))
def test_stored_orders_finish_with_the_right_result(path):
    check_ending(path)


@pytest.fixture
def later_release(monkeypatch):
    """One that has retired `Tasks`, which holds all running behaviours, and `Ghosts`, and has renamed some more."""
    successors = {
        "component Tasks": "component Agenda",
        "resource Ghosts": "resource Traces",
        "component Route": "component Journey",
        "step go_to": "step walk_to",
    }
    classes_of = saving.state_classes
    monkeypatch.setattr(
        saving,
        "state_classes",
        lambda registry: {successors.get(name, name): cls for name, cls in classes_of(registry).items()},
    )


def retire(stored):
    """It leaves a field under another name, which only a later step puts right."""
    tasks = stored.take_component("component Tasks")
    agendas = {entity: {"stacks": each["all"], "current": each["current"]} for entity, each in tasks.items()}
    stored.put_component("component Agenda", agendas)
    stored.put_resource("resource Traces", stored.take_resource("resource Ghosts"))


def rename(stored):
    stored.rename_field("component Agenda", "stacks", "all")
    stored.rename_class("component Route", "component Journey")
    stored.rename_class("step go_to", "step walk_to")


@pytest.mark.parametrize("name", sorted(path.stem for path in FIRST.glob("*.save")))
def test_they_still_finish_after_a_component_and_a_resource_are_retired(later_release, monkeypatch, name):
    monkeypatch.setattr(migrations, "MIGRATIONS", [*migrations.MIGRATIONS, retire, rename])
    check_ending(FIRST / f"{name}.save")


@pytest.mark.parametrize(("steps", "lost"), [([rename], "Tasks"), ([rename, retire], "stacks")])
def test_a_missing_or_misplaced_migration_loses_nothing_in_silence(later_release, monkeypatch, steps, lost):
    monkeypatch.setattr(migrations, "MIGRATIONS", [*migrations.MIGRATIONS, *steps])
    with pytest.raises(ContentError, match=lost):
        load(FIRST / "walk.save")


def test_a_save_of_a_later_format_is_refused_by_name(tmp_path, monkeypatch):
    saved = read_save(FIRST / "walk.save")
    with monkeypatch.context() as later:
        later.setattr(migrations, "MIGRATIONS", [*migrations.MIGRATIONS, retire])
        write_save(tmp_path / "new.save", replace(saved, release="9.0"))
    with pytest.raises(ContentError, match="a later release wrote it"):
        load(tmp_path / "new.save")


def test_another_layout_of_the_tile_record_gives_the_same_map_and_memories(tmp_path):
    saved = read_save(FIRST / "errands.save")
    stored = StoredState(saved.state, saved.arrays)
    (tilemap,), glimpses = stored.instances("resource TileMap"), stored.instances("type Glimpse")
    records = stored.read_array(tilemap["tiles"])
    backwards = list(records.dtype.names[::-1])
    other = np.dtype([(name, records.dtype[name]) for name in backwards])
    tilemap["tiles"] = stored.stored_array(records[backwards].astype(other))
    for each in glimpses:
        each["state"] = np.array([each["state"]]).view(records.dtype)[backwards].astype(other).view(np.int64).item()
    write_save(tmp_path / "errands.save", saved)
    world = load(tmp_path / "errands.save")
    assert world.resource(TileMap).at_first and any(memory.tiles for _, memory in world.query(Memory))
    assert world.hash() == load(FIRST / "errands.save").hash()
