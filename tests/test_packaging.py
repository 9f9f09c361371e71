"""The sdist, the wheel that is built from it, and a game that is frozen with that."""

import json
import os
import shutil
import subprocess
import sys
import tarfile
import tomllib
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
FOLDERS = ("ecs", "components", "systems", "content", "tools", "tests", "docs")
VERSION = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["version"]


def files_in(folder):
    found = (path for path in folder.rglob("*") if path.is_file() and "__pycache__" not in path.parts)
    return {path.relative_to(folder).as_posix() for path in found}


def python(*arguments, folder, path=""):
    environment = os.environ | {"PYTHONPATH": str(path)}
    done = subprocess.run([sys.executable, *arguments], cwd=folder, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def built(kind, folder):
    python("-c", f"from setuptools import build_meta; build_meta.build_{kind}('dist')", folder=folder)
    return next((folder / "dist").iterdir())


@pytest.fixture(scope="module")
def sdist(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sdist")
    for name in FOLDERS:
        shutil.copytree(ROOT / name, folder / "checkout" / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md"):
        shutil.copy(ROOT / name, folder / "checkout")
    with tarfile.open(built("sdist", folder / "checkout")) as archive:
        archive.extractall(folder, filter="data")
    return folder / f"entworld-{VERSION}"


@pytest.fixture(scope="module")
def installed(sdist):
    with zipfile.ZipFile(built("wheel", sdist)) as wheel:
        wheel.extractall(sdist.parent / "site")
    return sdist.parent / "site"


@pytest.mark.parametrize("folder", FOLDERS)
def test_the_sdist_has_the_tests_with_all_that_they_read(sdist, folder):
    assert files_in(sdist / folder) == files_in(ROOT / folder)


def test_the_package_runs_as_a_module_and_has_a_version_and_types(installed, tmp_path):
    assert VERSION in python("-m", "entworld", "--version", folder=tmp_path, path=installed)
    script = "import entworld; print(entworld.__version__, entworld.__file__)"
    assert python("-c", script, folder=tmp_path, path=installed) == f"{VERSION} {installed / 'entworld/__init__.py'}\n"
    assert (installed / "entworld/py.typed").exists()


RUN_THE_HOOK = """
import json, runpy
from importlib.metadata import distribution
(offered,) = distribution("entworld").entry_points.select(group="pyinstaller40", name="hook-dirs")
hook = runpy.run_path(offered.load()()[0] + "/hook-entworld.py")
print(json.dumps([hook["hiddenimports"], hook["datas"]]))
"""


def test_pyinstallers_hook_names_the_walked_modules_and_all_data(installed, tmp_path):
    modules, datas = json.loads(python("-c", RUN_THE_HOOK, folder=tmp_path, path=installed))
    shipped = {f"entworld/{name}" for name in files_in(installed / "entworld")}
    walked = ("entworld/components", "entworld/systems", "entworld/content", "entworld/tools/cli")
    sources = {name for name in shipped if name.startswith(walked) and name.endswith(".py")}
    sources -= {name for name in sources if Path(name).with_name("__init__.py").as_posix() not in sources}
    assert {name.removesuffix(".py").removesuffix("/__init__").replace("/", ".") for name in sources} <= set(modules)
    collected = {(Path(folder) / Path(file).name).as_posix() for file, folder in datas}
    assert {name for name in shipped if not name.endswith((".py", "py.typed"))} <= collected
    assert f"entworld-{VERSION}.dist-info" in [folder for _, folder in datas]


GAME = """
from entworld.content import load, save
from entworld.tools.viewer import picture

world = load("two_floors")
world.step(5)
save(world, "game.save")
print(load("game.save").tick, picture(world).size)
"""


@pytest.mark.skipif("FREEZE" not in os.environ, reason="it takes minutes; set FREEZE=1")
def test_a_frozen_game_runs_and_keeps_its_kernels(installed, tmp_path, monkeypatch):
    (tmp_path / "game.py").write_text(GAME)
    python("-m", "PyInstaller", "game.py", folder=tmp_path, path=installed)
    monkeypatch.setenv("NUMBA_DEBUG_CACHE", "1")
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    first, second = (subprocess.check_output([tmp_path / "dist/game/game"], cwd=tmp_path, text=True) for _ in range(2))
    assert first.endswith("5 (960, 600)\n") and second.endswith("5 (960, 600)\n")
    assert "data saved" in first and "data saved" not in second
