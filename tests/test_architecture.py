import ast
import os
import subprocess
import sys
import tomllib
from graphlib import TopologicalSorter
from pathlib import Path

import pytest

from entworld.content import load
from entworld.systems.builtin import ORDER

ROOT = Path(__file__).parent.parent
LAYERS = ["ecs", "components", "systems", "content", "tools"]


def module_name(path):
    return ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__")


PLUGINS = set((ROOT / "content" / "examples").rglob("*.py"))  # written as a user's would be
SOURCES = {module_name(path): path for layer in LAYERS for path in sorted(set((ROOT / layer).rglob("*.py")) - PLUGINS)}

# What each part of `systems` may import of the others. All may import `reporting`, which imports none.
SYSTEMS = {
    "builtin": "",
    "overlay": "",
    "reporting": "",
    "timeline": "",
    "terrain": "timeline",
    "navigation": "terrain",
    "pathfinding": "terrain navigation",
    "perception": "terrain",
    "movement": "terrain navigation perception",
    "avoidance": "terrain navigation perception movement",
    "needs": "timeline",
    "reservations": "",
    "contents": "timeline terrain perception",
    "handling": "terrain navigation perception ownership reservations contents",
    "belongings": "perception reservations",
    "spots": "terrain navigation perception movement reservations",
    "bulldozing": "terrain navigation perception reservations contents belongings spots",
    "brain": "timeline terrain navigation perception movement reservations contents",
    "steps": "timeline terrain navigation perception movement needs reservations handling belongings spots brain"
    " ownership contents",
    "online_search": "timeline terrain perception reservations contents handling belongings brain steps",
    "ownership": "perception",
    "seating": "terrain",
    "work": "timeline terrain navigation perception movement needs reservations handling belongings spots brain"
    " ownership contents steps",
    "pursuit": "terrain navigation perception brain steps",
    "space": "timeline terrain navigation perception reservations",
    "alarms": "terrain navigation perception brain",
    "fighting": "timeline terrain navigation perception contents brain steps alarms",
    "battle": "fighting",
    "squad_tactics": "timeline battle",
    "nn_command": "battle",
    "siege": "terrain navigation perception brain online_search fighting battle squad_tactics",
}


def imported_by(module):
    """The modules of ours that it imports when it runs, even inside a function."""
    path = SOURCES[module]
    package, tree = path.relative_to(ROOT).parent.parts, ast.parse(path.read_text(encoding="utf-8"))
    tree.body = [node for node in tree.body if "TYPE_CHECKING" not in ast.unparse(getattr(node, "test", ast.Pass()))]
    for node in ast.walk(tree):
        if isinstance(node, ast.ImportFrom) and node.level:
            base = [*package[: len(package) + 1 - node.level], *(node.module.split(".") if node.module else [])]
            for alias in node.names:
                yield member if (member := ".".join([*base, alias.name])) in SOURCES else ".".join(base)
        elif isinstance(node, ast.Import | ast.ImportFrom):
            names = [node.module] if isinstance(node, ast.ImportFrom) else [alias.name for alias in node.names]
            assert not any(name.startswith("entworld") for name in names), f"{path} must import relatively"


@pytest.fixture(scope="module")
def imports():
    return {module: set(imported_by(module)) for module in SOURCES}


def test_imports_run_one_way(imports):
    for module, imported in imports.items():
        allowed = LAYERS[: LAYERS.index(module.split(".")[0]) + 1]
        assert {each.split(".")[0] for each in imported} <= set(allowed), module


def test_the_parts_of_systems_import_only_what_they_may(imports):
    TopologicalSorter({part: allowed.split() for part, allowed in SYSTEMS.items()}).prepare()
    for module in (each for each in imports if each.startswith("systems.")):
        part = module.split(".")[1]
        others = {each.split(".")[1] for each in imports[module] if each.startswith("systems.")}
        assert others <= {part, "reporting", *SYSTEMS[part].split()}, module


def test_no_modules_import_each_other(imports):
    TopologicalSorter(imports).prepare()  # raises with the cycle


def test_systems_run_in_the_order_that_is_written_down_and_each_says_what_it_does():
    stages = load("house").stages
    assert tuple(stage.name.removeprefix("base:") for stage in stages) == ORDER
    descriptions = [stage.definition.__doc__ for stage in stages]
    assert all(descriptions) and len(set(descriptions)) == len(stages)


def test_every_package_is_listed_for_the_wheel():
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["tool"]["setuptools"]["packages"]
    found = [f"entworld.{name}" for name, path in SOURCES.items() if path.stem == "__init__"]
    assert sorted(listed) == sorted("entworld" if name.endswith(".top_level") else name for name in found)


def test_the_same_seed_gives_the_same_run_anywhere():
    script = "from entworld.content import load; w = load('house', seed=5); print(w.step(150), w.hash())"
    runs = {
        subprocess.check_output(
            [sys.executable, "-c", script], env=os.environ | {"PYTHONHASHSEED": str(salt)}, text=True
        )
        for salt in range(5)
    }
    alone, interleaved, other = load("house", seed=5), load("house", seed=5), load("house", seed=6)
    runs.add(f"{alone.step(150)} {alone.hash()}\n")
    events = [event for _ in range(150) for event in (other.step(), interleaved.step())[1]]
    runs.add(f"{events} {interleaved.hash()}\n")
    assert len(runs) == 1
    assert other.hash() != alone.hash()
