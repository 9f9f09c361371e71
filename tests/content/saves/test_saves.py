import json
import os
import random
import subprocess
import sys
from collections import deque
from dataclasses import dataclass
from enum import Enum

import numpy as np
import pytest

from entworld.components import Position, Sight
from entworld.content import ContentError, load
from entworld.content.loading.scenario import bundled
from entworld.content.saves.save_files import read_save, write_save
from entworld.content.saves.saving import save
from entworld.ecs import component, field
from entworld.tools.running import run

MOST_TICKS = 400
CORRIDOR = {
    "map": {"floors": {"ground": "....+...."}},
    "entities": {"anna": {"is": "ent", "at": [0, 0], "do": [{"go_to": [8, 0]}]}},
}
HUNGER = """
from dataclasses import dataclass
from entworld.ecs import Phase, component, system
from entworld.systems.brain import Behaviour, behaviour

@component
class Hunger:
    level: float = 0.0

@system(Phase.SENSE)
def get_hungry(world):
    for _, hunger in world.query(Hunger):
        hunger.level += world.random().random()

@dataclass
class Chew(Behaviour):
    bites: int

    def start(self, me):
        self.bites -= 1
        return me.wait(2, then=self.start) if self.bites else me.done()

@behaviour
class Eat(Behaviour):
    def start(self, me):
        return me.call(Chew(5))
"""
DINNER = """
map: {file: hall.map}
entities:
  anna: {is: ent, at: [0, 0], Hunger: {}, do: [eat, {go_to: [2, 0]}]}
"""
RESUME = """
import json, sys
from entworld.content import load
from entworld.tools.running import run

def ending(path, last):
    world = load(path)
    run(world, last - world.tick)
    return world.hash()

print(json.dumps([ending(*job) for job in json.loads(sys.argv[1])]))
"""


def finish(world):
    run(world, MOST_TICKS)
    return world.tick, world.hash()


@pytest.fixture
def saved(tmp_path):
    world = load(CORRIDOR)
    world.step(3)
    save(world, tmp_path / "corridor.save")
    return tmp_path / "corridor.save"


def test_every_bundled_scenario_resumes_in_a_new_process_to_the_unbroken_hash(tmp_path):
    jobs, unbroken = [], {}
    for name in bundled():
        last, unbroken[name] = finish(load(name))
        world = load(name)
        world.step(random.Random(name).randrange(last + 1))
        save(world, tmp_path / name)
        jobs.append((str(tmp_path / name), last))
    environment = os.environ | {"PYTHONHASHSEED": "12345"}
    output = subprocess.check_output([sys.executable, "-c", RESUME, json.dumps(jobs)], env=environment)
    assert dict(zip(bundled(), json.loads(output))) == unbroken


@pytest.mark.parametrize("listed", [True, False])
def test_a_save_names_its_plugin_and_needs_none_of_the_original_files(tmp_path, listed):
    folder = tmp_path / "study"
    folder.mkdir()
    (folder / "hunger.py").write_text(HUNGER)
    (folder / "hall.map").write_text("height 1\nwidth 3\nmap\n...\n")
    (folder / "dinner.yaml").write_text(DINNER + "plugins: [hunger.py]" * listed)
    world = load(folder / "dinner.yaml", trust=listed, plugins=[] if listed else [folder / "hunger.py"])
    world.step(3)
    save(world, tmp_path / "dinner.save")
    moved = folder.rename(tmp_path / "elsewhere")

    with pytest.raises(ContentError, match=r"dinner.save: it needs the plugin hunger.py .*component Hunger.*--trust"):
        load(tmp_path / "dinner.save")
    trusted = load(tmp_path / "dinner.save", trust=True)
    save(trusted, tmp_path / "again.save")
    supplied = load(tmp_path / "again.save", plugins=[moved / "hunger.py"])
    assert finish(trusted) == finish(supplied) == finish(world)
    assert world.tick == 4 * 2 + 2  # four pauses between five bites, and two steps


def test_the_code_in_a_save_does_not_run_without_trust_even_if_its_header_names_no_plugin(tmp_path):
    witness = tmp_path / "ran"
    (tmp_path / "loud.py").write_text(f"open({str(witness)!r}, 'w').close()")
    (tmp_path / "s.yaml").write_text("map: {floors: {ground: '..'}}\nplugins: [loud.py]")
    save(load(tmp_path / "s.yaml", trust=True), tmp_path / "s.save")
    witness.unlink()
    subprocess.run([sys.executable, "-m", "entworld.tools.cli", "run", tmp_path / "s.save"], check=True)
    assert not witness.exists()


class Mood(Enum):
    CALM = "calm"


@dataclass(frozen=True)
class Note:
    text: str


