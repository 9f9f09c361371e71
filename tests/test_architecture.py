import ast
import os
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from entworld.content import load

ROOT = Path(__file__).parent.parent
LAYERS = ["ecs", "components", "systems", "content", "tools"]


def layers_imported(path):
    package = path.relative_to(ROOT).parent.parts
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.ImportFrom) and node.level:
            base = [*package[: len(package) + 1 - node.level], *(node.module.split(".") if node.module else [])]
            yield from base[:1] or [alias.name for alias in node.names]
        elif isinstance(node, ast.Import | ast.ImportFrom):
            names = [node.module] if isinstance(node, ast.ImportFrom) else [alias.name for alias in node.names]
            assert not any(name.startswith("entworld") for name in names), f"{path} must import relatively"


@pytest.mark.parametrize("layer", LAYERS)
def test_imports_run_one_way(layer):
    allowed = LAYERS[: LAYERS.index(layer) + 1]
    for path in (ROOT / layer).rglob("*.py"):
        assert set(layers_imported(path)) <= set(allowed), path


def test_every_package_is_listed_for_the_wheel():
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["tool"]["setuptools"]["packages"]
    found = [path.parent.relative_to(ROOT).parts for layer in LAYERS for path in (ROOT / layer).rglob("__init__.py")]
    assert sorted(listed) == sorted(".".join(("entworld", *parts)) for parts in found)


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
