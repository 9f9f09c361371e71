"""Whatever a release promised still holds, and its files still open. How a run goes on from them may change."""

import importlib
import json
import re
import shutil
from pathlib import Path

import pytest
from commands import entworld
from promises import DOCS, OUTPUTS, keys_in, surface, table_in_the_manual

from entworld.content import load

ROOT = DOCS.parent
RELEASES = sorted(path.parent for path in Path(__file__).parent.glob("*/surface.txt"))


@pytest.fixture(params=RELEASES, ids=lambda folder: folder.name)
def stored(request, tmp_path, monkeypatch):
    """The release's folder. The working folder is a copy of it."""
    shutil.copytree(request.param, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("entworld.content.saves.saving.release", lambda: "a later one")
    return request.param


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


def test_names_parameters_and_flags(stored):
    assert set((stored / "surface.txt").read_text("utf-8").splitlines()) - surface() == set()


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


@pytest.mark.parametrize(("name", "tick"), [("town", 3), ("house", 150), ("field", 10), ("siege", 30)])
def test_saves(stored, name, tick):
    world = load(f"{name}.save", trust=True)
    assert world.tick == tick
    assert world.step(50) and world.tick == tick + 50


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