@component
class Everything:
    values: list[object] = field(factory=list)


def test_every_kind_of_plain_value_comes_back(tmp_path):
    padded = np.ones(2, np.dtype([("a", "i1"), ("b", "f8", (2,))], align=True))
    values = [
        2**100,
        -0.0,
        float("inf"),
        "ž\ud800",
        b"\0",
        (1, [2]),
        {(1, 2): {3}},
        deque([1], 3),
        Mood.CALM,
        Note("a"),
    ]
    world = load(CORRIDOR, plugins=[Everything])
    world.add(world.named("anna"), Everything([padded, *values]))
    save(world, tmp_path / "a.save")
    again = load(tmp_path / "a.save", plugins=[Everything])
    array, *others = again.get(again.named("anna"), Everything).values
    assert others == values and (array == padded).all() and array.dtype.isalignedstruct
    assert again.hash() == world.hash()


def test_a_class_that_could_not_be_found_again_is_refused_when_saving(tmp_path):
    @dataclass
    class Local:
        pass

    world = load(CORRIDOR, plugins=[Everything])
    world.add(world.named("anna"), Everything([Local()]))
    with pytest.raises(ContentError, match="holds a Local"):
        save(world, tmp_path / "a.save")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("columnar", [False, True])
def test_fields_go_by_name_a_new_one_takes_its_default_and_a_lost_one_is_an_error(tmp_path, columnar):
    def version(**fields):
        members = {"__annotations__": dict.fromkeys(fields, int), "__module__": __name__, **fields}
        return component(columnar=columnar)(type("Purse", (), members))

    first, second = version(gold=0, silver=0), version(copper=7, silver=0, gold=0)
    world = load(CORRIDOR, plugins=[first])
    world.add(world.named("anna"), first(gold=1, silver=2))
    save(world, tmp_path / "a.save")
    again = load(tmp_path / "a.save", plugins=[second])
    purse = again.get(again.named("anna"), second)
    assert (purse.gold, purse.silver, purse.copper) == (1, 2, 7)
    with pytest.raises(ContentError, match=r"Purse\.silver"):
        load(tmp_path / "a.save", plugins=[version(gold=0)])


def test_a_component_that_is_now_required_is_added(saved):
    old = read_save(saved)
    for gone in ("component Intent", "component Sight"):
        del old.state["tables"][gone]
    write_save(saved, old)
    world = load(saved)
    assert world.has(world.named("anna"), Sight)
    assert finish(world)[0] == 8


def test_an_action_that_is_still_queued_is_saved(tmp_path):
    world = load(CORRIDOR)
    world.apply(set_tile={"at": [2, 0], "to": "#"})
    save(world, tmp_path / "a.save")
    again = load(tmp_path / "a.save")
    assert finish(again) == finish(world) and again.get(again.named("anna"), Position).x < 2


@pytest.mark.skipif(sys.platform == "win32", reason="makes a symbolic link")
def test_saving_through_a_link_changes_the_file_and_keeps_the_link(saved, tmp_path):
    (tmp_path / "latest.save").symlink_to(saved)
    save(load(CORRIDOR), tmp_path / "latest.save")
    assert (tmp_path / "latest.save").is_symlink() and load(saved).tick == 0


def test_settings_may_change_what_is_to_come_but_not_the_start(saved):
    world = load(saved, set={"timeline": [{"tick": 4, "lock": [4, 0]}]})
    finish(world)
    assert world.get(world.named("anna"), Position).x == 3
    with pytest.raises(ContentError, match="past its start"):
        load(saved, set=["entities.anna.at=[1, 0]"])


def test_another_seed_branches_a_battle_from_where_it_was_saved(tmp_path):
    world = load("thirteen_roads", seed=1)
    world.step(20)
    save(world, tmp_path / "a.save")
    same, other, other_again = (load(tmp_path / "a.save", seed=seed) for seed in (1, 2, 2))
    assert (other.tick, other.seed) == (20, 2)
    assert finish(same) == finish(world) != finish(other) == finish(other_again)


def opens(path):
    try:
        return load(path)
    except ContentError as error:
        assert path.name in str(error) or "scenario" in str(error)
        return None


def test_a_damaged_file_is_refused_or_gives_the_very_same_world(saved):
    original, right, dice, refused = saved.read_bytes(), load(saved).hash(), random.Random(1), 0
    for _ in range(150):
        at = dice.randrange(4, len(original))
        rest = dice.choice([b"", original[at + 1 :], original[at + 1 :], original[at + 40 :]])
        saved.write_bytes(original[:at] + dice.randbytes(1) + rest)
        world = opens(saved)
        assert world is None or world.hash() == right
        refused += world is None
    assert refused > 100
