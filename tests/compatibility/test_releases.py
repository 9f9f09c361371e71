"""Whatever a release promised still holds, and its files still open. How a run goes on from them may change."""

import importlib
import json
import re
import shutil
import tomllib
from pathlib import Path

import pytest
from commands import entworld
from promises import DOCS, OUTPUTS, contents_of, keys_in, surface, table_in_the_manual

from entworld.components import Mind
from entworld.content import load
from entworld.tools.testing import Scene

ROOT = DOCS.parent
RELEASES = sorted(path.parent for path in Path(__file__).parent.glob("*/surface.txt"))


@pytest.fixture(params=RELEASES, ids=lambda folder: folder.name)
def stored(request, tmp_path, monkeypatch):
    """The release's folder. The working folder is a copy of it."""
    shutil.copytree(request.param, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    return request.param


since_the_second = pytest.mark.parametrize("stored", RELEASES[1:], ids=lambda folder: folder.name, indirect=True)


def output_of(command):
    result = entworld(*command.split())
    assert result.status == 0, result.err
    return result.out


def test_the_manual_lists_exactly_the_public_names():
    names, members = table_in_the_manual("Names"), table_in_the_manual("Members")
    sources = [
        path for layer in ("ecs", "components", "systems", "content", "tools") for path in (ROOT / layer).rglob("*.py")
    ]
    declaring = [path.relative_to(ROOT) for path in sources if re.search("^__all__ = ", path.read_text("utf-8"), re.M)]
    modules = [".".join(("entworld", *path.with_suffix("").parts)).removesuffix(".__init__") for path in declaring]
    declared = {module: sorted(importlib.import_module(module).__all__) for module in modules}
    assert declared == {module: sorted(each) for module, each in names.items()}
    found = {".".join(line.split(".")[-2:]) for line in surface()}
    assert {f"{cls}.{member}" for cls, each in members.items() for member in each} - found == set()


def test_the_manual_imports_only_public_names():
    public = table_in_the_manual("Names")
    for path in [*DOCS.rglob("*.md"), *DOCS.rglob("*.py"), ROOT / "README.md", ROOT / "tools" / "starter.py"]:
        for module, names in re.findall(r"^from (entworld\S*) import (.*)", path.read_text("utf-8"), re.M):
            assert set(names.split(", ")) <= set(public.get(module, ())), path


def test_the_version_has_its_files_and_its_notes():
    version = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["version"]
    assert version in [folder.name for folder in RELEASES], "run tests/compatibility/store_release.py"
    assert f"## {version}\n" in (DOCS / "changelog.md").read_text("utf-8")


def test_names_parameters_and_flags(stored):
    assert set((stored / "surface.txt").read_text("utf-8").splitlines()) - surface() == set()


@pytest.mark.parametrize("kind", ["component", "step", "condition", "action", "system", "score"])
def test_only_names_that_came_after_the_first_release_give_way_to_a_mods(kind):
    def listed(lines):
        return {found[1] for line in lines if (found := re.fullmatch(rf"{kind}s: (\w+)", line))}

    first, now = listed((RELEASES[0] / "surface.txt").read_text("utf-8").splitlines()), listed(surface())
    assert first and load("house").registry[kind].giving_way & now == now - first


def test_keys_and_columns(stored):
    outputs = [path.name for path in stored.iterdir() if path.suffix in (".json", ".jsonl", ".csv")]
    outputs.remove("solutions.csv")
    for name in outputs:
        Path(name).unlink()
    for name, command in OUTPUTS.items():
        Path(name).write_text(output_of(command), "utf-8")
    for name in outputs:
        assert keys_in(stored / name) - keys_in(Path(name)) == set(), name


@pytest.mark.parametrize("name", ["town.yaml", "plan.yaml", "town.map", "town.scen", "town.tmx", "town.tmj"])
def test_scenarios(stored, name):
    assert json.loads(output_of(f"run {name} --trust --ticks 20 --json"))["floors"]


def test_a_saved_timeline_gives_its_order_and_the_order_is_carried_out(stored):
    play = Scene(load("town.save", trust=True))
    assert play.world.tick == 3
    play.run_until("done", who="René", limit=200)
    assert play.expect("caught", who="René", what="guest-1")


def test_the_residents_of_a_saved_house_all_go_on_with_their_day(stored):
    world = load("house.save")
    assert world.tick == 150
    events = world.step(600)
    residents = {world.name_of(entity) for entity, _ in world.query(Mind)}
    assert {event.who for event in events if event.kind == "ended"} == residents
    assert not [event for event in events if event.kind in ("failed", "gave_up")]


@pytest.mark.parametrize(("name", "tick"), [("field", 10), ("siege", 30)])
def test_a_saved_battle_is_fought_to_its_end(stored, name, tick):
    play = Scene(load(f"{name}.save"))
    assert play.world.tick == tick
    play.run()
    assert play.find("fell") and len(play.find("decided")) == 1


def test_a_plugins_state_in_a_save(stored):
    world = load("town.save", plugins=["hunger.py"])
    components = {cls.__name__: value for cls, value in world.components(world.named("René")).items()}
    assert components["Hunger"].level == 3


def test_networks(stored):
    result = json.loads(
        output_of("match field.yaml --blue net:net.npz --red net:net.npz --matches 2 --workers 1 --json")
    )
    assert result["blue"]["wins"] + result["red"]["wins"] + result["draws"] == 2


@pytest.mark.parametrize("name", ["solutions.npz", "solutions.csv"])
def test_solutions(stored, name):
    assert "to 4 examples" in output_of(f"train field.yaml --solutions {name} --stage fit --workers 1 --out new.npz")


def test_checkpoints(stored):
    assert "1,024 matches" in output_of("train field.yaml --resume --rounds 2 --workers 1 --out net.npz")


@since_the_second
@pytest.mark.parametrize("name", ["art.tmx", "town.ldtk", "crowd.yaml"])
def test_levels_and_floor_plans(stored, name):
    assert {each["status"] for each in json.loads(output_of(f"run {name} --json"))["ents"].values()} == {"done"}


@since_the_second
def test_each_save_holds_what_it_did_and_goes_on(stored):
    for name, contents in json.loads(Path("saves.txt").read_text("utf-8")).items():
        world = load(name, trust=True)
        assert contents_of(world) == contents, name
        assert world.step(30), name


@since_the_second
@pytest.mark.parametrize("commander", ["net:general.npz", "counter:counter.npz"])
def test_commanders_that_are_tied_to_no_field_play_another(stored, commander):
    result = json.loads(output_of(f"match river --blue {commander} --red hold --matches 2 --workers 1 --json"))
    assert result["blue"]["wins"] + result["red"]["wins"] + result["draws"] == 2


@since_the_second
def test_checkpoints_of_the_shared_network(stored):
    assert "1,024 matches" in output_of("train field.yaml --general --resume --rounds 2 --workers 1 --out general.npz")
